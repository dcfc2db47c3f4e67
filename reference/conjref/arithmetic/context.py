"""Which arithmetic is running, and at what precision."""

import threading
from types import TracebackType

import flint

from conjref.arithmetic import floats
from conjref.arithmetic.balls import Balls
from conjref.arithmetic.interface import Arithmetic
from conjref.errors import InputError

ARITHMETICS: dict[str, type[Arithmetic]] = {"arb": Balls, "mpmath": floats.Floats}

# The one object that formulas call. `working` changes its class, which costs a formula nothing per call.
fn = Arithmetic()

# Arb's precision belongs to the process, so one thread computes at a time.
_lock = threading.RLock()


class working:
    """Run the formulas inside a `with` block on an arithmetic, at so many bits. Blocks nest and restore everything.

    With no arithmetic named, the running one goes on at the new precision.
    """

    __slots__ = ("_arithmetic", "_bits", "_outer")

    def __init__(self, bits: int, arithmetic: type[Arithmetic] | None = None) -> None:
        self._bits, self._arithmetic = bits, arithmetic

    def __enter__(self) -> None:
        _lock.acquire()
        self._outer = (type(fn), fn.bits, flint.ctx.prec, floats.context.prec)
        try:
            flint.ctx.prec = self._bits
            fn.__class__ = self._arithmetic or (type(fn) if fn.name else Balls)
        except (TypeError, ValueError, OverflowError):
            self.__exit__(None, None, None)
            given = f"got {self._bits!r} and {self._arithmetic!r}"
            raise InputError(f"working takes a number of bits from 2 up, and an arithmetic's class; {given}") from None
        fn.bits = self._bits
        if fn.name == "mpmath":
            floats.context.prec = self._bits

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        changed_mpmath = fn.name == "mpmath"
        fn.__class__, fn.bits, flint.ctx.prec, mpmath_bits = self._outer
        if changed_mpmath:
            floats.context.prec = mpmath_bits
        _lock.release()


def bits_for(digits: int) -> int:
    """The bits that hold so many decimal digits."""
    return digits * 3322 // 1000 + 1
