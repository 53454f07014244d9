"""Requests drawn from the API's own OpenAPI schema, so that a new route is tried without a new test."""

import json
import re
from urllib.parse import quote, urlencode

from hypothesis import strategies as st

AWKWARD = [
    *(
        "",
        " ",
        "\x00",
        "\ud83c",
        "a/../b",
        "%",
        "_",
        "'; DROP TABLE x; --",
        "<script>",
        "\n",
        "\u202e",
        "x" * 300,
    ),
    *(
        "0001-01-01T00:00:00+14:00",
        "9999-12-31T23:59:59-12:00",
        "2024-02-30",
        "{}",
        '{"a": [1]}',
        "١٢٣",
        "-1",
    ),
    *(
        0,
        -1,
        2**31,
        2**63,
        -(2**70),
        10**400,
        1e308,
        0.5,
        float("nan"),
        True,
        None,
        [],
        {},
        [[]],
        {"": ""},
        {"\x00": 0},
    ),
]


def operations():
    from console.api.root import api

    schema = json.loads(json.dumps(api.get_openapi_schema(path_prefix="")))
    return [
        (method.upper(), path.lstrip("/"), _resolved(operation, schema["components"]["schemas"]))
        for path, methods in sorted(schema["paths"].items())
        for method, operation in sorted(methods.items())
    ]


def _resolved(node, components):
    if isinstance(node, dict):
        if "$ref" in node:
            return _resolved(components[node["$ref"].rpartition("/")[2]], components)
        return {key: _resolved(value, components) for key, value in node.items() if key != "responses"}
    return [_resolved(item, components) for item in node] if isinstance(node, list) else node


def valid(schema, name, known):
    """Values that the schema allows. `known` gives, by field name, ones that lead to something real."""
    if "anyOf" in schema:
        return st.one_of([valid(option, name, known) for option in schema["anyOf"]])
    kind = schema.get("type")
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if kind == "array":
        return st.lists(valid(schema.get("items", {}), name, known), min_size=1, max_size=2)
    if "properties" in schema:
        fields = {field: valid(inner, field, known) for field, inner in schema["properties"].items()}
        required = {field: fields.pop(field) for field in schema.get("required", ())}
        return st.fixed_dictionaries(required, optional=fields)
    if schema.get("format") == "date-time":
        return st.sampled_from(["2024-05-01T09:00:00Z", "2031-01-01T00:00:00"])
    fitting = [value for value in known.get(name, ()) if isinstance(value, str) == (kind == "string")]
    if fitting and kind != "null":
        return st.sampled_from(fitting)
    plain = {
        "string": ["The ladder is in the garage"],
        "integer": [1, 2000],
        "number": [0.1],
        "boolean": [False, True],
    }
    return st.sampled_from(plain.get(kind, [None] if kind == "null" else [{}]))


def valid_requests(operation, known):
    """{"path": …, "query": …, "body": …}"""
    parts = {}
    for place in ("path", "query"):
        given = [parameter for parameter in operation.get("parameters", ()) if parameter["in"] == place]
        properties = {parameter["name"]: parameter["schema"] for parameter in given}
        required = [parameter["name"] for parameter in given if parameter.get("required")]
        parts[place] = valid({"properties": properties, "required": required}, "", known)
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    return st.fixed_dictionaries(parts | {"body": valid(body["schema"], "", known) if body else st.none()})


@st.composite
def spoiled_requests(draw, operation, known):
    """A valid request with one value made awkward, which gets further in than one that is wrong all over."""
    request = json.loads(json.dumps(draw(valid_requests(operation, known))))
    if places := [place for part in request.values() for place in _places(part)]:
        holder, key = places[draw(st.integers(0, len(places) - 1))]
        holder[key] = draw(st.sampled_from(AWKWARD))
    return request


def _places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def send(api, method, path, request):
    """The status, and the body as text."""
    url = re.sub(
        r"\{(\w+)\}", lambda name: quote(str(request["path"][name[1]]), "", errors="surrogatepass"), path
    )
    query = {name: value for name, value in request["query"].items() if value is not None}
    reply = api.call(method, f"{url}?{urlencode(query, doseq=True, errors='surrogatepass')}", request["body"])
    return reply.status_code, reply.getvalue().decode()
