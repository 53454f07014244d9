"""Text that a person typed or pasted, as opposed to what a tool logged."""

import re
import unicodedata

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_INVISIBLE = {0x00: None, 0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}


def tidy(text: str) -> str:
    """Without the differences that nobody can see, so that two savings of one note are one note."""
    return unicodedata.normalize("NFC", _COLOUR_CODE.sub("", text).translate(_INVISIBLE))
