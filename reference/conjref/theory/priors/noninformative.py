"""The flat, Jeffreys and Haldane priors of a pair, as members of its prior family."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from conjref.arithmetic import Value, certify, lift
from conjref.errors import InputError
from conjref.limits import DEFAULT_DIGITS
from conjref.model import Pair
from conjref.model.parameters import naming
from conjref.reading import dimension_limits, read_dimensions
from conjref.theory.subjects import PairName, is_proper, reading, subject_of


@dataclass(frozen=True)
class NamedPrior:
    """An improper prior's parameters are outside their domains. Pass its name as `prior` to use it."""

    parameters: Value
    proper: bool


def named_priors(
    pair: PairName, *, known: Mapping[str, Any] | None = None, digits: int = DEFAULT_DIGITS, **dimensions: int
) -> dict[str, NamedPrior]:
    """Each is a density in the prior's own variables. `dimensions`, such as d=3, are those that `known` leaves open."""
    model = subject_of(pair, Pair)
    with reading():
        dimensions = read_dimensions(model, dimensions)
        with naming("known"):
            held = model.read(known or {}, dimensions)
        if missing := sorted(dimension_limits(model).keys() - dimensions):
            raise InputError(f"{model.id} needs the dimension {' and '.join(missing)}")
        names = list(held.named_priors(dimensions))

    def describe(name: str) -> NamedPrior:
        def make() -> Any:
            return lift(held).named_priors(dimensions)[name]

        with reading():
            proper = is_proper(make)
        return NamedPrior(certify(lambda: make().given, digits), proper)

    return {name: describe(name) for name in names}
