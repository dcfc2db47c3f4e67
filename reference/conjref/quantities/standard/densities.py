"""The density, or for counts the mass, and its logarithm."""

import math

from conjref.arithmetic import fn
from conjref.quantities.definition import Quantity, define
from conjref.quantities.inputs import Point

define(
    Quantity(
        "logpdf",
        {"x": Point()},
        hook="logpdf",
        route=lambda density, x: density.logpdf(x),
        logarithmic=True,
        no_density=-math.inf,
        gradient_in="params",
    )
)
define(
    Quantity(
        "pdf",
        {"x": Point()},
        hook="pdf",
        route=lambda density, x: fn.exp(density.logpdf(x)),
        no_density=0.0,
        underflows=True,
    )
)
