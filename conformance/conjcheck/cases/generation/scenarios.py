"""The recipes of any subject. A structured model declares its own, as scenarios."""

from typing import Any

from conjcheck.cases.generation.regimes import RECIPES, Recipe
from conjref.model import Structured


def recipes_of(subject: Any) -> tuple[Recipe, ...]:
    if not issubclass(subject, Structured):
        return RECIPES
    return tuple(
        Recipe(s.id, s.regime, s.targets, s.numbers, n=s.n, axis=s.axis, at=s.at, reach="all", scenario=s)
        for s in subject.scenarios
    )
