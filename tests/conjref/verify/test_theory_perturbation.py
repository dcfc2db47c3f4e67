"""Each formula of the theory in turn is made wrong by one part in 1e20, and some identity must notice."""

import pytest

from conjref import catalogue
from conjref.arithmetic import Balls, map_numbers, working
from conjref.model import Family
from conjref.model.canonical import CanonicalPair
from conjref.verify.comparison import judge
from conjref.verify.identities import pseudo
from conjref.verify.identities.approximations import limit_identities, projection_identities, twin_identities
from conjref.verify.identities.canonical import canonical_identities
from conjref.verify.identities.priors import prior_identities
from conjref.verify.identities.pseudo import pseudo_identities
from conjref.verify.points import Point
from tests.conjref.verify.test_perturbation import nudged, perturb

PAIRS = [pair for pair in catalogue.pairs().values() if pair.__module__.startswith("conjref.")]
CANONICAL = [pair for pair in PAIRS if issubclass(pair, CanonicalPair)]
FORMS = ("natural", "totals", "log_partition", "log_jacobian")


def ids(pair):
    return pair.id


def rows_of(suite, point):
    with working(point.bits, Balls):
        rows = list(suite(point))
    assert rows
    assert not disagrees(rows, point)
    return rows


def disagrees(rows, point):
    with working(point.bits, Balls):
        return any(judge(row, "", "", point.bits).outcome != "agrees" for row in rows)


def slip(result, part):
    """One part of a mapping, a tuple or a distribution, or the whole of anything else."""
    if isinstance(result, Family):
        return result.replace(**{part: slip(result.given[part], None)})
    if part is None:
        return map_numbers(nudged, result)
    if isinstance(result, dict):
        return result | {part: slip(result[part], None)}
    return tuple(slip(entry, None) if i == part else entry for i, entry in enumerate(result))


def caught(rows, point, owner, name, change):
    right = getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, lambda *arguments: change(right(*arguments), *arguments[1:]))
        return disagrees(rows, point)


@pytest.mark.parametrize("pair", CANONICAL, ids=ids)
def test_canonical_maps(pair):
    point = Point(pair, "light-tailed", 30)
    rows = rows_of(canonical_identities, point)
    with working(point.bits, Balls):
        known = point.model.known
        names = list(known.from_canonical(*known.to_canonical(point.model.prior)).given)
    slips = [(name, None) for name in FORMS] + [("to_canonical", 0), ("to_canonical", 1)]
    slips += [("from_canonical", name) for name in names]
    slips += [("canonical_log_normaliser", None)] * (not pair.prior.quadrature_axes)
    assert [
        (name, part) for name, part in slips if not caught(rows, point, pair, name, lambda r, *_, p=part: slip(r, p))
    ] == []


@pytest.mark.parametrize("pair", PAIRS, ids=ids)
def test_pseudo_counts(pair):
    point = Point(pair, "light-tailed", 30)
    rows = rows_of(pseudo_identities, point)
    with working(point.bits, Balls):
        names = list(point.model.known.pseudo_data(point.model.prior, "mean"))
    missed = [name for name in names if not caught(rows, point, pair, "pseudo_data", lambda r, *_, p=name: slip(r, p))]
    assert missed == []


@pytest.mark.parametrize(
    ("function", "part"),
    [("blended", part) for part in ("prior", "mle", "weight", "posterior")] + [("shares", None), ("conflict_of", None)],
)
def test_what_follows_from_pseudo_counts(function, part):
    point = Point(catalogue.subject("normal-normal_gamma"), "benign", 30)
    assert caught(rows_of(pseudo_identities, point), point, pseudo, function, lambda r, *_: slip(r, part))


@pytest.mark.parametrize("pair", PAIRS, ids=ids)
def test_named_priors(pair):
    """Those with a zero precision are flat whatever their centre, so each prior's parameters slip together."""
    point = Point(pair, "benign", 30)
    rows = rows_of(prior_identities, point)
    with working(point.bits, Balls):
        names = list(point.model.known.named_priors(point.model.prior.dims()))

    def wrong(name):
        def change(priors, dims):
            whole = {key: priors[name].given[key] for key in ("trials",) if key in priors[name].given}
            return priors | {name: map_numbers(nudged, priors[name]).replace(**whole)}

        return change

    own = {name: [row for row in rows if row.identity == f"{name} prior"] for name in names}
    assert [name for name in names if not caught(own[name], point, pair, "named_priors", wrong(name))] == []


@pytest.mark.parametrize(
    ("suite", "name", "method", "parameter"),
    [
        (limit_identities, "poisson-gamma", "predictive", "p"),
        (limit_identities, "multivariate_normal-normal_wishart", "predictive", "loc"),
        (projection_identities, "gamma", "from_mean_stats", "shape"),
        (projection_identities, "wishart", "from_mean_stats", "df"),
        (twin_identities, "normal-scaled_inverse_chi2", "posterior", "scale2"),
    ],
)
def test_limits_projections_and_twins(monkeypatch, suite, name, method, parameter):
    point = Point(catalogue.subject(name), "light-tailed", 30)
    rows = rows_of(suite, point)
    perturb(monkeypatch, point.subject, method, parameter)
    assert disagrees(rows, point)
