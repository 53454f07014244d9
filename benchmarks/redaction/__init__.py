"""How well redaction tells secrets from ordinary text."""
