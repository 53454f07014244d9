"""Entities and relations, derived from current memories."""
