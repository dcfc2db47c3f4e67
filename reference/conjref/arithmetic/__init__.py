"""mpmath and Arb behind one small interface, `fn`, so that each formula is written once."""

from conjref.arithmetic.balls import Balls, RationalBalls
from conjref.arithmetic.certify import certify
from conjref.arithmetic.context import ARITHMETICS, bits_for, fn, working
from conjref.arithmetic.exact import Array, Number, exact, exact_array, exact_or_infinite, show
from conjref.arithmetic.extended import INF, NEG_INF, UNDEFINED, Extended
from conjref.arithmetic.floats import Floats
from conjref.arithmetic.guard.boundary import guarded, unguarded
from conjref.arithmetic.interface import Arithmetic
from conjref.arithmetic.trees import lift, map_numbers, numbers_in, plain
from conjref.arithmetic.value import Value, to_ball, to_float, to_mpf, to_text

__all__ = [
    "ARITHMETICS",
    "INF",
    "NEG_INF",
    "UNDEFINED",
    "Arithmetic",
    "Array",
    "Balls",
    "Extended",
    "Floats",
    "Number",
    "RationalBalls",
    "Value",
    "bits_for",
    "certify",
    "exact",
    "exact_array",
    "exact_or_infinite",
    "fn",
    "guarded",
    "lift",
    "map_numbers",
    "numbers_in",
    "plain",
    "show",
    "to_ball",
    "to_float",
    "to_mpf",
    "to_text",
    "unguarded",
    "working",
]
