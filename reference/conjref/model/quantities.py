"""Offering a family's method as an operation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeVar, overload

from conjref.domains import Domain

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Offer:
    """What `@quantity` says of a method. None leaves a trait as the quantity of that name has it."""

    inputs: Mapping[str, Domain]
    route: Callable[..., Any] | None
    returns: Any
    logarithmic: bool | None
    constructs: bool
    staged: bool | None


_OFFERS = "_conjref_offer"


@overload
def quantity(method: F, /) -> F: ...
@overload
def quantity(**options: Any) -> Callable[[F], F]: ...
def quantity(
    method: Any = None,
    /,
    *,
    route: Callable[..., Any] | None = None,
    returns: Any = None,
    logarithmic: bool | None = None,
    constructs: bool = False,
    staged: bool | None = None,
    **inputs: Any,
) -> Any:
    """Offer a method of one family as an operation under the method's name.

    If `conjref.quantities` has a quantity of that name, the method is this family's closed form for it, and that
    quantity's route confirms it. Any other needs a `route` of its own, or `verify` lists it as not covered.
    `conjref.quantities.Quantity` explains the other options. The remaining keywords give each input's domain.
    """

    def declare(method: F) -> F:
        vars(method)[_OFFERS] = Offer(inputs, route, returns, logarithmic, constructs, False if constructs else staged)
        return method

    return declare(method) if method else declare


def offer_of(member: Any) -> Offer | None:
    """What was declared of a member of a class, if it has been decorated."""
    function = member.__func__ if isinstance(member, classmethod) else member
    return vars(function).get(_OFFERS) if isinstance(function, FunctionType) else None


def offers_of(family: type) -> dict[str, Offer]:
    """A subclass may override an offered method, or withdraw it by setting it to None."""
    offers = {
        name: offer_of(member)
        for base in reversed(family.__mro__)
        for name, member in vars(base).items()
        if offer_of(member)
    }
    return {name: offer for name, offer in offers.items() if offer and getattr(family, name)}
