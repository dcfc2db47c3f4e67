"""What a route is made of. A route finds a quantity from densities alone, so as to confirm its closed form."""

from conjref.routes.averages import Average, cumulants
from conjref.routes.density import Density, FamilyDensity
from conjref.routes.joint import JointDensity
from conjref.routes.places import places_near
from conjref.routes.results import Draws, Found, FromClaim, Verdict

__all__ = [
    "Average",
    "Density",
    "Draws",
    "FamilyDensity",
    "Found",
    "FromClaim",
    "JointDensity",
    "Verdict",
    "cumulants",
    "places_near",
]
