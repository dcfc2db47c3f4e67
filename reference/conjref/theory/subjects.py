"""Reading the family, the pair and the inputs that a function of the theory is asked about."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from conjref import catalogue
from conjref.arithmetic import RationalBalls, Value, certify, lift, working
from conjref.errors import InputError
from conjref.inputs.records import READING_BITS
from conjref.model import Data, ExponentialFamily, Family, Pair
from conjref.model.parameters import naming
from conjref.model.registry import is_shipped
from conjref.operations import Operation
from conjref.reading import read_pair_inputs

FamilyName: TypeAlias = str | type[Family]
PairName: TypeAlias = str | type[Pair]

_KINDS: dict[type, str] = {Family: "a family", ExponentialFamily: "an exponential family", Pair: "a pair"}


def subject_of(name: FamilyName | PairName, kind: type) -> Any:
    found = catalogue.subject(name) if isinstance(name, str) else name
    if not isinstance(found, type) or not issubclass(found, kind):
        raise InputError(f"{getattr(found, 'id', found)} is not {_KINDS[kind]}")
    return found


def reading() -> working:
    """The arithmetic on which inputs are checked."""
    return working(READING_BITS, RationalBalls)


def read_member(family: FamilyName, params: Mapping[str, Any]) -> Any:
    with reading(), naming("params"):
        return subject_of(family, Family).read(params)


def read_fixed(family: type[Family], known: Mapping[str, Any] | None) -> dict[str, Any]:
    """The parameters that belong to h and T."""
    with reading(), naming("known"):
        return family.read_some(known or {}, {name: p for name, p in family.parameters.items() if p.fixed}, {})


class Update(NamedTuple):
    """A pair's inputs and their posterior, in numbers of the running arithmetic."""

    known: Any
    prior: Any
    data: Data
    posterior: Any


class Model:
    """A pair with a prior, data and what is known, read once so that it can be asked several things."""

    def __init__(self, pair: PairName, inputs: Mapping[str, Any]) -> None:
        self.pair: type[Pair] = subject_of(pair, Pair)
        # Read as for a predictive: pseudo-counts too are in units of the next observation, whose trials must be known.
        self.inputs = read_pair_inputs(Operation(self.pair, "predictive", None), inputs)

    def update(self) -> Update:
        """Raises InputError if the posterior is improper."""
        inputs = lift(self.inputs)
        return Update(inputs.known, inputs.prior, inputs.data, inputs.posterior())

    def certify(self, formula: Callable[[Update], Any], digits: int) -> Value:
        return certify(lambda: formula(self.update()), digits, inputs=self.inputs)


def notes_on(pair: type[Pair]) -> list[str]:
    """What must be said beside any value that comes from this pair's formulas."""
    if is_shipped(pair):
        return []
    return [f"not confirmed: these are a plugin's formulas; `conjcheck verify {pair.id} --plugin FILE` checks them"]


def is_proper(make: Callable[[], Family]) -> bool:
    """Whether the parameters that a formula gives are those of a distribution."""
    try:
        make().validate()
    except (InputError, ZeroDivisionError):
        return False
    return True
