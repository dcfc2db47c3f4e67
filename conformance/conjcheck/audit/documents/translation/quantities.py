"""Expectations, moments, probabilities, entropies and divergences."""

from collections.abc import Sequence
from typing import NamedTuple

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.distributions import (
    next_observation_of,
    sample_of,
    stands_for_itself,
    variable_for,
)
from conjcheck.audit.documents.context.facts import Law
from conjcheck.audit.documents.context.families import law_notation, unmistakable_law
from conjcheck.audit.documents.context.vocabulary import DENSITY_LETTERS, LETTER_QUANTITIES, QUANTITIES, word_key
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.patterns import Application
from conjcheck.audit.documents.printed.tree import (
    Printed,
    Unreadable,
    as_latex,
    is_capital,
    names_in,
    node,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation import laws, models
from conjcheck.audit.documents.translation.laws import Distribution
from conjcheck.audit.documents.translation.state import Kind, Translation, Value, tuple_of

_MODEL_LETTERS = ("m", "M", "calM", "H", "I")
_DATA_LETTERS = ("D", "calD", "data")


class Given(NamedTuple):
    """What stands after the bar."""

    model: str = ""
    variables: tuple[Law, ...] = ()
    values: dict[str, Value] = {}
    events: tuple[Printed, ...] = ()
    names_model: bool = False  # as in p(y | m)


def given_by(t: Translation, entries: Sequence[Printed]) -> Given:
    named = {law.model for law in t.scope.laws} - {""}
    model = next((symbol_name(entry) for entry in entries if symbol_name(entry) in named), t.model)
    variables, values, events = [], {}, []
    if len(entries) > 2 and (vector := patterns.whole_vector(node("list", *entries, text=","))):
        entries = [vector[0]]
    with t.setting(model=model):
        for entry in entries:
            subject = entry.args[0] if entry.text == "=" else (sample_of(entry) or (entry,))[0]
            name, variable = patterns.variable_name(subject), variable_for(subject, t.scope, model)
            is_parameter = any(name.removesuffix("_sq") in law.parameters for law in t.scope.laws)
            if (
                entry.text == "="
                and variable
                and variable_for(entry.args[1], t.scope, model) == variable
                and stands_for_itself(variable, t.scope, model)
            ):
                pass  # Y = y is just the observed Y
            elif entry.text == "=" and (variable or is_parameter):
                with t.setting(is_random=False):
                    values[variable or name] = t.value(entry.args[1])
            elif entry.kind == "relation":
                events.append(entry)
            if variable and not (is_parameter and variable != name):
                variables.append(laws.law_for(t, variable))
            elif entry.text in _DATA_LETTERS:
                variables += models.data_laws(t)
            elif not (is_parameter or name in named or entry.kind == "relation" or entry.text in _MODEL_LETTERS):
                if not t.scope.defined(name):
                    raise Unreadable(f"the condition {as_latex(entry)[:40]} is not part of the model")
                t.doubt(f"the condition {as_latex(entry)[:40]} was left out")
    names_model = any(entry.text in _MODEL_LETTERS for entry in entries)
    return Given(model, tuple(dict.fromkeys(variables)), values, tuple(events), names_model)


class Subject(NamedTuple):
    """What a quantity is taken of: the arguments of its call, and the shapes of the formulas among them."""

    formulas: list[Value]
    tail: str = ""  # conditions and clauses
    plain: Distribution | None = None  # where it is just one variable

    def call(self, name: str, *more: str) -> str:
        if self.plain:
            return f"{'mean' if name == 'E' else name}({', '.join([self.plain.code, *more])})"
        return f"{name}({', '.join([*(value.code for value in self.formulas), *more])}{self.tail})"

    @property
    def distribution(self) -> str:
        return self.plain.code if self.plain else self.call("distribution")


def subject(t: Translation, formulas: Sequence[Printed], given: Given) -> Subject:
    with t.binding(given.values), t.watching() as seen, t.setting(model=given.model or t.model, is_random=True):
        printed = frozenset(name for one in (*formulas, *given.events) for name in names_in(one))
        with t.setting(beside=printed):
            values = [t.value(formula) for formula in formulas]
            events = [t.number(event) for event in given.events]
        random = list(dict.fromkeys(t.variables[name] for name in sorted(seen - t.bound.keys()) if name in t.variables))
        _refuse_unknown_variables(t, seen)
        random = [law for law in random if law not in given.variables]
        if not random:
            return Subject(values, " | nothing")
        later = [law for law in given.variables if any(models.descends(t, law, other) for other in random)]
        is_joined = any(
            len(law.variables) > 1 and law in random
            for law in map(t.variables.get, seen)
            if law and law in given.variables
        )
        if later or is_joined or any(law.index for law in random) or any(law.is_stacked for law in given.variables):
            return _in_model(t, values, random, given, events, seen)
        clauses: dict[Law, Distribution] = {}
        for law in random:
            _add_clause(t, law, clauses, given)
        models.require_independence(t, list(clauses))
        seen.difference_update(name for law in clauses for name in (*law.names, laws.name_of(law)))
    is_plain = len(clauses) == 1 and not events and [value.code for value in values] == [laws.name_of(random[0])]
    tail = f" | {' and '.join(events)}" if events else ""
    tail += "".join(f", {laws.name_of(law)} ~ {found.code}" for law, found in clauses.items())
    return Subject(values, tail, clauses[random[0]] if is_plain else None)


def _refuse_unknown_variables(t: Translation, seen: set[str]) -> None:
    """A symbol inside an expectation is a constant only if nothing suggests that it is random."""
    for known in (t.symbols[name] for name in sorted(seen - t.bound.keys()) if name in t.symbols):
        words = " ".join(found.words for found in t.scope.described(known.printed))
        looks_random = (is_capital(known.printed) and not known.kind.shape) or known.printed.core.text in tuple("xyz")
        if known.role == "other" and (looks_random or "random" in words or "epsilon" in known.printed.core.text):
            spelt = as_latex(known.printed)
            raise Unreadable(f"{spelt} has no distribution here", rf"{spelt} \sim ...")


def _add_clause(t: Translation, law: Law, clauses: dict[Law, Distribution], given: Given) -> None:
    if law in clauses:
        return
    found = laws.of_law(t, law)
    for parent in models.parents_of(t, found):
        if parent not in given.variables and t.choose(("averaged over", parent), (True, False)):
            _add_clause(t, parent, clauses, given)
    if not given.variables and any(models.descends(t, other, law) for other in t.scope.laws if other is not law):
        is_leaf = any(models.descends(t, other, law) for other in t.variables.values() if other is not law)
        if not is_leaf and "posterior" in t.scope.section_words and "prior" not in t.scope.at.before[-60:]:
            t.doubt(f"the expectation may be over the posterior of {as_latex(law.variables[0])}")
    models.used(t, law)
    clauses[law] = found


def _in_model(
    t: Translation, values: list[Value], random: list[Law], given: Given, events: list[str], seen: set[str]
) -> Subject:
    if given.values or any(law.is_stacked for law in given.variables):
        raise Unreadable("a condition on the value of a variable is not read here")
    held = [law for law in given.variables if not any(models.descends(t, law, other) for other in random)]
    for law in (*random, *(law for law in given.variables if law not in held)):
        models.add_line(t, law, frozenset(held))
    models.require_independence(t, random)
    seen.difference_update(name for law in random for name in law.names)
    conditions = [name for law in given.variables if law not in held for name in law.names]
    return Subject(values, models.under(t, [*conditions, *events]))


def law_of(t: Translation, printed: Printed, given: Sequence[Printed] = ()) -> tuple[str, tuple[Kind, ...]]:
    """A distribution and its supports, from its notation, its name, its density or a variable that has it."""
    if found := unmistakable_law(printed):
        t.quantities += 1
        return laws.distribution(t, found._replace(point=()))[:2]
    call = patterns.application(printed)
    head = call.head if call else printed
    name = symbol_name(head)
    defined = [one.body for one in t.scope.defined(name) if t.scope.in_section(one) and not t.scope.is_later(one)]
    if defined and unmistakable_law(defined[0]) and not call:
        return law_of(t, defined[0])
    named = [law for law in t.scope.laws if law.model and law.model in (name, name[:1].upper() + name[1:])]
    if named and len({law.names[0] for law in named}) == 1 and not (call and call.given):
        models.used(t, named[0])
        return laws.of_law(t, named[0])[:2]
    if call and head.text in DENSITY_LETTERS[:-1]:
        return variables_law(t, call.own, given_by(t, call.given))
    entries = printed.bare.entries("|")
    return variables_law(t, entries[0].entries(), given_by(t, [*given, *(entries[1].entries() if entries[1:] else ())]))


def variables_law(t: Translation, own: Sequence[Printed], given: Given) -> tuple[str, tuple[Kind, ...]]:
    with t.setting(model=given.model):
        if len(own) == 1 and (data := next_observation_of(own[0], t.scope)) and given.variables:
            law = laws.law_for(t, data)
            models.observe(t, [law])
            return f"predictive({data}{models.under(t, [])})", laws.of_law(t, law).supports
        names = [variable_for(one, t.scope, t.model) for one in own]
        wanted = list(dict.fromkeys(laws.law_for(t, name) for name in names if name))
        data_laws = [law for law in given.variables if any(models.descends(t, law, other) for other in wanted)]
        if all(names) and (data_laws or (len(wanted) > 1 and not any(law.is_stacked for law in wanted))):
            return _conditional(t, names, data_laws, given)
        if all(names) and len(wanted) == 1 and names == wanted[0].names and len(names) > 1:
            models.used(t, wanted[0])
            return laws.of_law(t, wanted[0])[:2]
        if len(own) > 1:
            raise Unreadable("a joint distribution of these variables is not read")
        if len(wanted) == 1 and wanted[0].index and not given.variables:
            t.doubt(f"{as_latex(own[0])} may be one observation or all of them")
        found = subject(t, own, given)
    if found.tail == " | nothing":
        raise Unreadable(f"{as_latex(own[0])[:40]} has no distribution here", rf"{as_latex(own[0])[:40]} \sim ...")
    return found.distribution, found.plain.supports if found.plain else (Kind("real", found.formulas[0].shape),)


def _conditional(t: Translation, names: list[str], data: list[Law], given: Given) -> tuple[str, tuple[Kind, ...]]:
    if given.values or given.events:
        raise Unreadable("a condition on the value of a variable is not read here")
    if not t.model and (owners := {laws.law_for(t, name).model for name in names} - {""}):
        with t.setting(model=min(owners)):
            return _conditional(t, names, [laws.law_for(t, law.names[0]) for law in data], given)
    if data:
        models.observe(t, data)
    supports = []
    for name in names:
        law = laws.law_for(t, name)
        models.add_line(t, law)
        supports.append(t.symbols[name].kind)
    conditions = [name for law in given.variables if law not in data for name in law.names if name not in names]
    return f"{'posterior' if data else 'prior'}({', '.join(names)}{models.under(t, conditions)})", tuple(supports)


def expectation(t: Translation, inside: Printed, script: Printed | None, name: str = "E") -> Value:
    """E[f], or a moment of that kind. The subscript says what it is over."""
    call = patterns.applied(inside, node("group", inside))
    conditions, model = list(call.given), ""
    if script and (over := _over_notation(t, call.own, script, name)):
        return over
    if script:
        density = patterns.application(script)
        head = symbol_name(density.head if density else script)
        model = next((law.model for law in t.scope.laws if law.model and law.model.lower() == head.lower()), "")
        own = density.own if density else script.entries("|")[0].entries()
        conditions += density.given if density else script.entries("|")[1:]
        if not model and (
            (density and head not in DENSITY_LETTERS[:-1]) or not all(variable_for(one, t.scope) for one in own)
        ):
            if not (patterns.variable_name(script) and any(script in law.arguments for law in t.scope.laws)):
                raise Unreadable(f"the distribution {as_latex(script)[:40]} is not defined")
        elif not model:
            over_these = {variable_for(one, t.scope) for one in own}
            others = [one for law in t.scope.laws if t.scope.in_section(law) for one in law.variables]
            conditions += [
                one
                for one in others
                if patterns.variable_name(one) not in over_these and _is_held(t, one, over_these, conditions)
            ]
    with t.setting(model=model or t.model):
        given = given_by(t, conditions)
        if len(call.own) == 1 and next_observation_of(call.own[0], t.scope) and given.variables:
            code, supports = variables_law(t, call.own, given)
            return Value(f"{'mean' if name == 'E' else name}({code})", supports[0].shape * (1 + (name == "Var")))
        entries = call.own[0].bare.entries() if len(call.own) == 1 else call.own
        if len(entries) > 1 and name == "E" and not call.given:
            return tuple_of([expectation(t, entry, script) for entry in entries])
        found = subject(t, call.own, given)
    shapes = [value.shape for value in found.formulas]
    if len(shapes) > 1 + (name in ("Cov", "Corr")) or (name != "E" and any(len(shape) > 1 for shape in shapes)):
        raise Unreadable(f"{name} is not read with these arguments")
    if found.tail == " | nothing":
        if name != "E" or not t.scope.laws or any(t.symbols[one].role == "other" for one in t.seen & t.symbols.keys()):
            raise Unreadable(f"nothing in {as_latex(inside)[:40]} has a distribution here", r"X \sim ...")
        return found.formulas[0]
    if name == "E":
        return Value(found.call("E"), shapes[0])
    if name in ("Var", "Cov") and len(shapes) == 1:
        name = "covariance" if shapes[0] else "variance"
    elif name not in ("Cov", "Corr", "mode") and shapes[0]:
        raise Unreadable(f"the {name} of a vector is not read")
    shape = shapes[0] if name == "mode" else (*shapes[0], *shapes[-1])
    return Value(found.call({"Cov": "covariance", "Corr": "correlation"}.get(name, name)), shape)


def _is_held(t: Translation, variable: Printed, over: set[str], conditions: list[Printed]) -> bool:
    """Whether an expectation over some variables leaves this one at its value. Data are held only if they are given."""
    law = laws.law_for(t, patterns.variable_name(variable))
    return variable not in conditions and not any(models.descends(t, law, laws.law_for(t, name)) for name in over)


def _over_notation(t: Translation, own: tuple[Printed, ...], script: Printed, name: str) -> Value | None:
    """A subscript such as x ~ N(0, 1), or just N(0, 1) where the variable is x."""
    printed = script.args[1] if script.text == "~" else script
    if not (found := law_notation(printed)) or len(own) != 1:
        return None
    random = [one for one in symbols_in(own[0]) if (law := t.scope.law(symbol_name(one))) and not law.index]
    variable = script.args[0] if script.text == "~" else random[0] if len(set(random)) == 1 else Printed("letter", "x")
    word = symbol_name(found.point[0] if found.point else variable)
    over = laws.distribution(t, found._replace(point=()))
    t.quantities += 1
    with t.binding({word: Value(word, over.supports[0].shape)}):
        with t.watching() as seen:
            value = t.value(own[0])
        if word not in seen or any(not t.variables[one].index for one in seen & t.variables.keys() - {word}):
            raise Unreadable("it is not clear which variable an expectation is over")
    return Value(f"{name}({value.code}, {word} ~ {over.code})", value.shape)


def _in_units(t: Translation, nats: str, may_be_bits: bool) -> Value:
    """An entropy is in nats or in bits, as the text says or else as the formula needs."""
    for words in (t.scope.at.words, t.scope.section_words):
        if bool(cues.BITS.search(words)) != bool(cues.NATS.search(words)):
            may_be_bits = bool(cues.BITS.search(words))
            break
    in_bits = may_be_bits and t.choose("unit of information", (False, True))
    if may_be_bits:
        t.conventions["unit of information"] = ("bits" if in_bits else "nats", None)
    return Value(f"({nats}/log(2))" if in_bits else nats)


def applied(t: Translation, call: Application, inside: Printed) -> Value | None:
    head = call.head
    script = head.args[1] if head.kind == "sub" else None
    core = head.args[0] if script else head
    key = word_key(core)
    name = QUANTITIES.get(key) or (LETTER_QUANTITIES.get(key) if core.kind == "letter" else None)
    is_event = all(one.kind == "relation" for one in call.own)
    if is_event and (name == "P" or key in ("P", "p")) and not script and any(one.text != "=" for one in call.own):
        found = subject(t, [node("relation", *one.args, text=one.text) for one in call.own], given_by(t, call.given))
        if found.tail == " | nothing":
            raise Unreadable(f"nothing in {as_latex(inside)[:40]} has a distribution here", r"X \sim ...")
        return Value(found.call("P"))
    if name is None or name == "P":
        return None
    has_base_two = any(
        part.kind == "sub" and part.args[0].text == "log" for c in t.scope.at.formula.clauses for part in c.whole.walk()
    )
    if name == "kl":
        sides = inside.entries("||") if inside.text == "||" else inside.entries()
        if len(sides) != 2 or (script and symbol_name(script).lower() != "kl"):
            return None
        return _in_units(t, f"kl({law_of(t, sides[0])[0]}, {law_of(t, sides[1])[0]})", has_base_two)
    if name == "log_evidence":
        return evidence(t, inside)
    if name == "entropy" and not script:
        if call.given and not given_by(t, call.given).model:
            raise Unreadable("a conditional entropy is not read")
        return _in_units(t, f"entropy({law_of(t, inside)[0]})", has_base_two)
    if name == "information":
        pair = (*call.own, *call.given)
        if len(pair) != 2 or script or inside.text == "|":
            return None
        parts = [f"entropy({variables_law(t, own, Given(t.model))[0]})" for own in (pair[:1], pair[1:], pair)]
        return _in_units(t, "({} + {} - {})".format(*parts), has_base_two)
    if name == "entropy":
        return None
    if unmistakable_law(inside):
        return Value(f"{'mean' if name == 'E' else name}({law_of(t, inside)[0]})")
    value = expectation(t, inside, script, name)
    if name == "kurtosis" and not cues.EXCESS.search(t.scope.at.words):
        is_excess = t.choose("kurtosis", (False, True))
        t.conventions["kurtosis"] = ("excess" if is_excess else "fourth standardised moment", None)
        return value if is_excess else Value(f"({value.code} + 3)")
    return value


def evidence(t: Translation, model: Printed) -> Value:
    """The logarithm of the probability of the data, under a model."""
    name = symbol_name(model) if any(law.model == symbol_name(model) for law in t.scope.laws) else ""
    if not name and (model.text not in _MODEL_LETTERS or any(law.model for law in t.scope.laws)) and not t.model:
        raise Unreadable(f"the model {as_latex(model)[:40]} is not defined", rf"{as_latex(model)[:40]}: y \sim ...")
    with t.setting(model=name or t.model):
        models.observe(t, models.data_laws(t))
        return Value(f"log_evidence({t.model})" if t.model else "log_evidence")
