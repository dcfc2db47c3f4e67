"""A printed expression in the claim language."""

from functools import reduce

from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.parser import OTHERWISE
from conjcheck.audit.documents.printed.tree import (
    DOTS,
    MINUS_ONE,
    TWO,
    Printed,
    Unreadable,
    as_latex,
    is_capital,
    letters_in,
    node,
    symbol_name,
)
from conjcheck.audit.documents.translation import calculus, densities, products, quantities, sets, symbols
from conjcheck.audit.documents.translation.state import (
    ROW,
    Inconsistent,
    Kind,
    Translation,
    Value,
    as_number,
    square,
    transposed,
    tuple_of,
)

COMPARISONS = {"=": "==", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "!=": "!="}
_ROUNDINGS = {"⌊⌋": "floor", "⌈⌉": "ceil"}


def translate(t: Translation, printed: Printed) -> Value:
    args = printed.args
    match printed.kind:
        case "code":
            return Value(printed.text, tuple(size.text for size in args))
        case "given":
            shapes = [t.value(arg).shape for arg in args]
            if any(shapes):
                raise Unreadable(f"the shape of {printed.text} is not known", "write the model in LaTeX")
            return Value(f"({printed.text})")
        case "number":
            return Value(printed.text)
        case "sign" if printed.text == "inf":
            return Value("inf")
        case "sub" | "sup" if calculus.is_evaluation(printed):
            return calculus.between_limits(t, printed)
        case "sub" if args[0].text == "<>":
            return quantities.expectation(t, args[0].args[0], args[1])
        case "sub" if args[0].text == "‖‖" and args[1] == TWO:
            return t.value(args[0])
        case "sub" if args[0].kind == "group":
            return _entry(t, *args)
        case "letter" | "word" | "accent" | "sub" | "tag" | "prime":
            return _symbol(t, printed)
        case "sup":
            return _power(t, printed)
        case "neg":
            value = t.value(args[0])
            return Value(f"(-{value.code})", value.shape)
        case "factorial" if printed.text:
            return Value(f"({t.number(args[0])}!!)")
        case "factorial":
            return _function(t, "factorial", "count", *args)
        case "binom":
            return _coefficient(t, *args)
        case "sqrt":
            return _function(t, "sqrt", "positive", *args) if len(args) == 1 else _root(t, *args)
        case "frac":
            return calculus.derivative(t, printed) or _quotient(t, *args)
        case "sum":
            return _sum(t, args)
        case "row":
            return products.row_of(t, args)
        case "group":
            return _group(t, printed)
        case "matrix":
            return _matrix(t, printed)
        case "cases":
            return _cases(t, args)
        case "relation":
            return Value(condition(t, printed))
        case "mass":
            return densities.mass(t, args[0])
        case "inferred":
            return densities.inferred(t, args[0])
        case "unread":
            raise Unreadable(printed.text)
    raise Unreadable(f"{as_latex(printed)[:60]} is not understood")


def _symbol(t: Translation, printed: Printed) -> Value:
    name = symbol_name(printed)
    if printed.kind == "prime" and not symbols.has_meaning(t, name):
        inner = printed.args[0]
        if inner.kind == "group" or symbols.is_vector(t, inner):
            value = t.value(inner)
            if not value.shape:
                raise Unreadable("a prime on a bracket does not say what it differentiates by")
            return transposed(value)
    if name in t.hints and len(t.hints[name].shape) == 1 and not symbols.has_meaning(t, name):
        return symbols.entries_defined(t, printed, t.hints[name].shape[0]) or symbols.symbol(t, printed)
    return symbols.symbol(t, printed)


def _function(t: Translation, name: str, needs: str, *arguments: Printed) -> Value:
    codes = [t.number(argument) for argument in arguments]
    for argument in arguments:
        sets.refine(t, argument, needs)
    return Value(f"{name}({', '.join(codes)})")


def _root(t: Translation, inside: Printed, degree: Printed) -> Value:
    return Value(f"({t.number(inside)}^(1/{t.number(degree)}))")


def _coefficient(t: Translation, top: Printed, bottom: Printed) -> Value:
    if bottom.kind != "list":
        return _function(t, "choose", "count", top, bottom)
    counts = t.value(node("group", bottom, text="[]"))
    return Value(f"(factorial({t.number(top)})/prod(factorial({counts.code})))")


def _quotient(t: Translation, top: Printed, bottom: Printed) -> Value:
    value = t.value(top)
    return Value(f"({value.code}/{t.number(bottom)})", value.shape)


def _entry(t: Translation, whole: Printed, script: Printed) -> Value:
    value, places = t.value(whole), script.args if script.kind in ("row", "list") else (script,)
    if len(places) != len(value.shape):
        raise Unreadable("the subscript of a bracket is not understood")
    return Value(f"{value.code}[{', '.join(map(t.number, places))}]")


def _power(t: Translation, printed: Printed) -> Value:
    base, exponent = printed.args
    if symbols.is_variable_itself(t, patterns.variable_name(printed) or "-"):
        return symbols.symbol(t, printed)
    value = t.value(base)
    if patterns.is_transposed(printed) and (value.shape or exponent.style or not symbols.has_meaning(t, "T")):
        if not value.shape:
            t.doubt(f"{as_latex(base)[:40]} is transposed, but was read as a number", r"x \in \mathbb{R}^n")
        return transposed(value)
    if exponent.kind == "neg" and patterns.is_transposed(node("sup", base, exponent.args[0])) and value.shape:
        return transposed(Value(f"({square(t, value).code}^(-1))", value.shape))
    if value.shape and exponent != MINUS_ONE and not exponent.text.isdigit():
        raise Unreadable("a matrix or vector is raised to a power that is not a whole number")
    if value.shape:
        return Value(f"({square(t, value).code}^{t.number(exponent)})", value.shape)
    power = t.number(exponent)
    if value.code == "e":
        return Value(f"exp({power})")
    if not (exponent.args[0] if exponent.kind == "neg" else exponent).text.isdigit():
        sets.refine(t, base, "positive")
    return Value(f"({value.code}^{power})")


def _sum(t: Translation, terms: tuple[Printed, ...]) -> Value:
    if DOTS in terms:
        return calculus.written_out(t, "sum", terms)
    inner = [term.args[0] if term.kind == "neg" else term for term in terms]
    values: dict[int, Value] = {}
    # A new symbol takes the shape of the terms beside it, so those are read first.
    is_new = [bool(symbol_name(term)) and not symbols.has_meaning(t, symbol_name(term)) for term in inner]
    for position in sorted(range(len(terms)), key=is_new.__getitem__):
        shape = next((value.shape for value in values.values() if value.shape), ())
        if is_new[position] and shape and ROW not in shape:
            t.hints.setdefault(symbol_name(inner[position]), Kind("real", shape))
        values[position] = t.value(inner[position])
    shape = next((value.shape for value in values.values() if value.shape), ())
    code = ""
    for position, term in enumerate(terms):
        value = values[position]
        if shape and not value.shape and not letters_in(inner[position]) and ROW not in shape:
            ones = f"ones({shape[0]})" if len(shape) == 1 else "outer(ones({}), ones({}))".format(*shape)
            value = Value(f"{value.code}*{ones}", shape)
        t.equate(value.shape, shape)
        code += (" - " if term.kind == "neg" else " + ") + value.code
    return Value(f"({code.removeprefix(' + ')})", shape)


def _group(t: Translation, printed: Printed) -> Value:
    inside, brackets = printed.args[0], printed.text
    if brackets == "<>":
        return quantities.expectation(t, inside, None)
    if brackets in _ROUNDINGS:
        return Value(f"{_ROUNDINGS[brackets]}({t.number(inside)})")
    if inside.kind == "list" and inside.text == "," and brackets in ("()", "[]", "{}"):
        return _listed(t, printed, inside.args)
    value = t.value(inside)
    if brackets == "‖‖" and len(value.shape) == 1:
        return Value(f"norm({value.code})")
    if brackets == "||" and len(value.shape) == 2:
        return Value(f"det({square(t, value).code})")
    if brackets in ("||", "‖‖") and not value.shape and is_capital(inside):
        known = t.symbols.get(symbol_name(inside))
        if known and known.is_guessed:
            t.doubt(f"{as_latex(inside)} may be a matrix", rf"{as_latex(inside)} \in \mathbb{{R}}^{{n \times n}}")
    return Value(f"abs({as_number(value)})") if brackets in ("||", "‖‖") else value


def _listed(t: Translation, printed: Printed, entries: tuple[Printed, ...]) -> Value:
    if vector := patterns.whole_vector(printed):
        size = sets.size(t, vector[1])
        t.hints.setdefault(symbol_name(vector[0]), Kind("real", (size,)))
        value = t.value(vector[0])
        t.equate(value.shape[:1], (size,))
        return value
    if len(entries) > 2 and set(entries) == {entries[0], DOTS} and entries[0] != DOTS:
        size = t.new_size()
        return Value(f"({t.number(entries[0])}*ones({size}))", (size,))
    if DOTS in entries:
        return calculus.written_out(t, "vector", entries)
    values = [t.value(entry) for entry in entries]
    if printed.kind == "matrix" and any(value.shape for value in values):
        raise Unreadable("a vector in blocks is not read")
    return tuple_of(values)


def _matrix(t: Translation, printed: Printed) -> Value:
    if entries := patterns.listed(printed):
        column = _listed(t, printed, entries)
        return column if len(printed.args) > 1 else transposed(column)
    if len({len(cells.args) for cells in printed.args}) > 1:
        raise Unreadable("the rows of a matrix differ in length")
    rows = [f"[{', '.join(map(t.number, cells.args))}]" for cells in printed.args]
    return Value(f"[{', '.join(rows)}]", (str(len(rows)), str(len(printed.args[0].args))))


def _cases(t: Translation, cases: tuple[Printed, ...]) -> Value:
    """Where no case applies there is no value."""
    pairs = [(t.number(case.args[0]), case.args[1]) for case in cases]
    rest = pairs.pop()[0] if pairs[-1][1] == OTHERWISE else "(1/0)"
    return Value(reduce(lambda code, pair: f"if({condition(t, pair[1])}, {pair[0]}, {code})", pairs[::-1], rest))


def condition(t: Translation, printed: Printed) -> str:
    """A comparison, a chain or list of them, or a membership."""
    if printed.kind == "list" and printed.text == ",":
        return f"({' and '.join(condition(t, part) for part in printed.args)})"
    if printed.kind != "relation":
        raise Unreadable(f"the condition {as_latex(printed)[:60]} is not understood")
    parts = []
    for left, sign, right in zip(printed.args, printed.text.split(), printed.args[1:], strict=False):
        for one in left.entries():
            if sign in ("in", "notin"):
                parts.append(f"{'not ' * (sign == 'notin')}({_membership(t, t.value(one).code, right)})")
            elif sign in COMPARISONS:
                sides = [t.value(one), t.value(right)]
                if any(len(side.shape) > 1 for side in sides):
                    raise Inconsistent("matrices are compared")
                parts.append(f"{sides[0].code} {COMPARISONS[sign]} {sides[1].code}")
            else:
                raise Unreadable(f"the condition {as_latex(printed)[:60]} is not understood")
    return f"({' and '.join(parts)})"


def _membership(t: Translation, code: str, printed: Printed) -> str:
    entries = printed.args[0].entries() if printed.kind == "group" else printed.entries()
    if len(entries) == 2 and printed.text not in ("{}", ","):
        low, high = map(t.number, entries)
        return f"{low} <{'=' * (printed.text[0] == '[')} {code} and {code} <{'=' * (printed.text[1] == ']')} {high}"
    if entries and DOTS not in entries and printed.text == "{}":
        return " or ".join(f"{code} == {t.value(entry).code}" for entry in entries)
    found = sets.number_set(t, printed) or ""
    is_whole = f"{code} == floor({code})"
    if found.startswith("integers("):
        last = "inf" if entries[-1] == DOTS else t.number(entries[-1])
        return f"{is_whole} and {t.number(entries[0])} <= {code} and {code} <= {last}"
    tests = {"positive": f"{code} > 0", "integer": is_whole, "count": f"{is_whole} and {code} >= 0", "real": "0 < 1"}
    if found not in (*tests, "positive_count"):
        raise Unreadable(f"the set {as_latex(printed)[:60]} is not understood")
    return tests.get(found, f"{is_whole} and {code} >= 1")
