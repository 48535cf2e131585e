"""Shows a job's messages, and below them a line that is redrawn."""

import logging
import shutil
import sys
import time

LOG = logging.getLogger("cognate")
SECONDS_BETWEEN_DRAWINGS = 0.1
NOTEBOOK_WIDTH = 90


class Progress:
    """With `shown` None, it shows on a terminal and in a notebook. What it does not show goes to the logger."""

    def __init__(self, shown: bool | None) -> None:
        in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if in_notebook else sys.stderr  # a notebook paints standard error red
        self._shown = (in_notebook or bool(self._stream and self._stream.isatty())) if shown is None else shown
        self.width = (NOTEBOOK_WIDTH if in_notebook else shutil.get_terminal_size().columns) if self._shown else 0
        self._drawn, self._drawn_at = 0, 0.0  # columns, and a time

    def take(self, kind: str, text: str) -> None:
        if kind == "status":
            return self._draw(text)
        self.clear()
        if kind == "info" and self._shown:
            print(text, file=self._stream, flush=True)
        else:
            LOG.log(logging.INFO if kind == "info" else logging.WARNING, text)

    def clear(self) -> None:
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=self._stream, flush=True)
            self._drawn = 0

    def _draw(self, text: str) -> None:
        if not text:
            self.clear()
        elif self._shown and time.monotonic() - self._drawn_at >= SECONDS_BETWEEN_DRAWINGS:
            print(f"\r{text:{self._drawn}}", end="", file=self._stream, flush=True)
            self._drawn, self._drawn_at = max(self._drawn, len(text)), time.monotonic()
