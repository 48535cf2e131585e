"""Runs llama.cpp's `llama-embedding`, from PATH."""

import contextlib
import json
import subprocess
from pathlib import Path

TRIES = 10


def llama_cpp_vectors(model: Path, texts: list[str], scratch: Path) -> list[list[float]]:
    (scratch / "texts.txt").write_text("<cut>".join(texts))
    command: list[str | Path] = ["llama-embedding", "-m", model, "-f", scratch / "texts.txt", "--no-escape", "-t", "1"]
    command += ["--embd-separator", "<cut>", "--embd-output-format", "array", "-c", "2048"]
    for _ in range(TRIES):  # on a busy machine it can end before its own thread has printed everything, or mix it up
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        with contextlib.suppress(json.JSONDecodeError):
            vectors: list[list[float]] = json.loads(output)
            return vectors
    raise RuntimeError("llama-embedding never printed all of its vectors")
