"""What can be asked of a distribution or a pair. Each file defines one kind of quantity, for all that it suits."""

import importlib
import pkgutil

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

# Operations are listed in the order in which their quantities are defined. Any other file follows these.
_FIRST = ("densities", "tails", "moments", "modes", "information", "sampling", "exponential")

for _name in (*_FIRST, *(module.name for module in pkgutil.iter_modules(__path__))):
    importlib.import_module(f"{__name__}.{_name}")
