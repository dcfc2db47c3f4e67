"""What is noted while a claim is worked out at a point. It is only touched inside `working`, which holds a lock."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flint import arb

from conjref.arithmetic import Extended, Number, fn
from conjref.errors import NotCertified

_MOST_EXPONENTS = 12


class NoValue(ArithmeticError):
    """A formula says nothing here, as at a division by zero."""


class Outside(NoValue):
    """A function was given an argument outside its domain, such as a negative one for log."""


class Invalid(NoValue):
    """There is no distribution with these parameters."""


class PastLimit(NotCertified):
    """A size is too large at this point. Another point may do."""


class TooMuchWork(NotCertified):
    pass


@dataclass
class Trace:
    work: int = 0
    limit: int = 0
    digits: int = 0  # asked of each integral
    attempt: int = 0  # what was remembered in an earlier attempt is stale
    diverged: bool = False
    integrating: bool = False
    between_integers: bool = False  # a wide sum is being taken as an integral
    switches: dict[Hashable, list[Number]] | None = None  # collected while looking for jumps and kinks
    exponents: list[Number] | None = None  # collected while looking for the parts of a mixture


trace = Trace()


@contextmanager
def tracing(**settings: Any) -> Iterator[None]:
    before = {name: getattr(trace, name) for name in settings}
    vars(trace).update(settings)
    try:
        yield
    finally:
        vars(trace).update(before)


def spend(work: int) -> None:
    trace.work += work if fn.bits < 1000 else work * (1 + fn.bits // 1000) ** 2
    if trace.work > trace.limit:
        trace.work = trace.limit + 1  # what was refused was not done
        raise TooMuchWork("working it out takes more operations than the limit allows")


def exp(x: Number) -> Number:
    """The exponential of a user's formula or of a log density, where an integrand may have a peak of its own."""
    if trace.exponents is not None and len(trace.exponents) < _MOST_EXPONENTS:
        trace.exponents.append(x)
    return fn.exp(x)


def side(value: Number, key: Hashable) -> int:
    """The sign of a value on which a formula branches. An integral breaks where it changes."""
    if type(value) is Extended:
        if not (value > 0 or value < 0):
            raise NoValue("an undefined value is compared")
        return 1 if value > 0 else -1
    if trace.switches is not None:
        trace.switches.setdefault(key, []).append(value)
    if trace.integrating and isinstance(value, arb) and value.is_finite():
        value = value.mid()  # a node this near a break has no weight
    return fn.sign(value)
