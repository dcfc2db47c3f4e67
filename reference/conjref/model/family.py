"""What every distribution declares, and what follows from it."""

import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from numpy.random import Generator

from conjref.arithmetic import NEG_INF, Array, Number, fn
from conjref.caching import cached_property
from conjref.domains import Domain
from conjref.model.parameters import Record
from conjref.model.registry import FAMILIES, register
from conjref.numerics.drawing import Source


class Family(Record):
    """A distribution. Its density is its definition: `verify` confirms every other formula from that alone.

    A subclass declares its parameters, `support`, `log_kernel` and `log_normaliser`. It offers a quantity by giving
    one of the hooks below a method, or with `@quantity`. A quantity that does not exist is `INF` or `UNDEFINED`, and
    so is a mode that is not unique.

    Its id is its class name in snake case. `class Base(Family, abstract=True)` stays out of the catalogue.
    """

    formulas: ClassVar[dict[str, str]] = {}  # plain text for the catalogue page: "density", and "h", "T", "eta"
    # `verify` draws parameters from 2^first to 2^second. Narrow it only where no quadrature can follow the density.
    verified_octaves: ClassVar[tuple[int, int]] = (-20, 49)
    quadrature_axes: ClassVar[int] = 0  # of the integral that gives the normaliser, where that has no closed form

    # A class method, of drawn parameters and a source: exact values in place of those that must suit the others.
    placed: Callable[[Mapping[str, Any], Source], dict[str, Any]] | None = None

    # Optional closed forms. Setting an inherited one back to None withdraws its quantity. `mean`, `variance` and
    # `covariance` also name parameters, so their methods are called something else.
    expectation: Callable[[], Any] | None = None
    var: Callable[[], Any] | None = None
    cov: Callable[[], Array] | None = None
    # The means of the first four powers of x, for skewness and kurtosis. x may be shifted, and scaled by any c > 0.
    moments: Callable[[], list[Number]] | None = None
    mode: Callable[[], Any] | None = None
    entropy: Callable[[], Number] | None = None
    kl: Callable[[Any], Number] | None = None  # from this member to another
    cdf: Callable[[Number], Number] | None = None
    sf: Callable[[Number], Number] | None = None
    quantile: Callable[[Number], Number] | None = None
    conditional: Callable[[Array, Array], Any] | None = None  # the other coordinates, given indices and their values
    # Given a generator and a size: NumPy draws along axis 0, or a tuple of such arrays for a compound family.
    sample: Callable[[Generator, int], Any] | None = None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        super().__init_subclass__()
        if "id" not in vars(cls):
            cls.id = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()
        if not abstract:
            register(FAMILIES, cls)

    def support(self) -> Domain:
        """The domain of its points. Any sizes in it are whole numbers, and not names."""
        raise self._missing("support()")

    def log_kernel(self, x: Any) -> Number:
        """The part of the log density that depends on `x`, for `x` in the support.

        Leave in `log_normaliser` whatever an improper prior would make infinite. For counts it must be smooth
        between them, as log-gamma is, because wide sums are taken as integrals.
        """
        raise self._missing("log_kernel(x)")

    def log_normaliser(self) -> Number:
        """The log of the kernel's total mass."""
        raise self._missing("log_normaliser()")

    def breaks(self) -> list[Number]:
        """The points of a one-dimensional support where the density jumps or has a kink."""
        return []

    def kept_mass(self) -> Number:
        """The share of its parent's mass that a truncated distribution keeps. A tiny one is no everyday input."""
        return fn.number(1)

    def fixed(self) -> dict[str, Any]:
        """The parameters that were declared `fixed`: in an exponential family, those that belong to h and T."""
        return {name: getattr(self, name) for name, p in self.parameters.items() if p.fixed}

    @cached_property
    def _log_normaliser(self) -> Number:
        return self.log_normaliser()

    def log_density(self, x: Any) -> Number:
        """For `x` known to be in the support."""
        return self.log_kernel(x) - self._log_normaliser

    def logpdf(self, x: Any) -> Number:
        """At a closed edge of the support, the limit from inside."""
        return self.log_density(x) if self.support().contains(x) else NEG_INF

    def pdf(self, x: Any) -> Number:
        return fn.exp(self.logpdf(x))
