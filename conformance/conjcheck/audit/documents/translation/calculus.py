"""Sums, products, integrals, derivatives and limits."""

from collections import deque
from collections.abc import Callable

from conjcheck.audit.documents.context.distributions import DATA_INDICES, variable_for
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import (
    ONE,
    Printed,
    Unreadable,
    as_latex,
    letter,
    row,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation import sets, symbols
from conjcheck.audit.documents.translation.state import Kind, Shape, Translation, Value, as_number

_INTEGRAL_REACH = 20  # formulas back, in which the variable of [F(x)] from a to b is sought
WITH_VARIABLE = ("lim", "argmax", "argmin")


def _limits(head: Printed) -> tuple[Printed | None, Printed | None]:
    upper = head.args[1] if head.kind == "sup" else None
    head = head.args[0] if upper else head
    return head.args[1] if head.kind == "sub" else None, upper


def index_of(head: Printed) -> str:
    """Of a sum or product sign."""
    lower = _limits(head)[0] if head.core.is_sign("sum", "prod") else None
    return symbol_name(lower.args[0] if lower.kind == "relation" else lower) if lower else ""


def series(t: Translation, head: Printed, rest: Printed, body: Callable[[str], Value]) -> Value:
    lower, upper = _limits(head)
    indices = [one.args[1].text for one in symbols_in(rest) if one.kind == "sub" and one.args[1].text in DATA_INDICES]
    index = index_of(head) if lower else next(iter(indices), "")
    sign = lower.text if lower and lower.kind == "relation" else ""
    if not index or sign not in ("", "=", "in", ">=") or (sign == "=" and not upper):
        raise Unreadable("the range of a sum or product is not understood")
    if lower and sign in ("=", ">="):
        first = t.number(lower.args[1])
        last = _last(t, upper, is_length=index in indices or first == "1") if upper else "inf"
        length, clause = last if first == "1" and last != "inf" else "", f"{index} = {first}..{last}"
    elif variable_for(letter(index), t.scope, t.model) and index not in indices:
        named = sets.number_set(t, lower.args[1]) if lower and sign else None
        length, clause = "", f"{index} in {named or sets.as_set(_support(t, letter(index)))}"
    elif not sign and index in indices:
        length = _last(t, upper, is_length=True) if upper else t.new_size()
        clause = f"{index} = 1..{length}"
    else:
        raise Unreadable("the range of a sum or product is not understood")
    with t.binding({index: Value(index)}), t.setting(lengths=t.lengths | {index: length}):
        value = body(index)
    return Value(f"{head.core.text}({value.code}, {clause})", value.shape)


def _last(t: Translation, upper: Printed, is_length: bool) -> str:
    if is_length and symbol_name(upper) and not symbols.has_meaning(t, symbol_name(upper)):
        sets.size(t, upper)
    code = t.number(upper)
    for one in symbols_in(upper):
        sets.refine(t, one, "positive_count")
    return code


def written_out(t: Translation, name: str, entries: tuple[Printed, ...]) -> Value:
    """A sum, a product or a vector that is written with dots."""
    if not (found := patterns.progression(entries)):
        raise Unreadable("what the dots stand for is not understood")
    index, last = patterns.RUNNING.text, _last(t, found.last, is_length=True)
    with t.binding({index: Value(index)}), t.setting(lengths=t.lengths | {index: last if found.first == ONE else ""}):
        value = t.value(found.entry)
    if name == "vector":
        return Value(f"[{as_number(value)} for {index} in {found.first.text}..{last}]", (t.new_size(),))
    return Value(f"{name}({value.code}, {index} = {found.first.text}..{last})", value.shape)


def _support(t: Translation, variable: Printed) -> Kind:
    with t.watching() as seen, t.setting(bound={}, is_random=False):
        name = t.value(variable).code
        seen.clear()
    if name not in t.symbols or t.symbols[name].drawn_from:
        raise Unreadable(f"the range of {as_latex(variable)} is not known")
    t.seen |= t.symbols[name].needs
    if t.symbols[name].is_guessed or t.symbols[name].role == "other":
        t.doubt(f"the range of {as_latex(variable)} is not stated", rf"{as_latex(variable)} \in \mathbb{{R}}")
    return t.symbols[name].kind


def _is_differential(factors: list[Printed], position: int) -> bool:
    """A d before a variable. One that is not upright must come last, or before another."""
    if factors[position] != letter("d") or position + 1 == len(factors):
        return False
    after = factors[position + 2 :]
    is_last = not after or after[0] == letter("d") or after[0].kind == "sign" or after[0].core.is_sign("int")
    is_marked = factors[position].style == "upright" or is_last or position == 0
    return bool(patterns.variable_name(factors[position + 1])) and is_marked


def integral(t: Translation, head: Printed, queue: deque[Printed]) -> Value:
    if head.core.text == "iint":
        queue.appendleft(Printed("sign", "int"))
    factors, depth = list(queue), 0
    for position, factor in enumerate(factors):
        depth += factor.core.is_sign("int") - _is_differential(factors, position)
        if depth < 0:
            break
    else:
        raise Unreadable("the variable of an integral was not found")
    variable, inside = factors[position + 1], factors[:position] if position else factors[2:]
    for _ in range(position + 2 if position else len(factors)):
        queue.popleft()
    while inside and inside[-1].is_sign("*", "times"):
        inside.pop()
    name, (lower, upper) = patterns.variable_name(variable), _limits(head)
    t.last_variable = variable
    shape: Shape = ()
    if lower and upper:
        where = f"{t.number(lower)}..{t.number(upper)}"
    else:
        named = sets.number_set(t, lower) if lower and lower.kind != "sup" else None
        if lower and not named and not lower.core.text.startswith(("cal", "bb", "Theta", "Omega")):
            raise Unreadable("the range of an integral is not understood")
        kind = Kind(named) if named else _support(t, variable)
        where, shape = sets.as_set(kind), kind.shape
        if kind.entry.startswith(sets.WHOLE):
            raise Unreadable("an integral is over a discrete variable")
        if not lower and not variable_for(variable, t.scope, t.model):
            t.doubt("an integral without limits may be an antiderivative")
    with t.binding({name: Value(name, shape)}), t.setting(integrated=t.integrated | {name}):
        code = t.number(row(*inside)) if inside else "1"
    return Value(f"integral({code}, {name} in {where})")


def is_evaluation(printed: Printed) -> bool:
    """[F(x)] from a to b."""
    return printed.kind == "sup" and printed.args[0].kind == "sub" and printed.args[0].args[0].text == "[]"


def between_limits(t: Translation, printed: Printed) -> Value:
    (group, lower), upper = printed.args[0].args, printed.args[1]
    named = [end.args[0] for end in (lower, upper) if end.kind == "relation"]
    variable = named[0] if named else t.last_variable or _last_integrated(t, group)
    name = patterns.variable_name(variable)
    ends = [t.number(end.args[1] if end.kind == "relation" else end) for end in (upper, lower)]
    with t.binding({name: Value(name)}):
        code = t.number(group)
    values = [f"limit{'_above' * (end == '0')}({code}, {name} -> {end})" for end in ends]
    return Value(f"({values[0]} - {values[1]})")


def _last_integrated(t: Translation, group: Printed) -> Printed:
    at = t.scope.at
    for mention in reversed(t.scope.facts.text.mentions[max(0, at.order - _INTEGRAL_REACH) : at.order + 1]):
        rows = [
            list(part.args) for clause in mention.formula.clauses for part in clause.whole.walk() if part.kind == "row"
        ]
        found = {one[k + 1] for one in rows for k in range(len(one)) if _is_differential(one, k)}
        if len(found := found & set(symbols_in(group))) == 1:
            return found.pop()
    raise Unreadable("it does not say which variable the limits of a bracket are for")


def _differentiated(fraction: Printed) -> tuple[tuple[Printed, ...], Printed, int] | None:
    """What is differentiated, by which variable and how often."""
    if fraction.kind != "frac":
        return None
    (top, *inside), bottom = fraction.args[0].factors, fraction.args[1].factors
    if top.core not in (letter("d"), Printed("sign", "partial")) or len(bottom) != 2 or bottom[0] != top.core:
        return None
    if top.kind != "sup":
        return (tuple(inside), bottom[1].bare, 1) if patterns.variable_name(bottom[1].bare) else None
    is_order = bottom[1].kind == "sup" and bottom[1].args[1] == top.args[1] and top.args[1].text in tuple("2345")
    return (tuple(inside), bottom[1].args[0].bare, int(top.args[1].text)) if is_order else None


def is_operator(printed: Printed) -> bool:
    """d/dx, before what it differentiates."""
    found = _differentiated(printed)
    return found is not None and not found[0]


def derivative(t: Translation, fraction: Printed) -> Value | None:
    found = _differentiated(fraction)
    return derivative_of(t, fraction, lambda: t.value(row(*found[0]))) if found and found[0] else None


def derivative_of(t: Translation, fraction: Printed, body: Callable[[], Value]) -> Value:
    found = _differentiated(fraction)
    assert found
    _, variable, order = found
    name, place = patterns.variable_name(variable), t.value(variable)
    with t.binding({name: Value(name, place.shape)}):
        with t.watching() as seen:
            value = body()
        if not name or name not in seen or (place.shape and (value.shape or order > 1)):
            raise Unreadable(f"it does not show how what is differentiated depends on {as_latex(variable)}")
        for other in sorted(seen - t.bound.keys()):
            if t.symbols[other].role in ("other", "point"):
                t.doubt(f"{as_latex(t.symbols[other].printed)} may depend on {as_latex(variable)}")
    if place.shape:
        t.doubt("a derivative by a vector or matrix has several conventions")
        return Value(f"gradient({value.code}, {name} = {place.code})", place.shape)
    return Value(f"derivative({value.code}, {name} = {place.code}, {order})", value.shape)


def over_variable(t: Translation, head: Printed, body: Printed) -> Value:
    """A limit, or the place of a maximum."""
    word, script = head.core.text.replace(" ", ""), head.args[1]
    if word == "lim" and script.text != "->":
        raise Unreadable("a limit is not understood")
    variable = script.args[0] if word == "lim" else script
    if not (name := patterns.variable_name(variable)):
        raise Unreadable(f"{as_latex(script)} is not a variable")
    kind = Kind() if word == "lim" else _support(t, variable)
    clause = f"-> {t.number(script.args[1])}" if word == "lim" else f"in {sets.as_set(kind)}"
    with t.binding({name: Value(name, kind.shape)}):
        code = t.number(body)
    return Value(f"{'limit' if word == 'lim' else word}({code}, {name} {clause})", kind.shape)


def primed(t: Translation, order: int, at: Printed, function: Callable[[Printed], Value]) -> Value:
    """f''(a)"""
    own = f"u{len(t.bound)}"
    with t.watching() as seen, t.setting(bound=dict(t.bound)):
        function(at)  # this gives the argument its set
        seen.clear()
    place = t.number(at)
    with t.binding({own: Value(own)}):
        code = as_number(function(letter(own)))
    return Value(f"derivative({code}, {own} = {place}, {order})")
