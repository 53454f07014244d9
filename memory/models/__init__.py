"""The tables, one module per subject. Import a model from its module."""

from importlib import import_module
from pkgutil import iter_modules

# Django learns of a model when its module is imported.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
