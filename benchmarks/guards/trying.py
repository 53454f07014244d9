"""Runs tests in a copy of the checkout, with one guard broken or none."""

import gc
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import cache_from_source
from multiprocessing import get_context
from pathlib import Path
from typing import Self, cast
from xml.etree import ElementTree

from benchmarks.guards.mutations import Guard

PRODUCT = ("holdfast", "memory", "console", "workers", "holdfast_client")
# Loaded once, and inherited by each run. None of the product is.
LIBRARIES = (
    "anthropic",
    "django.contrib.admin",
    "django.core.management.commands.migrate",
    "django.test",
    "hypothesis",
    "numpy",
    "prometheus_client",
    "pydantic.main",
    "pytest",
    "sklearn.manifold",
    "yaml",
)
# Red for one of these means that the mutation broke the code, and not the guard.
ACCIDENTS = re.compile(r"\b(?:Import|ModuleNotFound|Syntax|Name|UnboundLocal|Attribute|Type)Error: .*")
# This only ends a hang.
SECONDS_PER_TEST = 300


@dataclass(frozen=True)
class Run:
    # By `file::function`. A test with several cases is in both if they differ.
    passed: set[str]
    failed: set[str]
    output: str

    @property
    def reason(self) -> str:
        """The first line of the failure."""
        return next((line[1:].strip() for line in self.output.splitlines() if line.startswith("E ")), "")

    @property
    def accident(self) -> str:
        found = ACCIDENTS.search(self.output)
        return found[0] if found else ""


class Copy:
    def __init__(self, original: Path) -> None:
        self._original = original

    def __enter__(self) -> Self:
        self.root = Path(tempfile.mkdtemp(prefix="holdfast-guards-")).resolve()
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=self._original, text=True).split("\0"):
            if (self._original / name).is_file():
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._original / name, self.root / name)
        self._path = [str(self.root), str(self.root / "client")]
        self._python = self.root / ".venv" / "bin" / "python"
        self._environment = {
            "PATH": f"{self._python.parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": "",
            "TEST_MODELS_DIR": os.environ.get("TEST_MODELS_DIR", str(self._original / ".venv" / "models")),
            "TEST_DATABASE_URL": "",
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        self._install()
        for library in LIBRARIES:
            import_module(library)
        gc.freeze()
        return self

    def __exit__(self, *details: object) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    @contextmanager
    def broken(self, guard: Guard) -> Iterator[None]:
        whole = (self.root / guard.path).read_text()
        self._write(guard.path, guard.broken_source(self.root))
        try:
            yield
        finally:
            self._write(guard.path, whole)

    def run(self, tests: list[str], *options: str) -> Run:
        report, output = self.root / "report.xml", self.root / "output.txt"
        report.unlink(missing_ok=True)
        arguments = [
            *(f"tests/{test}" for test in tests),
            f"--junitxml={report}",
            "--no-migrations",
            *options,
        ]
        process = get_context("fork").Process(target=self._pytest, args=(arguments, output))
        process.start()
        try:
            process.join(SECONDS_PER_TEST * len(tests))
        finally:
            # With it go the servers of a run that hung or was interrupted.
            with suppress(ProcessLookupError):
                os.killpg(cast(int, process.pid), signal.SIGKILL)
            process.join()
        run = Run(set(), set(), output.read_text(errors="replace"))
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
            file = case.attrib["classname"].removeprefix("tests.").replace(".", "/")
            test = f"{file}.py::{case.attrib['name'].partition('[')[0]}"
            if case.find("failure") is not None:
                run.failed.add(test)
            elif case.find("error") is None and case.find("skipped") is None:
                run.passed.add(test)
        return run

    def _pytest(self, arguments: list[str], output: Path) -> None:
        import pytest

        os.setsid()
        os.chdir(self.root)
        os.environ.update(self._environment)
        sys.path[:0] = self._path
        sys.executable, sys.dont_write_bytecode = str(self._python), False
        assert not set(PRODUCT) & set(sys.modules), "the product was imported from outside the copy"
        with output.open("w") as file:
            os.dup2(file.fileno(), sys.stdout.fileno())
            os.dup2(file.fileno(), sys.stderr.fileno())
        # A forked process runs no exit handlers, so its temporary folders go with the copy.
        (self.root / "scratch").mkdir(exist_ok=True)
        tempfile.tempdir = str(self.root / "scratch")
        sys.exit(pytest.main(["--quiet", "-p", "pytest_django.plugin", *arguments]))

    def _write(self, path: Path, source: str) -> None:
        (self.root / path).write_text(source)
        # Python trusts bytecode whose source has the same size and second.
        Path(cache_from_source(str(self.root / path))).unlink(missing_ok=True)

    def _install(self) -> None:
        """An environment of its own, with our libraries. PYTHONPATH would not reach a test's bare shell."""
        venv.create(self.root / ".venv", symlinks=True)
        [packages] = self.root.glob(".venv/lib/*/site-packages")
        (packages / "copy.pth").write_text("\n".join([*self._path, sysconfig.get_path("purelib")]))
        command = self._python.with_name("holdfast")
        command.write_text(f"#!{self._python}\nfrom holdfast.cli import main\nraise SystemExit(main())\n")
        command.chmod(0o755)

        where = (
            f"import importlib.util as u; print(*(u.find_spec(name).origin for name in {PRODUCT}), sep='\\n')"
        )
        for found in subprocess.check_output([self._python, "-I", "-c", where], text=True).splitlines():
            if not Path(found).is_relative_to(self.root):
                raise SystemExit(f"A subprocess would import {found}, which is outside the copy.")
