"""The settings that a process shares, which are put back as they were found."""

import gc
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import flint
import mpmath
import numpy as np

from conjref.arithmetic import working

_ALLOCATIONS = 50_000  # between two passes of the garbage collector


@contextmanager
def restoring_globals() -> Iterator[None]:
    """The precision of mpmath and Arb, the random states and the import path. One thread is inside at a time."""
    with working(flint.ctx.prec):
        bits, path, states = mpmath.mp.prec, list(sys.path), (random.getstate(), np.random.get_state())
        try:
            yield
        finally:
            mpmath.mp.prec, sys.path[:] = bits, path
            random.setstate(states[0])
            np.random.set_state(states[1])


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """A sweep keeps thousands of small objects and makes few cycles, so the collector's passes are mostly waste."""
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
