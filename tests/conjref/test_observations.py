from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest

from conjref import InputError, catalogue, evaluate
from conjref.arithmetic import Balls, lift, map_numbers, to_float, working
from conjref.arithmetic.tables.table import Table
from conjref.inputs import sequences
from conjref.inputs.examples import draw_model
from conjref.numerics.drawing import Source
from conjref.operations import operation
from conjref.reading import read_inputs

GAMMA = {"shape": 2, "rate": 1}
BETA = {"alpha": 2, "beta": 3}


def poisson(**inputs):
    return evaluate("poisson-gamma.posterior", prior=GAMMA, **inputs).text()


@pytest.mark.parametrize("optional", [False, True])
@pytest.mark.parametrize("pair", catalogue.pairs())
def test_tables_and_lists_give_the_same_answers(pair, optional, monkeypatch):
    op = operation(f"{pair}.posterior")
    given = draw_model(op.subject, Source("model"), Source("rows"), 9, op.optional_inputs if optional else ())
    for name in given.keys() - {"prior", "known"}:
        given[name] = {"block": map_numbers(to_float, given[name]), "repeat": 1 if op.subject.sequential else 2}
    answers = []
    for long in (1, 100):
        monkeypatch.setattr(sequences, "LONG", long)
        answers.append([evaluate(f"{pair}.{q}", digits=30, **given).text() for q in ("posterior", "log_evidence")])
    assert answers[0] == answers[1]


def test_long_data_stays_in_arrays_unless_rounding_is_modelled():
    class Rounding(Balls):
        pass

    data = read_inputs(operation("poisson-gamma.posterior"), {"prior": GAMMA, "data": np.arange(100)}).data
    with working(53, Balls):
        assert isinstance(lift(data).block, Table)
    with working(53, Rounding):
        assert lift(data).block == list(range(100))


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize(
    "holder",
    [
        list,
        tuple,
        pd.Series,
        pd.DataFrame,
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pd.Series(v, dtype="category"),
        lambda v: pd.Series(v, index=range(len(v), 0, -1)).astype(str),
        *(lambda v, t=t: np.array(v, t) for t in ("int8", "uint64", "float16", ">f8", "longdouble", "object", "str")),
        *(lambda v, t=t: list(map(t, v)) for t in (Fraction, Decimal, mpmath.mpf, str)),
    ],
)
def test_any_holder_of_numbers(holder, copies):
    assert poisson(data=holder([100, 120, 7] * copies)) == {"shape": str(2 + 227 * copies), "rate": str(1 + 3 * copies)}


@pytest.mark.parametrize("copies", [1, 100])
def test_a_frame_of_mixed_columns_is_not_rounded(copies):
    frame = pd.DataFrame({"a": [2**60 + 1] * copies, "b": [1.0] * copies})
    value = evaluate("multinomial-dirichlet.posterior", prior={"alpha": [1, 1]}, data=frame)
    assert value.text()["alpha"] == [str(1 + copies * (2**60 + 1)), str(1 + copies)]


@pytest.mark.parametrize("n", [10, 1000])
@pytest.mark.parametrize(("bad", "why"), [(-1, "whole number"), (2.5, "whole number"), (np.nan, "not a finite")])
def test_the_first_bad_observation_is_named(n, bad, why):
    data = np.arange(n, dtype=float)
    data[[6, 8]] = bad, -9
    with pytest.raises(InputError, match=rf"data: observation 7\b.*{why}"):
        poisson(data=data)


@pytest.mark.parametrize("n", [10, 1000])
def test_each_count_is_checked_against_its_own_trials(n):
    trials, data = np.arange(n) + 1, np.arange(n)
    assert evaluate("binomial-beta.posterior", prior=BETA, data=data, trials=trials).text()["beta"] == str(3 + n)
    data[4] = 6
    with pytest.raises(InputError, match="observation 5 must be a whole number from 0 to 5"):
        evaluate("binomial-beta.posterior", prior=BETA, data=data, trials=trials)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"data": np.ma.array([1, 2], mask=[0, 1])}, "observation 2 is masked"),
        ({"data": pd.Series([1, None], dtype="Int64")}, "observation 2"),
        ({"data": np.array([1, 2], "timedelta64[ns]")}, "expected a list"),
        ({"data": np.ones(100, complex)}, "observation 1: expected a number"),
        ({"data": np.ones((100, 2))}, "observation 1: expected a number"),
        ({"data": [[1]] * 99 + [[1, 2]]}, "observation 1: expected a number"),
        ({"data": "123"}, "expected a list"),
        ({"data": {"block": [1], "repeat": 1.5}}, "repeat: must be a whole number"),
        ({"data": range(10**30)}, "limit"),
        ({"data": [1, 2], "weights": [1]}, "weights has 1 entries for 2"),
        ({"data": [1] * 100, "weights": [1] * 99 + [-1]}, "weights: observation 100 must be at least 0"),
        ({"data": [1] * 100, "exposure": [1] * 99 + [0]}, "exposure: observation 100 must be greater than 0"),
    ],
)
def test_bad_observations(inputs, message):
    with pytest.raises(InputError, match=message):
        poisson(**inputs)


def test_labels_do_not_give_a_named_prior_its_dimension():
    with pytest.raises(InputError, match=r"prior\.k=3"):
        evaluate("categorical-dirichlet.posterior", prior="flat", data=[0, 1])


@pytest.mark.parametrize("data", [[1] * 6, [1] * 100, {"block": [1, 0], "repeat": 3}])
def test_draws_cannot_outlast_their_population(data):
    n = 6 if isinstance(data, dict) else len(data)
    inputs = {"known": {"draws": 2}, "data": data}
    name = "hypergeometric-beta_binomial.posterior"
    assert evaluate(name, prior={"trials": 2 * n, **BETA}, **inputs).text()["trials"] == "0"
    with pytest.raises(InputError, match="exceed the population by 1"):
        evaluate(name, prior={"trials": 2 * n - 1, **BETA}, **inputs)


def test_a_named_prior_keeps_the_limit_on_matrices():
    with pytest.raises(InputError, match="rows have 5,000 entries; the limit is 100"):
        evaluate("multivariate_normal-normal_wishart.posterior", prior="flat", data=np.zeros((2, 5000)))
