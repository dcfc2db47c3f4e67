"""Drawing a member of a family on the line that it is interesting to compare another with."""

import math
from types import SimpleNamespace
from typing import Any

from conjref.arithmetic import Extended, Number, RationalBalls, exact, fn, lift, map_numbers, to_float, working
from conjref.domains import Domain, Integers, Interval, Simplex
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS
from conjref.model import Family
from conjref.numerics.drawing import Source, draw

_MOST_HALVINGS = 64
_PARTS = 32  # a move is a whole number of so many parts of its reach
_FEWEST_PARTS = 9
_SPARE_BITS = 6  # that a moved parameter keeps, below the size of its move
_MOST_SHIFT = 2  # of the mean, in standard deviations


def draw_rival(member: Family, source: Source, halvings: int = 0) -> dict[str, Any]:
    """The member's parameters, moved as far as they can be while the two distributions overlap. Each is a float.

    The moves are then halved so many more times. If that is negative they are doubled, and the masses move apart.
    """
    directions = {
        name: source.integer(_FEWEST_PARTS, _PARTS - 1) * (-1) ** source.integer(0, 1) / _PARTS
        for name in member.parameters
    }
    with working(READING_BITS, RationalBalls):
        for level in range(1, _MOST_HALVINGS):
            if (rival := _moved(member, directions, level, source)) and _overlap(lift(member), rival):
                moved = _moved(member, directions, max(level + halvings, 1), source) if halvings else rival
                return dict((moved or rival).given)
    raise InputError("no other member overlaps it")


def _moved(member: Family, directions: dict[str, float], level: int, source: Source) -> Family | None:
    values: dict[str, Any] = {}
    for name, p in member.parameters.items():
        domain = p.domain_in(SimpleNamespace(**member.dims(), **values))
        values[name] = _step(domain, getattr(member, name), math.ldexp(directions[name], -level), source)
    try:
        return type(member).read(values)
    except (InputError, NotCertified):
        return None


def _step(domain: Domain, value: Any, share: float, source: Source) -> Any:
    """A value moved by a share of the distance to the nearer end of its domain, or of its own size."""
    if isinstance(domain, Simplex):
        return draw(Simplex(len(value)), source, {})
    if isinstance(value, Extended):
        return value
    if not isinstance(domain, Interval | Integers):
        return map_numbers(lambda x: exact(to_float(x)), value)
    x = to_float(value)
    gaps = [abs(x - to_float(end)) for end in (domain.low, domain.high) if end is not None]
    move = share * min(gaps, default=max(abs(x), 1.0))
    if domain.discrete or not move:
        return exact(source.rounded(x + round(move)))
    grain = math.ldexp(1.0, math.frexp(move)[1] - _SPARE_BITS)
    return exact(source.rounded(x + move - math.remainder(move, grain)))


def _overlap(member: Family, rival: Family) -> bool:
    """Judged by the means, where there is a variance. Without one the tails are heavy, and overlap anyway."""
    if not (member.expectation and member.var and rival.expectation):
        return True
    variance: Number = member.var()
    if isinstance(variance, Extended) or not variance > 0:
        return True
    return bool(abs(rival.expectation() - member.expectation()) < _MOST_SHIFT * fn.sqrt(variance))
