"""Reading an equation for a likelihood or log density as one that leaves out constants, as many texts do."""

from collections.abc import Iterator

import msgspec

from conjcheck.audit.claims import Claim
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.syntax import Node, call, name
from conjcheck.audit.syntax.typeset import text


def up_to_a_constant(claim: Claim, *, is_called_density: bool) -> Iterator[Claim]:
    """The claims that the sides agree up to a constant: in the density's point, and in its parameters.

    A right side that keeps a constant term or factor has not left its constants out, and gives no such claim.
    Nor does a formula that the text calls the density itself.
    """
    reading = read(claim)
    if reading.holds.op != "==":
        return
    left, right = reading.holds.args
    if _calls(left, "derivative"):  # a derivative has no constant to leave out
        return
    if densities := [density for logarithm in _calls(left, "log") for density in _calls(logarithm, "pdf")]:
        sides, parts = (call("exp", left), call("exp", right)), _parts(right, ("+", "-", "neg"))
    else:
        densities = [] if is_called_density else _calls(left, "pdf")
        sides, parts = (left, right), _parts(right, ("*", "/"))
    symbols = {*reading.kinds, *(word for line in reading.lines for word in _names(line.args[0]))}
    parameters, points = ({word for one in densities for word in _names(one.args[k])} for k in (0, 1))
    choices = [points]
    if not reading.lines:  # a likelihood is a function of all its parameters, or of one
        choices += [parameters - points, *({word} for word in sorted(parameters - points))]
    for varying in choices:
        free = sorted(varying & symbols)
        if free and all(_names(part) & {*free, *reading.definitions} for part in parts):
            holds = Node("∝", (*sides, Node("tuple", tuple(map(name, free)))))
            yield msgspec.structs.replace(claim, holds=text(holds))


def _calls(tree: Node, function: str) -> list[Node]:
    return [part for part in tree.walk() if part.op == "call" and part.text == function]


def _names(tree: Node) -> set[str]:
    return {part.text for part in tree.walk() if part.op == "name"}


def _parts(tree: Node, operators: tuple[str, ...]) -> list[Node]:
    """The terms of a sum, or the factors of a product."""
    return [part for arg in tree.args for part in _parts(arg, operators)] if tree.op in operators else [tree]
