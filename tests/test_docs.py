"""Every example in the manual runs, page by page, in an empty folder."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# Python blocks share a namespace, in a process of their own: a page may add its own pair to the catalogue.
INTERPRETER = """
import json, sys, traceback, types
sys.modules["page"] = page = types.ModuleType("page")
replies, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    try:
        exec(compile(json.loads(line), "example", "exec"), vars(page))
        print("null", file=replies, flush=True)
    except BaseException:
        print(json.dumps(traceback.format_exc()), file=replies, flush=True)
"""


def run_console(block, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        output = done.stdout + done.stderr
        status = re.search(r"# exit (\d)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{output}"
        for line in shown.splitlines():
            for piece in line.split("..."):
                assert " ".join(piece.split()) in " ".join(output.split()), f"{command}\nlacks: {line}\n{output}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(python|console)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", INTERPRETER], cwd=tmp_path, **pipes) as python:
        for language, title, block in FENCE.findall(page.read_text("utf-8")):
            if title:
                (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / title).write_text(block, "utf-8")
            elif language == "console":
                run_console(block, tmp_path)
            elif language == "python":
                print(json.dumps(block), file=python.stdin, flush=True)
                error = json.loads(python.stdout.readline())
                assert error is None, f"{block}\n{error}"


@cache
def prose_of(page):
    return FENCE.sub("", page.read_text("utf-8"))


@cache
def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors_of(target))


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("reports/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"(?<!\\)\]\((?!https?:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_a_broken_link_is_seen():
    readme = ROOT / "README.md"
    assert leads_somewhere("docs/adapters.md#a-librarys-own-object", readme)
    assert not any(leads_somewhere(link, readme) for link in ("docs/none.md", "docs/adapters.md#none", "#none"))


def test_the_readme_lists_every_page():
    readme = prose_of(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
