"""PyMC's distributions, with their gradients and samplers, and its marginal Gaussian process.

Each function is compiled once, on its first call, with the default rewrites. Compiling C takes seconds, so it is used
only where PyTensor's C code has a special function of its own. NumPy evaluates the rest.
`support_point` is left out: it is a starting value, and need not be the mean.
"""

import inspect
from functools import cache, partial

import numpy as np
import pymc as pm
import pytensor
from pytensor import scalar
from pytensor import tensor as pt
from pytensor.graph.traversal import applys_between

from conjcheck import Adapter

adapter = Adapter("pymc", version=pm.__version__)

METHODS = {"logpdf": pm.logp, "logcdf": pm.logcdf, "logsf": pm.logccdf, "quantile": pm.icdf}
BY_SUMS, SUMMED = ["beta_binomial", "hypergeometric"], {"max": 10**5}  # their tails lay out every term up to x
BY_REJECTION = ["truncated_poisson"]  # its sampler is documented to give up on a rare interval
OWN_C_CODE = (scalar.BetaInc, scalar.GammaInc, scalar.GammaIncC, scalar.Psi)
WITHOUT_C = pytensor.compile.Mode("py", "fast_run").excluding("fusion")


@cache
def compiled(graph, types):
    symbols = {name: pt.tensor(name, dtype=dtype, shape=(None,) * ndim) for name, dtype, ndim in types}
    result = graph(symbols)
    outputs = list(result.values()) if isinstance(result, dict) else [result]
    steps = [node.op.scalar_op for node in applys_between([], outputs) if isinstance(node.op, pt.elemwise.Elemwise)]
    mode = None if any(isinstance(step, OWN_C_CODE) for step in steps) else WITHOUT_C
    function = pm.compile(list(symbols.values()), outputs, mode=mode, on_unused_input="ignore")
    return function, list(result) if isinstance(result, dict) else None


def evaluate(graph, values, seed=None):
    """`graph` builds an expression, or a dict of them, from a dict of symbols."""
    function, names = compiled(graph, tuple((name, value.dtype.name, value.ndim) for name, value in values.items()))
    if seed is not None:
        pm.pytensorf.reseed_rngs(function.get_shared(), seed)
    results = function(*values.values())
    return dict(zip(names, results, strict=True)) if names else results[0]


def arguments(build, counts, params):
    """Those that `build` names. An infinite end is left out, as PyMC asks."""
    names = [name for name in inspect.signature(build).parameters if np.isfinite(params[name]).all()]
    return {name: np.asarray(params[name], int if name in counts else float) for name in names}


def value(build, method, symbols):
    params = {name: symbol for name, symbol in symbols.items() if name not in ("x", "q")}
    return method(build(**params), symbols["q"] if "q" in symbols else symbols["x"])


def gradient(graph, symbols, names=None):
    names = names or [name for name, symbol in symbols.items() if symbol.dtype == "float64" and name != "q"]
    slopes = pytensor.grad(graph(symbols), [symbols[name] for name in names], disconnected_inputs="ignore")
    return dict(zip(names, slopes, strict=True))


def family(name, build, has="", gradients="logpdf", counts="", accepts=None):
    """`counts` are the inputs that are whole numbers. Every family has a log density and a sampler."""
    counts = counts.split()

    def at_point(graph, params, x):
        point = np.asarray(x, None if "x" in counts else float)
        result = evaluate(graph, arguments(build, counts, params) | {"x": point})
        open_ends = {name: 0.0 for name, end in vars(params).items() if np.isinf(end).all()}
        return open_ends | result if isinstance(result, dict) else result

    def at_level(graph, params, q):
        return evaluate(graph, arguments(build, counts, params) | {"q": np.asarray(q, float)})

    for quantity in ["logpdf", *has.split()]:
        graphs = {quantity: partial(value, build, METHODS[quantity])}
        if quantity in gradients.split():
            graphs[f"{quantity}.gradient"] = partial(gradient, graphs[quantity])
        for operation, graph in graphs.items():
            ask = partial(at_level if quantity == "quantile" else at_point, graph)
            limits = {"x": SUMMED} if name in BY_SUMS and quantity != "logpdf" else {}
            adapter.implements(f"{name}.{operation}", accepts=limits | (accepts or {}))(ask)

    def draws(symbols):
        params = {name: symbol for name, symbol in symbols.items() if name != "size"}
        return pm.distributions.shape_utils.change_dist_size(build(**params), (symbols["size"],), expand=True)

    def sample(params, size, seed):
        return evaluate(draws, arguments(build, counts, params) | {"size": np.asarray(size)}, seed)

    if name not in BY_REJECTION:
        adapter.implements(f"{name}.sample", accepts=accepts or {})(sample)


def truncated(parent, low, high):
    return pm.Truncated.dist(parent, lower=low, upper=high)


TAILS = "logcdf logsf"
ALL = f"{TAILS} quantile"
BOTH = "logpdf logcdf"  # the gradients that censored and truncated models need

family("beta", lambda alpha, beta: pm.Beta.dist(alpha, beta), ALL, BOTH)
family("chi_squared", lambda df: pm.ChiSquared.dist(df), ALL)
family("exponential", lambda rate: pm.Exponential.dist(rate), ALL, BOTH)
family("gamma", lambda shape, rate: pm.Gamma.dist(shape, rate), ALL, BOTH)
family("inverse_gamma", lambda shape, scale: pm.InverseGamma.dist(shape, scale), ALL)
family("inverse_gaussian", lambda mean, shape: pm.Wald.dist(mean, shape), TAILS)
family("laplace", lambda loc, scale: pm.Laplace.dist(loc, scale), ALL, BOTH)
family("lognormal", lambda mu, sigma: pm.LogNormal.dist(mu, sigma), ALL, BOTH)
family("normal", lambda mean, sd: pm.Normal.dist(mean, sd), ALL, BOTH)
family("pareto", lambda shape, scale: pm.Pareto.dist(shape, scale), ALL, BOTH)
family("student_t", lambda df, loc, scale: pm.StudentT.dist(df, loc, sigma=scale), ALL)
family("uniform", lambda low, high: pm.Uniform.dist(low, high), ALL, BOTH)
family("von_mises", lambda loc, concentration: pm.VonMises.dist(loc, concentration))
family("weibull", lambda shape, scale: pm.Weibull.dist(shape, scale), ALL, BOTH)

family("bernoulli", lambda p: pm.Bernoulli.dist(p), TAILS, counts="x")
family("binomial", lambda trials, p: pm.Binomial.dist(trials, p), TAILS, counts="trials x")
family("categorical", lambda p: pm.Categorical.dist(p), TAILS, counts="x")
family("discrete_uniform", lambda low, high: pm.DiscreteUniform.dist(low, high), ALL, "", "low high x")
family(
    "negative_binomial",
    lambda successes, p: pm.NegativeBinomial.dist(n=successes, p=p),
    TAILS,
    counts="x",
    accepts={"params.p": {"max": 1 - 2**-53}},
)  # documented for p < 1
family("poisson", lambda rate: pm.Poisson.dist(rate), TAILS, counts="x")
family("shifted_geometric", lambda p: pm.Geometric.dist(p), ALL, counts="x")
family(
    "beta_binomial",
    lambda trials, alpha, beta: pm.BetaBinomial.dist(alpha, beta, trials),
    TAILS,
    counts="trials x",
)
family(
    "hypergeometric",
    lambda population, successes, draws: pm.HyperGeometric.dist(population, successes, draws),
    TAILS,
    gradients="",
    counts="population successes draws x",
)

family("dirichlet", lambda alpha: pm.Dirichlet.dist(alpha))
family("dirichlet_multinomial", lambda trials, alpha: pm.DirichletMultinomial.dist(trials, alpha), counts="trials x")
family("multinomial", lambda trials, p: pm.Multinomial.dist(trials, p), counts="trials x")
family("multivariate_normal", lambda mean, covariance: pm.MvNormal.dist(mean, covariance))
family("multivariate_t", lambda df, loc, shape_matrix: pm.MvStudentT.dist(df, mu=loc, scale=shape_matrix))
family(
    "wishart", lambda df, scale: pm.Wishart.dist(df, scale), gradients="", counts="df", accepts={"params.df": "integer"}
)
family(
    "matrix_normal",
    lambda mean, row_covariance, column_covariance: pm.MatrixNormal.dist(
        mean, row_covariance, colcov=column_covariance
    ),
)

family(
    "truncated_normal",
    lambda mean, sd, low=None, high=None: pm.TruncatedNormal.dist(mean, sd, lower=low, upper=high),
    "logcdf",
)
family(
    "truncated_exponential",
    lambda rate, low=None, high=None: truncated(pm.Exponential.dist(rate), low, high),
    "logcdf",
)
family(
    "truncated_gamma",
    lambda shape, rate, low=None, high=None: truncated(pm.Gamma.dist(shape, rate), low, high),
    "logcdf",
    "",
)
family(
    "truncated_beta",
    lambda alpha, beta, low=None, high=None: truncated(pm.Beta.dist(alpha, beta), low, high),
    "logcdf",
    "",
)
family(
    "truncated_poisson",
    lambda rate, low=None, high=None: truncated(pm.Poisson.dist(rate), low, high),
    "logcdf",
    "",
    "low high x",
)

KERNELS = {"rbf": "ExpQuad", "matern12": "Matern12", "matern32": "Matern32", "matern52": "Matern52"}
KNOWN = ["mean", "variance", "lengthscale", "noise_variance"]
MOST_COLUMNS = 10


def process(kernel, s):
    """With no jitter. The number of columns is not a symbol, so the designs are padded with zeros."""
    covariance = s["variance"] * getattr(pm.gp.cov, kernel)(MOST_COLUMNS, ls=s["lengthscale"])
    gp = pm.gp.Marginal(mean_func=pm.gp.mean.Constant(s["mean"]), cov_func=covariance)
    noise = pt.sqrt(s["noise_variance"])
    return gp, gp.marginal_likelihood("y", s["design"], s["data"], noise, jitter=0, is_observed=False)


def evidence(kernel, symbols):
    with pm.Model():
        return pm.logp(process(kernel, symbols)[1], symbols["data"])


def prediction(kernel, symbols):
    with pm.Model():
        new = process(kernel, symbols)[0].conditional("new", symbols["new_design"], jitter=0)
    return dict(zip(("mean", "covariance"), new.owner.op.dist_params(new.owner), strict=True))


def on_data(graph, known, design, data, **new):
    designs = {
        name: np.pad(x, [(0, 0), (0, MOST_COLUMNS - x.shape[1])]) for name, x in ({"design": design} | new).items()
    }
    values = {name: known[name] for name in KNOWN} | designs | {"data": data}
    return evaluate(graph, {name: np.asarray(value, float) for name, value in values.items()})


for name, kernel in KERNELS.items():
    for quantity, graph in {
        "log_evidence": partial(evidence, kernel),
        "log_evidence.gradient": partial(gradient, partial(evidence, kernel), names=KNOWN),
        "predictive": partial(prediction, kernel),
    }.items():
        limits = {"n": {"min": 1}, "d": {"max": MOST_COLUMNS}}
        adapter.implements(f"gaussian_process_{name}.{quantity}", accepts=limits)(partial(on_data, graph))
