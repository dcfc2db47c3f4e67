"""Clipped and thresholded functions, and events, in one to five dimensions."""

from tests.audit_trial.pairs import covariance, dot, equation, signed, size, whole_vector


def _linear_form(rng):
    """A form of a vector, its mean and scale, and the vector's location and matrix."""
    d = rng.randint(1, 5)
    mean, matrix, weights = whole_vector(rng, d), covariance(rng, d), whole_vector(rng, d)
    weights = [w if k == 0 or rng.random() < 0.7 else 0 for k, w in enumerate(weights)]
    scale = f"sqrt({dot(weights, [dot(row, weights) for row in matrix])})"
    return f"({weights}' x)", f"({dot(weights, mean)})", scale, mean, matrix


def _above(centre, scale, level):
    """E max(Y - level, 0) for a normal Y."""
    z = f"(({centre} - {level})/{scale})"
    return f"({scale}*({z}*normal_cdf({z}) + exp(-{z}^2/2)/sqrt(2*pi)))"


def clipped_normal(rng):
    form, centre, scale, mean, matrix = _linear_form(rng)
    z = rng.randint(-80, 80) / 10
    low, high = (f"({centre} + ({z + step})*{scale})" for step in (0, rng.randint(1, 30)))
    above, beyond = _above(centre, scale, low), _above(centre, scale, high)
    function, truth, naive = rng.choice(
        [
            (f"max({form} - {low}, 0)", above, "0" if z > 0 else f"{centre} - {low}"),
            (f"abs({form} - {low})", f"2*{above} + {low} - {centre}", f"abs({low} - {centre})"),
            (f"min(max({form}, {low}), {high})", f"{low} + {above} - {beyond}", centre),
            (f"if({form} > {low}, {form} - {low}, 1)", f"{above} + normal_cdf({z})", "1"),
            (f"sign({form} - {low}) + 2", f"3 - 2*normal_cdf({z})", "1" if z > 0 else "3"),
        ]
    )
    return equation(rng, f"E({function}, x ~ MultivariateNormal(mean={mean}, covariance={matrix}))", truth, naive)


def normal_tail(rng):
    form, centre, scale, mean, matrix = _linear_form(rng)
    level = f"({rng.randint(-300, 300)})"
    z = f"({centre} - {level})/{scale}"
    left = f"P({form} > {level}, x ~ MultivariateNormal(mean={mean}, covariance={matrix}))"
    pair = equation(rng, left, f"normal_cdf({z})")
    return pair._replace(false=f"{left} == 0") if rng.random() < 0.5 else pair


def student_tail(rng):
    form, centre, scale, mean, matrix = _linear_form(rng)
    level, df = signed(rng, -1, 4), rng.randint(1, 2)
    z = f"(({level} - {centre})/{scale})"
    truth = f"1/2 + atan({z})/pi" if df == 1 else f"1/2 + {z}/(2*sqrt(2 + {z}^2))"
    return equation(rng, f"P({form} < {level}, x ~ MultivariateT(df={df}, loc={mean}, shape_matrix={matrix}))", truth)


def ellipsoid(rng):
    d, level = rng.choice([2, 4]), size(rng, -2, 3)
    mean, matrix = whole_vector(rng, d), covariance(rng, d)
    event = f"(x - {mean})' inv({matrix}) (x - {mean}) > {level}"
    if d == 2 and rng.random() < 0.5:
        df = size(rng, -1, 2)
        law = f"MultivariateT(df={df}, loc={mean}, shape_matrix={matrix})"
        return equation(rng, f"P({event}, x ~ {law})", f"(1 + {level}/{df})^(-{df}/2)", "0")
    truth = f"exp(-{level}/2)" + (f"*(1 + {level}/2)" if d == 4 else "")
    return equation(rng, f"P({event}, x ~ MultivariateNormal(mean={mean}, covariance={matrix}))", truth, "0")


def orthant(rng):
    d = rng.randint(2, 5)
    matrix, chosen = covariance(rng, d), rng.sample(range(d), min(d, rng.randint(2, 3)))
    signs = {i: rng.choice([1, -1]) for i in chosen}
    event = " and ".join(f"x[{i + 1}] {'>' if sign > 0 else '<'} 0" for i, sign in signs.items())
    angles = [
        f"asin({signs[i] * signs[j] * matrix[i][j]}/sqrt({matrix[i][i] * matrix[j][j]}))"
        for i in chosen
        for j in chosen
        if i < j
    ]
    truth = f"(1/2 + ({' + '.join(angles)})/pi)/{2 ** (len(chosen) - 1)}"
    left = f"P({event}, x ~ MultivariateNormal(mean=zeros({d}), covariance={matrix}))"
    return equation(rng, left, truth, f"1/{2 ** len(chosen)}")


def _beta_cdf(a, b, x):
    """For whole shapes, a binomial tail."""
    n = a + b - 1
    return "(" + " + ".join(f"choose({n}, {k})*({x})^{k}*(1 - {x})^{n - k}" for k in range(a, n + 1)) + ")"


def dirichlet_shares(rng):
    alpha = [rng.randint(1, 9) for _ in range(rng.randint(3, 5))]
    law, level, (i, j) = f"x ~ Dirichlet(alpha={alpha})", size(rng, -4, 0), rng.sample(range(len(alpha)), 2)
    event, truth = rng.choice(
        [
            (f"x[{i + 1}] < {level}", _beta_cdf(alpha[i], sum(alpha) - alpha[i], level)),
            (f"x[{i + 1}] + x[{j + 1}] < {level}", _beta_cdf(both := alpha[i] + alpha[j], sum(alpha) - both, level)),
            (f"x[{i + 1}] < {level}*x[{j + 1}]", _beta_cdf(alpha[i], alpha[j], f"{level}/(1 + {level})")),
        ]
    )
    return equation(rng, f"P({event}, {law})", truth, "0")


def two_variables(rng):
    a, b, c = size(rng, -2, 1), size(rng, 1, 3), size(rng, -2, 2)
    m, k, shape = signed(rng, -1, 2), signed(rng, -1, 2), size(rng, -1, 1)
    waits = f"x ~ Exponential(rate={a}), y ~ Exponential(rate={b})"
    normals = f"x ~ Normal(mean={m}, sd={a}), y ~ Normal(mean={k}, sd={b})"
    spread = f"sqrt({a}^2 + {b}^2)"
    left, truth = rng.choice(
        [
            (f"P(x + y > {c}, {waits})", f"({b}*exp(-{a}*{c}) - {a}*exp(-{b}*{c}))/({b} - {a})"),
            (f"P(x/y < {c}, {waits})", f"{a}*{c}/({a}*{c} + {b})"),
            (f"E(max(x, y), {waits})", f"1/{a} + 1/{b} - 1/({a} + {b})"),
            (f"E(abs(x - y), {waits})", f"1/{a} + 1/{b} - 2/({a} + {b})"),
            (f"P(x > y, {normals})", f"normal_cdf(({m} - {k})/{spread})"),
            (f"E(max(x, y), {normals})", f"{k} + {_above(f'({m} - {k})', spread, '0')}"),
            (f"P(x < y, x ~ Gamma(shape={shape}, rate={a}), y ~ Exponential(rate={b}))", f"({a}/({a} + {b}))^{shape}"),
            (f"P(x > y, x ~ Beta(alpha={a}, beta=1), y ~ Beta(alpha={shape}, beta=1))", f"{a}/({a} + {shape})"),
            (f"P(x + y == 2, x ~ Poisson(rate={a}), y ~ Poisson(rate={c}))", f"exp(-{a} - {c})*({a} + {c})^2/2"),
        ]
    )
    return equation(rng, left, truth, "0")


def several_thresholds(rng):
    """Of independent entries, each with its own threshold."""
    d = rng.randint(1, 5)
    levels, law = whole_vector(rng, d, 9), f"x ~ MultivariateNormal(mean=zeros({d}), covariance=identity({d}))"
    below = "*".join(f"normal_cdf({level})" for level in levels)
    left, truth = rng.choice(
        [
            (f"P(max(x - {levels}) < 0, {law})", below),
            (f"P({' or '.join(f'x[{k + 1}] > {level}' for k, level in enumerate(levels))}, {law})", f"1 - {below}"),
            (f"E(sum(max(x - {levels}, 0)), {law})", " + ".join(_above("0", "1", f"({level})") for level in levels)),
        ]
    )
    return equation(rng, left, truth, "0")


def narrow_window(rng):
    start, width, rate = size(rng, -1, 3), size(rng, -9, 0), size(rng, -1, 1)
    law, tail = f"x ~ Exponential(rate={rate})", f"exp(-{rate}*{start})*(1 - exp(-{rate}*{width}))"
    left, truth = rng.choice(
        [
            (f"P({start} < x < {start} + {width}, {law})", tail),
            (f"P((x - {start})*(x - {start} - {width}) < 0, {law})", tail),
            (f"P(abs(log(x/sqrt({start}*({start} + {width})))) < log(1 + {width}/{start})/2, {law})", tail),
            (f"E(floor(min(x, 3.5)), {law})", " + ".join(f"exp(-{k}*{rate})" for k in (1, 2, 3))),
        ]
    )
    return equation(rng, left, truth, "0")


def tiny_values(rng):
    shift, p, trials = size(rng, -90, -3), size(rng, -6, -2), rng.randint(70, 400)
    k = rng.randint(20, 60)
    left, truth = rng.choice(
        [
            (f"kl(Normal(mean=1, sd=2), Normal(mean=1 + {shift}, sd=2))", f"{shift}^2/8"),
            (f"kl(Exponential(rate=1), Exponential(rate=1 + {shift}))", f"{shift} - log(1 + {shift})"),
            (
                f"P(z[1] == {k}, z ~ Multinomial(trials={trials}, p=[{p}, 1/2, 1/2 - {p}]))",
                f"choose({trials}, {k})*{p}^{k}*(1 - {p})^{trials - k}",
            ),
            (f"P(j >= {trials}, j ~ Geometric(p=1 - {p}))", f"{p}^{trials}"),
        ]
    )
    return equation(rng, left, truth, "0")


KINDS = [
    clipped_normal,
    clipped_normal,
    normal_tail,
    student_tail,
    ellipsoid,
    orthant,
    dirichlet_shares,
    two_variables,
    several_thresholds,
    narrow_window,
    tiny_values,
]
