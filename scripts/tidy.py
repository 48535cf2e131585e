"""Runs clang-tidy on every C++ file, in the build's own batches. One that passed is skipped until its text changes.

With arguments, it checks only those whose path contains one of them.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = Path(os.environ["COGNATE_ENV"])
PASSED = Path(os.environ["COGNATE_CACHE"], "tidy")


def flags_of(command: str) -> list[str]:
    """Those that decide what the code means. The rest, such as the precompiled header, are for GCC."""
    words = shlex.split(command)
    flags = [f"--gcc-toolchain={ENVIRONMENT}", "--target=x86_64-conda-linux-gnu", "-fopenmp"]
    flags.append(f"--sysroot={ENVIRONMENT / 'x86_64-conda-linux-gnu' / 'sysroot'}")
    flags += ["-isystem", str(ENVIRONMENT / "include")]
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith(("-D", "-I", "-std=", "-isystem")) or before == "-isystem":
            flags.append(word)
    return flags


def with_headers(source: Path) -> list[Path]:
    files = [source]
    for file in files:
        for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            candidates = (ROOT / folder / name for folder in ("src", "include", "tests"))
            files += [header for header in candidates if header.exists() and header not in files]
    return files


def check(source: Path, flags: list[str]) -> bool:
    digest = hashlib.sha256(" ".join([str(source), *flags]).replace(str(ROOT), "").encode())
    for file in [ROOT / ".clang-tidy", *with_headers(source)]:
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    marker = PASSED / digest.hexdigest()
    if marker.exists():
        return True
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    marker.touch()
    return True


def main() -> None:
    PASSED.mkdir(exist_ok=True)
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    flags = {Path(entry["file"]).resolve(): flags_of(entry["command"]) for entry in entries}
    wanted = {path for folder in ("src", "tests") for path in (ROOT / folder).rglob("*.cpp")}
    sources = [source for source in sorted(flags) if wanted.intersection(with_headers(source))]
    if unbuilt := sorted(map(str, wanted.difference(*map(with_headers, sources)))):
        sys.exit(f"not part of the build: {', '.join(unbuilt)}")
    sources = [source for source in sources if any(part in str(source) for part in sys.argv[1:] or [""])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: check(source, flags[source]), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files and batches are clean")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
