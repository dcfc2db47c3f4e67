"""A remedy is withheld where its cause is not the library's. The manual's page shows each one being given."""

import math

import pytest
from scipy.special import digamma, gammaln, ndtr

import conjcheck


def gamma_entropy(params):
    a = params.shape
    return a - math.log(params.rate) + gammaln(a) + (1 - a) * digamma(a)


@pytest.mark.parametrize(
    ("operation", "function", "section"),
    [
        ("gamma.entropy", gamma_entropy, "log-gamma-differences"),
        ("gamma.entropy", lambda params: gamma_entropy(params) + 1, ""),
        ("gamma.entropy", lambda params: gamma_entropy(params) * (1 + 1e-5), ""),
        ("normal.sf", lambda params, x: ndtr((params.mean - x) / params.sd) * (1 + 1e-9), ""),
        ("normal.sf", lambda params, x: max(ndtr((params.mean - x) / params.sd), 1e-9), ""),
        ("normal.mean", lambda params: params.mean if abs(params.mean) < 1e5 else math.nan, ""),
    ],
)
def test_a_remedy_is_given_only_where_it_fits(operation, function, section):
    adapter = conjcheck.Adapter("library")
    adapter.implements(operation)(function)
    result = conjcheck.run(adapter, examples=0, sweep=32, isolate=False).operations[operation]
    assert result.verdict != "pass"
    assert result.remedy.partition("#")[2].rstrip(")") == section
