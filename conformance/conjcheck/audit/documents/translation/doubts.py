"""The reasons for which an equation that is false as it stands may be no error.

A printed equation need not be an identity. It may be a condition, it may rest on a relation between its symbols that
is stated in words, or it may quote a formula of another model in the same letters. So a step is open to refutation
only where each of its symbols is accounted for, and nothing in the words points elsewhere.
"""

import re

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.facts import CLAIM, Law, Step
from conjcheck.audit.documents.context.families import families_named
from conjcheck.audit.documents.context.vocabulary import has_operator
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import Printed, as_latex, is_capital, names_in, symbol_name
from conjcheck.audit.documents.translation.relations import Sides, is_decimal
from conjcheck.audit.documents.translation.state import Translation

_EXACT_DECIMALS = ("0.5", "0.25", "0.75", "1.5")
_GENERIC_CONSTANTS = ("C", "c", "K")
_ROUND_NUMBER = re.compile(r"[1-9]\d*00")
_SAME_SENTENCE = 10  # formulas on either side that may be in a step's sentence
_SENTENCES_SINCE = 200  # after a model, that are searched for a special case
_SENTENCES_BACK = 2  # in which another family's name may say what a formula is about


def add_doubts(t: Translation, step: Step, left: Printed, sign: str, sides: Sides) -> None:
    if t.scope.facts.remarks.get(step.at.order) == CLAIM:
        t.doubts.clear()
        return
    _of_sentence(t, step, sign)
    _of_surroundings(t, step)
    _of_symbols(t, step, sign, sides)
    _of_form(t, step, left, sign, sides)
    _of_constants(t, step, left)
    _of_structure(t, sides)
    for law in t.laws_used:
        _of_law(t, law, sign)


def _of_sentence(t: Translation, step: Step, sign: str) -> None:
    """What the step's own sentence and signs say of how it is meant."""
    at = step.at
    if step.mood == "supposed":
        t.doubt("the words before it make it a condition, not a claim", CLAIM)
    if found := cues.NOT_ASSERTED.search(at.words) or cues.NOT_EXACT.search(at.words):
        t.doubt(f'its sentence has "{found[0]}", so it may not be meant to hold exactly', CLAIM)
    if at.block.kind in ("exercise", "problem") or at.after.rstrip().endswith("?"):
        t.doubt("it is part of a question", CLAIM)
    if at.before.endswith("~~"):
        t.doubt("it is struck out", CLAIM)
    has_bar = any(part.kind == "list" and part.text == "|" for part in step.earlier[-1].walk())
    if t.laws_used and not (has_bar or any(law.model for law in t.laws_used)) and cues.CONDITIONING.search(at.before):
        t.doubt("its sentence may state a condition that the formula leaves out", CLAIM)
    if step.link.sign == ":=" and step.signs:
        t.doubt("its sign may mean a definition, or equality up to a constant", CLAIM)
    is_quoted = at.block.kind in ("definition", "defn") or cues.DEFINING.search(at.before.rpartition("⟧")[2])
    if is_quoted and not step.signs:
        t.doubt("it states a definition, whose letters may be its own", CLAIM)
    if sign == "approx":
        t.doubt("it is only meant as an approximation")
    if sign == "=" and "propto" in step.signs:
        t.doubt("after a ∝ sign, an equals sign may leave out a constant", CLAIM)


def _of_surroundings(t: Translation, step: Step) -> None:
    """What its heading, the sentences around it and the other formulas of its sentence say."""
    at = step.at
    if not at.block.is_formal and (found := cues.DOUBTFUL_HEADING.search(at.block.title)):
        t.doubt(f'its heading has "{found[0]}"', CLAIM)
    following = t.scope.facts.text.sentences[at.sentence.number + 1 : at.sentence.number + 2]
    if any(cues.DISOWNING.match(sentence.text) for sentence in following):
        t.doubt("the next sentence may take it back", CLAIM)
    if cues.CHOICES.search(t.scope.words_since(_first_in_block(t))) or cues.CHOICES.search(at.before):
        t.doubt("it may be one of the answers to a question", CLAIM)
    for mention in t.scope.facts.text.mentions[max(0, at.order - _SAME_SENTENCE) : at.order + _SAME_SENTENCE]:
        others = [clause for clause in mention.formula.clauses if mention is not at or clause.lead]
        if mention.sentence is at.sentence and any(side.kind == "unread" for c in others for side in c.sides):
            t.doubt("another formula in its sentence could not be read", CLAIM)
        is_beside = mention.sentence is at.sentence and mention is not at
        if is_beside and any(c.signs[:1] in (("->",), ("other",), ("approx",)) for c in others):
            t.doubt("its sentence has a limit or a relation that was not used", CLAIM)


def _of_symbols(t: Translation, step: Step, sign: str, sides: Sides) -> None:
    """Whether each symbol is accounted for. One that stands on one side only may have a meaning that was missed."""
    has_quantity = sides.left_is_quantity or sides.right_is_quantity
    sizes = {t.size(size) for known in t.symbols.values() for size in known.kind.shape}
    conditions = (*step.branch, *(found.relation for found in t.scope.conditions if t.scope.is_near(found)))
    restricted = (
        {name for condition in conditions for name in names_in(condition)} if step.mood == "asserted" else set()
    )
    for name in sorted(sides.symbols & t.symbols.keys()):
        known = t.symbols[name]
        spelt = as_latex(known.printed)
        is_explained = any(one.is_meaning and t.scope.in_section(one) for one in t.scope.described(known.printed))
        is_estimate = any(part.kind == "accent" for part in known.printed.walk())
        is_argument = has_quantity and name in t.hints and name in sides.left & sides.right
        if known.role == "other" and (is_explained or is_estimate) and not is_argument:
            t.doubt(f"no formula was found for {spelt}", f"{spelt} := ...")
        elif known.is_guessed and len(known.kind.shape) > (name in t.indexed):
            t.doubt(f"the shape of {spelt} was guessed", rf"{spelt} \in \mathbb{{R}}^{{...}}")
        if (known.role == "size" and name in sizes) or (name in sides.left and name in sides.right):
            continue
        is_computed = sides.left_is_quantity if name in sides.left else sides.right_is_quantity
        is_dropped = not has_quantity and bool(step.signs) and name in sides.left
        is_of_model = known.role in ("parameter", "variable")
        if is_of_model and (is_computed or is_dropped or sign == "propto"):
            if is_dropped and (found := cues.SPECIAL_CASE.search(t.scope.words_since(_first_in_block(t)))):
                t.doubt(f'the text speaks of a special case ("{found[0].strip()}")', CLAIM)
        elif not (known.role == "point" and name in restricted):
            is_undefined = known.role in ("other", "size")
            reason = f"{spelt} is on one side only" + (", and no formula was found for it" if is_undefined else "")
            t.doubt(reason, f"{spelt} := ..." if is_undefined else CLAIM)


def _first_in_block(t: Translation) -> int:
    mentions, order = t.scope.facts.text.mentions, t.scope.at.order
    while order and mentions[order - 1].block is t.scope.at.block:
        order -= 1
    return order


def _of_form(t: Translation, step: Step, left: Printed, sign: str, sides: Sides) -> None:
    """Whether it looks like a rounded number, a convention or a condition, more than like an identity."""
    right, at = step.right, step.at
    has_quantity = sides.left_is_quantity or sides.right_is_quantity
    parts = [
        part
        for side in (left, right, *(one.body for one in t.definitions_used if not one.is_setting))
        for part in side.walk()
    ]
    rounded = [part for part in parts if is_decimal(part) and part.text not in _EXACT_DECIMALS and part is not right]
    if rounded or (is_decimal(right) and sides.symbols):
        t.doubt("a decimal in it may be rounded", CLAIM)
    if is_decimal(right) and (found := cues.SIMULATION.search(at.words)):
        t.doubt(f'its sentence has "{found[0]}", so the number may be an estimate', CLAIM)
    if right.kind == "number" and _ROUND_NUMBER.fullmatch(right.text):
        t.doubt(f"{right.text} may be rounded", CLAIM)
    if any(side.bare.is_sign("inf") or side.bare.args[:1] == (Printed("sign", "inf"),) for side in (left, right)):
        t.doubt("an infinite value may be a convention", CLAIM)
    if step.branch and step.branch[-1].text == "=" and not t.scope.at.block.is_statement:
        t.doubt("the value at a single point may be a convention", CLAIM)
    if not sides.symbols or left.kind == "mass":
        return
    raised = [part.args[1] for part in parts if part.kind == "sup" and symbol_name(part.args[0])]
    for script in raised:
        known = t.symbols.get(symbol_name(script))
        if known and known.role == "other" and known.is_guessed and raised.count(script) == parts.count(script):
            t.doubt(f"the superscript {as_latex(script)} may be a label, not a power", CLAIM)
    is_concluded = at.block.is_statement and bool(cues.CONCLUDING.search(at.before))
    is_constant = (not sides.left and not sides.left_is_quantity) or (not sides.right and not sides.right_is_quantity)
    is_moment = is_concluded and has_quantity and (bool(patterns.application(left)) or sign not in ("=", "propto"))
    if is_constant and sign not in ("~", "propto") and not (step.branch and has_quantity) and not is_moment:
        t.doubt("it may be a condition on its symbols", CLAIM)
    if step.mood == "restated":
        if step.earlier[-1].factors[0].core.kind != "word" or sides.left != sides.right:
            t.doubt(f"it may give {as_latex(step.earlier[-1])} a new meaning", CLAIM)
    elif not has_quantity and sign != "propto":
        is_identity = step.signs or has_operator(left) or has_operator(right) or cues.IDENTITY.search(at.words)
        if not is_identity or symbol_name(right) in t.symbols or sign != "=":
            t.doubt("it may be a condition on its symbols", CLAIM)


def _of_constants(t: Translation, step: Step, left: Printed) -> None:
    for term in (*left.terms[1:], *step.right.terms[1:]):
        known = t.symbols.get(symbol_name(term))
        is_elsewhere = any(term in other.walk() for other in (*left.terms, *step.right.terms) if other != term)
        if known and known.role == "other" and term.core.text in _GENERIC_CONSTANTS and not is_elsewhere:
            t.doubt(f"{as_latex(term)} may stand for a constant that changes from line to line", CLAIM)
    has_logarithm = any(part.kind == "word" and part.text in ("log", "ln") for part in step.earlier[-1].walk())
    if has_logarithm and cues.CONSTANTS_LEFT_OUT.search(t.scope.section_words):
        t.doubt("the text says that it leaves out constants", CLAIM)


def _of_structure(t: Translation, sides: Sides) -> None:
    """Algebra on a vector or matrix may use a property that is stated in words alone."""
    arrays = [t.symbols[name] for name in sorted(sides.symbols & t.symbols.keys()) if t.symbols[name].kind.shape]
    free = [one for one in arrays if one.role == "other" and one.kind.entry != "spd"]
    if free and (found := cues.STRUCTURE.search(t.scope.section_words)):
        t.doubt(f'the text has "{found[0]}", which may be said of {as_latex(free[0].printed)}', CLAIM)


def _of_law(t: Translation, law: Law, sign: str) -> None:
    """Whether the words since a distribution was stated leave the step about it."""
    scope, spelt = t.scope, as_latex(law.variables[0])
    if law.at.is_comment or law.at is scope.at:
        return
    first = law.at.sentence.number + 1
    sentences = [one.text for one in scope.facts.text.sentences[first : scope.at.sentence.number]][-_SENTENCES_SINCE:]
    since = [*sentences, scope.at.before if law.at.sentence is not scope.at.sentence else ""]
    recent = since if not scope.in_section(law) else since[-_SENTENCES_BACK:]
    title = scope.at.block.title if law.at.block.chapter != scope.at.block.chapter else ""
    remedy = rf"{spelt} \sim ..."
    known = {name.removeprefix("matrix ") for name in t.families}
    for family in families_named(" ".join([title, *recent])):
        if family.name not in t.families and not set(family.name.split("-")) <= known and law.notation:
            t.doubt(f"the text speaks of the {family.name} distribution, which is not that of {spelt}", remedy)
    for condition in scope.facts.conditions.near(law.at):
        is_on_variable = is_capital(law.variables[0]) and law.variables[0] in condition.relation.args
        if condition.at.sentence is law.at.sentence and is_on_variable and condition.relation.text != "in":
            t.doubt(f"{as_latex(condition.relation)} may truncate the distribution of {spelt}", remedy)
    qualifier = law.at.after if law.at.sentence is not scope.at.sentence else ""
    if (found := cues.SPECIAL_CASE.search(" ".join([qualifier, *since]))) and not (
        sign == "~" and "standard" in found[0].lower()
    ):
        t.doubt(f'the text speaks of a special case ("{found[0].strip()}")', remedy)
    if law.at.sentence is not scope.at.sentence and (found := cues.ONE_FORM.search(scope.at.before)):
        t.doubt(f'it is stated "{found[0].lower()}"', CLAIM)
    for mention in scope.facts.text.mentions[law.at.order + 1 : scope.at.order]:
        is_changed = cues.CHANGING.search(mention.before) and not any(one.links for one in mention.formula.clauses)
        is_introduced = mention.after.startswith((" be ", " denote")) or is_changed
        if is_introduced and mention.sentence is not law.at.sentence and law.variables[0] in mention.subjects:
            t.doubt(f"{spelt} is introduced again on line {mention.piece.line}", remedy)
