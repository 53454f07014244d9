"""The public surface, as what it offers and what it demands of a caller."""

import inspect
import json
from dataclasses import dataclass, field
from importlib import import_module

import typer

import holdfast_client
from holdfast.cli import COMMANDS, module_of
from holdfast.server.options import VARIABLES


@dataclass
class Surface:
    offers: set = field(default_factory=set)
    # Pairs of an offer and what its user must supply or cope with.
    demands: set = field(default_factory=set)

    def breaks(self, earlier):
        """What a program that was written against `earlier` would trip over."""
        gone = [f"gone: {offer}" for offer in earlier.offers - self.offers]
        added = self.demands - earlier.demands
        return sorted(gone + [f"new: {offer} {demand}" for offer, demand in added if offer in earlier.offers])


def api_schema():
    from console.api.root import api

    return json.loads(json.dumps(api.get_openapi_schema(path_prefix="")))


def of_api(schema):
    surface, components = Surface(), schema["components"]["schemas"]

    def shapes(node):
        if "$ref" in node:
            return shapes(components[node["$ref"].rpartition("/")[2]])
        return [shape for option in node["anyOf"] for shape in shapes(option)] if "anyOf" in node else [node]

    def walk(name, node, sent):
        surface.offers.add(name)
        for shape in shapes(node):
            kind = shape.get("type", "anything")
            if sent:
                surface.offers.update(f"{name} as {kind} {value}" for value in shape.get("enum", [""]))
                surface.demands.update((name, f"needs {needed}") for needed in shape.get("required", ()))
                surface.demands.update(
                    (name, f"{key} {shape[key]}") for key in shape if key[:3] in ("min", "max")
                )
            else:
                surface.demands.add((name, f"can be {kind}"))
            for key, inner in shape.get("properties", {}).items():
                walk(f"{name}.{key}", inner, sent)
            if "items" in shape:
                walk(f"{name}[]", shape["items"], sent)

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route, parameters = f"{method.upper()} {path}", operation.get("parameters", ())
            asked = {
                "properties": {each["name"]: each["schema"] for each in parameters},
                "required": [each["name"] for each in parameters if each.get("required")],
            }
            walk(f"{route} parameters", asked, sent=True)
            for part, message in (
                ("body", operation.get("requestBody", {})),
                *operation["responses"].items(),
            ):
                for content in message.get("content", {}).values():
                    walk(f"{route} {part}", content["schema"], sent=part == "body")
    return surface


def of_programs():
    """Settings, commands with their options, and the Python client."""
    surface = Surface({*VARIABLES, "holdfast hook"})
    for name in COMMANDS.keys() - {"hook"}:
        _add_command(surface, f"holdfast {name}", typer.main.get_command(import_module(module_of(name)).app))
    for module in (holdfast_client, import_module("holdfast_client.anthropic")):
        for name in module.__all__:
            _add_name(surface, f"{module.__name__}.{name}", getattr(module, name))
    return surface


def _add_command(surface, name, command):
    surface.offers.add(name)
    for parameter in command.params:
        surface.offers.update(f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
        if parameter.required:
            surface.demands.add((name, f"needs {parameter.opts[0]}"))
    for inner, subcommand in getattr(command, "commands", {}).items():
        _add_command(surface, f"{name} {inner}", subcommand)


def _add_name(surface, name, thing):
    surface.offers.add(name)
    if inspect.isclass(thing):
        surface.offers.update(f"{name}.{attribute}" for attribute in inspect.get_annotations(thing))
        for attribute, member in vars(thing).items():
            if not attribute.startswith("_") or attribute == "__init__":
                _add_name(surface, f"{name}.{attribute}", member)
    elif inspect.isfunction(thing):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            keyword_only = parameter.kind is parameter.KEYWORD_ONLY
            surface.offers.add(f"{name}({parameter.name}{'=' if keyword_only else f' at {place}'})")
            if parameter.default is parameter.empty:
                surface.demands.add((name, f"needs {parameter.name}"))
