"""What an exponential family must satisfy beyond its moments: they are derivatives of A, and so is its divergence."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from math import isqrt
from typing import Any

import numpy as np

from conjref.arithmetic import Number, bits_for, fn, lift, map_numbers, numbers_in, working
from conjref.model import ExponentialFamily
from conjref.numerics.derivatives import Differences, relative_step
from conjref.operations import operations_of
from conjref.verify.comparison import Comparison
from conjref.verify.points import Point
from conjref.verify.routes.choices import Examples, questions_of
from conjref.verify.routes.families import density_at
from conjref.verify.routes.questions import Question

_DERIVATIVES = {"mean_stats": 1, "cov_stats": 2, "third_cumulant": 3, "fourth_cumulant": 4}


def exponential_identities(point: Point) -> Iterator[Comparison]:
    if not issubclass(point.subject, ExponentialFamily):
        return
    ops, density = operations_of(point.subject), density_at(point)
    derivatives = cache(partial(_log_partition_derivatives, point.member, density.digits))
    for name, order in _DERIVATIVES.items():
        if op := ops.get(f"{point.subject.id}.{name}"):
            claim, scales = Question(op, point.inputs).claim, _scales(derivatives(2), order)
            yield Comparison(name, "differentiating A", claim, derivatives(order), density.digits, scales, (op.id,))
    if (op := ops.get(f"{point.subject.id}.kl")) and point.subject.mean_stats:
        for question in questions_of(op, Examples(point, density)):
            p, q = lift(point.member), lift(question.inputs.own["other"])
            bregman = q.log_partition() - p.log_partition() - (q.eta() - p.eta()) @ p.mean_stats()
            yield Comparison("kl", "Bregman divergence of A", question.claim, bregman, density.digits, 1, (op.id,))


def _log_partition_derivatives(exact: Any, digits: int, order: int) -> list[Number]:
    """Every derivative of A of one order, with the member lifted to the precision that the differences need."""
    small = bits_for(digits) // 2 + fn.bits - bits_for(digits)
    with working(fn.bits + (order + 1) * small):
        at = lift(exact)
        eta = at.eta()
        differences = Differences(
            lambda moved: type(at).from_eta(moved, **at.fixed()).log_partition(),
            eta,
            [relative_step(entry, small) for entry in eta],
        )
        derivative = cache(differences.derivative)
        return [derivative(*sorted(index)) for index in product(range(len(eta)), repeat=order)]


def _scales(covariance: list[Number], order: int) -> list[Number]:
    """A derivative that is zero is judged against the product of the statistics' standard deviations."""
    variances = np.array(covariance[:: isqrt(len(covariance)) + 1], dtype=object)
    deviations = map_numbers(lambda v: fn.sqrt(abs(fn.middle(v))), variances)
    scales = deviations
    for _ in range(order - 1):
        scales = np.multiply.outer(scales, deviations)
    return numbers_in(scales)
