"""Finding subjects. Ours are the modules of three packages; a user's join when their class is defined."""

import importlib
import pkgutil
from functools import cache

from conjref.errors import unknown
from conjref.model import Family, Pair, Structured
from conjref.model.registry import FAMILIES, PAIRS, STRUCTURED


@cache
def _load() -> None:
    for package in ("conjref.families", "conjref.pairs", "conjref.structured"):
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
            importlib.import_module(f"{package}.{module.name}")


def families() -> dict[str, type[Family]]:
    _load()
    return dict(sorted(FAMILIES.items()))


def pairs() -> dict[str, type[Pair]]:
    _load()
    return dict(sorted(PAIRS.items()))


def structured() -> dict[str, type[Structured]]:
    _load()
    return dict(sorted(STRUCTURED.items()))


def subjects() -> dict[str, type[Family] | type[Pair] | type[Structured]]:
    """Every pair, family and structured model, by id."""
    return {**pairs(), **families(), **structured()}


def subject(name: str) -> type[Family] | type[Pair] | type[Structured]:
    """The pair, family or structured model with this id."""
    if name not in PAIRS and name not in FAMILIES and name not in STRUCTURED:
        _load()
    if found := PAIRS.get(name) or FAMILIES.get(name) or STRUCTURED.get(name):
        return found
    raise unknown("pair or family", name, subjects())
