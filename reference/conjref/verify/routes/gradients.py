"""A gradient against a difference of its quantity's own route, taken at two nearby inputs.

Both densities are integrated afresh, so a parameter that moves the support is confirmed like any other. Each costs
as much as the quantity's own checks, so the step is along one direction, in which every variable moves at once.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from operator import not_
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from conjref.arithmetic import (
    Balls,
    Extended,
    Number,
    RationalBalls,
    bits_for,
    fn,
    lift,
    map_numbers,
    numbers_in,
    working,
)
from conjref.domains import Domain, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector, is_discrete
from conjref.errors import NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import Inputs
from conjref.numerics.drawing import Source
from conjref.quantities.differentiating import POINT, variables_of
from conjref.verify.comparison import Comparison
from conjref.verify.routes.questions import Question

# The rows of some questions that share their inputs, each by its quantity's route and to so many digits.
Routes: TypeAlias = Callable[[Sequence[Question], int], Iterator[Comparison]]

_STEP_GUARD_BITS = 2
_SMALL_DIGITS = 3  # a derivative that is so many digits below the value is still confirmed in all of its own
_SLOW_DIGITS = 23
_TRIAL_BITS = 40
_DISPLACEMENT = fmpq(1, 2**24)


def by_differences(questions: Sequence[Question], digits: int, routes: Routes) -> Iterator[Comparison]:
    """Of gradients that share their inputs. One whose quantity `routes` has no row for gets none."""
    if not questions:
        return
    step_bits = bits_for(digits + _SMALL_DIGITS) // 2 + _STEP_GUARD_BITS + 2 * _size_bits(questions)
    step, finer = fmpq(1, 2**step_bits), digits + _SMALL_DIGITS + step_bits * 3 // 10 + 1
    sides = [[_of_value(_moved(question, step * side)) for question in questions] for side in (1, -1)]
    with working(fn.bits + bits_for(finer - digits)):
        ahead, behind = ({(row.covers, row.route): row for row in routes(side, finer)} for side in sides)
        rows = [
            _row(question, (first.inputs, second.inputs), (row, behind[key]), step, digits)
            for question, first, second in zip(questions, *sides, strict=True)
            for key, row in ahead.items()
            if first.op.id in row.covers and key in behind
        ]
    yield from rows


def at_a_point(questions: Sequence[Question], digits: int, routes: Routes) -> Iterator[Comparison]:
    """For `verify`. A quantity that itself takes a quadrature is confirmed to fewer digits, to save minutes."""
    questions = [_moved(question, _DISPLACEMENT) for question in questions]  # drawn inputs may lie on a kink
    is_slow = [_takes_a_quadrature(_of_value(question)) for question in questions]
    yield from by_differences(list(compress(questions, map(not_, is_slow))), digits, routes)
    with working(fn.bits - bits_for(max(digits - _SLOW_DIGITS, 0))):
        rows = list(by_differences(list(compress(questions, is_slow)), min(digits, _SLOW_DIGITS), routes))
    yield from rows


def require_smooth(question: Question) -> None:
    """Differences across a kink give a number, which says nothing of whether there is a derivative."""
    gradient = compute(question.op, lift(question.inputs), all_names=True)
    if any(isinstance(x, Extended) for x in numbers_in(gradient)):
        raise NotCertified("differences cannot confirm a gradient where it has an entry that does not exist")


def _takes_a_quadrature(question: Question) -> bool:
    before = fn.quadratures
    with working(_TRIAL_BITS, Balls), suppress(NotCertified):
        question.claim()
    return fn.quadratures > before


def _size_bits(questions: Sequence[Question]) -> int:
    """A large shape, or a location far from zero, makes the value bend within a small share of itself."""
    records = [_record(question, question.inputs) for question in questions]
    points = [question.inputs.own.get(POINT) for question in questions]
    return max(abs(fn.magnitude(x)) for x in numbers_in([records, points]) if not isinstance(x, Extended))


def _of_value(question: Question) -> Question:
    assert question.op.gradient_of
    return Question(question.op.gradient_of, question.inputs)


def _row(
    question: Question, sides: tuple[Inputs, Inputs], rows: tuple[Comparison, Comparison], step: Number, digits: int
) -> Comparison:
    route, covers = f"differences of {rows[0].route}", (question.op.id,)
    if failure := next((row.found for row in rows if isinstance(row.found, NotCertified)), None):
        return Comparison(question.name, route, tuple, failure, digits, 0, covers)
    (ahead,), (behind,) = (numbers_in(row.found) for row in rows)
    found = (ahead - behind) / fn.number(2 * step)
    size = (abs(ahead) + _of_value(question).quantity.logarithmic) / 10**_SMALL_DIGITS
    namings = _namings(question)
    claimed = partial(_along, question, sides, step, namings)
    return Comparison(question.name, route, claimed, [found] * len(namings), digits, size, covers)


def _namings(question: Question) -> list[list[str]]:
    """The first names, and those with each other name in its turn."""
    with working(fn.bits, RationalBalls):
        parameters = [p for p, _ in variables_of(_record(question, question.inputs)).values()]
    others = [(p, name) for p in parameters for name in p.aliases]
    return [[name if p is changed else p.name for p in parameters] for changed, name in [(None, ""), *others]]


def _record(question: Question, inputs: Inputs) -> Any:
    return getattr(inputs, question.quantity.gradient_in)


def _along(question: Question, sides: tuple[Inputs, Inputs], step: Number, namings: list[list[str]]) -> list[Number]:
    """The claimed derivative along the step, under each naming."""
    gradient = compute(question.op, lift(question.inputs), all_names=True)

    def term(name: str, ahead: Any, behind: Any) -> Number:
        entries = zip(*map(numbers_in, (gradient[name], ahead, behind)), strict=True)
        return sum(slope if isinstance(a, Extended) else slope * (a - b) for slope, a, b in entries)

    with working(2 * fn.bits):
        ahead, behind = (lift(_record(question, side)) for side in sides)
        terms = {name: term(name, getattr(ahead, name), getattr(behind, name)) for names in namings for name in names}
        for name in terms:
            if _is_simplex(ahead.domain_of(name)):  # no step shows a constant that is added to all of its entries
                terms[name] += sum(numbers_in(gradient[name])) * fn.number(step)
        has_point = POINT in gradient and POINT not in terms
        in_point = term(POINT, *(lift(side.own[POINT]) for side in sides)) if has_point else 0
        return [(sum(terms[name] for name in names) + in_point) / fn.number(2 * step) for names in namings]


def _is_simplex(domain: Domain) -> bool:
    return isinstance(domain.row if isinstance(domain, Matrix) else domain, Simplex)


def _moved(question: Question, step: Number) -> Question:
    """Every question about the same inputs moves them the same way."""
    inputs, source = question.inputs, Source("direction")
    with working(fn.bits, RationalBalls):
        record = _record(question, inputs)
        held = {name: (getattr(record, name), domain) for name, (_, domain) in variables_of(record).items()}
        moved = record.replace(**{name: _stepped(*pair, step, source) for name, pair in held.items()})
        changes = {question.quantity.gradient_in: moved}
        if POINT in inputs.own and question.op.family and not is_discrete(support := record.support()):
            changes[POINT] = _stepped(inputs.own[POINT], support, step, source)
    return Question(question.op, inputs.replace(**changes))


def _stepped(value: Any, domain: Domain, step: Number, source: Source) -> Any:
    """Each number moves in proportion to its room, and by a share of its own."""

    def share(_: Any = None) -> Number:
        return step * source.integer(33, 64) / 64

    match domain:
        case Product(parts=parts):
            return tuple(_stepped(entry, part, step, source) for entry, part in zip(value, parts, strict=True))
        case Vector(entry=part) | Matrix(row=part):
            return np.array([_stepped(entry, part, step, source) for entry in value], dtype=object)
        case Simplex():
            _require_room(min(value))
            shares = map_numbers(share, value)
            return value + value * (shares - value @ shares)
        case PositiveDefinite():
            shares = map_numbers(share, value)
            return value + np.minimum.outer(value.diagonal(), value.diagonal()) * (shares + shares.T)
    if isinstance(value, Extended):
        return value
    ends = (domain.low, domain.high) if isinstance(domain, Interval) else ()
    room = min((abs(value - end) for end in ends if end is not None), default=abs(value) or 1)
    _require_room(room)
    return value + room * share()


def _require_room(room: Number) -> None:
    if room == 0:
        raise NotCertified("no step can be taken to both sides of an input that is on the edge of its domain")
