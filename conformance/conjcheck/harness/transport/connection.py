"""Asking a library questions, and outliving its hangs and crashes."""

import io
import math
import pickle
import sys
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.adapter.errors import BadAdapter
from conjcheck.harness.messages import Greeting, Reply, Request
from conjcheck.harness.transport.process import Child, Ended
from conjcheck.harness.transport.serving import Server
from conjcheck.harness.transport.shared_state import restoring_globals
from conjref.errors import InputError

Receive: TypeAlias = Callable[[float], Reply]  # waits so many seconds for the next reply

_STARTUP = 3  # timeouts, in which a library must load
_LEAST_STARTUP = 30.0
_PATIENT_HANGS = 2  # of one operation, after which its calls get less time
_SLACK = 20  # they then get so many times the operation's slowest answer so far
_LEAST_SECONDS = 2.0
# Hangs and crashes in a row, after which:
_LEAVE_OPERATION = 4  # the rest of the operation is not asked
_HOPELESS = 12  # each operation gets one short call
_LEAVE_RUN = 100  # nothing more is asked


class Connection:
    """A library, wherever it runs."""

    def greet(self) -> Greeting:
        raise NotImplementedError

    def ask(self, requests: Sequence[Request], most_losses: float = math.inf) -> list[Reply]:
        """One reply for each request, whatever the library does. After so many hangs and crashes, none is asked."""
        raise NotImplementedError

    def begin(self, requests: Sequence[Request], most_losses: float = math.inf) -> Callable[[], list[Reply]]:
        """Like `ask`, but the library works while we do. Call the result for the replies, before asking more."""
        return lambda: self.ask(requests, most_losses)

    def forget_losses(self, operation: str | None = None) -> None:
        """Forget the hangs and crashes so far: all, because no verdict has recorded them, or one operation's."""

    def close(self, *, gently: bool = True) -> None:
        pass


class InProcess(Connection):
    """For a debugger, and for adapters that cannot be sent to another process. A hang or a crash is the caller's."""

    def __init__(self, adapter: Adapter) -> None:
        self._server = Server(adapter)

    def greet(self) -> Greeting:
        try:
            return self._server.greeting()
        except BadAdapter as error:
            raise InputError(str(error)) from None

    def ask(self, requests: Sequence[Request], most_losses: float = math.inf) -> list[Reply]:
        with restoring_globals(), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if sys.gettrace():
                return self._answers(requests)
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                return self._answers(requests)

    def _answers(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._server.answer(pickle.loads(pickle.dumps(request))) for request in requests]


class Remote(Connection):
    """A library in a process of its own, which is started again when it is lost.

    A library that keeps hanging or crashing is asked less and less, so that the run still ends soon.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout, self._folder = timeout, Path.cwd()
        self._child: Child | None = None
        self._greeting: Greeting | None = None
        self._slowest = defaultdict[str, float](float)
        self._hangs = Counter[str]()
        self._has_unread_replies = False
        self._losses_in_a_row = 0
        self._losses: dict[str, int] = {}  # in a row, by operation

    def spawn(self) -> Child:
        """Start the process, and send it what it needs first."""
        raise NotImplementedError

    def read_greeting(self, child: Child, seconds: float) -> Greeting:
        raise NotImplementedError

    def exchange(self, child: Child, requests: Sequence[Request]) -> Receive:
        """Send the requests."""
        raise NotImplementedError

    def launch(self) -> Child:
        """Start without waiting, so that the library loads while we do."""
        self._child = self._child or self.spawn()
        return self._child

    def greet(self) -> Greeting:
        if self._greeting is None:
            try:
                self._greeting = self.read_greeting(self.launch(), max(_STARTUP * self._timeout, _LEAST_STARTUP))
            except TimeoutError:
                raise InputError(
                    "the adapter did not say what it implements in the time allowed (see --timeout)"
                ) from None
            except Ended as end:
                raise InputError(f"the adapter did not start: {end}") from None
        return self._greeting

    def ask(self, requests: Sequence[Request], most_losses: float = math.inf) -> list[Reply]:
        return self.begin(requests, most_losses)()

    def begin(self, requests: Sequence[Request], most_losses: float = math.inf) -> Callable[[], list[Reply]]:
        if self._has_unread_replies:  # an exception came between, and they must not be taken for these requests'
            self.close(gently=False)
        is_ready = self._greeting and requests and self._may_ask(requests[0].operation, most_losses)
        self._has_unread_replies = True
        sent = self.exchange(self.launch(), requests) if is_ready else None
        return partial(self._replies, requests, most_losses, sent)

    def _replies(self, requests: Sequence[Request], most_losses: float, sent: Receive | None) -> list[Reply]:
        replies: list[Reply] = []
        while len(replies) < len(requests):
            waiting = requests[len(replies) :]
            if sent or self._may_ask(waiting[0].operation, most_losses):
                self._collect(waiting, replies, sent)
                most_losses -= replies[-1].kind == "lost"
                sent = None
            else:
                replies.append(Reply("declined", message="not asked, after too many hangs or crashes", unasked=True))
        self._has_unread_replies = False
        return replies

    def _may_ask(self, operation: str, most_losses: float) -> bool:
        allowed = 1 if self._losses_in_a_row >= _HOPELESS else _LEAVE_OPERATION
        has_given_up = self._losses_in_a_row >= _LEAVE_RUN or most_losses <= 0
        return not has_given_up and self._losses.get(operation, 0) < allowed

    def _collect(self, requests: Sequence[Request], replies: list[Reply], sent: Receive | None) -> None:
        """Add replies to the list, up to the first hang or crash. `sent` reads them if they are already asked."""
        request = requests[0]
        try:
            self.greet()
            receive = sent or self.exchange(self.launch(), requests)
            for request in requests:
                asked = time.monotonic()
                replies.append(receive(self._timeout_for(request.operation)))
                self._slowest[request.operation] = max(self._slowest[request.operation], time.monotonic() - asked)
                self._losses_in_a_row = self._losses[request.operation] = 0
            return
        except TimeoutError:
            self._hangs[request.operation] += 1
            message = "no answer in the time allowed"
        except (Ended, InputError) as end:
            message = str(end)
        self._losses[request.operation] = self._losses.get(request.operation, 0) + 1
        self._losses_in_a_row += 1
        replies.append(Reply("lost", message=message))
        self.close(gently=False)

    def forget_losses(self, operation: str | None = None) -> None:
        if operation is None:
            self._losses_in_a_row, self._losses = 0, {}
            self._hangs.clear()
        elif self._losses_in_a_row < _HOPELESS and operation in self._losses:
            self._losses[operation] = 0

    def _timeout_for(self, operation: str) -> float:
        """It follows from the operation's own calls, so that a verdict does not depend on what else is run."""
        if self._hangs[operation] < _PATIENT_HANGS and self._losses_in_a_row < _HOPELESS:
            return self._timeout
        return min(self._timeout, max(_LEAST_SECONDS, _SLACK * self._slowest[operation]))

    def close(self, *, gently: bool = True) -> None:
        child, self._child, self._greeting = self._child, None, None
        if child:
            child.stop(gently=gently)


class Worker(Remote):
    """A Python adapter, given as a target or pickled."""

    def __init__(self, source: str | bytes, timeout: float) -> None:
        super().__init__(timeout)
        self._source = source

    def spawn(self) -> Child:
        child = Child([sys.executable, "-P", "-m", "conjcheck.harness.transport.worker"], self._folder, _unpickled)
        child.send(pickle.dumps((sys.path, self._source)))
        return child

    def read_greeting(self, child: Child, seconds: float) -> Greeting:
        greeting = child.receive(seconds)
        if isinstance(greeting, str):
            raise InputError(greeting)
        return greeting

    def exchange(self, child: Child, requests: Sequence[Request]) -> Receive:
        # One by one, so that no two requests share an array.
        child.send(pickle.dumps([pickle.dumps(request) for request in requests]))
        return lambda seconds: Reply(*child.receive(seconds))


def _unpickled(stream: IO[bytes]) -> Iterator[Any]:
    while True:
        yield pickle.load(stream)
