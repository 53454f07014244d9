"""Deployments name this module in DJANGO_SETTINGS_MODULE."""

from holdfast.server.settings import *  # noqa: F403
