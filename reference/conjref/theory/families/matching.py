"""Solving grad A(eta) = moments by Newton's method, where A and its derivatives each cost an integral."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from conjref.arithmetic import Array, Number, fn, working
from conjref.errors import InputError, NotCertified, NotConverged
from conjref.model import Interval, vector
from conjref.theory.integrals import InfiniteMass, zero_if_negligible

_ROUGH_BITS = 100
_DAMPED_STEPS, _FULL_STEPS = 80, 40
_PER_OCTAVE = 3  # further bits, and further damped steps, for each factor of 2 by which a moment is far from 1
_NOISY_DIGITS = 8  # of the working ones, in a value of A
# Damping ends once a step's squared length in standard deviations of T, and its share of each entry, are below these.
_SHORT_STEP, _SMALL_SHARE = 1e-12, 1e-6

Member = Callable[[Array], Any]


def match_moments(member: Member, moments: Array, bounds: Sequence[Interval]) -> Array:
    """Damped steps at low precision find the basin. Each further step doubles the digits, and the last is the error."""
    # Moments far from 1 make terms that cancel, and damped steps cover only a factor of about 2 each.
    octaves = max((abs(fn.magnitude(moment)) for moment in moments if not fn.is_zero(moment)), default=0)
    rough = _ROUGH_BITS + (_PER_OCTAVE * octaves if len(moments) > 1 else 0)
    with working(rough):
        eta = _descend(member, moments, bounds, _DAMPED_STEPS + _PER_OCTAVE * octaves)
    bits, full = rough // 2, fn.bits + rough - _ROUGH_BITS
    for _ in range(_FULL_STEPS):
        bits = min(2 * bits, full)
        with working(bits):
            step, covariance = _newton(member(eta), moments)
        sizes = abs(eta) + vector(*(1 / fn.sqrt(1 + entry) for entry in covariance.diagonal()))
        eta = _middle(eta + step)
        errors = vector(*(abs(entry) for entry in step))
        if bits == full and all(map(_negligible, step, sizes)):
            return vector(*map(zero_if_negligible, map(fn.estimate, eta, errors)))
    raise NotConverged("Newton's method did not settle on the moments")


def _negligible(step: Number, size: Number) -> bool:
    return fn.is_zero(step) or abs(step) < size * fn.real(10) ** (5 - fn.digits)


def _newton(member: Any, moments: Array) -> tuple[Array, Array]:
    covariance = member.cov_stats()
    return fn.inverse(covariance) @ (moments - member.mean_stats()), covariance


def _descend(member: Member, moments: Array, bounds: Sequence[Interval], steps: int) -> Array:
    """A(eta) - eta . moments is convex, and has a minimum inside the domain just when a member has the moments."""

    def height(eta: Array) -> Number | None:
        try:
            inside = all(bound.contains(entry) for bound, entry in zip(bounds, eta, strict=True))
            return fn.middle(member(eta).log_partition() - eta @ moments) if inside else None
        except (NotCertified, InfiniteMass):
            return None

    eta, level = _start(height, bounds)
    if fn.is_zero(fn.det(member(eta).cov_stats())):
        raise InputError("the statistics are linearly dependent, so moments do not determine eta")
    for _ in range(steps):
        try:
            step, covariance = _newton(member(eta), moments)
        except (NotCertified, InputError):
            break
        step = _middle(step)
        is_small = all(abs(move) < _SMALL_SHARE * (1 + abs(entry)) for move, entry in zip(step, eta, strict=True))
        if is_small and step @ covariance @ step < _SHORT_STEP:
            return _middle(eta + step)
        trials = (_middle(eta + step / 2**k) for k in range(steps // 2))
        allowed = level + (1 + abs(level)) * fn.real(10) ** (_NOISY_DIGITS - fn.digits)
        lower = next(((at, h) for at in trials if (h := height(at)) is not None and h < allowed), None)
        if lower is None or any(fn.magnitude(entry) > 3 * steps for entry in lower[0] if entry != 0):
            break
        eta, level = lower
    raise InputError(
        "the search for eta runs to the edge of its domain, as it does for moments that are beyond the edge of the "
        "family's, on it, or too near it to tell"
    )


def _start(height: Callable[[Array], Number | None], bounds: Sequence[Interval]) -> tuple[Array, Number]:
    for entries in product(*map(_candidates, bounds)):
        eta = vector(*map(fn.real, entries))
        if (level := height(eta)) is not None:
            return eta, level
    raise NotConverged("no eta with finite mass was found to start from: give its domain as `natural`")


def _candidates(bound: Interval) -> list[Number]:
    if bound.low is None:
        return [0, -1, 1] if bound.high is None else [bound.high - 1]
    return [bound.low + 1] if bound.high is None else [fn.real(bound.low + bound.high) / 2]


def _middle(entries: Array) -> Array:
    return vector(*map(fn.middle, entries))
