"""The process that does the work, and the messages to and from it. src/cli/worker has the other end."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import IO, Any

from cognate._errors import ConfigError, InputError, RunError
from cognate._program import find_program
from cognate._progress import LOG, Progress

ERRORS = {"config": ConfigError, "input": InputError, "failure": RunError}
BAD_INPUT = 2  # an exit status

OnStep = Callable[[dict[str, Any]], bool]  # gives whether to go on


def _as_json(value: object) -> object:
    if isinstance(value, os.PathLike | bytes):
        return {"$bytes": list(os.fsencode(value))}
    if hasattr(value, "tolist"):  # NumPy's numbers
        return value.tolist()
    raise TypeError(f"Cognate takes no {type(value).__name__} as an argument")


def _log_last_errors(channel: socket.socket) -> None:
    """Such as that of a run that could not save as it stopped."""
    with contextlib.suppress(OSError), channel.makefile("rb") as rest:
        channel.shutdown(socket.SHUT_WR)
        for line in rest:
            if line.startswith(b'{"error":') and line.endswith(b"\n"):
                LOG.error("while stopping: %s", json.loads(line)["text"])


def _end(process: "subprocess.Popen[bytes]", channel: socket.socket, files: list[IO[bytes]], owner: int) -> None:
    """A run saves before it ends. Ctrl-C during that wait kills it."""
    if os.getpid() != owner:
        process.returncode = 0  # it is the parent's to wait for
        return
    try:
        _log_last_errors(channel)
        process.wait()
    finally:
        process.kill()
        process.wait()
        channel.close()
        for file in files:
            file.close()


def _leave_channels() -> None:
    """In a forked process, which would otherwise keep the workers from noticing that their parent has ended."""
    for channel in list(_channels):
        if (descriptor := channel.detach()) >= 0:
            os.close(descriptor)


_channels: "weakref.WeakSet[socket.socket]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_leave_channels)


class Worker:
    """It ends when it is closed or dropped, or when this process ends."""

    def __init__(self, folder: str | None = None) -> None:
        program, environment = find_program()
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(None)
        _channels.add(self._channel)
        self._answers = self._channel.makefile("rb")
        self._output, self._output_read = tempfile.TemporaryFile(), 0  # noqa: SIM115
        with theirs:  # in a session of its own, Ctrl-C reaches only Python
            theirs.settimeout(None)
            self._process = subprocess.Popen(
                [program, "worker"],
                stdin=theirs.fileno(),
                stdout=self._output,
                stderr=self._output,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        self._owner = os.getpid()
        self.close = weakref.finalize(
            self, _end, self._process, self._channel, [self._answers, self._output], self._owner
        )

    @property
    def is_usable(self) -> bool:
        return self.close.alive and self._owner == os.getpid()

    def call(
        self, job: str, arguments: Mapping[str, Any], progress: bool | None = False, on_step: OnStep | None = None
    ) -> tuple[Any, bytes]:
        """Gives the job's result, and the bytes that came with it. Only the job's own errors leave it usable."""
        screen = Progress(progress)
        message = {"job": job, "screen_width": screen.width, **arguments}
        request = json.dumps(message, ensure_ascii=False, allow_nan=False, default=_as_json)
        try:
            self._send(request)
            answer = self._follow(screen, on_step)
            data = self._answers.read(answer.get("bytes", 0))
            if len(data) < answer.get("bytes", 0):
                raise self._explain_end([])
            if output := self._take_output():
                print(output, end="", file=sys.stderr)
        except BaseException:
            screen.clear()
            self.close()
            raise
        screen.clear()
        if "error" in answer:
            raise ERRORS[answer["error"]](answer["text"])
        return answer["result"], data

    def _send(self, text: str) -> None:
        with contextlib.suppress(ConnectionError):  # the next read tells why
            self._channel.sendall(text.encode(errors="replace") + b"\n", socket.MSG_NOSIGNAL)

    def _receive(self) -> Any:
        with contextlib.suppress(ConnectionError):
            if (line := self._answers.readline()).endswith(b"\n"):
                return json.loads(line)

    def _follow(self, screen: Progress, on_step: OnStep | None) -> Any:
        errors = []
        while message := self._receive():
            if "step" in message and on_step:
                self._send(json.dumps(on_step(message["step"])))
            elif message.get("log") == "error":
                errors.append(message["text"])
            elif "log" in message:
                screen.take(message["log"], message["text"])
            else:
                return message
        raise self._explain_end(errors)

    def _take_output(self) -> str:
        """What libraries and other ranks have printed since the last time."""
        size = os.fstat(self._output.fileno()).st_size
        output = os.pread(self._output.fileno(), size - self._output_read, self._output_read)
        self._output_read += len(output)
        return output.decode(errors="replace")

    def _explain_end(self, errors: list[str]) -> Exception:
        status = self._process.wait()
        how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        message = "\n".join([f"Cognate's process {how}", *errors, self._take_output()]).strip()
        return (InputError if status == BAD_INPUT else RunError)(message)


def do_job(job: str, arguments: Mapping[str, Any], progress: bool | None, on_step: OnStep | None = None) -> Any:
    """In a worker of its own, which has ended when this returns."""
    worker = Worker()
    try:
        return worker.call(job, arguments, progress, on_step)[0]
    finally:
        worker.close()


class LastingWorker:
    """A worker that threads share. After an interrupted call or a fork, the next call starts a new one."""

    def __init__(self, model: Mapping[str, Any] | None = None) -> None:
        self._model, self._folder = model, os.getcwd() if model else "/"
        self._lock, self._owner = threading.Lock(), os.getpid()
        self.facts: dict[str, Any] = {}
        self._worker = self._start()

    def _start(self) -> Worker:
        worker = Worker(self._folder)
        try:
            facts = worker.call("load", self._model)[0] if self._model else {}
            if self.facts and self.facts != facts:
                raise RunError("the model's files have changed since it was loaded; load it again")
        except BaseException:
            worker.close()
            raise
        self.facts = facts
        return worker

    def call(self, job: str, arguments: Mapping[str, Any]) -> tuple[Any, bytes]:
        if self._owner != os.getpid():
            self._lock, self._owner = threading.Lock(), os.getpid()
        with self._lock:
            if not self._worker.is_usable:
                self._worker = self._start()
            return self._worker.call(job, arguments)
