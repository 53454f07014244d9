"""The one way to a language model: back ends, pauses and what it costs."""
