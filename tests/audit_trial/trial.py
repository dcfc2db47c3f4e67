import random

from conjcheck import check_claim
from tests.audit_trial import divergences, mixtures, thresholds

QUICK_KINDS = [*mixtures.KINDS, *thresholds.KINDS, *divergences.KINDS]
KINDS = [*QUICK_KINDS * 9, *mixtures.SLOW_KINDS]


def judged_pairs(seed, count):
    """For each form of each claim: its kind, its text, the verdict that it must get, and the result."""
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        pair = kind(random.Random(f"{seed} {number}"))
        for claim, expected in ((pair.true, "holds"), (pair.false, "refuted")):
            yield kind.__name__, claim, expected, check_claim(claim, seed=seed, repair=False)
