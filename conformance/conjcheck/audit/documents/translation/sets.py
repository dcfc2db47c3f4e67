"""The set that a symbol ranges over: from its place, from what the text says, or by a guess."""

import re

from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import (
    DOTS,
    ONE,
    Printed,
    Unreadable,
    as_latex,
    is_capital,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation.state import UNNAMED, Kind, Symbol, Translation

USUALLY_POSITIVE = ("sigma",)
WHOLE = ("integer", "count", "positive_count", "binary", "integers")
_POSITIVE_DEFINITE = ("Sigma", "Lambda", "Omega", "Psi")
_WIDEST_FIRST = ("real", "non_negative", "positive", "probability", "integer", "count", "positive_count")
_NUMBER_SETS = {"bbR": "real", "bbZ": "integer", "bbN": "positive_count"}
_WORDS = (
    (r"positive integer|natural number", "positive_count"),
    (r"non-?negative integer", "count"),
    (r"integer", "integer"),
    (r"positive(?![ -](?:semi|def))", "positive"),
    (r"real(?: number|-valued)?$|constant|scalar", "real"),
)


def narrower(first: Kind, second: Kind) -> Kind:
    if first.entry in _WIDEST_FIRST and len(first.shape) == len(second.shape):
        is_narrower = second.entry not in _WIDEST_FIRST[: _WIDEST_FIRST.index(first.entry)]
        return first._replace(entry=second.entry) if is_narrower else first
    return first


def size(t: Translation, printed: Printed) -> str:
    """A length or a dimension."""
    name = symbol_name(printed)
    with t.watching() as seen:
        is_introduced = t.scope.defined(name) or any(name in law.parameters for law in t.scope.laws)
        if name and name not in t.symbols and not is_introduced:
            t.symbols[name] = Symbol(printed, Kind("positive_count"), "size")
        code = t.number(printed)
        if code in t.symbols:
            t.symbols[code].kind, t.symbols[code].is_guessed = Kind("positive_count"), False
        seen.clear()
    return code


def name_size(t: Translation, unnamed: str, name: str) -> None:
    if t.size(unnamed).startswith(UNNAMED) or t.size(name).startswith(UNNAMED):
        t.equate((unnamed,), (name,))


def refine(t: Translation, printed: Printed, entry: str) -> None:
    """A symbol whose set was guessed takes the one that its place needs: that under a logarithm is positive."""
    inner = printed.bare
    if inner.kind == "sum" and entry == "positive" and inner.args[0] == ONE and inner.args[1].kind == "neg":
        inner, entry = inner.args[1].args[0], "probability"
    for part in inner.args if inner.kind in ("frac", "row") and entry == "positive" else (inner,):
        known = t.symbols.get(symbol_name(part)) or t.symbols.get(symbol_name(part.core) if part.kind == "sub" else "")
        if known and known.is_guessed and len(known.kind.shape) < 2:
            known.kind = narrower(known.kind, Kind(entry, known.kind.shape))


def expect(t: Translation, printed: Printed, kind: Kind) -> None:
    """Note the sets that the symbols of an expression need, for it to be of some kind."""
    printed = printed.bare
    inverse = patterns.reciprocal(printed)
    if vector := patterns.whole_vector(printed):
        printed = vector[0]
    if name := symbol_name(printed):
        t.hints.setdefault(name, kind)
        if (known := t.symbols.get(name)) and known.is_guessed and len(known.kind.shape) == len(kind.shape):
            known.kind, known.is_guessed = narrower(kind, known.kind), False
        for index in t.lengths:
            if whole := patterns.without_index(printed, Printed("letter", index)):
                t.hints.setdefault(symbol_name(whole), kind._replace(shape=(t.lengths[index], *kind.shape)))
    elif inverse or printed.kind == "sqrt":
        expect(t, inverse or printed.args[0], kind)
    elif printed.kind == "sup" and kind == Kind("positive"):
        expect(t, printed.args[0], kind)
    elif printed.kind == "matrix" and kind.entry == "spd":
        _expect_covariances(t, printed)
    elif entries := patterns.listed(printed):
        for entry in entries:
            expect(t, entry, Kind("probability" if kind.entry == "simplex" else kind.entry))
    elif printed.kind == "sum" and kind.entry != "spd":
        for term in printed.args if kind.entry == "real" else ():
            expect(t, term.args[0] if term.kind == "neg" else term, kind)
    elif printed.kind == "row" or (printed.kind in ("frac", "sum") and kind.entry != "probability"):
        _expect_factors(t, [part for part in printed.args if part.kind != "sign"], kind)


def _expect_covariances(t: Translation, matrix: Printed) -> None:
    for i, cells in enumerate(matrix.args):
        for j, cell in enumerate(cells.args):
            if i == j:
                expect(t, cell, Kind("positive"))
            for factor in cell.factors:
                if factor.core.text in ("rho", "r"):
                    expect(t, factor, Kind("correlation"))


def _expect_factors(t: Translation, factors: list[Printed], kind: Kind) -> None:
    """In a product that is a matrix or a vector, the capitals are matrices."""
    if any(factor.core.kind == "word" or factor.bare.kind == "list" for factor in factors):  # a function is applied
        return
    capitals = [factor for factor in factors if any(is_capital(one) and one.text != "N" for one in symbols_in(factor))]
    if kind.entry == "spd" and len(capitals) > 1 and not all(one.kind == "letter" for one in capitals):
        return
    if kind.entry == "real" and kind.shape and len(factors) == 2 and factors[0] in capitals:
        inner = t.new_size()
        expect(t, factors[0], Kind("real", (kind.shape[0], inner)))
        expect(t, factors[1], Kind("real", (inner, *kind.shape[1:])))
    elif kind.entry in ("positive", "probability", "spd"):
        for factor in factors:
            expect(t, factor, kind if factor in capitals or not kind.shape else Kind("positive"))


def stated(t: Translation, printed: Printed) -> Kind | None:
    described = [one for one in t.scope.described(printed) if t.scope.in_section(one) or one.rank]
    words = " ".join(one.words for one in described if t.scope.in_section(one))
    entry = next((entry for pattern, entry in _WORDS if re.search(pattern, words)), None)
    for condition in t.scope.conditions:
        relation = condition.relation
        if printed in relation.args[0].entries() and relation.text in ("in", ">"):
            found = number_set(t, relation.args[1]) if relation.text == "in" else None
            is_positive = relation.text == ">" and relation.args[1].kind == "number"
            entry = narrower(Kind(entry or "real"), Kind(found or ("positive" if is_positive else "real"))).entry
    shaped = [one for one in described if one.rank]
    if not shaped:
        return Kind(entry) if entry else None
    best = next((one for one in shaped if one.sizes), shaped[0])
    shape = tuple(size(t, one) for one in best.sizes) or tuple(t.new_size() for _ in range(best.rank or 0))
    if " row" in best.words and t.scope.is_in_algebra(symbol_name(printed)):
        t.doubt(f"{as_latex(printed)} is a row vector, and was read as a column")
    if len(shape) == 2 and (
        re.search("covariance|precision|definite", words) or printed.core.text in _POSITIVE_DEFINITE
    ):
        t.equate(shape[:1], shape[1:])
        return Kind("spd", shape)
    return Kind(entry or "real", shape)


def guessed(t: Translation, printed: Printed) -> Kind:
    name = symbol_name(printed)
    has_algebra = any(len(known.kind.shape) == 2 for known in t.symbols.values()) or any(
        patterns.is_transposed(part) for clause in t.scope.at.formula.clauses for part in clause.whole.walk()
    )
    if is_capital(printed) and (t.scope.is_in_algebra(name) or (has_algebra and name not in ("N", "D", "K"))):
        first = t.new_size()
        is_definite = printed.core.text in _POSITIVE_DEFINITE
        return Kind("spd", (first, first)) if is_definite else Kind("real", (first, t.new_size()))
    if t.scope.is_in_algebra(name) or name in t.indexed:
        return Kind("real", (t.new_size(),))
    return Kind("positive" if printed.core.text in USUALLY_POSITIVE else "real")


def number_set(t: Translation, printed: Printed) -> str | None:
    """The set of each entry, for the usual ways to print a set of numbers."""
    if entry := _NUMBER_SETS.get(printed.core.text):
        scripts = {part.text for part in printed.walk()}
        is_positive, has_zero = scripts & {"+", ">"}, "0" in scripts and ">" not in scripts
        if entry == "real":
            return "positive" if is_positive else "real"
        return "count" if has_zero else "positive_count" if is_positive else entry
    entries = printed.args[0].entries() if printed.kind == "group" else printed.entries()
    if len(entries) == 2 and printed.text in ("()", "[]", "(]", "[)"):
        low, high = (t.number(end) for end in entries)
        return {("0", "1"): "probability", ("0", "inf"): "positive"}.get((low, high), f"interval({low}, {high})")
    if printed.text not in ("{}", ",") or not entries:
        return None
    first, shown = entries[0], entries[: entries.index(DOTS)] if DOTS in entries else entries
    if first.text in ("0", "1"):
        counts_up = [one.text for one in shown] == [str(int(first.text) + k) for k in range(len(shown))]
    else:
        counts_up = len(shown) == 2 and shown[1].terms == (first, ONE)
    if not counts_up or len(entries) < 2:
        return None
    if entries[-1] == DOTS:
        return {"0": "count", "1": "positive_count"}.get(first.text, f"integers({t.number(first)}, inf)")
    return f"integers({t.number(first)}, {t.number(entries[-1])})"


def as_set(kind: Kind) -> str:
    """In the claim language."""
    if not kind.shape:
        return kind.entry
    if kind.entry in ("spd", "simplex"):
        if len(kind.shape) != 1 + (kind.entry == "spd"):
            raise Unreadable("data that are matrices or lists of shares are not read")
        return f"{'simplex' if kind.entry == 'simplex' else 'positive_definite'}({kind.shape[0]})"
    return f"{('vector', 'matrix')[len(kind.shape) > 1]}({', '.join(kind.shape)}, {kind.entry})"
