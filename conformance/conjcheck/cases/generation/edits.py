"""Changes that turn drawn inputs into special ones. One that does not apply to a subject raises InputError."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from conjcheck.cases.generation.points import Landscape, at_edge
from conjref.arithmetic import exact, map_numbers, to_float
from conjref.domains import innermost
from conjref.errors import InputError
from conjref.model import Data, Integers, Interval, Pair, Simplex
from conjref.numerics.drawing import Source, draw


@dataclass
class Draft:
    """A subject's inputs as a caller would give them, to be changed in place with an arithmetic running."""

    subject: Any
    given: dict[str, Any]
    source: Source

    @property
    def member(self) -> Any:
        """The family's distribution, or the model's prior if it has one."""
        if self.given.keys().isdisjoint(("prior", "params")):
            return None
        return self.subject.prior(**self.given["prior"]) if "prior" in self.given else self.subject(**self.parameters)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.given["prior" if "prior" in self.given else "params"]

    @property
    def known(self) -> Pair:
        if "known" not in self.given:
            raise InputError("it has no data")
        return self.subject(**self.given["known"])

    @property
    def design(self) -> list[Any]:
        """The covariate whose rows are vectors."""
        for name in self.known.covariates():
            if name in self.given and np.size(self.given[name][0]) > 1:
                return self.given[name]
        raise InputError("it has no design")


def special(draft: Draft, value: float, which: slice) -> None:
    """Put parameters that are bounded below, and the entries of such vectors, at `value` above their bound."""
    member, slots = draft.member, []
    for name, given in draft.parameters.items():
        domain = innermost(member.domain_of(name))
        if isinstance(domain, Interval) and domain.low is not None and domain.high is None:
            slots += [(name, index) for index in np.ndindex(np.shape(given))]
    if not slots:
        raise InputError("it has no such parameter")
    for name, index in slots[which]:
        entry: Any = innermost(draft.member.domain_of(name))
        number = entry.low + exact(value)
        if index:
            draft.parameters[name][index] = number
        else:
            draft.parameters[name] = number


def halves(draft: Draft) -> None:
    """Put each parameter that has two bounds midway between them, and make probabilities 1/2, 1/4, 1/8 and so on."""
    for name, value in draft.parameters.items():
        domain = draft.member.domain_of(name)
        if isinstance(domain, Simplex):
            powers = [*range(1, len(value)), len(value) - 1]
            draft.parameters[name] = np.array([exact(2.0**-power) for power in powers], dtype=object)
        elif isinstance(domain, Interval | Integers) and None not in (domain.low, domain.high):
            middle = exact(domain.low + domain.high) / 2
            draft.parameters[name] = exact(int(middle.floor())) if domain.discrete else middle


def closed_end(draft: Draft, side: int) -> None:
    """Put a probability at 0 or 1, where its domain allows that."""
    for name, value in draft.parameters.items():
        domain = draft.member.domain_of(name)
        if isinstance(domain, Simplex) or (
            isinstance(domain, Interval) and (domain.closed_low if side < 0 else domain.closed_high)
        ):
            draft.parameters[name] = at_edge(domain, value, side)
            return
    raise InputError("it has no such parameter")


def without_defaults(draft: Draft) -> None:
    """Draw the known quantities that have a default too, such as the exposure of the predicted count."""
    names = [name for name, p in draft.known.parameters.items() if p.default is not None]
    if not names:
        raise InputError("it has no default")
    for name in names:
        draft.given["known"][name] = draw(draft.known.domain_of(name, prior=draft.member), draft.source, {})


def equal_observations(draft: Draft) -> None:
    draft.given["data"] = draft.given["data"][:1] * len(draft.given["data"])


def extreme_observations(draft: Draft, side: int) -> None:
    """Every count at one end of its range, or every real number zero."""
    outcomes, data = draft.known.outcomes(draft.member), draft.given["data"]
    if outcomes.discrete:
        draft.given["data"] = [at_edge(outcomes, x, side) for x in data]
    elif side < 0 and innermost(outcomes) == Interval():
        draft.given["data"] = [x * 0 for x in data]
    else:
        raise InputError("its observations have no such end")


def zero_weight(draft: Draft) -> None:
    """The largest observation gets it, since that is the one that a maximum would wrongly keep."""
    sizes = [np.sum(x) for x in draft.given["data"]]
    draft.given["weights"][sizes.index(max(sizes))] = 0


def uneven_weights(draft: Draft) -> None:
    draft.given["weights"] = [w * 2.0 ** draft.source.integer(-20, 20) for w in draft.given["weights"]]


def collinear(draft: Draft, gap: float = 0.0) -> None:
    """The design's last column becomes twice its first, but for `gap` times what it was."""
    for row in draft.design:
        row[-1] = exact(to_float(2 * row[0] + exact(gap) * row[-1]))


def wide(draft: Draft) -> None:
    if len(draft.design) >= len(draft.design[0]):
        raise InputError("its design is not wide")


def from_the_model(draft: Draft) -> None:
    """Observations that a parameter in the prior's bulk would give, so that residuals are small beside the data."""
    known, rows = draft.known, []
    if known.sequential:
        raise InputError("its observations are not independent")
    theta = Landscape(draft.member).bulk(draft.source)
    if not draft.member.support().contains(theta):
        raise InputError("its prior is too sharp for a float")
    covariates = {name: draft.given[name] for name in known.covariates() if name in draft.given}
    for at_row, _, _ in known.rows(Data(draft.given["data"], covariates=covariates)):
        rows.append(Landscape(at_row.observation(theta)).bulk(draft.source))
    draft.given["data"] = map_numbers(exact, rows)
