"""Links to the console, for a terminal."""

from django.conf import settings

from memory.credentials import create_login_code


def console_address() -> str:
    recorded = settings.HOLDFAST.home / "url"
    local = (
        recorded.read_text().strip() if recorded.exists() else f"http://127.0.0.1:{settings.HOLDFAST.port}"
    )
    return (settings.HOLDFAST.public_url or local).rstrip("/")


def sign_in_link() -> str:
    return f"{console_address()}/signin/link?code={create_login_code()}"
