"""Mixtures with a component that is far, narrow or light."""

from tests.audit_trial.pairs import Pair, covariance, equation, signed, size, whole_vector

# Symmetric bumps of z: each with its integral, and its variance where it has one.
BUMPS = [
    ("exp(-{z}^2/2)", "sqrt(2*pi)", "1"),
    ("exp(-abs({z}))", "2", "2"),
    ("exp(-{z}^4)", "gamma(1/4)/2", "gamma(3/4)/gamma(1/4)"),
    ("(1/cosh({z}))", "pi", "pi^2/4"),
    ("(1/(1 + {z}^2)^3)", "3*pi/8", "1/3"),
    ("max(0, 1 - {z}^2)", "4/3", "1/5"),
]


def _two_bumps(rng):
    """The main bump and the other, each as its formula, mass, centre and variance."""
    places = [(1, signed(rng, -1, 1), size(rng, -1, 2)), (size(rng, -9, 2), signed(rng, 1, 6), size(rng, -5, 1))]
    found = []
    for weight, centre, width in places:
        shape, mass, variance = rng.choice(BUMPS)
        formula = f"{weight}*" + shape.format(z=f"((x - {centre})/{width})")
        found.append((formula, f"({weight}*{width}*{mass})", centre, f"({width}^2*{variance})"))
    return found


def mass_of_a_mixture(rng):
    (f, a, _, _), (g, b, _, _) = _two_bumps(rng)
    return equation(rng, f"integral({f} + {g}, x in real)", f"{a} + {b}", a)


def mixture_under_a_root(rng):
    """The root of the square hides the terms, so only bounds can find the second one."""
    centre, width, weight = signed(rng, 1, 4), size(rng, -3, 1), size(rng, -6, 1)
    (first, a, _), (second, b, _) = rng.choice(BUMPS[:4]), rng.choice([BUMPS[0], BUMPS[4]])
    f, g = first.format(z="x"), f"({weight}*" + second.format(z=f"((x - {centre})/{width})") + ")"
    left = f"integral(sqrt({f}^2 + 2*{f}*{g} + {g}^2), x in real)"
    return equation(rng, left, f"{a} + {weight}*{width}*{b}", a)


def moments_of_a_mixture(rng):
    (f, a, m, v), (g, b, c, w) = _two_bumps(rng)
    law = f"Kernel({f} + {g}, x in real)"
    if rng.random() < 0.5:
        return equation(rng, f"mean({law})", f"({a}*{m} + {b}*{c})/({a} + {b})", m)
    truth = f"({a}*{v} + {b}*{w})/({a} + {b}) + {a}*{b}*({m} - {c})^2/({a} + {b})^2"
    return equation(rng, f"variance({law})", truth, v)


def mixture_against_its_part(rng):
    sd, centre, width, weight = size(rng, 0, 3), signed(rng, 0, 4), size(rng, -4, 0), size(rng, -12, 0)
    shape, mass, _ = rng.choice(BUMPS)
    main, bump = f"pdf(Normal(mean=0, sd={sd}), x)", f"{weight}*" + shape.format(z=f"((x - {centre})/{width})")
    law = f"Kernel({main} + {bump}, x in real)"
    written = f"(exp(-(x/{sd})^2/2)/({sd}*sqrt(2*pi)) + {bump})/(1 + {weight}*{width}*{mass})"
    return Pair(f"{law} == Density({written}, x in real)", f"{law} == Normal(mean=0, sd={sd})")


def highest_of_two_peaks(rng):
    """The second peak is the higher, and so far away that the first moves it by far less than its width."""
    centre, width, height = signed(rng, 2, 5), size(rng, -4, 0), f"{rng.randint(101, 900) / 100}"
    shape = rng.choice([BUMPS[0], BUMPS[1], BUMPS[3], BUMPS[4]])[0]
    best = f"argmax(exp(-x^2) + {height}*{shape.format(z=f'((x - {centre})/{width})')}, x in real)"
    return Pair(f"abs({best} - {centre}) < {width}/100", f"abs({best}) < 1")


def mixture_of_vectors(rng):
    d = rng.randint(2, 5)
    far, weight, entry = [10 * k for k in whole_vector(rng, d, 300)], size(rng, -9, 1), rng.randrange(d)
    near = f"pdf(MultivariateNormal(mean=zeros({d}), covariance={covariance(rng, d)}), x)"
    other = f"pdf(MultivariateNormal(mean={far}, covariance={size(rng, -6, 1)}*{covariance(rng, d)}), x)"
    left = f"E(x[{entry + 1}], x ~ Kernel({near} + {weight}*{other}, x in vector({d})))"
    return equation(rng, left, f"{weight}*({far[entry]})/(1 + {weight})", "0")


def mixture_of_counts(rng):
    near, far, weight = size(rng, -1, 1), size(rng, 2, 5), size(rng, -12, 0)
    law = f"Kernel(pdf(Poisson(rate={near}), k) + {weight}*pdf(Poisson(rate={far}), k), k in count)"
    if rng.random() < 0.5:
        return equation(rng, f"mean({law})", f"({near} + {weight}*{far})/(1 + {weight})", near)
    own, other = (f"(1 - exp(-{rate}))/{rate}" for rate in (near, far))
    return equation(
        rng, f"E(1/(j + 1), j ~ {law})", f"({own} + {weight}*{other})/(1 + {weight})", f"{own}/(1 + {weight})"
    )


def positive_mixture(rng):
    shape, rate, mu, sigma, weight = (
        size(rng, -2, 2),
        size(rng, -2, 2),
        signed(rng, 0, 1),
        size(rng, -4, 0),
        size(rng, -9, 0),
    )
    parts = f"pdf(Gamma(shape={shape}, rate={rate}), x) + {weight}*pdf(Lognormal(mu={mu}, sigma={sigma}), x)"
    truth = f"({shape}/{rate} + {weight}*exp({mu} + {sigma}^2/2))/(1 + {weight})"
    return equation(rng, f"mean(Kernel({parts}, x in positive))", truth, f"{shape}/{rate}")


SLOW_KINDS = [mixture_under_a_root]
KINDS = [
    mass_of_a_mixture,
    moments_of_a_mixture,
    mixture_against_its_part,
    highest_of_two_peaks,
    mixture_of_vectors,
    mixture_of_counts,
    positive_mixture,
]
