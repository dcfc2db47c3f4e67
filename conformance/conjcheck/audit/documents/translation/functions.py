"""A name before brackets: the author's own function, a special function, a quantity, or just a factor."""

import re

from conjcheck.audit.documents.context import vocabulary
from conjcheck.audit.documents.context.distributions import variable_for
from conjcheck.audit.documents.context.facts import CLAIM, Definition
from conjcheck.audit.documents.context.vocabulary import FUNCTIONS, LETTER_FUNCTIONS, word_key
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.patterns import Application
from conjcheck.audit.documents.printed.tree import (
    MINUS_ONE,
    TWO,
    Printed,
    Unreadable,
    as_latex,
    bracketed,
    names_in,
    symbol_name,
)
from conjcheck.audit.documents.translation import calculus, densities, quantities, sets, symbols
from conjcheck.audit.documents.translation.state import Doubt, Translation, Value, as_number, square

_INVERSES = {
    **{"erf": "erfinv", "erfc": "erfcinv", "normal_cdf": "normal_quantile", "logit": "logistic"},
    **{"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh"},
    **{"I": "betaincinv", "lower_gamma": "gammaincinv"},
}
_BY_LETTER = {"I": "I", "gamma": "lower_gamma"}  # letters that are functions only with certain arguments
_OF_POSITIVES = ("log", "gamma", "digamma", "trigamma", "beta", "sqrt")
_OF_MATRICES = ("det", "trace", "etr", "vec", "diag")
_USUAL_FUNCTIONS = ("f", "g", "h", "F", "G", "L", "calL", "ell", "T", "A", "Z", "phi", "varphi")


def _own(t: Translation, head: Printed) -> list[Definition]:
    name = symbol_name(head)
    found = t.scope.defined(name, t.model, function=True) if name not in (*t.open, *t.bound) else []
    if head.text == "Gamma":  # only its incomplete form is ever the author's own
        found = [one for one in found if len(one.parameters or ()) > 1]
    if head.text in LETTER_FUNCTIONS:
        found = [one for one in found if not t.scope.is_later(one)]
    return [one for one in found if t.scope.in_section(one) or not t.scope.laws or head.kind != "letter"]


def is_function(t: Translation, head: Printed, group: Printed) -> bool:
    """Whether brackets after a name hold its arguments, and not a second factor."""
    core, inside = head.core, group.args[0]
    if core.kind == "word":
        return not symbols.has_meaning(t, symbol_name(head))
    is_power = head.kind == "sup" and head.args[1] not in (MINUS_ONE, TWO)
    if core.kind != "letter" or head.kind == "factorial" or is_power:
        return False
    inner = head.args[0] if head.kind == "sup" else head
    name = symbol_name(inner)
    is_listed = inside.kind in ("list", "relation") and group.text == "()"
    if _own(t, head) or _own(t, _unprimed(inner)[0]) or (is_listed and head.kind != "sup") or core.style == "upright":
        return core.text not in ("e", "d")
    is_at_variable = variable_for(inside, t.scope, t.model) or variable_for(inside.core, t.scope, t.model)
    if core.text in vocabulary.DENSITY_LETTERS and head.kind != "sup" and is_at_variable:
        return True
    if symbols.has_meaning(t, name) or name in t.hints or name in ("pi", "e"):
        if symbol_name(inside) and head.kind != "sup" and group.text == "()":
            t.doubt(f"{as_latex(head)}({as_latex(inside)}) was read as a product")
        return False
    if core.text in (*LETTER_FUNCTIONS, *vocabulary.QUANTITIES, "E") or (
        head.kind == "sub" and _is_of_variable(t, head)
    ):
        return True
    stands_alone = any(
        factor == inner and not (after and patterns.is_arguments(after.args[0] if after.kind == "sup" else after))
        for clause in t.scope.at.formula.clauses
        for side in clause.sides
        for part in side.walk()
        for whole in (part.args if part.kind != "row" else (part,))
        for factor, after in zip(whole.factors, [*whole.factors[1:], None], strict=True)
    )
    if stands_alone or (head.kind == "sup" and head.args[1] != MINUS_ONE):
        return False
    if inside.kind == "sum" and core.text not in (*_USUAL_FUNCTIONS, *vocabulary.CURVES):
        t.doubt(f"{as_latex(head)} was read as a factor, but may be a function", rf"{as_latex(head)} \in \mathbb{{R}}")
        return False
    return True


def _is_of_variable(t: Translation, head: Printed) -> bool:
    return bool(variable_for(head.args[1], t.scope, t.model))


def _unprimed(head: Printed) -> tuple[Printed, int]:
    order = 0
    while head.kind == "prime":
        head, order = head.args[0], order + 1
    if head.kind == "tag" and head.args[1].text in tuple("1234") and head.core.text in ("psi", "M", "G"):
        return head.args[0], int(head.args[1].text)
    return head, order


def applied(t: Translation, head: Printed, group: Printed) -> Value:
    call = patterns.applied(head, group)
    count = len(call.own) + len(call.given)
    if definitions := [one for one in _own(t, head) if len(one.parameters or ()) == count]:
        return _written_out(t, symbols.chosen_definition(t, definitions), call)
    plain, order = _unprimed(head)
    if order and len(call.own) == 1 and not call.given:
        if plain.core.text == "psi" and not _own(t, plain):
            return Value(f"polygamma({order}, {t.number(call.own[0])})")
        return calculus.primed(t, order, call.own[0], lambda at: applied(t, plain, bracketed(at)))
    if head.kind == "sup" and head.args[1] != MINUS_ONE and head.args[1].kind == "number":
        return Value(f"({as_number(applied(t, head.args[0], group))}^{head.args[1].text})")
    value = _special(t, call) or quantities.applied(t, call, group.args[0]) or densities.applied(t, call)
    if value is None:
        spelt = f"{as_latex(head)}({as_latex(group.args[0])[:40]})"
        raise Unreadable(f"{spelt} is not defined", f"{spelt} := ...")
    return value


def _written_out(t: Translation, definition: Definition, call: Application) -> Value:
    parameters, arguments = definition.parameters or (), (*call.own, *call.given)
    pairs = [(own, given) for own, given in zip(parameters, arguments, strict=True) if own != given]
    if any(patterns.variable_name(own) not in names_in(definition.body) for own, _ in pairs):
        t.doubt(f"the definition of {as_latex(call.head)} does not show how it depends on its arguments")
    models = {law.model for law in t.scope.laws}
    named = [symbol_name(given) for _, given in pairs if symbol_name(given) in models - {""}]
    with t.watching() as outer:
        values = {patterns.variable_name(own): t.value(given) for own, given in pairs if not named}
    with t.binding(values), t.setting(open=(*t.open, definition.name), model=named[0] if named else t.model):
        value = t.value(definition.body)
    t.seen |= outer
    return value


def _special(t: Translation, call: Application) -> Value | None:
    head, arguments = call.head, (*call.own, *call.given)
    is_inverse = head.kind == "sup" and head.args[1] == MINUS_ONE
    head = head.args[0] if is_inverse else head
    script = head.args[1] if head.kind == "sub" else None
    core = head.args[0] if script else head
    key = word_key(core)
    name = FUNCTIONS.get(key) if core.kind == "word" else LETTER_FUNCTIONS.get(key) if core.kind == "letter" else None
    if len(arguments) == 1 and arguments[0].kind == "relation" and (name == "indicator" or key in ("I", "1")):
        return Value(f"indicator({t.number(arguments[0])})")
    if name in _OF_MATRICES and len(arguments) == 1 and not is_inverse and not script:
        return _of_matrix(t, name, t.value(arguments[0]))
    if name is None and key not in _BY_LETTER:
        return None
    if any(argument.kind == "relation" for argument in arguments) or (key == "I" and not script):
        return None
    if name in ("min", "max") and len(arguments) == 1 and not script:
        if not (value := t.value(arguments[0])).shape:
            raise Unreadable(f"it does not say what the {name}imum is over")
        return Value(f"{name}({value.code})")
    codes = [t.number(argument) for argument in arguments]
    for argument in arguments if name in _OF_POSITIVES else ():
        sets.refine(t, argument, "positive")
    if core.kind == "letter" and not vocabulary.is_usual_function(key, t.scope):
        t.doubt(f"{as_latex(core)} was read as the function {name}", f"{as_latex(core)}(x) := ...")
    name = "ln" if key == "ln" and not script else name or _BY_LETTER[key]
    code = _of_numbers(t, _INVERSES.get(name, "") if is_inverse else name, script, codes)
    return Value(code) if code else None


def _of_numbers(t: Translation, name: str, script: Printed | None, codes: list[str]) -> str:
    first, rest = codes[0], codes[1:]
    match name, len(codes), script:
        case "ln", 1, None:
            return f"log({first})"
        case "log", 1, None:
            return _logarithm(t, first)
        case "log", 1, Printed() as base:
            if symbols.has_meaning(t, symbol_name(base)):
                t.doubt(f"the base {as_latex(base)} of a logarithm may not be the {as_latex(base)} of the model", CLAIM)
            return f"(log({first})/log({t.number(base)}))"
        case "gamma" | "digamma", 1, Printed() as dimension:
            return f"multi{name}({first}, {sets.size(t, dimension)})"
        case "gamma", 1, None:
            return f"Γ({first})"
        case "gamma", 2, None:
            return f"{_incomplete(t, 'upper_gamma', 'gammaincc', 'gammainc', 'lower_gamma')}({first}, {rest[0]})"
        case "lower_gamma", 2, None:
            return f"{_incomplete(t, 'lower_gamma', 'gammainc')}({first}, {rest[0]})"
        case "beta", 3, None:
            places = t.choose("order of an incomplete beta function", ([*rest, first], codes))
            return f"{_incomplete(t, 'incomplete_beta', 'betainc')}({', '.join(places)})"
        case "beta" | "I", 2, Printed() as end:
            return f"{'betainc' if name == 'I' else 'incomplete_beta'}({first}, {rest[0]}, {t.number(end)})"
        case "betaincinv", 2, Printed() as share:
            return f"betaincinv({first}, {rest[0]}, {t.number(share)})"
        case "gammaincinv", 2, None:
            return f"gammaincinv({first}, {rest[0]}/Γ({first}))"
        case "I", 1, Printed() as order:
            return f"bessel_i({t.number(order)}, {first})"
        case "normal_pdf", 1, None:
            return f"pdf(Normal(mean=0, sd=1), {first})"
        case "normal_cdf", 1, Printed(kind="list", args=(mean, spread)):
            return f"normal_cdf(({first} - {t.number(mean)})/{t.number(spread)})"
        case ("beta", 2, None) | ("min" | "max", _, None):
            return f"{name}({', '.join(codes)})"
        case _, 1, None if name not in ("", "beta", "indicator", "lower_gamma", "gammaincinv"):
            return f"{name}({first})"
    return ""


def _incomplete(t: Translation, usual: str, *others: str) -> str:
    """Texts differ on which tail an incomplete function is, and on whether it is divided by the whole."""
    name = t.choose(usual, (usual, *others))
    if name != usual:
        t.provisos.append(Doubt(f"the incomplete function is {name}, not {usual}", "its definition, with :="))
    return name


def _logarithm(t: Translation, code: str) -> str:
    """A logarithm is natural, but a text that speaks of another base may mean that."""
    words = t.scope.section_words
    if re.search(r"\b(bits?|base|decibels?)\b", words) or re.fullmatch("10+|4|8|16|32|64|256|1024", code):
        base = t.choose("base of the logarithm", ("", "2", "10"))
        if base:
            t.provisos.append(Doubt(f"logarithms are to base {base}", rf"\log(x) := \log_{{{base}}}(x)"))
        return f"log{base}({code})"
    return f"log({code})"


def _of_matrix(t: Translation, name: str, value: Value) -> Value:
    if name == "vec" and len(value.shape) == 2:
        return Value(f"vec({value.code})", (t.new_size(),))
    if name == "diag" and len(value.shape) == 1:
        return Value(f"diag({value.code})", value.shape * 2)
    if name == "diag":
        t.doubt("diag of a matrix may be a vector or a matrix")
        return Value(f"diag({square(t, value).code})", value.shape[:1])
    if not value.shape and name == "trace":
        if any(t.symbols[one].is_guessed for one in t.seen & t.symbols.keys()):
            raise Unreadable("the shapes of the symbols under a trace are not known", r"A \in \mathbb{R}^{n \times n}")
        return value
    code = square(t, value).code
    return Value(f"exp(trace({code}))" if name == "etr" else f"{name}({code})")
