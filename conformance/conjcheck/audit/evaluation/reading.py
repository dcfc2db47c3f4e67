"""Reading every formula of a claim into trees, before any of them is given a meaning."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from conjcheck.audit.claims import Claim
from conjcheck.audit.evaluation.compiler import Definition
from conjcheck.audit.evaluation.forms import forms
from conjcheck.audit.evaluation.functions import FUNCTIONS
from conjcheck.audit.evaluation.sets import normal_form, sizes_in
from conjcheck.audit.limits import MAX_SYMBOLS
from conjcheck.audit.results import Formula
from conjcheck.audit.syntax import Malformed, Node, Span, call, name
from conjcheck.audit.syntax.parsing import parse
from conjcheck.audit.syntax.typeset import formula


@dataclass(frozen=True)
class ParsedClaim:
    kinds: dict[str, Node]
    definitions: dict[str, Definition]
    models: dict[str, tuple[Node, ...]]  # the lines of each, by name; the only model may have none
    observed: tuple[Node, ...]
    assumptions: tuple[Node, ...]
    holds: Node

    @property
    def lines(self) -> list[Node]:
        return [line for lines in self.models.values() for line in lines]

    def given(self) -> tuple[Formula, ...]:
        declared = (Node("in", (name(word), kind)) for word, kind in self.kinds.items())
        lines = [
            Node("in", (line, name(model))) if model else line for model, own in self.models.items() for line in own
        ]
        return tuple(map(formula, (*declared, *map(self.definition, self.definitions), *lines, *self.assumptions)))

    def definition(self, word: str) -> Node:
        parameters, body = self.definitions[word]
        return Node("=", (call(word, *map(name, parameters)) if parameters else name(word), body))


def read(claim: Claim) -> ParsedClaim:
    lets = (
        [f"{key} = {_typed(value)}" for key, value in claim.let.items()]
        if isinstance(claim.let, Mapping)
        else claim.let
    )
    named = claim.model if isinstance(claim.model, Mapping) else {"": claim.model}
    owners = [key and _name(key).text for key, own in named.items() for _ in _listed(own)]
    lines = [line for own in named.values() for line in _listed(own)]
    lets, assumed, observed, _ = map(_listed, (lets, claim.assume, claim.observed, lines))
    if len(claim.for_all) > MAX_SYMBOLS:
        raise Malformed(f"for_all is past the limit of {MAX_SYMBOLS} symbols")
    declared = [(_name(word.strip()), kind) for key, kind in claim.for_all.items() for word in key.split(",")]
    heads = [_head(source, "=", 'write let = ["kappa_n = kappa0 + n"]') for source in lets]
    variables = [_head(source, "~∼", 'write model = ["x[i] ~ Poisson(rate=lam)"]') for source in lines]
    _require_distinct([*(word for word, _ in declared), *(head for head, _ in heads)])
    symbols = {
        "pi",
        "euler_gamma",
        "n",
        *(word.text for word, _ in declared),
        *(head.text for head, _ in heads if head.op == "name"),
    }
    symbols |= {part.text for head, _ in variables for part in head.walk()}
    functions = {*FUNCTIONS, *forms()}
    kinds = {word.text: _kind(kind, symbols, functions) for word, kind in declared}
    symbols |= {size for kind in kinds.values() for size in sizes_in(kind)}
    definitions = {}
    for source, (head, start) in zip(lets, heads, strict=True):
        if head.op not in ("name", "call") or any(arg.op != "name" for arg in head.args):
            raise Malformed("a definition starts with a name, or with f(x, y)", "write kappa_n = kappa0 + n", head)
        _require_distinct(head.args)
        parameters = tuple(arg.text for arg in head.args)
        definitions[head.text] = Definition(
            parameters, parse(source, {*symbols, *parameters}, functions, slice(start, None))
        )
    models: dict[str, tuple[Node, ...]] = {}
    for owner, source, (head, start) in zip(owners, lines, variables, strict=True):
        if owner and owner in symbols:
            raise Malformed(f"{owner} is both a model and a symbol", "rename one of them", Span.whole(owner))
        line = Node("~", (head, parse(source, symbols, functions, slice(start, None))), span=Span.whole(source))
        models[owner] = (*models.get(owner, ()), line)
    assumptions = tuple(parse(source, symbols, functions) for source in assumed)
    return ParsedClaim(
        kinds, definitions, models, tuple(map(_name, observed)), assumptions, parse(claim.holds, symbols, functions)
    )


def _listed(sources: str | Sequence[str]) -> Sequence[str]:
    if not isinstance(sources, str) and len(sources) > MAX_SYMBOLS:
        raise Malformed(f"a list of formulas is past the limit of {MAX_SYMBOLS} entries")
    return [sources] if isinstance(sources, str) else sources


def _typed(value: Any, depth: int = 0) -> str:
    """A definition may be given as a number or as lists of them."""
    if isinstance(value, list | tuple) and depth < 3:
        return f"[{', '.join(_typed(entry, depth + 1) for entry in value)}]"
    if type(value) not in (str, int, float):
        raise Malformed("a definition is a formula, a number or a list of numbers", "write it in quotes")
    return str(value)


def _name(source: str) -> Node:
    if (node := parse(source)).op != "name":
        raise Malformed("this is not a name", "use letters, digits and underscores, as in sigma2 or kappa_n", node)
    return node


def _head(source: str, signs: str, example: str) -> tuple[Node, int]:
    """What is left of the sign, and where the rest starts."""
    if not (found := re.search(f":?[{signs}]", source)):
        raise Malformed(f"{signs[0]} is missing", example, Span.whole(source))
    return parse(source, part=slice(0, found.start())), found.end()


def _kind(source: str, symbols: Container[str], functions: Container[str]) -> Node:
    if ".." not in source:  # "positive definite" is one word
        source = re.sub(r"^[a-z]+([ -][a-z]+)+", lambda words: re.sub("[ -]", "_", words[0]), source)
    return normal_form(parse(source, symbols, functions))


def _require_distinct(names: Sequence[Node]) -> None:
    for position, node in enumerate(names):
        if node.text and any(node.text == earlier.text for earlier in names[:position]):
            raise Malformed(f"{node.text} is declared twice", "keep one, or rename the other", node)
