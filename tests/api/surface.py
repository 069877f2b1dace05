"""What clients may rely on, as one line for each promise of the OpenAPI document.

`python -m tests.api.surface` refreshes the snapshot, and `--breaking` lets it lose a promise.
"""

import json
import re
import sys
from pathlib import Path

from decisionbox_dagster.api.app import create_app

SNAPSHOT = Path(__file__).with_name("surface.txt")
_MUST_SEND = " must be sent"


def promises(document):
    schemas = document["components"]["schemas"]
    lines, requests, responses = set(), [], []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            lines.update(_of_operation(route, operation))
            requests.append(operation.get("requestBody"))
            responses.append(operation["responses"])
    sent, answered = _reached(requests, schemas), _reached(responses, schemas)
    for name, schema in schemas.items():
        lines.add(f"{name} | exists")
        for field, described in schema.get("properties", {}).items():
            lines.update(f"{name} | {field} may be {kind}" for kind in _kinds(described))
        for field in schema.get("required", ()):
            lines.update([f"{name} | {field}{_MUST_SEND}"] if name in sent else [])
            lines.update([f"{name} | {field} is always there"] if name in answered else [])
    return lines


def breaks(old, new):
    owners = {line.partition(" | ")[0] for line in old}
    lost = {line for line in old - new if not line.endswith(_MUST_SEND)}
    demanded = {line for line in new - old if line.endswith(_MUST_SEND)}
    return sorted(lost | {line for line in demanded if line.partition(" | ")[0] in owners})


def recorded():
    return set(SNAPSHOT.read_text().splitlines())


def _of_operation(route, operation):
    yield f"{route} | is {operation['operationId']}, for {operation.get('x-role', 'anyone')}"
    for parameter in operation.get("parameters", ()):
        name = parameter["name"]
        if parameter["in"] != "path":
            yield from (f"{route} | {name} may be {kind}" for kind in _kinds(parameter["schema"]))
            yield from [f"{route} | {name}{_MUST_SEND}"] if parameter["required"] else []
    body = operation.get("requestBody", {})
    yield from [f"{route} | a body{_MUST_SEND}"] if body.get("required") else []
    for part, described in {"the body": body, **operation["responses"]}.items():
        for media, content in described.get("content", {}).items():
            for kind in _kinds(content.get("schema", {})) if part != "default" else ():
                yield f"{route} | {part} may be {kind} in {media}"


def _kinds(schema):
    if "$ref" in schema:
        return [schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return [kind for each in schema["anyOf"] for kind in _kinds(each)]
    if "enum" in schema or "const" in schema:
        return [json.dumps(value) for value in schema.get("enum") or [schema["const"]]]
    inner = schema.get("items") or schema.get("additionalProperties")
    if isinstance(inner, dict):
        return [f"{schema['type']} of {kind}" for kind in _kinds(inner)]
    return [schema.get("format") or schema.get("type", "anything")]


def _reached(part, schemas):
    found, waiting = set(), [part]
    while waiting:
        named = set(re.findall(r"#/components/schemas/([^\"]+)", json.dumps(waiting.pop())))
        waiting += [schemas[name] for name in named - found]
        found |= named
    return found


if __name__ == "__main__":
    current = promises(create_app().openapi())
    if "--breaking" not in sys.argv and (broken := breaks(recorded(), current)):
        sys.exit("\n".join(["This would break clients:", *broken]))
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(current)))
