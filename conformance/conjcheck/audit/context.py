"""The context in which one claim is judged: its seed, the digits asked and the work it may take."""

from dataclasses import dataclass

from conjref.errors import NotCertified
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.work import Meter


class Invalid(NoValue):
    """There is no distribution with these parameters."""


class NotUnique(NoValue):
    """No one value is the right one, as for the mode of a flat density or a mean given an impossible event.

    So no formula is refuted there.
    """


class PastLimit(NotCertified):
    """A size is too large at this point. Another point may do."""


@dataclass(frozen=True)
class Context:
    """Each claim has its own, which the search is given."""

    seed: int
    digits: int  # to which two sides must agree
    meter: Meter
