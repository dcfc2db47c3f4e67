"""Running the formulas of a user's family or pair on checked numbers, so that no Python float passes for exact."""

from collections.abc import Callable
from functools import wraps
from inspect import getattr_static
from types import FunctionType, SimpleNamespace
from typing import Any

from conjref.arithmetic import guarded
from conjref.domains import Domain
from conjref.errors import FormulaError
from conjref.model.quantities import offer_of
from conjref.model.registry import is_shipped

_NOT_FORMULAS = ("sample", "rows", "map_numbers")  # a sampler works in floats, and the others only pass numbers on


def guard_formulas(cls: type) -> None:
    """Guard every method that we call: the hooks, and those that are offered. They guard the helpers that they call."""
    hooks = {name for base in cls.__mro__ if is_shipped(base) for name in vars(base) if not name.startswith("_")}
    for name in dir(cls):
        member = getattr_static(cls, name)
        function = member.__func__ if isinstance(member, classmethod) else member
        is_formula = (name in hooks and name not in _NOT_FORMULAS) or offer_of(member)
        if isinstance(function, FunctionType) and is_formula and (guard := guarded(function)) is not function:
            setattr(cls, name, classmethod(guard) if isinstance(member, classmethod) else guard)


def guarded_rule(rule: Callable[[Any], Domain]) -> Callable[[Any], Domain]:
    """A function from the scope of earlier parameters to a domain."""
    if guarded(rule) is rule:
        return rule
    of_values = guarded(wraps(rule)(lambda values: rule(SimpleNamespace(**values))))

    def in_scope(scope: Any) -> Domain:
        try:
            return of_values(vars(scope))
        except FormulaError as error:  # a scope may lack the prior, which its callers allow for
            raise error.__cause__ if isinstance(error.__cause__, AttributeError) else error from None

    return in_scope
