"""Distributions, under each convention that their notation may have, and the variables that have them."""

import re
from contextlib import suppress
from typing import NamedTuple

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.descriptions import role_in
from conjcheck.audit.documents.context.distributions import stands_for_itself
from conjcheck.audit.documents.context.facts import Law
from conjcheck.audit.documents.context.families import BY_NAME, Convention, Notation
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.parser import OTHERWISE
from conjcheck.audit.documents.printed.tree import (
    TWO,
    Printed,
    Unreadable,
    as_latex,
    is_capital,
    names_in,
    number,
    spelling,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation import sets
from conjcheck.audit.documents.translation.state import Doubt, Inconsistent, Kind, Symbol, Translation, Value

_MATRIX_LETTERS = ("Sigma", "Lambda", "Omega", "I")
_NEVER_DEGREES_OF_FREEDOM = ("mu", "sigma", "Sigma", "Lambda", "Omega", "Psi", "V", "W", "S")
_NEVER_TRIALS = ("p", "theta", "pi", "q", "alpha", "a", "beta", "b")
_TELLING_ROLES = ("mean", "location", "mode", "precision", "dispersion", "variance", "sd", "rate", "scale")
_SET = re.compile(r"(?P<entry>[^\[]+)(?:\[(?P<sizes>[de,]+)\])?")


class Distribution(NamedTuple):
    code: str
    supports: tuple[Kind, ...]  # of each variable
    needs: set[str]  # the symbols that it is written with
    mgf_end: str = ""

    @property
    def is_discrete(self) -> bool:
        return self.supports[0].entry.startswith(sets.WHOLE)


def _kind(written: str, sizes: dict[str, str]) -> Kind:
    found = _SET.fullmatch(written)
    assert found
    return Kind(found["entry"], tuple(sizes[size] for size in (found["sizes"] or "").split(",") if size))


def _unnamed(argument: Printed) -> tuple[Printed, str]:
    """An argument, and the role that is written before it, as in rate = b."""
    if argument.kind == "relation" and argument.text == "=":
        return argument.args[1], role_in(spelling(argument.args[0]).replace("sd", "deviation"))
    return argument, ""


def distribution(t: Translation, printed: Notation, law: Law | None = None) -> Distribution:
    family = printed.family
    t.families.add(family.name)
    convention = _convention(t, printed, law)
    sizes = {"d": t.new_size(), "e": t.new_size()}
    if printed.dimension and "[" in convention.parameters:
        for size, stated in zip(sizes.values(), printed.dimension.factors[::2], strict=False):
            t.equate((size,), (sets.size(t, stated),))
    arguments = [_unnamed(argument)[0] for argument in printed.arguments]
    kinds = [_kind(written, sizes) for written in convention.sets]
    for argument, kind in reversed(list(zip(arguments, kinds, strict=True))):
        sets.expect(t, argument, kind)
    with t.watching() as needs:
        codes = [_argument(t, argument, kind) for argument, kind in zip(arguments, kinds, strict=True)]
    if convention.condition:
        t.assumptions[convention.condition.format(*codes, **sizes)] = set(needs)
    supports = (convention.support or family.support).split()
    kinds = [_kind(support, sizes) for support in supports]
    kinds = [kind._replace(entry=kind.entry.format(*codes)) for kind in kinds]
    return Distribution(convention.template.format(*codes), tuple(kinds), set(needs), convention.mgf_end.format(*codes))


def _argument(t: Translation, printed: Printed, kind: Kind) -> str:
    if kind.shape and printed.core in (number(0), Printed("letter", "0")):
        return f"zeros({kind.shape[0]})" if len(kind.shape) == 1 else "outer(zeros({}), zeros({}))".format(*kind.shape)
    with t.watching() as seen:
        value = t.value(printed)
    t.equate(value.shape, kind.shape)
    if kind.entry == "spd" and printed.bare.kind == "matrix":
        t.assumptions[f"det({value.code}) > 0"] = set(seen)
    return value.code


def _has_several_dimensions(t: Translation, printed: Notation, law: Law | None) -> bool:
    if t.expected_rank is not None and law is None:
        return t.expected_rank > 0
    symbols = [one for argument in (*printed.arguments, *printed.point) for one in symbols_in(argument)]
    symbols += law.variables if law and not law.index else ()
    at = law.at if law else t.scope.at
    is_written_out = any(part.kind == "matrix" for argument in printed.arguments for part in argument.walk())
    if is_written_out or (law and law.is_stacked) or any(one.core.text in _MATRIX_LETTERS for one in symbols):
        return True
    has_capital = any(is_capital(one) and one.text != "N" for arg in printed.arguments[1:] for one in symbols_in(arg))
    is_in_algebra = any(t.scope.is_in_algebra(symbol_name(one)) or one.core.style == "bold" for one in symbols)
    is_matrix = any(found.rank == 2 for one in symbols if is_capital(one) for found in t.scope.described(one))
    in_words = cues.SEVERAL_DIMENSIONS.search(at.words) or "regression" in at.words
    return has_capital and bool(is_in_algebra or is_matrix or in_words)


def _fits(argument: Printed, roles: list[str], written: str) -> bool:
    symbols = symbols_in(argument)
    if "df" in roles:
        return not any(one.core.text in _NEVER_DEGREES_OF_FREEDOM for one in symbols) and argument.text != "0"
    if written.startswith("spd"):
        return argument.bare.kind == "matrix" or any(is_capital(one) and one.text != "N" for one in symbols)
    if "trials" in roles:
        return (
            "." not in argument.text
            and argument.kind != "frac"
            and not any(one.core.text in _NEVER_TRIALS for one in symbols)
        )
    return True


def _is_variance(argument: Printed) -> bool:
    """Whether it is written as a square, or as the inverse of a precision."""
    parts = list(argument.walk())
    if any(part.kind == "sqrt" for part in parts):
        return False
    is_square = any(part.kind == "sup" and part.args[1] == TWO for part in parts)
    is_inverse = any(patterns.reciprocal(factor) for factor in argument.factors)
    return is_square or is_inverse or any(part.text == "Sigma" for part in parts)


def _has_mean_first(conventions: list[Convention]) -> bool:
    return any({"mean", "probability"} & {*one.roles[0]} for one in conventions)


def _candidates(t: Translation, printed: Notation, law: Law | None) -> list[Convention]:
    """The conventions that fit the arguments, and what the text says of them."""
    family = printed.family
    found = [one for one in family.conventions if len(one.sets) == len(printed.arguments)]
    if family is not BY_NAME[family.name]:  # a claim file has named the parameters
        return found
    if len({"[" in one.parameters for one in found}) > 1:
        several = _has_several_dimensions(t, printed, law)
        found = [one for one in found if ("[" in one.parameters) == several]
    for position, (argument, role) in enumerate(map(_unnamed, printed.arguments)):
        found = [one for one in found if _fits(argument, one.roles[position], one.sets[position])]
        described = [one for one in t.scope.described(argument) if t.scope.in_section(one)]
        role = role or next(filter(None, (role_in(one.words) for one in described)), "")
        role = "covariance" if role == "variance" and found and "[" in found[0].parameters else role
        variances = [one for one in found if {"variance", "covariance"} & {*one.roles[position]}]
        if named := [one for one in found if role in one.roles[position]]:
            found = named
        elif variances and _is_variance(argument):
            found = found if cues.OTHER_SPREAD.search(t.scope.section_words) else variances
        elif not (position or role) and argument.core.text == "mu" and found and not _has_mean_first(found):
            t.doubt(f"{as_latex(argument)} may be the mean of the {family.name} distribution, in another convention")
        elif role in _TELLING_ROLES and found and not variances and not _is_variance(argument):
            t.doubt(f"no known convention for the {family.name} distribution has {as_latex(argument)} as its {role}")
    if not any(one.name for one in found):  # they differ only in the order of the arguments, and the usual one fits
        return found[:1]
    for at, name, convention in reversed(t.scope.facts.conventions):
        if name == family.name and at.order < t.scope.at.order:
            return [one for one in found if one.name == convention] or found
    if {one.name for one in found} == {"continuous", "discrete"}:
        for words in ((law.at if law else t.scope.at).words, t.scope.section_words):
            if bool(cues.CONTINUOUS_UNIFORM.search(words)) != bool(cues.DISCRETE_UNIFORM.search(words)):
                return [found[bool(cues.DISCRETE_UNIFORM.search(words))]]
    return found


def _convention(t: Translation, printed: Notation, law: Law | None) -> Convention:
    family = printed.family
    if not (found := _candidates(t, printed, law)):
        raise Unreadable(f"the {family.name} distribution is not known with these arguments")
    earlier = t.conventions.get(family.name, ("", None))[0]
    found = [one for one in found if one.name == earlier] or found
    if len(found) == 1:
        return found[0]
    convention = t.choose((family.name, printed.arguments), found)
    t.conventions.setdefault(family.name, (convention.name, law))
    others = [one.notation for one in t.scope.laws if one.notation and t.scope.in_section(one)]
    shows_variance = any(one.family is family and _is_variance(one.arguments[-1]) for one in others)
    is_at_odds = convention.name != "variance" and found[0].name == "variance" and shows_variance
    if is_at_odds or convention.name == "discrete":
        reason = f"the {family.name} distribution is given by its {convention.name}, unlike elsewhere in the text"
        reason = "the uniform distribution is discrete" if convention.name == "discrete" else reason
        t.provisos.append(Doubt(reason, f"{family.name}: {convention.name}"))
    return convention


def of_law(t: Translation, law: Law, place: Value | None = None) -> Distribution:
    """`place` is the observation that is meant, of data."""
    if law in t.open:
        raise Unreadable(f"the distribution of {as_latex(law.variables[0])} depends on itself")
    index = {law.index.text: place or Value(law.index.text)} if law.index else {}
    with t.setting(open=(*t.open, law)):
        lengths = t.lengths | {name: length_of(t, law) for name in index}
    with t.binding(index), t.setting(open=(*t.open, law), lengths=lengths, model=law.model or t.model):
        if law.notation:
            found = distribution(t, law.notation, law)
        elif law.density and law.point:
            found = _printed_density(t, law, law.density, law.point)
        else:
            raise Unreadable(f"the distribution of {as_latex(law.variables[0])} is not one that is known")
    if law.is_stacked:
        t.equate(found.supports[0].shape, (str(len(law.variables)),))
        if any(part.text == "Sigma" for argument in law.arguments for part in argument.walk() if argument.args):
            raise Unreadable("a vector in blocks is not read")
    elif len(found.supports) != len(law.variables):
        raise Inconsistent(
            f"the distribution of {as_latex(law.variables[0])} is that of {len(found.supports)} variables"
        )
    for own, support in zip(law.variables, found.supports, strict=False):
        sized = [one for one in t.scope.described(own) if one.sizes and t.scope.in_section(one)]
        sized = [one for one in sized if not t.scope.is_later(one) and not law.is_stacked]
        if sized and not law.index and len(sized[0].sizes) == len(support.shape):
            t.equate(support.shape, tuple(sets.size(t, size) for size in sized[0].sizes))
    return found._replace(needs=found.needs - index.keys())


def prepare(t: Translation, law: Law) -> None:
    """Give a distribution's parameters their sets, although the step may not use the distribution itself."""
    with t.watching() as seen, t.setting(bound={}, lengths={}, is_random=False, doubts=[], families=set()):
        with suppress(Unreadable):
            of_law(t, law)
        seen.clear()


def length_of(t: Translation, law: Law) -> str:
    ranges = [found.last for found in t.scope.ranges if found.index == law.index and t.scope.in_section(found)]
    sizes = [one.sizes[0] for one in t.scope.described(law.variables[0]) if len(one.sizes) == 1 and not one.words]
    stated = next(iter([law.length] if law.length else sizes or ranges), None)
    if stated:
        return sets.size(t, stated)
    return t.hints.setdefault("length of the data", Kind("", (t.new_size(),))).shape[0]


def _printed_density(t: Translation, law: Law, body: Printed, point: Printed) -> Distribution:
    name, own = symbol_name(point), f"{symbol_name(point)}_own"
    relations = [
        found.relation for found in t.scope.facts.conditions.near(law.at) if found.at.sentence is law.at.sentence
    ]
    if body.kind == "cases" and len(body.args) == 2 and body.args[1].args[0] == number(0):
        is_rest = body.args[1].args[1] == OTHERWISE or body.args[1].args[1].kind == "relation"
        body, relations = (body.args[0].args[0], [*body.args[0].args[1].entries()]) if is_rest else (body, relations)
    relations = [relation for relation in relations if name in names_in(relation)]
    is_whole = "mass" in law.at.before or any(
        part.kind in ("factorial", "binom") and name in names_in(part) for part in body.walk()
    )
    support = _support(t, relations[0], point) if len(relations) == 1 else None
    if support is None or (is_whole and not support.startswith(sets.WHOLE)):
        support = t.choose(("support", law), ("real", "positive", "probability", "count"))
        t.doubt(f"the density of {as_latex(law.variables[0])} has no stated support", f"{as_latex(point)} > 0")
    for one in symbols_in(body):
        is_share = any(part.terms == (number(1), Printed("neg", args=(one,))) for part in body.walk())
        entry = "probability" if is_share else "real" if one.core.text in ("mu", "m", "eta") else "positive"
        if symbol_name(one) in law.parameters - {"n", "N"} and not sets.stated(t, one):
            t.hints.setdefault(symbol_name(one), Kind(entry))
    shaping = {found for factor in _factors(body) if name in names_in(factor) for found in names_in(factor)}
    for one in symbols_in(body):
        is_free = symbol_name(one) in law.parameters - shaping and not t.scope.defined(symbol_name(one))
        if is_free and not re.search(rf"\b{symbol_name(one)}\b", support):
            t.doubt(f"{as_latex(one)} may be a normalising constant", f"{as_latex(one)} := ...")
    with t.watching() as needs, t.binding({name: Value(own)}):
        code = t.number(body)
    return Distribution(f"Density({code}, {own} in {support})", (Kind(support),), set(needs))


def _factors(printed: Printed) -> list[Printed]:
    """Those of a product or quotient, above and below the line."""
    is_product = printed.bare.kind in ("row", "frac")
    return [factor for part in printed.bare.args for factor in _factors(part)] if is_product else [printed]


def _support(t: Translation, relation: Printed, point: Printed) -> str | None:
    sides, signs = relation.args, [sign[0] for sign in relation.text.split()]
    if relation.text in ("in", "=") and sides[0] == point:
        return sets.number_set(t, sides[1])
    if point not in sides or len(set(signs)) != 1 or signs[0] not in "<>":
        return None
    rising = list(sides if signs[0] == "<" else sides[::-1])
    position = rising.index(point)
    low = t.number(rising[position - 1]) if position else "-inf"
    high = t.number(rising[position + 1]) if position + 1 < len(rising) else "inf"
    return None if point.text in ("k", "n") else f"interval({low}, {high})"


def name_of(law: Law) -> str:
    """What stands before the ~ sign in the claim language."""
    return (
        "_".join(law.names) if law.is_stacked else law.names[0] if len(law.names) == 1 else f"({', '.join(law.names)})"
    )


def law_for(t: Translation, name: str) -> Law:
    if law := t.scope.law(name, t.model):
        return law
    models = t.scope.models_with(name)
    if not models or t.model:
        raise Unreadable(f"{name} has no distribution here", rf"{name} \sim ...")
    law = t.scope.law(name, t.choose("model", models) if t.is_random else models[0])
    assert law
    return law


def variable(t: Translation, name: str, printed: Printed) -> Value:
    """Inside an expectation it is random. Outside it is any value that it can take, and so is the x of X."""
    law = law_for(t, name)
    own = "_".join(law.names) if law.is_stacked else name
    is_point = patterns.variable_name(printed) != name and (not t.is_random or name in t.beside)
    is_point &= name in t.beside or not stands_for_itself(name, t.scope, t.model)
    if is_point and law.is_stacked:
        own, is_point = patterns.variable_name(printed), True
        t.symbols[own] = Symbol(printed, Kind(), "point")
        return t.value(printed)
    own = patterns.variable_name(printed) if is_point else own
    if own not in t.symbols:
        with t.watching() as seen, t.setting(bound={}, lengths={}, is_random=False):
            found = of_law(t, law)
            seen.clear()
        kind = found.supports[0 if law.is_stacked else law.names.index(name)]
        kind = kind._replace(shape=(length_of(t, law), *kind.shape)) if law.index else kind
        needs = {one for one in found.needs if re.search(rf"\b{one}\b", kind.entry)}
        t.symbols[own] = Symbol(printed, kind, "point" if is_point else "variable", needs=needs)
        keep_total(t, own, found)
    if not is_point:
        t.variables[own] = law
    t.seen.add(own)
    return Value(f"{own}[{law.names.index(name) + 1}]") if law.is_stacked else Value(own, t.symbols[own].kind.shape)


def keep_total(t: Translation, name: str, found: Distribution) -> None:
    """Counts that have a fixed total are drawn from their distribution, since no set says so."""
    if found.is_discrete and found.supports[0].shape == t.symbols[name].kind.shape != ():
        t.symbols[name].needs |= found.needs
        t.symbols[name].drawn_from = found.code
