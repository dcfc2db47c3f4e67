"""Ordinary, natural and mean parameters, and the derivatives of A."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from conjref.arithmetic import Value, certify, exact_array, lift
from conjref.errors import InputError, unknown
from conjref.inputs.records import construct
from conjref.limits import DEFAULT_DIGITS
from conjref.model import ExponentialFamily
from conjref.model.parameters import naming
from conjref.theory.subjects import FamilyName, read_fixed, read_member, subject_of

_COORDINATES = {"params": "values", "eta": "eta", "mean_stats": "mean_stats"}
CUMULANTS = ("log_partition", "mean_stats", "cov_stats", "third_cumulant", "fourth_cumulant")


def convert(
    family: FamilyName, to: Literal["params", "eta", "mean_stats"], *, digits: int = DEFAULT_DIGITS, **member: Any
) -> Value:
    """A member in other coordinates. Name it by `params`, or by `eta` or `mean_stats` with any fixed `known`."""
    if to not in _COORDINATES:
        raise unknown("coordinates", to, _COORDINATES)
    return _ask(family, _COORDINATES[to], member, digits)


def cumulant(family: FamilyName, order: int, *, digits: int = DEFAULT_DIGITS, **member: Any) -> Value:
    """The derivative of A: A itself, E[T], Cov[T] (the Fisher information in eta), or the third or fourth cumulant."""
    if type(order) is not int or not 0 <= order < len(CUMULANTS):
        raise InputError(f"order must be a whole number from 0 to {len(CUMULANTS) - 1}, got {order!r}")
    return _ask(family, CUMULANTS[order], member, digits)


def _ask(name: FamilyName, method: str, member: Mapping[str, Any], digits: int) -> Value:
    family = subject_of(name, ExponentialFamily)
    if not getattr(family, method, None):
        raise InputError(f"{family.id} does not offer {method}")
    make, inputs = _member(family, member)
    return certify(
        lambda: getattr(make(), method)(), digits, inputs=inputs, exponents=inputs if "eta" in member else ()
    )


def _member(family: Any, given: Mapping[str, Any]) -> tuple[Callable[[], Any], Any]:
    if set(given) == {"params"}:
        member = read_member(family, given["params"])
        return lambda: lift(member), member
    names = [name for name in given if name != "known"]
    if names not in (["eta"], ["mean_stats"]):
        raise InputError("give params, or one of eta and mean_stats with any known quantities")
    with naming(names[0]):
        entries = exact_array(given[names[0]], 1)
    fixed = read_fixed(family, given.get("known"))
    return lambda: construct(family, f"from_{names[0]}", [lift(entries)], lift(fixed)), (entries, fixed)
