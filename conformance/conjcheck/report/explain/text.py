"""An explanation as text for a terminal."""

from collections.abc import Mapping
from typing import Any

from conjref import Value
from conjref.theory import Experiment, Explanation
from conjref.theory.updates.arms import MASS

_SHOWN = 8  # entries of a vector, and rows of a matrix
_CONVENTIONS = {"mean": "for the mean", "mode": "for the mode", "haldane": "from all zeros"}


def explanation_text(explanation: Explanation) -> str:
    pair, inputs = explanation.model.pair, explanation.model.inputs
    name = f"  ({inputs.prior_name})" if inputs.prior_name else ""
    update = {
        "model": pair.formulas.get("model"),
        "known": _named(explanation.known),
        "prior": f"{pair.prior.id}({_named(explanation.prior)}){name}",
        "data": _named(explanation.statistics),
        "update": pair.formulas.get("update"),
        "posterior": f"{pair.prior.id}({_named(explanation.posterior)})",
        "conflict": explanation.conflict and f"the gap between the two means adds {_named(explanation.conflict)}",
        "predictive": pair.predicts
        and explanation.predictive
        and f"{pair.predicts.id}({_named(explanation.predictive)})",
        "log evidence": explanation.log_evidence and _plain(explanation.log_evidence.text()),
    }
    sections = [
        _section(pair.id, update),
        _section("Pseudo-counts: the data that the prior is worth", _by_convention(explanation.pseudo_counts)),
        _section("The prior's share of the posterior", _by_convention(explanation.shares)),
        _section(
            "Weights: posterior = weight * prior + (1 - weight) * MLE",
            {f"posterior {convention}": _blend(value) for convention, value in explanation.blends.items()},
        ),
        "\n".join(f"Note: {note}." for note in explanation.notes),
    ]
    return "\n\n".join(filter(None, sections))


def experiment_text(experiment: Experiment) -> str:
    control, mass = experiment.arms[0].name, f"{float(MASS):.0%}"
    of = f" of the {experiment.marginal.removeprefix('marginal_')}" if experiment.marginal else ""
    sections = [_section(experiment.pair.id, {"model": experiment.pair.formulas.get("model")})]
    for arm in experiment.arms:
        rows = {
            "posterior": f"{experiment.family.id}({_named(arm.posterior)})",
            "mean": _shown(arm.mean),
            f"{mass} interval": _shown(arm.interval),
            "chance best": _shown(arm.probability_best),
        }
        sections.append(_section(f"Arm {arm.name}, n = {len(arm.inputs.data):,}: the posterior{of}", rows))
    for contrast in experiment.contrasts:
        name, lift = contrast.name, contrast.lift and [_plain(text) for text in contrast.lift.text()]
        losses = ((contrast.loss_if_chosen, name), (contrast.loss_if_control, control))
        rows = {
            "chance to beat": _shown(contrast.probability_greater),
            "expected loss": ", ".join(f"{_shown(loss)} if {who} is chosen" for loss, who in losses if loss),
            "lift": f"{name} / {control} - 1: median {lift[1]}, {mass} interval [{lift[0]}, {lift[2]}]" if lift else "",
        }
        sections.append(_section(f"{name} against {control}", rows))
    notes = [f"Note: {note}." for note in experiment.notes]
    sections.append("\n".join([*notes, *(f"Not certified: {line}." for line in experiment.uncertified)]))
    return "\n\n".join(filter(None, sections))


def _shown(value: Value | None) -> str:
    return _plain(value.text()) if value else ""


def _section(title: str, rows: Mapping[str, Any]) -> str:
    lines = [f"  {label:16}{text}" for label, text in rows.items() if text]
    return "\n".join([title, *lines]) if lines else ""


def _by_convention(values: Mapping[Any, Value]) -> dict[str, str]:
    return {_CONVENTIONS[convention]: _named(value) for convention, value in values.items()}


def _blend(value: Value) -> str:
    parts = {name: _plain(text) for name, text in value.text().items()}
    return f"{parts['posterior']}, from prior {parts['prior']} with weight {parts['weight']} and MLE {parts['mle']}"


def _named(value: Value) -> str:
    return ", ".join(f"{name}={_plain(text)}" for name, text in value.text().items())


def _plain(text: Any) -> str:
    if isinstance(text, str):
        return "undefined" if text == "nan" else text
    return "[" + ", ".join([*map(_plain, text[:_SHOWN]), *["..."] * (len(text) > _SHOWN)]) + "]"
