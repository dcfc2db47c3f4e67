"""A library in any language, behind lines of JSON on its standard input and output."""

import json
import os
import shlex
import time
from collections.abc import Iterator, Sequence
from typing import IO, Any

import msgspec

from conjcheck.harness.adapter.errors import printable
from conjcheck.harness.adapter.return_values import Malformed, reduced
from conjcheck.harness.display import jsonable
from conjcheck.harness.messages import Greeting, Repeated, Reply, Request, Signature
from conjcheck.harness.transport.connection import Receive, Remote
from conjcheck.harness.transport.process import Child
from conjref.errors import InputError

PROTOCOL = 1
MAX_LINE = 64 * 2**20


class _Hello(msgspec.Struct):
    name: str
    operations: dict[str, Signature] | list[str]
    version: str = ""
    dtype: str = "float64"
    language: str = "other"


class Program(Remote):
    def __init__(self, command: str, timeout: float) -> None:
        super().__init__(timeout)
        self._command = command
        self._asked = 0

    def spawn(self) -> Child:
        try:
            words = shlex.split(self._command) if os.name == "posix" else self._command.strip()
            if not words:
                raise InputError("the command is empty")
            child = Child(words, self._folder, _objects)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot start {self._command!r}: {getattr(error, 'strerror', error)}") from None
        child.send(_line({"protocol": PROTOCOL}))
        return child

    def read_greeting(self, child: Child, seconds: float) -> Greeting:
        return read_greeting(_next_with(child, "protocol", seconds))

    def exchange(self, child: Child, requests: Sequence[Request]) -> Receive:
        """Requests are sent ahead, so that the program need not wait for us. Its replies may come in any order."""
        numbers = range(self._asked + 1, self._asked + len(requests) + 1)
        self._asked += len(requests)
        lines = (
            _line({"id": number, "operation": request.operation, "inputs": _inputs(request)})
            for number, request in zip(numbers, requests, strict=True)
        )
        child.send(b"".join(lines))
        awaited, arrived = iter(numbers), dict[object, dict[str, Any]]()

        def receive(seconds: float) -> Reply:
            number, deadline = next(awaited), time.monotonic() + seconds
            while number not in arrived:
                message = _next_with(child, "id", deadline - time.monotonic())
                if isinstance(message["id"], int | float) and numbers[0] <= message["id"] <= numbers[-1]:
                    arrived.setdefault(message["id"], message)
            return read_reply(arrived.pop(number))

        return receive


def _inputs(request: Request) -> dict[str, Any]:
    return {
        name: _written_out(value) if isinstance(value, Repeated) else jsonable(value)
        for name, value in request.inputs.items()
    }


def _written_out(data: Repeated) -> msgspec.Raw:
    """Repeating a block's text is far quicker than spelling each number again."""
    entries = msgspec.json.encode(jsonable(data.block))[1:-1]
    return msgspec.Raw(b"[" + b",".join([entries] * data.times) + b"]")


def read_greeting(message: dict[str, Any]) -> Greeting:
    if message["protocol"] != PROTOCOL:
        found = printable(repr(message["protocol"]))
        raise InputError(f"the adapter speaks protocol {found}, and this conjcheck speaks protocol {PROTOCOL}")
    try:
        hello = msgspec.convert(message, _Hello)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"the adapter's first message is malformed: {error}") from None
    operations = (
        hello.operations if isinstance(hello.operations, dict) else dict.fromkeys(hello.operations, Signature())
    )
    return Greeting(
        name=printable(hello.name),
        version=printable(hello.version),
        dtype=printable(hello.dtype),
        language=printable(hello.language),
        hooks={("implements", name): signature for name, signature in operations.items()},
    )


def read_reply(message: dict[str, Any]) -> Reply:
    if message.get("error") is not None:
        return Reply("raised", message=printable(str(message["error"])))
    if message.get("unsupported") is not None:
        return Reply("declined", message=printable(str(message["unsupported"])))
    if "value" not in message:
        return Reply("malformed", message='the reply has no "value", "unsupported" or "error"')
    try:
        return Reply("value", reduced(_numbers(message["value"])))
    except Malformed as error:
        return Reply("malformed", message=str(error))
    except RecursionError:
        return Reply("malformed", message="the reply is nested too deep")


def _numbers(value: Any) -> Any:
    """Text is a number in decimal or hexadecimal, or a word for one that is not finite."""
    if isinstance(value, dict):
        return {printable(name): _numbers(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_numbers(entry) for entry in value]
    try:
        return (float.fromhex(value) if "0x" in value.lower() else float(value)) if isinstance(value, str) else value
    except (ValueError, OverflowError):
        return value


def _next_with(child: Child, key: str, seconds: float) -> dict[str, Any]:
    """Anything else is taken for something that the library printed."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        message = child.receive(left)
        if key in message:
            return message
    raise TimeoutError


def _objects(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    while line := stream.readline(MAX_LINE):
        try:
            message = json.loads(line[line.index(b"{") :])  # a print without a newline may come first
        except (ValueError, RecursionError):
            continue
        yield message


def _line(message: dict[str, Any]) -> bytes:
    return msgspec.json.encode(message) + b"\n"
