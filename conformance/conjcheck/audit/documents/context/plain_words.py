"""The English words that do not change what an equation claims.

No list could hold every phrase that does change it: "by Stirling", "for rare events", "with a flat prior". So the list
is of the harmless words, and any other in such a phrase is a reason not to refute a step. A word belongs here only if a
sentence that uses it still asserts its equation exactly, about the model as it was stated.
"""

import re

from conjcheck.audit.documents.context.families import without_family_names
from conjcheck.audit.documents.printed.alphabet import words

_GRAMMAR = """
    about above according accordingly across actually additionally after afterwards again against ago all along
    already also altogether always among and any anything are around back became because become been before began
    begin behind being below beside besides between both but came can certainly come consequently could did does
    doing done down due during each earlier either else enough ergo especially etc even eventually ever every
    everything few finally first five for former four fourth from further furthermore gave get give given goes going
    gone got had has have hence her here his how however hundred indeed inside into its itself just last later
    latter let like likewise made make many may meanwhile more moreover most much must namely next nothing now off
    often once one ones only onto our ours out outside over own per perhaps quite really respectively said same
    second several shall she should similar similarly since six some something sometimes soon still such ten than
    that the their them themselves then there thereby therefore these they thing third this those three through
    throughout thus together too took toward towards twice two under until upon very via viz was way well were what
    whatever when whence where whereas whereby which while who whole whose why will with within would yes yet you
    your
"""
_EXPOSITION = """
    able accord achieve add addition admit agree aim algebra algebraic allow amount analogous analyse analysis
    analytic analytical analyze answer appear appendix application apply approach argue argument arise arithmetic
    arrive ask assume attain available background base basic beautiful benefit bit book bottom brief bring brought
    build built calculate calculation calculus call cancel cancellation care careful carry case change chapter
    characterise characterize check choice cite claim class classic classical clean cleanly clear close code
    collapse collect combination combine comment common compact compare comparison complete computation compute
    conclude conclusion confirm consequence consider consist constitute construct contain continue contribute
    contribution convenience convenient convert corollary correct correspond course cover crucial decrease deduce
    define definition demonstrate denote depend derivation derive describe desire detail determine develop
    difference direct discuss discussion display draw drawn easily easy effect effort elegant elementary emerge
    employ end ensure entail enter entire eqn eqs equation equivalent essential establish evaluate evaluation
    evident exact examine example exercise exhibit exist expand expansion explain explicit exploit express
    expression fact factorisation factorise factorization factorize fall familiar famous fig figure final finally
    find finish fix focus follow form formal formula formulae fortunately forward found fulfil full fundamental gain
    gather general good govern great group grow hand handy happen held help hold home homework idea identify
    identity illustrate immediate implement imply important include increase insert insight interest interpret
    interpretation introduce introduction intuition intuitive invoke involve isolate job keep key kind knew know
    known lead learn leave lecture led left lemma line list little long look main manipulate manipulation
    mathematical matter meaning mention merge method moment move multiply name natural neat necessary need nice
    notation note notice obey obtain obvious offer order overview page paper part particular patience perform piece
    place play plug possess possible precise present previous problem procedure proceed produce proof property
    proposition prove proven provide pull purpose quantity question quick reach read ready rearrange rearrangement
    reason recall recap receive recognise recognize record recover reduce refer reference reflect regroup relate
    relation relationship remain remark remember repeat repeatedly report represent representation resolve respect
    rest result return reveal review rewrite rewriting rewritten right routine rule run satisfy saw say section see
    seen separate serve setup short show shown side simple simplest simplification simplify simply solution specify
    split stand start state statement stay step straight straightforward strategy study substitute substitution
    subtract summarise summarize summary supply suppose table take taken task tedious tell term text textbook
    theorem theory think tidy today tool top treat trick trivial true turn understand understood usage use useful
    usual vanish verify version view want week word work worth write written wrote yield
"""
_MATHEMATICS = """
    absolute accuracy alpha angle anti antiderivative area average axis bar bayes bayesian belief bessel best beta
    bias bilinear binomial bit bivariate block bookkeeping bound bracket category cdf central chain chance chebyshev
    cholesky closed coefficient column complexity component compromise concentration conditional conjugacy conjugate
    constant continuous convolution coordinate correlation count covariance covariate credible criterion cross cube
    cumulant cumulative curve data dataset definite degree denominator density derivative design determinant
    deviation differentiable differential differentiate differentiation digamma dimension dimensional discrete
    distance distribute distribution divergence divide division eigenvalue element entropy entry equal equality
    error estimate estimation estimator euler event evidence excess expect expectation exponent exponential
    exponentiate extra factor factorial failure family finite fisher fraction freedom frequency fubini function
    future gamma generate generative gradient hazard height hessian high hypergeometric hyperparameter identical iid
    incomplete indefinite independence independent index indicator indices induction inequality inference infinite
    infinity information integer integral integrand integrate integration interval invariance inverse inversion
    invert invertible jacobian jensen joint kernel kronecker kullback kurtosis law leibler leibniz length level
    likelihood limit linear linearity location log logarithm logarithmic logarithmise logarithmize loss low lower
    map marginal marginalisation marginalise marginalization marginalize markov mass matrices matrix maximise
    maximize maximum mean measure median memoryless memorylessness mgf minimise minimize minimum minus mle mode
    model moment monotone monotonic morrison multinomial multiple multiplication multivariate mutual nat negative
    new noise non normalisation normalise normaliser normalization normalize normalizer number numerator observation
    observe odds operator origin outcome pair parameter parameterisation parameterise parameterization parameterize
    parametrisation parametrise parametrization parametrize partial partition pdf peak plus pmf point polynomial
    positive posterior posteriori powers precision predict prediction predictive prior probability product
    proportion proportional proportionality pseudo quadratic quantile random range rate ratio raw real reciprocal
    recurrence recursion regression relative risk root row sample scalar scale schur score sequence series set
    shannon shape sherman shrink shrinkage sign single size skew skewness space spread square standard statistic
    statistical strict success sufficient sum summation support survival symmetry tail telescope time total tower
    trace transform transformation transpose trial uncertainty unconditional unconscious univariate unknown update
    upper value variable variance variate vector vectorise vectorization vectorize weight wise woodbury
"""
_THINGS_COUNTED = """
    arm arrival batch calls claim click coin conversion cost customer defect defective device die experiment flip
    head individual item life lifetime machine measurement patient people period person population respondent
    response sensor student subject survey test toss treatment unit user visit visitor wait
"""
_PLAIN = words(_GRAMMAR + _EXPOSITION + _MATHEMATICS + _THINGS_COUNTED)

# Each ending, with what the word may have ended in without it.
_ENDINGS = {"s": ("",), "es": ("",), "ies": ("y",), "ied": ("y",), "ly": ("", "le"), "ally": ("",)}
_ENDINGS |= dict.fromkeys(("ed", "ing", "er", "est"), ("", "e"))
_WORD = re.compile(r"[^\W\d_]{3,}")  # shorter ones are grammar or symbols
# Commands, references and attributes.
_MARKUP = re.compile(r"\\[A-Za-z]+(?:\{[^{}]*\})*|(?:@|\b(?:eq|sec|fig|thm):)[\w:-]+|\{[^{}]*\}")

_LINK = (
    r"(?:by|for|with|without|in|under|after|before|if|when|once|as|at|to|on|from|using|via|given|since|because|near)"
)
_CLAUSE_START = r"(?:^|[,;:|]|\b(?:and|but|so|then|thus|hence|now)\b)\W*"
_QUANTITY = (
    r"(?:prior|posterior|predictive|likelihood|evidence|model|distribution|density|variable|mean|variance|moment"
    r"|estimate|estimator|formula|update|version|case|method|rule|scale|entropy|divergence|information)s?"
)
# The places in a sentence where words can qualify its formula.
_PHRASES_BEFORE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_CLAUSE_START}(?:{_LINK}|\w+(?<!th)ing)\b[^,:]*",  # "For rare events," and "Treating it as fixed,"
        r"[^,;:]* (?:gives?|yields?|leads? to|implies|means|takes|suggests|requires|has|uses)\b",  # "Welch gives"
        rf"[\w'-]+ {_QUANTITY}\b",  # "the tempered posterior"
        r"^.*\|.*",  # the labels of a table
    )
]
# "to one digit", and "be noncentral"
_PHRASE_AFTER = re.compile(rf"\W*(?:{_LINK}|where|which|whose|provided|be|is|are)\b[^,;]*", re.IGNORECASE)


def _stems(word: str) -> set[str]:
    found = {word}
    for ending, earlier in _ENDINGS.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            found |= {stem + own for own in earlier}
            found |= {stem[:-1]} if stem[-1:] == stem[-2:-1] else set()  # as in "plugging"
    return found


def unfamiliar_words(prose: str) -> list[str]:
    """In lower case and in order. The names of distributions are left to the rules that know them."""
    found = _WORD.findall(without_family_names(_MARKUP.sub(" ", prose)).lower())
    return [word for word in found if _PLAIN.isdisjoint(_stems(word))]


def qualifying_words(before: str, after: str) -> list[str]:
    """The unfamiliar words around a formula that stand where they can qualify it.

    A sentence that is mostly unfamiliar may be in another language, and all of it counts.
    """
    prose = f"{before} {after}"
    unfamiliar = unfamiliar_words(prose)
    if 2 * len(unfamiliar) > len(_WORD.findall(_MARKUP.sub(" ", prose))):
        return unfamiliar
    phrases = [found[0] for pattern in _PHRASES_BEFORE for found in pattern.finditer(before)]
    return [word for phrase in phrases for word in unfamiliar_words(phrase)] + trailing_words(after)


def trailing_words(after: str) -> list[str]:
    """The unfamiliar words of a phrase that follows a formula and may qualify it."""
    phrase = _PHRASE_AFTER.match(after)
    return unfamiliar_words(phrase[0]) if phrase else []
