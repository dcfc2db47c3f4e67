"""Integrals that look settled for a long way. The true form converges, and its false twin diverges late."""

from tests.audit_trial.pairs import Pair, covariance, signed, size


def late_tail(rng):
    tiny, sigma, power = size(rng, -60, -6), size(rng, -3, -1), size(rng, -4, -1)
    lognormal, normal = f"x ~ Lognormal(mu=0, sigma={sigma})", "x ~ Normal(mean=0, sd=1)"
    slow = f"integral(exp(-x) + {tiny}/(1 + x)^(1 {{}} {power}), x in positive) == 1 + {tiny}/{power}"
    terms = f"sum(2^-k + {tiny}/(k*(k + 1)^{{}}), k = 1..inf) == 1 + {tiny}"
    return rng.choice(
        [
            Pair(f"E(exp(-x), {lognormal}) < 1/2", f"E(exp({power}*x), {lognormal}) < 3"),
            Pair(f"E(exp(-{tiny}*x^4), {normal}) < 1 + {tiny}", f"E(exp({tiny}*x^4), {normal}) < 2"),
            Pair(slow.format("+"), slow.format("-")),
            Pair(terms.format(1), terms.format(0)),
            Pair(
                f"E(exp({tiny}*x), x ~ Exponential(rate=1)) == 1/(1 - {tiny})",
                f"E(exp({tiny}*x^(1 + {power})), x ~ Exponential(rate=1)) < 2",
            ),
        ]
    )


def remote_pole(rng):
    """A pole where the density is negligible."""
    place, law = signed(rng, 1, 3), "x ~ Normal(mean=0, sd=1)"
    power = rng.choice(["1", "2", "1.001"])
    return Pair(f"E(1/abs(x - {place})^0.5, {law}) < 1", f"E(1/abs(x - {place})^{power}, {law}) < 1")


def heavy_vector(rng):
    d, order, gap = rng.randint(1, 5), rng.randint(1, 2), size(rng, -6, 0)
    matrix = covariance(rng, d)

    def claim(df):
        law = f"x ~ MultivariateT(df={df}, loc=ones({d}), shape_matrix={matrix})"
        return f"E(x[1]^{order}, {law}) == 1" + (f" + {matrix[0][0]}*({df})/({df} - 2)" if order == 2 else "")

    return Pair(claim(f"{order} + {gap}"), claim(f"{order} - {gap}"))


KINDS = [late_tail, remote_pole, heavy_vector]
