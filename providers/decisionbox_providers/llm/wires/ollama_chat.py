"""Ollama's own API. Its OpenAI-compatible one cannot set the window, and cuts prompts to fit."""

from typing import Any

import httpx2

from decisionbox_providers.llm.base import Message, Reply, Stop, Usage
from decisionbox_providers.llm.wires.common import Request, function_tool, read_call, result_text


def describe(client: httpx2.Client, model: str) -> tuple[int | None, bool]:
    """The longest window that the model was trained for, and whether it can call tools."""
    shown = client.post("/api/show", json={"model": model}).raise_for_status().json()
    facts = shown.get("model_info") or {}
    window = facts.get(f"{facts.get('general.architecture')}.context_length")
    return window, "tools" in shown.get("capabilities", [])


def send(client: httpx2.Client, model: str, window: int, request: Request) -> Reply:
    names = {call.id: call.name for message in request.messages for call in message.calls}
    system = [{"role": "system", "content": request.system}] if request.system else []
    body = {
        "model": model,
        "messages": system + [_turn(message, names) for message in request.messages],
        "tools": [function_tool(tool) for tool in request.tools],
        "options": {"num_ctx": window, "num_predict": request.max_tokens},
        "stream": False,
        "truncate": False,
        "shift": False,
    }
    return _reply(client.post("/api/chat", json=body).raise_for_status().json())


def _turn(message: Message, tool_names: dict[str, str]) -> dict[str, Any]:
    if message.role == "tool":
        name = tool_names[message.call_id]
        return {"role": "tool", "tool_name": name, "content": result_text(message)}
    calls = [{"function": {"name": c.name, "arguments": c.arguments}} for c in message.calls]
    return {"role": message.role, "content": message.text, "tool_calls": calls}


def _reply(response: dict[str, Any]) -> Reply:
    answer = response["message"]
    calls = [
        read_call(call.get("id"), call["function"]["name"], call["function"].get("arguments"))
        for call in answer.get("tool_calls") or []
    ]
    return Reply(
        message=Message.assistant(answer.get("content", ""), calls),
        stop=Stop.COMPLETE if response.get("done_reason") == "stop" else Stop.CUT_OFF,
        usage=Usage(
            input_tokens=response.get("prompt_eval_count", 0),
            output_tokens=response.get("eval_count", 0),
        ),
    )
