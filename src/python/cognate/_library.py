"""The shared library's C functions. ctypes releases the GIL during each call.

Run as a script, it answers calls from its standard input. It therefore imports nothing of the package's, nor NumPy.
"""

import ctypes
import json
import os
import pickle
import signal
import sys
import weakref
from ctypes import byref, c_bool, c_char_p, c_int64, c_size_t, c_void_p
from typing import Any

BAD_INPUT = 2


class Library:
    """With `model`, which is a path, a tokenizer, a device and a precision, it holds that model."""

    def __init__(self, file: str, model: tuple[bytes, ...]) -> None:
        self._library = ctypes.CDLL(file)
        self._library.cognate_result.restype = c_void_p
        self._model = c_void_p()
        self.fingerprint = b""
        if model:
            self.fingerprint = self._run("cognate_load", *model, byref(self._model))
            weakref.finalize(self, self._library.cognate_free, self._model).atexit = False

    def _run(self, function: str, *arguments: Any) -> bytes:
        status = getattr(self._library, function)(*arguments)
        size = c_size_t()
        result = ctypes.string_at(self._library.cognate_result(byref(size)), size.value)
        if status != 0:
            raise (ValueError if status == BAD_INPUT else RuntimeError)(result.decode(errors="replace"))
        return result

    def embed(self, programs: list[bytes], pooling: bytes) -> tuple[bytes, int]:
        count, width = len(programs), c_int64()
        texts, sizes = (c_char_p * count)(*programs), (c_size_t * count)(*map(len, programs))
        rows = self._run("cognate_embed", self._model, texts, sizes, c_size_t(count), pooling, byref(width))
        return rows, width.value

    def augment(self, code: bytes, language: bytes, seed: int, count: int, preserving: bool) -> tuple[str, list[str]]:
        numbers = c_int64(seed), c_int64(count), c_bool(preserving)
        fault, variants = json.loads(self._run("cognate_augment", code, c_size_t(len(code)), language, *numbers))
        return fault, variants


def serve() -> None:
    """Each call is a name and its arguments, the first of them `Library`'s own. Each answer is a value or an error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    library = None
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        name, arguments = pickle.load(sys.stdin.buffer)
        answer: object = None
        try:
            if library is None:
                library = Library(*arguments)
                answer = library.fingerprint
            else:
                answer = getattr(library, name)(*arguments)
        except (OSError, RuntimeError, ValueError) as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
