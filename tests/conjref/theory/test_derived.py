import math

import pytest

from conjref import InputError, theory
from conjref.arithmetic import fn
from conjref.model import COUNT, POSITIVE, REAL, Interval

MAXWELL = theory.derive(log_base=lambda x: 2 * fn.log(x), statistics=lambda x: [x * x], support=POSITIVE)
GAMMA = theory.derive(log_base=lambda x: 0, statistics=lambda x: [fn.log(x), x], support=POSITIVE)
COUNTS = theory.derive(log_base=lambda x: -fn.log_factorial(x), statistics=lambda x: [x], support=COUNT)
QUARTIC = theory.derive(log_base=lambda x: -(x**4), statistics=lambda x: [x], support=REAL)
NOT_STEEP = theory.derive(log_base=lambda x: fn.log(2) - 3 * fn.log1p(x), statistics=lambda x: [x], support=POSITIVE)


@pytest.mark.parametrize("order", range(5))
def test_quadrature_finds_the_cumulants_of_a_family_we_ship(order):
    derived, shipped = (theory.cumulant(family, order, eta=[1.5, -3], digits=30) for family in (GAMMA, "gamma"))
    assert derived.text() == shipped.text()


def test_a_cumulant_that_symmetry_makes_zero():
    assert theory.cumulant(QUARTIC, 3, eta=[0], digits=20).floats() == [[[0]]]
    assert theory.convert(QUARTIC, "eta", mean_stats=[0], digits=20).floats() == [0]


@pytest.mark.parametrize(
    ("family", "bounds"),
    [
        (MAXWELL, [Interval(None, 0)]),
        (GAMMA, [Interval(-1), Interval(None, 0)]),
        (COUNTS, [REAL]),
        (QUARTIC, [REAL]),
        (NOT_STEEP, [Interval(None, 0)]),
    ],
)
def test_the_natural_domain_is_found(family, bounds):
    assert family.bounds() == bounds


@pytest.mark.parametrize(
    ("family", "eta"), [(MAXWELL, [-1e-9]), (MAXWELL, [-1e9]), (GAMMA, [40.5, -3]), (COUNTS, [5.5]), (COUNTS, [-85])]
)
def test_moment_matching(family, eta):
    moments = theory.convert(family, "mean_stats", eta=eta, digits=30).text()
    assert theory.convert(family, "eta", mean_stats=moments, digits=20).floats() == eta


@pytest.mark.parametrize(("family", "moments"), [(MAXWELL, [-1]), (GAMMA, [1, 1]), (COUNTS, [0]), (NOT_STEEP, [2])])
def test_moments_that_no_member_has(family, moments):
    with pytest.raises(InputError, match="edge"):
        theory.convert(family, "eta", mean_stats=moments, digits=15)


def test_eta_outside_the_domain():
    with pytest.raises(InputError, match="no finite mass"):
        theory.cumulant(MAXWELL, 0, eta=[1])


def test_the_canonical_prior():
    """With A = log(sqrt(pi) / 4) - 3/2 log(-eta), -eta is Gamma(3 nu / 2 + 1, tau)."""
    posterior = theory.canonical_prior(MAXWELL, tau=[3], nu=2).update([1, 2])
    assert posterior.parameters().floats() == {"tau": [8], "nu": 4}
    expected = math.lgamma(7) - 7 * math.log(8) - 4 * math.log(math.sqrt(math.pi) / 4)
    assert float(posterior.log_normaliser(12)) == pytest.approx(expected, rel=1e-11)


def test_closed_forms_are_told_right_from_wrong():
    right, wrong = theory.check_closed_forms(
        MAXWELL, [[-2]], mean_stats=lambda eta: [-3 / (2 * eta[0])], cov_stats=lambda eta: [[3 / eta[0] ** 2]]
    )
    assert right.holds
    assert not wrong.holds
    assert wrong.digits < 1
    with pytest.raises(InputError, match="nothing to check"):
        theory.check_closed_forms(MAXWELL, [[-2]])


def test_moments_with_a_large_offset():
    normal = theory.derive(log_base=lambda x: 0, statistics=lambda x: [x, 0.5 * x * x], support=REAL)
    assert theory.convert(normal, "eta", mean_stats=[10**6, (10**12 + 1) / 2], digits=15).floats() == [1e6, -1]


def test_dependent_statistics_are_named():
    twice = theory.derive(log_base=lambda x: 0, statistics=lambda x: [x, 2 * x], support=POSITIVE)
    with pytest.raises(InputError, match="linearly dependent"):
        theory.convert(twice, "eta", mean_stats=[1, 2])


def test_a_narrow_peak_of_h_is_not_missed():
    """Half of the mass is in a normal of sd 1e-6 at 7."""

    def log_base(x):
        return fn.log(fn.exp(-x * x / 2) + 10**6 * fn.exp(-(10**12) * (x - 7) ** 2 / 2))

    family = theory.derive(log_base=log_base, statistics=lambda x: [x], support=REAL)
    assert float(theory.cumulant(family, 0, eta=[0])) == pytest.approx(math.log(2 * math.sqrt(2 * math.pi)))
    assert theory.cumulant(family, 1, eta=[0]).floats() == [3.5]


def test_a_tiny_value_is_not_taken_for_zero():
    """For a normal of variance 1, eta is the mean."""
    normal = theory.derive(log_base=lambda x: -x * x / 2, statistics=lambda x: [x], support=REAL)
    assert theory.cumulant(normal, 1, eta=["1e-40"], digits=10).text() == ["1e-40"]
    assert theory.convert(normal, "eta", mean_stats=["1e-40"], digits=10).text() == ["1e-40"]
