"""Densities and the other functions of a distribution, likelihoods, evidence and estimates."""

import re
from functools import reduce

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.distributions import next_observation_of, variable_for
from conjcheck.audit.documents.context.facts import Law
from conjcheck.audit.documents.context.families import Notation
from conjcheck.audit.documents.context.vocabulary import CURVES, DENSITY_LETTERS, QUANTITIES, estimate_of, word_key
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.patterns import Application
from conjcheck.audit.documents.printed.tree import (
    MINUS_ONE,
    Printed,
    Unreadable,
    as_latex,
    letter,
    names_in,
    node,
    spelling,
    symbol_name,
)
from conjcheck.audit.documents.translation import laws, models, quantities, sets, symbols
from conjcheck.audit.documents.translation.quantities import Given
from conjcheck.audit.documents.translation.state import Kind, Translation, Value


def _at(
    t: Translation, points: tuple[Printed, ...], supports: tuple[Kind, ...], found: laws.Distribution | None
) -> str:
    """The point of a density, or the tuple of its points."""
    if len(supports) == 1 and len(points) > 1:
        for point in points:
            symbols.point(t, point, Kind(), set())
        points = (node("group", node("list", *points, text=","), text="[]"),)
    if len(points) != len(supports):
        raise Unreadable("a density has the wrong number of arguments")
    codes = []
    for point, kind in zip(points, supports, strict=True):
        if kind.entry.startswith(sets.WHOLE) and not t.integrated.isdisjoint(names_in(point)):
            raise Unreadable("an integral is over a discrete variable")
        if t.is_piecewise and not kind.shape:
            kind = Kind("integer" if kind.entry.startswith(sets.WHOLE) else "real")
        needs = t.symbols.keys() & re.findall(r"\w+", kind.entry)
        codes.append(symbols.point(t, point, kind, needs).code)
        if found and codes[-1] in t.symbols and t.symbols[codes[-1]].role == "point":
            laws.keep_total(t, codes[-1], found)
    return codes[0] if len(codes) == 1 else f"({', '.join(codes)})"


def named_density(t: Translation, printed: Notation) -> Value:
    """N(x; μ, σ²)"""
    found = laws.distribution(t, printed)
    t.quantities += 1
    return Value(f"pdf({found.code}, {_at(t, printed.point, found.supports, found)})")


def applied(t: Translation, call: Application) -> Value | None:
    head = call.head
    is_inverse = head.kind == "sup" and head.args[1] == MINUS_ONE
    head = head.args[0] if is_inverse else head
    script = head.args[1] if head.kind == "sub" else None
    key = word_key(head.args[0] if script else head)
    if key in CURVES and (not is_inverse or key == "F"):
        return _curve(t, "quantile" if is_inverse else CURVES[key], script, call)
    if is_inverse or (key not in DENSITY_LETTERS and QUANTITIES.get(key) != "P"):
        return None
    named = [law.model for law in t.scope.laws if law.model and law.model == key.upper()]
    if key == "q" and not named:
        return None
    with t.setting(model=named[0] if named else t.model):
        return _density(t, script, call)


def _only_variable(t: Translation, argument: Printed) -> Printed | None:
    """The variable that F(x) or M(t) is of, where it is not written."""
    if variable_for(argument, t.scope, t.model):
        return argument
    own = [law for law in t.scope.laws if t.scope.in_section(law)]
    return own[0].variables[0] if len({name for law in own for name in law.names}) == 1 else None


def _curve(t: Translation, name: str, script: Printed | None, call: Application) -> Value | None:
    variable = script or _only_variable(t, call.own[0])
    if variable is None:
        return None
    given = quantities.given_by(t, (*call.own[1:], *call.given))
    if not _is_meant(t, name, has_subscript=script is not None):
        t.doubt(f"{as_latex(call.head)} was read as the {name} of {as_latex(variable)}")
    if name == "pgf":
        base = symbols.point(t, call.own[0], Kind("probability"), set())
        found = quantities.subject(t, [node("sup", Printed("code", base.code), variable)], given)
        return Value(found.call("E"))
    code, supports = quantities.variables_law(t, [variable], given)
    kind = {"quantile": Kind("probability"), "mgf": Kind("real", supports[0].shape)}.get(name, supports[0])
    if name in ("cdf", "sf") and any(part.text == "⌊⌋" for c in t.scope.at.formula.clauses for part in c.whole.walk()):
        kind = Kind("real" if t.is_piecewise else "positive")
    if len(kind.shape) > (name == "mgf"):
        raise Unreadable(f"the {name} of a vector or matrix is not read")
    with t.setting(is_piecewise=t.is_piecewise and name in ("cdf", "sf")):
        place = _at(t, call.own[:1], (kind,), None)
    law = t.scope.law(variable_for(variable, t.scope, t.model), t.model)
    if name == "mgf" and law and place in t.symbols and (end := laws.of_law(t, law).mgf_end):
        t.assumptions[f"{place} < {end}"] = {place}  # it is meant where it exists
    return Value(f"{name}({code}, {place})")


def _is_meant(t: Translation, name: str, *, has_subscript: bool) -> bool:
    """Whether a letter such as F or Q is the function of a distribution that it usually is."""
    if cues.OTHER_CURVE.search(t.scope.at.words):
        return False
    return has_subscript or bool(cues.CURVES[name].search(t.scope.section_words))


def _density(t: Translation, script: Printed | None, call: Application) -> Value | None:
    """p(x | θ), f_X(x) and P(X = x)."""
    own = call.own
    if vector := patterns.whole_vector(node("list", *own, text=",")):
        own = vector[:1]
    owners = script.entries("|")[0].entries() if script else ()
    if script and script.kind == "row" and len(script.args) == len(own):
        owners = script.args
    pairs, conditions = [], list(call.given)
    for position, entry in enumerate(own):
        variable, point = (
            entry.args if entry.text == "=" else (owners[position] if position < len(owners) else entry, entry)
        )
        if position and not _owner(t, variable)[0]:
            conditions.append(entry)  # f(x, a), where a is a parameter
        else:
            pairs.append((variable, point))
    if (
        len(pairs) == 1
        and not script
        and not _owner(t, pairs[0][0])[0]
        and not t.scope.defined(symbol_name(pairs[0][0]))
    ):
        only = _only_variable(t, pairs[0][0]) if call.head.text == "f" else None
        if only is None and not next_observation_of(pairs[0][0], t.scope):
            return None
        pairs = [(only or pairs[0][0], pairs[0][1])]
    given = quantities.given_by(t, conditions)
    with t.setting(model=given.model):
        value = _joint(t, pairs, given)
    if any(entry.text == "=" for entry in own) and not all(_is_discrete(t, variable) for variable, _ in pairs):
        t.doubt("the probability of one value of a continuous variable was read as its density")
    return value


def _is_discrete(t: Translation, variable: Printed) -> bool:
    known = t.symbols.get(_owner(t, variable)[0])
    law = t.scope.law(_owner(t, variable)[0], t.model)
    if known:
        return known.kind.entry.startswith(sets.WHOLE)
    return law is not None and laws.of_law(t, law).is_discrete


def _owner(t: Translation, printed: Printed) -> tuple[str, Printed | None]:
    """The variable that a symbol is a value of, and which observation it is."""
    if name := variable_for(printed, t.scope, t.model):
        return name, None
    name = variable_for(printed.args[0], t.scope, t.model) if printed.kind == "sub" else ""
    return (name, printed.args[1]) if name and laws.law_for(t, name).index else ("", None)


def _joint(t: Translation, pairs: list[tuple[Printed, Printed]], given: Given) -> Value:
    owners = [_owner(t, variable) for variable, _ in pairs]
    points = tuple(point for _, point in pairs)
    wanted = list(dict.fromkeys(laws.law_for(t, name) for name, _ in owners if name))
    is_whole = sorted(name for law in wanted for name in law.names) == sorted(name for name, _ in owners)
    is_posterior = any(models.descends(t, law, other) for law in given.variables for other in wanted)
    if is_whole and not is_posterior and not given.events and not set(wanted) & set(given.variables):
        if not t.model and any(law.model for law in wanted) and len(t.scope.models_with(owners[0][0])) > 1:
            raise Unreadable("it does not say which model a density is under")
        above = [law for law in _laws(t) if law not in (*wanted, *given.variables)]
        above = [law for law in above if any(models.descends(t, child, law) for child in wanted)]
        if not above or (not given.variables and len(wanted) > 1) or _is_likelihood(t, above, given):
            by_name = {name: (point, place) for (name, place), point in zip(owners, points, strict=True)}
            with t.binding(given.values):
                factors = [_factor(t, law, by_name) for law in wanted]
            models.require_independence(t, [*wanted, *given.variables])
            return Value(reduce(lambda a, b: f"({a}*{b})", factors))
        if wanted == models.data_laws(t) and owners[0][1] is None and _owner(t, points[0])[0] == owners[0][0]:
            if given.variables or given.values:
                raise Unreadable("a likelihood with only some unknowns averaged over is not read")
            return Value(f"exp({quantities.evidence(t, letter(t.model or 'm')).code})")
    code, supports = quantities.variables_law(t, [variable for variable, _ in pairs], given)
    return Value(f"pdf({code}, {_at(t, points, supports, None)})")


def _laws(t: Translation) -> list[Law]:
    return [law for law in t.scope.laws if t.scope.law(law.names[0], t.model) is law]


def _is_likelihood(t: Translation, unknowns: list[Law], given: Given) -> bool:
    """Whether the unknowns that a density leaves out are meant to be given. They are if it gives them another name."""
    named = {*given.values, *(name for law in given.variables for name in law.names)}
    direct = [law for law in unknowns if not any(models.descends(t, other, law) for other in given.variables)]
    if not direct or all(set(law.names) <= named for law in direct):
        return True
    return not t.model and not given.names_model and t.choose(("given", *unknowns), (False, True))


def _factor(t: Translation, law: Law, points: dict[str, tuple[Printed, Printed | None]]) -> str:
    """The density of one line of the model."""
    models.used(t, law)
    point, place = points[law.names[0]]
    if not law.index:
        found = laws.of_law(t, law)
        return f"pdf({found.code}, {_at(t, tuple(points[name][0] for name in law.names), found.supports, found)})"
    if place:
        value = t.value(point)
        return f"pdf({laws.of_law(t, law, t.value(place)).code}, {value.code})"
    data = t.value(point)
    return f"prod(pdf({laws.of_law(t, law, Value('obs')).code}, {data.code}[obs]), obs = 1..{laws.length_of(t, law)})"


def mass(t: Translation, variable: Printed) -> Value:
    """What a printed density integrates to."""
    law = laws.law_for(t, symbol_name(variable))
    found = laws.of_law(t, law)
    models.used(t, law)
    return Value(found.code.replace("Density", "sum" if found.is_discrete else "integral", 1))


def inferred(t: Translation, printed: Printed) -> Value:
    """A Bayes factor such as BF_10, or an estimate."""
    if estimate := estimate_of(printed, t.scope):
        return _estimate(t, printed, *estimate)
    digits = spelling(printed.args[1]) if printed.kind == "sub" else ""
    named = [[law.model for law in t.scope.laws if law.model[-1:] == digit] for digit in digits]
    if len(digits) != 2 or not all(named):
        raise Unreadable(f"the models that {as_latex(printed)} compares were not found", r"m_1: y \sim ...")
    sides = [quantities.evidence(t, letter(found[0])).code for found in named]
    difference = f"({sides[0]} - {sides[1]})"
    return Value(difference if printed.core.text == "LBF" else f"exp{difference}")


def _estimate(t: Translation, printed: Printed, name: str, method: str) -> Value:
    unknown = letter(name)
    data = [law for law in _laws(t) if name in law.parameters] if method == "ML" else models.data_laws(t)
    if len(data) != 1:
        raise Unreadable(f"it is not clear what {as_latex(printed)} is estimated from", f"{as_latex(printed)} := ...")
    if len(data[0].parameters - {name}) > 1 or len(_laws(t)) > 2:
        t.doubt(f"{as_latex(printed)} may maximise over other unknowns too", f"{as_latex(printed)} := ...")
    if method == "MAP":
        code, supports = quantities.variables_law(t, [unknown], Given(t.model, tuple(data)))
        return Value(f"mode({code})", supports[0].shape)
    given = node("list", data[0].variables[0], unknown, text="|")
    likelihood = (Printed("word", "log"), Printed("letter", "p", style="upright"), node("group", given, text="()"))
    return t.value(node("row", node("sub", Printed("word", "argmax"), unknown), *likelihood))
