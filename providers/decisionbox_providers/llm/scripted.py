"""A model that says what it is told to, for tests of code that calls one."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from uuid import uuid4

from decisionbox_providers.llm.base import (
    DEFAULT_MAX_TOKENS,
    Message,
    ModelInfo,
    Price,
    Reply,
    Stop,
    Tool,
    ToolCall,
    Usage,
)
from decisionbox_providers.llm.wires.common import Request, estimate_usage

Line = str | ToolCall | Sequence[ToolCall] | Reply | Exception

SCRIPTED = ModelInfo("scripted", max_input_tokens=200_000, price=Price(input=1, output=5))


def call(name: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(id=f"call_{uuid4().hex[:12]}", name=name, arguments=arguments)


def cut_off(text: str) -> Reply:
    return Reply(message=Message.assistant(text), stop=Stop.CUT_OFF)


class ScriptedLLM:
    """Answers with the script's lines in turn, or with what a function makes of each request.

    Like a real service, it refuses a conversation in which a tool call has no result.
    """

    def __init__(
        self, script: Iterable[Line] | Callable[[Request], Line], info: ModelInfo = SCRIPTED
    ) -> None:
        self.info = info
        self.requests: list[Request] = []
        self._script = script if callable(script) else iter(script)
        self._lock = threading.Lock()

    def chat(
        self,
        messages: Sequence[Message],
        *,
        system: str = "",
        tools: Sequence[Tool] = (),
        max_tokens: int = DEFAULT_MAX_TOKENS,
    ) -> Reply:
        request = Request.of(messages, system, tools, max_tokens)
        self.requests.append(request)
        line = self._next_line(request)
        if isinstance(line, Exception):
            raise line
        reply = _as_reply(line)
        if reply.usage != Usage():
            return reply
        return reply.model_copy(update={"usage": estimate_usage(request, reply.message)})

    def _next_line(self, request: Request) -> Line:
        if callable(self._script):
            return self._script(request)
        with self._lock:
            return next(self._script, AssertionError("The script has run out of replies."))


def _as_reply(line: str | ToolCall | Sequence[ToolCall] | Reply) -> Reply:
    if isinstance(line, Reply):
        return line
    if isinstance(line, str):
        return Reply(message=Message.assistant(line))
    return Reply(message=Message.assistant(calls=[line] if isinstance(line, ToolCall) else line))
