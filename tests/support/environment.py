"""The environment that tests, and the processes that they start, run in."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVELOPERS_HOME = os.environ.setdefault("TEST_DEVELOPERS_HOME", str(Path.home()))


def isolate(environment, folder):
    """Drop the developer's settings and keys. Only downloaded models are shared between runs."""
    models = environment.setdefault("TEST_MODELS_DIR", str(ROOT / ".venv" / "models"))
    for name in list(environment):
        if name.startswith(("HOLDFAST_", "ANTHROPIC_", "OPENAI_", "OTEL_", "AWS_", "CLAUDE", "XDG_")):
            del environment[name]
    (folder / "user").mkdir(exist_ok=True)
    environment["HOME"] = str(folder / "user")
    environment["HOLDFAST_HOME"] = str(folder / "holdfast")
    environment["HOLDFAST_MODELS_DIR"] = models
    if url := environment.get("TEST_DATABASE_URL"):
        environment["HOLDFAST_DATABASE_URL"] = url
