"""Finding the documents of an audit, with their notation, and judging each."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from conjcheck.audit.documents.context.statements import gather
from conjcheck.audit.documents.sources.files import Document, documents_in, read_document, read_text
from conjcheck.audit.documents.sources.macros import Macros
from conjcheck.audit.documents.sources.pieces import Piece
from conjcheck.audit.documents.verdicts.results import Judged, judge_steps, step_ids
from conjcheck.audit.results import Settings
from conjref.errors import InputError

NOTATION_FILE = "notation.conjcheck"


class _NotationLine(NamedTuple):
    """A line of a notation file, and the patterns for the documents that it is for."""

    piece: Piece
    patterns: tuple[str, ...]


def load_documents(paths: Sequence[Path], notation: Path | None = None) -> list[Document]:
    """A file that another includes is read as part of that one."""
    root = Path(os.path.commonpath([path.absolute() if path.is_dir() else path.absolute().parent for path in paths]))
    files = list(dict.fromkeys(file for path in paths for file in (documents_in(path) if path.is_dir() else [path])))
    if not files:
        raise InputError(f"{paths[0]} holds no .tex, .md, .qmd, .rst or .ipynb file")
    if notation is None and (root / NOTATION_FILE).is_file() and not (root / NOTATION_FILE).is_symlink():
        notation = root / NOTATION_FILE
    entries = _notation(notation) if notation else []
    documents = {file: _with_notation(file, root, entries) for file in files}
    kept: dict[Path, Document] = {}
    for file, document in sorted(documents.items(), key=lambda pair: -len(pair[1].included)):
        if not any(file.resolve() in other.included for other in kept.values()):
            kept[file] = document
    return [kept[file] for file in files if file in kept]


def _notation(path: Path) -> list[_NotationLine]:
    entries = []
    patterns: tuple[str, ...] = ("*",)
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line.startswith("[") and line.endswith("]") and "\\" not in line:
            patterns = tuple(line[1:-1].replace(",", " ").split())
        elif line and line[0] not in "%#":
            entries.append(_NotationLine(Piece("comment", line, path.name, number), patterns))
    return entries


def _with_notation(path: Path, root: Path, entries: list[_NotationLine]) -> Document:
    macros, name = Macros(), Path(os.path.relpath(path, root)).as_posix()
    own = [piece for piece, patterns in entries if any(fnmatchcase(name, pattern) for pattern in patterns)]
    lines = [Piece("comment", macros.expand(piece.text), piece.file, piece.line) for piece in own]
    document = read_document(path, root, macros)
    return Document(document.name, (*lines, *document.pieces), document.included, document.unread)


def ids_of(document: Document) -> tuple[str, ...]:
    return tuple(step_ids(gather(document.pieces)))


def judge_document(document: Document, seed: int, settings: Settings) -> Judged:
    claims, notes = judge_steps(gather(document.pieces), seed, settings)
    return Judged(claims, [*document.unread, *notes])
