"""What a quantity declares, and which quantities a family or a pair has."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from conjref.arithmetic import Array, guarded, map_numbers
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.model import Family, Pair, Structured
from conjref.model.quantities import Offer, offers_of
from conjref.quantities.differentiating import Gradient, has_continuous_parameters
from conjref.quantities.estimates import Estimate
from conjref.quantities.inputs import InDomain, Input, Summary
from conjref.routes import Draws


class BudgetRule(Enum):
    """How careful floating-point code computes a quantity, which sets the error that it is allowed."""

    FORMULA = auto()  # as the reference's own formula does
    DIVERGENCE = auto()  # the same, but its terms cancel to 0 between equal members
    MODE = auto()  # the same, but a count must be exact, so it is asked only where rounding cannot move it
    LOWER_TAIL = auto()  # as the density times a series, or a sum of masses
    UPPER_TAIL = auto()
    LOG_LOWER_TAIL = auto()  # the same in logarithms, so that nothing underflows
    LOG_UPPER_TAIL = auto()
    QUANTILE = auto()  # by solving for a tail
    UPPER_QUANTILE = auto()
    MEDIAN = auto()
    EQUAL_TAILS = auto()  # as two quantiles
    SHORTEST = auto()  # by a search for the least width
    SHAPE = auto()  # as a formula, but for a pure number that may be what is left of a difference
    CHANCE = auto()  # by quadrature or a sum over one distribution, of the others' tails
    LOSS = auto()
    RATIO = auto()  # by solving for such a chance
    MOMENT_MATCHING = auto()  # by solving for the mean statistics
    FILTER = auto()  # by any standard form of the Kalman filter
    SMOOTHER = auto()
    FILTER_EVIDENCE = auto()
    FORECAST = auto()
    KERNEL_PREDICTIVE = auto()  # by factorising or inverting a kernel matrix
    KERNEL_EVIDENCE = auto()
    KERNEL_LEFT_OUT = auto()
    MIXTURE = auto()  # from the logarithms of several evidences
    RUN_LENGTHS = auto()  # by a recursion on predictive densities
    GRADIENT = auto()  # by differentiating careful code for the value


@dataclass(frozen=True)
class Quantity:
    """Something that can be asked, with all that verifying it and scoring it need."""

    name: str
    inputs: Mapping[str, Input] = field(default_factory=dict)  # its own, in the order in which functions get them

    # Its closed form is `formula(member, *inputs)`, or else the family's method named `hook`. With neither, only a
    # family that has a `@quantity` method of this name offers it.
    formula: Callable[..., Any] | None = None
    hook: str = ""
    suits: Callable[[Any], bool] = lambda family: True  # whether a family's class has it

    # `route(density, *inputs)` finds it again from the density alone: as a value, or as one of `conjref.routes`'
    # Average, Found and FromClaim. Without a route it is not covered, and `verify` fails.
    route: Callable[..., Any] | None = None
    estimator: Callable[[Draws], Array] | None = None  # for Monte Carlo: terms, with a row a draw, whose mean it is
    expensive: bool = False  # it is verified at one point only

    budget: BudgetRule = BudgetRule.FORMULA
    estimate: Estimate | None = None  # how a library that declares `draws` finds it
    logarithmic: bool = False  # its error is judged against 1 as well as against its size
    no_density: float | None = None  # if it is a density or its logarithm: its value where there is none
    underflows: bool = False  # it is often too small for a float, and such a case checks little
    location: bool = False  # it is in the units of x, and so is an angle for a distribution on the circle
    must_exist: bool = False  # where it is undefined or infinite, libraries differ, so they are not asked
    random: bool = False  # it is draws, which have no one right value
    returns: Any = None  # the family whose parameters are the result, when it is a distribution
    keeps_family: bool = False  # that family is the one that is asked about
    longest_case: int | None = None  # the most observations in a case that is drawn, if long data is slow
    cost: Callable[[Mapping[str, int]], int] | None = None  # of a case of these sizes, in cases of a simple formula
    inverse: str = ""  # the quantity that maps its value back to its point, which a library's laws are checked with
    adds_over_data: bool = False  # it is its value on some of the data plus that on the rest, given the first part
    priors: str = ""  # an own input that is a list of priors, and takes the place of `prior`

    # The shared input, such as "params", in whose parameters it has a gradient, which is offered as `NAME.gradient`.
    gradient_in: str = ""
    gradient_of: "Quantity | None" = None  # set on that gradient

    of_pair: bool = False  # the formula gets a pair's `PairInputs`, and the route its `JointDensity`
    constructs: bool = False  # a class method that takes its inputs, and the fixed parameters, in place of `params`
    natural: bool = False  # `eta` can stand in for `params`
    staged: bool = True  # also offered for a pair's posterior and predictive
    on_demand: bool = False  # the standard fixtures list a gradient, or such operations of pairs, but store no cases
    shipped: bool = True  # False for a user's own, which no published verification covers

    def closed_form(self, subject: Any, *own: Any) -> Any:
        return self.formula(subject, *own) if self.formula else getattr(subject, self.hook)(*own)

    @cached_property
    def gradient(self) -> "Quantity":
        """Its formula takes `all_names` too. `verify` confirms it by differences of this quantity's route."""

        def formula(subject: Any, *own: Any, all_names: bool = False) -> dict[str, Any]:
            return map_numbers(lambda slope: slope.value, self.slopes(subject, *own, all_names=all_names))

        return Quantity(
            f"{self.name}.gradient",
            self.inputs,
            formula,
            budget=BudgetRule.GRADIENT,
            longest_case=self.longest_case,
            gradient_in=self.gradient_in,
            gradient_of=self,
            of_pair=self.of_pair,
            staged=False,
            on_demand=True,
            shipped=self.shipped,
        )

    def slopes(self, subject: Any, *own: Any, all_names: bool) -> dict[str, Any]:
        """The entries of its gradient, each as a `Slope`."""
        inputs = dict(zip(self.inputs, own, strict=True))
        return Gradient(self.closed_form, self.gradient_in, subject, inputs).slopes(all_names=all_names)

    def is_offered_by(self, subject: type) -> bool:
        if self.of_pair != issubclass(subject, Pair) or not self.suits(subject):
            return False
        return callable(getattr(subject, self.hook)) if self.hook else self.formula is not None


@dataclass
class _Registry:
    quantities: dict[str, Quantity] = field(default_factory=dict)
    changes: int = 0  # so that what is derived from it can tell when it is out of date


REGISTRY = _Registry()


def define(quantity: Quantity) -> Quantity:
    """Offer a quantity for every family that it suits. Running a user's definition again replaces it."""
    if not quantity.name.isidentifier():
        raise InputError(f"a quantity's name must be a Python identifier, got {quantity.name!r}")
    if (taken := REGISTRY.quantities.get(quantity.name)) and taken.shipped:
        raise InputError(f"the quantity {quantity.name!r} is already defined; choose another name")
    formula = guarded(quantity.formula) if quantity.formula else None
    module = sys._getframe(1).f_globals.get("__name__", "")
    REGISTRY.quantities[quantity.name] = quantity = replace(
        quantity, shipped=module.startswith("conjref."), formula=formula
    )
    REGISTRY.changes += 1
    return quantity


def quantities_of(subject: type) -> dict[str, Quantity]:
    """What a family offers, or what a pair or a structured model answers for itself."""
    if issubclass(subject, Structured):
        return _with_gradients(subject, {quantity.name: quantity for quantity in subject.quantities})
    offered = {name: q for name, q in REGISTRY.quantities.items() if q.is_offered_by(subject)}
    for name, offer in offers_of(subject).items():
        offered[name] = _offered(name, offer, offered, of_pair=issubclass(subject, Pair))
    return _with_gradients(subject, offered)


def _with_gradients(subject: Any, offered: Mapping[str, Quantity]) -> dict[str, Quantity]:
    """There is none where each value takes one integral inside another, since it would take minutes."""
    gradients = {}
    for quantity in offered.values():
        record = subject.prior if quantity.gradient_in == "prior" else subject
        is_slow = issubclass(record, Family) and record.quadrature_axes > 1
        if quantity.gradient_in and has_continuous_parameters(record) and not is_slow:
            gradients[quantity.gradient.name] = quantity.gradient
    return {**offered, **gradients}


def _offered(name: str, offer: Offer, others: Mapping[str, Quantity], *, of_pair: bool) -> Quantity:
    """A decorated method, with the traits of the quantity of its name if that has the same inputs."""
    if of_pair:
        raise InputError(
            f"@quantity offers a family's method; define {name!r} for a pair with conjref.quantities.define"
        )
    inputs: dict[str, Input] = {}
    for own, domain in offer.inputs.items():
        summarises = offer.constructs and own in others and not others[own].inputs
        inputs[own] = Summary(own, domain) if summarises else InDomain(domain)
    known = REGISTRY.quantities.get(name)
    if known is None or known.of_pair or (inputs and list(inputs) != list(known.inputs)):
        known = Quantity(name, inputs)
    stated = {"route": offer.route, "returns": offer.returns, "logarithmic": offer.logarithmic, "staged": offer.staged}
    traits: dict[str, Any] = {trait: value for trait, value in stated.items() if value is not None}
    return replace(known, formula=None, hook=name, constructs=offer.constructs, **traits)
