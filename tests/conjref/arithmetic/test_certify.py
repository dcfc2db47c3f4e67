import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from flint import fmpq

from conjref import InputError, NotCertified, certify, evaluate, evaluate_many
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Balls, Floats, exact, fn, to_float, working


@pytest.mark.parametrize("shape", ["1e18", "1e100", "1e300"])
def test_cancellation_raises_the_precision(shape):
    """Stirling's series gives the entropy of a Gamma with a huge shape."""
    value = evaluate("gamma.entropy", params={"shape": shape, "rate": 1})
    with mpmath.workdps(80):
        a = mpmath.mpf(shape)
        expected = mpmath.log(2 * mpmath.pi * mpmath.e * a) / 2 - 1 / (3 * a) - 1 / (12 * a * a)
        assert abs(value.value / expected - 1) < 1e-50
    assert value.status == "proved"


def test_a_thousand_digits():
    value = evaluate("gamma.entropy", params={"shape": 2, "rate": 1}, digits=1000)
    with mpmath.workdps(1020):
        assert abs(value.value - 1 - mpmath.euler) < mpmath.mpf(10) ** -1000


def test_a_zero_that_no_ball_proves_is_only_converged():
    value = certify(lambda: fn.log(fn.number(6)) - fn.log(fn.number(2)) - fn.log(fn.number(3)))
    assert (value.text(), value.status) == ("0", "converged")


def test_a_tiny_value_is_not_taken_for_zero():
    assert evaluate("bernoulli.logpdf", params={"p": "1e-3000"}, x=0, digits=5).text() == "-1e-3000"
    variance = evaluate("categorical.cov_stats", eta=[5000], digits=15).value[0][0]
    assert mpmath.log(variance) == pytest.approx(-5000)


def test_an_exponential_that_underflows_is_not_taken_for_zero():
    value = evaluate("weibull.sf", params={"shape": 100, "scale": 1}, x="1e20", digits=5)
    assert value.status == "proved"
    assert mpmath.log10(-mpmath.log(value.value)) == pytest.approx(2000)


def test_a_ball_that_never_tightens_gives_no_value():
    with pytest.raises(NotCertified):
        certify(lambda: flint.arb(1, 1e-10))


def test_mpmath_must_land_in_the_ball():
    with pytest.raises(NotCertified, match="disagree"):
        certify(lambda: fn.log(fn.number(2)) + fn.number(fmpq(fn.name == "arb", 10**45)), cross_check=True)


def test_a_knife_edge_in_decimals_is_decided_exactly():
    inputs = {"prior": {"shape": "0.9", "rate": 1}, "data": [1], "weights": ["0.1"]}
    assert evaluate("exponential-gamma.predictive.mean", **inputs).text() == "inf"


@pytest.mark.parametrize("value", ["0.1", " 1e-1", "1/10", Decimal("0.1"), Fraction(1, 10)])
def test_decimals_are_exact(value):
    assert exact(value) == fmpq(1, 10)


def test_floats_are_the_binary_numbers_that_they_hold():
    assert exact(0.1) == exact(mpmath.mpf(0.1)) == fmpq(3602879701896397, 2**55)
    assert exact(np.float32(0.1)) == fmpq(13421773, 2**27)


@pytest.mark.parametrize("value", ["abc", "nan", float("inf"), "1e999999999", "1/0", None, [1], 10**20_000], ids=type)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(InputError):
        exact(value)


@pytest.mark.parametrize("text", ["0.1", "4.9e-324", "2.4e-324", "1.7976931348623157e308", "-1e309", "1e-999"])
def test_rounding_to_float64_matches_pythons(text):
    with working(300, Balls):
        assert to_float(exact(text)) == to_float(fn.number(exact(text))) == float(text)


@pytest.mark.parametrize("arithmetic", [Balls, Floats])
def test_infinities_mix_with_either_arithmetic(arithmetic):
    with working(80, arithmetic):
        two = fn.number(2)
        assert (two - INF, -two * NEG_INF, INF - INF, fn.log(0 * two)) == (NEG_INF, INF, UNDEFINED, NEG_INF)
        assert fn.exp(NEG_INF) == fn.xlogy(0 * two, 0 * two) == 0
    assert pickle.loads(pickle.dumps(INF)) is INF


def test_infinity_waits_for_the_sign_of_its_factor():
    def tiny():
        return fn.sqrt(2) - (fn.sqrt(2) + fn.number(1) / 10**200)

    assert certify(lambda: INF * tiny()).text() == "-inf"
    assert certify(lambda: INF ** tiny()).text() == "0"


@pytest.mark.parametrize("arguments", [(0,), ("many",), (80, "arb")])
def test_a_block_that_cannot_start_leaves_the_precision_alone(arguments):
    before = (flint.ctx.prec, fn.bits, fn.name)
    with pytest.raises(InputError, match="number of bits"), working(*arguments):
        pass
    assert (flint.ctx.prec, fn.bits, fn.name) == before


def test_a_refusal_does_not_show_a_tiny_number_as_zero():
    with pytest.raises(InputError, match="got a negative number within"):
        evaluate("poisson.mean", params={"rate": "-1e-400"})


def test_a_case_that_is_no_mapping_is_refused():
    with pytest.raises(InputError, match="case 2: expected a mapping"):
        evaluate_many("poisson.mean", [{"params": {"rate": 1}}, 3])


def test_threads_get_right_answers_and_leave_precision_alone():
    def ask(digits):
        return evaluate("gamma.entropy", params={"shape": "1e30", "rate": 3}, digits=digits).text()

    before = (flint.ctx.prec, mpmath.mp.prec)
    wanted = [5, 300, 20, 100] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, wanted)) == list(map(ask, wanted))
    assert (flint.ctx.prec, mpmath.mp.prec) == before
