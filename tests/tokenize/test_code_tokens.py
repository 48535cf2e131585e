"""CodeGen's code tokens, against Python's own tokenizer; and the way back to code."""

import ast
import io
import re
import subprocess
import textwrap
import tokenize
from pathlib import Path

import pytest

from harness import probe, write_rows
from toy_programs import programs

MODULES = [Path(module.__file__).read_text() for module in (textwrap, subprocess, ast)]


def tokens_of(folder, language, sources):
    return probe("code", write_rows(folder / "rows.jsonl", [{"code": code, "language": language} for code in sources]))


def pythons_own(code):
    """With each literal as a quote."""
    names = {tokenize.NEWLINE: "NEW_LINE", tokenize.INDENT: "INDENT", tokenize.DEDENT: "DEDENT", tokenize.STRING: '"'}
    kept, depth = [], 0
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        kind = tokenize.tok_name[token.type]
        depth += (kind == "FSTRING_START") - (kind == "FSTRING_END")
        if depth == 0 and kind not in ("NL", "COMMENT", "ENDMARKER"):
            kept.append('"' if kind == "FSTRING_END" else names.get(token.type, token.string))
    return kept


def test_python_is_cut_as_its_own_tokenizer_cuts_it(tmp_path):
    odd = "if a:\n\tx = 0x1F + 1_0.5e-3j + .5 + \\\n  1.\n\n  # far left\n"
    odd += "\tf(a, *b, **c)[...] @ d // 2\ny: int = (n := 1)"
    # One statement a line, so that no string stands alone.
    sources = [odd, *(ast.unparse(StripDocstrings().visit(ast.parse(code))) for code in MODULES)]
    for code, line in zip(sources, tokens_of(tmp_path, "python", sources), strict=True):
        assert ['"' if re.match(r"[a-z]{0,2} ?['\"]", token) else token for token in line["tokens"]] == pythons_own(
            code
        )


class StripDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node):
        return ast.Pass() if isinstance(node.value, (ast.Constant, ast.JoinedStr)) else node


@pytest.mark.parametrize(
    ("language", "code", "tokens", "comments"),
    [
        (
            "python",
            'def f():\n    """Doc."""\nx = 1  # a  b\n',
            "def f ( ) : NEW_LINE x = 1 NEW_LINE",
            '""" Doc . """|# ▁ a ▁ b ENDCOM',
        ),
        ("python", "f'if {a} 1.5', rb'\\d#'", "f' if▁ { a } ▁ 1.5' , rb ' \\d # ' NEW_LINE", ""),
        ("python", 'x = [\n  "gone"\n]\ny = "a\\r\tb"\r\n', 'x = [ ] y = " a TABSYMBOL b " NEW_LINE', '" gone "'),
        ("java", 'String s = "a;\\"//"; /* x\n y */ //\n', 'String s = " a ; \\" // " ;', "/* ▁ x STRNEWLINE ▁ y ▁ */"),
        (
            "cpp",
            "#define N (1 + 2)\nchar c = ' '; // ------ on\n",
            "#define N (1 + 2) char c = ' ▁ ' ;",
            "// ▁ - - - - - ▁ on ENDCOM",
        ),
    ],
)
def test_literals_and_comments(tmp_path, language, code, tokens, comments):
    (line,) = tokens_of(tmp_path, language, [code])
    assert " ".join(line["tokens"]) == tokens
    assert "|".join(t for t in line["tokens_with_comments"] if t not in line["tokens"] and not t.isupper()) == comments


def test_python_laid_out_again_is_the_same_program(tmp_path):
    sources = [ast.unparse(StripDocstrings().visit(ast.parse(code))).replace("\\r", "") for code in MODULES]
    for code, line in zip(sources, tokens_of(tmp_path, "python", sources), strict=True):
        assert ast.dump(ast.parse(line["laid_out"])) == ast.dump(ast.parse(code))


def test_usual_layout_comes_back(tmp_path):
    java = (
        "static List<Map<String, int[]>> f(int n) {\n    int[] xs = {1, -2};\n    // a note\n"
        '    for (int i = 0; i < n; i++) {\n        if (!g(xs[i], "a; {b}")) {\n            return null;\n'
        "        } else {\n            n -= 'x';\n        }\n    }\n    return new ArrayList<>();\n}\n"
    )
    cpp = "#include <vector>\nint f(std::vector<int> xs, Node * n) {\n    return n->size() + xs[0];\n}\n"
    directives = "#define N 3\n#define TWICE(x) ((x) * 2)\n#ifdef N\nint a;\n#else\nint b;\n#endif\nint c;\n"
    switch = "void f() {\n    xs.with(x -> x + 1);\n    switch (n) {\n        case 1:\n        g();\n    }\n}\n"
    python = "@cached\ndef f(a, b=-1, *rest):\n    return {'k': a[1:b]}\n"
    made = programs(40, seed=3)
    for language, sources in {
        "java": [java, switch],
        "cpp": [cpp, directives],
        "python": [python, *(one.python for one in made)],
        "javascript": [one.javascript for one in made],
    }.items():
        assert [line["laid_out"] for line in tokens_of(tmp_path, language, sources)] == sources


@pytest.mark.parametrize("language", ["python", "java", "cpp", "cobol"])
def test_damaged_code_loses_no_word(tmp_path, language):
    sources = ["alpha ( ] ' beta\n   gamma\n  delta \\", 'alpha """ beta', "} } alpha > > beta <", "\x00 alpha ☃"]
    for code, line in zip(sources, tokens_of(tmp_path, language, sources), strict=True):
        for text in ("".join(line["tokens"]), line["laid_out"]):
            assert re.findall("[a-z]", text) == re.findall("[a-z]", code)
