"""Kill points, put around every durable step from outside: the product has no hook for them."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import Any, Protocol

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

# By the module that takes the step. The first match wins.
AREAS = {
    "capture": ("memory.intake.capture", "memory.intake.remember"),
    "erase": (
        "memory.intake.erasure",
        "memory.purge",
        "memory.index.purge",
        "memory.receipts.purge",
    ),
    "flush": ("memory.intake",),
    "extraction": ("memory.extraction", "memory.llm"),
    "snapshot": ("memory.index",),
    "mirror": ("memory.exchange",),
}
# A sweep goes on until it has killed on both sides of each of these.
ESSENTIAL = (
    ("memory.intake.capture", "capture", "commit"),
    ("memory.intake.remember", "remember", "commit"),
    ("memory.intake.inbox", "claim", "commit"),
    ("memory.intake.promotion", "promote", "commit"),
    ("memory.extraction.extractor", "_finish", "commit"),
    ("memory.index.snapshot_file", "write", "fsync"),
    ("memory.index.snapshots", "fold_holding", "commit"),
    ("memory.exchange.claims", "claim", "rename"),
    ("memory.exchange.sealed_files", "replace", "replace"),
    ("memory.intake.erasure", "erase_memories", "commit"),
    ("memory.purge", "purge_owed", "commit"),
)
# They commit on behalf of their caller.
_OPENERS = ("memory.db", "memory.intake.writer")
SIDES = ("before", "after")
_FILE_STEPS = ("fsync", "rename", "replace", "unlink")
_REWRITES = {"VACUUM": "vacuum", "PRAGMA wal_checkpoint": "checkpoint"}


class Number(Protocol):
    value: int


@dataclass(frozen=True, order=True)
class Boundary:
    module: str
    function: str
    step: str
    side: str

    def __str__(self) -> str:
        return f"{self.side} {self.step} in {self.module}.{self.function}"

    @property
    def area(self) -> str:
        return next((area for area, modules in AREAS.items() if self.module.startswith(modules)), "")

    @property
    def is_essential(self) -> bool:
        return (self.module, self.function, self.step) in ESSENTIAL


@dataclass(frozen=True)
class Tripwires:
    """In each sweep, the first process to reach a boundary dies there. Sweep 0 kills nobody."""

    folder: Path
    sweep: Number
    only_essential: bool

    def tripped(self, sweep: str = "") -> list[Boundary]:
        noted = (name.split() for name in os.listdir(self.folder))
        return [Boundary(*boundary) for number, *boundary in noted if sweep in ("", number)]

    def unreached(self) -> set[Boundary]:
        """The essential boundaries that this sweep has yet to kill at."""
        essential = {Boundary(*place, side) for place in ESSENTIAL for side in SIDES}
        return essential - set(self.tripped(str(self.sweep.value)))

    def install(self) -> None:
        """In a victim, after the fork."""
        dying = threading.Lock()

        def trip(boundary: Boundary) -> None:
            sweep = self.sweep.value
            if sweep and boundary.area and (boundary.is_essential or not self.only_essential):
                with dying, suppress(FileExistsError):
                    (self.folder / " ".join((str(sweep), *vars(boundary).values()))).touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)

        def wire(owner: object, name: str, step_of: Callable[..., str]) -> None:
            real = getattr(owner, name)

            @wraps(real)
            def wired(*arguments: Any, **options: Any) -> Any:
                if not (step := step_of(*arguments)):
                    return real(*arguments, **options)
                place = _place(step)
                trip(Boundary(*place, "before"))
                result = real(*arguments, **options)
                trip(Boundary(*place, "after"))
                return result

            setattr(owner, name, wired)

        wire(BaseDatabaseWrapper, "commit", lambda connection: "commit")
        wire(CursorWrapper, "execute", _rewrite)
        for name in _FILE_STEPS:
            wire(os, name, lambda *paths, step=name: step)


def _rewrite(cursor: CursorWrapper, sql: str, *parameters: Any) -> str:
    return next((step for start, step in _REWRITES.items() if sql.startswith(start)), "")


def _place(step: str) -> tuple[str, str, str]:
    """The product's function that takes this step. A lease's commit counts as its user's."""
    frame: FrameType | None = sys._getframe()
    while frame:
        module, function = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if module == "memory.leases":
            step = f"lease-{function}" if step == "commit" else step
        elif module.startswith("memory.") and module not in _OPENERS and not function.startswith("<"):
            return module, function, step
        frame = frame.f_back
    return "", "", step
