"""What passes between the harness and a library, whichever process or language the library is in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

Role: TypeAlias = Literal["implements", "distribution", "start", "update"]


class Signature(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What one of an adapter's functions takes and promises."""

    inputs: tuple[str, ...] | None = None  # None takes every input that all cases have
    optional: tuple[str, ...] = ()  # those that it can do without
    lists: bool = False
    broadcasts: bool | tuple[str, ...] = False
    correlated: bool = False
    tolerance: float | None = None
    skip: tuple[str, ...] = ()
    accepts: dict[str, float | str | dict[str, float | str] | list[float | str | dict[str, float | str]]] = {}
    draws: int | None = None
    max_size: int | None = None
    declaration: int = 0  # the same for the operations that were declared together; 0 for one that stands alone


class Greeting(msgspec.Struct, frozen=True, kw_only=True):
    """An adapter's account of itself."""

    name: str
    version: str
    dtype: str
    language: str
    hooks: dict[tuple[Role, str], Signature]
    defines: bool = False  # loading it defines a pair or family of the user's own
    shared: Signature | None = None  # what it declares for all its functions


class Request(NamedTuple):
    operation: str
    inputs: dict[str, Any]
    frozen: bool = False  # the function gives a distribution, and the operation's quantity is read from that
    start: dict[str, Any] | None = None  # the inputs that make the library's own object
    updates: tuple[dict[str, Any], ...] = ()  # and those of each update; the question is also put before each
    twice: bool = False  # ask again with the very same objects, and give the second answer
    watch: bool = False  # report an input that the call modifies
    own: tuple[str, ...] = ()  # the inputs that go to the distribution's method, in order
    other: str = ""  # the one of those that is to be made a distribution too
    cold: bool = False  # the object takes no question before its first update
    batch: int = 0  # the parameters are so many along axis 0, and a sampler is to draw for each


class Reply(NamedTuple):
    """`absent` is a quantity that a distribution does not have. `lost` is a hang or the end of the process."""

    kind: Literal["value", "declined", "absent", "raised", "malformed", "lost"]
    value: Any = None  # floats, arrays of them, and lists and mappings of those
    message: str = ""
    modified: str = ""
    unbuilt: bool = False  # there was no distribution to ask, so it is not known whether it has the quantity
    raised_at: str = ""  # the file and line of an exception
    unasked: bool = False  # it was the harness that declined


class Parameters:
    """Values by name, as attributes and as items."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no parameter {name!r}, only {', '.join(vars(self)) or 'none'}")

    def __repr__(self) -> str:
        return f"Parameters({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Parameters, (vars(self),)


@dataclass(frozen=True)
class Repeated:
    """Long data on its way to a library. It is pickled as its block, and unpickled as the whole array."""

    block: np.ndarray
    times: int

    def whole(self) -> np.ndarray:
        return np.tile(self.block, (self.times,) + (1,) * (self.block.ndim - 1))

    def __reduce__(self) -> tuple[Any, ...]:
        return _whole, (self.block, self.times)


def _whole(block: np.ndarray, times: int) -> np.ndarray:
    return Repeated(block, times).whole()
