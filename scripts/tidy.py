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
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = Path(os.environ["COGNATE_ENV"])
PASSED = Path(os.environ["COGNATE_CACHE"], "tidy")
# Precompiled for the files that do not use LibTorch. The others get the header that the build precompiles.
COMMON_HEADERS = ["algorithm", "filesystem", "functional", "nlohmann/json.hpp", "ranges", "spdlog/spdlog.h"]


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


def marker_of(source: Path, flags: list[str]) -> Path:
    """The file that exists if this text has passed."""
    digest = hashlib.sha256(" ".join([str(source), *flags]).replace(str(ROOT), "").encode())
    for file in [ROOT / ".clang-tidy", *with_headers(source)]:
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    return PASSED / digest.hexdigest()


def precompile(header: Path, flags: list[str], output: Path) -> list[str]:
    """Gives the flags that use the result."""
    command = ["clang-22", "-x", "c++-header", str(header), "-o", str(output), "-fpch-instantiate-templates", "-w"]
    subprocess.run([*command, *flags], check=True)
    return ["-include-pch", str(output)]


def check(source: Path, flags: list[str], header_flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source), "--"]
    done = subprocess.run([*command, *flags, *header_flags], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    marker_of(source, flags).touch()
    return True


def check_all(sources: list[Path], entries: dict[Path, dict[str, str]]) -> int:
    """Gives the number that fail."""
    flags = {source: flags_of(entries[source]["command"]) for source in sources}
    changed = [source for source in sources if not marker_of(source, flags[source]).exists()]
    with_torch = {source for source in changed if "cmake_pch" in entries[source]["command"]}
    torch_source = next(path for path in entries if path.name == "cmake_pch.hxx.cxx")
    torch_flags = flags_of(entries[torch_source]["command"])
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        common = Path(scratch, "common.h")
        common.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS))
        headers = {}
        if with_torch:
            headers[True] = pool.submit(precompile, torch_source.with_suffix(""), torch_flags, Path(scratch, "torch"))
        if set(changed) - with_torch:
            headers[False] = pool.submit(precompile, common, torch_flags, Path(scratch, "common"))
        results = pool.map(
            lambda source: check(source, flags[source], headers[source in with_torch].result()),
            sorted(changed, key=with_torch.__contains__),
        )
        return list(results).count(False)


def main() -> None:
    PASSED.mkdir(exist_ok=True)
    listed = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in listed}
    wanted = {path for folder in ("src", "tests") for path in (ROOT / folder).rglob("*.cpp")}
    sources = [source for source in sorted(entries) if wanted.intersection(with_headers(source))]
    if unbuilt := sorted(map(str, wanted.difference(*map(with_headers, sources)))):
        sys.exit(f"not part of the build: {', '.join(unbuilt)}")
    sources = [source for source in sources if any(part in str(source) for part in sys.argv[1:] or [""])]
    failed = check_all(sources, entries)
    print(f"clang-tidy: {len(sources) - failed} of {len(sources)} files and batches are clean")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
