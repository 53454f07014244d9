"""From the value of HOLDFAST_MODEL to its back end."""

from memory.extraction.backends import Backend
from memory.extraction.backends.claude_cli import ClaudeCli


def backend_for(model: str) -> Backend:
    provider, _, name = model.partition(":")
    if provider == "claude-cli":
        return ClaudeCli(name)
    # The SDK is slow to import, and most processes never call a model.
    from memory.extraction.backends.anthropic_api import AnthropicApi

    return AnthropicApi(name)
