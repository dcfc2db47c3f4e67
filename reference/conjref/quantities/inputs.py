"""The kinds of input that a quantity can have. Each knows how it is read, and how a case draws one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from conjref.arithmetic import exact_array, show
from conjref.domains import PROBABILITY, Domain, Integers
from conjref.errors import InputError
from conjref.inputs.observations import read_data
from conjref.inputs.records import Inputs, PairInputs
from conjref.inputs.sequences import Entries
from conjref.inputs.structured import read_column
from conjref.limits import MAX_DRAWS, MAX_RIVALS
from conjref.model import Family

_DRAWS_IN_A_CASE = 1_000
_LEAST_MASS_DIVISOR = 64  # a case's interval holds at least one part in so many
_RIVALS_IN_A_CASE = (2, 3, 1)  # `verify` takes the first
_LARGEST_SEED_IN_A_CASE = 2**31 - 1  # that every library's generator takes


class Chooser(Protocol):
    """Makes the choices for one case. The fixtures, the sweep and `verify` each choose in their own way.

    Values are in the form that a caller would give. Any method raises InputError if it has nothing to offer.
    """

    def point(self) -> Any:
        """Shaped like a point of the distribution that is asked about."""

    def observation(self) -> Any:
        """A pair's next observation."""

    def probability(self) -> Any:
        """From 0 to 1."""

    def neighbour(self) -> Any:
        """The parameters of another member of the distribution's family."""

    def rival(self) -> Any:
        """The same, of a member whose mass mostly overlaps the distribution's."""

    def priors(self, count: int) -> list[Any]:
        """The parameters of so many priors for a pair, each of which suits its data."""

    def value(self, domain: Domain) -> Any:
        """Any value of a domain."""

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""

    def summary(self, quantity: str) -> Any:
        """That quantity of some member of the family."""


class NoExample(InputError):
    """A chooser has nothing to offer."""


@dataclass(frozen=True)
class Asked:
    """What an input is read against."""

    inputs: Inputs
    stage: str | None
    family: type[Family] | None  # of the distribution that is asked about
    dims: dict[str, int]


class Input:
    def read(self, value: Any, asked: Asked) -> Any:
        """A caller's value, made exact. Raises InputError unless it is valid."""
        raise NotImplementedError

    def draw(self, chooser: Chooser) -> Any:
        raise NotImplementedError

    def draw_after(self, chooser: Chooser, earlier: Mapping[str, Any]) -> Any:
        """Override this in place of `draw` if the value must suit the quantity's earlier inputs."""
        return self.draw(chooser)

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain | None:
        """A domain that tells which of its numbers are whole, if it has one."""
        return None


def draw_own(kinds: Mapping[str, Input], chooser: Chooser) -> dict[str, Any]:
    """A quantity's own inputs, in their order."""
    drawn: dict[str, Any] = {}
    for name, kind in kinds.items():
        drawn[name] = kind.draw_after(chooser, drawn)
    return drawn


@dataclass(frozen=True)
class InDomain(Input):
    """Any value of a domain."""

    domain: Domain

    def read(self, value: Any, asked: Asked) -> Any:
        if not self.domain.contains(exact := self.domain.read(value, asked.dims)):
            raise InputError(f"must be {self.domain}, got {show(exact)}")
        return exact

    def draw(self, chooser: Chooser) -> Any:
        return chooser.value(self.domain)

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain:
        return self.domain


@dataclass(frozen=True)
class Probability(InDomain):
    """A level of a distribution function. Cases go far into both tails, and to 0 and 1."""

    domain: Domain = PROBABILITY

    def draw(self, chooser: Chooser) -> Any:
        return chooser.probability()


@dataclass(frozen=True)
class Mass(Probability):
    """The probability that an interval holds. Cases go close to 1, and not to 0."""

    def draw(self, chooser: Chooser) -> Any:
        level = chooser.probability()
        return level if level * _LEAST_MASS_DIVISOR > 1 else 1 - level


@dataclass(frozen=True)
class Setting(InDomain):
    """A whole number that says how to compute, and enters no arithmetic."""

    choose: Callable[[Chooser], int]

    def draw(self, chooser: Chooser) -> int:
        return self.choose(chooser)


SAMPLE_SIZE = Setting(Integers(1, MAX_DRAWS), lambda chooser: _DRAWS_IN_A_CASE)
SEED = Setting(Integers(0, 2**64 - 1), lambda chooser: chooser.integer(1, _LARGEST_SEED_IN_A_CASE))


@dataclass(frozen=True)
class Point(Input):
    """A point of the distribution. If it may be `anywhere`, cases go into the tails, to the edges and beyond them."""

    anywhere: bool = True

    def read(self, value: Any, asked: Asked) -> Any:
        return asked.inputs.points(asked.stage).read(value, asked.dims)

    def draw(self, chooser: Chooser) -> Any:
        return chooser.point()

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain:
        return inputs.points(stage)


@dataclass(frozen=True)
class Observation(Point):
    """A pair's next observation."""

    anywhere: bool = False

    def draw(self, chooser: Chooser) -> Any:
        return chooser.observation()


class Observations(Input):
    """Several further observations of a pair."""

    def read(self, value: Any, asked: Asked) -> Any:
        model = asked.inputs
        assert isinstance(model, PairInputs)
        return read_data(model.known.after(model.data), model.prior, {"data": value}, asked.dims, future=True)

    def draw(self, chooser: Chooser) -> Any:
        return [chooser.observation() for _ in range(chooser.integer(2, 3))]

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain:
        return inputs.points(stage)


@dataclass(frozen=True)
class ListOf(Input):
    """A list of values of a domain, such as the points at which to predict. Its structured model draws it."""

    entry: Domain
    most: int

    def read(self, value: Any, asked: Asked) -> Any:
        entries = Entries.of("rows", value)
        if not 1 <= len(entries) <= self.most:
            raise InputError(f"must have from 1 to {self.most:,} rows, got {len(entries):,}")
        return np.array(list(read_column(entries, self.entry, asked.dims)))


class Other(Input):
    """Another member of the same family. A route gets its density."""

    def read(self, value: Any, asked: Asked) -> Family:
        assert asked.family
        return asked.family.read(value, {} if asked.stage == "predictive" else dict(asked.dims))

    def draw(self, chooser: Chooser) -> Any:
        return chooser.neighbour()


class Rival(Other):
    """Another member, whose point is compared with the distribution's."""

    def draw(self, chooser: Chooser) -> Any:
        return chooser.rival()


class Rivals(Input):
    """A list of them."""

    def read(self, value: Any, asked: Asked) -> list[Family]:
        if not isinstance(value, list | tuple) or not 1 <= len(value) <= MAX_RIVALS:
            raise InputError(f"must be a list of 1 to {MAX_RIVALS} distributions, each a mapping of its parameters")
        return [Rival().read(entry, asked) for entry in value]

    def draw(self, chooser: Chooser) -> Any:
        return [chooser.rival() for _ in range(_RIVALS_IN_A_CASE[chooser.integer(0, 2)])]


@dataclass(frozen=True)
class Summary(Input):
    """Another quantity of the member that is to be made, such as its mean. With no domain, it is a vector."""

    of: str
    domain: Domain | None = None
    exponentiated: bool = False  # formulas take exp of it, so that they can cancel by as much as it is large

    def read(self, value: Any, asked: Asked) -> Any:
        return InDomain(self.domain).read(value, asked) if self.domain else exact_array(value, 1)

    def draw(self, chooser: Chooser) -> Any:
        return chooser.summary(self.of)

    def domain_in(self, inputs: Inputs, stage: str | None) -> Domain | None:
        return self.domain


ETA = Summary("eta", exponentiated=True)
