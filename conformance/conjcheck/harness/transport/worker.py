"""The process that holds a Python library. It reads pickled batches of requests, and writes one reply at a time."""

import io
import os
import pickle
import sys
import warnings
from typing import IO, Any

import numpy as np

from conjcheck.harness.adapter.errors import BadAdapter, describe
from conjcheck.harness.adapter.targets import load_adapter
from conjcheck.harness.transport.serving import Server


def main() -> None:
    requests, replies = _take_pipes()
    sys.path[:], source = pickle.load(requests)
    warnings.simplefilter("ignore")
    try:
        server = Server(load_adapter(source) if isinstance(source, str) else pickle.loads(source))
        _send(replies, server.greeting())
    except Exception as error:
        _send(replies, str(error) if isinstance(error, BadAdapter) else f"cannot load the adapter: {describe(error)}")
        return
    np.seterr(all="ignore")
    while requests.peek(1):
        for request in pickle.load(requests):
            _send(replies, tuple(server.answer(pickle.loads(request))))


def _take_pipes() -> tuple[io.BufferedReader, IO[bytes]]:
    """Leave the library an empty standard input, and send what it prints, even from C, to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _send(replies: IO[bytes], message: Any) -> None:
    replies.write(pickle.dumps(message))
    replies.flush()


if __name__ == "__main__":
    main()
