"""The rules that hold for every request and reply, whatever the format."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import uuid4

from decisionbox_providers.llm.base import Message, Tool, ToolCall, Usage

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    system: str
    tools: tuple[Tool, ...]
    max_tokens: int

    @classmethod
    def of(
        cls, messages: Sequence[Message], system: str, tools: Sequence[Tool], max_tokens: int
    ) -> Self:
        """Leaves out empty turns, which vendors refuse, and checks the order of the rest."""
        turns = tuple(m for m in messages if m.text.strip() or m.calls or m.role == "tool")
        _check_order(turns)
        return cls(turns, system.strip(), tuple(tools), max_tokens)


def _check_order(turns: Sequence[Message]) -> None:
    if not turns or turns[0].role != "user" or turns[-1].role == "assistant":
        raise ValueError("A conversation starts with the user and does not end with the model.")
    waiting: set[str] = set()
    for turn in turns:
        if turn.role == "tool":
            if turn.call_id not in waiting:
                raise ValueError(f"The result for {turn.call_id!r} answers no open tool call.")
            waiting.remove(turn.call_id)
        elif waiting:
            break
        else:
            waiting = {call.id for call in turn.calls}
    if waiting:
        raise ValueError(f"Tool calls without a result: {', '.join(sorted(waiting))}.")


def read_call(call_id: str | None, name: str, arguments: Any) -> ToolCall:
    """Compatible servers differ: ids may be missing, and arguments come as text or parsed."""
    call_id = call_id or new_call_id()
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError):
        parsed = None
    if isinstance(parsed, dict):
        return ToolCall(id=call_id, name=name, arguments=parsed)
    return ToolCall(id=call_id, name=name, unreadable=str(arguments))


def new_call_id() -> str:
    return f"call_{uuid4().hex[:24]}"


def result_text(message: Message) -> str:
    """For formats with no flag for a failed tool."""
    return f"Error: {message.text}" if message.is_error else message.text


def function_tool(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool.model_dump()}


def estimate_usage(request: Request, answer: Message) -> Usage:
    """A rough count for a server that reports none, so that a budget still binds."""
    read = len(request.system) + sum(len(tool.model_dump_json()) for tool in request.tools)
    read += sum(_characters(message) for message in request.messages)
    return Usage(
        input_tokens=math.ceil(read / CHARACTERS_PER_TOKEN),
        output_tokens=math.ceil(_characters(answer) / CHARACTERS_PER_TOKEN),
    )


def _characters(message: Message) -> int:
    return len(message.text) + sum(len(c.name + json.dumps(c.arguments)) for c in message.calls)
