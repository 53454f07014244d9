"""`holdfast login-link`."""

import typer

from holdfast.server.boot import open_store

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def login_link() -> None:
    """Print a link that signs in to the console once, within an hour."""
    open_store()
    from holdfast.server.embedded import sign_in_link

    print(sign_in_link())
