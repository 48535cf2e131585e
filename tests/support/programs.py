"""Seeded programs for the transforms to change. Each is a function of two numbers whose result shows what it did."""

import itertools
import textwrap


def scoping(draws):
    """A JavaScript function that shadows, hoists and captures four names at random, and logs what each one means."""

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


class Arithmetic:
    """Functions of nested loops and branches over whole numbers. `log` mixes a value into the result."""

    def __init__(self, draws, language):
        self.draws, self.language = draws, language
        self.python, self.go = language == "python", language == "go"
        self.numbers = itertools.count()

    def function(self):
        body = self.block(3, ["x", "y"], in_loop=False)
        if self.python:
            start = "seen = []\ndef log(value):\n    seen.append(value)\n    return value % 7\n"
            return "def f(x, y):\n" + textwrap.indent(f"{start}{body}\nreturn seen", "    ")
        start = {
            "javascript": "function (x, y) { let h = 0; const log = (v) => h = (h * 31 + v) % 9973;",
            "typescript": "function (x: number, y: number) { let h = 0; const log = (v: number) => h = (h + v) % 97;",
            "java": "static int h; static int log(int v) { return h = (h * 31 + v) % 9973; }\n"
            "static Object f(int x, int y) {",
            "cpp": "int h; int log(int v) { return h = (h * 31 + v) % 9973; }\nint f(int x, int y) {",
            "go": "func f(x int, y int) any { h := 0; log := func(v int) int { h = (h*31 + v) % 9973; return h }",
        }[self.language]
        return f"{start}\n{body}\nreturn log(x + y){self.end()}\n}}"

    def end(self):
        optional = self.language in ("javascript", "typescript") and self.draws.random() < 0.5
        comment = self.draws.choice(["", "", "  # note" if self.python else " // note"])
        return ("" if self.python or self.go or optional else ";") + comment

    def number(self, names, depth=2):
        draw = self.draws.random()
        if depth == 0 or draw < 0.4:
            return self.draws.choice([*names, str(self.draws.randrange(9))])
        if draw < 0.5 and self.language != "cpp" and not self.go:  # which leave the order of operands open
            return f"log({self.number(names, depth - 1)})"
        text = f"{self.number(names, depth - 1)} {self.draws.choice('+-*&|^')} {self.number(names, depth - 1)}"
        return f"({text})" if draw < 0.7 else text

    def condition(self, names):
        left, right = (f"({self.number(names)})" if self.draws.random() < 0.4 else self.number(names, 0) for _ in "ab")
        text = f"{left} {self.draws.choice(['<', '<=', '>', '>=', '==', '!='])} {right}"
        negation, both, either = ("not ", "and", "or") if self.python else ("!", "&&", "||")
        other = f"{self.draws.choice(names)} > 2"
        return self.draws.choice(
            [text, text, f"{negation}({text})", f"{text} {both} {other}", f"{other} {either} {text}"]
        )

    def declare(self, name, value):
        if self.go:
            return f"{name} := {value}; _ = {name}"
        keyword = {"python": "", "java": "int ", "cpp": "int "}.get(self.language, self.draws.choice(["var ", "let "]))
        return f"{keyword}{name} = {value}{self.end()}"

    def compound(self, keyword, head, body):
        if self.python:
            return f"{keyword} {head}:\n{textwrap.indent(body, self.draws.choice(['  ', '    ']))}"
        head = head if self.go or not head else f"({head})"
        simple = "\n" not in body and not body.startswith(("var", "let", "int")) and not self.go
        return (
            f"{keyword} {head} {body}" if simple and self.draws.random() < 0.6 else f"{keyword} {head} {{\n{body}\n}}"
        )

    def block(self, depth, names, in_loop):
        names = list(names)
        return "\n".join(self.statement(depth, names, in_loop) for _ in range(self.draws.randint(1, 4)))

    def statement(self, depth, names, in_loop):
        kinds = ["declare", "declare", "assign", "log", *(["if", "else", "for", "while"] if depth else [])]
        kind, new = self.draws.choice(kinds + ["jump"] * in_loop), f"v{next(self.numbers)}"
        if kind == "declare":
            value = self.number(names, self.draws.randrange(2))
            names.append(new)
            return self.declare(new, value)
        if kind == "assign":
            target = self.draws.choice([name for name in names if not name.startswith("i")])
            return f"{target} = ({self.number(names, 1)}) % 11{self.end()}"
        if kind == "log":
            return f"log(({self.number(names, 1)}) % 97){self.end()}"
        if kind == "jump":
            return self.compound("if", self.condition(names), self.draws.choice(["break", "continue"]) + self.end())
        if kind in ("if", "else"):
            text = self.compound("if", self.condition(names), self.block(depth - 1, names, in_loop))
            other = self.compound("else", "", self.block(depth - 1, names, in_loop))
            return text if kind == "if" else text + (" " if self.go else "\n") + other
        i = "i" + new
        body = self.block(depth - 1, [*names, i], in_loop=True)
        if kind == "while":
            loop = self.compound("for" if self.go else "while", f"{i} < 3", f"{i} += 1{self.end()}\n{body}")
            return f"{self.declare(i, 0)}\n{loop}"
        if self.python:
            return self.compound("for", f"{i} in range({self.draws.choice(['3', '1, 3', 'x % 3'])})", body)
        start = f"{i} := 0" if self.go else self.declare(i, 0).split(";")[0].split(" //")[0]
        return self.compound("for", f"{start}; {i} < 3; {i}++", body)
