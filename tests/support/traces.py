"""Looking for a word in everything that Holdfast holds."""

import subprocess

from django.apps import apps
from django.db import connections


def files_with(word, *folders):
    # In another process: closing a file here would drop the locks that SQLite holds on it.
    found = subprocess.run(["grep", "-rliaF", "-e", word, *folders], capture_output=True, text=True)
    return found.stdout.splitlines()


def places_with(word, home):
    """Tables, files of the home, and the bytes of SQLite's files."""
    found = [
        model.__name__
        for model in apps.get_models()
        if word.lower() in repr([*model._base_manager.values()]).lower()
    ]
    databases = {
        home.joinpath(db.settings_dict["NAME"]).parent for db in connections.all() if db.vendor == "sqlite"
    }
    return found + files_with(word, home, *databases)
