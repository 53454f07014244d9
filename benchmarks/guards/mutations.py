"""Ways to break a function. They go by its syntax tree, so that its layout and its neighbours may change."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Changes a function in place.
Mutation = Callable[[ast.FunctionDef], None]


class DoesNotApply(Exception):
    pass


@dataclass(frozen=True)
class Guard:
    group: str
    # `memory.intake.promotion:_Promotion._fits`
    place: str
    # What goes wrong once it is broken.
    harm: str
    mutation: Mutation
    # `core/test_ceiling.py::test_name`, under tests/
    test: str

    @property
    def name(self) -> str:
        return f"{self.group}: {self.harm}"

    @property
    def path(self) -> Path:
        return Path(*self.place.partition(":")[0].split(".")).with_suffix(".py")

    def broken_source(self, root: Path) -> str:
        if not (root / self.path).is_file():
            raise DoesNotApply(f"there is no {self.path}")
        module = ast.parse((root / self.path).read_text())
        function = find_function(module, self.place.partition(":")[2])
        before = ast.dump(function)
        self.mutation(function)
        if ast.dump(function) == before:
            raise DoesNotApply(f"it finds nothing to change in {self.place}")
        source = ast.unparse(ast.fix_missing_locations(module))
        compile(source, self.path, "exec")
        return source


def find_function(module: ast.Module, dotted_name: str) -> ast.FunctionDef:
    found: ast.Module | ast.ClassDef | ast.FunctionDef | None = module
    for name in dotted_name.split("."):
        inside = (
            node for node in (found.body if found else ()) if isinstance(node, ast.ClassDef | ast.FunctionDef)
        )
        found = next((node for node in inside if node.name == name), None)
    if not isinstance(found, ast.FunctionDef):
        raise DoesNotApply(f"there is no function {dotted_name}")
    return found


def begins(code: str) -> Mutation:
    """The function runs these statements first."""

    def mutate(function: ast.FunctionDef) -> None:
        function.body[:0] = ast.parse(code).body

    return mutate


def returns(value: str) -> Mutation:
    return begins(f"return {value}")


def skips(callee: str, value: str = "{0}", only: int | None = None) -> Mutation:
    """Calls to `callee`, or `only` the nth, give way to `value`, in which {0} is the call's first argument."""

    def mutate(function: ast.FunctionDef) -> None:
        calls = calls_to(function, callee)
        chosen = calls if only is None else calls[only : only + 1]
        replace(function, {call: value.format(*map(ast.unparse, call.args)) for call in chosen})

    return mutate


def swaps(expression: str, other: str) -> Mutation:
    wanted = ast.unparse(ast.parse(expression))

    def mutate(function: ast.FunctionDef) -> None:
        expressions = (node for node in ast.walk(function) if isinstance(node, ast.expr))
        replace(function, {node: other for node in expressions if ast.unparse(node) == wanted})

    return mutate


def omits(keyword: str) -> Mutation:
    """No call in the function passes this keyword argument."""

    def mutate(function: ast.FunctionDef) -> None:
        for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
            call.keywords = [given for given in call.keywords if given.arg != keyword]

    return mutate


def calls_to(function: ast.FunctionDef, *names: str) -> list[ast.Call]:
    """In the order in which they stand."""
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    named = (call for call in calls if ast.unparse(call.func).rpartition(".")[2] in names)
    return sorted(named, key=lambda call: (call.lineno, call.col_offset))


def imported(dotted_name: str) -> str:
    """An expression for something that the mutated module may not have imported."""
    return f"__import__('pkgutil').resolve_name({dotted_name!r})"


def replace(function: ast.FunctionDef, replacements: dict[ast.expr, str]) -> None:
    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.expr) and node in replacements:
                return ast.parse(replacements[node], mode="eval").body
            return self.generic_visit(node)

    Replacer().visit(function)
