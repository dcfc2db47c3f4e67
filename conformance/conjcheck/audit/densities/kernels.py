"""Integrating by Bayes' rule: a function that is a constant times a known density has that constant for its mass.

The log integrand is a black box. It is fitted, at a few points, by the log of a normal, Dirichlet, Wishart or
inverse Wishart density (in one dimension: normal, beta, gamma, inverse gamma or Pareto), and the fit must then be
exact, to the working precision, at further points near and far. This takes a few dozen evaluations in any dimension.
"""

import random
from collections.abc import Callable
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq

from conjcheck.audit.context import spend, trace
from conjcheck.audit.values import radius
from conjref.arithmetic import Array, Extended, Number, fn, working
from conjref.catalogue import subject
from conjref.errors import Divergent, Imprecise, InputError
from conjref.model import REAL, Domain, Interval, Matrix, PositiveDefinite, Simplex, Vector

Basis = Callable[[str, Array], list[Number]]
NORMAL = "multivariate_normal"
_FAR = fmpq(10**8)
_MOST_TERMS = 300


class View(NamedTuple):
    """A domain as that of some families, after a linear change of variable."""

    families: tuple[str, ...]
    size: int
    into: Callable[[Any], Array] = lambda x: x
    back: Callable[[Array], Any] = lambda x: x
    width: Number = 1


class Fit(NamedTuple):
    view: View
    family: str
    terms: list[Number]  # of each of the family's features
    log_mass: Number

    def log_f(self, x: Any) -> Number:
        """The same function, at less cost."""
        spend(2 * len(self.terms))
        return sum(map(mul, self.terms, features(self.family, self.view.into(x))))


def fit(log_f: Callable[[Any], Number], domain: Domain) -> Fit | None:
    """None if the function has none of the shapes. It must be smooth. Raises Divergent if its mass is infinite."""
    if (view := _view(domain)) is None:
        return None
    best = None
    for factor in (1, 3, 9, 27):  # far out in an outer integral's tail, one term drowns the others
        try:
            with working(fn.bits * factor):
                found = _fitted(log_f, view)
        except Imprecise:
            continue
        if found is None or radius(found.log_mass) < fmpq(1, 10 ** (trace.digits + 10)):
            return found
        if best and not radius(found.log_mass) < radius(best.log_mass) / 1000:
            break
        best = found
    return best


def _fitted(log_f: Callable[[Any], Number], view: View) -> Fit | None:
    heights: dict[int, Number] = {}  # the two kinds of Wishart share their points

    def height(point: Array) -> Number:
        if id(point) not in heights:
            heights[id(point)] = log_f(view.back(point))
        return heights[id(point)]

    for family in view.families:
        if found := combination(height, family, view.size, features):
            terms, miss = found
            log_mass = log_total(family, view.size, terms) + fn.log(view.width)
            return Fit(view, family, terms, fn.estimate(log_mass, miss))
    return None


def fit_student(log_f: Callable[[Any], Number], domain: Domain) -> Callable[[Any], Number] | None:
    """The same function at less cost, if it is a power of a quadratic. Its far tail gives the power."""
    view = _view(domain)
    if view is None or view.families != (NORMAL,):
        return None
    far = _point(NORMAL, view.size, 0) * 2 ** (fn.bits - 40)
    try:
        with working(4 * fn.bits):
            near_height, far_height = (log_f(view.back(far * k)) for k in (1, 2))
    except (Imprecise, Divergent):
        return None
    if not (power := (far_height - near_height) / fn.log(4)) < 0 or not power > -(10**12):
        return None
    power = fn.estimate(power, power * fmpq(1, 2 ** (fn.bits - 110)))
    if not (found := combination(lambda x: fn.exp(log_f(view.back(x)) / power), NORMAL, view.size, features)):
        return None
    return lambda x: power * fn.log(sum(map(mul, found[0], features(NORMAL, view.into(x)))))


def combination(
    f: Callable[[Array], Number], family: str, size: int, basis: Basis
) -> tuple[list[Number], Number] | None:
    """A function's coefficients in a basis, and the error of the fit. None unless it is exact."""
    if (design := _design(family, size, basis, fn.bits)) is None:
        return None
    points, rows, solver = design
    count = solver.nrows()
    spend(count * count + 60)
    heights = [f(point) for point in points[:count]]
    if any(type(height) is Extended for height in heights):
        return None
    weights = solver * arb_mat(count, 1, heights)
    misses = []
    for point, fitted in zip(points[count:], (rows * weights).entries(), strict=True):
        misses.append(miss := f(point) - fitted)
        if type(miss) is Extended or not miss.contains(0):
            return None
        if not miss.rad() < 1e-6 * (1 + abs(fitted.mid())):
            raise Imprecise("the integrand loses too many digits")
    return weights.entries(), abs(misses[0]) + abs(misses[1])


def _view(domain: Domain) -> View | None:
    scales = ("wishart", "inverse_wishart")
    match domain:
        case Interval(low=None, high=None):
            return View((NORMAL,), 1, lambda x: _array([x]), lambda v: v[0])
        case Interval(low=low, high=None) if low > 0:
            return View(("pareto",), 1, lambda x: _array([x / low]), lambda v: v[0] * low, low)
        case Interval(low=low, high=None):
            return View(scales, 1, lambda x: _array([[x - low]]), lambda m: m[0, 0] + low)
        case Interval(low=None, high=high):
            return View(scales, 1, lambda x: _array([[high - x]]), lambda m: high - m[0, 0])
        case Interval(low=low, high=high):
            width = fn.number(high - low)
            return View(
                ("dirichlet",), 2, lambda x: _array([x - low, high - x]) / width, lambda p: p[0] * width + low, width
            )
        case Vector(size=int(size), entry=entry) if entry == REAL:
            return View((NORMAL,), size)
        case Matrix(rows=int(rows), row=Vector(size=int(size), entry=entry)) if entry == REAL:
            return View((NORMAL,), rows * size, np.ravel, lambda v: v.reshape(rows, size))
        case Simplex(size=int(size)):
            return View(("dirichlet",), size)
        case PositiveDefinite(size=int(size)):
            return View(scales, size)
    return None


def triangle(matrix: Array) -> list[Number]:
    return [matrix[i, j] for i in range(len(matrix)) for j in range(i + 1)]


def inverted(matrix: Array) -> Array:
    return fn.inverse(matrix) if len(matrix) > 1 else 1 / matrix


def features(family: str, x: Array) -> list[Number]:
    """What a family's log density is a combination of."""
    if family in ("dirichlet", "pareto"):
        return [1, *map(fn.log, x)]
    if family == NORMAL:
        return [1, *x, *(x[i] * x[j] for i in range(len(x)) for j in range(i + 1))]
    return [1, fn.logdet(x) if len(x) > 1 else fn.log(x[0, 0]), *triangle(x if family == "wishart" else inverted(x))]


def parameters(family: str, size: int, terms: list[Number]) -> dict[str, Any]:
    """Those of the distribution whose log density has these coefficients."""
    if family == "dirichlet":
        return {"alpha": _array(terms[1:]) + 1}
    if family == "pareto":
        return {"shape": -terms[1] - 1, "scale": fmpq(1)}
    matrix = np.zeros((size, size), dtype=object)
    matrix[np.tril_indices(size)] = terms[size + 1 if family == NORMAL else 2 :]
    matrix = -(matrix + matrix.T)
    if family == NORMAL:
        return {"mean": inverted(matrix) @ _array(terms[1 : size + 1]), "precision": matrix}
    if family == "wishart":
        return {"df": 2 * terms[1] + size + 1, "inverse_scale": matrix}
    return {"df": -2 * terms[1] - size - 1, "scale": matrix}


def log_total(family: str, size: int, terms: list[Number]) -> Number:
    """The log mass of a function with these coefficients: its height at any point, less the density's."""
    spend(150 + 10 * size**2)
    try:
        member: Any = subject(family)(**parameters(family, size, terms)).validate()
    except InputError:
        raise Divergent("the integrand does not decay") from None
    point = _point(family.removeprefix("inverse_"), size, 0)
    return sum(map(mul, terms, features(family, point))) - member.log_density(point[0] if family == "pareto" else point)


@lru_cache(maxsize=128)
def _design(family: str, size: int, basis: Basis, bits: int) -> tuple[list[Array], Any, Any] | None:
    """The points, the basis at those that check a fit, and the inverse that fits the others."""
    kind = family.removeprefix("inverse_")
    if size > 30 or (count := len(basis(family, _point(kind, size, 0)))) > _MOST_TERMS:
        return None
    points = [_point(kind, size, k) for k in range(count + 2)]
    points += [_point(kind, size, 0, _FAR), _point(kind, size, 0, -_FAR if kind == NORMAL else 1 / _FAR)]
    rows = [[arb(value) for value in basis(family, x)] for x in points]
    return points, arb_mat(rows[count:]), arb_mat(rows[:count]).inv()


@lru_cache(maxsize=8192)
def _point(family: str, size: int, seed: int, scale: Number = 1) -> Array:
    rng = random.Random(f"{size} {seed}")
    numbers = _array([[fmpq(1601 + int(rng.random() * 6400), 4099) for _ in range(size)] for _ in range(size)])
    if family == NORMAL:
        return (numbers[0] * 4 - 5) * scale
    if family == "pareto":
        return numbers[0] * scale + 1
    if family == "dirichlet":
        numbers[0, 0] *= scale
        return numbers[0] / numbers[0].sum()
    factor = np.tril(numbers) - np.tril(np.ones((size, size), dtype=object), -1)
    return factor @ factor.T * scale


def _array(entries: Any) -> Array:
    return np.array(entries, dtype=object)
