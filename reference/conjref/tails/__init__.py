"""cdf, sf and quantile: right far into either tail, at any size of parameter, on both arithmetics."""

from conjref.tails.inverses import beta_quantile_odds, gamma_quantile, normal_quantile, student_quantile
from conjref.tails.line import Tails
from conjref.tails.special import (
    first_passage_tails,
    from_log_sf,
    incomplete_beta,
    incomplete_gamma,
    normal_tails,
    scaled_e1,
    student_tails,
)
from conjref.tails.univariate import Univariate

__all__ = [
    "Tails",
    "Univariate",
    "beta_quantile_odds",
    "first_passage_tails",
    "from_log_sf",
    "gamma_quantile",
    "incomplete_beta",
    "incomplete_gamma",
    "normal_quantile",
    "normal_tails",
    "scaled_e1",
    "student_quantile",
    "student_tails",
]
