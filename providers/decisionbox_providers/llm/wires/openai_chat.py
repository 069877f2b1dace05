"""OpenAI's Chat Completions, the format that compatible servers share."""

import json
from typing import Any

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion

from decisionbox_providers.llm.base import Message, Reply, Stop, Usage
from decisionbox_providers.llm.catalogue import is_openai_reasoning_model
from decisionbox_providers.llm.wires.common import Request, function_tool, read_call, result_text

_STOPS = {"length": Stop.CUT_OFF, "model_length": Stop.CUT_OFF, "content_filter": Stop.REFUSED}
# Fields outside OpenAI's format that a server refuses the next request without.
_ECHOED = ("extra_content", "reasoning_content", "reasoning_details", "thinking_blocks")


def send(client: openai.OpenAI, model: str, request: Request) -> Reply:
    system = [{"role": "system", "content": request.system}] if request.system else []
    # OpenAI's reasoning models refuse the older name; many other servers ignore the newer one.
    limit = "max_completion_tokens" if is_openai_reasoning_model(model) else "max_tokens"
    body: dict[str, Any] = {
        "messages": system + [_turn(message) for message in request.messages],
        limit: request.max_tokens,
    }
    if request.tools:
        body["tools"] = [function_tool(tool) for tool in request.tools]
    return _reply(client.chat.completions.create(model=model, **body))


def _turn(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": result_text(message)}
    if not message.calls:
        return {"role": message.role, "content": message.text}
    echo = message.reasoning.get("chat", {})
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        | extra
        for call, extra in zip(
            message.calls, echo.get("calls", [{}] * len(message.calls)), strict=False
        )
    ]
    turn = {"role": "assistant", "content": message.text or None, "tool_calls": calls}
    return {**turn, **echo.get("message", {})}


def _reply(response: ChatCompletion) -> Reply:
    choice = response.choices[0]
    # Gemini sends no message at all when its thinking used up the limit.
    answer = choice.message.to_dict(warnings=False) if choice.message else {}
    calls: Any = answer.get("tool_calls") or []
    echo = {"message": _echoed(answer), "calls": [_echoed(call) for call in calls]}
    stop = _STOPS.get(choice.finish_reason, Stop.COMPLETE)
    return Reply(
        message=Message(
            role="assistant",
            text=_text(answer.get("content") or answer.get("refusal") or ""),
            calls=tuple(
                read_call(c.get("id"), c["function"]["name"], c["function"].get("arguments"))
                for c in calls
            ),
            reasoning={"chat": echo} if calls and (echo["message"] or any(echo["calls"])) else {},
        ),
        stop=Stop.REFUSED if answer.get("refusal") else stop,
        usage=_usage(response.usage) if response.usage else Usage(),
    )


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _echoed(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in _ECHOED if fields.get(name)}


def _usage(usage: CompletionUsage) -> Usage:
    read, details = usage.prompt_tokens or 0, usage.prompt_tokens_details
    return Usage(
        input_tokens=read,
        # Gemini counts its thinking in the total only, and bills it as output.
        output_tokens=max(usage.completion_tokens or 0, (usage.total_tokens or 0) - read),
        cache_read_tokens=(details and details.cached_tokens) or 0,
        cache_write_tokens=(details and details.cache_write_tokens) or 0,
    )
