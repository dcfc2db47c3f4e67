"""Writes docs/catalogue.md from the declarations: `python -m tests.catalogue_page [GLOB...]`.

The routes are read off a run of verification. That is slow, so they are kept from the page as it stands, but for the
subjects that the globs match and those that are new.
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from conjref import catalogue
from conjref.arithmetic import Balls, working
from conjref.model import Domain
from conjref.model.registry import is_shipped
from conjref.operations import operations_of
from conjref.quantities import quantities_of
from conjref.verify.points import points_of
from conjref.verify.run import comparisons

PAGE = Path(__file__).parent.parent / "docs" / "catalogue.md"
INTRODUCTION = """\
# Catalogue

conjcheck knows {pairs} pairs, {families} families and {models} structured models. A *family* is a kind of
distribution, and a *pair* is a likelihood with its conjugate prior. `conjcheck list NAME` shows their operations.

- `a|b` gives two names for one parameter, such as a rate and its reciprocal, the scale.
- `theta` is the unknown, and `n` is the number of observations or their total weight.
- An update or a predictive gives the new parameters in terms of the old.
- The exponential form is h(x) exp(eta . T(x) - A(eta)). Its "fixed" parameters are not part of eta.
- A source is a place where the model is written down. No value is taken from it.
- "Verified by" names the [independent checks](trust.md) of the formulas, which `conjcheck verify NAME` runs.

`python -m tests.catalogue_page` writes this page from the code.
"""


def subjects():
    return {name: subject for name, subject in catalogue.subjects().items() if is_shipped(subject)}


def routes_of(subject):
    found = set()
    for point in points_of(subject, 8, 0):
        if point.label in ("benign", "light-tailed", "dimension 3") or subject.id in catalogue.structured():
            with working(point.bits, Balls):
                found |= {comparison.route for comparison in comparisons(point)}
    return ", ".join(sorted(found, key=str.lower))


def routes_on(text):
    return dict(re.findall(r"^### (\S+)$(?:(?!^###).)*?^- Verified by: ([^\n]*)", text, re.MULTILINE | re.DOTALL))


def page(routes):
    pairs = {name: subject for name, subject in subjects().items() if name in catalogue.pairs()}
    families = {name: subject for name, subject in subjects().items() if name in catalogue.families()}
    models = {name: subject for name, subject in subjects().items() if name in catalogue.structured()}
    parts = [INTRODUCTION.format(pairs=len(pairs), families=len(families), models=len(models))]
    for title, group, rows in (
        ("Pairs", pairs, _pair_rows),
        ("Families", families, _family_rows),
        ("Structured models", models, _model_rows),
    ):
        parts += [f"## {title}\n", ", ".join(map(_link, group.values())) + "\n"]
        for name, subject in group.items():
            lines = [
                f"- {label}: {text}" for label, text in (rows(subject) | {"Verified by": routes[name]}).items() if text
            ]
            parts.append("\n".join([f"### {name}\n", " ".join((subject.__doc__ or "").split()) + "\n", *lines, ""]))
    return "\n".join(parts)


def _pair_rows(pair):
    return {
        "Model": _code(pair.formulas["model"]),
        "Prior": f"{_link(pair.prior)}, with {_names(pair.prior)}",
        "Known": _names(pair),
        "Optional inputs": ", ".join(map(_code, operations_of(pair)[f"{pair.id}.posterior"].optional_inputs)),
        "Update": _code(pair.formulas["update"]),
        "Predictive": f"{_link(pair.predicts)}, {_code(pair.formulas['predictive'])}"
        if pair.predicts
        else "by quadrature",
        "Source": pair.source,
    }


def _family_rows(family):
    described = (
        _code("|".join(p.names)) + (f" ({p.domain})" if isinstance(p.domain, Domain) else "")
        for p in family.parameters.values()
    )
    return {
        "Parameters": ", ".join(described),
        "Density": _code(family.formulas["density"]),
        "Exponential form": "; ".join(
            _code(f"{key} = {family.formulas[key]}") for key in ("h", "T", "eta") if key in family.formulas
        ),
        "Fixed": ", ".join(_code(name) for name, p in family.parameters.items() if p.fixed),
        "Quantities": ", ".join(quantities_of(family)),
    }


def _model_rows(model):
    return {
        "Model": _code(model.formulas["model"]),
        "Prior": model.prior and f"{_link(model.prior)}, with {_names(model.prior)}",
        "Known": _names(model),
        "Optional inputs": ", ".join(map(_code, model.optional_columns())),
        "Quantities": ", ".join(quantities_of(model)),
        "Source": model.source,
    }


def _names(subject):
    return ", ".join(_code("|".join(p.names)) for p in subject.parameters.values())


def _link(subject):
    return f"[{subject.id}](#{subject.id})"


def _code(text):
    return f"`{text}`"


if __name__ == "__main__":
    kept = routes_on(PAGE.read_text("utf-8")) if PAGE.exists() else {}
    for name, subject in subjects().items():
        if name not in kept or any(fnmatchcase(name, glob) for glob in sys.argv[1:]):
            kept[name] = routes_of(subject)
    PAGE.write_text(page(kept), "utf-8", newline="\n")
