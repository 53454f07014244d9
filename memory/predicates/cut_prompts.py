"""Whether a server cut a prompt in silence, as Ollama does. Its count of the prompt's tokens is the only sign."""

import re

# No context is smaller. A lower count is a server's way of not counting.
SMALLEST_CONTEXT = 256
# Contexts are set in these steps, and a prompt is cut to all or half of one, give or take a few tokens.
CONTEXT_STEP = 1_024
SLACK = 6
PADDING = "Ignore these numbers: " + " ".join(map(str, range(40))) + ".\n"

# Tokenizers split at least here. In scripts without spaces, a token holds two characters at best.
_PIECE = re.compile(r"[A-Za-z]{1,12}|\d{1,3}|[\u0080-\u0dff]{1,8}|[^\x00-\u0dff]{1,2}|[^\w\s]{1,4}")


def may_be_cut(prompt: str, counted: int) -> bool:
    """A suspicion. The tokenizer is unknown, and some servers leave out what they had cached."""
    if counted < SMALLEST_CONTEXT:
        return False
    fills_a_context = (counted + SLACK) % CONTEXT_STEP <= 2 * SLACK
    return fills_a_context or counted < len(_PIECE.findall(prompt))


def was_cut(counted: int, counted_with_padding: int) -> bool:
    """The proof: a longer prompt was not counted as longer."""
    return 0 < counted_with_padding <= counted + SLACK
