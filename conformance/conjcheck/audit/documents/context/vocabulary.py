"""The names that mean something before a document defines them."""

import re

from conjcheck.audit.documents.context.families import family_spelt
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.printed.alphabet import table, words
from conjcheck.audit.documents.printed.patterns import application, is_arguments, variable_name
from conjcheck.audit.documents.printed.tree import Printed, spelling, symbol_name

# Each by its name in the claim language. Words are looked up in lower case.
FUNCTIONS = table(
    **{name: name for name in words("exp sin cos tan sinh cosh tanh erf erfc erfinv logit min max abs sqrt")},
    **{name: name for name in words("det vec diag digamma trigamma")},
    log="log ln",
    atan="arctan atan",
    asin="arcsin",
    acos="arccos",
    sign="sign sgn",
    logistic="expit sigmoid logistic",
    trace="tr trace",
    etr="etr",
    beta="beta",
)
LETTER_FUNCTIONS = table(
    gamma="Gamma", digamma="psi Psi", beta="B", normal_cdf="Phi", normal_pdf="phi varphi", indicator="bb1 bbI"
)
QUANTITIES = table(
    E="bbE mean exp_value",
    Var="var variance bbV",
    Cov="cov",
    Corr="corr cor",
    sd="sd std",
    skewness="skew skewness",
    kurtosis="kurt kurtosis",
    median="median med",
    mode="mode",
    kl="kl dkl",
    P="pr prob bbP",
    log_evidence="lme",
)
LETTER_QUANTITIES = table(E="E", Var="V", entropy="H h bbH", information="I", kl="D")
DENSITY_LETTERS = ("p", "f", "P", "pi", "q")
CURVES = table(cdf="F", sf="S", quantile="Q", mgf="M", pgf="G")  # functions of a distribution, as F_X is
BAYES_FACTORS = ("BF", "LBF")
_ESTIMATE = re.compile(r"(\w+?)_(?:hat_)?(MAP|MLE?)(?:_hat)?")
_GOES_WITH = {
    **dict.fromkeys(("psi", "Psi"), "gamma|beta|dirichlet|wishart|chi"),
    **dict.fromkeys(("phi", "varphi"), "standard normal"),
    "Phi": "normal|gauss|probit",
    "B": "beta",
    "I": "bessel|von mises|beta",
}
_ALSO_MEANS = dict.fromkeys(("psi", "Psi"), "^(?!.*digamma).*(partition|cumulant)")
_BIG_SIGNS = ("sum", "prod", "int", "partial")
_OPERATOR_LETTERS = (*LETTER_FUNCTIONS, *LETTER_QUANTITIES, *DENSITY_LETTERS, *CURVES, *QUANTITIES)


def word_key(head: Printed) -> str:
    return spelling(head).lower() if head.kind == "word" else head.text


def estimate_of(symbol: Printed, scope: Scope) -> tuple[str, str] | None:
    """The unknown and the method, for the θ with a hat and the subscript MAP or ML."""
    found = _ESTIMATE.fullmatch(symbol_name(symbol))
    return (found[1], found[2][:3].rstrip("E")) if found and scope.laws else None


def is_usual_function(key: str, scope: Scope) -> bool:
    """Whether a letter such as Φ or ψ is the special function. It is if the text has words that go with it."""
    families = " ".join(law.notation.family.name for law in scope.laws if law.notation)
    if key in _ALSO_MEANS and re.search(_ALSO_MEANS[key], scope.section_words, re.IGNORECASE):
        return False
    return bool(re.search(_GOES_WITH.get(key, ""), f"{scope.section_words} {families}", re.IGNORECASE))


def has_own_meaning(symbol: Printed, scope: Scope, *, applied: bool) -> bool:
    """Whether an equation for this name says something, and does not define it."""
    core, key = symbol.core, word_key(symbol.core)
    if core.kind == "word":
        return (applied and not is_unknown_word(core)) or core.text in BAYES_FACTORS
    if not applied:
        return estimate_of(symbol, scope) is not None
    if key in (*LETTER_FUNCTIONS, *QUANTITIES, "calN"):
        return is_usual_function(key, scope) and key not in ("phi", "varphi")
    has_label = symbol.kind == "sub" and symbol.args[1].kind == "word" and symbol.args[1].text != "KL"
    if has_label or key not in _OPERATOR_LETTERS or scope.defined(variable_name(symbol), function=True):
        return False
    return key == "E" or any(map(scope.in_section, scope.laws)) or (symbol.kind == "sub" and bool(scope.laws))


def is_unknown_word(head: Printed) -> bool:
    return word_key(head) not in (*FUNCTIONS, *QUANTITIES) and family_spelt(head.text) is None


def is_one_quantity(printed: Printed) -> bool:
    """Whether it is just an expectation, a divergence or the like."""
    call = application(printed)
    is_average = (printed.args[0] if printed.kind == "sub" else printed).text == "<>"
    return is_average or bool(call and word_key(call.head.core) in (*QUANTITIES, "E"))


def has_operator(printed: Printed) -> bool:
    """Whether a side has something to be worked out: an integral, a sum, a moment or a special function."""
    for part in printed.walk():
        if part.is_sign(*_BIG_SIGNS) or part.kind in ("binom", "factorial") or part.text in ("<>", "lim"):
            return True
        if part.kind == "frac" and part.args[1].factors[0].text == "d" and part.args[0].factors[0].core.text == "d":
            return True
        for head, after in zip(part.factors, part.factors[1:], strict=False):
            key = word_key(head.core)
            is_quantity = key in (*_OPERATOR_LETTERS, "erf", "det", "tr") and (key != "p" or after.bare.kind != "sum")
            if is_quantity and (is_arguments(after) or (after.args and is_arguments(after.args[0]))):
                return True
    return False
