"""Finds the `cognate` program of this installation, and the LibTorch that it runs on."""

import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path

from cognate._build import LIBTORCH, PROGRAM, TORCH_VERSION
from cognate._errors import RunError
from cognate._progress import LOG

CUDA_MAJOR = "13"  # of the wheel's program for GPUs


def _find_torch() -> tuple[Path, str]:
    """Its folder, and the CUDA that it has, if any. Importing it would take seconds."""
    found = importlib.util.find_spec("torch")
    remedy = f"run `pip install torch=={TORCH_VERSION}`"
    if not found or not found.origin:
        raise RunError(f"Cognate needs torch, which is not installed; {remedy}")
    folder = Path(found.origin).parent
    facts = dict(re.findall(r"^(\w+).* = '(.*)'$", (folder / "version.py").read_text(), re.MULTILINE))
    if facts["__version__"].partition("+")[0] != TORCH_VERSION:
        raise RunError(f"torch is {facts['__version__']}, but this Cognate was built for {TORCH_VERSION}; {remedy}")
    return folder, facts.get("cuda", "")


def _find_in_wheel(program: Path) -> tuple[str, dict[str, str]]:
    import certifi

    torch, cuda = _find_torch()
    has_cuda = cuda.partition(".")[0] == CUDA_MAJOR
    if cuda and not has_cuda:
        LOG.warning(
            f"torch has CUDA {cuda}, but Cognate's wheel needs {CUDA_MAJOR}, so it uses only the CPU; "
            "for the GPU, install Cognate from its source with COGNATE_CUDA=1"
        )
    folders = [torch / "lib", torch.parent / "nvidia" / f"cu{CUDA_MAJOR}" / "lib"]
    environment = {"OPENSSL_CONF": os.devnull, **os.environ}  # or OpenSSL would look where the wheel was built
    environment["LD_LIBRARY_PATH"] = ":".join(filter(None, [*map(str, folders), os.environ.get("LD_LIBRARY_PATH")]))
    if not any(map(os.environ.get, ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"))):
        environment["SSL_CERT_FILE"] = certifi.where()
    return f"{program}-cuda" if has_cuda else str(program), environment


def _find_installed() -> tuple[str, dict[str, str]]:
    program = Path(__file__).parent / PROGRAM
    if not LIBTORCH:
        return _find_in_wheel(program)
    if not os.path.exists(LIBTORCH):
        raise RunError(f"{LIBTORCH} is gone, and Cognate was built against it; install Cognate again")
    return str(program), dict(os.environ)


def find_program() -> tuple[str, dict[str, str]]:
    """Its file, and the environment to start it in."""
    if not (chosen := os.environ.get("COGNATE_PROGRAM")):
        return _find_installed()
    if not (program := shutil.which(chosen)):
        raise RunError(f"COGNATE_PROGRAM is {chosen}, which is no program; correct it, or unset it")
    return os.path.abspath(program), dict(os.environ)


def main() -> None:
    """The wheel's `cognate` command."""
    try:
        program, environment = _find_installed()
    except RunError as error:
        sys.exit(f"error: {error}")
    os.execve(program, [program, *sys.argv[1:]], environment)
