"""One area's conversation. Old turns shrink to a line each, so that it stays short."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.calls import Prompt
from decisionbox_dagster.agent.templates import as_data
from decisionbox_dagster.model.logs import ExplorationStep
from decisionbox_providers.llm.base import Message, Tool

# Turns shrink several at a time, so that between times each request extends the last one and
# the provider's cache serves it.
MOST_WHOLE_TURNS = 3
WHOLE_TURNS_AFTER_SHRINKING = 1
MOST_LINES = 40
_NOTE_TOKENS = 70
_LOOKUP_TOKENS = 200
# Of a lookup, the names of tables and columns stay.
_DETAILS = re.compile(r"^(?:Sample of |(- .*?): ).*", re.M)


@dataclass
class _Turn:
    messages: Sequence[Message]
    steps: Sequence[ExplorationStep]


@dataclass
class Conversation:
    system: str
    opening: str
    tools: Sequence[Tool]
    room: int
    _whole: list[_Turn] = field(default_factory=list)
    _shrunk: list[ExplorationStep] = field(default_factory=list)

    def add(self, messages: Sequence[Message], steps: Sequence[ExplorationStep] = ()) -> None:
        self._whole.append(_Turn(messages, steps))
        if len(self._whole) > MOST_WHOLE_TURNS:
            self._shrink_to(WHOLE_TURNS_AFTER_SHRINKING)

    def prompt(self) -> Prompt:
        """As much as fits the room: turns shrink first, then the oldest lines go."""
        lines = MOST_LINES
        while (prompt := self._prompt(lines)).size > self.room and (self._whole or lines):
            if len(self._whole) > 1 or not lines:
                self._shrink_to(len(self._whole) - 1)
            else:
                lines //= 2
        return prompt

    def _shrink_to(self, kept: int) -> None:
        while len(self._whole) > kept:
            self._shrunk += self._whole.pop(0).steps

    def _prompt(self, most_lines: int) -> Prompt:
        steps = self._shrunk + [step for turn in self._whole[:1] for step in turn.steps]
        # What a step showed is in the note that came with the next one.
        notes = [*(step.thinking for step in steps[1:]), ""]
        lines = [_line(step, note) for step, note in zip(self._shrunk, notes, strict=False)]
        opening = self.opening
        if lines := lines[max(len(lines) - most_lines, 0) :]:
            opening += "\n\nYour earlier steps, in short:\n" + as_data("\n".join(lines))
        turns = (message for turn in self._whole for message in turn.messages)
        return Prompt(self.system, [Message.user(opening), *turns], self.tools)


def _line(step: ExplorationStep, note: str) -> str:
    head = f"Step {step.step}: {step.query_purpose}"
    if step.action in ("lookup_schema", "search_tables"):
        names = _DETAILS.sub(r"\1", step.query_result or "").replace("\n- ", ", ")
        return tokens.clip(" ".join(f"{head}: {names}".split()), _LOOKUP_TOKENS)
    outcome = "failed" if step.error else note
    return tokens.clip(" ".join(f"{head} => {outcome}".split()), _NOTE_TOKENS + 30)


def whole_turns(taken: int) -> int:
    """How many turns are sent whole after this many."""
    if taken <= MOST_WHOLE_TURNS:
        return taken
    cycle = MOST_WHOLE_TURNS + 1 - WHOLE_TURNS_AFTER_SHRINKING
    return WHOLE_TURNS_AFTER_SHRINKING + (taken - MOST_WHOLE_TURNS - 1) % cycle
