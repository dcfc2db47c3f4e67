"""How distributions are printed, and each convention that a notation is used with."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from conjcheck.audit.documents.printed.patterns import applied, is_arguments
from conjcheck.audit.documents.printed.tree import MINUS_ONE, TWO, Printed, spelling


@dataclass(frozen=True)
class Convention:
    """In the claim language, with {0} for the first argument. The sizes of a set are d and e.

    Each parameter is written `roles:set`, where the roles are the words that a text may call it by.
    """

    name: str
    template: str
    parameters: str
    support: str = ""  # if not that of the family; one set for each variable
    condition: str = ""
    mgf_end: str = ""  # below which its moment generating function exists

    @property
    def roles(self) -> list[list[str]]:
        return [parameter.partition(":")[0].split("/") for parameter in self.parameters.split()]

    @property
    def sets(self) -> list[str]:
        return [parameter.partition(":")[2] for parameter in self.parameters.split()]


@dataclass(frozen=True)
class Family:
    name: str
    spellings: str  # in lower case, or as they are for one letter
    prose: str  # a pattern for its name in a sentence
    support: str
    conventions: tuple[Convention, ...]

    @property
    def starts_with_df(self) -> bool:
        """Whether its first parameter is degrees of freedom, which are often printed as a subscript."""
        return "[" not in self.support and any(one.roles[0] == ["df"] for one in self.conventions)


def _family(name: str, spellings: str, prose: str, support: str, *conventions: tuple[str, ...]) -> Family:
    return Family(name, spellings, prose, support, tuple(Convention(*fields) for fields in conventions))


_MEAN, _DF = "mean/location:real", "df:positive"
_SHAPE, _RATE, _SCALE = "shape:positive", "rate:positive", "scale:positive"
_VARIANCE, _SD, _SHAPES = "variance:positive", "sd/scale:positive", "shape:positive shape:positive"
_P, _TRIALS, _COUNTS = "probability:probability", "trials:positive_count", "integers(0,{0})"
_MEANS, _MATRIX, _WISHART_DF = "mean/location:real[d]", "scale:spd[d,d]", "{0} > {d} - 1"
_SIMPLEX, _ALPHAS = "probability:simplex[d]", "concentration:positive[d]"
_PAIR = "kappa={1}, shape={2}"
_EX_GAUSSIAN = (
    "Density({r}*exp({r}^2*{{1}}^2/2 - {r}*(u_own - {{0}}))*normal_cdf((u_own - {{0}})/{{1}} - {r}*{{1}}), "
    "u_own in real)"
)

# fmt: off
FAMILIES = (
    _family("normal", "N calN normal norm gaussian gauss mvn", "normal|gaussian", "real",
        ("variance", "Normal(mean={0}, variance={1})", f"{_MEAN} {_VARIANCE}"),
        ("standard deviation", "Normal(mean={0}, sd={1})", f"{_MEAN} {_SD}"),
        ("precision", "Normal(mean={0}, precision={1})", f"{_MEAN} precision:positive"),
        ("variance", "MultivariateNormal(mean={0}, covariance={1})", f"{_MEANS} covariance:spd[d,d]", "real[d]"),
        ("precision", "MultivariateNormal(mean={0}, precision={1})", f"{_MEANS} precision:spd[d,d]", "real[d]")),
    _family("log-normal", "lognormal lognorm ln lncaln lnn logcaln logn", "log-?normal", "positive",
        ("variance", "Lognormal(mu={0}, sigma=sqrt({1}))", f"{_MEAN} {_VARIANCE}"),
        ("standard deviation", "Lognormal(mu={0}, sigma={1})", f"{_MEAN} {_SD}")),
    _family("matrix normal", "mn matrixnormal", "matrix[- ]normal", "real[d,e]",
        ("", "MatrixNormal(mean={0}, row_covariance={1}, column_covariance={2})",
            "mean:real[d,e] covariance:spd[d,d] covariance:spd[e,e]")),
    _family("gamma", "gam gamma ga Gamma calG", "gamma", "positive",
        ("rate", "Gamma(shape={0}, rate={1})", f"{_SHAPE} {_RATE}", "", "", "{1}"),
        ("scale", "Gamma(shape={0}, scale={1})", f"{_SHAPE} {_SCALE}", "", "", "1/{1}")),
    _family("inverse gamma", "ig invgam invgamma inversegamma igam invga", "inverse[- ]gamma", "positive",
        ("scale", "InverseGamma(shape={0}, scale={1})", f"{_SHAPE} scale/rate:positive"),
        ("inverse scale", "InverseGamma(shape={0}, scale=1/{1})", f"{_SHAPE} inverse:positive")),
    _family("exponential", "exp expo expon exponential", "exponential(?! famil)", "positive",
        ("rate", "Exponential(rate={0})", _RATE, "", "", "{0}"),
        ("scale", "Exponential(scale={0})", "scale/mean:positive", "", "", "1/{0}")),
    _family("chi-squared", "chisq chisquared chisquare", "chi-?squared?", "positive",
        ("", "ChiSquared(df={0})", _DF, "", "", "1/2")),
    _family("beta", "bet beta be", "beta", "probability",
        ("", "Beta(alpha={0}, beta={1})", _SHAPES)),
    _family("uniform", "U calU unif uniform uni", "uniform", "interval({0},{1})",
        ("continuous", "Uniform(low={0}, high={1})", "low:real high:real", "", "{0} < {1}"),
        ("discrete", "DiscreteUniform(low={0}, high={1})", "low:integer high:integer",
            "integers({0},{1})", "{0} < {1}")),
    _family("t", "t calT st student studentt", "student(?=(?:'s)?[ -](?:t\\b|⟦|distr))|t(?=-distr)", "real",
        ("", "StudentT(df={0}, loc=0, scale=1)", _DF),
        ("squared scale", "StudentT(df={0}, loc={1}, scale=sqrt({2}))", f"{_DF} {_MEAN} {_VARIANCE}"),
        ("scale", "StudentT(df={0}, loc={1}, scale={2})", f"{_DF} {_MEAN} {_SD}"),
        ("precision", "StudentT(df={0}, loc={1}, scale=1/sqrt({2}))", f"{_DF} {_MEAN} precision:positive"),
        ("squared scale", "StudentT(df={2}, loc={0}, scale=sqrt({1}))", f"{_MEAN} {_VARIANCE} {_DF}"),
        ("scale", "StudentT(df={2}, loc={0}, scale={1})", f"{_MEAN} {_SD} {_DF}"),
        ("precision", "StudentT(df={2}, loc={0}, scale=1/sqrt({1}))", f"{_MEAN} precision:positive {_DF}"),
        ("squared scale", "MultivariateT(df={0}, loc={1}, shape_matrix={2})", f"{_DF} {_MEANS} {_MATRIX}", "real[d]"),
        ("squared scale", "MultivariateT(df={2}, loc={0}, shape_matrix={1})", f"{_MEANS} {_MATRIX} {_DF}", "real[d]"),
        ("precision", "MultivariateT(df={2}, loc={0}, shape_matrix={1}^-1)",
            f"{_MEANS} precision:spd[d,d] {_DF}", "real[d]")),
    _family("F", "F", "F(?=-distr)", "positive",
        ("", "F(df1={0}, df2={1})", f"{_DF} {_DF}")),
    _family("Laplace", "laplace lap", "laplace", "real",
        ("scale", "Laplace(loc={0}, scale={1})", f"{_MEAN} {_SCALE}"),
        ("rate", "Laplace(loc={0}, scale=1/{1})", f"{_MEAN} {_RATE}")),
    _family("Cauchy", "cauchy", "cauchy", "real",
        ("scale", "StudentT(df=1, loc={0}, scale={1})", f"{_MEAN} {_SCALE}"),
        ("squared scale", "StudentT(df=1, loc={0}, scale=sqrt({1}))", f"{_MEAN} {_VARIANCE}")),
    _family("Pareto", "pareto", "pareto", "interval({1},inf)",
        ("shape first", "Pareto(shape={0}, scale={1})", f"{_SHAPE} {_SCALE}"),
        ("scale first", "Pareto(shape={1}, scale={0})", f"{_SCALE} {_SHAPE}", "interval({0},inf)"),
        ("Lomax", "Lomax(shape={0}, scale={1})", f"{_SHAPE} {_SCALE}", "positive")),
    _family("Weibull", "weibull weib", "weibull", "positive",
        ("shape first", "Weibull(shape={0}, scale={1})", f"{_SHAPE} {_SCALE}"),
        ("scale first", "Weibull(shape={1}, scale={0})", f"{_SCALE} {_SHAPE}"),
        ("rate", "Weibull(shape={0}, scale=1/{1})", f"{_SHAPE} {_RATE}"),
        ("rate first", "Weibull(shape={1}, scale=1/{0})", f"{_RATE} {_SHAPE}"),
        ("rate of the power", "Weibull(shape={0}, scale={1}^(-1/{0}))", f"{_SHAPE} {_RATE}"),
        ("scale of the power", "Weibull(shape={0}, scale={1}^(1/{0}))", f"{_SHAPE} {_SCALE}")),
    _family("Rayleigh", "rayleigh", "rayleigh", "positive",
        ("scale", "Rayleigh(scale={0})", _SD),
        ("squared scale", "Rayleigh(scale=sqrt({0}))", _VARIANCE)),
    _family("Wald", "wald invgauss inversegaussian", "wald|inverse[- ]gaussian", "positive",
        ("mean and shape", "InverseGaussian(mean={0}, shape={1})", f"mean:positive {_SHAPE}",
            "", "", "{1}/(2*{0}^2)"),
        ("drift and threshold", "InverseGaussian(mean={1}/{0}, shape={1}^2)", "rate:positive threshold:positive",
            "", "", "{0}^2/2")),
    _family("ex-Gaussian", "exgaussian exgauss emg", "ex-?gaussian", "real",
        ("rate", _EX_GAUSSIAN.format(r="{2}"), f"{_MEAN} {_SD} {_RATE}", "", "", "{2}"),
        ("scale", _EX_GAUSSIAN.format(r="(1/{2})"), f"{_MEAN} {_SD} scale/mean:positive", "", "", "1/{2}")),
    _family("von Mises", "vm vonmises", "von mises", "angle",
        ("", "VonMises(loc={0}, concentration={1})", "mean/location:angle concentration/precision:positive")),
    _family("Bernoulli", "bern ber bernoulli", "bernoulli", "binary",
        ("", "Bernoulli(p={0})", "probability/mean:probability")),
    _family("binomial", "bin binom binomial B calB", "binomial", _COUNTS,
        ("", "Binomial(trials={0}, p={1})", f"{_TRIALS} {_P}"),
        ("", "Binomial(trials={1}, p={0})", f"{_P} {_TRIALS}", "integers(0,{1})")),
    _family("beta-binomial", "betbin betabin betabinom betabinomial bb", "beta-binomial", _COUNTS,
        ("", "BetaBinomial(trials={0}, alpha={1}, beta={2})", f"{_TRIALS} {_SHAPES}"),
        ("", "BetaBinomial(trials={2}, alpha={0}, beta={1})", f"{_SHAPES} {_TRIALS}", "integers(0,{2})")),
    _family("Poisson", "poiss pois poi po poisson", "poisson", "count",
        ("", "Poisson(rate={0})", "rate/mean:positive")),
    _family("geometric", "geo geom geometric", "geometric", "count",
        ("failures", "Geometric(p={0})", _P),
        ("trials", "ShiftedGeometric(p={0})", _P, "positive_count"),
        ("successes", "Geometric(p=1 - {0})", "failure:probability")),
    _family("negative binomial", "nb negbin nbin negbinom negativebinomial", "negative[- ]binomial", "count",
        ("failures", "NegativeBinomial(successes={0}, p={1})", f"successes:positive {_P}"),
        ("successes", "NegativeBinomial(successes={0}, p=1 - {1})", f"failures:positive {_P}"),
        ("trials", "Density(choose(k_own - 1, {0} - 1)*{1}^{0}*(1 - {1})^(k_own - {0}), k_own in integers({0}, inf))",
            f"successes:positive_count {_P}", "integers({0},inf)"),
        ("shape and rate", "NegativeBinomial(successes={0}, p={1}/({1} + 1))", f"{_SHAPE} {_RATE}"),
        ("mean and dispersion", "NegativeBinomial(successes={1}, p={1}/({0} + {1}))",
            "mean:positive dispersion:positive"),
        ("mean and overdispersion", "NegativeBinomial(successes=1/{1}, p=1/(1 + {0}*{1}))",
            "mean:positive dispersion:positive")),
    _family("categorical", "cat categorical", "categorical", "count[d]",
        ("", "Multinomial(trials=1, p={0})", _SIMPLEX)),
    _family("multinomial", "mult multi multinomial", "multinomial", "count[d]",
        ("", "Multinomial(trials={0}, p={1})", f"{_TRIALS} {_SIMPLEX}")),
    _family("Dirichlet", "dir dirichlet", "dirichlet", "simplex[d]",
        ("", "Dirichlet(alpha={0})", _ALPHAS)),
    _family("Wishart", "W calW wish wishart wi", "wishart", "spd[d,d]",
        ("scale", "Wishart(df={0}, scale={1})", f"{_DF} {_MATRIX}", "", _WISHART_DF),
        ("scale", "Wishart(df={1}, scale={0})", f"{_MATRIX} {_DF}", "", "{1} > {d} - 1"),
        ("inverse scale", "Wishart(df={0}, inverse_scale={1})", f"{_DF} rate:spd[d,d]", "", _WISHART_DF),
        ("inverse scale", "Wishart(df={1}, inverse_scale={0})", f"rate:spd[d,d] {_DF}", "", "{1} > {d} - 1")),
    _family("inverse Wishart", "iw invwishart inversewishart invw invcalw", "inverse[- ]wishart", "spd[d,d]",
        ("scale", "InverseWishart(df={0}, scale={1})", f"{_DF} {_MATRIX}", "", _WISHART_DF),
        ("scale", "InverseWishart(df={1}, scale={0})", f"{_MATRIX} {_DF}", "", "{1} > {d} - 1"),
        ("inverse scale", "InverseWishart(df={0}, inverse_scale={1})", f"{_DF} rate:spd[d,d]", "", _WISHART_DF),
        ("inverse scale", "InverseWishart(df={1}, inverse_scale={0})", f"rate:spd[d,d] {_DF}", "", "{1} > {d} - 1")),
    _family("normal-gamma", "ng normalgamma", "normal[-– ]gamma", "real positive",
        ("precision", f"NormalGamma(mean={{0}}, {_PAIR}, rate={{3}})",
            f"{_MEAN} precision:positive {_SHAPE} {_RATE}"),
        ("precision", f"MultivariateNormalGamma(mean={{0}}, {_PAIR}, rate={{3}})",
            f"{_MEANS} precision:spd[d,d] {_SHAPE} {_RATE}", "real[d] positive"),
        ("variance", "NormalGamma(mean={0}, kappa=1/{1}, shape={2}, rate={3})",
            f"{_MEAN} spread:positive {_SHAPE} {_RATE}"),
        ("variance", "MultivariateNormalGamma(mean={0}, inverse_kappa={1}, shape={2}, rate={3})",
            f"{_MEANS} spread:spd[d,d] {_SHAPE} {_RATE}", "real[d] positive")),
    _family("normal-Wishart", "nw normalwishart", "normal[-– ]wishart", "real[d,e] spd[e,e]"),
    _family("normal-inverse-gamma", "nig normalinversegamma", "normal[-– ]inverse[-– ]gamma", "real positive",
        ("precision", f"NormalInverseGamma(mean={{0}}, {_PAIR}, scale={{3}})",
            f"{_MEAN} precision:positive {_SHAPE} {_SCALE}"),
        ("variance", "NormalInverseGamma(mean={0}, kappa=1/{1}, shape={2}, scale={3})",
            f"{_MEAN} spread:positive {_SHAPE} {_SCALE}")),
)
# fmt: on

BY_NAME = {family.name: family for family in FAMILIES}
_BY_SPELLING = {spelt: family for family in FAMILIES for spelt in family.spellings.split()}
_LONGEST_FIRST = sorted(FAMILIES, key=lambda family: -len(family.name))
_IN_PROSE = re.compile(
    r"\b(?:"
    + "|".join(f"({family.prose})" for family in _LONGEST_FIRST)
    + r")(?:ly|s)?\b(?! (?:function|coeff|theorem))",
    re.IGNORECASE,
)
_ALSO_FUNCTIONS = {
    *(("letter", text) for text in ("Gamma", "B", "F", "U", "W")),
    *(("word", text) for text in ("exp", "ln", "norm", "beta")),
}


class Notation(NamedTuple):
    """A distribution as it is printed, or its density at `point`."""

    family: Family
    arguments: tuple[Printed, ...]
    point: tuple[Printed, ...] = ()
    length: int = 2  # of the factors that it takes up
    dimension: Printed | None = None


def family_spelt(word: str) -> Family | None:
    return _BY_SPELLING.get(re.sub("[^a-z]", "", word.lower())) or _BY_SPELLING.get(word)


def families_named(words: str) -> list[Family]:
    return [_LONGEST_FIRST[(found.lastindex or 1) - 1] for found in _IN_PROSE.finditer(words)]


def without_family_names(words: str) -> str:
    return _IN_PROSE.sub(" ", words)


def notation(factors: tuple[Printed, ...], *, is_law: bool) -> Notation | None:
    """The distribution that some factors start with. `is_law`: nothing else can stand here, as after a ~ sign."""
    head, length = factors[0], 1
    prefix = ""
    if head.kind == "word" and head.text in ("ln", "log") and is_law and len(factors) > 2:
        prefix, head, length = head.text, factors[1], 2
    power = head.args[1] if head.kind == "sup" else None
    head = head.args[0] if power else head
    script = head.args[1].bare if head.kind == "sub" else None
    head = head.args[0] if script else head
    if head.kind not in ("letter", "word") or power not in (None, TWO, MINUS_ONE):
        return None
    spelt = "chisq" if (head.text, power) == ("chi", TWO) else ("inv" if power else prefix) + spelling(head)
    family = family_spelt(spelt) if head.kind == "word" or spelt != head.text else _letter_family(spelt)
    call = applied(head, factors[length]) if len(factors) > length and is_arguments(factors[length]) else None
    if family is None or not (call or script):
        return None
    point, arguments = (call.own, call.given) if call and call.given else ((), call.own if call else ())
    if not is_law and ((head.kind, head.text) in _ALSO_FUNCTIONS or not point):
        return None
    in_script = script is not None and family.starts_with_df
    arguments = (*script.entries(), *arguments) if script and in_script else arguments
    return Notation(family, arguments, point, length + bool(call), None if in_script else script)


def _letter_family(text: str) -> Family | None:
    """A Greek β or γ is a parameter, although the words beta and gamma are families."""
    return _BY_SPELLING.get(text) if len(text) == 1 or not text.islower() else None


def law_notation(printed: Printed) -> Notation | None:
    found = notation(printed.factors, is_law=True)
    return found if found and found.length == len(printed.factors) else None


def unmistakable_law(printed: Printed) -> Notation | None:
    """A distribution where a number could stand as well. There exp(x), N(a) and Γ(a, b) are numbers."""
    head = printed.factors[0].core
    is_plain_letter = head.kind == "letter" and not head.text.startswith(("cal", "chi"))
    return None if is_plain_letter or (head.kind, head.text) in _ALSO_FUNCTIONS else law_notation(printed)
