"""What `accepts` says about one input: reading it, testing a value, and moving a value inside."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from conjcheck.cases.case import DType, Tree, each, flat
from conjref.errors import InputError, unknown

Term: TypeAlias = float | str | dict[str, float | str]
Declared: TypeAlias = Term | list[Term]  # the value of one key, as an adapter writes it
Sizes: TypeAlias = Mapping[str, int]

WORDS = ("integer", "equal", "diagonal", "isotropic")
_SIZE_AND_OFFSET = re.compile(r"\s*([a-z]\w*)\s*(?:([+-])\s*(\d{1,9}))?\s*")
_COMPARED_SIZES = range(1, 101)  # at which two ends that depend on a size are compared


class End(NamedTuple):
    """A number, plus a size if one is named."""

    offset: float
    size: str | None = None

    def at(self, sizes: Sizes) -> float:
        return self.offset + (sizes[self.size] if self.size else 0)


@dataclass(frozen=True)
class Rule:
    """Conditions that must all hold. The ends are closed, and bound every entry."""

    lows: tuple[End, ...] = ()
    highs: tuple[End, ...] = ()
    words: frozenset[str] = frozenset()

    def __and__(self, other: "Rule") -> "Rule":
        return Rule(self.lows + other.lows, self.highs + other.highs, self.words | other.words)

    @property
    def is_integer(self) -> bool:
        return "integer" in self.words

    @property
    def is_diagonal(self) -> bool:
        return "diagonal" in self.words or "isotropic" in self.words

    @property
    def sizes(self) -> set[str]:
        return {end.size for end in self.lows + self.highs if end.size}

    def bounds(self, sizes: Sizes) -> tuple[float, float]:
        if not (self.lows or self.highs):
            return -math.inf, math.inf
        low = max((end.at(sizes) for end in self.lows), default=-math.inf)
        high = min((end.at(sizes) for end in self.highs), default=math.inf)
        return (float(np.ceil(low)), float(np.floor(high))) if self.is_integer else (low, high)

    def holds(self, value: Tree, sizes: Sizes) -> bool:
        low, high = self.bounds(sizes)
        bounded = self.is_diagonal or all(low <= x <= high for x in flat(value))
        return bounded and self.fitted(value, sizes) == value

    def fitted(self, value: Tree, sizes: Sizes) -> Tree:
        """A value near this one that obeys the rule, though it may have left its domain. Ints stay ints."""
        if not (self.lows or self.highs or self.words):
            return value
        if self.is_diagonal:
            diagonal = [row[i] for i, row in enumerate(value)]
            diagonal = diagonal[:1] * len(diagonal) if "isotropic" in self.words else diagonal
            diagonal = replace(self, words=self.words & {"integer"}).fitted(diagonal, sizes)
            return [[entry if i == j else 0.0 for j in range(len(value[0]))] for i, entry in enumerate(diagonal)]
        if "equal" in self.words and (entries := flat(value)):
            value = each(lambda _: entries[0], value)
        low, high = self.bounds(sizes)

        def fit(x: float) -> float:
            if type(x) is int:
                return int(min(max(x, np.ceil(low)), np.floor(high)))
            if math.isinf(x):  # no finite end is like it
                return x
            whole = math.copysign(math.ceil(abs(x)), x)  # away from zero, so that a positive number stays so
            return float(min(max(whole if self.is_integer else x, low), high))

        return each(fit, value)

    def allows_all_of(self, other: "Rule") -> bool:
        """Whether every value that obeys the other rule obeys this one."""
        words = set(other.words) | ({"diagonal"} if other.is_diagonal else set())
        for size in _COMPARED_SIZES:
            sizes = dict.fromkeys(self.sizes | other.sizes, size)
            (low, high), (other_low, other_high) = self.bounds(sizes), other.bounds(sizes)
            of_a_constant = {"equal", "integer"} if other_low.is_integer() else {"equal"}
            implied = words | of_a_constant if other_low == other_high else words
            if low > other_low or high < other_high or not self.words <= implied:
                return False
        return True


ANY = Rule()


def read_rule(declared: Declared, dtype: DType = "float64") -> Rule:
    """Ends become numbers of the type, since no other input is ever sent."""
    rule = Rule()
    for term in declared if isinstance(declared, list) else [declared]:
        rule &= _read_term(term, dtype)
    low, high = rule.bounds(dict.fromkeys(rule.sizes, 1))
    if low > high and not rule.sizes:
        raise InputError("no value is inside it")
    return rule


def _read_term(term: Term, dtype: DType) -> Rule:
    if isinstance(term, str):
        if term not in WORDS:
            raise unknown("condition", term, WORDS)
        return Rule(words=frozenset([term]))
    if not isinstance(term, dict):
        if not math.isfinite(term):
            raise InputError(f"{term} is not a finite number")
        end = End(float(np.dtype(dtype).type(term)))
        return Rule((end,), (end,))
    for name in term:
        if name not in ("min", "max"):
            raise unknown("end", name, ("min", "max"))
    lows = (_read_end(term["min"], dtype, math.inf),) if "min" in term else ()
    highs = (_read_end(term["max"], dtype, -math.inf),) if "max" in term else ()
    return Rule(lows, highs)


def _read_end(end: float | str, dtype: DType, inward: float) -> End:
    if isinstance(end, str):
        if not (found := _SIZE_AND_OFFSET.fullmatch(end)):
            raise InputError(f'an end is a number or a size such as "d" or "d + 1", got {end!r}')
        return End(float(f"{found[2] or ''}{found[3] or 0}"), found[1])
    if math.isnan(end) or end == inward:
        raise InputError(f"{end} cannot be that end")
    number = np.dtype(dtype).type
    with np.errstate(over="ignore"):
        nearest = number(end)
    is_outside = float(nearest) < end if inward > 0 else float(nearest) > end
    return End(float(np.nextafter(nearest, number(inward)) if is_outside else nearest))
