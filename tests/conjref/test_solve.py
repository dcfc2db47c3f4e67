import pytest
from flint import arb

from conjref import NotConverged, working
from conjref.arithmetic import Balls, Floats, fn, to_ball
from conjref.numerics.roots import positive_root


@pytest.mark.parametrize("arithmetic", [Balls, Floats])
@pytest.mark.parametrize("exponent", [-(10**9), -700, 0, 3, 10**6])
def test_a_root_is_found_at_any_distance_from_the_guess(arithmetic, exponent):
    with working(200, arithmetic):
        root = positive_root(lambda x: (fn.log(x) - exponent) * (2 + x / (1 + x)), 7)
    with working(300, Balls):
        assert abs(to_ball(root) / arb(exponent).exp() - 1) < 2.0**-196


def test_the_ball_holds_every_root_that_the_inputs_allow_and_little_more():
    with working(100, Balls):
        square = arb(4, 1e-10)
        root = positive_root(lambda x: x * x - square, 1)
        assert root.contains(square.lower().sqrt())
        assert root.contains(square.upper().sqrt())
        assert root.rad() < 1e-10


def test_an_equation_without_a_root_gives_no_number():
    with working(60, Balls), pytest.raises(NotConverged):
        positive_root(lambda x: fn.real(-1), 1)
