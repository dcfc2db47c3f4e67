"""Every reading of a step that the text leaves open, each as a claim."""

import re
from dataclasses import dataclass
from itertools import count

from conjcheck.audit.claims import Claim
from conjcheck.audit.documents.context.facts import Definition, Law, Step
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.limits import MAX_READINGS
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.parser import OTHERWISE
from conjcheck.audit.documents.printed.tree import (
    Printed,
    Unreadable,
    as_latex,
    letter,
    names_in,
    symbol_name,
    symbols_in,
)
from conjcheck.audit.documents.translation import doubts, relations, sets
from conjcheck.audit.documents.translation.expressions import condition, translate
from conjcheck.audit.documents.translation.state import UNNAMED, Doubt, Inconsistent, Kind, Translation

_SIZE_LETTERS = ("n", "d", "k", "p", "m", "N", "D", "K", "v")
_SHORT_SIDE = 3  # factors of a side that a repair shows as it was printed
_NAME = re.compile(r"[A-Za-z]\w*")
_UNNAMED_SIZE = re.compile(rf"{UNNAMED}x\d+")
_OTHER_VALUES = "values"  # the model of variables that are in no named model


@dataclass(frozen=True)
class Reading:
    claim: Claim
    doubts: tuple[Doubt, ...]
    provisos: tuple[Doubt, ...]
    conventions: tuple[tuple[str, str, Law | None], ...]  # each notation, what it was taken to mean, and where
    guessed: tuple[str, ...]  # the symbols whose sets the text does not give
    distant: tuple[str, ...]  # the assumptions that come from other sentences
    spellings: tuple[tuple[str, str], ...]  # each name, and its LaTeX
    letters: frozenset[str]
    definitions: tuple[Definition, ...]
    laws: tuple[Law, ...]  # the statements of the model that it rests on
    is_about_model: bool
    left: str  # its LaTeX, where it is a quantity such as E[X]

    @property
    def is_sure(self) -> bool:
        """Whether it may be refuted. A symbol that is set to a formula may have been solved for, in another step."""
        is_solved = any(one.is_setting and names_in(one.body) for one in self.definitions)
        return not (self.doubts or self.provisos or is_solved)

    @property
    def has_settings(self) -> bool:
        return any(definition.is_setting for definition in self.definitions)


def readings(scope: Scope, step: Step, left: Printed, sign: str, *, with_settings: bool) -> list[Reading]:
    """Raises Unreadable if one of them cannot be put into the claim language, or if none makes sense."""
    found: dict[str, Reading] = {}
    picks: list[int] | None = []
    inconsistency = None
    for _ in range(MAX_READINGS):
        t = Translation(scope, translate, picks or [], with_settings)
        try:
            reading = _reading(t, step, left, sign)
            found.setdefault(repr(reading.claim), reading)
        except Inconsistent as error:
            inconsistency = inconsistency or error
        except RecursionError:
            raise Unreadable("it is nested too deeply, with its definitions written out") from None
        if (picks := _next_picks(t.choices)) is None:
            if not found and inconsistency:
                raise inconsistency
            return list(found.values())
    raise Unreadable(f"it can be read in more than {MAX_READINGS} ways", "brackets that show how far each part reaches")


def _next_picks(choices: list[tuple[int, int]]) -> list[int] | None:
    for position in reversed(range(len(choices))):
        if choices[position][0] + 1 < choices[position][1]:
            return [*(pick for pick, _ in choices[:position]), choices[position][0] + 1]
    return None


def _reading(t: Translation, step: Step, left: Printed, sign: str) -> Reading:
    entries = [one for side in (left, step.right) for one in symbols_in(side) if one.kind == "sub"]
    vectors = (patterns.without_index(one, letter(index)) for one in entries for index in "ij")
    t.indexed = {symbol_name(vector) for vector in vectors if vector}
    t.is_piecewise = bool(step.branch) or any(part.kind == "cases" for part in step.right.walk())
    sides = relations.relation(t, step, left, sign)
    _observed_values(t, sides)
    local = _branch(t, step.branch)
    distant = _conditions(t, sides.symbols)
    _name_sizes(t, sides)
    doubts.add_doubts(t, step, left, sign, sides)
    claim = _claim(t, sides.code, local)
    names = _names_in(claim)
    spelt = {name: printed for name, printed in t.spellings.items() if name in names}
    is_short_quantity = sides.left_is_quantity and len(left.factors) <= _SHORT_SIDE and left.kind != "sum"
    return Reading(
        claim=claim,
        doubts=tuple(dict.fromkeys(t.doubts)),
        provisos=tuple(dict.fromkeys(t.provisos)),
        conventions=tuple((notation, *meaning) for notation, meaning in t.conventions.items()),
        guessed=tuple(name for name in claim.for_all if name in t.symbols and t.symbols[name].role == "other"),
        distant=tuple(code for code in claim.assume if code in distant),
        spellings=tuple((name, as_latex(printed)) for name, printed in spelt.items()),
        letters=frozenset(printed.core.text for printed in spelt.values()),
        definitions=tuple(dict.fromkeys(t.definitions_used)),
        laws=tuple(t.laws_used),
        is_about_model=t.quantities > 0,
        left=as_latex(left) if is_short_quantity else "",
    )


def _observed_values(t: Translation, sides: relations.Sides) -> None:
    """In a worked example the data have values."""
    in_model = {name for lines in t.lines.values() for name in lines}
    for name in sorted(in_model & sides.symbols) if t.with_settings else ():
        found = [one for spelt in (name, name.lower()) for one in t.scope.defined(spelt) if one.is_setting]
        if found and t.scope.in_section(found[0]) and not t.scope.is_later(found[0]):
            t.definitions[name] = t.value(found[0].body).code
            t.definitions_used.append(found[0])
            sides.left.discard(name)
            sides.right.discard(name)


def _branch(t: Translation, conditions: tuple[Printed, ...]) -> list[str]:
    """A case applies where its own condition is met and the earlier ones are not."""
    codes = []
    for printed in conditions[:-1]:
        if conditions[-1] == OTHERWISE:
            codes.append(f"not {condition(t, printed)}")
    if conditions and conditions[-1] != OTHERWISE:
        own = conditions[-1]
        name = symbol_name(own.args[0]) if own.text == "=" else ""
        if name in t.symbols:
            t.definitions[name] = t.value(own.args[1]).code
            del t.symbols[name]
        else:
            codes.append(condition(t, own))
    return codes


def _conditions(t: Translation, used: set[str]) -> set[str]:
    """Assume what the text says of the step's symbols. Returns what comes from other sentences."""
    distant = set()
    for found in t.scope.conditions:
        relation, is_near = found.relation, t.scope.is_near(found)
        names = names_in(relation)
        known = {name for name in names if name in used or name in t.definitions}
        if not known or (relation.text == "in" and relation.args[1].core.text.startswith("bb")):
            continue
        try:
            with t.watching() as seen, t.setting(doubts=[], symbols=dict(t.symbols), quantities=0):
                code = condition(t, relation)
            if seen <= used:
                t.assumptions[code] = seen
                distant |= set() if is_near else {code}
        except Unreadable:
            if is_near:
                t.doubt(f"the condition {as_latex(relation)[:60]} was not understood")
    return distant


def _name_sizes(t: Translation, sides: relations.Sides) -> None:
    """A letter such as n or d that the text does not explain may be a size that it does not name."""
    for name in sorted(sides.left ^ sides.right):
        known = t.symbols.get(name)
        if known and name in _SIZE_LETTERS and known.role in ("other", "size") and not known.kind.shape:
            sizes = [t.size(size) for one in t.symbols.values() for size in one.kind.shape]
            unnamed = list(dict.fromkeys(size for size in sizes if size.startswith(UNNAMED)))
            if unnamed and name not in sizes:
                t.equate((t.choose(("size", name), unnamed),), (name,))
                known.kind, known.role, known.is_guessed = Kind("positive_count"), "size", False


def _names_in(claim: Claim) -> set[str]:
    return set(_NAME.findall(repr((claim.holds, claim.let, claim.model, list(claim.for_all)))))


def _claim(t: Translation, holds: str, local: list[str]) -> Claim:
    """With just the symbols, definitions and assumptions that it needs."""
    model = {name: list(own.values()) for name, own in t.lines.items()}
    in_model = {name for own in t.lines.values() for head in own for name in _NAME.findall(head)}
    kinds: dict[str, str] = {}
    lets: dict[str, str] = {}
    assumed, needed = list(local), set(t.seen)
    waiting = [holds, *local, *(line for own in model.values() for line in own), t.data_length]
    while waiting:
        for name in _NAME.findall(_sized(t, waiting.pop())):
            known = t.symbols.get(name)
            if name in t.definitions and name not in lets:
                lets[name] = t.definitions[name]
                waiting.append(lets[name])
            elif known and name not in (*kinds, *in_model) and (name in needed or known.role in ("size", "parameter")):
                kinds[name] = known.drawn_from or sets.as_set(known.kind)
                needed |= known.needs
                waiting.append(kinds[name])
        if not waiting:
            applying = [code for code, names in t.assumptions.items() if names and names <= {*kinds, *in_model}]
            waiting = [code for code in applying if code not in assumed]
            assumed += waiting
    for name in [name for name in kinds if t.symbols[name].drawn_from]:
        model.setdefault("", []).append(f"{name} ~ {kinds.pop(name)}")
    _call_the_length_n(t, kinds, lets)
    sized = {name: _with_size_names(t, kind, kinds) for name, kind in list(kinds.items())}
    lines = {name or _OTHER_VALUES: [_with_size_names(t, line, kinds) for line in own] for name, own in model.items()}
    return Claim(
        holds=_with_size_names(t, holds, kinds),
        let=[f"{name} = {_with_size_names(t, code, kinds)}" for name, code in lets.items()],
        assume=[_with_size_names(t, code, kinds) for code in assumed],
        for_all=kinds | sized,
        model=lines if any(model) else lines.get(_OTHER_VALUES, ()),
        observed=sorted(t.observed),
    )


def _sized(t: Translation, code: str) -> str:
    return _UNNAMED_SIZE.sub(lambda found: t.size(found[0]), code)


def _call_the_length_n(t: Translation, kinds: dict[str, str], lets: dict[str, str]) -> None:
    """In the claim language the number of observations is always n."""
    length = t.size(t.data_length)
    if length in ("", "n"):
        return
    if "n" in (*kinds, *lets):
        raise Unreadable("n is not the number of observations, which the claim language needs")
    if length.startswith(UNNAMED):
        t.equate((length,), ("n",))
    elif kinds.pop(length, None):
        lets[length] = "n"
    else:
        lets["n"] = length


def _with_size_names(t: Translation, code: str, kinds: dict[str, str]) -> str:
    """A size that the text has not named is called d, d1 and so on."""
    for unnamed in _UNNAMED_SIZE.findall(code):
        if t.size(unnamed).startswith(UNNAMED):
            spare = next(name for k in count() if (name := f"d{k or ''}") not in (*kinds, *t.spellings))
            t.equate((unnamed,), (spare,))
            kinds[spare] = "positive_count"
    return _sized(t, code)
