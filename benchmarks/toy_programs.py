"""Random small functions, each written in Python and in JavaScript. As a script, it prints data/translations.jsonl."""

import json
import random
from dataclasses import dataclass

NAMES = ["a", "b", "c", "n", "m", "x", "y", "z", "count", "total", "size", "limit", "left", "right", "value", "step"]
LISTS = ["items", "values", "rows", "keys"]
FUNCTIONS = [
    "scan",
    "merge",
    "check",
    "update",
    "measure",
    "reduce",
    "pick",
    "shift",
    "fold",
    "clamp",
    "probe",
    "settle",
]


@dataclass
class Code:
    python: str
    javascript: str


def form(python: str, javascript: str, *parts: Code) -> Code:
    return Code(python.format(*(p.python for p in parts)), javascript.format(*(p.javascript for p in parts)))


def same(text: str) -> Code:
    return Code(text, text)


class Author:
    def __init__(self, draws: random.Random) -> None:
        self.draws = draws
        self.names = draws.sample(NAMES, 2)
        self.items = same(draws.choice(LISTS))

    def name(self) -> Code:
        return same(self.draws.choice(self.names))

    def atom(self) -> Code:
        return self.name() if self.draws.random() < 0.6 else same(str(self.draws.randrange(10)))

    def number(self) -> Code:
        choices = [
            self.atom(),
            form("{} {} {}", "{} {} {}", self.name(), same(self.draws.choice("+-*")), self.atom()),
            form("len({})", "{}.length", self.items),
            form("abs({})", "Math.abs({})", self.name()),
            form("max({}, {})", "Math.max({}, {})", self.name(), self.atom()),
            form("{}[{}]", "{}[{}]", self.items, self.atom()),
        ]
        return self.draws.choices(choices, [2, 4, 1, 1, 1, 1])[0]

    def comparison(self) -> Code:
        sign = self.draws.choice([same("<"), same(">"), Code("==", "==="), Code("!=", "!==")])
        return form("{} {} {}", "{} {} {}", self.name(), sign, self.atom())

    def condition(self) -> Code:
        if self.draws.random() < 0.7:
            return self.comparison()
        word = self.draws.choice([Code("and", "&&"), Code("or", "||")])
        return form("{} {} {}", "{} {} {}", self.comparison(), word, self.comparison())

    def simple_statement(self) -> Code:
        choices = [
            form("{} = {}", "{} = {};", self.name(), self.number()),
            form("{} += {}", "{} += {};", self.name(), self.atom()),
            form("print({})", "console.log({});", self.number()),
            form("{}.append({})", "{}.push({});", self.items, self.number()),
        ]
        return self.draws.choice(choices)

    def statement(self) -> Code:
        headings = [
            form("if {}:", "if ({})", self.condition()),
            form("while {}:", "while ({})", self.comparison()),
            form("for item in {}:", "for (const item of {})", self.items),
        ]
        if self.draws.random() < 0.5:
            return self.simple_statement()
        return form("{}\n    {}", "{} {{\n    {}\n}}", self.draws.choice(headings), self.simple_statement())

    def function(self) -> Code:
        statements = [self.statement() for _ in range(self.draws.randint(1, 2))]
        statements.append(form("return {}", "return {};", self.number()))
        lines = "\n".join(["{}"] * len(statements))
        body = form(lines, lines, *statements)
        body = Code(body.python.replace("\n", "\n    "), body.javascript.replace("\n", "\n    "))
        heading = same(f"{self.draws.choice(FUNCTIONS)}({self.items.python}, {', '.join(self.names)})")
        return form("def {}:\n    {}\n", "function {} {{\n    {}\n}}\n", heading, body)


def programs(count: int, seed: int) -> list[Code]:
    draws = random.Random(seed)
    return [Author(draws).function() for _ in range(count)]


def alone(code: Code, in_python: bool) -> dict[str, str]:
    return {"code": code.python if in_python else code.javascript, "language": "python" if in_python else "javascript"}


def parallel(code: Code, from_python: bool) -> dict[str, str]:
    other = alone(code, not from_python)
    return {**alone(code, from_python), "target": other["code"], "target_language": other["language"]}


if __name__ == "__main__":
    for number, one in enumerate(programs(64, seed=0)):
        print(json.dumps((parallel if number < 16 else alone)(one, number % 2 == 0)))
