"""Turns a prompt of any length into a query that the server accepts."""

import re

LONGEST_QUERY = 4000
# Cutting through one of these would leave a part that the server no longer knows to remove.
SECRET_SPANS = re.compile(
    r"<private>.*?(?:</private>|\Z)|-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def as_query(prompt: str) -> str:
    """The prompt, or the start and end of a long one: the question stands around what is pasted."""
    if len(prompt) <= LONGEST_QUERY:
        return prompt
    prompt = SECRET_SPANS.sub(" ", prompt)
    if len(prompt) <= LONGEST_QUERY:
        return prompt
    half = LONGEST_QUERY // 2 - 1
    # The start may end at any gap. The end begins at a line, so that no secret is parted from its label.
    head = re.sub(r"[!-~]+\Z", "", prompt[:half])
    return f"{head}\n{prompt[-half:].partition(chr(10))[2]}"
