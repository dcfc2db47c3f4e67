"""Integrals of densities times tails, from the densities alone: the chances that independent points fall in an order.

Each tail is a running integral over the same panels, so nothing is integrated inside anything else. Every term is
positive, and a panel is halved while its error matters to some result. So a tiny result keeps its digits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod

from conjref.arithmetic import Number, fn, working
from conjref.errors import Imprecise, NotCertified, NotConverged
from conjref.tails.comparing.panels import Curve, Panel, Part, Product, first_parts, rule_of

_GUARD_BITS = 48
_BITS_STEP = 64  # precisions are rounded up to this, so that few rules are ever made
_DEGREES = (24, 320)  # of a panel's polynomial: the least and the most
_DEGREE_STEP = 8
_SHARE_BITS = 6  # one panel may use up so small a share of the tolerance
_MOST_PARTS = 600
_MOST_ROUNDS = 400
_LEAST_LOG = -1e39  # of a result: heights much below this are not followed


@dataclass(frozen=True)
class Ordered:
    """The integral over x of a product of curves, times the masses of some below x and of others above x."""

    at: Product = ()
    below: tuple[Curve, ...] = ()
    above: tuple[Curve, ...] = ()

    @property
    def tails(self) -> list[tuple[Curve, bool]]:
        """Each curve, and whether its upper tail is meant."""
        return [*((curve, False) for curve in self.below), *((curve, True) for curve in self.above)]


def ordered_integrals(wanted: Sequence[Ordered], bits: int) -> list[Number]:
    """Each to so many bits, with an estimated error. The curves must be good to the running precision."""
    curves = list(dict.fromkeys(curve for each in wanted for curve in (*each.at, *each.below, *each.above)))
    totals = [Ordered((curve,)) for curve in curves if curve.is_density]
    least, most = _DEGREES
    degree = min(max(_next_multiple(bits * 2 // 5, _DEGREE_STEP), least), most)
    for factor in (1, 4):  # of the precision: the second try is for a density that cancels
        with working(_next_multiple(max(fn.bits, bits + _GUARD_BITS) * factor, _BITS_STEP)):
            tolerance = fn.real(2) ** -bits
            try:
                found = _refine(first_parts(curves, rule_of(degree)), [*wanted, *totals], tolerance)
            except Imprecise:
                continue
            if any(abs(total - 1) > tolerance * 2**_SHARE_BITS for total in found[len(wanted) :]):
                raise NotConverged("part of a density's mass was not found")
            return found[: len(wanted)]
    raise NotConverged("a density could not be evaluated where its mass lies")


def _next_multiple(n: int, step: int) -> int:
    return (n // step + 1) * step


def _refine(parts: list[Part], wanted: Sequence[Ordered], tolerance: Number) -> list[Number]:
    """Bounds decide what to refine for as long as they can, since they cost far less than the values."""
    values: dict[Ordered, Number] = {}
    for _ in range(_MOST_ROUNDS):
        bounds = {each: _Bounds(parts, each) for each in wanted if each not in values}
        rough = {i for bound in bounds.values() for i in _over(bound.errors, bound.total * tolerance)}
        if not rough:
            for each, bound in bounds.items():
                value, errors = _value(parts, each, bound)
                if over := list(_over(errors, abs(fn.middle(value)) * tolerance)):
                    rough.update(over)
                else:
                    values[each] = _finished(value, sum(errors))
        if not rough:
            return [values[each] for each in wanted]
        parts = [new for i, part in enumerate(parts) for new in (part.refined() if i in rough else [part])]
        if len(parts) > _MOST_PARTS:
            break
    raise NotConverged("the distributions could not be compared: a tail is too heavy, or the digits are too many")


def _over(errors: list[Number], allowed: Number) -> Iterator[int]:
    """The parts that have more than their share of the error allowed."""
    share = fn.middle(allowed / 2**_SHARE_BITS)
    return (i for i, error in enumerate(errors) if error > share)


def _finished(value: Number, error: Number) -> Number:
    if value == 0 and error == 0:
        return fn.number(0)  # the supports settle it
    if float(fn.log(abs(fn.middle(value)))) < _LEAST_LOG:
        raise NotCertified(f"the value is out of reach: its logarithm is below {_LEAST_LOG:.0e}")
    return fn.estimate(value, error)


class _Bounds:
    """For each part, at most what it adds to an integral, and at most what its errors do to the whole."""

    def __init__(self, parts: list[Part], integral: Ordered) -> None:
        own = [part.mass(integral.at) for part in parts]
        masses = [[part.mass((curve,)) for part in parts] for curve, _ in integral.tails]
        sides = [upper for _, upper in integral.tails]
        tails = [_running([m.most for m in row], upper) for row, upper in zip(masses, sides, strict=True)]
        factors = [prod(tail[i] for tail in tails) for i in range(len(parts))]
        self.terms = [mass.most * factor for mass, factor in zip(own, factors, strict=True)]
        self.total = sum(self.terms)
        self.errors = [mass.error * factor for mass, factor in zip(own, factors, strict=True)]
        for row, tail, upper in zip(masses, tails, sides, strict=True):
            # An error in a lower tail is carried to every part above it, and the reverse.
            without = [term / mass if mass > 0 else mass for term, mass in zip(self.terms, tail, strict=True)]
            for i, carried in enumerate(_running(without, not upper)):
                self.errors[i] += row[i].error * carried


def _running(masses: list[Number], upper: bool) -> list[Number]:
    """The sum up to and including each, from below or from above."""
    return list(accumulate(masses[::-1]))[::-1] if upper else list(accumulate(masses))


def _value(parts: list[Part], integral: Ordered, bounds: _Bounds) -> tuple[Number, list[Number]]:
    """The integral, and each part's error, now with that of the product itself."""
    zero = fn.real(0)
    outside = []  # each tail's mass in the parts that lie wholly beyond each part
    for curve, upper in integral.tails:
        sums = _running([part.mass((curve,)).value for part in parts], upper)
        outside.append([*sums[1:], zero] if upper else [zero, *sums[:-1]])
    total, errors = zero, list(bounds.errors)
    for i, part in enumerate(parts):
        if not isinstance(part, Panel) or bounds.terms[i] == 0:
            continue
        values = part.values(integral.at)
        for (curve, upper), beyond in zip(integral.tails, outside, strict=True):
            values = [v * (beyond[i] + inside) for v, inside in zip(values, part.running(curve, upper), strict=True)]
        term, error = part.rule.total(values)
        total += term
        errors[i] += error
    return total, errors
