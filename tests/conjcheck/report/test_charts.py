import math
import re

import pytest

from conjcheck.harness.results import Curve
from conjcheck.report import by_case
from conjcheck.report.formats.charts import BOTTOM, TOP, curve_chart, digit_charts, sweep_chart
from tests.conjcheck.harness.support import result_of
from tests.conjcheck.report.samples import typical


def heights(path):
    return [float(y) for y in re.findall(r"[ML][\d.]+ ([\d.-]+)", path)]


def test_digits_are_drawn_against_the_scale():
    (chart,) = digit_charts(by_case(typical()))["normal-normal_gamma.posterior"]
    scale = {label: y for y, label in chart.y_ticks}
    assert heights(chart.dots) == [scale["12"], scale["8"], scale["4"], scale["0"]]
    assert heights(chart.reference)[-1] == scale["12"]
    assert [label for _, label in chart.x_ticks] == ["100", "1e4", "1e6", "1e9"]


def test_the_sweep_is_drawn_along_the_input_that_explains_the_failures():
    result = result_of("exponential.cdf", lambda params, x: 1 - math.exp(-params.rate * max(x, 0)), sweep=128)
    chart = sweep_chart(result)
    scale, digits = {label: y for y, label in chart.y_ticks}, heights(chart.dots)
    assert chart.axis == "odds below x"
    assert digits[0] == scale["0"] and digits[-1] < scale["12"]


def test_a_wild_library_does_not_flatten_the_reference():
    chart = curve_chart(Curve("pdf", False, (0.0, 1.0, 2.0, 3.0), (0.0, 1.0, 0.5, 0.1), (0.0, 1e300, None, 0.1)))
    assert BOTTOM - min(heights(chart.reference)) > (BOTTOM - TOP) / 5
    assert "L" not in chart.library


def test_ticks_far_from_zero_are_told_apart():
    chart = curve_chart(Curve("pdf", False, (1e6, 1e6 + 1), (1.0, 2.0), (1.0, 1.0)))
    assert len({label for _, label in chart.x_ticks}) == len(chart.x_ticks) > 1


@pytest.mark.parametrize(
    ("x", "y"), [((), ()), ((1.0,), (1.0,)), ((0.0, 1.0), (None, None)), ((0.0, 1.0), (-1e308, 1e308))]
)
def test_a_curve_that_cannot_be_drawn_is_left_out(x, y):
    assert curve_chart(Curve("pdf", False, x, y, y)) is None
