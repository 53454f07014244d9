"""A query string is held to the same rule as a body: an unknown field is an error."""

import json
import re
from functools import cache

from django.http import HttpRequest, QueryDict
from ninja import NinjaAPI

from memory.errors import Invalid
from memory.predicates.json_size import check_value_count


def check_parameters(api: NinjaAPI, request: HttpRequest) -> None:
    if request.method == "DELETE" and request.body.strip():
        request.GET = _with_body(request)  # type: ignore[assignment]
    if request.META.get("QUERY_STRING") or request.method == "DELETE":
        assert request.resolver_match
        route = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", request.resolver_match.route.removeprefix("api/v1/"))
        for name in request.GET.keys() - _known(api)[request.method or "", route]:
            raise Invalid(name, "unknown field")


def _with_body(request: HttpRequest) -> QueryDict:
    """Whoever sends {"erase": true} as the body must not be left with a memory that is only retired."""
    check_value_count(request.body)
    try:
        fields = json.loads(request.body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Invalid("body", "must be a JSON object")
    merged = request.GET.copy()
    merged.update(
        {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}
    )
    return merged


@cache
def _known(api: NinjaAPI) -> dict[tuple[str, str], set[str]]:
    return {
        (method.upper(), path.lstrip("/")): {
            parameter["name"] for parameter in operation.get("parameters", ()) if parameter["in"] == "query"
        }
        for path, methods in api.get_openapi_schema(path_prefix="")["paths"].items()
        for method, operation in methods.items()
    }
