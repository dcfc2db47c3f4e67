"""Judge claims whose truth is known by construction, each in a true and a false form.

python -m tests.audit_trial SEED [COUNT]
"""

import sys
import time
from collections import Counter
from contextlib import suppress

from tests.audit_trial.trial import judged_pairs


def main(seed=0, count=2000):
    tally, seconds, last = Counter(), Counter(), time.process_time()
    with suppress(KeyboardInterrupt):  # a run that is stopped still reports, and fails
        for kind, claim, expected, result in judged_pairs(seed, count):
            fate = "right" if result.verdict == expected else "wrong" if result.verdict != "undecided" else "undecided"
            tally[kind, fate] += 1
            seconds[kind] += time.process_time() - last
            last = time.process_time()
            if fate != "right":
                print(f"{fate}: {claim} should be {expected}. {result.reason or result.error or ''}", flush=True)
    for kind in sorted({kind for kind, _ in tally}):
        print(
            f"{kind:28}",
            *(f"{tally[kind, fate]:5} {fate}" for fate in ("right", "undecided", "wrong")),
            f"{seconds[kind]:6.1f} s",
        )
    totals = Counter(fate for _, fate in tally.elements())
    print(f"seed {seed}: {dict(totals)} in {seconds.total():.0f} s of processor time")
    return int(totals["wrong"] > 0 or totals["undecided"] * 10 > tally.total() or tally.total() < 2 * count)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
