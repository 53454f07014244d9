"""Every guard, and whether each entry still fits the checkout."""

import ast
from pathlib import Path

from benchmarks.guards import (
    access,
    blocks,
    clients,
    console,
    fairness,
    forgetting,
    imports,
    models,
    predicates,
    rights,
    rules,
    tidy,
    uses,
    writers,
)
from benchmarks.guards.mutations import DoesNotApply, Guard, find_function

ROOT = Path(__file__).resolve().parents[2]


def guards(root: Path) -> list[Guard]:
    return [
        *predicates.GUARDS,
        *writers.GUARDS,
        *rules.GUARDS,
        *blocks.GUARDS,
        *imports.GUARDS,
        *clients.GUARDS,
        *models.GUARDS,
        *rights.GUARDS,
        *console.GUARDS,
        *forgetting.GUARDS,
        *uses.GUARDS,
        *tidy.GUARDS,
        *fairness.GUARDS,
        *access.DEFINITIONS,
        *access.QUERIES,
        *access.route_guards(root),
        *access.page_guards(root),
    ]


def misfit(guard: Guard, root: Path) -> str:
    """Why the mutation does not apply or the test is not there. Empty if both are in order."""
    file, _, function = guard.test.partition("::")
    try:
        guard.broken_source(root)
        find_function(ast.parse((root / "tests" / file).read_text()), function)
    except (DoesNotApply, FileNotFoundError) as error:
        return str(error)
    return ""
