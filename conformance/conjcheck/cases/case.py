"""One question for an implementation, with its answer and how far a result may be from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["benign", "stress", "boundary"]
Axis: TypeAlias = Literal["n", "offset", "magnitude"]
DType: TypeAlias = Literal["float64", "float32"]

# Why something other than the expected value is fair too.
#   outside: the point is off the support, so a refusal or NaN is fair
#   edge: the point is an end of a continuous support, which may be taken as open, so a refusal or no density is fair
#   no value: the quantity does not exist, so a refusal, NaN or an infinity is fair
#   degenerate: a parameter or weight is on the edge of its domain, which may be taken as open, so a refusal is fair
#   no data: a refusal is fair
#   pole: the mode is where the density is infinite, or is off the support, so a refusal or NaN is fair
Leeway: TypeAlias = Literal["outside", "edge", "no value", "degenerate", "no data", "pole"]

# How ordinary a case's inputs are. `cases/ranges.py` has the limits.
Range: TypeAlias = Literal["everyday", "edge", "extreme"]
RANGES: tuple[Range, ...] = ("everyday", "edge", "extreme")

Plain: TypeAlias = dict[str, Any]  # inputs as a case holds them
Tree: TypeAlias = Any  # a number, nested lists of numbers, or a mapping of parameters to those


_BRANCHES = (list, dict)


class Precision(NamedTuple):
    eps: float
    tiny: float  # the smallest normal number; anything below may be flushed to zero
    largest: float


PRECISIONS: dict[str, Precision] = {
    "float64": Precision(2.0**-52, 2.0**-1022, 1.7976931348623157e308),
    "float32": Precision(2.0**-23, 2.0**-126, 3.4028234663852886e38),
}
LARGEST_TO_SQUARE = {"float64": 1e150, "float32": 1e19}  # the type still holds the square


class Budget(NamedTuple):
    """Two trees of the expected value's shape."""

    cond: Tree  # the absolute error that rounding the inputs causes, in units of eps
    error: Tree  # the absolute error past which a result fails


@dataclass(slots=True, eq=False)
class Case:
    """The id names the inputs that a subject's operations share: with `operation`, it is unique.

    `inputs` are exact: Python ints where the domain is discrete, floats elsewhere, nested lists, and mappings of
    parameters under their first names. Long data, with its weights and covariates, is `{"block": [...], "repeat": k}`.
    They are shared between cases, so never change them.
    """

    id: str
    operation: str
    kind: Kind
    regime: str
    targets: str  # the kind of bug
    inputs: dict[str, Any]
    expected: Tree  # the nearest float64 values, a mapping under every name; None for a sampler
    budget: Callable[[DType], Budget | None]  # None where that type has no one right answer
    single: bool = False  # whether a float32 implementation is asked
    axis: Axis | None = None  # what is stressed
    at: float | None = None  # and how far
    leeway: Leeway | None = None
    angles: tuple[str, ...] = ()  # the parameters that are compared modulo a turn; "" is the whole value
    live: bool = False  # its budget is computed when first asked for
    provisional: bool = False  # its value and budget are a first look, which can pass a result but not fail one
    range: Range | None = field(default=None, init=False)  # kept by `ranges.range_of`

    def suits(self, dtype: DType) -> bool:
        return self.single or dtype == "float64"

    @property
    def n(self) -> int:
        """The number of observations."""
        return count_of(self.inputs.get("data", ()))


def count_of(data: Any) -> int:
    return len(data["block"]) * data["repeat"] if isinstance(data, dict) else len(data)


def block_of(column: Tree) -> Tree:
    """The entries of data, weights or a covariate, without the repeats of long data."""
    return column["block"] if isinstance(column, dict) else column


def flat(tree: Tree) -> list[Any]:
    """Every leaf, in order."""
    if not isinstance(tree, _BRANCHES):
        return [tree]
    leaves = []
    for branch in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(branch, _BRANCHES):
            leaves += flat(branch)
        else:
            leaves.append(branch)
    return leaves


def each(change: Callable[[Any], Any], tree: Tree) -> Tree:
    """The same shape with every leaf changed."""
    if isinstance(tree, list):
        return [each(change, branch) if isinstance(branch, _BRANCHES) else change(branch) for branch in tree]
    if isinstance(tree, dict):
        return {name: each(change, branch) for name, branch in tree.items()}
    return change(tree)


def shaped_like(tree: Tree, leaves: list[Any]) -> Tree:
    if not isinstance(tree, _BRANCHES):
        return leaves[0]
    rest = iter(leaves)
    return each(lambda _: next(rest), tree)
