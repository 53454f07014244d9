"""The Python client of Holdfast. It needs only the standard library."""

from holdfast_client.client import Holdfast
from holdfast_client.errors import ApiError, HoldfastError, NotConfigured, Unreachable
from holdfast_client.replies import Captured, Filter, Flushed, Memory, Message, Recalled, Remembered

__all__ = [
    "ApiError",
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
