"""Which of a document's facts are in force at one of its formulas."""

from conjcheck.audit.documents.context.facts import (
    Condition,
    Definition,
    Description,
    F,
    Fact,
    Facts,
    Law,
    Range,
    Timeline,
)
from conjcheck.audit.documents.context.sentences import Mention
from conjcheck.audit.documents.limits import REACH
from conjcheck.audit.documents.printed.patterns import variable_name
from conjcheck.audit.documents.printed.tree import Printed
from conjref.caching import cached_property

_IN_FORMULA, _COMMENT, _IN_SENTENCE, _NEXT_SENTENCE, _IN_BLOCK, _IN_SECTION, _LATER, _EARLIER_SECTION = range(8)


class Scope:
    """Each list has the nearest fact first."""

    def __init__(self, facts: Facts, at: Mention, row: int = 0) -> None:
        self.facts, self.at, self.row = facts, at, row

    def _distance(self, fact: Fact) -> int | None:
        here, there = self.at, fact.at
        if there is here:
            return _IN_FORMULA
        if there.is_comment:
            return _COMMENT if there.order < here.order else None
        if fact.is_local:
            return None
        if there.sentence is here.sentence:
            return _IN_SENTENCE
        if there.order > here.order:
            is_next = there.block is here.block and there.sentence.number == here.sentence.number + 1
            return _NEXT_SENTENCE if is_next else _LATER if there.block.section == here.block.section else None
        if there.block.section != here.block.section:
            return _EARLIER_SECTION
        return _IN_BLOCK if there.block is here.block else _IN_SECTION

    def _nearest(self, facts: Timeline[F], *, later: bool) -> list[F]:
        """`later`: facts count that come after this sentence."""
        ranked = []
        for position, fact in enumerate(facts.near(self.at)):
            distance = self._distance(fact)
            if distance is None or (not later and distance in (_NEXT_SENTENCE, _LATER)):
                continue
            is_after = (fact.at.order, fact.row) > (self.at.order, self.row)
            rank = _LATER - 0.5 if distance == _NEXT_SENTENCE else distance
            ranked.append(((rank, is_after, position if is_after else -position), fact))
        return [fact for _, fact in sorted(ranked, key=lambda pair: pair[0])]

    @cached_property
    def laws(self) -> list[Law]:
        return self._nearest(self.facts.laws, later=False)

    @cached_property
    def definitions(self) -> list[Definition]:
        return self._nearest(self.facts.definitions, later=True)

    @cached_property
    def descriptions(self) -> list[Description]:
        return self._nearest(self.facts.descriptions, later=True)

    @cached_property
    def ranges(self) -> list[Range]:
        return self._nearest(self.facts.ranges, later=False)

    @cached_property
    def conditions(self) -> list[Condition]:
        """Where rows have conditions of their own, those of other rows do not count."""
        found = self._nearest(self.facts.conditions, later=False)
        claimed = {step.row for step in self.facts.steps_of(self.at)} - {self.row}
        return [
            condition
            for condition in found
            if (self.is_near(condition) or (condition.is_standing and self.in_section(condition)))
            and not (condition.at is self.at and condition.row in claimed)
        ]

    def is_near(self, fact: Fact) -> bool:
        return fact.at.is_comment or fact.at.sentence is self.at.sentence

    def in_section(self, fact: Fact) -> bool:
        return fact.at.is_comment or fact.at.block.section == self.at.block.section

    def is_later(self, fact: Fact) -> bool:
        return self._distance(fact) in (_NEXT_SENTENCE, _LATER)

    def law(self, name: str, model: str = "") -> Law | None:
        """A named model's own line comes before a general one, and so does a value that it gives."""
        if model and any(found.name == name and found.model == model for found in self.definitions):
            return None
        own = [law for law in self.laws if name in law.names and law.model in (model, "")]
        found = min(own, key=lambda law: law.model != model, default=None)
        if found is None or self.in_section(found):
            return found
        anew = (one for one in self.defined(name, model) if self.in_section(one) and not one.is_setting)
        return None if any(not self.is_later(one) for one in anew) else found

    def models_with(self, name: str) -> list[str]:
        return list(dict.fromkeys(law.model for law in self.laws if name in law.names and law.model))

    def defined(self, name: str, model: str = "", *, function: bool = False) -> list[Definition]:
        found = [
            definition
            for definition in self.definitions
            if definition.name == name and definition.model in (model, "") and function == bool(definition.parameters)
        ]
        return sorted(found, key=lambda definition: definition.model != model)

    def described(self, subject: Printed) -> list[Description]:
        name = variable_name(subject)
        return [
            found
            for found in self.descriptions
            if found.subject == subject or (name and variable_name(found.subject) == name)
        ]

    def is_in_algebra(self, name: str) -> bool:
        """Whether it is bold or transposed somewhere in this section."""
        return name in self.facts.in_algebra.get(self.at.block.section, ())

    def words_since(self, order: int) -> str:
        """The prose from the sentence of an earlier formula to this one."""
        first = self.facts.text.mentions[order].sentence.number
        sentences = self.facts.text.sentences[first : self.at.sentence.number + 1]
        return " ".join(sentence.text for sentence in sentences[-REACH:])

    @cached_property
    def section_words(self) -> str:
        number, section = self.at.sentence.number, self.at.block.section
        near = self.facts.text.sentences[max(0, number - REACH) : number + REACH]
        return " ".join([self.at.block.title, *(one.text for one in near if one.block.section == section)])
