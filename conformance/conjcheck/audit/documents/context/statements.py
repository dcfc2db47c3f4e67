"""Sorting the statements of a document into models, definitions, conditions and steps to check."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from typing import TypedDict

from conjcheck.audit.documents.context import comments, cues, descriptions, distributions
from conjcheck.audit.documents.context.facts import (
    CLAIM,
    Condition,
    Definition,
    Description,
    Facts,
    Law,
    Mood,
    Range,
    Step,
)
from conjcheck.audit.documents.context.families import law_notation
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.context.sentences import Mention, Text
from conjcheck.audit.documents.context.vocabulary import has_operator, has_own_meaning, is_one_quantity, is_unknown_word
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.clauses import Clause
from conjcheck.audit.documents.printed.tree import DOTS, ONE, Printed, names_in, related, symbol_name
from conjcheck.audit.documents.sources.pieces import Piece

ORDERINGS = ("<", "<=", ">", ">=", "!=")
_ARROWS = ("implies", "iff")
_CONDITION_LEADS = re.compile(r"(if|for|when|where|with|given|such|as|since|by)\b")
_SENTENCE = 30  # the most formulas that one sentence is taken to hold
_INDICES = ("i", "j", "k", "l", "t", "n", "m", "s")


class _Where(TypedDict):
    at: Mention
    row: int
    model: str
    is_local: bool


def gather(pieces: Iterable[Piece], prepare: Callable[[Facts], None] | None = None) -> Facts:
    """`prepare` adds what is known beforehand."""
    facts = Facts(Text(pieces))
    if prepare:
        prepare(facts)
    mentions = facts.text.mentions
    for mention in mentions:
        if mention.is_comment and comments.note_instruction(facts, mention):
            continue
        facts.descriptions.add(*descriptions.descriptions(mention, mentions))
        names = facts.in_algebra.setdefault(mention.block.section, set())
        names.update(name for clause in mention.formula.clauses for name in descriptions.not_numbers(clause.whole))
    _note_models_and_meanings(facts)
    chains = count()
    for mention in mentions:
        if not (mention.is_comment and mention.order in facts.remarks):
            _Sorter(facts, mention, chains).sort()
    return facts


def _note_models_and_meanings(facts: Facts) -> None:
    """Of several equations for a named quantity, one that gives it as an expectation or the like defines it."""
    for mention in facts.text.mentions:
        section = mention.block.section
        for clause in mention.formula.clauses:
            if clause.name and "~" in clause.signs:
                facts.model_names.setdefault(section, set()).add(symbol_name(clause.name))
            call = patterns.application(clause.sides[0])
            is_named = call and call.head.kind == "word" and is_unknown_word(call.head)
            if call and is_named and clause.signs[:1] == ("=",) and is_one_quantity(clause.sides[1]):
                meaning = Definition(call.head, clause.sides[1], call.own, at=mention, row=clause.row)
                if facts.meanings.setdefault((section, meaning.name), meaning) is meaning:
                    facts.definitions.add(meaning)


def _is_supposed(mention: Mention, mentions: list[Mention]) -> bool:
    """Whether the words before a formula take it for granted. After "and" it shares the mood of the last one."""
    lead = mention.before.rpartition("⟧")[2]
    for _ in range(_SENTENCE):
        if not re.fullmatch(r"[ ,]*(and|or)?[ ,]*", lead) or not re.search(r"\d⟧", mention.before):
            break
        mention = mentions[int(re.findall(r"(\d+)⟧", mention.before)[-1])]
        is_equation = any({"=", "~"} & {*clause.signs} for clause in mention.formula.clauses)
        if not is_equation and not lead.strip(" ,"):  # as in "for x > 0, ..."
            return False
        lead = mention.before.rpartition("⟧")[2]
    if re.search(r"solv|setting|equating|\bcondition\b", cues.CONCLUDING.split(mention.before)[-1], re.IGNORECASE):
        return True
    return bool(cues.SUPPOSING.search(cues.CONCLUDING.split(lead)[-1]))


class _Sorter:
    """Sorts the statements of one formula."""

    def __init__(self, facts: Facts, mention: Mention, chains: "count[int]") -> None:
        self.facts, self.at, self.chains = facts, mention, chains
        self.supposed = mention.is_comment or _is_supposed(mention, facts.text.mentions)
        self.is_claim = facts.remarks.get(mention.order) == CLAIM
        self.stated = ""  # what the formula is, if it has no step

    def sort(self) -> None:
        facts, mention = self.facts, self.at
        clauses, steps = mention.formula.clauses, len(facts.steps)
        if definition := descriptions.quantity_in_words(mention, facts.text.mentions):
            facts.definitions.add(replace(definition, is_setting=self._is_parameter(definition.name)))
        elif law := descriptions.law_in_words(mention, facts.text.mentions) or descriptions.prior_in_words(
            mention, facts.text.mentions
        ):
            facts.laws.add(law)
        facts.laws.add(*distributions.samples(self.scope))
        for position, clause in enumerate(clauses):
            if clause.links:
                same_row = [other for other in clauses if other.row == clause.row]
                self.is_premise = any(c.lead in _ARROWS for c in clauses[position + 1 :] if c in same_row)
                self.is_concluded = any(c.lead in _ARROWS for c in clauses[: position + 1] if c in same_row)
                self.chain = next(self.chains)
                self._sort(self._continued(clause))
        distributions.regressions(facts, mention)
        first = next((clause for clause in clauses if clause.links), None)
        if mention.is_comment:
            del facts.steps[steps:]
        elif first and mention.piece.kind == "display" and len(facts.steps) == steps:
            reason = self.stated or "a condition"
            facts.steps.append(Step(first.sides[:1], first.links[0], first.sides[1], not_a_claim=reason, at=mention))

    def _continued(self, clause: Clause) -> Clause:
        """A display that starts with a relation goes on from the end of the last one."""
        if clause.sides[0].kind == "unread" and "missing" in clause.sides[0].text and self.at.piece.kind == "display":
            earlier = (
                one for one in reversed(self.facts.text.mentions[: self.at.order]) if one.piece.kind == "display"
            )
            last = next(earlier, None)
            if last and last.block is self.at.block and len(last.formula.clauses) == 1:
                return replace(clause, sides=(last.formula.clauses[0].sides[-1], *clause.sides[1:]))
        return clause

    @property
    def scope(self) -> Scope:
        return Scope(self.facts, self.at, len(self.at.formula.clauses))

    def _where(self, clause: Clause) -> _Where:
        model = symbol_name(clause.name) if clause.name else ""
        if model == "m" and self.facts.model_names.get(self.at.block.section) == {model}:
            model = ""  # the only one
        is_local = self.is_premise and not self.at.is_comment
        return {"at": self.at, "row": clause.row, "model": model, "is_local": is_local}

    def _mood(self, clause: Clause) -> Mood:
        in_condition = self.is_premise or clause.name or _CONDITION_LEADS.match(clause.lead)
        if self.is_claim and not in_condition:
            return "asserted"
        is_consequence = self.is_concluded and any(
            law.at is self.at for law in self.facts.laws.near(self.at, _SENTENCE)
        )
        return "supposed" if in_condition or (self.supposed and not is_consequence) else "asserted"

    def _sort(self, clause: Clause) -> None:
        left, right, sign = clause.sides[0], clause.sides[1], clause.signs[0]
        is_set_of_indices = sign == "in" and right.kind == "group" and right.text == "{}"
        counted = patterns.progression(patterns.listed(right)) if sign == "=" or is_set_of_indices else None
        if counted and counted.entry == patterns.RUNNING and all(one.text in _INDICES for one in left.entries()):
            self.facts.ranges.add(*[Range(one, *counted[1:], **self._where(clause)) for one in left.entries()])
        elif sign == "=" and right.kind == "list" and DOTS in right.args and right.args[0].text in ("0", "1"):
            self._condition(replace(clause, links=(replace(clause.links[0], sign="in"),), sides=(left, right)))
        elif "~" in clause.signs:
            self._distributed(clause)
        elif sign in ("in", "notin", *ORDERINGS) and not self._is_claimed_inequality(clause):
            self._condition(clause)
        elif sign == "=:":
            self._equation(replace(clause, sides=(right, left), links=(replace(clause.links[0], sign=":="),)))
        elif sign in ("=", ":="):
            self._equation(clause)
        elif sign not in ("->", "other") or self.at.piece.kind == "display":
            self._steps(clause, 0)

    def _is_claimed_inequality(self, clause: Clause) -> bool:
        return self._mood(clause) == "asserted" and (self.is_claim or any(map(has_operator, clause.sides)))

    def _condition(self, clause: Clause) -> None:
        where, (left, right) = self._where(clause), clause.sides[:2]
        if clause.signs[0] == "in" and right.core.text in ("bbR", "bbN", "bbZ") and right.kind == "sup":
            sizes = descriptions.dimensions(right.args[1], 1)
            if not sizes[0].is_sign("+"):
                sizes = tuple(size for size in sizes if size.text != "1") or sizes[:1]
                self.facts.descriptions.add(*[Description(one, len(sizes), sizes, **where) for one in left.entries()])
        has_law = any(law.at.sentence is self.at.sentence for law in self.facts.laws.near(self.at, _SENTENCE))
        is_standing = has_law or bool(re.match(r"\W*(let|suppose|assume|throughout)\b", self.at.before, re.IGNORECASE))
        self.facts.conditions.add(Condition(clause.whole, is_standing, **where))

    def _steps(self, clause: Clause, first: int, mood: Mood | None = None) -> None:
        """A step for each sign from the `first`, or for each branch where a side is a list of cases."""
        for position in range(first, len(clause.links)):
            link, right = clause.links[position], clause.sides[position + 1]
            if link.sign in (":=", "=:", "=") and position and self._names(right, clause):
                self._define(right, clause.sides[position], clause)
                continue
            own = "asserted" if position else mood or self._mood(clause)
            earlier, signs = clause.sides[position::-1], clause.signs[:position][::-1]
            step = Step(earlier, link, right, signs, own, self.chain, **self._where(clause))
            if right.kind == "cases" and not any(DOTS in case.walk() for case in right.args):
                conditions = tuple(case.args[1] for case in right.args)
                branches = enumerate(right.args, 1)
                self.facts.steps += [replace(step, right=case.args[0], branch=conditions[:k]) for k, case in branches]
            else:
                self.facts.steps.append(step)

    def _names(self, last: Printed, clause: Clause) -> bool:
        """Whether a chain ends by giving its value a new name."""
        return last is clause.sides[-1] and clause.signs[-1] == "=:" and bool(patterns.variable_name(last))

    def _distributed(self, clause: Clause) -> None:
        position = clause.signs.index("~")
        subject, printed = clause.sides[position : position + 2]
        if position:
            self._equation(replace(clause, sides=clause.sides[: position + 1], links=clause.links[:position]))
        own = replace(clause, sides=(subject, printed), links=(clause.links[position],))
        law = distributions.law_of(subject, law_notation(printed), self.scope, Law((), **self._where(clause)))
        is_claim = self.is_claim and not self.is_premise
        standing = "claim" if law is None or is_claim else distributions.standing(law, subject, self.scope)
        is_concluded = self.is_concluded or (self.at.block.is_statement and cues.CONCLUDING.search(self.at.before))
        mood = self._mood(clause)
        if standing == "claim" or (standing == "again" and mood == "asserted" and is_concluded):
            self._steps(own, 0)
        elif law and standing != "same":
            self.facts.laws.add(*distributions.parts_of(law))
        self.stated = "a model"

    def _equation(self, clause: Clause) -> None:
        left, right, where = clause.sides[0], clause.sides[1], self._where(clause)
        vector = patterns.whole_vector(right)
        if vector and symbol_name(left.args[0] if left.kind == "sup" else left) == symbol_name(vector[0]):
            self.facts.descriptions.add(Description(vector[0], 1, vector[1:], **where))
            self.stated = "a definition"
        elif not self.is_claim and (laws := distributions.laws_of_density(clause, self.scope, Law((), **where))):
            self.facts.laws.add(*laws)
            self.stated = "a model"
            if laws[0].density and not self.is_premise:
                mass = (Printed("mass", args=laws[0].variables),)
                self.facts.steps.append(Step(mass, clause.links[0], ONE, chain=next(self.chains), **where))
            self._steps(clause, 1)
        elif len(clause.sides) == 2 and self._names_its_value(left, right):
            self.stated = "a condition"
        elif set(clause.signs) == {"="} and len(clause.sides) > 2 and self._is_shared_value(clause):
            for symbol in clause.sides[:-1]:
                self._define(symbol, clause.sides[-1], clause)
            self.stated = "a definition"
        elif self._defines(clause):
            self.stated = "a definition"
            self._steps(clause, 1)
        else:
            self._steps(clause, 0, "supposed" if clause.signs[0] == ":=" else None)

    def _names_its_value(self, left: Printed, right: Printed) -> bool:
        """Y = y"""
        variable = distributions.variable_for(right, self.scope)
        return bool(variable) and variable == symbol_name(left) != symbol_name(right)

    def _is_shared_value(self, clause: Clause) -> bool:
        """a = b = 1"""
        are_letters = all(symbol_name(side) and side.core.kind == "letter" for side in clause.sides[:-1])
        return are_letters and clause.sides[-1].kind == "number" and not self.is_claim

    def _defines(self, clause: Clause) -> bool:
        left, right = clause.sides[:2]
        call, scope = patterns.application(left), self.scope
        if self.is_claim or (call and not self._can_be_function(call)):
            return False
        if call and (meaning := self.facts.meanings.get((self.at.block.section, symbol_name(call.head)))):
            return meaning.body == right
        in_model = any(
            law.at is self.at and names_in(left) <= law.parameters for law in self.facts.laws.near(self.at, _SENTENCE)
        )
        is_plain = call or len(left.factors) == 1 or in_model or self.at.is_comment
        symbol, body = (call.head, right) if call else (is_plain and patterns.solved(left, right)) or (None, right)
        is_incomplete = call and symbol and symbol.text == "Gamma" and len((*call.own, *call.given)) > 1
        if symbol is None or (
            not is_incomplete and has_own_meaning(symbol, scope, applied=bool(call)) and not self.at.is_comment
        ):
            return False
        known = scope.defined(patterns.variable_name(symbol), self._where(clause)["model"], function=bool(call))
        if known and not self.at.is_comment and known[0].at.is_comment:
            return False
        if known and scope.in_section(known[0]) and known[0].body != body and self._mood(clause) == "asserted":
            self._restate(known[0], clause, body)
        self._define(symbol, body, clause, (*call.own, *call.given) if call else None)
        return True

    def _restate(self, known: Definition, clause: Clause, body: Printed) -> None:
        """A second formula for a name is compared with the one before it."""
        call = patterns.application(clause.sides[0])
        if known.parameters == ((*call.own, *call.given) if call else None) and not known.is_setting:
            earlier = (known.body, clause.sides[0])
            self.facts.steps.append(
                Step(earlier, clause.links[0], body, (), "restated", self.chain, **self._where(clause))
            )

    def _can_be_function(self, call: patterns.Application) -> bool:
        name = symbol_name(call.head)
        is_factor = self._is_parameter(name) and not call.given
        return not is_factor and all(map(patterns.variable_name, (*call.own, *call.given)))

    def _is_parameter(self, name: str) -> bool:
        """Whether the model of an earlier sentence, in this section, leaves a symbol free."""
        scope = self.scope
        laws = [law for law in scope.laws if scope.in_section(law) and not scope.is_near(law)]
        is_free = any(name in law.parameters or name.removesuffix("_sq") in law.parameters for law in laws)
        return is_free and not any(map(scope.in_section, scope.defined(name)))

    def _define(
        self, symbol: Printed, body: Printed, clause: Clause, parameters: tuple[Printed, ...] | None = None
    ) -> None:
        name, scope, where = patterns.variable_name(symbol), self.scope, self._where(clause)
        if name in names_in(body) and not parameters:  # an update, or an equation to solve
            self.facts.conditions.add(Condition(related(symbol, "other", body), **where))
            return
        was_set = any(one.is_setting and scope.in_section(one) for one in scope.defined(name))
        is_of_variable = distributions.variable_for(symbol, scope) not in ("", name)  # x, where X is random
        is_value = (not names_in(body) or is_of_variable) and not parameters
        is_setting = (self._is_parameter(name) or was_set or is_value) and not (self.at.is_comment or where["model"])
        self.facts.definitions.add(Definition(symbol, body, parameters, is_setting, **where))
