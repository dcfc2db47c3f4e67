"""Walking to where an inequality is tightest, since it may fail in a region too small for chance to find."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from conjcheck.audit.evaluation.compiler import Term
from conjcheck.audit.search.points import Sampler
from conjcheck.audit.values import Env, axes, radius
from conjref.arithmetic import Extended, Number, exact, to_text
from conjref.errors import InputError, NotCertified
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.work import Meter

_WORK = 400_000
_STARTS, _STEPS = 3, 120


def tightest(sampler: Sampler, margin: Term, starts: Sequence[Env], meter: Meter) -> Iterator[Env]:
    """The ends of a pattern search on the scalar symbols, from the points with the least margin."""
    limit = min(meter.limit, meter.done + _WORK)

    def height(env: Env | None) -> Number:
        with suppress(NoValue, NotCertified, InputError), meter.limited(limit):
            value = None if env is None else margin.run(env)
            return value if axes(value) == 0 and type(value) is not Extended and radius(value) < 1 else None
        return None

    ranked = [(found, env) for env in starts if (found := height(env)) is not None]
    for best, env in sorted(ranked, key=lambda pair: pair[0])[:_STARTS]:
        steps = {slot: fmpq(1, 2) for slot in sorted(margin.free) if type(env[slot]) is fmpq}
        for _ in range(_STEPS):
            if not steps or best < 0 or meter.done > limit:
                break
            slot = max(steps, key=steps.__getitem__)
            size = (abs(env[slot]) or 1) * steps[slot]
            for move in (size, -size, fmpq(1), fmpq(-1))[: 4 if env[slot].q == 1 else 2]:
                moved = sampler.changed(env, {slot: exact(to_text(env[slot] + move, 9))})
                if (
                    moved
                    and fmpq(1, 10**9) < abs(moved[slot]) < 10**9
                    and (found := height(moved)) is not None
                    and found < best
                ):
                    best, env = found, moved
                    steps[slot] *= fmpq(9, 10)  # so that the other symbols get their turn
                    break
            else:
                steps[slot] /= 3
        yield env
