"""`holdfast sample`: load or remove the sample data."""

import typer

from holdfast.agents.terminal import say
from holdfast.cli._store import store

app = typer.Typer(help="Load or remove the sample data.", no_args_is_help=True, add_completion=False)


@app.command()
def load() -> None:
    """Put a model-written sample into the space `sample`, with a week of turns and a watch."""
    with store():
        from memory.embedding import embedder
        from memory.purge import purge_owed
        from memory.sample import load as loading

        if message := embedder.prepare().message:
            say(message, err=True)
        purge_owed()
        outcome = loading.load(even_if_removed=True)
        say(outcome.value)
        if outcome not in (loading.Loaded.NOW, loading.Loaded.BEFORE):
            raise typer.Exit(1)


@app.command()
def remove() -> None:
    """Erase the sample, its receipts and its watch. `holdfast up --demo` does not bring it back."""
    with store():
        from memory.purge import purge_owed
        from memory.sample import load as loading

        removed = loading.remove()
        purge_owed()
        say("The sample is removed." if removed else "There is no sample to remove.")
