"""The member of an exponential family that is nearest to a target p, in KL(p || q)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Balls, Number, Value, bits_for, certify, fn, lift, to_float, working
from conjref.arithmetic.certify import check_digits
from conjref.errors import InputError
from conjref.inputs.records import construct
from conjref.limits import DEFAULT_DIGITS
from conjref.model import Circle, Counts, Domain, ExponentialFamily, Integers, Interval, Matrix, Product, Vector, vector
from conjref.symbolic.algebra import add
from conjref.symbolic.tracing import traced
from conjref.theory.approximation.targets import Target
from conjref.theory.families.derived import DerivedFamily
from conjref.theory.families.members import stand_in
from conjref.theory.families.moments import minimal_coordinates, statistics_by_quadrature
from conjref.theory.integrals import zero_if_negligible
from conjref.theory.subjects import FamilyName, is_proper, read_fixed, read_member, reading, subject_of

_SPARE_DIGITS = 25
_STEP_HALVINGS = range(4, 60)  # that are tried in turn, until a step stays inside the family


def project(
    target: Target, family: FamilyName, *, known: Mapping[str, Any] | None = None, digits: int = DEFAULT_DIGITS
) -> Value:
    """The parameters at which E_q[T] = E_p[T]. Raises InputError, with the reason, if no member has those moments."""
    onto = subject_of(family, ExponentialFamily)
    fixed = read_fixed(onto, known)
    return certify(lambda: nearest(target, onto, lift(fixed)).values(), digits)


def nearest(target: Target, family: Any, fixed: dict[str, Any]) -> Any:
    def excess(member: Any) -> int:
        """Zero for a member whose support holds the target's. Labels have one entry however many classes there are."""
        if _covers(member, target):
            return 0
        return 1 if member.support().point_size() > target.parts[0].support.point_size() else -1

    like = stand_in(family, fixed, excess, 0, _mismatch(family))
    return construct(family, "from_mean_stats", [target.expect(like.statistics, like)[1]], fixed)


def divergence(target: Target, family: FamilyName, params: Mapping[str, Any], *, digits: int = DEFAULT_DIGITS) -> Value:
    """KL(target || member)."""
    member = _read_covering(target, family, params)

    def compute() -> Number:
        log_p, log_q = target.log_kernel(), lift(member).log_density
        log_mass, (mean,) = target.expect(lambda x: vector(add([traced(log_p, x), -traced(log_q, x)])))
        return zero_if_negligible(mean - log_mass)

    return certify(compute, digits)


@dataclass(frozen=True)
class Minimality:
    """Evidence that a member minimises KL(p || q), taken in eta without the duplicate entries of symmetric matrices."""

    gradient: float  # its largest entry, in standard deviations of T
    curvature: float  # the least pivot of the Hessian, scaled to a unit diagonal
    rise: float  # the least change in KL from a step either way along each coordinate
    digits: int

    @property
    def holds(self) -> bool:
        return self.gradient <= 10.0**-self.digits and self.curvature > 0 and self.rise > 0


def minimality(target: Target, family: FamilyName, params: Mapping[str, Any], *, digits: int = 30) -> Minimality:
    """Check a projection, ours or anyone's. It holds if the gradient is zero to `digits`."""
    check_digits(digits)
    member = _read_covering(target, subject_of(family, ExponentialFamily), params)
    with working(bits_for(digits + _SPARE_DIGITS), Balls):
        gradient, pivots, rises = evidence(target, lift(member))
        steepest = max(to_float(abs(entry)) for entry in gradient)
        return Minimality(steepest, min(map(to_float, pivots)), min(map(to_float, rises)), digits)


def evidence(target: Target, q: Any) -> tuple[Array, list[Number], list[Number]]:
    """The gradient, the Hessian's pivots and the changes nearby. On a line, q's moments come from its density."""
    wanted = target.expect(q.statistics, q)[1]
    if isinstance(q.support(), Interval | Integers | Circle) and not isinstance(q, DerivedFamily):
        mean, hessian = statistics_by_quadrature(q)
    else:
        mean, hessian = q.mean_stats(), q.cov_stats()
    rows = minimal_coordinates(q.statistics, q.support())
    hessian = rows @ hessian @ rows.T
    scales = vector(*(1 / fn.sqrt(entry) for entry in hessian.diagonal()))
    hessian = hessian * np.outer(scales, scales)
    minors = [fn.det(hessian[:k, :k]) for k in range(1, len(rows) + 1)]
    pivots = [minor / before for minor, before in zip(minors, [1, *minors], strict=False)]
    steps = [row * fn.middle(scale) * side for row, scale in zip(rows, scales, strict=True) for side in (1, -1)]
    return rows @ (mean - wanted) * scales, pivots, [_rise(q, step, wanted) for step in steps]


def _rise(q: Any, step: Array, wanted: Array) -> Number:
    """The change in KL on moving eta by a sixteenth of `step`, or by less where that would leave the family."""
    for power in _STEP_HALVINGS:
        move = step / 2**power

        def moved(move: Array = move) -> Any:
            return q.from_eta(q.eta() + move, **q.fixed())

        if is_proper(moved):
            return moved().log_partition() - q.log_partition() - move @ wanted
    raise InputError("the member is on the edge of the natural domain, where the gradient need not vanish")


def _read_covering(target: Target, family: FamilyName, params: Mapping[str, Any]) -> Any:
    member = read_member(family, params)
    with reading():
        if not _covers(member, target):
            raise InputError(_mismatch(member))
    return member


def _mismatch(family: Any) -> str:
    return f"the target's support is not inside that of {family.id}, so the divergence is infinite"


def _covers(member: Any, target: Target) -> bool:
    return all(_inside(part.support, member.support()) for part in target.parts)


def _inside(inner: Domain, outer: Domain) -> bool:
    """Whether every point of one domain is in the other, or on its edge."""
    if inner.shape != outer.shape:
        return False
    match inner, outer:
        case Product(), Product():
            return len(inner.parts) == len(outer.parts) and all(map(_inside, inner.parts, outer.parts))
        case Vector(), Vector():
            return _inside(inner.entry, outer.entry)
        case Matrix(), Matrix():
            return _inside(inner.row, outer.row)
        case Counts(), Counts():
            return outer.total is None or (inner.total is not None and fn.is_zero(fn.number(inner.total) - outer.total))
        case Interval(), Circle():
            return inner.low is not None and inner.high is not None and fn.real(inner.high - inner.low) < 2 * fn.pi()
    if isinstance(inner, Interval | Integers) and isinstance(outer, Interval | Integers):
        above = outer.low is None or (inner.low is not None and not fn.number(inner.low) < fn.number(outer.low))
        below = outer.high is None or (inner.high is not None and not fn.number(inner.high) > fn.number(outer.high))
        return above and below and inner.discrete == outer.discrete
    return inner == outer
