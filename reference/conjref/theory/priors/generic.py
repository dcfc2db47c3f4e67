"""Any exponential family paired with its own canonical prior, whose normaliser comes by quadrature."""

from typing import Any

from conjref.arithmetic import Array, Extended, Number, fn, lift, working
from conjref.errors import Divergent, InputError, NotCertified
from conjref.inputs.records import construct
from conjref.integrate import integrate
from conjref.model import REAL, Data, Domain, Family, Product, Vector, parameter, vector
from conjref.model.canonical import CanonicalPair
from conjref.theory.families.derived import DerivedFamily
from conjref.theory.families.members import stand_in
from conjref.theory.families.natural_domain import natural_domain
from conjref.theory.integrals import InfiniteMass, zero_if_negligible

_CHECKING_BITS = 60  # enough to see whether a mass is finite
_POLE_BITS = 400
_NEAR_A_POLE = (100, 200)  # distances from an end, as powers of a half
_LEVEL = 1e-20  # a log mass that falls by less than this between them is not falling


def generic_pair(family: Any, fixed: dict[str, Any], size: int) -> CanonicalPair:
    """theta is eta, as a tuple. Call it with an arithmetic running."""
    complaint = f"tau has {size} entries, which is not the length of T for {family.id}"

    def like() -> Any:
        return stand_in(family, lift(fixed), lambda member: len(member.eta()), size, complaint)

    like()  # refuses a tau of the wrong length now

    def member(eta: tuple[Number, ...]) -> Any:
        return family.from_eta(vector(*eta), **lift(fixed))

    def is_interior_mean(moments: Array) -> bool:
        try:
            found: Any = construct(family, "from_mean_stats", [moments], lift(fixed))
        except InputError:
            return False
        return not any(isinstance(entry, Extended) for entry in found.eta())

    class Prior(Family, abstract=True):
        id = "the canonical prior"
        tau = parameter(Vector(size))
        nu = parameter(REAL)

        def support(self) -> Product:
            if size > 2:
                raise NotCertified(f"{family.id} has more than two natural parameters, too many for quadrature")
            return Product(
                tuple(family.bounds() if issubclass(family, DerivedFamily) else natural_domain(like(), size))
            )

        def log_kernel(self, x: tuple[Number, ...]) -> Number:
            try:
                return vector(*x) @ self.tau - self.nu * member(x).log_partition()
            except InfiniteMass as error:  # of the inner integral, which says nothing about this one
                raise NotCertified(f"A could not be found inside its domain: {error}") from None

        def log_normaliser(self) -> Number:
            return zero_if_negligible(integrate(self.log_kernel, self.support()).log_mass)

        def check(self) -> None:
            """tau / nu among the family's means is enough (Diaconis and Ylvisaker). Otherwise quadrature decides."""
            if fn.sign(self.nu) > 0 and is_interior_mean(self.tau / self.nu):
                return
            try:
                if not self._has_heavy_pole():
                    with working(_CHECKING_BITS):
                        self.log_normaliser()
                    return
            except Divergent:
                pass
            raise InputError("exp(eta . tau - nu A) has no finite mass")

        def _has_heavy_pole(self) -> bool:
            """Quadrature runs out of bits as it nears an end that is not 0, before it can see the mass grow."""
            line: Any = self.support().parts[0]
            ends = [(end, side) for end, side in ((line.low, 1), (line.high, -1)) if size == 1 and end]
            for end, side in ends:
                with working(_POLE_BITS):
                    near, nearer = (
                        self.log_kernel((end + side * fn.real(2) ** -k,)) - k * fn.log(2) for k in _NEAR_A_POLE
                    )
                    if nearer - near > -_LEVEL:
                        return True
            return False

    class Generic(CanonicalPair, abstract=True):
        id, likelihood, prior = family.id, family, Prior

        def observation(self, theta: tuple[Number, ...]) -> Family:
            return member(theta)

        def outcomes(self, prior: Any) -> Domain:
            return like().support()

        def totals(self, prior: Any, data: Data) -> Array:
            return data.total(like().statistics)

        def from_canonical(self, tau: Array, nu: Number) -> Prior:
            return Prior(tau=tau, nu=nu)

        def canonical_log_normaliser(self, tau: Array, nu: Number) -> Number:
            return Prior(tau=tau, nu=nu).log_normaliser()

    return Generic()
