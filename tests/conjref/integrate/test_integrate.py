"""Expected values are classical integrals, from mpmath's special functions."""

from functools import partial

import mpmath
import numpy as np
import pytest

from conjref.arithmetic import INF, UNDEFINED, Balls, Floats, certify, exact_array, fn, lift, to_mpf, working
from conjref.errors import Divergent, InputError, NotConverged
from conjref.integrate import integrate as checked_integrate
from conjref.integrate.concavity import is_concave
from conjref.model import (
    COUNT,
    POSITIVE,
    PROBABILITY,
    REAL,
    Circle,
    Integers,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)

integrate = partial(checked_integrate, search=False)  # as our own formulas call it


@pytest.fixture(params=[Balls, Floats], ids=["arb", "mpmath"])
def either(request):
    with mpmath.workdps(90), working(260, request.param):
        yield


@pytest.fixture
def arb():
    with mpmath.workdps(90), working(260, Balls):
        yield


def close(found, expected, scale=1):
    return abs(to_mpf(found) - expected) <= 1e-40 * scale


def log_beta(a, b):
    a, b = mpmath.mpf(a), mpmath.mpf(b)
    return mpmath.loggamma(a) + mpmath.loggamma(b) - mpmath.loggamma(a + b)


@pytest.mark.parametrize(("a", "b"), [(62, 142), (1e-3, 1e-3), (0.5, 0.5), (1e9, 3e9), (1e15, 1e-6)])
def test_beta_integrals_that_plain_quad_misses(either, a, b):
    p, q = fn.real(a) - 1, fn.real(b) - 1
    result = integrate(lambda x: p * fn.log(x) + q * fn.log(1 - x), PROBABILITY, lambda x: [x], digits=40)
    assert close(result.log_mass, log_beta(a, b))
    assert close(result.means[0], a / (a + mpmath.mpf(b)))


@pytest.mark.parametrize("shape", [1e-6, 3, 1e12, 1e18])
def test_gamma_integrals(either, shape):
    power = fn.real(shape) - 1
    assert close(integrate(lambda x: power * fn.log(x) - x, POSITIVE, digits=40).log_mass, mpmath.loggamma(shape))


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (1e9, 2.0**-10), (3, 2.0**100), (1e100, 1)])
def test_a_peak_is_found_wherever_it_is_and_a_zero_mean_does_not_stall(either, mean, sd):
    result = integrate(lambda x: -((x - mean) / sd) * ((x - mean) / sd) / 2, REAL, lambda x: [x - mean], digits=40)
    assert close(result.log_mass, mpmath.log(sd * mpmath.sqrt(2 * mpmath.pi)))
    assert close(result.means[0], 0, sd)


@pytest.mark.parametrize(
    ("df", "mean", "square"), [(0.125, UNDEFINED, INF), (1, UNDEFINED, INF), (2, 0, INF), (2.5, 0, 5)]
)
def test_heavy_tails_and_the_moments_that_they_lack(arb, df, mean, square):
    result = integrate(lambda x: -fn.log(1 + x * x / df) * (df + 1) / 2, REAL, lambda x: [x, x * x], digits=40)
    assert close(result.log_mass, mpmath.log(df) / 2 + log_beta(df / 2, 0.5))
    for found, expected in zip(result.means, (mean, square), strict=True):
        assert found is expected if expected in (INF, UNDEFINED) else close(found, expected, 10)


@pytest.mark.parametrize("rate", [1e-6, 1000, 1e15])
def test_poisson_sums(either, rate):
    result = integrate(lambda k: k * fn.log(fn.real(rate)) - fn.loggamma(k + 1), COUNT, lambda k: [k], digits=40)
    assert close(result.log_mass, rate)
    assert close(result.means[0], rate, rate)


@pytest.mark.parametrize("power", [1 + 2.0**-20, 1.5, 4])
def test_sums_with_power_tails(arb, power):
    result = integrate(lambda k: -power * fn.log(k), Integers(1), digits=40)
    assert close(result.log_mass, mpmath.log(mpmath.zeta(power)))


def test_a_wide_sum_with_mass_at_both_ends(arb):
    n, a, b = fn.real(10**9), fn.real(0.125), fn.real(0.25)
    result = integrate(lambda k: fn.log_choose(n, k) + fn.logbeta(a + k, b + n - k), Integers(0, 10**9), digits=40)
    assert close(result.log_mass, log_beta(0.125, 0.25))


@pytest.mark.parametrize("kappa", [0.001, 2, 1e9])
def test_the_circle(arb, kappa):
    result = integrate(lambda x: kappa * fn.cos(x - 3), Circle(), digits=40)
    assert close(result.log_mass, mpmath.log(2 * mpmath.pi * mpmath.besseli(0, kappa)))


def test_a_search_finds_a_second_peak(arb):
    def mixture(x):
        return fn.log(fn.exp(-x * x / 2) + fn.exp(-(x - 100) * (x - 100) / 2))

    assert close(integrate(mixture, REAL, lambda x: [x], digits=40, search=True).means[0], 50, 100)


def test_a_search_finds_a_second_peak_on_an_inner_axis(arb):
    def mixture(x):
        return fn.log(fn.exp(-x[1] * x[1] / 2) + fn.exp(-(x[1] - 60) * (x[1] - 60) / 2)) - x[0] * x[0] / 2

    assert abs(float(integrate(mixture, Vector(2), lambda x: [x[1]], digits=8, search=True).means[0]) - 30) < 1e-6


def test_a_search_finds_a_second_peak_of_a_sum(arb):
    def mixture(k):
        return fn.log(sum(fn.exp(k * fn.log(rate) - rate) for rate in (1, 5000))) - fn.loggamma(k + 1)

    assert close(integrate(mixture, COUNT, lambda k: [k], digits=40, search=True).means[0], 2500.5, 5000)


@pytest.mark.parametrize("sigma", [100, 1e12])
def test_a_moment_whose_mass_is_far_from_the_densitys(arb, sigma):
    result = integrate(lambda u: -(u / sigma) * (u / sigma) / 2, REAL, lambda u: [fn.exp(u)], digits=40)
    assert close(fn.log(result.means[0]), mpmath.mpf(sigma) ** 2 / 2)


def test_a_kink_needs_a_break_and_is_never_guessed_at(arb):
    assert close(integrate(lambda x: -abs(x - 1), REAL, digits=40, breaks=[1]).log_mass, mpmath.log(2))
    with pytest.raises(NotConverged):
        integrate(lambda x: -abs(x - 1), REAL, digits=40)


@pytest.mark.parametrize(
    ("log_f", "domain"),
    [(lambda x: -fn.log(x), POSITIVE), (lambda x: x * 0, REAL), (lambda k: -fn.log(k + 1), COUNT), (lambda x: x, REAL)],
)
def test_divergence_is_reported(arb, log_f, domain):
    with pytest.raises(Divergent):
        integrate(log_f, domain, digits=30)


def test_a_moment_that_returns_far_out_gives_no_finite_number(arb):
    def narrow(x):
        return -50 * fn.log(x) * fn.log(x)

    assert integrate(narrow, POSITIVE, lambda x: [fn.exp(x)], digits=30, search=True).means == [INF]
    with pytest.raises(NotConverged):
        integrate(narrow, POSITIVE, lambda x: [fn.exp(fn.log(x) ** 4 / 1000)], digits=30, search=True)


@pytest.mark.parametrize("domain", [POSITIVE, COUNT], ids=["integral", "sum"])
@pytest.mark.parametrize("rate", [2.0**-20, 1.5])
def test_a_moment_generating_function_diverges_beyond_the_rate(arb, domain, rate):
    def moments(x):
        return [-fn.exp(2 * x), fn.exp(-x)]

    beyond, within = integrate(lambda x: -rate * x, domain, moments, digits=40).means
    assert beyond is -INF
    rate = mpmath.mpf(rate)
    assert close(within, mpmath.expm1(-rate) / mpmath.expm1(-1 - rate) if domain.discrete else rate / (rate + 1))


def test_a_sum_over_all_whole_numbers(arb):
    found = integrate(lambda k: -(k + 3) * (k + 3), Integers(None), lambda k: [k], digits=40)
    assert close(found.log_mass, mpmath.log(mpmath.jtheta(3, 0, 1 / mpmath.e)))
    assert close(found.means[0], -3)


def test_a_float_is_refused_where_digits_are_certified_and_is_its_binary_value_elsewhere(arb):
    def log_mass():
        return checked_integrate(lambda x: -0.1 * x, POSITIVE, digits=42).log_mass

    with pytest.raises(InputError, match="Fraction"):
        certify(log_mass, 30)
    assert close(log_mass(), -mpmath.log(mpmath.mpf(0.1)))


@pytest.mark.parametrize(
    ("function", "concave"),
    [
        (lambda x: 2.5 * fn.log(x) + fn.log1p(-x) * 3 - x / 7, True),
        (lambda x: -((x - 1) ** 2) / 2 - fn.exp(3 - x), True),
        (lambda x: (1 - x) * (x + 2), True),
        (lambda x: (1 - x) * (2 - x), False),
        (lambda x: -fn.log(x) / 2 - x, False),
        (lambda x: -fn.exp(-x * x), False),
        (lambda x: -((x * x - 4) ** 2), False),
        (lambda x: -(x * 0 + 1) * (x + 0) * x * x, False),
        (lambda x: fn.log(fn.exp(-x * x) + fn.exp(-((x - 9) ** 2))), False),
        (lambda x: -x * x if x else 5, False),
        (lambda x: -x * x if x < 3 else 0, False),
    ],
)
def test_only_a_form_that_shows_one_peak_is_spared_the_search(arb, function, concave):
    assert is_concave(function) == concave


def test_a_users_integrand_is_searched_unasked(arb):
    def mixture(x):
        return fn.log(fn.exp(-x * x / 2) + fn.exp(-((x - 100) ** 2) / 2))

    assert float(checked_integrate(mixture, REAL, lambda x: [x], digits=20).means[0]) == 50


def test_a_users_integrand_whose_mass_is_not_found_is_not_taken_for_zero(arb):
    with pytest.raises(NotConverged, match="breaks"):
        checked_integrate(lambda x: 0 * x if abs(x - 777) < 2**-10 else -INF, REAL, digits=20)


def test_fourth_moments_of_a_products_statistics(arb):
    def log_f(point):
        mean, precision = point
        return 2.5 * fn.log(precision) - precision * (1 + mean * mean / 2)

    def moments(point):
        mean, precision = point
        return [(precision * mean * mean) ** 4, precision**3 * fn.log(precision)]

    eighth, mixed = integrate(log_f, Product((REAL, POSITIVE)), moments, digits=42).means
    assert close(eighth, 105, 100)
    assert close(mixed, 60 * mpmath.digamma(6), 100)


@pytest.mark.parametrize("search", [False, True], ids=["in slices", "one inside another"])
def test_two_dimensions_by_either_method(arb, search):
    def log_f(point):
        mean, precision = point
        return 40.5 * fn.log(precision) - precision * (2 + (mean - 1) * (mean - 1) / 2)

    result = integrate(log_f, Product((REAL, POSITIVE)), lambda point: point, digits=40, search=search)
    assert close(result.log_mass, mpmath.log(mpmath.gamma(41) * mpmath.sqrt(2 * mpmath.pi) / 2**41))
    assert close(result.means[0], 1)
    assert close(result.means[1], 20.5, 20)


def test_a_dirichlet_integral_in_nine_dimensions(arb):
    alpha = [0.25 + k for k in range(10)]
    result = integrate(
        lambda p: sum((a - 1) * fn.log(x) for a, x in zip(alpha, p, strict=True)), Simplex(10), digits=40
    )
    assert close(result.log_mass, sum(map(mpmath.loggamma, alpha)) - mpmath.loggamma(sum(alpha)), 10)


def test_a_wishart_integral_and_its_mean(arb):
    rate = lift(exact_array([[2, 1], [1, 3]], 2))
    result = integrate(
        lambda x: 2 * fn.logdet(x) - (rate * x).sum(), PositiveDefinite(2), lambda x: list(x.flat), digits=40
    )
    assert close(result.log_mass, mpmath.log(mpmath.sqrt(mpmath.pi) * mpmath.gamma(3.5) * 2 / 5 ** mpmath.mpf(3.5)))
    assert all(close(x, mpmath.mpf(y) / 10, 10) for x, y in zip(result.means, (21, -7, -7, 14), strict=True))


def test_an_elliptical_integral(arb):
    shape, centre = lift(exact_array([[2, 1, 0], [1, 3, 1], [0, 1, 4]], 2)), np.array([5, -2, 100])
    result = integrate(lambda x: -3 * fn.log(1 + (x - centre) @ shape @ (x - centre)), Vector(3), digits=40)
    assert close(result.log_mass, mpmath.log(mpmath.pi**2 / 4 / mpmath.sqrt(18)))


def test_the_moments_that_an_elliptical_density_lacks(arb):
    shape = lift(exact_array([[100, -99], [-99, 100]], 2))

    def moments(x):
        return [x[0] + 1, 1 - x[0] * x[0], x[0] * x[1]]

    found = integrate(lambda x: -1.75 * fn.log(1 + x @ shape @ x), Vector(2), moments, digits=42)
    assert close(found.means[0], 1)
    assert found.means[1:] == [-INF, UNDEFINED]


def test_many_dimensions_that_do_not_separate_are_refused(arb):
    with pytest.raises(NotConverged, match="separate"):
        integrate(lambda p: fn.log(p[0] + 1e-30 * p[1] * p[2]), Simplex(4), digits=40)


@pytest.mark.parametrize("shape", [0.02, 0.5, 3, 40])
@pytest.mark.parametrize("power", [1, 3, -1, -0.5])
def test_a_cliff_on_either_side_and_of_any_steepness(either, shape, power):
    def log_f(x):
        return (fn.real(shape) * power - 1) * fn.log(x) - fn.power(x, fn.real(power))

    found = integrate(log_f, POSITIVE, lambda x: [fn.log(x)], digits=45)
    assert close(found.log_mass, mpmath.loggamma(shape) - mpmath.log(abs(power)))
    assert close(found.means[0], mpmath.digamma(shape) / power, 100)


def test_moments_are_followed_past_a_cliff_and_along_the_other_side(arb):
    found = integrate(lambda x: 2 * fn.log(x) - x, POSITIVE, lambda x: [fn.exp(x * 7 / 8), 1 / x**3], digits=45)
    assert close(found.means[0], 512, 512)
    assert found.means[1] is INF
