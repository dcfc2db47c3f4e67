"""First adapters, which run as they are."""

from importlib.resources import files
from pathlib import Path

from conjcheck.files import write_atomically
from conjref.errors import InputError, unknown

# Each language's file, and how to run it.
STARTERS = {
    "python": ("adapter.py", "conjcheck run adapter.py"),
    "node": ("adapter.js", 'conjcheck run --exec "node adapter.js"'),
    "r": ("adapter.R", 'conjcheck run --exec "Rscript adapter.R"'),
}


def write_starter(language: str = "python", folder: Path | str = ".") -> Path:
    """Write an adapter to build on. An existing file is never replaced."""
    if language.lower() not in STARTERS:
        raise unknown("language", language, STARTERS)
    path = Path(folder) / STARTERS[language.lower()][0]
    if path.exists():
        raise InputError(f"{path} already exists")
    write_atomically(path, (files(__package__) / "templates" / f"{path.name}.in").read_bytes())
    return path
