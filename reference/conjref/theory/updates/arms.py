"""Several arms of one experiment, each with its own posterior, set against each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from conjref.arithmetic import Value, certify, lift
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import PairInputs
from conjref.limits import MAX_RIVALS
from conjref.model import Family, Pair
from conjref.model.parameters import naming
from conjref.operations import Operation, sibling
from conjref.quantities import quantities_of
from conjref.reading import read_pair_inputs
from conjref.theory.subjects import PairName, notes_on, subject_of

MASS = fmpq(95, 100)  # of every interval
_MEAN = "marginal_mean"
_LIFT_LEVELS = ((1 - MASS) / 2, fmpq(1, 2), (1 + MASS) / 2)


@dataclass(frozen=True)
class Arm:
    """What is said of one arm by itself, and against all the others. What does not apply is None."""

    name: str
    inputs: PairInputs
    posterior: Value  # the parameters of the distribution that is compared
    mean: Value | None
    interval: Value | None
    probability_best: Value | None


@dataclass(frozen=True)
class Contrast:
    """One arm against the control."""

    name: str
    probability_greater: Value | None
    loss_if_chosen: Value | None
    loss_if_control: Value | None
    lift: Value | None  # the arm over the control, less 1: the interval's low end, the median, and the high end


@dataclass(frozen=True)
class Experiment:
    """The first arm is the control. `notes` say why anything is missing."""

    pair: type[Pair]
    family: type[Family]  # of the distributions that are compared
    marginal: str  # the quantity that gives them, if the posterior has several unknowns
    arms: list[Arm]
    contrasts: list[Contrast]
    notes: list[str]
    uncertified: list[str]  # values that apply, but are out of reach

    def member(self, arm: Arm) -> Family:
        """In the running arithmetic."""
        return _member(arm.inputs, self.marginal)


def compare_arms(
    pair: PairName, arms: Mapping[str, Mapping[str, Any]], *, digits: int = 8, **shared: Any
) -> Experiment:
    """Each arm has inputs of the pair's `posterior` operation. Those in `shared` serve every arm that lacks them."""
    return experiment_of(pair, arms, shared, digits)


def experiment_of(
    pair: PairName, arms: Mapping[str, Mapping[str, Any]], shared: Mapping[str, Any], digits: int
) -> Experiment:
    subject: type[Pair] = subject_of(pair, Pair)
    if not 2 <= len(arms) <= MAX_RIVALS + 1:
        raise InputError(f"from 2 to {MAX_RIVALS + 1} arms can be compared, got {len(arms)}: {', '.join(arms)[:60]}")
    family, marginal = _compared(subject)
    inputs = {name: _read(sibling(subject, "posterior"), name, {**shared, **own}) for name, own in arms.items()}
    ask = _Asker(family, marginal, inputs, digits)
    control, *rest = inputs
    best = ask.best()
    return Experiment(
        subject,
        family,
        marginal,
        [
            Arm(name, inputs[name], ask.parameters(name), ask("mean", name), ask.interval(name), best[i])
            for i, name in enumerate(inputs)
        ],
        [
            Contrast(
                name,
                ask("probability_greater", name, control),
                ask("expected_loss", name, control),
                ask("expected_loss", control, name),
                ask.lift(name, control),
            )
            for name in rest
        ],
        [*notes_on(subject), *dict.fromkeys(ask.notes)],
        ask.uncertified,
    )


def split_arms(pair: PairName, given: Mapping[str, Any]) -> tuple[dict[str, Mapping[str, Any]], dict[str, Any]]:
    """The arms among a mixture of inputs, and the rest. An arm is a mapping of inputs under a name of its own."""
    op = sibling(subject_of(pair, Pair), "posterior")
    names = {*op.inputs, *op.optional_inputs}
    groups = {name: value for name, value in given.items() if name not in names and isinstance(value, Mapping)}
    arms = groups if any(not names.isdisjoint(value) for value in groups.values()) else {}
    return arms, {name: value for name, value in given.items() if name not in arms}


def _compared(pair: type[Pair]) -> tuple[type[Family], str]:
    """The posterior itself, or else the marginal of its mean."""
    of_mean = quantities_of(pair.prior).get(_MEAN)
    for family, marginal in [(pair.prior, ""), (of_mean and of_mean.returns, _MEAN)]:
        if family and "probability_greater" in quantities_of(family):
            return family, marginal
    raise InputError(f"arms of {pair.id} cannot be compared: its posterior, {pair.prior.id}, is not on a line")


def _read(op: Operation, name: str, given: dict[str, Any]) -> PairInputs:
    with naming(f"arm {name}"):
        inputs = read_pair_inputs(op, given)
        certify(lambda: lift(inputs).posterior().values(), 1)  # so that an improper posterior is blamed on its arm
    return inputs


def _member(inputs: PairInputs, marginal: str) -> Family:
    posterior = lift(inputs).posterior()
    return quantities_of(type(posterior))[marginal].closed_form(posterior) if marginal else posterior


class _Asker:
    """Certifies quantities of the arms, and keeps the reason for each that it cannot give."""

    def __init__(self, family: type[Family], marginal: str, inputs: dict[str, PairInputs], digits: int) -> None:
        self._family, self._marginal, self._inputs, self._digits = family, marginal, inputs, digits
        self._quantities = quantities_of(family)
        self.notes: list[str] = []
        self.uncertified: list[str] = []

    def __call__(self, quantity: str, *names: str) -> Value | None:
        return self._value(quantity, names, lambda formula, *members: formula(*members))

    def parameters(self, name: str) -> Value:
        return certify(lambda: _member(self._inputs[name], self._marginal).values(), self._digits)

    def interval(self, name: str) -> Value | None:
        return self._value("interval", (name,), lambda formula, member: formula(member, lift(MASS)))

    def lift(self, name: str, control: str) -> Value | None:
        def lifts(formula: Any, member: Family, other: Family) -> list[Any]:
            return [formula(member, other, lift(level)) - 1 for level in _LIFT_LEVELS]

        return self._value("ratio_quantile", (name, control), lifts)

    def best(self) -> list[Value | None]:
        every = self._value("probability_best", tuple(self._inputs), lambda formula, first, *rest: formula(first, rest))
        return [every and Value(every.balls[i], every.digits, every.status) for i in range(len(self._inputs))]

    def _value(self, quantity: str, names: tuple[str, ...], use: Callable[..., Any]) -> Value | None:
        """`use` gets the quantity's formula, and then the distributions of the arms with these names."""
        if quantity not in self._quantities:
            self.notes.append(f"{self._family.id} has no {quantity}")
            return None
        formula, given = self._quantities[quantity].closed_form, [self._inputs[name] for name in names]
        try:
            return certify(lambda: use(formula, *(_member(each, self._marginal) for each in given)), self._digits)
        except NotCertified as error:
            self.uncertified.append(f"{quantity} of {', '.join(names)}: {error}")
            return None
