from fractions import Fraction

import numpy as np
import pytest

from conjcheck.inputs.numerals import read_numerals
from conjref.arithmetic.tables.columns import column_of
from conjref.arithmetic.tables.sums import moments, sums_by

ROWS = 300


def fractions(numbers):
    return [Fraction(str(x)) for x in np.ravel(numbers)]


def binary(values):
    return column_of(values), [Fraction(x) for x in values.tolist()]


def decimal(texts):
    return read_numerals(texts, ".", False), [Fraction(text) for text in texts]


KINDS = {
    "normal": lambda rng: binary(rng.normal(size=ROWS)),
    "offset": lambda rng: binary(rng.normal(1e15, 1, ROWS)),
    "wide": lambda rng: binary(rng.normal(size=ROWS) * 10 ** rng.uniform(-323, 307, ROWS)),
    "edges": lambda rng: binary(rng.choice([5e-324, -2.5e-308, 1.7976931348623157e308, -0.0, 1], ROWS)),
    "zeros": lambda rng: binary(np.zeros(ROWS)),
    "float32": lambda rng: binary(rng.normal(size=ROWS).astype(np.float32)),
    "int8": lambda rng: binary(rng.integers(-128, 128, ROWS, np.int8)),
    "int64": lambda rng: binary(np.append(rng.integers(-(2**63), 2**63, ROWS - 1), -(2**63))),
    "uint64": lambda rng: binary(rng.integers(0, 2**64, ROWS, np.uint64)),
    "shortest decimals": lambda rng: decimal([repr(x) for x in (rng.normal(size=ROWS) ** 9).tolist()]),
    "wide decimals": lambda rng: decimal([f"{rng.normal():.25f}e{rng.integers(-99, 99)}" for _ in range(ROWS)]),
    "round decimals": lambda rng: decimal(rng.choice(["0", "-0.0", "7e12", "3.000", "+.5e1", "12."], ROWS).tolist()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_agrees_with_fractions(kind):
    rng = np.random.default_rng(1)
    column, values = KINDS[kind](rng)
    assert fractions(column.numbers()) == values
    assert (values[column.extreme(-1)], values[column.extreme(1)]) == (min(values), max(values))
    assert column.fractional().tolist() == [x.denominator > 1 for x in values]
    assert column.nonzero().tolist() == [x != 0 for x in values]
    assert fractions(sums_by(np.arange(ROWS) % 3, 3, column)) == [sum(values[k::3]) for k in range(3)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_moments_agree_with_fractions(kind, weighted):
    rng = np.random.default_rng(2)
    (first, xs), (second, ys) = KINDS[kind](rng), KINDS["shortest decimals"](rng)
    weights, ws = binary(rng.random(ROWS)) if weighted else (None, [1] * ROWS)
    rows = np.array([[1] * ROWS, xs, ys], dtype=object)
    with np.errstate(all="raise"):
        assert fractions(moments([first, second], weights)) == list(((rows * ws) @ rows.T).flat)
        assert fractions(moments([first, second], weights, squares=False)) == list(rows @ ws)


def test_the_largest_pieces_do_not_round_over_many_chunks():
    x, n = 2**53 - 1, 50_001
    column = column_of(np.full(n, float(x)))
    assert fractions(moments([column], column)) == [n * x, n * x**2, n * x**2, n * x**3]


@pytest.mark.parametrize("values", [[1.0, float("nan")], [0.5, 2**53 + 1], [1, 10**400], [1, "2"], [1, None]])
def test_what_a_float_cannot_hold_is_left_to_be_read_singly(values):
    assert column_of(np.array(values, dtype=object)) is None
