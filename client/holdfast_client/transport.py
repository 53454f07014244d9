"""HTTP with one deadline for a whole call, and retries only where they cannot double anything."""

import http.client
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import urlencode

from holdfast_client.errors import ApiError, HoldfastError, Unreachable
from holdfast_client.location import Location

if TYPE_CHECKING:
    import ssl

FIRST_PAUSE = 0.1
CLEARS_SOON = (408, 429, 502, 503, 504)
CHUNK_BYTES = 64 * 1024

T = TypeVar("T")


class NeverSent(Unreachable):
    """The connection was not made, so the server cannot have acted on the request."""


class Call(NamedTuple):
    method: str
    path: str
    body: Any = None
    params: Mapping[str, Any] | None = None
    key: str | None = None
    repeatable: bool = False


def send(server: Location, call: Call, timeout: float, retries: int) -> Any:
    """Make a call and return its JSON, within `timeout` seconds over all attempts."""
    deadline = time.monotonic() + timeout
    attempt = 0
    while True:
        try:
            return _within(deadline - time.monotonic(), lambda: _attempt(server, call, timeout))
        except TimeoutError:
            raise Unreachable(f"The server at {server.url} did not answer within {timeout:g} s.") from None
        except HoldfastError as error:
            pause = FIRST_PAUSE * 2**attempt
            if attempt >= retries or not _may_retry(call, error) or time.monotonic() + pause >= deadline:
                raise
        time.sleep(pause)
        attempt += 1


def stream(server: Location, call: Call, timeout: float) -> Iterator[bytes]:
    """Yield a reply as it arrives. Here `timeout` bounds each silence, since a download may be long."""
    with closing(_connect(server, timeout)) as connection:
        try:
            response = _ask(connection, server, call)
            while chunk := response.read1(CHUNK_BYTES):
                yield chunk
        except (OSError, http.client.HTTPException) as error:
            raise _broken(server, error) from error
        if response.length:
            raise Unreachable(f"The download from {server.url} ended {response.length} bytes early.")


def _may_retry(call: Call, error: HoldfastError) -> bool:
    if isinstance(error, NeverSent):
        return True
    if not call.repeatable:
        return False
    return not isinstance(error, ApiError) or error.status in CLEARS_SOON


def _within(seconds: float, work: Callable[[], T]) -> T:
    # A socket's timeout bounds neither a name lookup nor a reply that trickles in, so a thread waits.
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            errors.append(error)

    thread = threading.Thread(target=run, name="holdfast-call", daemon=True)
    thread.start()
    thread.join(max(seconds, 0))
    if errors:
        raise errors[0]
    if not results:
        raise TimeoutError
    return results[0]


def _attempt(server: Location, call: Call, timeout: float) -> Any:
    with closing(_connect(server, timeout)) as connection:
        try:
            content = _ask(connection, server, call).read()
        except TimeoutError:
            raise
        except (OSError, http.client.HTTPException) as error:
            raise _broken(server, error) from error
    try:
        return json.loads(content) if content else None
    except ValueError:
        raise Unreachable(f"What answers at {server.url} is not Holdfast: its reply is not JSON.") from None


def _connect(server: Location, timeout: float) -> http.client.HTTPConnection:
    connection = (
        http.client.HTTPSConnection(server.host, server.port, timeout=timeout, context=_tls())
        if server.secure
        else http.client.HTTPConnection(server.host, server.port, timeout=timeout)
    )
    try:
        connection.connect()
    except (OSError, UnicodeError) as error:
        connection.close()
        raise NeverSent(f"Cannot reach the server at {server.url}: {_reason(error)}.") from error
    return connection


@cache
def _tls() -> "ssl.SSLContext":
    import ssl

    return ssl.create_default_context()


def _ask(connection: http.client.HTTPConnection, server: Location, call: Call) -> http.client.HTTPResponse:
    headers = {"Authorization": f"Bearer {server.token}", "User-Agent": "holdfast-client"}
    if call.key:
        headers["Idempotency-Key"] = call.key
    content = None
    if call.body is not None:
        headers["Content-Type"] = "application/json"
        content = json.dumps(call.body, default=_plain).encode()
    try:
        connection.request(call.method, _target(server, call), content, headers)
    except (BrokenPipeError, ConnectionResetError):
        # A server that refuses a large body stops reading it, and its reply says why.
        if connection.sock is None:
            raise
    response = connection.getresponse()
    if response.status >= 300:
        raise _api_error(server, response)
    return response


def _target(server: Location, call: Call) -> str:
    params = {name: _parameter(value) for name, value in (call.params or {}).items() if value is not None}
    query = "?" + urlencode(params, doseq=True, errors="replace") if params else ""
    return f"{server.prefix}/api/v1/{call.path}{query}"


def _parameter(value: Any) -> Any:
    if isinstance(value, bool | Mapping):
        return json.dumps(value, default=_plain)
    return value.isoformat() if isinstance(value, date) else value


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # A content block from the anthropic SDK.
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def _api_error(server: Location, response: http.client.HTTPResponse) -> ApiError:
    try:
        error = json.loads(response.read())["error"]
        return ApiError(response.status, str(error["code"]), str(error["message"]))
    except (ValueError, KeyError, TypeError):
        message = f"The server at {server.url} answered {response.status} {response.reason}."
        if elsewhere := response.getheader("Location"):
            message += f" It points to {elsewhere}: use that address."
        return ApiError(response.status, "http_error", message)


def _broken(server: Location, error: Exception) -> Unreachable:
    return Unreachable(f"The connection to {server.url} broke: {_reason(error)}.")


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
