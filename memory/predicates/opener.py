"""The fixed user turn that stands before a conversation which the assistant opened."""

NEUTRAL_OPENER = "[no user message]"


def is_neutral_opener(role: str, text: str) -> bool:
    """A rehydrated list may come back as a capture. Nobody said this turn, so it is never stored."""
    return role == "user" and text.strip() == NEUTRAL_OPENER
