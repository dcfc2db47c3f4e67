"""The English words that show how a formula is meant. Most of them only ever keep a step from being refuted."""

import re


def _words(*choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(choices)})", re.IGNORECASE)


# After one of these, an equation is taken for granted or is to be solved.
SUPPOSING = _words(
    r"(?:if|iff|when|whenever|unless|provided|let|letting|sets?|setting|put|putting|take|choose|choosing|fix)\b",
    r"suppos|assum|requir|solv|solution|equat(?:e|ing)|impos|constrain|condition\b|satisf|root\b|roots\b|hypothes",
    r"(?:such|so) that\W*$|\b(?:for|at|under|given|case|consider|where|with)\W*$|subject to|match|defin(?:e|ing)\b",
)
# These end a supposition, and start what follows from it.
CONCLUDING = _words(r"(?:then|thus|hence|therefore)\b")
DEFINING = _words(r"defined (?:as|by|to be)\b")
IDENTITY = _words(r"identity\b|for (?:all|any|every)\b|expand|simplif|factori[sz]|completing the square|always")
NOT_EXACT = _words(
    r"approximat|asymptotic|roughly|large\b|small\b|in the limit|limiting|tends|converges|leading order|first order",
    r"up to\b|ignor|neglect|dropp|omit|taylor|unnormali[sz]ed",
)
NOT_ASSERTED = _words(
    r"(?:not|never|false|whether|otherwise|else|would|might|instead|cannot|except)\b|\w+n't\b",
    r"wrong|incorrect|mistak|erroneous|fallac|tempting|naive|contradict|disprove|misprint|typo",
)
# After one of these, the symbols of a block may stand for a special case.
SPECIAL_CASE = _words(
    r"without loss|w\.?l\.?o\.?g|special case|standardi[sz]ed|standard (?!deviation|error)|for simplicity",
    r"(?:zero|unit)[ -](?:mean|variance)|cent(?:e?red|ering)|truncat|censor|reparam|orthonormal|fair\b|symmetric case",
)
INDEPENDENT = _words(r"independent|ind\b|i\.?i\.?d\b|random sample")
DEPENDENT = _words(r"dependent|correlated|not (?:necessarily )?independent|jointly")
SEVERAL_DIMENSIONS = _words(r"multivariate|bivariate|vector|matri[xc]")
BITS, NATS = _words(r"bits\b"), _words(r"nats\b")
DISCRETE_UNIFORM = _words(r"discrete(?:ly)? uniform|uniform(?:ly)? (?:on|over) the integers")
CONTINUOUS_UNIFORM = _words(r"continuous(?:ly)? uniform")
EXCESS = _words(r"excess")
DENSITY = _words(r"density|densities|pdf\b|pmf\b|mass function")
