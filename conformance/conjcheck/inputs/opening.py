"""From a path to lines of text, within the limits on a file's size."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from conjref.errors import InputError

MAX_FILE_BYTES = 4_000_000_000
MAX_LINE = 1_000_000  # characters

_BLOCK = 1 << 18  # characters or bytes read at a time
_BLANK = b'\0\t\r ,;|"'  # all that an empty row can hold

# What to do with a file that is not text, by its first bytes.
_ADVICE = {
    rb"PK\x03\x04": "is an Excel or OpenDocument workbook, or a zip archive; save the sheet as CSV, or unzip it",
    rb"\xd0\xcf\x11\xe0": "is an Excel workbook; save the sheet as CSV",
    rb"\x1f\x8b": "is compressed with gzip; decompress it first, as with `gunzip -k`",
    rb"BZh\d1AY": "is compressed with bzip2; decompress it first, as with `bunzip2 -k`",
    rb"\xfd7zXZ": "is compressed with xz; decompress it first, as with `unxz -k`",
    rb"\x28\xb5\x2f\xfd": "is compressed with Zstandard; decompress it first, as with `unzstd`",
    rb"7z\xbc\xaf|Rar!\x1a": "is a compressed archive; extract the CSV file from it first",
    rb"PAR1\x15|ARROW1\0": "is a Parquet or Arrow file; save it as CSV, or pass its column to conjcheck.evaluate",
}


def opened(path: Path, encoding: str) -> io.TextIOWrapper:
    """A byte that the encoding lacks does no harm in a name, and makes a number an error of its own."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is past the limit of {MAX_FILE_BYTES // 10**9} GB")
        return path.open(
            encoding="utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, errors="replace"
        )
    except OSError as error:
        raise InputError(error.strerror) from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None


def lines_of(file: io.TextIOWrapper) -> Iterator[str]:
    assert isinstance(file.buffer, io.BufferedReader)
    first_bytes = file.buffer.peek()
    for signature, advice in _ADVICE.items():
        if re.match(signature, first_bytes):
            raise InputError(advice)
    return chain.from_iterable(_blocks(file))


def has_more_lines(path: Path, limit: int) -> bool:
    """Whether more lines than that hold something. Counting is quick, where reading them all takes a minute."""
    if path.stat().st_size < 2 * limit:
        return False
    with path.open("rb") as file:
        if sum(block.count(b"\n") for block in iter(partial(file.read, _BLOCK), b"")) < limit:
            return False
        file.seek(0)
        lines, last = 0, b"\n"
        while block := file.read(_BLOCK):
            text = last + block.translate(None, _BLANK)
            while b"\n\n" in text:
                text = text.replace(b"\n\n", b"\n")
            lines += text.count(b"\n", 1)
            last = text[-1:]
    return lines + (last != b"\n") > limit


def _blocks(file: io.TextIOWrapper) -> Iterator[io.StringIO]:
    try:
        while block := file.read(_BLOCK):
            if "\0" in block:
                raise InputError("is not text; save it as CSV, or if it is UTF-16, give --encoding utf-16")
            if len(rest := file.readline(MAX_LINE)) == MAX_LINE:
                raise InputError(f"has a line past the limit of {MAX_LINE:,} characters")
            yield io.StringIO(block + rest)
    except UnicodeError as error:
        raise InputError(f"is not {file.encoding} text: {error}") from None
