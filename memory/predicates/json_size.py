"""Counts the values in a JSON text without parsing it."""

from memory.errors import TooLarge
from memory.predicates.limits import BODY_VALUES

# Other threads get their turn between pieces.
_PIECE_BYTES = 2**16


def check_value_count(body: bytes) -> None:
    if len(body) < 2 * BODY_VALUES:
        return
    values, in_string, escaped = 0, False, False
    for start in range(0, len(body), _PIECE_BYTES):
        piece = body[start + escaped : start + _PIECE_BYTES]
        if b"\\" in piece:
            piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        escaped = piece.endswith(b"\\")
        parts = piece.split(b'"')
        structure = b"".join(parts[in_string::2])
        # Each value but the first of its list or object follows a comma.
        values += sum(map(structure.count, (b",", b"[", b"{")))
        in_string ^= len(parts) % 2 == 0
        if values > BODY_VALUES:
            raise TooLarge(f"body: must hold at most {BODY_VALUES:,} JSON values")
