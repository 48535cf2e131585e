"""Packs a build against the torch wheel, with its other libraries, into a manylinux wheel. scripts/wheel runs it.

pack_wheel.py BUILD OUTPUT_FOLDER
"""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = Path(sys.prefix)
GLIBC = (2, 28)
TAG = f"py3-none-manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64"
CUDA_LIBRARIES = ("libtorch_cuda", "libc10_cuda", "libcudart", "libnvrtc")
OF_TORCH = "libgomp.so.1"  # the process must have the wheel's OpenMP alone
COMPILED_IN = ("cli11", "nlohmann_json")


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def copy_binary(source: Path, target: Path, libraries: str) -> None:
    """It finds Cognate's libraries at that path from its own folder, before any of the host's."""
    target.parent.mkdir(parents=True, exist_ok=True)
    run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", "-o", target, source)
    run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", target)
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", run("x86_64-conda-linux-gnu-readelf", "--version-info", target))
    if max(((int(major), int(minor)) for major, minor in versions), default=GLIBC) > GLIBC:
        raise SystemExit(f"{source} needs a newer glibc than {TAG} allows; pin an older build of it")


def find_libraries(binaries: list[Path]) -> dict[str, Path]:
    """All that they load from conda or from pyarrow, by name."""
    found = re.findall(r"(\S+) => (.+) \(0x", run("ldd", *binaries))
    paths = {name: Path(path).resolve() for name, path in found if name != OF_TORCH}
    return {
        name: path
        for name, path in paths.items()
        if path.parent == (ENVIRONMENT / "lib").resolve() or path.parent.name == "pyarrow"
    }


def copy_programs(build: Path, package: Path) -> list[Path]:
    """Gives the libraries that they carry."""
    curl, tables = ENVIRONMENT / "lib" / "libcurl.so.4", build / "lib" / "cognate" / "tables.so"
    copy_binary(build / "bin" / "cognate", package / "bin" / "cognate-cuda", "../lib")
    copy_binary(build / "bin" / "cognate-cpu", package / "bin" / "cognate", "../lib")
    for name in run("patchelf", "--print-needed", package / "bin" / "cognate").split():
        if name.startswith(CUDA_LIBRARIES):
            run("patchelf", "--remove-needed", name, package / "bin" / "cognate")
    copy_binary(tables, package / "lib" / "cognate" / "tables.so", "..")
    libraries = {**find_libraries([build / "bin" / "cognate", tables, curl]), curl.name: curl.resolve()}
    for name, path in libraries.items():
        copy_binary(path, package / "lib" / name, "")
    return list(libraries.values())


def copy_licences(build: Path, libraries: list[Path], folder: Path) -> None:
    """With an index of what the wheel carries, since some packages come without a licence's text."""
    carried = {f"lib/{library.name}" for library in libraries}
    index = [f"Apache Arrow {metadata.version('pyarrow')}: Apache-2.0"]
    for file in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        record = json.loads(file.read_text())
        if record["name"] in COMPILED_IN or carried.intersection(record["files"]):
            index.append(f"{record['name']} {record['version']}: {record['license']}")
            if (texts := Path(record["extracted_package_dir"], "info", "licenses")).is_dir():
                shutil.copytree(texts, folder / record["name"])
    shutil.copytree(next(ENVIRONMENT.glob("lib/python3.??/site-packages/pyarrow-*/licenses")), folder / "arrow")
    for text in build.glob("grammars/node_modules/tree-sitter-*/LICENSE"):
        shutil.copy(text, folder / f"{text.parent.name}.txt")
    (folder / "INDEX.txt").write_text("\n".join(index) + "\n")


def write_metadata(folder: Path, version: str, torch: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {version}"]
    lines += [f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}"]
    lines += [f"Requires-Dist: {need}" for need in (*project["dependencies"], "certifi", f"torch=={torch}")]
    lines += ["Description-Content-Type: text/markdown", "", (ROOT / project["readme"]).read_text()]
    (folder / "METADATA").write_text("\n".join(lines))
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: cognate\nRoot-Is-Purelib: false\nTag: {TAG}\n")
    (folder / "entry_points.txt").write_text("[console_scripts]\ncognate = cognate._program:main\n")


def main() -> None:
    build, output = map(Path, sys.argv[1:])
    version = run(build / "bin" / "cognate", "--version").split()[1]
    torch = metadata.version("torch").partition("+")[0]
    stage, name = build / "wheel", f"cognate-{version}"
    shutil.rmtree(stage, ignore_errors=True)

    package = stage / "cognate"
    shutil.copytree(ROOT / "src" / "python" / "cognate", package, ignore=shutil.ignore_patterns("__pycache__"))
    facts = {"VERSION": version, "PROGRAM": "bin/cognate", "LIBTORCH": "", "TORCH_VERSION": torch}
    (package / "_build.py").write_text("".join(f'{key} = "{value}"\n' for key, value in facts.items()))
    copy_licences(build, copy_programs(build, package), stage / f"{name}.dist-info" / "licenses")
    for folder in ("configs", "data"):
        shutil.copytree(ROOT / folder, stage / f"{name}.data" / "data" / "share" / "cognate" / folder)
    write_metadata(stage / f"{name}.dist-info", version, torch)

    output.mkdir(exist_ok=True)
    run(sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", output)
    print((output / f"{name}-{TAG}.whl").resolve())


if __name__ == "__main__":
    main()
