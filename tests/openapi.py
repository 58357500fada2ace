"""Calls the routes of docs/openapi.yaml, and holds each request and answer against it."""

import jsonschema
import yaml
from conftest import PROJECT

DOCUMENT = yaml.safe_load((PROJECT / "docs" / "openapi.yaml").read_text())
OPERATIONS = {(method.upper(), path): it for path, item in DOCUMENT["paths"].items() for method, it in item.items()}


def conforms(value, holder):
    schema = holder["content"]["application/json"]["schema"]
    jsonschema.validate(value, schema | {"components": DOCUMENT["components"]}, jsonschema.Draft202012Validator)


def prefix_of(operation):
    return operation.get("servers", DOCUMENT["servers"])[0]["url"]


def checked(server, method, pattern, status=200, body=None, **values):
    operation = OPERATIONS[method, pattern]
    assert set(values) <= {parameter["name"] for parameter in operation.get("parameters", [])}
    if body is not None:
        conforms(body, operation["requestBody"])
    query = {name: value for name, value in values.items() if f"{{{name}}}" not in pattern}
    answer = server.call(method, prefix_of(operation) + pattern.format(**values), status, params=query, json=body)
    conforms(answer, operation["responses"]["200"] if status == 200 else DOCUMENT["components"]["responses"]["Error"])
    return answer
