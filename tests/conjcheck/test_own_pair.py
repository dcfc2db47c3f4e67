"""The manual's own pair, with no edit to the package. Its page runs the right version; these are the wrong ones."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
FILES = dict(re.findall(r'^```python title="([^"]+)"\n(.*?)^```$', PAGE, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize(
    ("right", "wrong", "command", "verdict"),
    [
        ("3 * data.n / 2", "data.n", ["verify", "maxwell-gamma"], "posterior"),
        ("1.5 * len(data)", "len(data)", ["run", "speeds_adapter.py", "--examples", "0"], "WRONG"),
    ],
)
def test_a_mistake_is_found(tmp_path, right, wrong, command, verdict):
    assert any(right in text for text in FILES.values())
    for name, text in FILES.items():
        (tmp_path / name).write_text(text.replace(right, wrong), "utf-8")
    arguments = [sys.executable, "-m", "conjcheck", *command, "--plugin", "speeds.py"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert verdict in done.stdout
    assert "Traceback" not in done.stderr


def test_a_plugins_operations_are_listed(tmp_path):
    (tmp_path / "speeds.py").write_text(FILES["speeds.py"], "utf-8")
    arguments = [sys.executable, "-m", "conjcheck", "list", "maxwell", "--plugin", "speeds.py"]
    assert "maxwell.logpdf" in subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True).stdout
