"""`holdfast service`: keep the server running."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from holdfast.agents.installation import program
from holdfast.agents.terminal import fail, say
from holdfast.server.options import PREFIX, Options, read_options
from holdfast.server.service import ServiceError, ServiceManager, manager_here
from holdfast_client import Holdfast, HoldfastError
from memory.files import replacing

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    help="Keep the server running, as a systemd user unit or a launchd agent.",
)

START_SECONDS = 20
# What the server's libraries read to reach a language model, a database or the models' host.
FOR_A_LANGUAGE_MODEL = re.compile(r"(ANTHROPIC|OPENAI)_\w+|CLAUDE_CONFIG_DIR|PATH")
FOR_CONNECTIONS = re.compile(r"PGPASSWORD|HF_ENDPOINT|SSL_CERT_(FILE|DIR)|(?i:(HTTPS?|NO)_PROXY)")
MAY_BE_SECRET = re.compile(r".*(KEY|TOKEN|PASSWORD|HEADERS|_URL|_ENDPOINT|_PROXY)", re.IGNORECASE)

ForceOption = Annotated[bool, typer.Option("--force", help="Also if the file was not written by Holdfast.")]


@app.command()
def install(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="7411 by default.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the file and change nothing.")] = False,
    force: ForceOption = False,
) -> None:
    """Start the server now and at each login, with the settings of this shell."""
    options = read_options()
    environment = _server_environment(options) | ({"HOLDFAST_PORT": str(port)} if port else {})
    command = [*program(), "up", "--no-open"]
    with _manager() as manager:
        if dry_run:
            shown = {
                name: "(hidden)" if MAY_BE_SECRET.fullmatch(name) else v for name, v in environment.items()
            }
            say(f"{manager.path}:", err=True)
            say(manager.definition(command, shown).rstrip())
            return
        _refuse_someone_elses(manager, force)
        definition = manager.definition(command, environment)
        if not manager.state().running and _has_a_server(options.home):
            fail(f"Holdfast is already running on {options.home}. Stop it, then install the service.")
        dropped = manager.environment().keys() - environment.keys() if manager.path.exists() else set()
        manager.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(manager.path) as file:
            file.write(os.fsencode(definition))
        say(f"Wrote {manager.path}, with {', '.join(environment)}.")
        if dropped:
            say(f"Warning: not set in this shell, so no longer set: {', '.join(sorted(dropped))}.", err=True)
        manager.start()
        deadline = time.monotonic() + START_SECONDS
        while manager.state().running and not _address(options.home) and time.monotonic() < deadline:
            time.sleep(0.25)
        _report(manager, options.home, may_be_starting=True)
        say(f"Sign in with `holdfast login-link`. {manager.advice}".strip())


@app.command()
def status() -> None:
    """Say whether the service runs and its server answers. Exits with 1 if not."""
    with _manager() as manager:
        if not manager.path.exists():
            fail("The service is not installed. `holdfast service install` does that.")
        say(f"Installed as {manager.path}.")
        _report(manager, Path(manager.environment().get("HOLDFAST_HOME", "~/.holdfast")).expanduser())


@app.command()
def uninstall(force: ForceOption = False) -> None:
    """Stop the server and remove the service. Memories are kept."""
    with _manager() as manager:
        if not manager.path.exists():
            say("The service is not installed.")
            return
        _refuse_someone_elses(manager, force)
        manager.remove()
        say(f"Stopped the service and removed {manager.path}. Your memories are kept.")


@contextmanager
def _manager() -> Iterator[ServiceManager]:
    try:
        yield manager_here()
    except (ServiceError, OSError) as error:
        fail(str(error))


def _server_environment(options: Options) -> dict[str, str]:
    """A service gets nothing from the shell, and starts in another folder."""
    settings = {PREFIX + name.upper() for name in Options.model_fields}
    environment = {"HOLDFAST_HOME": str(options.home)}
    for name, value in sorted(os.environ.items()):
        for_the_model = options.model and FOR_A_LANGUAGE_MODEL.fullmatch(name)
        if value.strip() and (name in settings or for_the_model or FOR_CONNECTIONS.fullmatch(name)):
            environment.setdefault(name, value)
    if "HOLDFAST_MODELS_DIR" in environment:
        environment["HOLDFAST_MODELS_DIR"] = str(options.models_dir)
    return environment


def _refuse_someone_elses(manager: ServiceManager, force: bool) -> None:
    if manager.is_someone_elses() and not force:
        fail(f"{manager.path} was not written by Holdfast, and may hold your settings. --force goes ahead.")


def _has_a_server(home: Path) -> bool:
    try:
        with open(home / "server.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _address(home: Path) -> str | None:
    """Where that home's server answers, whatever HOLDFAST_URL names."""
    try:
        url, token = ((home / name).read_text("utf-8", "replace") for name in ("url", "token"))
        Holdfast(url, token, timeout=2, retries=0).request("GET", "status")
    except (FileNotFoundError, HoldfastError):
        return None
    return url.strip()


def _report(manager: ServiceManager, home: Path, *, may_be_starting: bool = False) -> None:
    state, see_log = manager.state(), f"Its log: {manager.log()}"
    if not state.running:
        fail(f"The service is not running ({state.detail}). {see_log}")
    if address := _address(home):
        say(f"The service is running, and the server answers at {address}. {see_log}")
        return
    silent = f"The service is running, but the server does not answer yet. A first start fetches a model. {see_log}"
    if not may_be_starting:
        fail(silent)
    say(silent)
