"""A Python float has 16 digits. Inside a formula it must never pass for exact."""

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from conjref import InputError, NotCertified, catalogue, certify, theory
from conjref.arithmetic import fn, lift
from conjref.evaluation import answer, compute
from conjref.families.gamma import Gamma
from conjref.integrate import integrate
from conjref.model import POSITIVE, PROBABILITY, REAL, Interval
from conjref.operations import operations_of
from conjref.tails import incomplete_gamma
from conjref.verify.points import Point


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        (lambda: fn.exp(1) * (1 / 3), "Fraction(1, 3)"),
        (lambda: 0.1 + fn.number(2), "Fraction(1, 10)"),
        (lambda: fn.log(0.1), "Fraction(1, 10)"),
        (lambda: fn.real(0.1), "Fraction(1, 10)"),
        (lambda: fn.sqrt(2) ** (1 / 3), "Fraction(1, 3)"),
        (lambda: 0.3 ** fn.sqrt(2), "Fraction(3, 10)"),
        (lambda: fn.exp(1) / math.pi, "fn.pi()"),
        (lambda: fn.exp(1) - np.float64(0.7), "Fraction(7, 10)"),
        (lambda: fn.exp(1) * np.float32(0.7), "fn.log"),
        (lambda: np.array([fn.exp(1)]) * 0.1, "Fraction(1, 10)"),
        (lambda: np.array([0.1, 0.2]) @ np.array([fn.exp(1), fn.pi()]), "Fraction(1, 10)"),
        (lambda: fn.number(1) if fn.exp(-2) > 0.1 else fn.number(0), "Fraction(1, 10)"),
        (lambda: fn.exp(1) * math.lgamma(0.5), "fn.log"),
        (lambda: math.exp(fn.exp(-99)), "in place of math"),
        (lambda: math.pi, "fn.pi()"),
        (lambda: np.float32(0.7), "fn.log"),
        (lambda: mpmath.mpf(1) / 3, "in place of mpmath"),
        (lambda: fn.log(mpmath.mpf(1) / 3), "in place of mpmath"),
        (lambda: fn.exp(1) * mpmath.pi, "in place of mpmath"),
        (lambda: mpmath.gamma(fn.sqrt(2)) + fn.pi(), "in place of mpmath"),
        (lambda: [fn.exp(1), 0.1], "Fraction(1, 10)"),
        (lambda: Gamma(shape=fn.number(2), rate=0.1).expectation(), "Fraction(1, 10)"),
        (lambda: incomplete_gamma(fn.number(2), 0.1), "Fraction(1, 10)"),
        (lambda: integrate(lambda x: -x / 3.3, POSITIVE).log_mass, "Fraction(33, 10)"),
        (lambda: integrate(lambda x: -x, POSITIVE, lambda x: [0.1 * x]).means, "Fraction(1, 10)"),
        (lambda: integrate(lambda x: -x, Interval(0, 0.1)).log_mass, "Fraction(1, 10)"),
    ],
)
def test_an_inexact_float_is_refused_with_what_to_write(formula, advice):
    with pytest.raises(InputError, match="16 digits") as refusal:
        certify(formula, 30)
    assert advice in str(refusal.value)


def test_the_refusal_names_the_line():
    with pytest.raises(InputError, match=r"test_floats_in_formulas\.py, line \d+"):
        certify(lambda: fn.exp(1) * 0.1, 30)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (lambda: fn.exp(1) * Fraction(1, 3), "e / 3"),
        (lambda: Fraction(1, 3) - fn.number(2), "-mpf(5) / 3"),
        (lambda: fn.loggamma(Fraction(1, 3)), "loggamma(mpf(1) / 3)"),
        (lambda: fn.pi() * Decimal("0.1"), "pi / 10"),
        (lambda: 0.5 * fn.number(3) + 1e22 * fn.pi() * 2.0**-70, "mpf(3) / 2 + 10**22 * pi / 2**70"),
        (lambda: fn.number(2) ** 0.5 + 3 ** fn.pi(), "sqrt(2) + 3**pi"),
        (lambda: (-fn.pi()) ** 3 + fn.number(5) ** Fraction(1, 3), "-(pi**3) + cbrt(5)"),
        (lambda: fn.number(7) if fn.number(1) > 0.5 else fn.number(0), "mpf(7)"),
        (lambda: Fraction(2, 7), "mpf(2) / 7"),
        (lambda: fn.pi() * mpmath.mpf(1.5), "3 * pi / 2"),
        (lambda: 1 - fn.exp(-fn.exp(-(10**6))), "exp(-(10**6))"),
        (
            lambda: integrate(lambda x: fn.log(1 - x**3) / -1.25, PROBABILITY, guess=0.3).log_mass,
            "log(beta(mpf(1) / 3, mpf(1) / 5) / 3)",
        ),
    ],
)
def test_exact_numbers_work_on_both_arithmetics(formula, expected):
    value = certify(formula, 30, cross_check=True)
    with mpmath.workdps(60):
        assert abs(value.value / eval(expected, vars(mpmath)) - 1) < 1e-29


@pytest.mark.parametrize(
    ("compare", "expected"), [(lambda x, y: x >= y, 1), (lambda x, y: x == y, 0), (lambda x, y: x != y, 1)]
)
def test_a_comparison_that_cannot_be_decided_is_not_taken_for_false(compare, expected):
    with pytest.raises(NotCertified):
        certify(lambda: int(compare(fn.sqrt(2) * fn.sqrt(2), 2)), 10)
    assert certify(lambda: int(compare(fn.sqrt(2) + fn.number(1) / 10**200, fn.sqrt(2))), 10).floats() == expected


def test_a_ball_equals_itself():
    assert certify(lambda: int((root := fn.sqrt(2)) == root), 10).floats() == 1


@pytest.mark.parametrize("name", [name for name, family in catalogue.families().items() if not family.quadrature_axes])
def test_a_user_s_formula_may_call_any_of_ours(name):
    """This lambda is a user's, so the family's closed forms run on checked numbers."""
    point = Point(catalogue.subject(name), "light-tailed")
    for op in operations_of(point.subject).values():
        if op.quantity.hook and not op.own_inputs:
            inside = certify(lambda op=op: compute(op, lift(point.inputs)), 12)
            assert inside.text() == answer(op, point.inputs, 12).text()


@pytest.mark.parametrize(
    "ask",
    [
        lambda: theory.project(theory.density(lambda x: -x * x * fn.exp(0.1), REAL), "normal", digits=20),
        lambda: theory.cumulant(
            theory.derive(log_base=lambda x: fn.log(x) / 0.3, statistics=lambda x: [x], support=POSITIVE), 0, eta=[-1]
        ),
        lambda: theory.check_closed_forms("exponential", at=[[-2]], mean_stats=lambda eta: [0.1 - 1 / eta[0]]),
    ],
)
def test_the_theory_refuses_them_too(ask):
    with pytest.raises(InputError, match="16 digits"):
        ask()
