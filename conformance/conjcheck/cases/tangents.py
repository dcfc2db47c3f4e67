"""The part of a library's gradient that means something, where a variable cannot move in every direction.

Libraries differ on the rest: one reads a symmetric matrix's lower triangle and another all of it, and one normalises
a probability vector where another takes it as it is.
"""

from functools import cache

import numpy as np

from conjcheck.cases.case import Tree, flat, shaped_like
from conjcheck.cases.views import record_of
from conjref.arithmetic import RationalBalls, working
from conjref.domains import Domain, Matrix, PositiveDefinite, Product, Simplex
from conjref.inputs.examples import draw_member
from conjref.inputs.records import READING_BITS
from conjref.numerics.drawing import Source
from conjref.operations import Operation
from conjref.quantities.differentiating import POINT


def projected(op: Operation, expected: dict[str, Tree], found: dict[str, list[float]]) -> dict[str, list[float]]:
    """Symmetrised in a symmetric matrix, and less its mean in a probability vector."""
    domains = _domains(op)
    with np.errstate(all="ignore"):
        return {
            name: flat(_projected(domains[name], shaped_like(expected[name], entries))) if name in domains else entries
            for name, entries in found.items()
        }


@cache
def _domains(op: Operation) -> dict[str, Domain]:
    """Of the variables that are not plain numbers."""
    assert op.quantity
    parameters = record_of(op, op.quantity.gradient_in).parameters.values()
    domains = {name: p.domain for p in parameters for name in p.names if p.shape}
    if POINT in op.own_inputs and op.family:
        with working(READING_BITS, RationalBalls):
            domains.setdefault(POINT, draw_member(op.family, Source("any")).support())
    return domains


def _projected(domain: Domain, gradient: Tree) -> Tree:
    match domain:
        case Product(parts=parts):
            return [_projected(part, entry) for part, entry in zip(parts, gradient, strict=True)]
        case Matrix(row=row):
            return [_projected(row, entry) for entry in gradient]
        case Simplex():
            return (np.array(gradient) - np.mean(gradient)).tolist()
        case PositiveDefinite():
            return (np.array(gradient) / 2 + np.transpose(gradient) / 2).tolist()
    return gradient
