"""Forgetting by subject, and what a user asks in a conversation to have forgotten."""
