"""Valid code that a grammar refuses or misreads still gets variants, and they behave as it does."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from augmenting import make_variants
from harness import BIN, cognate, write_rows
from programs import Arithmetic

HERE = Path(__file__).parent
# A statement that its grammar lacks, which uses the variable x.
UNREAD = {
    "python": "class Later[T = int]: seen_there = log(x)",
    "typescript": "let later: import('a').B<number> = log(x);",
}


def run_all(language, programs):
    if language != "python":
        command = ["node", HERE / "run_variants.js", language]
        return json.loads(subprocess.check_output(command, input=json.dumps(programs), text=True))
    scopes = [{} for _ in programs]
    for code, names in zip(programs, scopes, strict=True):
        exec(code, names)
    return [repr(names["f"](2, 3)) for names in scopes]


def changed_share(language, programs, count):
    """Checks that each variant gives the result of its original."""
    made = make_variants(programs, language, count, cognate=BIN / "cognate")
    results = iter(run_all(language, [code for row in made.rows for code in row]))
    for row in made.rows:
        expected = next(results)
        assert not expected.startswith("throws"), row[0]
        for variant in row[1:]:
            assert next(results) == expected, f"{row[0]}\nbecame\n{variant}"
    return sum(len(set(row)) > 1 for row in made.rows) / len(programs), made.unparsed


@pytest.mark.parametrize("language", UNREAD)
def test_generated_programs_with_an_unread_statement(language):
    maker = Arithmetic(random.Random(1), language)
    programs = []
    for _ in range(100):
        start, _, end = maker.function().rpartition("\n    return " if language == "python" else "\nreturn ")
        margin = "    " if language == "python" else ";"
        programs.append(f"{start}\n{margin}{UNREAD[language]}\n{margin}return {end}")
    share, unparsed = changed_share(language, programs, 3)
    assert unparsed > 80
    assert share > 0.5


def condition(draws, depth):
    if depth == 0:
        operand = draws.choice(
            ["x", "no", "o!.yes", "o!.no", "list![0]", "same!(no)", "same<number>(x)", "no!", "o.no!"]
        )
        return draws.choice(["", "", "", "!", "-", "~", "typeof "]) + operand
    left, right = (condition(draws, draws.randrange(depth)) for _ in "ab")
    text = f"{left} {draws.choice(['||', '&&', '===', '!==', '+', '*', '&', '>='])} {right}"
    return draws.choice([text, text, text, f"({text})", f"({text})!", f"({text} as any)", f"(no ? {text} : x)"])


def test_generated_conditions_with_typescripts_operators():
    draws = random.Random(0)
    start = "function (x: number) { const no = 0, o = {yes: 1, no}, list = [0], same = <T>(v: T) => v, seen = [];"
    branches = lambda: f"if ({condition(draws, draws.randrange(4))}) seen.push(1); else seen.push(0);\n"  # noqa: E731
    programs = [f"{start}\n{''.join(branches() for _ in range(6))}return seen; }}" for _ in range(150)]
    assert changed_share("typescript", programs, 3)[0] > 0.9


def variants_of(tmp_path, code, language, transforms):
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": code, "language": language}])
    done = cognate("augment", rows, "--transforms", transforms, "--variants", 1, "--preview", 0)
    return json.loads(done.stdout)[1], done.stderr


def test_an_error_costs_only_the_transforms_near_it(tmp_path):
    near = "func near(size int) *int {\n\tapart := 1 // kept\n\tg(apart)\n\treturn new(size + 1)\n}\n"
    code = f"package p\nfunc far(count int) int {{ return count /* gone */ }}\n{near}"
    variant, log = variants_of(tmp_path, code, "go", "mangle_identifiers,remove_comments")
    assert [word for word in ("count", "gone", "apart", "kept", "size") if word in variant] == ["kept", "size"]
    assert "1 of 1 examples did not parse in full" in log


@pytest.mark.parametrize("language", ["python", None])
def test_a_function_with_an_error_loses_its_shortcuts(language, tmp_path):
    code = 'def fetch(address):\n    """Downloads."""\n    !wget $target\n    return address'
    variant, _ = variants_of(tmp_path, code, language, "hide_name,hide_docstring,hide_parameters")
    assert [word for word in ("fetch", "Downloads", "address", "!wget $target") if word in variant] == ["!wget $target"]


@pytest.mark.parametrize(
    ("code", "kept"),
    [
        ('(first) => first && <a href="?b&c">Q & first {first & 1}</a>', '"?b&c">Q & first {'),
        ("function f(first: ?number): string { return first; }", ": ?number): string"),
    ],
)
def test_ampersands_in_jsx_and_flows_types_cost_nothing(code, kept, tmp_path):
    variant, log = variants_of(tmp_path, code, "javascript", "mangle_identifiers")
    assert kept in variant
    assert variant.count("first") == kept.count("first")
    assert "did not parse" not in log
