"""Integrals and sums of log integrands, to many digits, wherever their mass is."""

from conjref.integrate.axes import has_valleys
from conjref.integrate.integral import Integral, free_coordinates, integrate
from conjref.integrate.tally import Stopping

__all__ = ["Integral", "Stopping", "free_coordinates", "has_valleys", "integrate"]
