"""Makes the machines of a deployment sign with one key, so that a sign-in on one holds on the others."""

from django.conf import settings

from memory import shared_files
from memory.files import replacing

NAME = "secret-key"


def agree() -> None:
    """On the key of the first to start, unless HOLDFAST_SECRET_KEY names one."""
    if settings.HOLDFAST.secret_key or not shared_files.place():
        return
    key = shared_files.first_offered(NAME, settings.SECRET_KEY.encode())
    if key != settings.SECRET_KEY.encode():
        with replacing(settings.HOLDFAST.home / NAME) as file:
            file.write(key)
        settings.SECRET_KEY = key.decode()
