"""Starts Chroma in its own environment, with its telemetry off, and asks it to time searches."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from benchmarks.speed.home import ROOT
from benchmarks.speed.store import MEMORIES, SPACE
from memory.embedding import embedder
from memory.index import vectors
from memory.models import Memory, Space


class Peer:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process
        self.version: str = self._answer()

    def time(self, queries: Sequence[str], project: str | None = None) -> list[float]:
        print(json.dumps([queries, project]), file=self._process.stdin, flush=True)
        return list(self._answer())

    def _answer(self) -> Any:
        assert self._process.stdout is not None
        if not (line := self._process.stdout.readline()):
            raise SystemExit("Chroma stopped: see peers.log in the work folder.")
        return json.loads(line)


@contextmanager
def running(python: Path, work: Path) -> Iterator[Peer]:
    export = _exported(work / "peers")
    model = embedder.resolver.source(settings.HOLDFAST.embedder).folder
    command = [str(python), "-m", "benchmarks.speed.peer_process", str(model), str(export)]
    quiet = {"ANONYMIZED_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(export), **quiet}
    with (
        (work / "peers.log").open("a") as log,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            cwd=ROOT,
            env=environment,
        ) as process,
    ):
        yield Peer(process)


def _exported(folder: Path) -> Path:
    if not (folder / "texts.json").exists():
        folder.mkdir(exist_ok=True)
        space = Space.objects.get(name=SPACE)
        rows = Memory.objects.filter(space=space).order_by("id").values_list("text", "metadata")[:MEMORIES]
        np.save(folder / "vectors.npy", vectors.load(space)[1][:MEMORIES])
        columns = [[text for text, _ in rows], [metadata["project"] for _, metadata in rows]]
        (folder / "texts.json").write_text(json.dumps(columns), encoding="utf-8")
    return folder
