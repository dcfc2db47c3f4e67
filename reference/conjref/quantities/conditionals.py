"""The distribution of some coordinates of a vector, given the values of the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn, lift, show
from conjref.domains import COUNT, REAL, Domain, Integers, Vector
from conjref.errors import InputError
from conjref.inputs.records import Inputs
from conjref.quantities.definition import Quantity, define
from conjref.quantities.inputs import Asked, Chooser, Input, NoExample
from conjref.routes import Density, Found, places_near

_GIVEN = "given coordinates"  # the dimension that the indices and the values share
_PLACES = 3  # at which the two densities are compared


class Indices(Input):
    """Some coordinates but not all, counted from 0, in any order."""

    def read(self, value: Any, asked: Asked) -> Array:
        d = asked.inputs.points(asked.stage).point_size()
        indices = Vector(_GIVEN).read(value, asked.dims)
        if not all(map(Integers(0, d - 1).contains, indices)) or len(set(indices)) < len(indices):
            raise InputError(f"must be distinct whole numbers from 0 to {d - 1}, got {show(indices)}")
        if len(indices) == d:
            raise InputError("must leave at least one coordinate out")
        return indices

    def draw(self, chooser: Chooser) -> list[int]:
        d = len(chooser.point())
        if d == 1:
            raise NoExample("there is no other coordinate")
        left = [*range(1, d), 0]
        return [left.pop(chooser.integer(0, len(left) - 1)) for _ in range(chooser.integer(1, d - 1))]

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain:
        return Vector(_GIVEN, COUNT)


class Values(Input):
    """One for each of the indices."""

    def read(self, value: Any, asked: Asked) -> Array:
        return Vector(_GIVEN).read(value, asked.dims)

    def draw_after(self, chooser: Chooser, earlier: Mapping[str, Any]) -> list[Any]:
        point = chooser.point()
        return [point[i] for i in earlier["indices"]]


def _route(density: Density, indices: Array, values: Array) -> Found:
    """The joint density along the free coordinates, normalised by quadrature."""
    d, fixed = density.domain.point_size(), list(map(fn.floor, indices))
    free = [i for i in range(d) if i not in fixed]

    def along(rest: Any) -> Number:
        x = np.empty(d, dtype=object)
        x[fixed], x[free] = values, np.ravel(rest)
        return density.log_kernel(x)

    section = Density(along, REAL if len(free) == 1 else Vector(len(free)), density.digits)
    places = places_near(section, _PLACES)

    def claimed(member: Any) -> list[Number]:
        conditional = member.conditional(lift(indices), lift(values))
        return [conditional.logpdf(np.ravel(x)) for x in lift(places)]

    return Found([section.logpdf(x) for x in lift(places)], 1, closed_form=claimed)


define(
    Quantity(
        "conditional",
        {"indices": Indices(), "values": Values()},
        hook="conditional",
        route=_route,
        keeps_family=True,
        on_demand=True,
    )
)
