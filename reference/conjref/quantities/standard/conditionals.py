"""The distribution of a part of a point: given the rest of it, or with the rest integrated out."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn, lift, show
from conjref.domains import COUNT, REAL, Domain, Integers, Product, Vector
from conjref.errors import InputError
from conjref.inputs.records import Inputs
from conjref.integrate import integrate
from conjref.quantities.definition import Quantity, define
from conjref.quantities.inputs import Asked, Chooser, Input, NoExample
from conjref.routes import Density, Found, places_near
from conjref.routes.density import SPARE_DIGITS

_GIVEN = "given coordinates"  # the dimension that the indices and the values share
_PLACES = 3  # at which the two densities are compared
# Which part of a compound point, such as (mean, precision), each quantity is the distribution of.
_PARTS = {
    "marginal_mean": 0,
    "marginal_coefficients": 0,
    "marginal_precision": 1,
    "marginal_variance": 1,
    "marginal_covariance": 1,
}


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


def _conditional_route(density: Density, indices: Array, values: Array) -> Found:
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
        route=_conditional_route,
        keeps_family=True,
        on_demand=True,
    )
)


def _marginal_route(name: str, density: Density) -> Found:
    """The claimed distribution must have the density that integration gives, at two points."""
    values = [x[_PARTS[name]] for x in places_near(density, 2)]

    def claimed(member: Any) -> list[Number]:
        return list(map(getattr(member, name)().logpdf, lift(values)))

    return Found([_marginal_logpdf(density, _PARTS[name], value) for value in lift(values)], 1, closed_form=claimed)


def _marginal_logpdf(density: Density, part: int, value: Any) -> Number:
    """The joint density, integrated over the other part of a tuple."""
    assert isinstance(density.domain, Product)

    def along(other: Any) -> Number:
        return density.log_kernel((other, value) if part else (value, other))

    digits = density.digits + SPARE_DIGITS
    return integrate(along, density.domain.parts[1 - part], digits=digits).log_mass - density.whole.log_mass


for _name in _PARTS:
    define(Quantity(_name, route=partial(_marginal_route, _name)))
