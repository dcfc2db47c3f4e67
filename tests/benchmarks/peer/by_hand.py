"""A plain Hypothesis test of that library with an mpmath oracle: `python by_hand.py EXAMPLES SEED`.

It prints how many examples it checked. Its inputs are milder than the sweep's, which makes it faster: mpmath's
distribution functions give up at the sweep's larger shapes, and Hypothesis cannot draw lists of thousands.
"""

import sys

import library
import mpmath as mp
import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

mp.mp.dps = 30
TOLERANCE = 1e-7

positive = st.floats(-3, 6).map(lambda power: 10**power)
moderate = st.floats(-1, 2).map(lambda power: 10**power)


def lists(entries):
    return st.lists(entries, min_size=1, max_size=20).map(np.array)


def gamma_entropy(a, b):
    return a - mp.log(b) + mp.loggamma(a) + (1 - a) * mp.digamma(a)


def beta_entropy(a, b):
    return mp.log(mp.beta(a, b)) - (a - 1) * mp.digamma(a) - (b - 1) * mp.digamma(b) + (a + b - 2) * mp.digamma(a + b)


# The library's function, the oracle, and the strategy of each argument.
TESTS = [
    (library.gamma_entropy, gamma_entropy, [positive, positive]),
    (library.beta_entropy, beta_entropy, [positive, positive]),
    (library.gamma_variance, lambda a, b: a / b**2, [positive, positive]),
    (library.beta_mean, lambda a, b: a / (a + b), [positive, positive]),
    (library.beta_variance, lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)), [positive, positive]),
    (library.gamma_cdf, lambda a, b, x: mp.gammainc(a, 0, b * x, regularized=True), [moderate] * 3),
    (
        library.beta_cdf,
        lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
        [moderate, moderate, st.floats(0.001, 0.999)],
    ),
    (library.normal_cdf, lambda mean, sd, x: mp.ncdf(x, mean, sd), [st.floats(-9, 9), positive, st.floats(-9, 9)]),
    (
        library.poisson_update,
        lambda a, b, x: (a + mp.fsum(x), b + len(x)),
        [positive, positive, lists(st.integers(0, 1000))],
    ),
    (
        library.bernoulli_update,
        lambda a, b, x: (a + mp.fsum(x), b + len(x) - mp.fsum(x)),
        [positive, positive, lists(st.integers(0, 1))],
    ),
    (library.exponential_update, lambda a, b, x: (a + len(x), b + mp.fsum(x)), [positive, positive, lists(positive)]),
]


def check(function, oracle, strategies, examples, chosen_seed):
    checked = 0

    @seed(chosen_seed)
    @settings(max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.tuples(*strategies))
    def agrees(arguments):
        nonlocal checked
        checked += 1
        expected = oracle(*(x.tolist() if isinstance(x, np.ndarray) else mp.mpf(x) for x in arguments))
        got = function(*arguments)
        for one, other in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
            assert abs(one - other) <= TOLERANCE * max(1, abs(other))

    agrees()
    return checked


if __name__ == "__main__":
    print(sum(check(*test, *map(int, sys.argv[1:])) for test in TESTS))
