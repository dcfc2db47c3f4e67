"""How a library is hooked up. The worker imports this beside the library, so it loads nothing heavy."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict, TypeVar, Unpack

F = TypeVar("F", bound=Callable[..., Any])


class Unsupported(Exception):
    """Raise it with a reason to decline one input. Declined inputs are counted and shown."""


class Options(TypedDict, total=False):
    """What a function promises beyond its values."""

    lists: bool  # it takes lists wherever it takes arrays
    broadcasts: bool | Iterable[str]  # it takes a batch of `x` or `q` along axis 0; or name inputs, such as "params"
    correlated: bool  # its draws are a Markov chain, to be judged by their effective sample size
    tolerance: float  # it approximates on purpose, to this relative error; every report says so
    accepts: Mapping[str, object]  # the only inputs that it is sent, such as {"params.shape": {"min": 1}}
    draws: int  # its result is a Monte Carlo estimate from so many independent draws
    max_size: int  # it is a sampler that gives at most so many draws in a call


@dataclass(frozen=True)
class Hook:
    """A user's function, called with just the inputs that it names."""

    function: Callable[..., Any]
    options: Options = field(default_factory=Options)
    skip: tuple[str, ...] = ()
    declaration: int = 0  # the same for the operations that were declared together

    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())


def _calling_file() -> str:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame.f_code.co_filename


class Adapter:
    """A library under test. `options` hold for all its functions, unless one says otherwise.

    A function names the inputs that it wants. `prior`, `known`, `params`, `other` and `stats` have their entries as
    attributes, under every alternative name. Values are Python numbers and fresh NumPy arrays.
    """

    def __init__(self, name: str, version: Any = None, dtype: Any = "float64", **options: Unpack[Options]) -> None:
        self.name = name
        self.version = "" if version is None else str(version)
        self.dtype = dtype
        self.options = options
        self.hooks: dict[tuple[str, str], Hook] = {}  # by role and id
        self.files = {_calling_file()}  # that the adapter is written in
        self._declarations = 0

    def __repr__(self) -> str:
        return f"Adapter({self.name!r})"

    def implements(self, *operations: str, **options: Unpack[Options]) -> Callable[[F], F]:
        """Decorate the function that answers an operation, or several."""
        return self._decorator("implements", operations, options)

    def distribution(self, *names: str, skip: Iterable[str] = (), **options: Unpack[Options]) -> Callable[[F], F]:
        """Decorate a function that returns an object with SciPy's frozen-distribution methods.

        A name is a family, `PAIR.posterior` or `PAIR.predictive`. Every quantity that the object has is checked, but
        for those in `skip` and those that have a function of their own.
        """
        return self._decorator("distribution", names, options, (skip,) if isinstance(skip, str) else tuple(skip))

    def stateful(
        self,
        subject: str,
        *,
        start: Callable[..., Any],
        update: Callable[..., Any],
        accepts: Mapping[str, object] | None = None,
    ) -> None:
        """Keep the library's own object, and hand it to each function of the pair or family that names `model`.

        For a pair or a filter, `start(prior, known)` makes the object and `update(model, data)` shows it observations.
        For a family, `start(params)` makes it and `update(model, params)` sets new parameters. If `update`
        returns an object of the model's type, that takes the model's place. `accepts` holds for every function that
        names it.
        """
        self._decorator("start", (subject,), {"accepts": accepts or {}})(start)
        self._decorator("update", (subject,), {})(update)

    def _decorator(
        self, role: str, names: tuple[str, ...], options: Options, skip: tuple[str, ...] = ()
    ) -> Callable[[F], F]:
        if not names or not all(isinstance(name, str) for name in names):
            raise TypeError(f'give an id as text, as in @adapter.{role}("...")')

        self.files.add(_calling_file())
        self._declarations += 1
        declaration = self._declarations

        def register(function: F) -> F:
            for name in names:
                self.hooks[role, name] = Hook(function, self.options | options, skip, declaration)
            return function

        return register
