"""Importing a user's own pairs and families, which join the catalogue when their classes are defined."""

import hashlib
import importlib
import sys
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from conjref.errors import InputError
from conjref.operations import Operation


def load_plugins(plugins: Iterable[str]) -> None:
    """Import each `.py` file or module, once. A worker process must call this too, before it looks up their ids."""
    for plugin in plugins:
        is_file = plugin.endswith(".py")
        if is_file and not Path(plugin).is_file():
            raise InputError(f"plugin {plugin}: no such file")
        try:
            if is_file:
                _import_file(Path(plugin).resolve())
            else:
                importlib.import_module(plugin)
        except (Exception, SystemExit) as error:
            raise InputError(f"plugin {plugin} could not be imported: {type(error).__name__}: {error}") from error


def _import_file(path: Path) -> None:
    # The name is the same in every process, so that the classes pickle, and it shadows no real module.
    name = f"conjcheck_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise


def verify_own(ops: Iterable[Operation], *, statistics: bool = False) -> None:
    """Raise NotCertified unless the user's own definitions behind these operations pass verification."""
    if own := [op for op in ops if not op.is_shipped]:
        from conjref.verify import require_verified  # slow to import, and most runs have none

        require_verified(own, statistics=statistics)
