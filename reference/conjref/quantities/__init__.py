"""What can be asked of a distribution or a pair. `standard` has the quantities, and the rest their vocabulary."""

from conjref.quantities.definition import BudgetRule, Quantity, define, quantities_of
from conjref.quantities.inputs import (
    Chooser,
    InDomain,
    Input,
    Mass,
    Observation,
    Observations,
    Other,
    Point,
    Probability,
    Rival,
    Rivals,
    Summary,
)
from conjref.quantities.standard import define_all

__all__ = [
    "BudgetRule",
    "Chooser",
    "InDomain",
    "Input",
    "Mass",
    "Observation",
    "Observations",
    "Other",
    "Point",
    "Probability",
    "Quantity",
    "Rival",
    "Rivals",
    "Summary",
    "define",
    "quantities_of",
]

define_all()
