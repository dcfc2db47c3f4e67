"""The distribution of one part of a compound point, such as the mean of (mean, precision)."""

from functools import partial
from typing import Any

from conjref.arithmetic import Number, lift
from conjref.domains import Product
from conjref.integrate import integrate
from conjref.quantities.definition import Quantity, define
from conjref.routes import Density, Found, places_near
from conjref.routes.density import SPARE_DIGITS

_PARTS = {
    "marginal_mean": 0,
    "marginal_coefficients": 0,
    "marginal_precision": 1,
    "marginal_variance": 1,
    "marginal_covariance": 1,
}


def _route(name: str, density: Density) -> Found:
    """Two points of a density pin down more parameters than any formula could get wrong in step."""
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
    define(Quantity(_name, route=partial(_route, _name)))
