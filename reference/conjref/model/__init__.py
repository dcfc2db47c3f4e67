"""The vocabulary in which a family, a pair or a structured model is declared."""

from conjref.domains import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    REAL,
    Circle,
    Counts,
    Domain,
    Integers,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.model.data import Data
from conjref.model.exponential import CumulantFamily, ExponentialFamily, vector
from conjref.model.family import Family
from conjref.model.pair import Pair
from conjref.model.parameters import INVERSE, LOGIT, RECIPROCAL, ROOT, Conversion, alias, parameter
from conjref.model.quantities import quantity
from conjref.model.rows import Rows
from conjref.model.structured import Structured

__all__ = [
    "COUNT",
    "INVERSE",
    "LOGIT",
    "NON_NEGATIVE",
    "POSITIVE",
    "PROBABILITY",
    "REAL",
    "RECIPROCAL",
    "ROOT",
    "Circle",
    "Conversion",
    "Counts",
    "CumulantFamily",
    "Data",
    "Domain",
    "ExponentialFamily",
    "Family",
    "Integers",
    "Interval",
    "Matrix",
    "Pair",
    "PositiveDefinite",
    "Product",
    "Rows",
    "Simplex",
    "Structured",
    "Vector",
    "alias",
    "parameter",
    "quantity",
    "vector",
]
