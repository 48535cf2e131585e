"""Node is the judge of the transforms that claim to preserve behaviour."""

import json
import random
import shutil
import subprocess
from pathlib import Path

from harness import probe, write_rows

# Each is called with (2, 3), inside a scope that has a, b, c and d.
TRAPS = [
    "function (x, y) { const o = {x, y, z: x}; const {x: p, y: q = 9, w = y, ...r} = o; return [o, p, q, w, r]; }",
    "function (x) { var r = [typeof later, hoisted()]; var later = x; function hoisted() { return x; } return r; }",
    "function (x) { try { throw 1; } catch (e) { var e = 5; x += e; } return [x, typeof e]; }",
    "function (x) { { function a() { return x; } } return a(); }",
    "function (x) { 'use strict'; { function a() {} } return [a, this === undefined]; }",
    "function (x, y, z = () => a) { var a = 1, x; return [z(), a, x]; }",
    "function (x, y) { var sum = eval('x + y'); return sum; }",
    "function (x, y) { with ({x: 10}) { return x + y; } }",
    "function (x) { arguments[0] = 7; return x; }",
    "function self(x) { return x ? x + self(x - 1) : a + b + c + d; }",
    "(x, y) => { const f = []; for (let i = 0; i < y; i++) f.push(() => i + x); return f.map(g => g?.()); }",
    "(x) => `${x}  ${ `\n ${x /* in */}` }` + String.raw`\\${x}`",
    "function (x) { let y = x\n;[y] = [y + 1]\ny\n++\nx\nreturn /* a\n */ y }",
    "function (x) { let y = x // c\n++y\nreturn [y, x - -y, x + +y, x++ + ++y, 1 .toFixed(1), /a/ instanceof RegExp] }",
    "function (x) { return [x ? .5 : 1, 4 / /2/.source, x < !--x, 'it\\'s', \"'\", '\"', typeof/**/x, 1. in [0, 1]]; }",
    "function (x) { x: for (;;) { for (var k in {x}) break x; } return k; }",
    "function (x) { switch (x) { case 2: let y = 1; x += y; default: x++; } return x; }",
    "function (x) { if (x) x++; else x--; do x++; while (x < 9) return x; }",
    "function (k) { class P { #k = k; static s = k; [k](k) { return this.#k + k; } } return [new P()[2](1), P.name]; }",
    "function (x) { const o = { get x() { return x; }, y() { return 1; } }; ({x} = {x: 8}); return o.x; }",
    "function (x) { var \\u0079 = x; return y; }",
    "function (undefined, of) { var get = of; for (of of [1]) get += of; return [undefined, get]; }",
    "function (x) { function* g(n) { yield* [n, x]; yield\nn } return [...g(1)]; }",
]


def generate(draws):
    """A function that shadows, hoists and captures the same four names at random, and logs what each one means."""

    def block(depth):
        return "\n".join(statement(depth) for _ in range(draws.randint(1, 4)))

    def statement(depth):
        x, y, n = draws.choice("abcd"), draws.choice("abcd"), draws.randrange(100)
        end = draws.choice([";", "", " // note", "; /* note */"])
        simple = [f"log({x})", f"log({{{x}}})", f"{x} = {n}", f"var {x} = {n}", f"var {{{x}, k: {y}}} = {{{x}: {n}}}"]
        if depth == 0 or draws.random() < 0.4:
            return draws.choice(simple) + end
        body = block(depth - 1)
        forms = [
            f"{{ let {x} = {n}{end}\n{{ {body}\n}} }}",
            f"for (const {x} of [{n}]) {{ log({x}); {body}\n}}",
            f"try {{ throw {n} }} catch ({x}) {{ {body}\n}}",
            f"void function {y}({x}) {{ {body}\n}}({n});",
            f"void (({x}, z = {y}) => {{ log(z); {body}\n}})({n});",
            f"function {x}() {{ return {y} }}",
            f"try {{ {body}\n}} catch {{ log('failed') }}",
        ]
        return draws.choice(forms)

    start = "const seen = [], log = (v) => seen.push(typeof v === 'function' ? 'f' : v);"
    return f"function () {{ {start}\n{block(3)}\nlog([a, b, c, d]); return seen; }}"


def node(mode, rows):
    script = Path(__file__).with_name("run_variants.js")
    done = subprocess.run(["node", script, mode], input=json.dumps(rows), capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def same_results(programs, count, folder):
    rows = probe("variants", write_rows(folder / "rows.jsonl", [{"code": code} for code in programs]), count)
    results = node("run", rows)
    for row, outcomes in zip(rows, results, strict=True):
        assert len(set(row)) > 1, row[0]
        for variant, outcome in zip(row, outcomes, strict=True):
            assert outcome == outcomes[0], f"{row[0]}\nbecame\n{variant}"
    return [str(outcomes[0]) for outcomes in results]


def test_traps(tmp_path):
    assert not [result for result in same_results(TRAPS, 60, tmp_path) if result.startswith("throws")]


def test_generated_programs(tmp_path):
    draws = random.Random(0)
    results = same_results([generate(draws) for _ in range(1000)], 8, tmp_path)
    assert sum(not result.startswith("throws") for result in results) > 500


def test_variants_of_real_code_compile():
    npm = Path(shutil.which("npm")).resolve().parents[1]
    rows = probe("variants", npm / "lib", 5)
    judged = [(row, valid) for row, valid in zip(rows, node("compile", rows), strict=True) if valid[0]]
    assert len(judged) > 400
    assert [row[valid.index(False)] for row, valid in judged if not all(valid)] == []
