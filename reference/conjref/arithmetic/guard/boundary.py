"""The boundary between a user's formulas, which run on checked numbers, and our own code, which runs on plain ones."""

import math
import traceback
from collections.abc import Callable, Iterable
from functools import cache, partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

from conjref.arithmetic.context import fn
from conjref.arithmetic.exact import Number
from conjref.arithmetic.guard.checked import Checked, Near, checked, unchecked
from conjref.arithmetic.guard.literals import MPMATH_NUMBERS, inexact, is_ours, is_plainly_exact, plain_float
from conjref.arithmetic.interface import Arithmetic
from conjref.arithmetic.trees import map_numbers
from conjref.caching import cached_property
from conjref.errors import DividesByZero, FormulaError, NotTraceable, unknown

F = TypeVar("F", bound=Callable[..., Any])

_GUARDED = "_conjref_guarded"
_FUNCTIONS = [name for name, member in vars(Arithmetic).items() if callable(member) and not name.startswith("_")]
_COMPOSED = ("power", "xlogy")  # these go through the guard's own log and exp


def guarded(formula: F) -> F:
    """A user's function, run on checked numbers. One of our own is returned as it is."""
    function: Any = formula
    while isinstance(function, partial):
        function = function.func
    return formula if is_ours(getattr(function, "__module__", None)) else _guard(formula)


def _guard(formula: F) -> F:
    if _GUARDED in getattr(formula, "__dict__", ()):
        return formula

    @wraps(formula)
    def run(*arguments: Any, **keywords: Any) -> Any:
        outer: Any = type(fn)
        if not fn.name:
            return formula(*arguments, **keywords)
        fn.__class__ = _guarding(outer)
        try:
            result = formula(*map(_entering, arguments), **map_numbers(checked, keywords))
        except (TypeError, AttributeError, NameError, ZeroDivisionError) as error:
            if mistake := _mistake(error):
                raise mistake from error
            raise
        finally:
            fn.__class__ = outer
        result = result.plain if isinstance(result, Checked) and not fn.unguarded else _leaving(formula, result)
        return map_numbers(checked, result) if fn.unguarded else result

    vars(run)[_GUARDED] = True
    return cast(F, run)


def unguarded(routine: F) -> F:
    """One of our numerical routines, which a user's formula may call: it gets plain numbers, and vets them first."""

    @wraps(routine)
    def run(*arguments: Any, **keywords: Any) -> Any:
        if not fn.unguarded:
            return routine(*arguments, **keywords)
        if not fn.keeps_digits:
            raise NotTraceable(routine.__name__)
        outer, fn.__class__ = type(fn), fn.unguarded
        try:
            result = routine(*map_numbers(_for_routine, arguments), **map_numbers(_as_option, keywords))
        finally:
            fn.__class__ = outer
        return map_numbers(checked, result)

    return cast(F, run)


def _for_routine(x: Any) -> Any:
    """A function may close over checked numbers, whoever wrote it."""
    return _guard(x) if callable(x) and not isinstance(x, type) else unchecked(x)


def _as_option(x: Any) -> Any:
    """An option, such as a first guess, only steers a routine. So it may be any float."""
    return x if isinstance(x, float) else _for_routine(x)


def _entering(value: Any) -> Any:
    """A record keeps its checked copy, and that keeps whatever the formulas have cached on it."""
    if isinstance(value, type):
        return value
    if isinstance(value, Remembering):
        return value.checked_copy
    return map_numbers(checked, value)


def _leaving(formula: Callable[..., Any], result: Any) -> Any:
    """A formula's result in plain numbers. Raises FormulaError for one that something else has rounded."""
    where = getattr(formula, "__qualname__", "a function")

    def plain(x: Any) -> Any:
        if isinstance(x, MPMATH_NUMBERS):
            x = plain_float(x, where)
        if isinstance(x, float | np.floating) and math.isfinite(x) and not is_plainly_exact(float(x)):
            raise inexact(float(x), where)
        return unchecked(x)

    return map_numbers(plain, result)


def _mistake(error: Exception) -> Exception | None:
    """An error in a user's own line, told in one line. None for one that arose in our code."""
    frames = [
        (frame.f_globals.get("__name__", ""), frame, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    module, frame, line = [entry for entry in frames if entry[0] != Checked.__module__][-1]
    if is_ours(module):
        return None
    where = f"the formula in {frame.f_code.co_filename}, line {line}"
    if isinstance(error, ZeroDivisionError):
        return DividesByZero(f"{where} divides by zero at these inputs; return INF or UNDEFINED there")
    if isinstance(error, AttributeError) and error.obj is fn:
        return FormulaError(f"{where} failed: {unknown('function of fn', str(error.name), _FUNCTIONS)}")
    return FormulaError(f"{where} failed: {error}")


class Remembering:
    """An object of numbers that never change, whose checked copy is therefore made once."""

    @cached_property
    def checked_copy(self) -> Any:
        copy = map_numbers(checked, self)
        vars(copy)["checked_copy"] = copy
        return copy


@cache
def _guarding(arithmetic: type[Arithmetic]) -> type[Arithmetic]:
    """The same arithmetic, taking and giving checked numbers."""
    if arithmetic.unguarded:
        return arithmetic
    members: dict[str, Any] = {name: _checking(arithmetic, name) for name in _FUNCTIONS if name not in _COMPOSED}
    members |= {"unguarded": arithmetic, "total": _total}
    guarding = type(f"Guarded{arithmetic.__name__}", (arithmetic,), members)
    # An arithmetic that models a library's rounding must see the formula as it is written.
    return type(guarding.__name__, (_KeepingNear, guarding), {}) if arithmetic.keeps_digits else guarding


def _checking(arithmetic: type[Arithmetic], name: str) -> Callable[..., Any]:
    function = getattr(arithmetic, name)

    def method(self: Arithmetic, *arguments: Any) -> Any:
        outer, self.__class__ = type(self), arithmetic
        try:
            result = function(
                self, *[x.plain if isinstance(x, Checked) else map_numbers(unchecked, x) for x in arguments]
            )
        finally:
            self.__class__ = outer
        return map_numbers(checked, result)

    return method


def _total(self: Arithmetic, terms: Iterable[Any], count: int) -> Any:
    """The terms are a formula's, so they are worked out before the guard is left."""
    assert self.unguarded
    return _checking(self.unguarded, "total")(self, list(terms), count)


class _KeepingNear(Arithmetic):
    """The functions that pass between numbers near 0 and numbers near 1."""

    def exp(self, x: Number) -> Number:
        value = super().exp(x)
        if isinstance(x, Checked) and -1 < x.plain < 1:
            return checked(value.plain, Near(1, self.expm1(x).plain))
        return value

    def log(self, x: Number) -> Number:
        return self.log1p(x - 1) if _is_near(x, 1) else super().log(x)

    def log1p(self, x: Number) -> Number:
        return super().log(x + 1) if _is_near(x, -1) else super().log1p(x)

    def sqrt(self, x: Number) -> Number:
        return self.exp(self.log(x) / 2) if _is_near(x, 1) else super().sqrt(x)


def _is_near(x: Number, whole: int) -> bool:
    return isinstance(x, Checked) and x.near is not None and x.near.whole == whole and abs(x.near.offset) * 2 < 1
