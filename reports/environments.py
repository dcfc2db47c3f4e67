"""An environment for each library, and running programs in it."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from conjref.errors import InputError
from reports.catalogue import REPORTS, Library

SNIPPET_SECONDS = 120
_OWN_MISTAKES = ("ModuleNotFoundError", "SyntaxError", "Error: Cannot find module", "Error in library(")

_HAS_VERSIONS = """
import sys
from importlib.metadata import version
from pathlib import Path
import conjcheck
pins = [pin.split("==") for pin in sys.argv[1:]]
is_this_checkout = Path.cwd().resolve() in Path(conjcheck.__file__).resolve().parents
sys.exit(not is_this_checkout or any(version(name).partition("+")[0] != wanted for name, wanted in pins))
"""


@dataclass(frozen=True)
class Environment:
    """A virtual environment, or a folder of Node modules. R's packages are the system's."""

    library: Library
    folder: Path

    @property
    def python(self) -> str:
        if self.library.language != "python":
            return sys.executable
        return str(self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

    def prepare(self) -> None:
        """An environment that already has this checkout and the stated versions is left as it is."""
        pins = self.library.install
        if self.library.language == "javascript":
            self._must("npm", "install", "--prefer-offline", "--no-audit", "--prefix", str(self.folder), *pins)
        elif self.library.language == "python":
            if not Path(self.python).exists():
                self._must(sys.executable, "-m", "venv", "--without-pip", str(self.folder))
            if self.run(self.python, "-c", _HAS_VERSIONS, *pins).returncode:
                pip = [sys.executable, "-m", "pip", "--python", self.python]
                self._must(*pip, "install", "--no-compile", "--editable", ".", *pins)

    def run(self, *command: str, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
        """From the checkout, so that no command in a report holds an absolute path."""
        variables = os.environ | {"NODE_PATH": str(self.folder / "node_modules"), "OMP_NUM_THREADS": "1"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # modules are compiled when they are first used
        try:
            return subprocess.run(
                command, cwd=REPORTS.parent, env=variables, capture_output=True, text=True, timeout=timeout
            )
        except FileNotFoundError:
            raise InputError(f"{self.library.name} needs {command[0]}, which is not installed") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"{command[0]} did not end within {timeout} seconds") from None

    def output_of(self, snippet: str) -> str:
        """What it prints, or the exception that ends it."""
        interpreters = {"python": [self.python, "-c"], "javascript": ["node", "-e"], "r": ["Rscript", "-e"]}
        done = self.run(*interpreters[self.library.language], snippet, timeout=SNIPPET_SECONDS)
        if not done.returncode:
            return done.stdout.strip()
        errors = [line.strip() for line in done.stderr.splitlines() if "Error" in line]
        if not errors or errors[-1].startswith(_OWN_MISTAKES):
            raise InputError(f"the snippet itself is at fault:\n{done.stderr}")
        return errors[-1]

    def _must(self, *command: str) -> None:
        if (done := self.run(*command)).returncode:
            raise InputError(f"cannot set up {self.library.name}:\n{done.stderr}")
