"""Whether two numbers differ. Too few digits to tell is `Imprecise`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import arb, fmpq

from conjcheck.audit.densities.distributions import MARGIN
from conjcheck.audit.values import finite, radius
from conjref.arithmetic import UNDEFINED, Extended, Number, fn
from conjref.errors import Imprecise
from conjref.reduction.attempt import attempt
from conjref.symbolic.numbers import ZERO, NoValue


class Gap(NamedTuple):
    """Two values that should be equal and are not. A side that has no value is a text that says why."""

    left: Any
    right: Any
    compared: str = ""  # what they are, if not the claim's two sides

    @property
    def has_values(self) -> bool:
        return not isinstance(self.left, str) and not isinstance(self.right, str)


class OneSided(NoValue):
    """One side has a pole where the other has a value. At a few points that is no fault."""

    def __init__(self, reason: str, gap: Gap) -> None:
        super().__init__(reason)
        self.gap = gap


class Tie(Imprecise):
    """Two sides that must differ agree to every digit worked out."""


@dataclass
class Precision:
    digits: int  # to which equal sides must agree
    estimates: int  # how many errors had been estimated before this attempt
    level: int  # 0 at the first attempt
    near_zero: bool = False  # two sides were taken to be equal because neither could be told from zero

    @property
    def estimated(self) -> bool:
        return fn.estimates > self.estimates

    def sign(self, a: Number, b: Number, floor: Number = ZERO) -> int | None:
        """That of a - b, or None if they agree to the digits asked, relative to their size or to `floor`."""
        if type(a) is Extended or type(b) is Extended:
            if UNDEFINED in (a, b):
                raise NoValue("a side is undefined")
            return 0 if a is b else 1 if finite(a) - finite(b) > 0 else -1
        gap = finite(a - b)
        if gap == 0:
            return 0
        if abs(gap) > (MARGIN * radius(gap) if self.estimated else 0):
            return 1 if gap > 0 else -1
        if gap.contains(0):
            tolerance = fmpq(1, 10 ** min(self.digits, attempt().reached or self.digits))
            if radius(gap) <= tolerance * max(arb(a).abs_lower(), arb(b).abs_lower(), arb(floor)):
                return None
            # No number of digits shows that a value is zero, so in the end the error alone must be small.
            small = tolerance if self.estimated else tolerance**2 if self.level >= 3 else ZERO
            if fn.is_zero(a) and fn.is_zero(b) and radius(gap) < small:
                self.near_zero = True
                return None
        raise Imprecise(f"the two sides could not be worked out to {self.digits} digits")
