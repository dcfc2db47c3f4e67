"""The statements that give a variable its distribution: with a ~ sign, as a density, or as a regression."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.facts import Facts, Law
from conjcheck.audit.documents.context.families import BY_NAME, Notation, families_named, notation
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.context.sentences import Mention
from conjcheck.audit.documents.context.vocabulary import DENSITY_LETTERS, has_operator
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.clauses import Clause
from conjcheck.audit.documents.printed.tree import (
    MINUS_ONE,
    Printed,
    is_capital,
    letter,
    names_in,
    node,
    number,
    symbol_name,
    symbols_in,
)

DATA_INDICES = ("i", "j", "t", "n", "k")
_SAME_SENTENCE = 8  # formulas between a regression and its noise
_NEXT = ("_star", "_new", "_tilde", "_nplus1", "_Nplus1", "_tagstar", "_prime", "_tagnew")


def next_observation_of(symbol: Printed, scope: Scope) -> str:
    """The data of which x_* or x_new is one more."""
    name = symbol_name(symbol)
    base = next((name.removesuffix(end) for end in _NEXT if name.endswith(end)), "")
    return base if base and scope.law(base) and not scope.law(name) else ""


def variable_for(point: Printed, scope: Scope, model: str = "") -> str:
    """The random variable that a symbol is, or is a value of: x is a value of X."""
    name = patterns.variable_name(point)
    for candidate in (name, name[:1].upper() + name[1:]) if name else ():
        if scope.law(candidate, model) or (not model and scope.models_with(candidate)):
            return candidate
    return ""


def depends_on(law: Law, scope: Scope, model: str = "") -> set[str]:
    """The symbols that a distribution uses, through definitions and through the distributions of others."""
    found: set[str] = set()
    waiting = list(law.parameters)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += [] if name.endswith("_sq") else [f"{name}_sq"]
            if parent := scope.law(name, model):
                waiting += parent.parameters
            for definition in scope.definitions:
                inverted = patterns.reciprocal(definition.body)
                if definition.name == name and not definition.is_setting and not parent:
                    waiting += names_in(definition.body)
                elif inverted and patterns.variable_name(inverted) == name:
                    waiting.append(definition.name)
    return found


def law_of(subject: Printed, printed: Notation | None, scope: Scope, blank: Law) -> Law | None:
    """None if the subject is a formula, and not just variables."""
    own = subject.bare.entries("|")[0]
    law = replace(blank, notation=printed)
    if data := patterns.whole_vector(own):
        return replace(law, variables=data[:1], index=letter("i"), length=data[1])
    variables = patterns.listed(own) or (own,)
    if not all(map(patterns.variable_name, variables)):
        return None
    if len(variables) > 1:
        supports = len(printed.family.support.split()) if printed else 1
        return replace(law, variables=variables, is_stacked=supports == 1)
    if own.kind == "sub" and own.args[1].kind == "letter" and own.args[1].text in DATA_INDICES:
        counted = [clause.sides[0] for clause in scope.at.formula.clauses] + [found.index for found in scope.ranges]
        if own.args[1].text in "ij" or own.args[1] in counted or cues.INDEPENDENT.search(scope.at.words):
            return replace(law, variables=own.args[:1], index=own.args[1])
    return replace(law, variables=variables)


def sample_of(printed: Printed) -> tuple[Printed, Printed] | None:
    """The variable x and the length n, from x_1, ..., x_n or x_{1:n} or, after a bar, x^n."""
    is_short = printed.kind == "sup" and printed.args[0].kind == "letter" and printed.args[1].text in ("n", "N")
    return (printed.args[0], printed.args[1]) if is_short else patterns.whole_vector(printed)


def samples(scope: Scope) -> list[Law]:
    """A text may give the distribution of one number x, and then speak of the sample x_1, ..., x_n."""
    if any("~" in clause.signs for clause in scope.at.formula.clauses):
        return []
    parts = [part for clause in scope.at.formula.clauses for part in clause.whole.walk()]
    named = [patterns.whole_vector(part) for part in parts]
    named += [sample_of(part.args[-1]) for part in parts if part.kind == "list" and part.text == "|"]
    found = []
    for variable, length in dict.fromkeys(filter(None, named)):
        law = scope.law(variable_for(variable, scope))
        if law and not law.index and len(law.variables) == 1 and variable.style != "bold":
            is_number = not law.notation or "[" not in law.notation.family.support
            is_other = law.notation and set(families_named(scope.at.words)) - {law.notation.family}
            if (
                is_number
                and not is_other
                and not any(is_capital(one) for part in law.arguments for one in symbols_in(part))
            ):
                found.append(replace(law, variables=(variable,), index=letter("i"), length=length, at=scope.at))
    return found


def parts_of(law: Law) -> list[Law]:
    """A normal-Wishart pair is a Wishart matrix Y, and a matrix normal X whose columns have the precision Y."""
    printed = law.notation
    if not printed or printed.family.name != "normal-Wishart" or (len(law.variables), len(printed.arguments)) != (2, 4):
        return [law]
    (mean, rows, *wishart), (first, second) = printed.arguments, law.variables
    normal = (mean, rows, node("sup", second, MINUS_ONE))
    return [
        replace(law, variables=(second,), notation=Notation(BY_NAME["Wishart"], tuple(wishart))),
        replace(law, variables=(first,), notation=Notation(BY_NAME["matrix normal"], normal)),
    ]


def standing(law: Law, subject: Printed, scope: Scope) -> Literal["new", "same", "again", "claim"]:
    """Whether a ~ statement is an assumption, or follows from what was assumed before."""
    name, given = law.names[0], subject.bare.entries("|")[1:]
    known = scope.law(name, law.model)
    known = known if known and scope.in_section(known) and known.model == law.model else None
    if known and (known.notation, known.index, known.names) == (law.notation, law.index, law.names):
        return "same"
    if given:
        children = _laws_of(symbols_in(given[0]), scope, law.model)
        is_posterior = any(name in depends_on(child, scope, law.model) for child in children)
        if is_posterior or next_observation_of(law.variables[0], scope) or (known and not children):
            return "claim"
    definitions = [one for one in scope.defined(name) if scope.in_section(one) and not scope.is_later(one)]
    if any(_is_random(definition.body, scope) for definition in definitions) and not known:
        return "claim"
    whole = scope.law(symbol_name(law.variables[0].core))
    if not known and whole and scope.in_section(whole) and whole.notation and law.variables[0].kind != "letter":
        is_derived = law.variables[0].kind == "accent" or whole.index or "[" in whole.notation.family.support
        is_concluded = scope.at.block.is_statement and cues.CONCLUDING.search(scope.at.before)
        return "claim" if is_derived or is_concluded else "new"
    if known and (len(known.variables) > len(law.variables) or (law.index and not known.index)):
        return "claim"
    return "again" if known else "new"


def _laws_of(symbols: Sequence[Printed], scope: Scope, model: str) -> list[Law]:
    names = [variable_for(one, scope, model) or variable_for(one.core, scope, model) for one in symbols]
    return [law for name in names if (law := scope.law(name, model))]


def stands_for_itself(name: str, scope: Scope, model: str = "") -> bool:
    """Whether x is X as it was observed, and not just any value. So it is for data, and below a prior."""
    law = scope.law(name, model)
    return law is not None and (bool(law.index) or any(scope.law(one, model) for one in depends_on(law, scope, model)))


def _is_random(printed: Printed, scope: Scope) -> bool:
    return any(scope.law(symbol_name(one)) or scope.law(one.core.text) for one in symbols_in(printed))


def laws_of_density(clause: Clause, scope: Scope, blank: Law) -> list[Law]:
    """From p(μ, τ) = N(μ; ...) Gam(τ; ...), or from f(x) = formula, where the variables have no distribution yet."""
    call = patterns.application(clause.sides[0])
    if not call or call.head.core.text not in DENSITY_LETTERS:
        return []
    owner = call.head.args[1] if call.head.kind == "sub" else None
    for point in (owner,) if owner else call.own:
        known = scope.law(variable_for(point, scope, blank.model) or point.core.text, blank.model)
        if (known and scope.in_section(known)) or scope.models_with(patterns.variable_name(point)):
            return []
    laws = _factored(clause.sides[1].factors, scope, blank)
    if laws and {name for law in laws for name in law.names} == set(map(patterns.variable_name, call.own)):
        children = _laws_of(call.given, scope, blank.model)
        return [] if any(laws[0].names[0] in depends_on(child, scope) for child in children) else laws
    return _own_density(call, clause.sides[1], scope, blank)


def _factored(factors: tuple[Printed, ...], scope: Scope, blank: Law) -> list[Law]:
    laws: list[Law] = []
    length = None
    while factors:
        if factors[0].is_sign("*", "times"):
            factors = factors[1:]
        elif factors[0].core.is_sign("prod") and not laws:
            length, factors = factors[0].args[1] if factors[0].kind == "sup" else letter("n"), factors[1:]
        elif found := notation(factors, is_law=False):
            point = found.point[0] if len(found.point) == 1 else node("list", *found.point, text=",")
            law = law_of(point, found._replace(point=()), scope, blank)
            if law and length and point.kind == "sub":
                law = replace(law, variables=point.args[:1], index=point.args[1], length=length)
            if law is None:
                return []
            laws.append(law)
            factors = factors[found.length :]
        else:
            return []
    return laws


def _own_density(call: patterns.Application, body: Printed, scope: Scope, blank: Law) -> list[Law]:
    """A formula that the text calls a density. Its variable is the subscript, or the capital of its argument."""
    point, words = call.own[0], scope.at.before
    name = symbol_name(point)
    is_called_so = cues.DENSITY.search(words) or (families_named(words) and re.search("distribution|likelihood", words))
    is_general = any(part.core.text in DENSITY_LETTERS and has_operator(body) for part in body.factors[:1])
    if not is_called_so or not name or name not in names_in(body) or is_general or scope.at.is_comment:
        return []
    variable = call.head.args[1] if call.head.kind == "sub" else letter(name.upper()) if len(name) == 1 else point
    is_defined = any(map(scope.in_section, scope.defined(symbol_name(variable))))
    if not symbol_name(variable) or is_defined or (len(call.own) > 1 and "joint" in words):
        return []
    return [replace(blank, variables=(variable,), density=body, point=point)]


def regressions(facts: Facts, mention: Mention) -> None:
    """With y = f + ε and ε ~ N(0, V) in one sentence, y ~ N(f, V)."""
    near = [
        law for law in facts.laws.near(mention, _SAME_SENTENCE) if law.at.sentence is mention.sentence and law.notation
    ]
    for definition in [
        one for one in facts.definitions.near(mention, _SAME_SENTENCE) if one.at.sentence is mention.sentence
    ]:
        *mean, noise = definition.body.terms
        for law in near if mean else ():
            assert law.notation
            name = symbol_name(noise.args[0] if law.index and noise.kind == "sub" else noise)
            is_noise = law.names == [name] and law.notation.arguments[0] == number(0) and law.model == definition.model
            variable = patterns.without_index(definition.symbol, law.index) if law.index else definition.symbol
            if is_noise and variable and law.notation.family.name in ("normal", "matrix normal"):
                centre = mean[0] if len(mean) == 1 else node("sum", *mean)
                shifted = law.notation._replace(arguments=(centre, *law.notation.arguments[1:]))
                facts.laws.exchange(law, replace(law, variables=(variable,), notation=shifted))
                residual = node("sum", definition.symbol, node("neg", node("group", centre, text="()")))
                facts.definitions.exchange(definition, replace(definition, symbol=noise, body=residual))
                near.remove(law)
                break
