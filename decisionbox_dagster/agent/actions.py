"""The four tools, and the actions that a reply asks for, as tool calls or as JSON in text."""

from dataclasses import dataclass
from typing import Any

from decisionbox_dagster.agent.replies import json_values, last_json, without_thoughts
from decisionbox_dagster.model.logs import Action as ActionName
from decisionbox_providers.llm.base import Reply, Tool, ToolCall

MAX_LOOKUP_TABLES = 10
MAX_SEARCH_MATCHES = 30
_LONGEST_NOTE = 2000


def _tool(name: str, description: str, **properties: dict[str, Any]) -> Tool:
    required = [key for key in properties if key != "thinking"]
    parameters = {"type": "object", "properties": properties, "required": required}
    return Tool(name=name, description=description, parameters=parameters)


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


TOOLS = (
    _tool(
        "query_data",
        "Run one read-only SELECT.",
        thinking=_text("What your last result showed, in a sentence with its key figures."),
        purpose=_text("The question that this query answers, in a few words."),
        query=_text("The SQL."),
    ),
    _tool(
        "lookup_schema",
        f"Types, common values and 3 rows of up to {MAX_LOOKUP_TABLES} tables, from a sample.",
        tables={"type": "array", "items": {"type": "string"}},
    ),
    _tool("search_tables", "Find tables by what they hold.", text=_text("A few words.")),
    _tool("complete", "End the exploration of your area.", summary=_text("What you found.")),
)
_NAMES = [tool.name for tool in TOOLS]


@dataclass(frozen=True)
class Action:
    name: ActionName
    thinking: str = ""
    purpose: str = ""
    # The SQL, or what to search for.
    text: str = ""
    tables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Asked:
    """An action, or why there is none. `call` is None for JSON in text."""

    call: ToolCall | None
    action: Action | None
    problem: str = ""


def read_actions(reply: Reply) -> list[Asked]:
    """Every tool call; or else the last action in the text, since earlier ones are drafts."""
    if reply.calls:
        return [_from_call(call, without_thoughts(reply.text)) for call in reply.calls]
    actions = (_from_object(value) for value in json_values(reply.text))
    return [Asked(None, action) for action in actions if action][-1:]


def _from_call(call: ToolCall, said: str) -> Asked:
    if call.name not in _NAMES:
        return Asked(call, None, f"There is no such tool. The tools: {', '.join(_NAMES)}.")
    if call.unreadable is not None:
        return Asked(call, None, "The arguments were not a JSON object.")
    action = _action(call.name, {"thinking": said} | call.arguments)
    return Asked(call, action, "" if action else "A required argument is missing or empty.")


def _from_object(value: Any) -> Action | None:
    if isinstance(value, list) and value:
        value = value[-1]
    if not isinstance(value, dict):
        return None
    name = next((value[key] for key in ("name", "tool", "action") if value.get(key) in _NAMES), "")
    if name:
        given: Any = next(filter(None, map(value.get, ("input", "arguments", "parameters"))), {})
        arguments = last_json(given) if isinstance(given, str) else given
        return _action(name, value | (arguments if isinstance(arguments, dict) else {}))
    for key, name in [("query", "query_data"), *zip(_NAMES, _NAMES, strict=True)]:
        if given := value.get(key):
            if name == "complete" and given is not True and not isinstance(given, dict):
                continue
            plain = {"query": given, "tables": given, "text": given}
            return _action(name, value | (given if isinstance(given, dict) else plain))
    return _action("complete", value) if value.get("done") is True else None


def _action(name: str, given: dict[str, Any]) -> Action | None:
    def text(*keys: str) -> str:
        values = (given.get(key) for key in keys)
        return next((v.strip() for v in values if isinstance(v, str) and v.strip()), "")

    thinking = text("thinking", "rationale")[:_LONGEST_NOTE]
    if name == "complete":
        return Action("complete", text("summary")[:_LONGEST_NOTE] or thinking)
    if name == "lookup_schema":
        tables = given.get("tables") or []
        names = tables if isinstance(tables, list) else str(tables).split(",")
        wanted = tuple(str(each).strip()[:200] for each in names)
        return Action("lookup_schema", thinking, tables=wanted) if wanted else None
    if name == "search_tables":
        words = text("text", "query")[:500]
        return Action("search_tables", thinking, text=words) if words else None
    if isinstance(given.get("query"), dict):
        given = given | given["query"]
    purpose = (text("purpose", "query_purpose", "rationale") or thinking)[:300]
    sql = text("sql", "query")
    return Action("query_data", thinking, purpose, sql) if sql else None
