"""Answers that depend on what was asked before."""

from collections.abc import Iterator

from conjcheck.cases.case import Case, Tree, each
from conjcheck.cases.variants import changed, input_paths, value_at
from conjcheck.harness.checks.laws import fullest
from conjcheck.harness.examiner import Examiner, Outcome

_CASES = 2  # that are asked again, or asked in between to empty a cache
_STEP = 0.125  # the relative change that makes a neighbouring input


def second_call(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in passed[:_CASES]:
        yield examiner.ask(base.case).explained("the same question got another answer when it was asked again")
        yield examiner.ask(base.case, twice=True).explained("a second call with the same objects differs")


def stale(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    """Cases differ in every input, so only this finds a cache that one input fails to refresh."""
    for base in fullest(passed):
        inputs = base.case.inputs
        for path in input_paths(inputs):
            others = (changed(inputs, path, value) for value in _neighbours(value_at(inputs, path)))
            cases = (examiner.live(other) for other in others if other != inputs)
            if case := next((case for case in cases if case and case.kind == "benign"), None):
                examiner.value(inputs)
                steps = [inputs, case.inputs] if not examiner.op.has_data else []
                outcome = examiner.ask(case, steps=steps)
                why = f"stale after a call that differed only in {'.'.join(path)}"
                if outcome.failed and _fails_anyway(examiner, case, passed):
                    why = "it fails on these inputs whatever was asked before, so no cache is to blame"
                yield outcome.explained(why)


def _fails_anyway(examiner: Examiner, case: Case, passed: list[Outcome]) -> bool:
    examiner.ask_all([other.case for other in passed[-_CASES:]])
    return examiner.ask(case).failed


def _neighbours(value: Tree) -> Iterator[Tree]:
    yield each(lambda x: x * (1 + _STEP) if isinstance(x, float) else x + 1, value)
    yield each(lambda x: x * (1 - _STEP) if isinstance(x, float) else x - 1, value)
    if isinstance(value, list) and value:
        yield [*value[:-1], value[0]]
        yield value[::-1]
