"""Where each pair and family is verified: seeded inputs, benign and extreme."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from conjref.arithmetic import Number, RationalBalls, bits_for, exact_array, numbers_in, to_float, working
from conjref.caching import cached_property
from conjref.domains import Integers
from conjref.errors import InputError
from conjref.inputs.examples import draw_member, draw_model
from conjref.inputs.records import READING_BITS, FamilyInputs, Inputs, PairInputs
from conjref.inputs.structured import draw_scenario, read_structured
from conjref.integrate import free_coordinates
from conjref.model import Counts, Domain, Family, Pair, Structured
from conjref.model.structured import Given
from conjref.numerics.drawing import Regime, Source
from conjref.operations import sibling
from conjref.reading import read_pair_inputs

_BENIGN = Regime(dimensions=(2, 2))
_LIGHT = replace(_BENIGN, octaves=(4, 4))  # tails light enough for fourth moments, and so for Monte Carlo

# The regimes of the parameters and of the data.
REGIMES = {
    "benign": (_BENIGN, _BENIGN),
    "light-tailed": (_LIGHT, _BENIGN),
    "dimension 1": (replace(_BENIGN, dimensions=(1, 1)), _BENIGN),
    "dimension 3": (replace(_LIGHT, dimensions=(3, 3)), _BENIGN),
    "tiny": (Regime(octaves=(-20, -10), edge=(10, 20), dimensions=(1, 1)), _BENIGN),
    "huge": (Regime(octaves=(30, 49), counts=(10**5, 10**7), dimensions=(2, 2)), _BENIGN),
    "offset": (replace(_LIGHT, offset=2.0**30), replace(_BENIGN, offset=2.0**30)),
    "long data": (_BENIGN, _BENIGN),
}
_OBSERVATIONS, _REPEATS = 3, 10**6  # long data repeats them so often
_FAR_COUNT = 50
_CANDIDATES = 96  # members of a family of endless counts, of which the quickest to sum is taken
_ROUGH_BITS, _GUARD_BITS = 64, 50
_SLOW_LABELS = ("light-tailed", "dimension 3", "huge")


@dataclass(frozen=True)
class Point:
    """One task of verification."""

    subject: Any
    label: str
    digits: int = 40
    seed: int = 0
    skipped: frozenset[str] = frozenset()  # the names of quantities that are not asked

    @property
    def of_pair(self) -> bool:
        return issubclass(self.subject, Pair)

    @property
    def family(self) -> type[Family]:
        """The family itself, or the pair's prior."""
        return self.subject.prior if self.of_pair else self.subject

    def source(self, purpose: str, regime: Regime | None = None) -> Source:
        """Seeded choices, by default in the regime of the parameters."""
        return Source(f"{self.subject.id}/{self.label}/{self.seed}/{purpose}", regime or self.regime)

    @cached_property
    def regime(self) -> Regime:
        regime = REGIMES[self.label][0]
        least, most = self.family.verified_octaves
        first, last = (min(max(octave, least), most) for octave in regime.octaves)
        regime = replace(regime, octaves=(first, last))
        if regime.dimensions == (1, 1) and not _varies_in_one_dimension(self.family):
            return replace(regime, dimensions=(2, 2))
        return regime

    @property
    def inputs(self) -> Inputs:
        return self.model if self.of_pair else FamilyInputs(self.member)

    @property
    def dims(self) -> dict[str, int]:
        return self.model.prior.dims() | self.model.known.dims() if self.of_pair else self.member.dims()

    @property
    def is_first(self) -> bool:
        """Whether this is the point at which what is done only once for a subject is done."""
        return self.label == labels_of(self.subject)[0]

    @property
    def may_be_slow(self) -> bool:
        return self.label in _SLOW_LABELS

    @cached_property
    def model(self) -> PairInputs:
        """A pair's exact inputs. At the benign point its data has weights and covariates."""
        op = sibling(self.subject, "posterior")
        optional = op.optional_inputs if self.label == "benign" else ()
        observations = self.source("data", REGIMES[self.label][1])
        given = draw_model(self.subject, self.source("parameters"), observations, _OBSERVATIONS, optional)
        if self.label == "long data":
            given |= {
                name: {"block": given[name], "repeat": _REPEATS} for name in given if name not in ("prior", "known")
            }
        return read_pair_inputs(op, given)

    @cached_property
    def member(self) -> Family:
        """A family's exact member."""
        return self.drawn(self.source("parameters"), {}, {})

    def drawn(self, source: Source, dims: dict[str, int], kept: dict[str, Any]) -> Family:
        """A member of the family, with some parameters `kept` at given values.

        One endless sum inside another is quick only where the terms die early, so that takes the steepest of many.
        """
        member = draw_member(self.subject, source, dims).replace(**kept)
        with working(_ROUGH_BITS, RationalBalls):
            support = member.support()
            if not isinstance(support, Counts) or support.total is not None or support.size == 1:
                return member
            wide = self.source(f"spread {source.integer(0, 2**32)}", replace(self.regime, octaves=(0, 8), edge=(1, 6)))
            members = [draw_member(self.subject, wide, member.dims()).replace(**kept) for _ in range(_CANDIDATES)]
            return max(members, key=partial(_least_fall, int(support.size)))

    @property
    def bits(self) -> int:
        return bits_needed(self.inputs, self.digits)


@dataclass(frozen=True)
class StructuredPoint(Point):
    """Its label is the id of one of the model's scenarios."""

    @cached_property
    def given(self) -> Given:
        scenario = next(scenario for scenario in self.subject.scenarios if scenario.id == self.label)
        return draw_scenario(self.subject, scenario, self.source("inputs", scenario.numbers))

    @property
    def inputs(self) -> Inputs:
        with working(READING_BITS, RationalBalls):
            return read_structured(self.subject, self.given, {})


def points_of(subject: Any, digits: int, seed: int, skipped: frozenset[str] = frozenset()) -> list[Point]:
    if issubclass(subject, Structured):
        return [StructuredPoint(subject, s.id, digits, seed, skipped) for s in subject.scenarios if s.verified]
    return [Point(subject, label, digits, seed, skipped) for label in labels_of(subject)]


def labels_of(subject: Any) -> list[str]:
    of_pair = issubclass(subject, Pair)
    if _doubly_integrated(subject.prior if of_pair else subject):
        return ["light-tailed", "huge"]
    declared = [p for cls in ((subject, subject.prior) if of_pair else (subject,)) for p in cls.parameters.values()]
    has_dimensions = any(p.shape for p in declared)
    applies = {
        "dimension 1": has_dimensions,
        "dimension 3": has_dimensions,
        "long data": of_pair and not subject.sequential,
    }
    return [label for label in REGIMES if applies.get(label, True)]


def required_digits(domain: Domain, digits: int) -> int:
    """Five fewer above two dimensions."""
    count = free_coordinates(domain)
    return digits if count is not None and count <= 2 else max(digits - 5, min(digits, 5))


def bits_needed(inputs: Inputs, digits: int) -> int:
    """Log terms grow with the inputs, and cancel."""
    size = max((_magnitude(x) for x in numbers_in(inputs)), default=0)
    length = len(inputs.data).bit_length() if isinstance(inputs, PairInputs) else 0
    return bits_for(digits) + _GUARD_BITS + 3 * size + length


def _least_fall(size: int, member: Family) -> float:
    """How far the log density of so many counts falls from the origin, along the axis where it falls least."""
    origin, *far = exact_array([[0] * size, *(np.eye(size, dtype=int) * _FAR_COUNT).tolist()], 2)
    return min(to_float(member.log_kernel(origin) - member.log_kernel(x)) for x in far)


def _doubly_integrated(family: type[Family]) -> bool:
    """Its own normaliser is a quadrature, and checking that takes one integral inside another, for seconds."""
    if not family.quadrature_axes:
        return False
    with working(_ROUGH_BITS, RationalBalls):
        return free_coordinates(draw_member(family, Source("any")).support()) == 2


def _magnitude(x: Number) -> int:
    """How many binary places a rational is from 1, either way."""
    return abs(x.p.bit_length() - x.q.bit_length()) if isinstance(x, fmpq) else 0


def _varies_in_one_dimension(family: type[Family]) -> bool:
    """A Dirichlet with one class is a single point."""
    try:
        member = draw_member(family, Source("one", Regime(dimensions=(1, 1))))
    except InputError:
        return False
    with working(_ROUGH_BITS, RationalBalls):
        support = member.support()
    return free_coordinates(support) != 0 and support != Integers(0, 0, labels=True)
