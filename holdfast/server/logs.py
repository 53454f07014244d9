"""One JSON object per log line, with no memory text."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

_BUILT_IN = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime", "data"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        for name, value in vars(record).items():
            if name not in _BUILT_IN and isinstance(value, str | int | float):
                line[name] = value
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own words can quote a row or a request, so only its type and place are kept.
            line["error"] = f"{type(error).__module__}.{type(error).__qualname__}"
            frames = traceback.extract_tb(error.__traceback__)
            line["trace"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return json.dumps(line)


def logging_settings(level: str) -> dict[str, Any]:
    # At lower levels these libraries log queries, URLs and request bodies.
    quiet: tuple[str, ...] = (
        "anthropic",
        "openai",
        "httpx2",
        "httpcore2",
        "huggingface_hub",
        "django",
        "celery",
        "kombu",
    )
    quiet += ("boto3", "botocore", "s3transfer", "urllib3")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": level.upper()},
        "loggers": {
            **{name: {"level": "WARNING", "handlers": [], "propagate": True} for name in quiet},
            "django.request": {"level": "ERROR"},
            "uvicorn": {"level": "WARNING"},
            "mcp": {"level": "ERROR"},
        },
    }
