"""Sums over data, whichever way it is held, against sums of Fractions."""

from fractions import Fraction

import numpy as np
import pytest

from conjref import evaluate
from conjref.arithmetic import RationalBalls, exact, lift, working
from conjref.arithmetic.tables.columns import column_of
from conjref.arithmetic.tables.table import Table
from conjref.model import Data

VALUES, EXPOSURES = [3.0, 0.5, 3.0, -1.25], [2.0, 0.25, 2.0, 7.0]


def as_list(values):
    return list(map(exact, values))


def as_table(values):
    return Table((column_of(np.array(values)),), ())


@pytest.mark.parametrize("weights", [None, [1.0, 0.0, 2.5, 0.125]])
@pytest.mark.parametrize("held", [as_list, as_table])
def test_a_total_counts_covariates_weights_and_repeats(held, weights):
    rows = zip(VALUES, EXPOSURES, weights or [1] * 4, strict=True)
    expected = sum(Fraction(x) ** 2 / Fraction(t) * Fraction(w) for x, t, w in list(rows) * 3)
    with working(64, RationalBalls):
        data = lift(Data(held(VALUES), (), weights and held(weights), {"exposure": held(EXPOSURES)}, repeat=3))
        assert data.total(lambda x, t: x * x / t, "exposure") == exact(expected)


def test_the_total_of_no_data_is_zero():
    with working(64, RationalBalls):
        assert Data([]).total(lambda x: 1 / x) == 0


def test_an_empty_block_is_no_data_however_often_it_repeats():
    inputs = {"prior": {"shape": 2, "rate": 3}, "data": {"block": [], "repeat": 10**30}}
    assert evaluate("poisson-gamma.posterior", **inputs, weights=[]).floats() == {"shape": 2, "rate": 3}
