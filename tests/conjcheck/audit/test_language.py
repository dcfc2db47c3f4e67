import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conjcheck.audit.evaluation.forms import forms
from conjcheck.audit.evaluation.functions import FUNCTIONS
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.syntax.parsing import parse
from conjcheck.audit.syntax.typeset import formula, text
from tests.conjcheck.audit.fuzzing import SYMBOLS, expression
from tests.conjcheck.audit.helpers import POISSON, judged


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("2πσ² ≤ μ₀ − κₙ·x̄", "2*pi*sigma^2 <= mu0 - kappa_n*x_bar"),
        ("-a**2**3", "-a^(2^3)"),
        ("a(b + c)^2", "a*(b + c)^2"),
        ("a^b c", "a^b*c"),
        ("a/b*c", "(a/b)*c"),
        ("½ Γ(a) ψ(a) √a", "(1/2)*gamma(a)*digamma(a)*sqrt(a)"),
        ("A⁻¹ vᵀ + v^T + v.T", "A^(-1)*v' + v' + v'"),
        ("0 < a <= 1", "0 < a and a <= 1"),
        ("∑(x[i] for i in 1..n)", "sum(x[i], i in 1..n)"),
        ("a! != 3", "a! != 3"),
        ("pⁿ⁻¹ x²ᵏ", "p^(n - 1)*x^(2*k)"),
        ("5!! + (3!)!", "double_factorial(5) + (3!)!"),
        ("E[X]² + Var[X | Y]", "E(X)^2 + Var(X | Y)"),
        ("X | Y = 2 ~ D", "(X | Y = 2) ~ D"),
    ],
)
def test_formulas_are_read_as_people_type_them(typed, understood):
    assert text(parse(typed, {"a"})) == understood


def test_the_echo_reads_back_as_the_same_formula_and_its_mathml_is_xml():
    for seed in range(300):
        try:
            tree = parse(expression(random.Random(seed), 3), SYMBOLS)
        except Malformed:
            continue
        assert parse(text(tree), SYMBOLS) == tree
        assert ElementTree.fromstring(formula(tree).mathml).tag == "math"


@pytest.mark.parametrize(
    ("holds", "marked", "message", "suggestion"),
    [
        ("a + rho == a", "rho", "not declared", "for_all"),
        ("ab == a*b", "ab", "not declared", "a*b"),
        ("xbar == a", "xbar", "not declared", "mean(x)"),
        ("a/b a == a", "a/b a", "ambiguous", "a/(b*a)"),
        ("1/2 a == a", "1/2 a", "ambiguous", "(1/2)*a"),
        ("a/b(a + 1) == a", "a/b(a + 1)", "ambiguous", "a/(b*(a + 1))"),
        ("posterior(lam) == Gamma(a, b)", "a", "needs its name", "shape=..., rate=..."),
        ("posterior(lam) == Gamma(shape=a, rat=b)", "rat", "no parameter rat", "rate"),
        ("posterior(lam) == Gamma(shape=a, rate=b, scale=b)", "scale", "repeats", "only one"),
        ("posterior(lam) == Gamma(shape=a + x, rate=b)", "a + x", "must be a number", "sum"),
        ("posterior(lam) == Gama(shape=a, rate=b)", "Gama(shape=a, rate=b)", "no function", "Gamma"),
        ("posterior(mu) == a", "mu", "not a variable", "lam"),
        ("posterior(lam) == a", "posterior(lam) == a", "cannot compare", "shape"),
        ("S + v == S", "S + v", "2 by 2 matrix and a vector", "shapes"),
        ("v*S == v", "v*S", "cannot multiply", "v'*A"),
        ("S + 1 == S", "S + 1", "cannot add", "identity"),
        ("variance(x) == a", "variance(x)", "n - 1", "sum("),
        ("a + b", "a + b", "two sides", "=="),
        ("a ~= b", "b", "as it is printed", "0.446"),
        ("|a| == a", "|", "unexpected", "abs"),
        ("a⁽ⁱ⁾ == a", "a⁽ⁱ⁾", "could be an index", "x[i]"),
        ("3!!! == 3", "3!!!", "multiple factorial", "(k!)!"),
        ("asec(a) == a", "asec(a)", "no function", "define it"),
        ("bessel_j(0, a) == a", "bessel_j(0, a)", "no function", "define it"),
        ("loggama(a) == a", "loggama(a)", "no function", "did you mean loggamma?"),
        ("mean(x[1]) == a", "x[1]", "one observed number", "E("),
        ("P(lam) == a", "lam", "needs an event", "pdf(lam"),
        ("log_evidence(m1) == a", "m1", "name of a model", "model = {"),
        ("__import__('os') == a", "_", "unexpected", "x[i]"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_suggestion(holds, marked, message, suggestion):
    error = judged(holds, "a,b:positive v:vector S:positive_definite", model=POISSON).error
    assert error.text[error.column :][: error.length] == marked
    assert message in error.message
    assert suggestion in error.suggestion


@pytest.mark.parametrize(
    ("holds", "fields"),
    [
        ("9^9^9^9 == a", {}),
        ("1e999999999 == a", {}),
        ("(" * 5000 + "a" + ")" * 5000 + " == a", {}),
        ("-" * 5000 + "a == a", {}),
        ("a" + " < a" * 4000, {}),
        ("a + " * 10_000 + "a == a", {}),
        ("sum(" * 5 + "1" + ", i = 1..9)" * 5 + " == a", {}),
        ("c60(a) == a", {"let": ["c0(t) = t", *(f"c{k + 1}(t) = c{k}(t) + c{k}(t) + 0" for k in range(60))]}),
    ],
    ids=range(8),
)
def test_what_is_past_a_limit_is_refused_by_name(holds, fields):
    assert "limit" in judged(holds, "a:positive", **fields).error.message


def test_definitions_cannot_be_circular():
    assert "in terms of itself" in judged("u == a", "a:positive", let=["u = w + 1", "w = u"]).error.message


def test_a_definition_follows_a_moved_symbol_but_not_a_parameter_of_the_same_name():
    let = ["square = a^2", "f(a) = a + square"]
    assert judged("derivative(square, a) == 2*a and f(1) == 1 + a^2", "a:positive", let=let).verdict == "holds"


def test_the_reference_page_names_only_functions_that_exist():
    page = (Path(__file__).parents[3] / "docs" / "claims.md").read_text("utf-8")
    table = page[page.index("| functions |") : page.index("## Distributions")]
    named = set(re.findall(r"`([a-z]\w+)[`(]", table)) - {"inf", "integer", "symmetric"}
    assert len(named) > 60
    assert named <= {*FUNCTIONS, *forms()}
