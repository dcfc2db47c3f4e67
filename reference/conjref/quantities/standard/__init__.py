"""The quantities that are shipped. Each file defines one kind, for every family or pair that it suits."""

import importlib
import pkgutil

# Operations are listed, and stored in fixtures, in the order in which their quantities are defined.
_FIRST = ("densities", "tails", "moments", "modes", "information", "sampling", "exponential")


def define_all() -> None:
    for name in (*_FIRST, *(module.name for module in pkgutil.iter_modules(__path__))):
        importlib.import_module(f"{__name__}.{name}")
