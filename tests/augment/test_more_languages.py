"""Rust, C#, Ruby and PHP run the traps and their variants. Each language's programs share one process."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from augmenting import make_variants
from harness import BIN

TRAPS = Path(__file__).parent / "traps"
FIRING = {
    "remove_comments",
    "compress",
    "beautify",
    "reformat",
    "borrow_names",
    "rename_variables",
    "mangle_identifiers",
}

RUBY = """
require "json"
JSON.parse($stdin.read).each do |code|
  subject = Class.new
  subject.class_eval(code)
  puts subject.new.f(2, 3).inspect
end
"""
PHP = """
foreach (json_decode(stream_get_contents(STDIN)) as $i => $code) {
    echo json_encode(eval("namespace p$i; $code\\nreturn f(2, 3);")), "\\n";
}
"""


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr[:2000] + done.stdout[-2000:]
    return done.stdout


def need(program):
    path = shutil.which(program)
    if path is None:
        pytest.skip(f"{program} is not installed")
    return path


def run_ruby(programs, folder):
    return output(need("ruby"), "-W0", "-e", RUBY, input=json.dumps(programs)).splitlines()


def run_php(programs, folder):
    return output(need("php"), "-d", "error_reporting=1", "-r", PHP, input=json.dumps(programs)).splitlines()


def run_rust(programs, folder):
    modules = "".join(
        f"mod p{i} {{\n{code}\npub fn run() -> String {{ f(2, 3) }} }}\n" for i, code in enumerate(programs)
    )
    calls = "".join(f"p{i}::run," for i in range(len(programs)))
    main = f'fn main() {{ for run in [{calls}] {{ println!("{{:?}}", run()); }} }}\n'
    (folder / "main.rs").write_text(modules + main)
    output(need("rustc"), "--edition=2021", "--cap-lints=allow", "-Clinker=cc", "main.rs", cwd=folder)
    return output(folder / "main").splitlines()


def run_csharp(programs, folder):
    """Calls the compiler itself, since `dotnet build` is slow and may look for packages."""
    home = Path(os.environ.get("COGNATE_ENV", "")) / "lib" / "dotnet"
    dotnet = home / "dotnet" if (home / "dotnet").exists() else Path(need("dotnet")).resolve()
    compiler = max(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    runtime = max(dotnet.parent.glob("shared/Microsoft.NETCore.App/*"))
    libraries = max(dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    spaces = ["", ".Collections.Generic", ".Linq", ".Runtime.CompilerServices", ".Threading.Tasks"]
    start = "".join(f"using System{space};\n" for space in spaces)
    calls = "".join(f'Console.WriteLine($"{{P{i}.f(2, 3)}}".Replace("\\n", "|"));\n' for i in range(len(programs)))
    classes = "".join(f"class P{i} {{\n{code}\n}}\n" for i, code in enumerate(programs))
    (folder / "main.cs").write_text(start + calls + classes)
    framework = {"name": "Microsoft.NETCore.App", "version": runtime.name}
    (folder / "main.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
    settings = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    options = {"cwd": folder, "env": {**os.environ, **settings, "DOTNET_EnableDiagnostics": "0"}}
    references = [f"-r:{path}" for path in libraries.glob("System.*.dll")]
    output(dotnet, compiler, "-nologo", "-warn:0", "-out:main.dll", *references, "main.cs", **options)
    return output(dotnet, "main.dll", **options).splitlines()


RUNNERS = {"rust": run_rust, "csharp": run_csharp, "ruby": run_ruby, "php": run_php}


@pytest.mark.parametrize("language", RUNNERS)
def test_traps(language, tmp_path):
    traps = (TRAPS / f"{language}.txt").read_text().strip().split("\n---\n")
    count = 30 if language in ("rust", "csharp") else 40
    first = make_variants(traps, language, count, cognate=BIN / "cognate")
    again = make_variants([row[1] for row in first.rows], language, count, seed=1, cognate=BIN / "cognate")
    assert first.unparsed == again.unparsed == 0
    assert set(+first.fired) == FIRING
    rows = [list(dict.fromkeys(row + more)) for row, more in zip(first.rows, again.rows, strict=True)]
    assert sum(len(row) > 1 for row in rows) > 0.8 * len(rows)
    programs = [code for row in rows for code in row]
    results = dict(zip(programs, RUNNERS[language](programs, tmp_path), strict=True))
    for original, *variants in rows:
        for variant in variants:
            assert results[variant] == results[original], f"{original}\nbecame\n{variant}"
