"""The quantities that are means under the density. Any number of them share one integral."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

from conjref.arithmetic import INF, UNDEFINED, Extended, Number, fn, numbers_in, working
from conjref.model import Family
from conjref.numerics.derivatives import log_derivative
from conjref.verify.measure import Measure

Found = tuple[list[Number], list[Number]]  # the values, flat, and what their errors are relative to


class Average(NamedTuple):
    terms: Callable[[Any], Sequence[Number]]
    finish: Callable[[list[Number], list[Number]], Found] = lambda means, sizes: (means, sizes)


def average_for(name: str, measure: Measure, member: Any, other: Family | None = None) -> Average | None:
    """`member` supplies only definitions: T, and the density of nearby members for the score."""
    match name:
        case "mean":
            return Average(numbers_in)
        case "variance" | "covariance":
            return _cumulants(numbers_in, measure, 2, diagonal=name == "variance")
        case "mean_stats":
            return Average(lambda x: list(member.statistics(x)))
        case "cov_stats" | "third_cumulant" | "fourth_cumulant":
            return _cumulants(member.statistics, measure, {"c": 2, "t": 3, "f": 4}[name[0]])
        case "entropy":
            return _logarithmic(lambda x: fn.middle(measure.whole.log_mass) - measure.log_kernel(x))
        case "kl" if other is not None:
            log_other = other.log_density if measure.covered_by(other.support()) else other.logpdf
            return _logarithmic(lambda x: measure.log_kernel(x) - fn.middle(measure.whole.log_mass) - log_other(x))
        case "mean_reciprocal":
            return Average(lambda x: [1 / x])
        case "circular_variance":
            return Average(
                lambda x: [fn.cos(x), fn.sin(x)], lambda m, _: ([1 - fn.sqrt(m[0] * m[0] + m[1] * m[1])], [1])
            )
        case "fisher_information":
            return _cumulants(_score(member), measure, 2)
    return None


def averaged(measure: Measure, averages: Sequence[Average]) -> list[Found]:
    lengths = [len(average.terms(measure.whole.peak)) for average in averages]
    integral = measure.integral(lambda x: [term for average in averages for term in average.terms(x)], spare=2)
    found, start = [], 0
    for average, length in zip(averages, lengths, strict=True):
        found.append(average.finish(integral.means[start : start + length], integral.sizes[start : start + length]))
        start += length
    return found


def _logarithmic(term: Callable[[Any], Number]) -> Average:
    return Average(lambda x: [term(x)], lambda means, sizes: (means, [sizes[0] + 1]))


def _cumulants(of: Callable[[Any], Any], measure: Measure, order: int, diagonal: bool = False) -> Average:
    """From moments about the peak, which is near enough to the mean that little cancels."""
    origin = [0 if isinstance(t, Extended) else fn.middle(t) for t in of(measure.whole.peak)]
    entries = range(len(origin))
    indices = [index for k in range(1, order + 1) for index in combinations_with_replacement(entries, k)]
    wanted = [(i, i) for i in entries] if diagonal else [tuple(sorted(i)) for i in product(entries, repeat=order)]
    indices = [index for index in indices if len(index) == 1 or not diagonal or index[0] == index[1]]
    steps = [(indices.index(index[:-1]), index[-1]) for index in indices[len(origin) :]]

    def terms(x: Any) -> list[Number]:
        products = [t - centre for t, centre in zip(of(x), origin, strict=True)]
        for shorter, last in steps:
            products.append(products[shorter] * products[last])
        return products

    def finish(means: list[Number], sizes: list[Number]) -> Found:
        moments, scales = dict(zip(indices, means, strict=True)), dict(zip(indices, sizes, strict=True))
        return [_cumulant(index, moments) for index in wanted], [scales[index] for index in wanted]

    return Average(terms, finish)


def _cumulant(index: tuple[int, ...], moments: dict[tuple[int, ...], Number]) -> Number:
    if any(isinstance(moments[(i,)], Extended) for i in index):
        return UNDEFINED
    return moments[index] if moments[index] is INF else log_derivative(index, 1, moments.__getitem__)


def _score(member: Family) -> Callable[[Any], list[Number]]:
    """The gradient of the log density in the parameters that are not fixed, up to a constant."""
    bits = fn.bits
    free = [name for name, p in member.parameters.items() if not p.fixed]
    with working(2 * bits):
        values = member.values()
        steps = {
            name: (1 if values[name] == 0 else abs(fn.middle(values[name]))) * fn.real(2) ** (-2 * bits // 3)
            for name in free
        }
        nudged = [
            ([member.replace(**{name: fn.middle(values[name]) + side * step}) for side in (1, -1)], 2 * step)
            for name, step in steps.items()
        ]

    def score(x: Any) -> list[Number]:
        with working(fn.bits + bits):
            x = fn.proportion(fn.middle(x), fn.middle(1 - x)) if hasattr(x, "rest") else fn.middle(x)
            return [(up.log_kernel(x) - down.log_kernel(x)) / width for (up, down), width in nudged]

    return score
