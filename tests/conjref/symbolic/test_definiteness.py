import numpy as np
import pytest
from flint import fmpq

from conjref.arithmetic import exact_array, working
from conjref.reduction.definiteness import is_semidefinite, stays_semidefinite
from conjref.symbolic.algebra import Variable
from conjref.symbolic.matrices import inverse, positive_definite
from conjref.symbolic.tracing import Tracing

BASE = exact_array([[4, 1, 0, 0], [1, 3, 1, 0], [0, 1, 5, 1], [0, 0, 1, 2]], 2)


@pytest.fixture(autouse=True)
def _tracing():
    with working(200, Tracing):
        yield


def test_a_matrix_that_is_barely_indefinite_is_not_semidefinite():
    assert is_semidefinite(exact_array([[1, 1], [1, 1]], 2))
    assert not is_semidefinite(exact_array([[1, 1], [1, 1 - fmpq(1, 10**40)]], 2))
    assert not is_semidefinite(exact_array([[0, 1], [1, 0]], 2))


def test_the_scales_of_conjugate_updates_stay_semidefinite_and_their_opposites_do_not():
    mean, x = (np.array([Variable() for _ in BASE]) for _ in range(2))
    precision, random = Variable(0), positive_definite(len(BASE))
    scatter = np.outer(mean - 1, mean - 1) + np.outer(x - mean, x - mean) * 3
    for added in (scatter, scatter * precision, BASE * precision, random * 2, inverse(random) + scatter):
        assert stays_semidefinite(BASE + added)
        assert not stays_semidefinite(BASE - added * fmpq(1, 10**9))
