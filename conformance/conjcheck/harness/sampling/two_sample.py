"""Whether two sets of draws come from one distribution, with a false-alarm rate that holds for any distribution.

Draw i of one set is paired with draw i of the other. For any feature f, the differences d = f(x) - f(y) are then
independent and symmetric about zero, so |sum d| / sqrt(sum d^2) exceeds t with probability under 2 exp(-t^2 / 2),
however heavy the tails are (Hoeffding's inequality, given the sizes of the differences). Features may be fitted to the
pooled draws, since swapping a pair leaves the pool as it is.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from conjcheck.cases.budgets.slopes import Floats
from conjcheck.harness.sampling.draws import Table

_LEVELS = (0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998)
_CLIP = 4.0  # standard deviations; an outlier would otherwise hide every other difference
_TYPICAL = 0.9  # the quantile of the draws' sizes that is taken for their typical size
_GRID = 64  # roundings of a typical draw, within which draws are not told apart
_BLUR = 2_048  # roundings of a draw itself, in the noise that is added to it
_MAX_JOINT = 12  # coordinates whose pairs are tested


class Difference(NamedTuple):
    score: float
    feature: str
    got: float
    expected: float
    features: int  # that were tried

    def threshold(self, false_alarm: float) -> float:
        return math.sqrt(2 * math.log(2 * self.features / false_alarm))


def largest_difference(
    got: Table, expected: Table, eps: float, noise: np.random.Generator, *, serial: bool, slack: float = 0.0
) -> Difference:
    """With `serial`, neighbouring draws must be independent too.

    `slack` is a difference in a feature's mean, in units of its standard deviation, that does not count.
    """
    best, count, names = Difference(0.0, "", 0.0, 0.0, 0), 0, got.names
    coordinates = [_blurred(values, eps, noise) for values in np.stack([got.values.T, expected.values.T], axis=1)]
    for name, (ours, theirs) in _features(coordinates, names, serial):
        count += 1
        gaps = ours - theirs
        excess = abs(gaps.sum()) - (slack and slack * len(gaps) * theirs.std())
        if excess > 0 and (score := excess / math.sqrt(gaps @ gaps)) > best.score:
            best = Difference(float(score), name, float(ours.mean()), float(theirs.mean()), 0)
    return best._replace(features=count)


def surplus_repeats(got: Floats, expected: Floats, eps: float, false_alarm: float) -> int:
    """How many more draws repeat a value than chance explains, or 0. Repeats far apart leave every mean as it is.

    One draw changes the number of distinct values by at most 1, so the two numbers differ by t with probability under
    exp(-t^2 / n) (McDiarmid's inequality).
    """
    coordinates = (_coarse(values, eps) for values in np.stack([got.T, expected.T], axis=1))
    surplus = max(len(np.unique(theirs)) - len(np.unique(ours)) for ours, theirs in coordinates)
    return surplus if surplus > math.sqrt(len(got) * math.log(got.shape[1] / false_alarm)) else 0


def _blurred(values: Floats, eps: float, noise: np.random.Generator) -> Floats:
    """With noise far wider than rounding, so that mass within a few roundings of one number shows no difference.

    Both sets get the same kind of noise, so they still have one distribution if they had before.
    """
    sizes = abs(values)
    if sizes.max() * _BLUR * eps < 1 and (values == np.floor(values)).all():
        return values  # counts are exact
    typical = np.partition(sizes, rank := int(_TYPICAL * sizes.size), axis=None)[rank]
    return values + (sizes * _BLUR + typical * _GRID) * eps * (noise.random(values.shape) - 0.5)


def _coarse(values: Floats, eps: float) -> Floats:
    """On a grid far wider than rounding. Mass can pile up at an edge, where libraries round and clamp as they like."""
    step = math.ldexp(_GRID * eps, math.frexp(np.quantile(abs(values), _TYPICAL, method="lower"))[1])
    return np.round(values / step) * step


def _features(coordinates: list[Floats], names: list[str], serial: bool) -> Iterator[tuple[str, Floats]]:
    """Each has two rows, one for each set."""
    scores = {}
    for name, values in zip(names, coordinates, strict=True):
        cuts = np.sort(values, axis=None)[(np.array(_LEVELS) * (values.size - 1)).astype(int)]
        for cut in np.unique(cuts):
            yield f"the share of draws with {name} <= {cut:.4g}", (values <= cut).astype(float)
        inner = np.clip(values, cuts[0], cuts[-1])
        if spread := inner.std():
            centre = inner.mean()
            yield f"the trimmed mean of {name}", np.clip(values, centre - _CLIP * spread, centre + _CLIP * spread)
            scores[name] = z = np.clip((inner - centre) / spread, -_CLIP, _CLIP)
            yield f"the trimmed mean square of {name} - {centre:.4g}", (z * spread) ** 2
            if serial:
                yield f"the correlation of neighbouring draws of {name}", z[:, :-1:2] * z[:, 1::2]
    for (a, u), (b, v) in combinations(list(scores.items())[:_MAX_JOINT], 2):
        yield f"the correlation of {a} and {b}", u * v
        yield f"the correlation of {a} and the size of {b}", u * (abs(v) - abs(v).mean())
        yield f"the correlation of {b} and the size of {a}", v * (abs(u) - abs(u).mean())


def correlation_time(draws: Floats) -> float:
    """How many draws of a chain are worth one independent draw, for the slowest of its centres and spreads."""
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) / len(column) for column in draws.T])
    return max(map(_integrated_time, [*ranks.T, *abs(ranks - 0.5).T]))


def _integrated_time(series: Floats) -> float:
    """Geyer's estimate: sum the autocorrelations in pairs while the pairs stay positive."""
    if np.ptp(series) == 0:
        return 1.0
    spectrum = np.fft.rfft(series - series.mean(), 2 * len(series))
    covariance = np.fft.irfft(abs(spectrum) ** 2)[: len(series) // 2 * 2]
    pairs = (covariance[::2] + covariance[1::2]) / covariance[0]
    return max(1.0, 2 * float(pairs[np.logical_and.accumulate(pairs > 0)].sum()) - 1)
