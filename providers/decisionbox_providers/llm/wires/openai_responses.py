"""OpenAI's Responses API. Its recent models take tools with reasoning only here."""

import json
from typing import Any

import openai
from openai.types.responses import Response, ResponseUsage

from decisionbox_providers.llm.base import Message, Reply, Stop, Usage
from decisionbox_providers.llm.catalogue import is_openai_reasoning_model
from decisionbox_providers.llm.wires.common import Request, read_call, result_text

_LEAST_OUTPUT_TOKENS = 16


def send(client: openai.OpenAI, model: str, request: Request) -> Reply:
    body: dict[str, Any] = {
        "input": [item for message in request.messages for item in _items(message)],
        "max_output_tokens": max(request.max_tokens, _LEAST_OUTPUT_TOKENS),
        # The default would keep the warehouse's rows on OpenAI's servers for later retrieval.
        "store": False,
    }
    if request.system:
        body["instructions"] = request.system
    if request.tools:
        body["tools"] = [
            {"type": "function", "strict": False, **tool.model_dump()} for tool in request.tools
        ]
    if is_openai_reasoning_model(model):
        body["include"] = ["reasoning.encrypted_content"]
    return _reply(client.responses.create(model=model, **body))


def _items(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        output = result_text(message)
        return [{"type": "function_call_output", "call_id": message.call_id, "output": output}]
    if "responses" in message.reasoning:
        return list(message.reasoning["responses"])
    text = [{"role": message.role, "content": message.text}] if message.text else []
    return text + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": json.dumps(call.arguments),
        }
        for call in message.calls
    ]


def _reply(response: Response) -> Reply:
    if response.error:
        raise ValueError(response.error.message)
    items = response.output
    parts = [part for item in items if item.type == "message" for part in item.content]
    refusal = "".join(part.refusal for part in parts if part.type == "refusal")
    reason = response.incomplete_details and response.incomplete_details.reason
    if refusal or reason == "content_filter":
        stop = Stop.REFUSED
    else:
        stop = Stop.COMPLETE if response.status == "completed" else Stop.CUT_OFF
    thought = any(item.type == "reasoning" and item.encrypted_content for item in items)
    signed = [item.to_dict(exclude_none=True) for item in items]
    return Reply(
        message=Message(
            role="assistant",
            text=refusal or response.output_text,
            calls=tuple(
                read_call(item.call_id, item.name, item.arguments)
                for item in items
                if item.type == "function_call"
            ),
            reasoning={"responses": signed} if thought else {},
        ),
        stop=stop,
        usage=_usage(response.usage) if response.usage else Usage(),
    )


def _usage(usage: ResponseUsage) -> Usage:
    details = usage.input_tokens_details
    return Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=(details and details.cached_tokens) or 0,
        cache_write_tokens=(details and details.cache_write_tokens) or 0,
    )
