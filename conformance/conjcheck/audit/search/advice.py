"""What to try next when a claim is undecided, by the kind of obstacle."""

from conjcheck.audit.search.comparison import Tie
from conjref.errors import Imprecise
from conjref.reduction.terms import Irreducible
from conjref.symbolic.numbers import NoValue, Opaque
from conjref.symbolic.work import TooMuchWork

DIVERGENCE = 'Assume what makes it finite, as in assume = ["a > 1"], or state the claim for a finite range'
NO_POINT = "Check that the assumptions agree, and move a bound on one symbol into its set in for_all"
NO_VALUE = "Check each symbol's set, and assume what the formula needs to have a value"
_GENERAL = "Narrow the symbols' sets, or state the claim over a finite range or after a change of variable"
_BY_OBSTACLE: list[tuple[type[Exception], str]] = [
    (TooMuchWork, 'Keep to small sizes and moderate values, as in assume = ["d <= 2", "n <= 5"]'),
    (Irreducible, 'Do one of the integrals by hand, or keep to fewer dimensions with assume = ["d <= 2"]'),
    (Opaque, "Write that part out in elementary functions, or give its variable a finite range of whole numbers"),
    (Tie, "Write <= or >= if the sides may be equal, or move their common terms out of the claim"),
    (Imprecise, "Ask for more digits, or rearrange the claim so that no side is a difference of nearly equal terms"),
    (NoValue, NO_VALUE),
]


def advice_for(error: Exception) -> str:
    return next((advice for kind, advice in _BY_OBSTACLE if isinstance(error, kind)), _GENERAL)
