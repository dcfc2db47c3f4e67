import math

import pytest
from scipy import stats

from conjref import InputError, theory
from conjref.arithmetic import NEG_INF, fn
from conjref.errors import NotCertified
from conjref.model import COUNT, POSITIVE, REAL, Vector

STANDARD = (1, "normal", {"mean": 0, "variance": 1})
TWO_PEAKS = theory.mixture((3, "normal", {"mean": -1, "variance": 1}), (1, "laplace", {"loc": 5, "scale": 2}))


def test_a_mixture_is_matched_in_mean_and_variance():
    assert theory.project(TWO_PEAKS, "normal", digits=20).floats() == {"mean": 0.5, "variance": 9.5}


def test_a_distant_needle_is_not_missed():
    target = theory.mixture(STANDARD, (1, "laplace", {"loc": 10**9, "scale": "1e-6"}))
    assert theory.project(target, "normal", digits=20).floats()["mean"] == 5e8


def test_a_symmetric_target_has_mean_zero():
    target = theory.density(lambda x: -(x**4), REAL)
    got = theory.project(target, "normal", digits=20).floats()
    assert got == {"mean": 0, "variance": pytest.approx(math.gamma(3 / 4) / math.gamma(1 / 4))}


def test_a_tilted_distribution():
    target = theory.tilted(theory.mixture(STANDARD), lambda x: fn.number(0) if x > 1 else NEG_INF, breaks=[1])
    twin = stats.truncnorm(1, math.inf)
    assert theory.project(target, "normal", digits=20).floats() == pytest.approx(
        {"mean": twin.mean(), "variance": twin.var()}
    )


def test_a_mixture_of_vectors():
    parts = [(1, "multivariate_normal", {"mean": m, "covariance": [[1, 0], [0, 1]]}) for m in ([0, 0], [2, 4])]
    target = theory.mixture(*parts)
    got = theory.project(target, "multivariate_normal")
    assert got.floats() == {"mean": [1, 2], "covariance": [[2, 2], [2, 5]]}
    assert got.status == "proved"
    assert theory.minimality(target, "multivariate_normal", got.text()).holds


def test_only_the_projection_is_minimal():
    best, other = {"mean": "0.5", "variance": "9.5"}, {"mean": "0.5", "variance": 12}
    assert theory.minimality(TWO_PEAKS, "normal", best, digits=20).holds
    assert theory.minimality(TWO_PEAKS, "normal", other, digits=20).rise < 0
    assert not theory.minimality(TWO_PEAKS, "normal", best | {"mean": "0.5000000001"}, digits=20).holds
    rise = [float(theory.divergence(TWO_PEAKS, "normal", q, digits=12)) for q in (other, best)]
    assert rise[0] - rise[1] == pytest.approx((9.5 / 12 - 1 - math.log(9.5 / 12)) / 2)


@pytest.mark.parametrize(
    ("target", "family", "reason"),
    [
        (TWO_PEAKS, "gamma", "support"),
        (TWO_PEAKS, "poisson", "support"),
        (theory.mixture((1, "student_t", {"df": 2, "loc": 0, "scale": 1})), "normal", "not finite"),
        (theory.density(lambda x: x, REAL), "normal", "mass is not finite"),
    ],
)
def test_refusals(target, family, reason):
    with pytest.raises(InputError, match=reason):
        theory.project(target, family, digits=15)


def test_a_density_over_counts_with_two_peaks():
    def log_mass(x):
        return fn.log(fn.exp(-1) + fn.exp(x * fn.log(5000) - 5000)) - fn.log_factorial(x)

    assert theory.project(theory.density(log_mass, COUNT), "poisson", digits=15).floats() == {"rate": 2500.5}


def test_a_clutter_factor_far_out_in_a_wide_cavity_is_found():
    def log_factor(x):
        return fn.log(fn.exp(-((x - 9000) ** 2) / 2) + fn.number(1) / 10**4)

    cavity = theory.mixture((1, "normal", {"mean": 0, "variance": 10**8}))
    signal = math.sqrt(2 * math.pi) * stats.norm(0, math.sqrt(1e8 + 1)).pdf(9000)
    mean = theory.project(theory.tilted(cavity, log_factor), "normal", digits=15).floats()["mean"]
    assert mean == pytest.approx(9000 / (1 + 1e-8) * signal / (signal + 1e-4))


def test_a_needle_inside_a_plain_density_is_found():
    def log_density(x):
        return fn.log(fn.exp(-(x**2) / 2) + 1000 * fn.exp(-((1000 * (x - 1234)) ** 2) / 2))

    assert theory.project(theory.density(log_density, REAL), "normal", digits=15).floats()["mean"] == pytest.approx(617)


def test_a_far_peak_in_three_dimensions_is_found():
    def log_density(x):
        return fn.log(fn.exp(-(x @ x) / 2) + fn.exp(-((x - 30) @ (x - 30)) / 2))

    found = theory.project(theory.density(log_density, Vector(3)), "multivariate_normal", digits=15)
    assert found.floats()["mean"] == pytest.approx([15] * 3)


@pytest.mark.parametrize("power", [7, 85])
def test_a_tiny_divergence_is_its_value(power):
    found = theory.divergence(theory.mixture(STANDARD), "normal", {"mean": f"1e-{power}", "variance": 1}, digits=10)
    assert float(found) == pytest.approx(10.0 ** (-2 * power) / 2, rel=1e-9, abs=0)


def test_the_divergence_of_a_member_from_itself_is_zero():
    assert float(theory.divergence(theory.mixture(STANDARD), "normal", STANDARD[2], digits=10)) == 0


def test_a_function_that_cannot_be_bounded_is_refused():
    with pytest.raises(NotCertified, match="variable"):
        theory.project(theory.density(lambda x: -fn.floor(x * x), REAL), "normal", digits=10)


def test_a_support_is_not_taken_to_be_inside_another_for_one_shared_point():
    positive = theory.derive(log_base=lambda x: 0, statistics=lambda x: [x[0], x[1]], support=Vector(2, POSITIVE))
    target = theory.mixture((1, "multivariate_normal", {"mean": [1, 1], "covariance": [[1, 0], [0, 1]]}))
    with pytest.raises(InputError, match="support is not inside"):
        theory.divergence(target, positive, {"natural": [-1, -1]}, digits=10)


@pytest.mark.parametrize("is_zero", [lambda k: k == 0, lambda k: not k, lambda k: k in (0, -1)])
def test_a_function_of_counts_may_ask_whether_one_equals_a_number(is_zero):
    inflated = theory.density(lambda k: (fn.log(3) if is_zero(k) else 0) - fn.loggamma(k + 1), COUNT)
    assert theory.project(inflated, "poisson", digits=16).floats()["rate"] == pytest.approx(math.e / (math.e + 2))
