"""What can be asked of a distribution."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from conjref.domains import PROBABILITY, Domain, Integers
from conjref.limits import MAX_DRAWS

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Quantity:
    """A family offers a quantity by having its method."""

    name: str
    method: str
    # Its own inputs. Those with no domain here take it from the distribution: `x` is shaped like a point of the
    # support, `other` is a member of the same family, and `mean_stats` is a vector.
    inputs: Mapping[str, Domain | None] = field(default_factory=dict)
    logarithmic: bool = False  # its error is judged against 1 as well as against its size
    returns: Any = None  # the family whose parameters are the result, when it is a distribution
    constructs: bool = False  # a class method that takes its inputs, and the fixed parameters, in place of `params`
    natural: bool = False  # `eta` can stand in for `params`
    staged: bool = True  # also offered for a pair's posterior and predictive


def quantity(
    *, returns: Any = None, logarithmic: bool = False, constructs: bool = False, staged: bool = True, **inputs: Domain
) -> Callable[[F], F]:
    """Offer a method of one family as an operation under the method's name, beyond the standard quantities."""

    def declare(method: Any) -> Any:
        name = method.__name__
        method.quantity = Quantity(
            name, name, inputs, logarithmic, returns, constructs, staged=staged and not constructs
        )
        return method

    return declare


# `mean`, `variance` and `covariance` also name parameters, so their methods are called something else.
STANDARD = (
    Quantity("logpdf", "logpdf", {"x": None}, logarithmic=True),
    Quantity("pdf", "pdf", {"x": None}),
    Quantity("cdf", "cdf", {"x": None}),
    Quantity("sf", "sf", {"x": None}),
    Quantity("quantile", "quantile", {"q": PROBABILITY}),
    Quantity("mean", "expectation"),
    Quantity("variance", "var"),
    Quantity("covariance", "cov"),
    Quantity("mode", "mode"),
    Quantity("entropy", "entropy", logarithmic=True),
    Quantity("kl", "kl", {"other": None}, logarithmic=True),
    Quantity("sample", "sample", {"size": Integers(1, MAX_DRAWS), "seed": Integers(0, 2**64 - 1)}),
    Quantity("eta", "eta", staged=False),
    Quantity("log_base", "log_base_at", {"x": None}, logarithmic=True, staged=False),
    Quantity("statistics", "statistics_at", {"x": None}, staged=False),
    Quantity("log_partition", "log_partition", logarithmic=True, natural=True),
    Quantity("mean_stats", "mean_stats", natural=True),
    Quantity("cov_stats", "cov_stats", natural=True),
    Quantity("third_cumulant", "third_cumulant", natural=True, staged=False),
    Quantity("fourth_cumulant", "fourth_cumulant", natural=True, staged=False),
    Quantity("from_eta", "from_eta", {"eta": None}, constructs=True, staged=False),
    Quantity("from_mean_stats", "from_mean_stats", {"mean_stats": None}, constructs=True, staged=False),
)


def quantities_of(family: type) -> dict[str, Quantity]:
    """What a family offers. Setting an inherited method to None withdraws its quantity."""
    offered = {q.name: q for q in STANDARD if getattr(family, q.method, None)}
    for base in reversed(family.__mro__):
        for name, member in vars(base).items():
            declared = getattr(getattr(member, "__func__", member), "quantity", None)
            if isinstance(declared, Quantity) and getattr(family, name):
                offered[name] = declared
    return offered
