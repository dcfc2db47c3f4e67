"""Where a library is to be found, in a form that can be sent to another process."""

import importlib
import io
import os
import sys
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.adapter.errors import BadAdapter, describe
from conjcheck.harness.adapter.targets import load_adapter
from conjcheck.harness.settings import Options
from conjcheck.harness.transport.connection import Connection, InProcess, Worker
from conjcheck.harness.transport.protocol import Program
from conjcheck.harness.transport.shared_state import restoring_globals
from conjref.errors import InputError
from conjref.model.registry import FAMILIES, PAIRS, is_shipped


@dataclass(frozen=True)
class Source:
    words: list[str]  # that name it on the command line
    target: str | None = None
    pickled: bytes | None = None
    adapter: Adapter | None = None  # one that has to stay in this process
    modules: list[str] = field(default_factory=list)  # that define the user's own pairs and families

    def connect(self, options: Options) -> Connection:
        if self.adapter:
            return InProcess(self.adapter)
        if self.target and not options.isolate:
            return InProcess(load_here(self.target))
        source = self.target or self.pickled or b""
        remote = Program(options.exec, options.timeout) if options.exec else Worker(source, options.timeout)
        remote.launch()
        return remote


def load_here(target: str) -> Adapter:
    try:
        with restoring_globals(), redirect_stdout(io.StringIO()):
            return load_adapter(target)
    except BadAdapter as error:
        raise InputError(str(error)) from None


def source_of(target: Adapter | str | os.PathLike[str] | None, options: Options) -> Source:
    if bool(target) == bool(options.exec):
        raise InputError("give either a target, such as example or my_adapter.py, or a command with --exec")
    if options.exec:
        return Source(["--exec", options.exec])
    if isinstance(target, str | os.PathLike):
        return Source([os.fspath(target)], os.fspath(target))
    if not isinstance(target, Adapter):
        raise InputError(f"a target is an Adapter, a path or a name, got {type(target).__name__}")
    words = [_target_of(target)]
    if options.isolate:
        subjects = ((FAMILIES | PAIRS).get(name.partition(".")[0]) for _, name in target.hooks)
        own = {subject.__module__ for subject in subjects if subject and not is_shipped(subject)}
        try:
            return Source(words, pickled=_pickled(target), modules=sorted(own & sys.modules.keys()))
        except Exception as error:
            why = f"the adapter cannot be sent to a worker ({describe(error)}), so it runs in this process"
            warnings.warn(why, stacklevel=3)
    return Source(words, adapter=target)


def _defining_modules(adapter: Adapter) -> list[ModuleType]:
    names = dict.fromkeys(getattr(hook.function, "__module__", "") for hook in adapter.hooks.values())
    return [sys.modules[name] for name in names if name in sys.modules]


def _target_of(adapter: Adapter) -> str:
    """A target for the commands that reproduce failures."""
    for module in _defining_modules(adapter):
        for name, value in vars(module).items():
            if value is adapter and (file := getattr(module, "__file__", None)):
                path = Path(file).relative_to(Path.cwd()) if Path(file).is_relative_to(Path.cwd()) else file
                return f"{path}" if name == "adapter" else f"{path}:{name}"
    return "TARGET"


def _pickled(adapter: Adapter) -> bytes:
    """Functions go by value where a worker could not import them, as with some of pytest's test modules."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, ModuleType) and type(value) is not ModuleType:  # as mpmath's is
                return importlib.import_module, (value.__name__,)
            return super().reducer_override(value)

    with restoring_globals():  # for its lock: the registry is shared
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [m for m in _defining_modules(adapter) if m.__name__ not in registered and not _importable(m)]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            Pickler(content := io.BytesIO()).dump(adapter)
            return content.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _importable(module: ModuleType) -> bool:
    if getattr(module.__spec__, "_initializing", False):  # it is what calls us, and would do so again in the worker
        return False
    folders = sys.path
    for part in module.__name__.split("."):
        if not (spec := PathFinder.find_spec(part, folders)):
            return False
        folders = (
            [str(Path(folder) / part) for folder in folders] if spec.submodule_search_locations is not None else []
        )
    return True
