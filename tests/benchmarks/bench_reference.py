"""Quadrature against `mpmath.quad` and `acb.integral`, and proved closed forms against plain mpmath."""

import math
import random
from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import geometric_mean
from types import SimpleNamespace

import mpmath
from flint import acb, ctx
from mpmath import mp, mpf

import conjref
from conjref.arithmetic import Balls, bits_for, fn, to_mpf, working
from conjref.integrate import integrate
from conjref.model import POSITIVE, PROBABILITY, REAL, Product
from tests.benchmarks.rows import Row, timed

ANALYTIC = SimpleNamespace(log=acb.log)
DIGITS = 30
DRAWS = 3  # of each one-dimensional problem, since the time of `mpmath.quad` doubles from one to another
SPARE = 20  # working digits that `mpmath.quad` needs, since a peaked log kernel is large


def measure(seed: int) -> list[Row]:
    rng = random.Random(seed)
    draws = [problems(rng) for _ in range(DRAWS)]
    lines = [name for name, (*_, mode) in draws[0].items() if len(mode) == 1]
    rows = [averaged([posterior(name, *drawn[name]) for drawn in draws]) for name in lines]
    overall = replace(averaged(rows), work="one-dimensional quadrature, geometric mean", target="50x", note="")
    planes = [posterior(name, *problem) for name, problem in draws[0].items() if name not in lines]
    return [*rows, overall, *planes, *slow_values(), *closed_forms(rng)]


def averaged(rows):
    """Geometric means, with the first row's words."""
    return replace(
        rows[0],
        seconds=geometric_mean(row.seconds for row in rows),
        baseline_seconds=geometric_mean(row.baseline_seconds for row in rows),
    )


def problems(rng):
    """A log kernel on either library, its domain, moments, and the break points and mode that `quad` is told."""

    def beta(size):
        a, b = (size * rng.uniform(1, 3) for _ in range(2))
        mode, sd = a / (a + b), math.sqrt(a * b / (a + b) ** 3)

        def kernel(m, x):
            return (a - 1) * m.log(x) + (b - 1) * m.log(1 - x)

        return kernel, PROBABILITY, lambda m, x: [x, x * x, m.log(x)], [cuts(0, 1, mode, sd, size)], (mode,)

    def gamma(size):
        shape, rate = size * rng.uniform(1, 3), size * rng.uniform(0.5, 2)
        mode, sd = shape / rate, math.sqrt(shape) / rate

        def kernel(m, x):
            return (shape - 1) * m.log(x) - rate * x

        return kernel, POSITIVE, lambda m, x: [x, x * x, m.log(x)], [cuts(0, mp.inf, mode, sd, size)], (mode,)

    def normal_gamma(size):
        mean, kappa, shape, rate = rng.uniform(-3, 3), *(size * rng.uniform(1, 3) for _ in range(3))
        mode = shape / rate

        def kernel(m, x, precision):
            return (shape - 0.5) * m.log(precision) - precision * (rate + (x - mean) * (x - mean) * kappa / 2)

        ranges = [
            cuts(-mp.inf, mp.inf, mean, 1 / math.sqrt(kappa * mode), size) if size > 10 else [-mp.inf, mean, mp.inf],
            cuts(0, mp.inf, mode, math.sqrt(shape) / rate, size),
        ]
        return kernel, Product((REAL, POSITIVE)), lambda m, x, precision: [precision], ranges, (mean, mode)

    return {
        f"{make.__name__.replace('_', '-')}, {label}": make(size)
        for make in (beta, gamma, normal_gamma)
        for label, size in (("easy", 4), ("peaked", 1e6))
    }


def cuts(low, high, mode, sd, size):
    """Past 14 standard deviations a peaked density is below the tolerance, and `quad` need not look."""
    return [low, high] if size < 10 else [mode + k * sd for k in (-14, 0, 14)]


def posterior(name, kernel, domain, moments, ranges, mode):
    def ours():
        spread = (lambda x: x) if len(mode) > 1 else (lambda x: (x,))
        with working(bits_for(DIGITS), Balls):
            result = integrate(
                lambda x: kernel(fn, *spread(x)), domain, lambda x: moments(fn, *spread(x)), digits=DIGITS
            )
            with working(200):
                return [to_mpf(x) for x in (result.log_mass, *result.means)]

    def plain():
        with mp.workdps(DIGITS + (8 if "peaked" in name else 0)):
            top = kernel(mp, *map(mpf, mode))  # its tolerance is absolute
            mass = mp.quad(lambda *x: mp.exp(kernel(mp, *x) - top), *ranges)
            count = len(moments(mp, *map(mpf, mode)))
            sums = [
                mp.quad(lambda *x, i=i: mp.exp(kernel(mp, *x) - top) * moments(mp, *x)[i], *ranges)
                for i in range(count)
            ]
            return [top + mp.log(mass), *(s / mass for s in sums)]

    def proved():
        """Arb's own integrator, on the same pieces. It needs finite ends, and balls that keep off a logarithm's cut."""
        ends = [max(ranges[0][0], 1e-12), *ranges[0][1:-1], min(ranges[0][-1], 1 - 1e-12 if domain.high else 300)]
        with ctx.workprec(bits_for(DIGITS) + 40):
            top = kernel(ANALYTIC, acb(mode[0])).mid()

            def total(i):
                def f(x, analytic):
                    if analytic and not (x.real > 0 and (not domain.high or x.real < 1)):
                        return acb("nan")
                    return (kernel(ANALYTIC, x) - top).exp() * (1, *moments(ANALYTIC, x))[i]

                return sum(acb.integral(f, a, b, rel_tol=10.0**-DIGITS).real for a, b in pairwise(ends))

            mass, *sums = map(total, range(1 + len(moments(mp, mpf(mode[0])))))
            with working(200):
                return [to_mpf(x) for x in (top.real + mass.log(), *(s / mass for s in sums))]

    (seconds, found), (baseline, expected) = timed(ours, 10), timed(plain, 3 if len(mode) == 1 else 1)
    note = f"agree to {agreement(found, expected):.0f} digits"
    if len(mode) == 1:
        arb_seconds, enclosed = timed(proved, 1)
        note += f"; `acb.integral`: {arb_seconds * 1e3:.1f} ms, {arb_seconds / seconds:.1f}x as long"
        agreement(found, enclosed)
    return Row(f"verifying a posterior: {name}", seconds, "`mpmath.quad`", baseline, note=note)


def agreement(found, expected):
    with mp.workdps(DIGITS + SPARE):
        gap = max(abs(a - b) / (1 + abs(b)) for a, b in zip(found, expected, strict=True))
        digits = float(-mp.log10(gap + mpf(10) ** -40))
    assert digits > DIGITS - 10
    return digits


def slow_values():
    """The two slowest closed forms. Each is checked against its value at fewer digits, which takes other nodes."""
    shapes = {"count": 2, "geometric_mean": "0.3", "complement_geometric_mean": "0.5"}
    asked = [
        ("beta-beta_shapes.log_evidence", 50, {"prior": shapes, "data": ["0.2", "0.5", "0.7"]}),
        ("beta_negative_binomial.entropy", 1000, {"params": {"successes": 3, "alpha": "2.5", "beta": "1.5"}}),
    ]
    for name, digits, inputs in asked:
        seconds, value = timed(partial(conjref.evaluate, name, digits=digits, **inputs), 1)
        agreement([value.value], [conjref.evaluate(name, digits=25, **inputs).value])
        yield Row(f"`{name}` to {digits:,} digits", seconds)


def _log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


FORMULAS = {
    "gamma.entropy": (("shape", "rate"), lambda a, b: a - mp.log(b) + mp.loggamma(a) + (1 - a) * mp.digamma(a)),
    "beta.entropy": (
        ("alpha", "beta"),
        lambda a, b: (
            _log_beta(a, b) - (a - 1) * mp.digamma(a) - (b - 1) * mp.digamma(b) + (a + b - 2) * mp.digamma(a + b)
        ),
    ),
    "beta.log_partition": (("alpha", "beta"), _log_beta),
    "gamma.mean_stats": (("shape", "rate"), lambda a, b: [mp.digamma(a) - mp.log(b), a / b]),
}


def closed_forms(rng):
    points = [(10 ** rng.uniform(-1, 3), 10 ** rng.uniform(-1, 3)) for _ in range(300)]
    singly, in_bulk, plain = [], [], []
    for name, (names, formula) in FORMULAS.items():
        cases = [{"params": dict(zip(names, point, strict=True))} for point in points]
        with mp.workdps(50):
            seconds, expected = timed(lambda: [formula(*map(mpf, point)) for point in points])  # noqa: B023
            plain.append(seconds / len(points))
            for times, work in (
                (singly, lambda: [conjref.evaluate(name, **case) for case in cases]),  # noqa: B023
                (in_bulk, lambda: conjref.evaluate_many(name, cases)),  # noqa: B023
            ):
                seconds, values = timed(work)
                times.append(seconds / len(points))
                gaps = (mpmath.matrix([v.value]) - mpmath.matrix([e]) for v, e in zip(values, expected, strict=True))
                assert all(mpmath.norm(gap) < 1e-40 for gap in gaps), name
    baseline = ("plain mpmath, unproved", geometric_mean(plain))
    return [
        Row("closed forms proved to 50 digits, `evaluate`", geometric_mean(singly), *baseline, "2x"),
        Row("the same, `evaluate_many`", geometric_mean(in_bulk), *baseline, "4x"),
    ]
