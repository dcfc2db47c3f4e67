"""A claim whose formula is in LaTeX, as claims in the claim language: for each step, one for each reading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from conjcheck.audit.claims import Claim, is_latex
from conjcheck.audit.documents.context.facts import CLAIM, INDEPENDENT, Description, Facts, Law
from conjcheck.audit.documents.context.families import FAMILIES, Convention, Family, Notation
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.context.statements import gather
from conjcheck.audit.documents.printed.tree import Printed, Unreadable, letter
from conjcheck.audit.documents.sources.pieces import Piece
from conjcheck.audit.documents.translation.readings import Reading, readings
from conjcheck.audit.evaluation.reading import ParsedClaim, read
from conjcheck.audit.evaluation.sets import SQUARE_SETS, is_shaped
from conjcheck.audit.syntax import Malformed, Node
from conjcheck.audit.syntax.typeset import text
from conjref.errors import InputError


def _lines(field: object) -> list[str]:
    return [field] if isinstance(field, str) else list(field) if isinstance(field, Sequence) else []


def latex_steps(claim: Claim) -> list[list[Reading]]:
    """Lines of `let`, `assume` and `model` may be in either language. Raises Malformed."""
    if isinstance(claim.model, Mapping):
        raise Malformed("a formula in LaTeX takes its named models in LaTeX too", r"write model = ['m_1: y \sim ...']")
    fields = {"let": claim.let, "assume": claim.assume, "model": claim.model}
    latex = [line for field in fields.values() for line in _lines(field) if is_latex(line)]
    plain = {key: [one for one in _lines(own) if not is_latex(one)] for key, own in fields.items() if _lines(own)}
    given = msgspec.structs.replace(claim, holds="0 == 0", **plain)
    parsed = read(given)
    comments = [Piece("comment", line, "the claim", 1) for line in (INDEPENDENT, *latex, CLAIM)]
    try:
        facts = gather(
            [*comments, Piece("display", claim.holds.strip().strip("$"))], lambda facts: _declare(facts, parsed)
        )
        steps = [step for step in facts.steps if not step.not_a_claim]
        if not steps:
            raise Unreadable("a claim must relate two sides", "join them with =, <, \\sim or \\propto")
        found = [
            readings(Scope(facts, one.at, one.row), one, one.earlier[0], one.link.sign, with_settings=True)
            for one in steps
        ]
    except (Unreadable, InputError) as error:
        raise Malformed(f"the LaTeX cannot be read: {error}", getattr(error, "remedy", "")) from None
    return [[replace(one, claim=_merged(one.claim, given, parsed)) for one in own] for own in found]


def _declare(facts: Facts, parsed: ParsedClaim) -> None:
    """What the claim's other keys say, as if the document had said it."""
    at = facts.text.mentions[0]
    for name, kind in parsed.kinds.items():
        sizes = [_printed(arg) for arg in kind.args[: 1 + (kind.text == "matrix")]] if is_shaped(kind) else []
        sizes *= 2 if kind.text in SQUARE_SETS else 1
        facts.descriptions.add(Description(letter(name), len(sizes) or None, tuple(sizes), "scalar", at=at))
    facts.declared |= {*parsed.kinds, *parsed.definitions}
    facts.laws.add(*[_law(line, Law((), at=at)) for line in parsed.lines])


def _printed(node: Node) -> Printed:
    """A formula of the claim language, as far as the symbols in it."""
    if node.op in ("name", "number"):
        return Printed("letter" if node.op == "name" else "number", node.text)
    names = dict.fromkeys(part.text for part in node.walk() if part.op == "name")
    return Printed("given", text(node), tuple(map(letter, names)))


def _law(line: Node, blank: Law) -> Law:
    """The names of its parameters settle its convention."""
    head, call = line.args
    values = {arg.keyword: _printed(arg.args[1]) for arg in call.args if arg.keyword}
    for family in FAMILIES:
        for convention in family.conventions:
            places = dict(re.findall(r"(\w+)=\{(\d)\}[,)]", convention.template))
            if (
                convention.template.startswith(f"{call.text}(")
                and places.keys() == values.keys()
                and len(places) == len(convention.sets)
            ):
                notation = _notation(
                    family, convention, [values[key] for key in sorted(places, key=places.__getitem__)]
                )
                if head.op == "index":
                    return replace(
                        blank,
                        variables=(letter(head.args[0].text),),
                        notation=notation,
                        index=letter(head.args[1].text),
                        length=letter("n"),
                    )
                return replace(blank, variables=tuple(letter(one.text) for one in head.entries), notation=notation)
    raise Malformed("this distribution cannot be used with a formula in LaTeX", "write the formula as plain text", call)


def _notation(family: Family, convention: Convention, arguments: list[Printed]) -> Notation:
    return Notation(replace(family, conventions=(convention,)), tuple(arguments))


def _merged(own: Claim, given: Claim, parsed: ParsedClaim) -> Claim:
    """The claim's own sets, definitions and assumptions come before those that were inferred."""
    in_model = set(re.findall(r"(\w+)(?:\[\w+\])? ~", " ".join(_lines(own.model))))
    kinds = {name: text(kind) for name, kind in parsed.kinds.items() if name not in in_model}
    inferred = {name: kind for name, kind in own.for_all.items() if name not in parsed.definitions}
    lets = [text(parsed.definition(name)) for name in parsed.definitions]
    assumed = [*_lines(own.assume), *_lines(given.assume)]
    return msgspec.structs.replace(own, for_all=inferred | kinds, let=[*_lines(own.let), *lets], assume=assumed)
