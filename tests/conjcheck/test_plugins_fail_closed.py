"""Nothing that a user defines is reported as right, written as golden or judged by, until it has been confirmed."""

import json
from textwrap import dedent, indent

import pytest

from conjcheck.cli import main

pytestmark = pytest.mark.usefixtures("own_catalogue")

HEADER = """
import math
from fractions import Fraction

from conjref.arithmetic import UNDEFINED, fn
from conjref.families.gamma import Gamma
from conjref.model import *
from conjref.quantities import Quantity, define
from conjref.routes import Average
"""
SPEED = """
class Speed(Family):
    rate = parameter(POSITIVE)

    def support(self):
        return POSITIVE

    def log_kernel(self, x):
        return 2 * fn.log(x) - self.rate * x**2

    def log_normaliser(self):
        return 0.5 * fn.log(fn.pi() / 16) - Fraction(3, 2) * fn.log(self.rate)
"""
PAIR = """
class SpeedGamma(Pair):
    likelihood, prior = Speed, Gamma

    def observation(self, theta):
        return Speed(rate=theta)

    def posterior(self, prior, data):
        return Gamma(shape=prior.shape + 1.5 * data.n, rate=prior.rate + data.squares_about(0))

    def log_base(self, data):
        return 2 * data.sum_log + data.n * fn.log(4 / fn.sqrt(fn.pi()))
"""
ADAPTER = """
from conjcheck import Adapter

adapter = Adapter("mine")
adapter.implements("speed.answer")(lambda params: 42)
"""
UNROUTED = "@quantity()\ndef answer(self):\n    return 42"


def methods(text):
    return "\n" + indent(dedent(text), "    ") + "\n"


@pytest.fixture
def conjcheck(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(source, *words):
        (tmp_path / "mine.py").write_text(HEADER + source)
        status = main([*words, "--plugin", "mine.py"])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def test_right_definitions_pass(conjcheck):
    routed = """
    @quantity(route=lambda density: Average(lambda x: x**2))
    def mean_square(self):
        return 3 / (2 * self.rate)

    def mode(self):
        return self.rate**-0.5
    """
    statistics = """
    def statistics(self, data):
        return {"sum_squares": data.squares_about(0), "cubes": data.total(lambda x: x**3)}

    def statistic_definitions(self, rows):
        return {"cubes": rows.total(lambda known, x: x * x * x)}
    """
    status, printed = conjcheck(SPEED + methods(routed) + PAIR + methods(statistics), "verify", "speed-gamma")
    assert status == 0
    assert all(name in printed for name in ("mean_square", "stats.cubes", "stats.sum_squares", "of 2 subjects"))
    mode_row = next(line for line in printed.splitlines() if line.startswith("| mode"))
    assert [cell.strip() for cell in mode_row.split("|")][5] == ""  # yes or no, so no digits


@pytest.mark.parametrize(
    ("of_family", "of_pair", "status", "message"),
    [
        (UNROUTED, "", 3, "speed.answer is not covered"),
        ("def mode(self):\n    return UNDEFINED", "", 1, "the density has one highest point"),
        ("def log_normaliser(self):\n    return fn.number(0)", "", 1, "total mass by quadrature disagrees"),
        (
            "",
            "def statistics(self, data):\n    return {'sum': 7 * data.sum}",
            1,
            "stats.sum by adding the rows disagrees",
        ),
        ("", "def statistics(self, data):\n    return {'t': 7 * data.sum}", 3, "speed-gamma.stats.t is not covered"),
        ("scale = alias(rate, Conversion(lambda x: 2 / x, lambda x: 1 / x))", "", 1, "other names by there and back"),
        ("", "def pseudo_data(self, belief, convention):\n    return {'t': 7}", 3, "pseudo_data is not covered"),
        ("@quantity()\ndef skewness(self):\n    return 42", "", 1, "skewness by quadrature disagrees"),
        ("def mean(self):\n    return 42", "", 3, "name it expectation"),
        ("def entropy(self):\n    return fn.logg(self.rate)", "", 2, "did you mean 'log'"),
        ("def entropy(self):\n    return self.rate ^ 2", "", 2, "Write **"),
        ("def entropy(self):\n    return math.pi * self.rate", "", 2, "Write fn.pi()"),
        ("def entropy(self):\n    return fn.log(self.rate, 2)", "", 2, "mine.py, line"),
    ],
)
def test_verify_fails_on_what_is_wrong_or_unchecked(conjcheck, of_family, of_pair, status, message):
    """Only the pair is named, but it rests on the family."""
    found = conjcheck(SPEED + methods(of_family) + PAIR + methods(of_pair), "verify", "speed-gamma")
    assert found[0] == status
    assert message in found[1]


@pytest.mark.parametrize(
    ("support", "kernel", "normaliser"),
    [
        ("PROBABILITY", "fn.xlogy(2, x)", "-fn.log(3)"),
        ("COUNT", "x * fn.log(Fraction(7, 2)) - fn.loggamma(x + 1)", "fn.number(7) / 2"),
        ("Vector(2)", "-(x @ x) / 2", "fn.log_2pi()"),
        ("Circle()", "fn.cos(x)", "fn.log(2 * fn.pi() * fn.bessel_i(0, 1))"),
    ],
)
def test_a_mode_that_is_wrongly_undefined_is_caught_on_any_support(conjcheck, support, kernel, normaliser):
    body = {"support(self)": support, "log_kernel(self, x)": kernel, "log_normaliser(self)": normaliser}
    source = "".join(
        f"def {head}:\n    return {value}\n" for head, value in (body | {"mode(self)": "UNDEFINED"}).items()
    )
    status, printed = conjcheck("class Fixed(Family):" + methods(source), "verify", "fixed", "--digits", "15")
    assert status == 1
    assert "the density has one highest point" in printed


def test_eval_says_that_a_plugin_s_formula_is_not_confirmed(conjcheck):
    source = SPEED + methods(UNROUTED)
    status, printed = conjcheck(source, "eval", "speed.answer", "params.rate=1")
    assert (status, "not confirmed" in printed, "proved" in printed) == (0, True, False)
    assert "unconfirmed" in json.loads(conjcheck(source, "eval", "speed.answer", "params.rate=1", "--json")[1])
    assert conjcheck(source, "eval", "speed.answer", "params.rate=1", "--verify")[0] == 3
    status, printed = conjcheck(source, "eval", "speed.pdf", "params.rate=1", "x=2", "--verify")
    assert (status, "not confirmed" in printed, "confirmed to 50 digits" in printed) == (0, False, True)


@pytest.mark.parametrize("method", [UNROUTED, "def mode(self):\n    return UNDEFINED"])
def test_no_fixtures_are_written_from_an_unverified_plugin(conjcheck, tmp_path, method):
    status, printed = conjcheck(SPEED + methods(method), "fixtures", "generate", "--only", "speed", "--out", "set")
    assert (status, "do not pass verification" in printed) == (3, True)
    assert not (tmp_path / "set").exists()


def test_a_plugin_s_fixtures_count_as_confirmed_only_while_it_verifies(conjcheck, tmp_path):
    generate = ("fixtures", "generate", "--only", "speed.logpdf", "--count", "1", "--out", "set")
    assert conjcheck(SPEED, *generate)[0] == 0
    manifest = json.loads((tmp_path / "set" / "manifest.json").read_text())
    method = manifest["methods"][manifest["subjects"]["speed"]["operations"]["speed.logpdf"]["verified"]]
    assert "`conjcheck verify` confirms" in method
    assert conjcheck(SPEED, "fixtures", "check", "set")[0] == 0
    (tmp_path / "faulty.py").write_text(HEADER + SPEED + methods("def mode(self):\n    return UNDEFINED"))
    assert main(["fixtures", "check", "set", "--plugin", "faulty.py"]) == 3


@pytest.mark.parametrize("data", [["data=[1]"], ["A.data=[1]", "B.data=[2]"]])
def test_explain_says_that_a_plugin_s_formulas_are_not_confirmed(conjcheck, data):
    _, printed = conjcheck(SPEED + PAIR, "explain", "speed-gamma", "prior.shape=1", "prior.rate=1", *data)
    assert "posterior" in printed and "not confirmed" in printed


def test_nothing_is_scored_by_an_unverified_plugin(conjcheck, tmp_path):
    (tmp_path / "adapter.py").write_text(ADAPTER)
    status, printed = conjcheck(SPEED + methods(UNROUTED), "run", "adapter.py")
    assert (status, "speed.answer is not covered" in printed) == (3, True)


def test_a_formula_that_is_wrong_between_the_verified_points_makes_no_case(conjcheck, tmp_path):
    mean = "def expectation(self):\n    return (3 if 2**8 < self.rate < 2**12 else 2) / fn.sqrt(fn.pi() * self.rate)"
    assert conjcheck(SPEED + methods(mean), "verify", "speed")[0] == 0
    status, printed = conjcheck(SPEED + methods(mean), "fixtures", "generate", "--only", "speed.mean", "--out", "set")
    assert (status, "disagrees with the density at params=Speed(rate=" in printed) == (3, True)
    assert not (tmp_path / "set").exists()


def test_a_textbook_cdf_is_asked_only_inside_its_support(conjcheck):
    source = KUMARASWAMY.replace("LOG", "fn.log(1 - x**self.a)")
    values = [conjcheck(source, "eval", "kumaraswamy.cdf", "params.a=2", "params.b=3", f"x={x}")[1] for x in (-2, 2)]
    assert [value.split()[0] for value in values] == ["0", "1"]


KUMARASWAMY = """
class Kumaraswamy(Family):
    a = parameter(POSITIVE)
    b = parameter(POSITIVE)

    def support(self):
        return Interval(0, 1)

    def log_kernel(self, x):
        return (self.a - 1) * fn.log(x) + (self.b - 1) * LOG

    def log_normaliser(self):
        return -fn.log(self.a * self.b)

    def expectation(self):
        return self.b * fn.exp(fn.logbeta(1 + 1 / self.a, self.b))

    def cdf(self, x):
        return 1 - (1 - x**self.a) ** self.b
"""


@pytest.mark.parametrize(
    "log", ["fn.log(1 - x**self.a)", "(fn.log(1 - fn.power(x, self.a)) if x > 0.5 else fn.log1p(-(x**self.a)))"]
)
def test_the_textbook_kumaraswamy_kernel_verifies(conjcheck, log):
    status, printed = conjcheck(KUMARASWAMY.replace("LOG", log), "verify", "kumaraswamy")
    assert status == 0, printed


def test_a_kernel_with_no_value_is_told_where(conjcheck):
    status, printed = conjcheck(SPEED.replace("return POSITIVE", "return REAL"), "verify", "speed", "--digits", "10")
    assert status == 3
    assert "has no value at x = -" in printed
    assert "Check that the support" in printed


QUANTITY = """
define(
    Quantity(
        "mean_square",
        formula=lambda member: member.var() + member.expectation() ** POWER,
        suits=lambda family: family.id == "gamma",
        route=lambda density: Average(lambda x: x**2, order=2),
    )
)
"""


@pytest.mark.parametrize(("power", "status"), [("2", 0), ("3", 1)])
def test_a_quantity_for_every_family_is_verified_on_the_posterior_s_family(conjcheck, power, status):
    assert conjcheck(QUANTITY.replace("POWER", power), "verify", "exponential-gamma", "--digits", "15")[0] == status
