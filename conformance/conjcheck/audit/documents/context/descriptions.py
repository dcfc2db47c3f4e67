"""What the words of a sentence say about the symbols in it: their shapes, their roles and their distributions."""

import re
from collections.abc import Iterator

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.facts import Definition, Description, Law
from conjcheck.audit.documents.context.families import Family, Notation, families_named, law_notation
from conjcheck.audit.documents.context.sentences import SLOT, Mention
from conjcheck.audit.documents.printed.patterns import is_transposed, variable_name, whole_vector
from conjcheck.audit.documents.printed.tree import (
    MINUS_ONE,
    ONE,
    Printed,
    bracketed,
    is_capital,
    letter,
    node,
    number,
    row,
    symbol_name,
    symbols_in,
)

_NAME_LENGTH = 120  # characters before a symbol in which its name is sought
_WORD = r"(?!(?:and|of|with|for|to|as|by|in|on|from|where|which|that|following|is|be|are|the|an?)\b)[\w()-]+"
_NAMED_BEFORE = re.compile(rf"(?:{SLOT}(?P<dimensional>-dimensional)? )?(?P<words>(?:{_WORD} ){{1,4}})$")
_NAMED_AFTER = re.compile(
    rf"^,? (?:is|be|are|denotes?) (?P<article>an?|the|its|their)? ?"
    rf"(?:(?:{_WORD} ){{0,2}}?{SLOT}(?P<dimensional>-dimensional)? )?"
    rf"(?P<words>(?:{_WORD} ?){{1,5}})"
)
_JOINED = re.compile(rf"{SLOT},? and $")
_QUANTITY_OF = re.compile(
    rf"^ (?:is|be|denotes?) the (?P<name>mean|expected value|expectation|variance|correlation|covariance)"
    rf"(?: coefficient)? (?:of|between) {SLOT}(?: and {SLOT})?"
)
_QUANTITY_WORDS = {"variance": "Var", "correlation": "Corr", "covariance": "Cov"}
_HAS_LAW = re.compile(r"^ (?:be|is|has|have|follows?|are)\b(?P<name>[^⟦]{1,90}?)(?:\bwith (?P<parameters>.*)|[,:]|$)")
_PARAMETER = re.compile(rf"([a-z ]*){SLOT}( degrees? of freedom)?(?:,? and |, )?")
_ROLES = {
    **{role: role for role in ("rate", "scale", "variance", "precision", "mean", "shape")},
    **{role: role for role in ("covariance", "location", "dispersion", "mode")},
    **{"concentration": "concentration", "deviation": "sd", "freedom": "df", "probability": "probability"},
    **{"trials": "trials", "centre": "location", "center": "location"},
}


def role_in(words: str) -> str:
    """The last word that names a parameter's role. An inverse scale is a rate."""
    words = words.lower().replace("-", " ").replace("inverse scale", "rate").replace("inverse variance", "precision")
    return next((_ROLES[word] for word in reversed(re.findall("[a-z]+", words)) if word in _ROLES), "")


def descriptions(mention: Mention, mentions: list[Mention]) -> Iterator[Description]:
    before = _NAMED_BEFORE.search(mention.before[-_NAME_LENGTH:])
    if not before and (joined := _JOINED.search(mention.before)):  # "matrices A and B"
        before = _NAMED_BEFORE.search(mentions[int(joined[1])].before[-_NAME_LENGTH:])
        before = before if before and before["words"].endswith("s ") else None
    after = _NAMED_AFTER.match(mention.after)
    for found in filter(None, (before, after)):
        slot = found[1] if found is before else found[2]
        sizes = _sizes(mentions[int(slot)], bool(found["dimensional"])) if slot else ()
        words = found["words"].lower()
        rank = len(sizes) or (2 if re.search("matri[xc]", words) else 1 if "vector" in words else None)
        if len(sizes) == 2 and ONE in sizes:
            words += " row" if sizes[0] == ONE else ""
            rank, sizes = 1, (sizes[sizes[0] == ONE],)
        is_meaning = found is after and found["article"] in ("the", "its", "their")
        for subject in mention.subjects:
            yield Description(subject, rank, sizes, words, is_meaning, at=mention)


def _sizes(mention: Mention, is_dimension: bool) -> tuple[Printed, ...]:
    if len(mention.subjects) != 1:
        return ()
    return mention.subjects if is_dimension else dimensions(mention.subjects[0], 2)


def dimensions(printed: Printed, count: int) -> tuple[Printed, ...]:
    """The n and p of n × p, or just n."""
    factors = printed.bare.factors
    if len(factors) == 3 and factors[1].is_sign("times"):
        return factors[0], factors[2]
    return (printed,) if count == 1 else ()


def quantity_in_words(mention: Mention, mentions: list[Mention]) -> Definition | None:
    """From "ρ is the correlation of X and Y"."""
    found = _QUANTITY_OF.match(mention.after)
    if not found or len(mention.subjects) != 1 or mention.formula.clauses[0].links:
        return None
    of = [subject for slot in found.groups()[1:] if slot for subject in mentions[int(slot)].subjects]
    if not variable_name(mention.subjects[0]) or not of or not all(symbol_name(one) and is_capital(one) for one in of):
        return None
    head = Printed("word", _QUANTITY_WORDS[found["name"]]) if found["name"] in _QUANTITY_WORDS else letter("bbE")
    inside = of[0] if len(of) == 1 else node("list", *of, text=",")
    return Definition(mention.subjects[0], row(head, bracketed(inside)), at=mention)


def law_in_words(mention: Mention, mentions: list[Mention]) -> Law | None:
    """From "let X be normally distributed with mean μ and variance σ²"."""
    found, clauses = _HAS_LAW.match(mention.after), mention.formula.clauses
    if not found or len(clauses) != 1 or clauses[0].links or not cues.SUPPOSING.search(mention.before):
        return None
    data = whole_vector(clauses[0].sides[0])
    variable = data[0] if data else clauses[0].sides[0]
    named = families_named(found["name"])
    if len(named) != 1 or not symbol_name(variable) or re.search("not|mixture|truncat|half|sum|log ", found["name"]):
        return None
    is_standard = named[0].name == "normal" and "standard" in found["name"]
    arguments = (number(0), ONE) if is_standard else _arguments(named[0], found["parameters"] or "", mentions)
    if not arguments:
        return None
    index, length = (letter("i"), data[1]) if data else (None, None)
    return Law((variable,), Notation(named[0], arguments), index=index, length=length, at=mention)


def prior_in_words(mention: Mention, mentions: list[Mention]) -> Law | None:
    """From "a Gamma(a, b) prior on θ", and from "θ has a Gamma(a, b) prior"."""
    clauses = mention.formula.clauses
    if len(clauses) != 1 or clauses[0].links or not mention.after.startswith(" prior"):
        return None
    printed = clauses[0].sides[0]
    if printed.kind == "group" and (name := re.search(r"([\w-]+)$", mention.before)):  # the name is outside the formula
        printed = row(Printed("word", name[1]), printed)
    slot = re.match(rf" prior(?: distribution)? (?:on|for|over) (?:[a-z]+ ){{0,3}}{SLOT}", mention.after)
    slot = slot or re.search(rf"{SLOT} (?:has|have|gets|is given) an? [\w-]*$", mention.before)
    variables = mentions[int(slot[1])].subjects if slot else ()
    found = law_notation(printed)
    is_law = found and len(variables) == 1 and variable_name(variables[0])
    return Law(variables, found, at=mention) if is_law else None


def _arguments(family: Family, words: str, mentions: list[Mention]) -> tuple[Printed, ...]:
    """In the order of the first convention that they fit, each with its role before an equals sign."""
    given, position = [], 0
    while found := _PARAMETER.match(words, position):
        position, role = found.end(), role_in(found[1] + (found[3] or ""))
        given += [(role, subject) for subject in mentions[int(found[2])].subjects]
        if not found[0].endswith(" "):
            break
    for convention in family.conventions:
        pairs = list(zip(given, convention.roles, strict=False))
        if len(given) == len(convention.roles) and all(not role or role in roles for (role, _), roles in pairs):
            return tuple(node("relation", Printed("word", role), one, text="=") if role else one for role, one in given)
    return ()


def not_numbers(printed: Printed) -> Iterator[str]:
    """The symbols that a formula shows to be vectors or matrices: bold ones, and those that it transposes."""
    for part in printed.walk():
        if symbol_name(part) and part.core.style == "bold" and part.kind != "letter":
            yield symbol_name(part)
        elif is_transposed(part):
            for term in part.args[0].bare.terms:
                last = (term.args[0] if term.kind == "neg" else term).factors[-1]
                inverted = last.args[0] if last.kind == "sup" and last.args[1] == MINUS_ONE else last
                yield from map(symbol_name, symbols_in(inverted) if symbol_name(inverted) else ())
    yield from (symbol.text for symbol in symbols_in(printed) if symbol.style == "bold")
