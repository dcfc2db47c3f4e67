"""The sweep's cases, put to the careful implementations: `python -m tests.false_alarms.sweeps --cases N --seed N`.

They are judged as a run judges them. Each round takes one subject and one type, and each of its operations one of the
implementations. The exit status is 1 if there is a false alarm.
"""

import argparse
import random
import secrets
import sys
import warnings
from collections import Counter
from functools import cache
from itertools import count

from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.adapter.return_values import reduced
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.messages import Greeting, Reply, Signature
from conjcheck.harness.transport.connection import Connection
from tests.false_alarms.arrangements import ARRANGEMENTS
from tests.false_alarms.trial import careful, covered, is_implemented

LONGEST_SEQUENCE = 64  # observations, for the implementation that takes them one at a time
SINGLE_SHARE = 0.25  # of the rounds, that are in float32


@cache
def by_subject():
    subjects = {}
    for op in filter(is_implemented, covered()):
        subjects.setdefault(op.subject.id, []).append(op)
    return subjects


def examiner_of(op, dtype, accepts):
    hooks = {("implements", op.id): Signature(accepts=accepts)}
    capabilities = capabilities_of(Greeting(name="", version="", dtype=dtype, language="python", hooks=hooks))
    return Examiner(capabilities[op.id], capabilities, Connection())


def reply_of(how, op, case, dtype):
    try:
        result = careful(how, op, case, dtype)
        return None if result is None else Reply("value", reduced(result))
    except ValueError as error:  # as a failed factorisation is
        return Reply("raised", message=str(error))


def even_size(cases):
    """Of each operation's sweep, so that every subject gets a turn."""
    return max(cases // sum(map(len, by_subject().values())), 1)


def outcomes(seed, size, only=""):
    """Without end: who was asked, and the outcome. The subjects take turns."""
    choices = random.Random(seed)
    subjects = choices.sample(sorted(by_subject()), len(by_subject()))
    for number in count():
        dtype = "float32" if choices.random() < SINGLE_SHARE else "float64"
        for op in by_subject()[subjects[number % len(subjects)]]:
            who, how = choices.choice(list(ARRANGEMENTS.items()))
            if only not in op.id:
                continue
            examiner = examiner_of(op, dtype, {"n": {"max": LONGEST_SEQUENCE}} if how.sequential and op.of_pair else {})
            for batch in Sweep(examiner.capability.demand, size, f"{seed} {number}").batches():
                for case in batch:
                    with warnings.catch_warnings(action="ignore"):
                        reply = reply_of(how, op, case, dtype)
                    if reply:  # or else it declines
                        yield f"{who}, {dtype}", examiner.outcome(case, None, reply)


def trial(seed, cases, size, only=""):
    """The count of each verdict, and the false alarms as text."""
    counts, alarms = Counter(), []
    for _, (who, outcome) in zip(range(cases), outcomes(seed, size, only), strict=False):
        found = outcome.judgement
        counts[found.verdict if found.checked else "unchecked"] += 1
        if outcome.failed:
            alarms.append(
                f"{found.verdict} {outcome.case.operation} [{who}] x{found.share:.2g} {found.entry} got {found.got} "
                f"for {found.expected} {outcome.message} {outcome.case.inputs}"
            )
    return counts, alarms


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.false_alarms.sweeps")
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--size", type=int, help="of each operation's sweep in a round; by default, an even share")
    parser.add_argument("--only", default="", help="text that an operation's id must contain")
    options = parser.parse_args()
    counts, alarms = trial(options.seed, options.cases, options.size or even_size(options.cases), options.only)
    print(
        *alarms, f"seed {options.seed}: {counts.total():,} cases, {dict(counts)}; {len(alarms)} false alarms", sep="\n"
    )
    sys.exit(bool(alarms))
