"""Which files are documents, and reading one with the files that it includes. Nothing outside its folder is read."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from conjcheck.audit.claims import SEARCHED_SUFFIXES
from conjcheck.audit.documents.limits import MAX_DOCUMENT_BYTES, MAX_FORMULAS, MAX_INCLUDES, MAX_NOTEBOOK_BYTES
from conjcheck.audit.documents.sources.latex import read_latex
from conjcheck.audit.documents.sources.macros import Macros
from conjcheck.audit.documents.sources.markdown import read_markdown
from conjcheck.audit.documents.sources.pieces import Piece
from conjcheck.audit.documents.sources.rst import read_rst
from conjref.errors import InputError


@dataclass(frozen=True)
class Document:
    name: str  # the path from the audited folder
    pieces: tuple[Piece, ...]
    included: frozenset[Path] = frozenset()
    unread: tuple[str, ...] = ()  # a sentence for each file that it includes and that was not read


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def documents_in(folder: Path) -> list[Path]:
    """Hidden files and folders are left out, and so are links that lead outside."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(SEARCHED_SUFFIXES) and name[0] != "."]
    return sorted(path for path in found if _is_inside(path, folder))


def _is_inside(path: Path, folder: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError):
        return False


def read_text(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> str:
    if path.stat().st_size > limit:
        raise InputError(f"{path} is past the limit of {limit:,} bytes")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_document(path: Path, root: Path, macros: Macros) -> Document:
    """Files are named by their paths from `root`."""
    reader = _Reader(path, root, macros)
    try:
        pieces = reader.pieces()
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    if sum(piece.kind in ("inline", "display") for piece in pieces) > MAX_FORMULAS:
        raise InputError(f"{path} is past the limit of {MAX_FORMULAS:,} formulas")
    return Document(reader.name(path), tuple(pieces), frozenset(reader.included), tuple(reader.unread))


class _Reader:
    def __init__(self, path: Path, root: Path, macros: Macros) -> None:
        self._path, self._root, self._macros, self._size = path, root, macros, 0
        self.included: set[Path] = set()
        self.unread: list[str] = []

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def pieces(self) -> list[Piece]:
        match self._path.suffix.lower():
            case ".tex":
                return self._latex(self._path)
            case ".ipynb":
                return self._notebook()
            case ".rst":
                return read_rst(read_text(self._path), self.name(self._path), self._macros)
        return read_markdown(read_text(self._path), self.name(self._path), self._macros)

    def _count(self, text: str) -> str:
        self._size += len(text)
        if self._size > MAX_DOCUMENT_BYTES or len(self.included) > MAX_INCLUDES:
            raise InputError(f"{self._path} is past the limit of {MAX_DOCUMENT_BYTES:,} bytes or {MAX_INCLUDES} files")
        return text

    def _latex(self, path: Path) -> list[Piece]:
        return read_latex(self._count(read_text(path)), self.name(path), self._macros, self._include)

    def _include(self, name: str) -> list[Piece]:
        """Each file is read once. A package of the author's own gives only its macros."""
        folder, package = self._path.parent, name.endswith(".sty")
        path = next((path for path in (folder / f"{name}.tex", folder / name) if _is_inside(path, folder)), None)
        if path is None:
            if not package:
                self.unread.append(f"{self.name(self._path)} includes {name}, which is no file in its folder")
            return []
        if path.resolve() in (*self.included, self._path.resolve()):
            return []
        self.included.add(path.resolve())
        pieces = self._latex(path)
        return [] if package else pieces

    def _notebook(self) -> list[Piece]:
        """Lines are counted through the sources of all cells, one after another."""
        try:
            cells = msgspec.json.decode(read_text(self._path, MAX_NOTEBOOK_BYTES), type=_Notebook).cells
        except msgspec.DecodeError as error:
            raise InputError(f"{self._path} is not a Jupyter notebook: {error}") from None
        pieces, lines = [], 0
        for number, cell in enumerate(cells, 1):
            source = "".join(cell.source)
            if cell.cell_type == "markdown":
                own = read_markdown(self._count(source) + "\n\n", self.name(self._path), self._macros)
                pieces += [replace(piece, line=piece.line + lines, cell=number) for piece in own]
            lines += source.count("\n") + 1
        return pieces
