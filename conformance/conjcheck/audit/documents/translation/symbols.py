"""What a symbol stands for: a bound variable, a definition, an entry of a vector, or any value in some set."""

import re

from conjcheck.audit.documents.context.distributions import DATA_INDICES, stands_for_itself, variable_for
from conjcheck.audit.documents.context.facts import Definition
from conjcheck.audit.documents.context.vocabulary import BAYES_FACTORS, estimate_of
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import (
    MINUS_ONE,
    Printed,
    Unreadable,
    as_latex,
    is_capital,
    letters_in,
    names_in,
    node,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation import laws, sets
from conjcheck.audit.documents.translation.state import Doubt, Kind, Symbol, Translation, Value

_MOST_DEFINITIONS = 3  # of one symbol, that are tried
_FREE_INDICES = ("i", "j")
_IDENTITY = re.compile(r"(I|bbI)(_?[a-zA-Z0-9]+)?")


def has_meaning(t: Translation, name: str) -> bool:
    """Whether the text has introduced a symbol."""
    return (
        name in t.bound
        or name in t.symbols
        or name in t.scope.facts.declared
        or bool(definitions_of(t, name))
        or any(name in (*law.names, *law.parameters) for law in t.scope.laws)
    )


def is_variable_itself(t: Translation, name: str) -> bool:
    """Whether a square such as σ² has its own distribution, definition or integral."""
    return bool(name in t.bound or name in t.symbols or t.scope.law(name, t.model) or definitions_of(t, name))


def symbol(t: Translation, printed: Printed) -> Value:
    name = patterns.variable_name(printed)
    t.spellings.setdefault(name, printed)
    if name in t.bound:
        t.seen.add(name)
        return t.bound[name]
    if entry := _entry(t, printed):
        return entry
    if not name:
        raise Unreadable(f"{as_latex(printed)} is not understood")
    if printed.kind != "sup" and (squared := f"{name}_sq") not in t.open and is_variable_itself(t, squared):
        return Value(f"sqrt({t.number(node('sup', printed, Printed('number', '2')))})")
    if value := _defined(t, name):
        return value
    if (variable := variable_for(printed, t.scope, t.model)) and (variable == name or _is_value(t, name, variable)):
        return laws.variable(t, variable, printed)
    if name not in t.symbols and (value := _customary(t, printed)):
        return value
    if name not in t.symbols:
        _declare(t, printed)
    t.seen.add(name)
    return Value(name, t.symbols[name].kind.shape)


def _is_value(t: Translation, name: str, variable: str) -> bool:
    """Whether x is a value of X, and not a parameter that shares its letter."""
    is_random = t.is_random and variable not in t.beside
    return not any(name in law.parameters for law in t.scope.laws) and (is_random or name not in t.symbols)


def definitions_of(t: Translation, name: str) -> list[Definition]:
    """Those that may be meant, the likeliest first."""
    scope = t.scope
    if scope.law(name, t.model) or name in t.open:
        return []
    if name in t.symbols:  # it is free in this step, except under a model that gives it a value
        return [one for one in scope.defined(name, t.model) if one.model]
    is_parameter = any(name.removesuffix("_sq") in law.parameters for law in scope.laws if scope.in_section(law))
    is_point = scope.law(name.title(), t.model)
    found = []
    for definition in scope.defined(name, t.model):
        is_setting = definition.is_setting or (is_point and not scope.is_near(definition))
        is_foreign = (is_parameter or is_setting) and not scope.in_section(definition)
        is_circular = any(one in t.open or f"{one}_sq" in t.open for one in names_in(definition.body))
        is_customary = scope.is_later(definition) and (name.endswith("_bar") or name in ("e", "pi"))
        if not (is_foreign or is_circular or is_customary) and (t.with_settings or not is_setting):
            found.append(definition)
    return found or _inverted(t, name)


def _inverted(t: Translation, name: str) -> list[Definition]:
    """Where τ = 1/σ² and τ is the unknown, it is σ² that is defined."""
    for definition in t.scope.definitions:
        inner = patterns.reciprocal(definition.body)
        if inner and patterns.variable_name(inner) == name and definition.name not in t.open:
            is_unknown = t.scope.law(definition.name, t.model) or definition.name in t.bound
            if is_unknown and t.scope.in_section(definition):
                return [Definition(inner, node("sup", definition.symbol, MINUS_ONE), at=definition.at)]
    return []


def chosen_definition(t: Translation, candidates: list[Definition]) -> Definition:
    first = candidates[0]
    rivals = [one for one in candidates if one.at.block is first.at.block and one.model == first.model]
    distinct = list({one.body: one for one in reversed(rivals)}.values())[::-1]
    distinct = [first, *(one for one in distinct if one.body != first.body)]
    definition = t.choose(
        ("definition", first), distinct[:_MOST_DEFINITIONS] if not t.scope.is_near(first) else [first]
    )
    statement = f"{as_latex(definition.symbol)} = {as_latex(definition.body)}"
    is_distant = not t.scope.in_section(definition) and definition.symbol.kind == "letter"
    is_late = t.scope.is_later(definition) and definition.at.sentence.number > t.scope.at.sentence.number + 1
    is_late &= definition.symbol.kind == "letter" and not is_capital(definition.symbol) and not definition.parameters
    if definition is not first or (definition.is_setting and t.scope.is_later(definition)):
        t.provisos.append(Doubt(f"{statement}, from line {definition.at.piece.line}", statement))
    elif is_distant or is_late:
        t.doubt(f"it was read with {statement}, from line {definition.at.piece.line}", statement)
    t.definitions_used.append(definition)
    return definition


def _defined(t: Translation, name: str) -> Value | None:
    if not (candidates := definitions_of(t, name)):
        return None
    return _named(t, name, chosen_definition(t, candidates))


def _for_model(t: Translation, printed: Printed) -> Definition | None:
    """With the models m_1 and m_2, a_n^(1) is a_n as it is defined in general, in the symbols of the first."""
    plain, tag = printed.args
    general = t.scope.defined(symbol_name(plain))
    if not general or not any(law.model and law.model[-1] == tag.text for law in t.scope.laws):
        return None
    own = {name for law in t.scope.laws for name in law.parameters}
    own |= {name for definition in t.scope.definitions if definition.model for name in names_in(definition.body)}
    body = general[0].body
    for one in set(symbols_in(body)):
        copies = [copy for kind in ("tag", "sub") if symbol_name(copy := node(kind, one, tag)) in own]
        if copies or (t.scope.defined(symbol_name(one)) and symbol_name(one) not in own):
            body = body.replaced(one, copies[0] if copies else node("tag", one, tag))
    return Definition(printed, body, at=general[0].at) if body != general[0].body else None


def _named(t: Translation, name: str, definition: Definition) -> Value:
    """Its name, unless it has to be written out because it moves with a bound or random variable."""
    with t.watching() as seen, t.setting(open=(*t.open, name)):
        if name in t.hints:
            sets.expect(t, definition.body, t.hints[name])
        value = t.value(definition.body)
    moves = seen & t.bound.keys() or (t.is_random and seen & t.variables.keys())
    if moves or definition.model or t.definitions.setdefault(name, value.code) != value.code:
        return value
    return Value(name, value.shape)


def _customary(t: Translation, printed: Printed) -> Value | None:
    """What a symbol means where the text gives it no meaning."""
    name = symbol_name(printed)
    if has_meaning(t, name) or name in t.open:
        return None
    if name in ("e", "pi") and not t.scope.is_in_algebra(name):
        return Value(name)
    if _IDENTITY.fullmatch(name) and (printed.kind == "sub" or printed.core.style == "bold" or name in t.hints):
        size = sets.size(t, printed.args[1]) if printed.kind == "sub" else t.new_size()
        return Value(f"identity({size})", (size, size))
    if printed.kind == "accent" and printed.text == "bar" and is_vector(t, printed.args[0]):
        data = _vector(t, printed.args[0], (t.new_size(),))
        return Value(f"mean({data.code})", data.shape[1:])
    if printed.kind == "sub" and printed.args[0].text == "bar" and printed.args[1].text in ("n", "N"):
        return _customary(t, printed.args[0])
    if printed.kind == "tag" and (copy := _for_model(t, printed)):
        return _named(t, name, copy)
    if printed.core.text in BAYES_FACTORS or estimate_of(printed, t.scope):
        return t.value(node("inferred", printed))
    if printed.core.kind == "word":
        raise Unreadable(f"{as_latex(printed)} is not defined", f"{as_latex(printed)} := ...")
    return None


def is_vector(t: Translation, printed: Printed) -> bool:
    name = symbol_name(printed)
    law = t.scope.law(variable_for(printed, t.scope, t.model), t.model)
    if name in t.indexed or (law and law.index) or any(law.index and name in law.names for law in t.scope.laws):
        return True
    if not name or not (has_meaning(t, name) or law or t.scope.described(printed)):
        return False
    with t.watching() as seen, t.setting(doubts=[]):
        shape = t.value(printed).shape
        seen.clear()
    return bool(shape)


def _declare(t: Translation, printed: Printed) -> None:
    """A parameter's set follows from its place. Failing that it is as the text says, or else it is guessed."""
    name = patterns.variable_name(printed)
    holders = [law for law in t.scope.laws if name in law.parameters]
    holders = [law for law in holders if t.scope.in_section(law)] or holders
    if holders and name not in t.hints and holders[0] not in t.open:
        laws.prepare(t, holders[0])
    if name in t.symbols:
        return
    stated, hint = sets.stated(t, printed), t.hints.get(name)
    if hint and stated:
        t.equate(hint.shape, stated.shape or hint.shape)
    kind = (sets.narrower(hint, stated) if stated else hint) if hint else stated or sets.guessed(t, printed)
    t.symbols[name] = Symbol(printed, kind, "parameter" if holders else "other", is_guessed=not hint and not stated)


def _entry(t: Translation, printed: Printed) -> Value | None:
    """x_i, a_{0i} and A_{ij}, and x_1 where x is a vector."""
    if printed.kind in ("accent", "prime", "tag") and letters_in(printed.args[-1]) & t.lengths.keys():
        if printed.kind == "tag" and printed.args[1].text in t.lengths:
            return _entry(t, node("sub", *printed.args))
        raise Unreadable(f"{as_latex(printed)} is not understood")
    if printed.kind != "sub" or printed.args[1].kind == "word" or printed.args[1].text == ":":
        return None
    base, script = printed.args
    parts = list(script.args if script.kind in ("row", "list") else (script,))
    indices: list[Printed] = []
    while parts and len(indices) < 2 and _is_index(t, parts[-1], printed):
        indices.insert(0, parts.pop())
    if not indices and script.text in tuple("123456789") and not has_meaning(t, symbol_name(printed)):
        if symbol_name(printed) in t.hints or t.scope.described(printed) or not is_vector(t, base):
            return None
        t.doubt(f"{as_latex(printed)} was read as an entry of {as_latex(base)}", f"{as_latex(printed)} := ...")
        indices, parts = [script], []
    if any(letters_in(part) & t.lengths.keys() for part in parts) or (indices and not symbol_name(base)):
        raise Unreadable(f"{as_latex(printed)} is not understood")
    if not indices:
        return None
    whole = node("sub", base, parts[0] if len(parts) == 1 else node("row", *parts)) if parts else base
    totals = [one for one in t.scope.definitions if one.name.removesuffix("_sq") == symbol_name(whole)]
    if any(one.kind == "sub" and one.args[0] == whole for total in totals for one in symbols_in(total.body)):
        whole = node("sub", whole, Printed("sign", "bullet"))  # where n is the sum of the n_i, they are not its entries
    if len(indices) == 1 and (value := _defined_entry(t, whole, indices[0])):
        return value
    vector = _vector(t, whole, tuple(t.lengths.get(index.text) or t.new_size() for index in indices))
    if len(vector.shape) < len(indices):
        raise Unreadable(
            f"{as_latex(whole)} was read as a number, but has an index", rf"{as_latex(whole)} \in \mathbb{{R}}^n"
        )
    if len(vector.shape) > len(indices) and not any(
        symbol_name(whole) in law.names and law.index for law in t.scope.laws
    ):
        t.doubt(f"{as_latex(printed)} may be a row or a column")
    places = [_index(t, index, size) for index, size in zip(indices, vector.shape, strict=False)]
    return Value(f"{vector.code}[{', '.join(places)}]", vector.shape[len(indices) :])


def _is_index(t: Translation, part: Printed, whole: Printed) -> bool:
    if letters_in(part) & t.lengths.keys():
        return True
    name = symbol_name(whole)
    is_introduced = any(name in law.names or (name in law.parameters and not law.index) for law in t.scope.laws)
    is_counted = any(found.index == part and t.scope.is_near(found) for found in t.scope.ranges)
    return part.kind == "letter" and (part.text in _FREE_INDICES or is_counted) and not is_introduced


def _defined_entry(t: Translation, whole: Printed, index: Printed) -> Value | None:
    """From a definition such as a_i = b_i + y_i."""
    name = symbol_name(whole)
    for own in (Printed("letter", text) for text in DATA_INDICES):
        found = [
            definition
            for definition in t.scope.definitions
            if symbol_name(patterns.without_index(definition.symbol, own) or own) == name != own.text
            and own.text in letters_in(definition.body)
            and (own.text in _FREE_INDICES or own == index)
        ]
        if found and name not in t.open and not t.scope.law(name, t.model):
            place = Value(_index(t, index, t.lengths.get(index.text) or t.new_size()))
            lengths = t.lengths | {own.text: t.lengths.get(index.text, "")}
            with t.binding({own.text: place}), t.setting(open=(*t.open, name), lengths=lengths):
                return t.value(chosen_definition(t, found).body)
    return None


def entries_defined(t: Translation, whole: Printed, size: str) -> Value | None:
    """A vector whose entries are defined one by one."""
    with t.binding({"idx": Value("idx")}), t.setting(lengths=t.lengths | {"idx": size}):
        entry = _defined_entry(t, whole, patterns.RUNNING)
    return Value(f"[{entry.code} for idx in 1..{size}]", (size,)) if entry and not entry.shape else None


def _vector(t: Translation, whole: Printed, shape: tuple[str, ...]) -> Value:
    name = symbol_name(whole)
    is_new = not has_meaning(t, name) and not variable_for(whole, t.scope, t.model)
    if is_new and name not in t.hints:
        stated = sets.stated(t, whole)
        if not stated or not stated.shape:
            if any(
                len(found.sizes) or found.rank for found in t.scope.descriptions if found.subject.core == whole.core
            ):
                t.doubt(f"the entries of {as_latex(whole)} were read as numbers")
            entry = "positive" if is_capital(whole) or whole.core.text in sets.USUALLY_POSITIVE else "real"
            t.symbols[name] = Symbol(whole, Kind(entry, shape), is_guessed=True)
            t.indexed.add(name)
    return t.value(whole)


def _index(t: Translation, index: Printed, size: str) -> str:
    name = index.text if index.kind == "letter" else ""
    if t.lengths.get(name):
        sets.name_size(t, size, t.lengths[name])
    if name and name not in t.bound and name not in t.symbols:
        for found in t.scope.ranges:
            if found.index == index and found.first.text == "1":
                sets.name_size(t, size, sets.size(t, found.last))
                break
        t.symbols[name] = Symbol(index, Kind(f"integers(1, {size})"))
    return t.number(index)


def point(t: Translation, printed: Printed, kind: Kind, needs: set[str]) -> Value:
    """The argument of a density or the like. A plain symbol may be anywhere in the set given."""
    name = patterns.variable_name(printed)
    is_own = name and name not in (*t.symbols, *t.bound, *t.definitions) and not t.scope.law(name, t.model)
    is_entry = printed.kind == "sub" and _is_index(t, printed.args[1], printed)
    is_taken = any(name in law.parameters for law in t.scope.laws if t.scope.in_section(law))
    is_set_here = any(not one.is_setting or t.with_settings for one in t.scope.defined(name) if t.scope.is_near(one))
    is_random = t.is_random and variable_for(printed, t.scope, t.model) not in ("", *t.beside)
    is_random = is_random or stands_for_itself(variable_for(printed, t.scope, t.model), t.scope, t.model)
    is_decorated = printed.kind != "letter" and definitions_of(t, name)
    if is_own and not (is_entry or is_taken or is_set_here or is_random or is_decorated):
        t.symbols[name] = Symbol(printed, kind, "point", needs=needs)
    sets.expect(t, printed, kind)
    value = t.value(printed)
    t.equate(value.shape, kind.shape)
    return value
