"""Reading the JSON files that a run writes, plain or compressed with gzip."""

import gzip
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from conjref.errors import InputError

FORMAT = 1
MAX_BYTES = 256 * 2**20

T = TypeVar("T")


class _Stamp(msgspec.Struct):
    format: int


def read_stored(path: Path, kind: type[T], description: str, newest: int = FORMAT) -> T:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_BYTES // 2**20} MB")
        if not 1 <= (found := msgspec.json.decode(content, type=_Stamp).format) <= newest:
            raise InputError(f"{path} has format {found}, and this conjcheck reads format {newest}")
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is not {description}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
