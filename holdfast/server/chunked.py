"""Gives a chunked request its length. gunicorn decodes the chunks, but Django reads only a body of stated length."""

import json
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from memory.errors import CallerError, TooLarge
from memory.predicates.limits import BODY_BYTES

_PIECE_BYTES = 2**16
_IN_MEMORY_BYTES = 2**20


def with_content_length(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        if environ.get("CONTENT_LENGTH") or not (is_chunked and environ.get("wsgi.input_terminated")):
            return application(environ, start_response)
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
            while piece := environ["wsgi.input"].read(_PIECE_BYTES):
                if body.tell() + len(piece) > BODY_BYTES:
                    return _refusal(TooLarge(f"body: must be at most {BODY_BYTES:,} bytes"), start_response)
                body.write(piece)
            length = body.tell()
            body.seek(0)
            return application(environ | {"CONTENT_LENGTH": str(length), "wsgi.input": body}, start_response)

    return measured


def _refusal(error: CallerError, start_response: StartResponse) -> list[bytes]:
    start_response(f"{error.status} Content Too Large", [("Content-Type", "application/json")])
    return [json.dumps({"error": {"code": error.code, "message": str(error)}}).encode()]
