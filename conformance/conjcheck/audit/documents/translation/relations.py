"""The two sides of a step, and the sign between them."""

from typing import NamedTuple

from conjcheck.audit.documents.context.facts import Step
from conjcheck.audit.documents.context.families import law_notation, unmistakable_law
from conjcheck.audit.documents.context.vocabulary import DENSITY_LETTERS
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import Printed, Unreadable, as_latex, node, symbol_name
from conjcheck.audit.documents.translation import laws, quantities
from conjcheck.audit.documents.translation.expressions import COMPARISONS, condition
from conjcheck.audit.documents.translation.state import Doubt, Translation, Value


class Sides(NamedTuple):
    code: str
    left: set[str]  # its symbols
    right: set[str]
    left_is_quantity: bool
    right_is_quantity: bool

    @property
    def symbols(self) -> set[str]:
        return self.left | self.right


def is_decimal(printed: Printed) -> bool:
    return "." in (printed.args[0] if printed.kind == "neg" else printed).text and printed.kind in ("number", "neg")


def relation(t: Translation, step: Step, left: Printed, sign: str) -> Sides:
    right = step.right
    if sign == "in":
        with t.watching() as seen:
            code = condition(t, node("relation", left, right, text=sign))
        return Sides(code, seen, seen, t.quantities > 0, False)
    named = unmistakable_law(right)
    is_law = sign == "~" or (sign == "=" and named is not None and not named.point)
    with t.watching() as on_left:
        first = _law(t, left) if is_law else t.value(left)
    asked = t.quantities
    with t.watching() as on_right:
        second = _printed_law(t, right, first) if is_law else t.value(right)
    if not (second.code == "0" and first.shape):
        t.equate(first.shape, second.shape)
    is_circular = step.mood == "restated" and symbol_name(step.earlier[-1]) in t.definitions
    is_repeated = t.definitions_used and asked and first.code in (second.code, t.definitions.get(second.code))
    if is_circular or is_repeated:
        raise Unreadable("it repeats a definition")
    if sign == "propto":
        code = f"{first.code} ∝ {second.code} in {_varying(t, step, on_left | on_right)}"
    elif sign in ("=", "approx") and is_decimal(right) and not (sign == "=" and on_left):
        code = _rounded(t, first.code, second.code)
    elif is_law or sign in COMPARISONS:
        code = f"{first.code} {COMPARISONS.get(sign, '==')} {second.code}"
    else:
        raise Unreadable(
            "an approximation is not checked" if sign == "approx" else "its sign is not one that is checked"
        )
    return Sides(code, on_left, on_right, asked > 0, t.quantities > asked)


def _law(t: Translation, printed: Printed) -> Value:
    code, supports = quantities.law_of(t, printed)
    return Value(code, supports[0].shape)


def _printed_law(t: Translation, printed: Printed, subject: Value) -> Value:
    if not (found := law_notation(printed)):
        raise Unreadable(f"the distribution {as_latex(printed)[:40]} is not one that is known")
    with t.setting(expected_rank=len(subject.shape)):
        law = laws.distribution(t, found._replace(point=()))
    return Value(law.code, law.supports[0].shape)


def _rounded(t: Translation, value: str, printed: str) -> str:
    if t.choose("rounded or cut", (True, False)):
        return f"{value} ~= {printed}"
    t.provisos.append(Doubt("its last digit is cut off, not rounded"))
    return f"abs({value} - {printed}) < 10^(-{len(printed.strip('()').partition('.')[2])})"


def _varying(t: Translation, step: Step, used: set[str]) -> str:
    """The variables in which two sides are proportional: those of the density that the chain starts with."""
    start = step.earlier[-1]
    calls = [patterns.application(node("row", *start.factors[k : k + 2])) for k in range(len(start.factors))]
    call = next((one for one in calls if one and one.head.core.text in (*DENSITY_LETTERS, "L", "calL")), None)
    if call is None:
        raise Unreadable("it does not say in which variable the sides are proportional")

    def names(entries: tuple[Printed, ...]) -> list[str]:
        spelt = [name for one in entries for name in (patterns.variable_name(one), symbol_name(one.core))]
        return [name for name in dict.fromkeys(spelt) if name in used and name in t.symbols]

    own, given = names(call.own), names(call.given)
    unknowns = [name for name in own if not (name in t.variables and t.variables[name].index)]
    is_likelihood = any(name in law.parameters for law in t.scope.laws for name in given)
    options = [own, unknowns, *([given] if is_likelihood or not t.scope.laws else [])]
    if len(own) > 1 and not given:
        options += [[name] for name in own]
    options = [list(one) for one in dict.fromkeys(map(tuple, options)) if one]
    if not options:
        raise Unreadable("it does not say in which variable the sides are proportional")
    chosen = t.choose("proportional in", options)
    if chosen not in (own, unknowns, given):
        t.provisos.append(Doubt(f"the sides are proportional in {chosen[0]} alone"))
    return chosen[0] if len(chosen) == 1 else f"({', '.join(chosen)})"
