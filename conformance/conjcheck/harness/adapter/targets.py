"""Finding the Adapter that a target names."""

import importlib
import importlib.util
import pkgutil
import sys
import traceback
from pathlib import Path
from types import ModuleType

import conjcheck.adapters
from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.adapter.errors import BadAdapter, describe

_PACKAGES = {"torch-float32": "torch", "pyro": "pyro-ppl"}  # every other shipped adapter is named after its package


def shipped() -> list[str]:
    modules = pkgutil.iter_modules(conjcheck.adapters.__path__)
    return [module.name.replace("_", "-") for module in modules if not module.name.startswith("_")]


def split_target(target: str) -> tuple[str, str]:
    """The file or module, and the attribute."""
    place, _, attribute = target.rpartition(":")
    return (place, attribute) if place and attribute.isidentifier() else (target, "adapter")


def load_adapter(target: str) -> Adapter:
    """From a shipped adapter's name, `file.py[:attribute]` or `module[:attribute]`."""
    place, attribute = split_target(target)
    try:
        module = _module(place)
    except (BadAdapter, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise BadAdapter(_why_not(place, error)) from None
    adapter = getattr(module, attribute, None)
    if not isinstance(adapter, Adapter):
        raise BadAdapter(f'{place} has no Adapter called {attribute}; it needs {attribute} = conjcheck.Adapter("name")')
    return adapter


def _import_file(path: Path) -> ModuleType:
    """Like a script, the file can import its neighbours. Its own name could hide the library's, so it gets another."""
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location("conjcheck_adapter", path)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _module(place: str) -> ModuleType:
    if place.replace("_", "-") in shipped():
        return importlib.import_module(f"conjcheck.adapters.{place.replace('-', '_')}")
    sys.path.insert(0, str(Path.cwd()))
    if place.endswith(".py"):
        if not Path(place).is_file():
            raise BadAdapter(f"{place}: no such file")
        return _import_file(Path(place).resolve())
    if not all(part.isidentifier() for part in place.split(".")):
        raise _unknown(place)
    return importlib.import_module(place)


def _why_not(place: str, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        if place.replace("_", "-") in shipped():
            package = _PACKAGES.get(place.replace("_", "-"), place.replace("_", "-"))
            return f"the {place} adapter needs a library that is not installed: pip install {package}"
        if f"{place}.".startswith(f"{error.name}."):
            return str(_unknown(place))
    frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).name == Path(place).name]
    line = f", line {frames[-1].lineno}" if frames else ""
    return f"cannot load {place}{line}: {describe(error)}"


def _unknown(place: str) -> BadAdapter:
    from conjref.errors import unknown

    return BadAdapter(f"{unknown('target', place, shipped())} (a target can also be a .py file or a module)")
