"""Shapes that recur in printed formulas: applications, lists with dots, and equations solved for a symbol."""

from dataclasses import replace
from typing import NamedTuple

from conjcheck.audit.documents.printed.tree import (
    DOTS,
    MINUS_ONE,
    ONE,
    TWO,
    Printed,
    bracketed,
    letter,
    names_in,
    node,
    symbol_name,
)

RUNNING = letter("idx")  # the index of a list that is written with dots


class Application(NamedTuple):
    """f(a, b | c), or f(a, b; c)."""

    head: Printed
    own: tuple[Printed, ...]
    given: tuple[Printed, ...] = ()


class Progression(NamedTuple):
    """The entries of x_1, ..., x_n: `entry` is in terms of RUNNING."""

    entry: Printed
    first: Printed
    last: Printed


def is_arguments(printed: Printed) -> bool:
    return printed.kind == "group" and printed.text in ("()", "[]", "{}")


def applied(head: Printed, group: Printed) -> Application:
    inside = group.args[0]
    parts = [part for half in inside.entries("|") for part in half.entries(";")]
    return Application(head, parts[0].entries(), tuple(entry for part in parts[1:] for entry in part.entries()))


def application(printed: Printed) -> Application | None:
    factors = printed.factors
    is_applied = len(factors) == 2 and symbol_name(factors[0]) and is_arguments(factors[1])
    return applied(*factors) if is_applied else None


def free_standing(printed: Printed) -> set[str]:
    """The names of the symbols that are not always followed by round brackets, and so are no functions."""
    if symbol_name(printed):
        return names_in(printed)
    following = [*printed.args[1:], None] if printed.kind == "row" else [None] * len(printed.args)
    return {
        name
        for part, after in zip(printed.args, following, strict=True)
        if not (symbol_name(part) and after and after.core.text == "()")
        for name in free_standing(part)
    }


def is_transposed(printed: Printed) -> bool:
    if printed.kind != "sup":
        return False
    script = printed.args[1]
    return script.is_sign("top") or script == letter("T") or (script == letter("t") and script.style == "upright")


def listed(printed: Printed) -> tuple[Printed, ...]:
    """The entries of [a, b], of its transpose, of a column or of a bare list. Otherwise nothing."""
    if is_transposed(printed):
        return listed(printed.args[0])
    if printed.kind == "group" and printed.text in ("()", "[]", "{}"):
        return listed(printed.args[0])
    if printed.kind == "matrix":
        rows = printed.args
        is_column = all(len(cells.args) == 1 for cells in rows)
        return tuple(cells.args[0] for cells in rows) if is_column else rows[0].args if len(rows) == 1 else ()
    return printed.args if printed.kind == "list" and printed.text == "," else ()


def progression(entries: tuple[Printed, ...]) -> Progression | None:
    """Entries that count up by one, with dots before the last."""
    if len(entries) < 3 or entries[-2] != DOTS or DOTS in entries[:-2]:
        return None
    ends: set[tuple[Printed, Printed]] = set()
    entry = _generalised(entries[0], entries[-1], ends)
    if len(ends) != 1 or (first := next(iter(ends))[0]).kind != "number" or not first.text.isdigit():
        return None
    counted = (entry.replaced(RUNNING, replace(first, text=str(int(first.text[:9]) + k))) for k in range(len(entries)))
    if any(shown != expected for shown, expected in zip(entries[:-2], counted, strict=False)):
        return None
    return Progression(entry, *next(iter(ends)))


def _generalised(first: Printed, last: Printed, ends: set[tuple[Printed, Printed]]) -> Printed:
    if first == last:
        return first
    if first.kind == "number" and last.kind == "row" and len(first.text) == len(last.args) == 2:
        first = node("row", *(replace(first, text=digit) for digit in first.text))  # a_{01}, ..., a_{0k}
    if (first.kind, first.text, len(first.args)) == (last.kind, last.text, len(last.args)) and first.args:
        return replace(first, args=tuple(_generalised(a, b, ends) for a, b in zip(first.args, last.args, strict=True)))
    ends.add((first, last))
    return RUNNING


def without_index(entry: Printed, index: Printed) -> Printed | None:
    """The vector of which x_i or a_{0i} is an entry."""
    if entry.kind != "sub" or not symbol_name(entry.args[0]):
        return None
    base, script = entry.args
    *name, last = script.args if script.kind in ("row", "list") else (script,)
    if last != index:
        return None
    return node("sub", base, name[0] if len(name) == 1 else node("row", *name)) if name else base


def whole_vector(printed: Printed) -> tuple[Printed, Printed] | None:
    """The vector x and its length n, from x_1, ..., x_n or x_{1:n}."""
    if printed.kind == "sub" and printed.args[1].text == ":" and symbol_name(printed):
        return printed.args[0], printed.args[1].args[1]
    found = progression(listed(printed))
    vector = without_index(found.entry, RUNNING) if found and found.first == ONE else None
    return (vector, found.last) if found and vector else None


def variable_name(printed: Printed) -> str:
    """A symbol's name. A square such as σ² may be a variable of its own."""
    if printed.kind == "sup" and printed.args[1] == TWO and (name := symbol_name(printed.args[0])):
        return f"{name}_sq"
    return symbol_name(printed)


def reciprocal(printed: Printed) -> Printed | None:
    """The x of 1/x, in any of its spellings."""
    if printed.kind == "frac" and printed.args[0] == ONE:
        return printed.args[1]
    if printed.kind == "row" and len(printed.args) == 3 and printed.args[0] == ONE and printed.args[1].is_sign("/"):
        return printed.args[2]
    if printed.kind == "sup" and printed.args[1] == node("neg", TWO):
        return node("sup", printed.args[0], TWO)
    return printed.args[0] if printed.kind == "sup" and printed.args[1] == MINUS_ONE else None


def solved(left: Printed, right: Printed) -> tuple[Printed, Printed] | None:
    """A symbol and its value, from an equation such as x = f, 1/x = f or c X = f."""
    if variable_name(left):
        return left, right
    if (inner := reciprocal(left)) and variable_name(inner):
        return inner, node("sup", bracketed(right), MINUS_ONE)
    factors = left.factors
    if len(factors) == 2 and all(map(variable_name, factors)) and symbol_name(factors[1]) not in names_in(right):
        return factors[1], node("frac", right, factors[0])
    return None
