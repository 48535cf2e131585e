"""Copies functions of a Python tree into a folder of it, disguised without any of Cognate's transforms.

Python's ast reorders, edits and renames them, python-minifier renames half of the renamed ones, and ruff lays them out.
Needs python-minifier.
"""

import ast
import builtins
import copy
import random
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

DISGUISES = ("renamed", "reformatted", "reordered", "edited")
LEAST_STATEMENTS = 5
SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr)
OTHER_LAYOUT = ["line-length=50", "format.quote-style='single'", "format.indent-style='tab'"]

Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Function:
    file: str  # within the tree
    line: int
    last_line: int
    node: Definition

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def list_functions(tree: Path) -> list[Function]:
    return [
        Function(str(path.relative_to(tree)), node.lineno, node.end_lineno or node.lineno, node)
        for path in sorted(tree.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, Definition)
    ]


def blocks_of(function: Definition) -> list[list[ast.stmt]]:
    lists = (getattr(node, field, None) for node in ast.walk(function) for field in ("body", "orelse", "finalbody"))
    return [block for block in lists if isinstance(block, list) and block]


def is_movable(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return isinstance(statement, SIMPLE) and not is_docstring


def names_in(node: ast.AST, use: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, use)}


def find_swaps(function: Definition) -> list[tuple[list[ast.stmt], int]]:
    """Neighbouring statements, of which neither uses a variable that the other sets."""

    def can_swap(one: ast.stmt, other: ast.stmt) -> bool:
        depend = names_in(one, ast.Store) & names_in(other) or names_in(other, ast.Store) & names_in(one)
        return is_movable(one) and is_movable(other) and not depend

    return [(block, i) for block in blocks_of(function) for i in range(len(block) - 1) if can_swap(*block[i : i + 2])]


def reorder(function: Definition, draw: random.Random) -> None:
    swaps = find_swaps(function)
    for block, i in draw.sample(swaps, min(3, len(swaps))):
        block[i], block[i + 1] = block[i + 1], block[i]


def edit(function: Definition, draw: random.Random, statements: list[ast.stmt]) -> None:
    """Inserts, deletes or replaces one statement in five, and one to three in all. New ones come from the tree."""
    for _ in range(max(1, min(3, sum(map(len, blocks_of(function))) // 5))):
        places = [(block, i) for block in blocks_of(function) for i in range(len(block)) if is_movable(block[i])]
        if not places:
            return
        block, i = draw.choice(places)
        foreign = copy.deepcopy(draw.choice(statements))
        block[i : i + 1] = draw.choice([[foreign, block[i]], [foreign], [] if len(block) > 1 else [foreign]])


def rename(function: Definition, draw: random.Random, words: list[str]) -> None:
    """Its parameters and variables get names from elsewhere in the tree."""
    parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    own = sorted((parameters | names_in(function, ast.Store)) - {"self", "cls"})
    taken = names_in(function) | parameters
    new = dict(zip(own, draw.sample([word for word in words if word not in taken], len(own)), strict=True))
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new.get(node.arg, node.arg)


def minify(code: str) -> str:
    import python_minifier  # type: ignore[import-not-found, unused-ignore]

    return str(python_minifier.minify(code, hoist_literals=False, remove_literal_statements=True))


def lay_out(code: str, settings: list[str]) -> str:
    command = ["ruff", "format", "--isolated", *(f"--config={setting}" for setting in settings), "-"]
    return subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout


class Planter:
    def __init__(self, functions: list[Function], seed: int) -> None:
        self.draw = random.Random(seed)
        self.functions = functions
        nodes = [function.node for function in functions]
        self.names = sorted({node.name for node in nodes if not node.name.startswith("_")})
        variables = set().union(*(names_in(node, ast.Store) for node in nodes))
        self.words = sorted(word for word in variables - set(dir(builtins)) if word.islower())
        one_liners = (line for node in nodes for line in node.body if line.lineno == line.end_lineno)
        self.statements = [statement for statement in one_liners if is_movable(statement)]

    def choose(self, count: int) -> list[Function]:
        """Those that every disguise can change, and that have no exact copy already."""
        texts = Counter(ast.dump(function.node) for function in self.functions)

        def suits(node: Definition) -> bool:
            statements = sum(map(len, blocks_of(node))) - (ast.get_docstring(node) is not None)
            return statements >= LEAST_STATEMENTS and bool(find_swaps(node)) and texts[ast.dump(node)] == 1

        return self.draw.sample([function for function in self.functions if suits(function.node)], count)

    def disguise(self, original: Function, disguises: tuple[str, ...]) -> str:
        """Every copy loses its comments and decorators."""
        function = copy.deepcopy(original.node)
        function.decorator_list = []
        if "reordered" in disguises:
            reorder(function, self.draw)
        if "edited" in disguises:
            edit(function, self.draw, self.statements)
        minified = "renamed" in disguises and self.draw.random() < 0.5
        if "renamed" in disguises:
            function.name = self.draw.choice(self.names)
            if not minified:
                rename(function, self.draw, self.words)
        code = ast.unparse(function)
        return lay_out(minify(code) if minified else code, OTHER_LAYOUT if "reformatted" in disguises else [])


def plant(tree: Path, count: int, seed: int) -> dict[str, tuple[str, str]]:
    """Gives each copy's file, with its original's place and its disguise. Half have one disguise, and half all."""
    planter = Planter(list_functions(tree), seed)
    (tree / "planted").mkdir()
    planted = {}
    for number, original in enumerate(planter.choose(count)):
        kind = DISGUISES[number // 2 % len(DISGUISES)] if number % 2 else "all"
        file = f"planted/copy_{number}.py"
        (tree / file).write_text(planter.disguise(original, DISGUISES if kind == "all" else (kind,)))
        planted[file] = original.place, kind
    return planted
