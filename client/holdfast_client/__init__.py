"""The Python client of Holdfast. It needs only the standard library."""

from typing import TYPE_CHECKING

from holdfast_client.client import Holdfast
from holdfast_client.errors import ApiError, HoldfastError, NotConfigured, Unreachable
from holdfast_client.replies import Captured, Filter, Flushed, Memory, Message, Recalled, Remembered

if TYPE_CHECKING:
    from holdfast_client.async_client import AsyncHoldfast

__all__ = [
    "ApiError",
    "AsyncHoldfast",
    "Captured",
    "Filter",
    "Flushed",
    "Holdfast",
    "HoldfastError",
    "Memory",
    "Message",
    "NotConfigured",
    "Recalled",
    "Remembered",
    "Unreachable",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        # Importing asyncio would slow the start of every hook.
        if name != "AsyncHoldfast":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from holdfast_client.async_client import AsyncHoldfast

        return AsyncHoldfast
