import mpmath
import pytest
from flint import arb, fmpq

from conjref import NotCertified, certify, evaluate, working
from conjref.arithmetic import Balls, exact, fn
from conjref.evaluation import answer
from conjref.model import NON_NEGATIVE, REAL, Integers, Interval, parameter
from conjref.operations import operation
from conjref.reading import read_inputs
from conjref.tails import Univariate, gamma_quantile, incomplete_beta

CONTINUOUS = [
    ("gamma", {"shape": 1e15, "rate": 3}),
    ("gamma", {"shape": 0.125, "rate": 1e-6}),
    ("gamma", {"shape": 320, "rate": 1}),
    ("inverse_gamma", {"shape": 2e4, "scale": 3}),
    ("beta", {"alpha": 1e15, "beta": 3e14}),
    ("beta", {"alpha": 75, "beta": 66_334_470}),
    ("beta_prime", {"alpha": 0.25, "beta": 1e12, "scale": 2}),
    ("student_t", {"df": 1e15, "loc": 0, "scale": 2}),
    ("student_t", {"df": 0.25, "loc": 0, "scale": 2}),
    ("normal", {"mean": 1e9, "sd": 1e-3}),
    ("inverse_gaussian", {"mean": 1.5, "shape": 1e15}),
    ("inverse_gaussian", {"mean": 1e9, "shape": 1e-6}),
]
DISCRETE = [
    ("poisson", {"rate": 1e15}),
    ("binomial", {"trials": 10**15, "p": 1e-6}),
    ("negative_binomial", {"successes": 1e-6, "p": 1e-15}),
    ("shifted_beta_geometric", {"alpha": 30, "beta": 1e9}),
]
FAR = ["1e-300", "0.3", "0." + "9" * 300]


def on_both(name, digits=40, **inputs):
    op = operation(name)
    return answer(op, read_inputs(op, inputs), digits, cross_check=True)


def tail_over_wanted(family, params, x, q):
    q = exact(q)
    name, wanted = ("cdf", q) if 2 * q < 1 else ("sf", 1 - q)
    return float(exact(on_both(f"{family}.{name}", params=params, x=x).text()) / wanted)


@pytest.mark.parametrize("q", FAR, ids=["low", "middle", "high"])
@pytest.mark.parametrize(("family", "params"), CONTINUOUS)
def test_a_far_quantile_has_its_tail_on_both_arithmetics(family, params, q):
    x = on_both(f"{family}.quantile", params=params, q=q)
    assert x.status == "proved"
    assert tail_over_wanted(family, params, x.text(), q) == pytest.approx(1, rel=1e-15)


@pytest.mark.parametrize("q", FAR, ids=["low", "middle", "high"])
@pytest.mark.parametrize(("family", "params"), DISCRETE)
def test_a_discrete_quantile_is_the_least_count_that_reaches_q(family, params, q):
    k = exact(on_both(f"{family}.quantile", params=params, q=q).text())
    before, at = (exact(on_both(f"{family}.cdf", 330, params=params, x=x).text()) for x in (k - 1, k))
    assert before < exact(q) <= at


@pytest.mark.parametrize(
    ("family", "params", "q", "expected"),
    [
        ("binomial", {"trials": 2, "p": 0.5}, "0.75", 1),
        ("binomial", {"trials": 10**15 + 1, "p": 0.5}, "0.5", 5e14),
        ("geometric", {"p": "0.1"}, "0.19", 1),
        ("beta_binomial", {"trials": 9, "alpha": 1, "beta": 1}, "0.3", 2),
        ("shifted_beta_geometric", {"alpha": 1, "beta": 1}, "0.8", 4),
        ("hypergeometric", {"population": 4, "successes": 2, "draws": 2}, "1/6", 0),
        ("categorical", {"p": [0.25, 0.25, 0.5]}, "0.5", 1),
    ],
)
def test_a_knife_edge_is_decided_exactly(family, params, q, expected):
    found = on_both(f"{family}.quantile", params=params, q=q)
    assert (float(found), found.status) == (expected, "proved")
    assert float(evaluate(f"{family}.quantile", params=params, q=exact(q) + fmpq(1, 10**60))) == expected + 1


def test_a_tie_that_no_ball_can_prove_is_not_called_proved():
    found = evaluate("beta_binomial.quantile", params={"trials": 101, "alpha": 2.5, "beta": 2.5}, q=0.5)
    assert (float(found), found.status) == (50, "converged")


def test_quantiles_beyond_any_float():
    # With shape a the cdf is x^a / a! to first order; with beta = 1 the sf is alpha! k^-alpha.
    tiny = on_both("gamma.quantile", params={"shape": "1e-6", "rate": 1}, q="1e-300").value
    huge = evaluate("shifted_beta_geometric.quantile", params={"alpha": "1e-6", "beta": 1}, q="0.9").value
    with mpmath.workdps(60):
        root = mpmath.gamma(1 + mpmath.mpf("1e-6")) ** 10**6
        assert abs(tiny / (root * mpmath.mpf(10) ** (-300 * 10**6)) - 1) < 1e-38
        assert abs(huge / (root * mpmath.mpf(10) ** 10**6) - 1) < 1e-38


def test_a_quantile_out_of_reach_is_refused():
    with pytest.raises(NotCertified, match="out of reach"):
        evaluate("log_student_t.quantile", params={"df": 1e-6, "loc": 0, "scale": 1}, q=0.9)


def test_a_thousand_digits():
    found = evaluate("gamma.sf", params={"shape": 3, "rate": 1}, x=2_000, digits=1_000).value
    with mpmath.workdps(1_010):
        assert abs(found / (mpmath.exp(-2_000) * (1 + 2_000 + 2_000**2 // 2)) - 1) < mpmath.mpf(10) ** -999


def test_a_wide_sum_agrees_with_its_closed_form():
    # With beta = 1 and alpha = 2 the masses are proportional to x + 1.
    n, k = 10**12, 3 * 10**11
    found = evaluate("beta_binomial.cdf", params={"trials": n, "alpha": 2, "beta": 1}, x=k, digits=25)
    assert abs(exact(found.text()) / fmpq((k + 1) * (k + 2), (n + 1) * (n + 2)) - 1) < fmpq(1, 10**24)


@pytest.mark.parametrize("bits", [24, 53])
def test_special_functions_are_good_to_a_few_ulps_at_low_precision(bits):
    with working(bits, Balls):
        values = [*incomplete_beta(arb(2**40), arb(2**41), arb(0.5 + 2**-21)), gamma_quantile(arb(2**-10), arb(0.75))]
    assert all(value.rel_accuracy_bits() >= bits - 3 for value in values)


class Logistic(Univariate, abstract=True):
    loc = parameter(REAL)

    def support(self):
        return REAL

    def log_kernel(self, x):
        return self.loc - x - 2 * fn.log1p(fn.exp(self.loc - x))

    def log_normaliser(self):
        return fn.number(0)


class Ramp(Univariate, abstract=True):
    top = parameter(NON_NEGATIVE)

    def support(self):
        return Interval(0, self.top)

    def log_kernel(self, x):
        return fn.log(x)

    def log_normaliser(self):
        return fn.log(self.top**2 / 2)


class Halving(Univariate, abstract=True):
    first = parameter(Integers(0))

    def support(self):
        return Integers(self.first)

    def log_kernel(self, x):
        return (self.first - x) * fn.log(2)

    def log_normaliser(self):
        return fn.log(2)


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: Logistic(loc=fn.number(3)).sf(fn.number(603)), 1 / (1 + mpmath.exp(600))),
        (lambda: Logistic(loc=fn.number(3)).quantile(fn.number(1) / 100), 3 - mpmath.log(99)),
        (lambda: Logistic(loc=fn.number(3)).entropy(), 2),
        (lambda: Ramp(top=fn.number(5)).quantile(fn.number(9) / 25), 3),
        (lambda: Ramp(top=fn.number(5)).kl(Ramp(top=fn.number(10))), mpmath.log(4)),
        (lambda: Halving(first=fn.number(2)).sf(fn.number(901)), 2.0**-900),
        (lambda: Halving(first=fn.number(2)).quantile(fn.number(9) / 10), 5),
    ],
)
def test_a_density_alone_gives_tails_quantiles_entropy_and_kl(compute, expected):
    assert float(certify(compute, 16)) == pytest.approx(float(expected), rel=1e-14, abs=0)
