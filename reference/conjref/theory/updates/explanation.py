"""One update, told in full: the posterior, what the prior was worth, how the two were weighed, and the predictive."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from conjref.arithmetic import Number, Value
from conjref.errors import InputError
from conjref.inputs.records import PairInputs
from conjref.quantities.standard.evidence import log_evidence
from conjref.theory.priors.pseudo import CONVENTIONS, Convention, blended, conflict_of, has_conflict, shares, worth
from conjref.theory.subjects import Model, PairName, Update, is_proper, notes_on, reading


@dataclass(frozen=True)
class Explanation:
    """A part that does not apply is empty or None, and `notes` says why."""

    model: Model
    prior: Value
    known: Value
    statistics: Value
    posterior: Value
    pseudo_counts: dict[Convention, Value]
    shares: dict[Convention, Value]
    blends: dict[Convention, Value]
    conflict: Value | None
    predictive: Value | None
    log_evidence: Value | None
    notes: list[str]


def explain(pair: PairName, *, digits: int = 8, **inputs: Any) -> Explanation:
    """Takes the inputs of the pair's `posterior` operation."""
    return explanation_of(Model(pair, inputs), digits)


def explanation_of(model: Model, digits: int) -> Explanation:
    notes = notes_on(model.pair)

    def optional(formula: Callable[[Update], Any]) -> Value | None:
        try:
            return model.certify(formula, digits)
        except InputError as error:
            notes.append(str(error))
            return None

    def under(conventions: tuple[Convention, ...], formula: Callable[..., Any]) -> dict[Convention, Value]:
        found = {name: optional(partial(formula, convention=name)) for name in conventions}
        return {name: value for name, value in found.items() if value}

    posterior = model.certify(lambda u: u.posterior.values(), digits)
    with reading():
        conflicts = model.pair.pseudo_data is not None and has_conflict(model.update())
    return Explanation(
        model,
        prior=model.certify(lambda u: u.prior.given, digits),
        known=model.certify(lambda u: u.known.given, digits),
        statistics=model.certify(lambda u: u.known.statistics_under(u.prior, u.data), digits),
        posterior=posterior,
        pseudo_counts=under(CONVENTIONS, lambda u, convention: worth(u, u.prior, convention)),
        shares=under(CONVENTIONS, shares),
        blends=under(("mean", "mode"), blended) if model.pair.estimate else {},
        conflict=optional(conflict_of) if conflicts else None,
        predictive=optional(_predictive),
        log_evidence=optional(_log_evidence),
        notes=list(dict.fromkeys(notes)),
    )


def _predictive(update: Update) -> dict[str, Any]:
    if not update.known.predicts:
        raise InputError(f"the predictive has no closed form; {update.known.id}.log_joint_predictive gives its density")
    try:
        return update.known.after(update.data).predictive(update.posterior).values()
    except InputError as error:
        raise InputError(f"no predictive: {error}") from None


def _log_evidence(update: Update) -> Number:
    if not is_proper(lambda: update.prior):
        raise InputError("the prior is improper, so the data has no evidence")
    return log_evidence(PairInputs(update.prior, update.known, update.data))
