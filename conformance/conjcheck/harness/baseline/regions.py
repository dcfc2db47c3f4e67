"""Boxes around the generated cases that failed, so that a baseline can excuse those regions under any seed.

A box has a side only where the passing cases beyond it show that the failures stop there. The sides are then moved
out a little, since the failures that were seen fall just short of the true ends.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from conjcheck.harness.results import Coordinates

Limits: TypeAlias = tuple[float | None, float | None]  # closed; None is no limit
Table: TypeAlias = NDArray[np.float64]  # a row for each case and a column for each axis; NaN where it has no value

_SPLIT_EVIDENCE = 14.0  # the log likelihood that two boxes must gain over one
_SIDE_EVIDENCE = 7.0  # minus the log of the chance that the failures kept to one side by luck
_CAUTIONS = (1, 2, 4)  # times the evidence that a side needs, and the failures that it spares
# A wrong formula is right by coincidence at special values, such as a rate of 1. Passes that are fewer than this share
# of the failures, which is half of the sweep's narrowest band, do not show where the fault lies.
_COINCIDENCES = 1 / 32
_PARTS = 3  # of the cases, each held out in turn to test the boxes
_DEEPEST = 6  # splits
_WIDEST_SHARE = 0.1  # of the passing cases, past which a box takes a side on less evidence
_MOST_CASES = 0.5  # that share of the cases in the box, which such a side must shut out
_SPARED_FAILURES = 4  # a side moves out until about so many more failures would have been seen
_MOST_SPARED_SHARE = 0.1  # of the passing cases beyond the side
_LEAST_FACTOR = 1.2  # by which a side moves, on an axis that is not a small count
_SMALL_COUNT = 12  # a limit up to this, on an axis of whole or half-whole numbers, stays as it is
_ROUNDABLE = 1e300  # limits within this factor of 1 are rounded


class Box(NamedTuple):
    limits: dict[int, Limits]  # by axis
    members: NDArray[np.intp]  # the failures that it was drawn around


class _Side(NamedTuple):
    axis: int
    sign: int  # 1 for an upper limit
    limit: float  # times the sign

    def excludes(self, table: Table) -> NDArray[np.bool_]:
        return table[:, self.axis] * self.sign > self.limit


def boxes(failed: Sequence[Coordinates], passed: Sequence[Coordinates], *, is_slight: bool) -> list[Box]:
    """Every failure is in at least one. They are as tight as they can be and still hold the failures of another seed.

    Rounding errors fade in and out, with no sharp ends. So a slight failure may get one box that holds everything.
    """
    failures = np.array(failed, float).reshape(len(failed), -1)
    passes = np.array(passed, float).reshape(len(passed), failures.shape[1])
    everywhere = [Box({}, np.arange(len(failures)))]
    if len(passes) < _COINCIDENCES * len(failures):
        return everywhere
    for caution in _CAUTIONS:
        if _holds_unseen_failures(failures, passes, caution):
            return _boxes(failures, passes, caution)
    return everywhere if is_slight else _boxes(failures, passes, _CAUTIONS[-1])


def _boxes(failures: Table, passes: Table, caution: int) -> list[Box]:
    groups = _groups(failures, np.arange(len(failures)), passes, _DEEPEST)
    return [Box(_limits(failures[members], passes, caution), members) for members in groups]


def _holds_unseen_failures(failures: Table, passes: Table, caution: int) -> bool:
    """Whether the boxes around all but one part of the cases hold that part's failures, for each part in turn."""
    if len(failures) < _PARTS:
        return False
    parts, passing_parts = (np.arange(len(table)) * _PARTS // len(table) for table in (failures, passes))
    for part in range(_PARTS):
        drawn = _boxes(failures[parts != part], passes[passing_parts != part], caution)
        for failure in failures[parts == part].tolist():
            if not any(all(is_inside(failure[axis], ends) for axis, ends in box.limits.items()) for box in drawn):
                return False
    return True


def is_inside(value: float | None, limits: Limits) -> bool:
    low, high = limits
    return value is None or not ((low is not None and value < low) or (high is not None and value > high))


def _sides(failures: Table) -> list[_Side]:
    axes = [axis for axis in range(failures.shape[1]) if not np.isnan(failures[:, axis]).any()]
    return [_Side(axis, sign, float((failures[:, axis] * sign).max())) for axis in axes for sign in (-1, 1)]


def _groups(failures: Table, members: NDArray[np.intp], passes: Table, depth: int) -> Iterator[NDArray[np.intp]]:
    """Failures are split wherever their rate among the cases around them changes."""
    own = failures[members]
    for side in _sides(own):
        passes = passes[~side.excludes(passes)]
    axes = {side.axis for side in _sides(own)} if depth and len(passes) else ()
    gain, cut, axis = max(((*_best_cut(own[:, i], passes[:, i]), i) for i in axes), default=(0.0, 0.0, 0))
    if gain < _SPLIT_EVIDENCE:
        yield members
        return
    below, passes_below = own[:, axis] <= cut, passes[:, axis] <= cut
    yield from _groups(failures, members[below], passes[passes_below], depth - 1)
    yield from _groups(failures, members[~below], passes[~passes_below], depth - 1)


def _best_cut(failures: Table, passes: Table) -> tuple[float, float]:
    """The gain in log likelihood from giving each side of a cut its own rate of failure, and the best cut."""
    cuts = np.unique(np.concatenate([failures, passes]))
    cuts = cuts[(cuts >= failures.min()) & (cuts < failures.max())]
    if not len(cuts):
        return 0.0, 0.0
    failed, passed = (np.searchsorted(np.sort(values), cuts, side="right") for values in (failures, passes))
    apart = _log_likelihood(failed, passed) + _log_likelihood(len(failures) - failed, len(passes) - passed)
    best = int(apart.argmax())
    return float(apart[best] - _log_likelihood(np.array(len(failures)), np.array(len(passes)))), float(cuts[best])


def _log_likelihood(failed: NDArray[np.intp], passed: NDArray[np.intp]) -> Table:
    total = np.maximum(failed + passed, 1)
    return failed * np.log(np.maximum(failed, 1) / total) + passed * np.log(np.maximum(passed, 1) / total)


def _limits(failures: Table, passes: Table, caution: int) -> dict[int, Limits]:
    candidates, chosen, inside = _sides(failures), list[_Side](), passes
    while candidates and len(inside):
        side = max(candidates, key=lambda side: side.excludes(inside).sum())
        share = side.excludes(inside).sum() / (len(inside) + len(failures))
        is_evident = -len(failures) * math.log1p(-share) >= _SIDE_EVIDENCE * caution
        if not (is_evident or (len(inside) > _WIDEST_SHARE * len(passes) and share > _MOST_CASES)):
            break
        chosen.append(side)
        inside = inside[~side.excludes(inside)]
    spared = math.ceil(_SPARED_FAILURES * caution**2 * (1 + len(inside) / len(failures)))
    limits: dict[int, Limits] = {}
    for side in chosen:
        beyond = side.excludes(passes) & ~np.any([o.excludes(passes) for o in chosen if o != side], axis=0)
        limit = _moved(side, np.sort(passes[beyond, side.axis] * side.sign), spared, caution) * side.sign
        low, high = limits.get(side.axis, (None, None))
        limits[side.axis] = (low, limit) if side.sign > 0 else (limit, high)
    return dict(sorted(limits.items()))


def _moved(side: _Side, beyond: Table, spared: int, caution: int) -> float:
    """The side's limit past the nearest passing cases, rounded outward to two digits."""
    spared = min(spared, int(len(beyond) * _MOST_SPARED_SHARE * caution))
    limit = float(beyond[beyond < beyond[spared]].max(initial=side.limit)) if len(beyond) else side.limit
    if abs(limit) <= _SMALL_COUNT and (np.append(beyond, limit) * 2 % 1 == 0).all():
        return limit
    limit = max(limit, side.limit * _LEAST_FACTOR, side.limit / _LEAST_FACTOR)
    unit = 10.0 ** (math.floor(math.log10(abs(limit))) - 1) if 1 / _ROUNDABLE < abs(limit) < _ROUNDABLE else 0.0
    return float(f"{math.ceil(limit / unit) * unit:.2g}") if unit else limit
