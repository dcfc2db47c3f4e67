"""Undoing what other people's code does to the settings that a process shares."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import flint
import mpmath
import numpy as np

from conjref.arithmetic import working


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
