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
    r"stirling|delta method|laplace'?s? (?:method|approx)|rule of thumb|heuristic|lineari[sz]|to second order",
    r"modulo|discard|suppress|absorb|apart from|irrelevant|the kernel (?:of .{0,40})?is\b",
    r"estimate of the|plug-in|we (?:minimi|maximi)[sz]e|on average",
)
NOT_ASSERTED = _words(
    r"(?:not|never|false|whether|otherwise|else|would|might|instead|cannot|except)\b|\w+n't\b",
    r"wrong|incorrect|mistak|erroneous|fallac|tempting|naive|contradict|disprove|misprint|typo",
    r"rather than|unlike\b|believ|conjectur|(?:may|could) (?:think|expect|hope|guess)|seems",
)
# A sentence that takes back the one before it.
DISOWNING = re.compile(
    r"\W*(?:this|that|it|these|both|but|however|unfortunately)\b.{0,60}"
    r"\b(?:wrong|an error|incorrect|mistake|false|typo|misprint|approximat|not (?:true|correct|right|exact)|only"
    r"|impossible|absurd|contradict)",
    re.IGNORECASE,
)
# Under such a heading, an equation need not be true.
DOUBTFUL_HEADING = _words(r"exercise|quiz|true or false|mistake|pitfall|misconception|errat|approximat|asymptotic")
# A sentence that turns to another setting.
TURNING = _words(
    r"(?:now|instead|alternatively|henceforth|from here)\b|switch|replac|modif|variant|extend|shift|rescal"
)
# The words before a variable that is given a new meaning.
CHANGING = _words(r"(?:now (?:for|consider|take)|if we|after|redefin\w*|re-?us\w*|rescal\w*|replac\w*)\b[^,⟦]*$")
# A sentence that rests on the one before it.
FOLLOWING = _words(r"(?:then|thus|hence|therefore|so|here|there|consequently|this|that case)\b")
# A sentence that is about one case or form among several.
ONE_FORM = re.compile(
    r"\b(?:in|for|under|with) (?:the|an?) (?!general|closed|matrix|present|above|same|following)"
    r"[\w -]{1,30} (?:case|form|version|convention|paramet\w+ation)\b",
    re.IGNORECASE,
)
# What a variable stands for, after its distribution.
DESCRIBING = re.compile(r",? (?:be|is|are|for|denotes?|counts?|represents?|models?|records?) (?:the|an?|how) [^,⟦]*")
# Plain words that can still qualify a distribution.
QUALIFYING = _words(r"proportional|sums? to|arguments|equal|scaled|median|mode\b|interval|(?<!prior )on ⟦")
CONSTANTS_LEFT_OUT = _words(r"(?:up to|ignor|dropp?|omit|suppress|discard|absorb|modulo)[^⟦]{0,40}\bconstant")
# What words alone can say of a vector or matrix, which algebra may then use.
STRUCTURE = _words(
    r"orthogonal|orthonormal|idempotent|projection|diagonal|triangular|symmetric|commut|residual|unit (?:length|norm)",
    r"(?:are|is|be|been) normali[sz]ed|(?:sums?|summing|adds?|adding)(?: up)? to\b|binary|indicator|zero or one",
    r"demeaned|cent(?:e?red)|standardi[sz]ed|(?:zero|unit)[ -]mean|mean zero",
)
# A text that may give a normal distribution by something other than its variance.
OTHER_SPREAD = _words(
    r"bugs\b|winbugs|jags\b|inla\b",
    r"(?:paramet(?:e?ri[sz])|second (?:argument|parameter)|convention)[^⟦]{0,60}(?:precision|standard deviation)",
    r"(?:precision|standard deviation)[^⟦]{0,30}(?:paramet(?:e?ri[sz])|second (?:argument|parameter)|convention)",
)
# After one of these, the symbols of a block may stand for a special case.
SPECIAL_CASE = _words(
    r"without loss|w\.?l\.?o\.?g|special case|standardi[sz]ed|standard (?!deviation|error)|for simplicity",
    r"(?:zero|unit)[ -](?:mean|variance)|cent(?:e?red|ering)|truncat|censor|reparam|orthonormal|fair\b|symmetric case",
    r"they are equal|restricted|constrained|inflated|shifted|folded|complex\b|(?:takes?|taking) (?:the )?values ⟦",
)
INDEPENDENT = _words(r"independent|ind\b|i\.?i\.?d\b|random sample")
DEPENDENT = _words(r"dependent|correlated|not (?:necessarily )?independent|jointly")
SEVERAL_DIMENSIONS = _words(r"multivariate|bivariate|vector|matri[xc]")
BITS, NATS = _words(r"bits\b"), _words(r"nats\b")
DISCRETE_UNIFORM = _words(r"discrete(?:ly)? uniform|uniform(?:ly)? (?:on|over) the integers")
CONTINUOUS_UNIFORM = _words(r"continuous(?:ly)? uniform")
EXCESS = _words(r"excess")
DENSITY = _words(r"density|densities|pdf\b|pmf\b|mass function")
CURVES = {
    "cdf": _words(r"distribution function|cdf|cumulative"),
    "sf": _words(r"survival"),
    "quantile": _words(r"quantile|inverse"),
    "mgf": _words(r"mgf|generating"),
    "pgf": _words(r"pgf|generating"),
}
# Other functions that are printed with the same letters.
OTHER_CURVE = _words(
    r"characteristic|(?:laplace|fourier|mellin)[ -]transform|complementary|cumulant|q-function|the tail\b"
)
# What makes a number an estimate.
SIMULATION = _words(r"sampler|simulat|draws\b|monte carlo|mcmc|empirical|output")
# A condition that is stated in words, or by a name such as H_0.
CONDITIONING = _words(r"given (?!by|as|in|that ⟦|⟦)\w+|condition(?:al|ed|ing) on|under ⟦")
CHOICES = _words(r"which (?:of the following|(?:one )?is (?:right|true|correct))")
