"""A run's model for the length of one phase."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property
from typing import TypeVar

from decisionbox_dagster import hooks
from decisionbox_dagster.agent.budget import OutOfBudget
from decisionbox_dagster.agent.calls import Caller, said
from decisionbox_dagster.agent.explorer import Unusable
from decisionbox_dagster.agent.models import Slot, chosen_model, project_embedder, project_llm
from decisionbox_dagster.agent.queries import Queries
from decisionbox_dagster.discovery.attempt import Attempt
from decisionbox_dagster.discovery.schema_index import schema_in_scope
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.discovery.with_model.briefing import brief, chosen_areas, masking_of
from decisionbox_dagster.discovery.with_model.spending import cost_limit, kept_back
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.pack import Area
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import Phase, RunOptions
from decisionbox_providers.embedding import Embedder
from decisionbox_providers.llm.base import LLM, Reply
from decisionbox_providers.llm.errors import ModelError, ModelMisconfigured
from decisionbox_providers.registry import ConfigError

T = TypeVar("T")

# What ends the model's work on something, and not the run.
SHORTFALLS = (ModelError, OutOfBudget, Unusable)
# Of DISCOVERY_MAX_DURATION; the rest is for analysis and what follows.
EXPLORING_SHARE = 0.8
_LONGEST_LOGGED_REPLY = 4096


def run_llm(
    services: Services, project: Project, options: RunOptions, slot: Slot = "llm"
) -> LLM | None:
    llm = project_llm(services, project, slot, options.llm)
    if llm and llm.info.price is None and cost_limit(project, options) is not None:
        cause = "its price is not known, so a cost limit cannot be kept. Set its price first."
        raise ModelMisconfigured(llm.info.id, cause)
    return llm


class Agent:
    def __init__(self, attempt: Attempt, phase: Phase, llm: LLM) -> None:
        self.attempt, self.phase, self.llm = attempt, phase, llm
        self.schema = schema_in_scope(attempt)
        project, dialect = attempt.project, attempt.fence.dialect
        self.areas = chosen_areas(project, attempt.pack, attempt.run.options)
        self.masking = masking_of(project, self.schema, dialect)
        self.briefing = brief(
            attempt.store, project, attempt.pack, self.schema, dialect, llm.info, self._context()
        )
        self.queries = Queries(attempt.fence, self.masking, self.briefing)
        self.shortfalls: list[str] = []
        # A resumed run's time starts again.
        self._start = attempt.run.started_at if attempt.run.attempt == 1 else now()

    def caller(
        self, phase: Phase | None = None, llm: LLM | None = None, keep_back: float = 0.0
    ) -> Caller:
        attempt, phase = self.attempt, phase or self.phase
        seconds = attempt.services.settings.discovery_max_duration
        seconds *= EXPLORING_SHARE if self.phase == "exploration" else 1
        model = llm or self.llm
        return Caller(
            model,
            attempt.budget,
            phase,
            attempt.check,
            lambda key, outcome, milliseconds: self._note(model, key, outcome, milliseconds),
            keep_back=max(keep_back, kept_back(attempt.budget, phase)),
            deadline=self._start + timedelta(seconds=seconds),
        )

    @cached_property
    def embedder(self) -> Embedder:
        return project_embedder(self.attempt.services, self.attempt.project)

    def in_each_area(self, work: Callable[[Area], object], doing: str) -> dict[str, str]:
        """Side by side. Returns why it fell short, for each area where it did."""

        def cause(area: Area) -> str | None:
            try:
                work(area)
            except SHORTFALLS as error:
                return self.attempt.redact(str(error))
            return None

        with ThreadPoolExecutor(self.llm.info.parallel_calls) as pool:
            causes = list(pool.map(cause, self.areas))
        failed = {area.id: why for area, why in zip(self.areas, causes, strict=True) if why}
        for why in dict.fromkeys(failed.values()):
            names = ", ".join(area.name for area in self.areas if failed.get(area.id) == why)
            self.shortfalls.append(f"The model did not finish {doing} {names}: {why}")
        return failed

    def _context(self) -> str:
        topics = (f"{area.name}: {area.description}" for area in self.areas)
        request = hooks.ContextRequest(self.attempt.project, "\n".join(topics))
        return hooks.gather_context(request, lambda text: self.attempt.say(text, "error", text))

    def _note(self, llm: LLM, key: str, outcome: Reply | ModelError, milliseconds: int) -> None:
        fields: dict[str, object] = {"error_message": self.attempt.redact(str(outcome))}
        if isinstance(outcome, Reply):
            fields = {
                "llm_response": said(outcome.message)[:_LONGEST_LOGGED_REPLY],
                "llm_input_tokens": outcome.usage.input_tokens,
                "llm_output_tokens": outcome.usage.output_tokens,
            }
        self.attempt.debug(
            "llm",
            "agent",
            key,
            success=isinstance(outcome, Reply),
            duration_ms=milliseconds,
            llm_model=llm.info.id,
            **fields,
        )


def has_model(attempt: Attempt) -> bool:
    return bool(chosen_model(attempt.project, attempt.run.options.llm).provider)


def with_agent(attempt: Attempt, phase: Phase, work: Callable[[Agent], T]) -> T | None:
    """None without a model, or if it failed. The run then says why, and goes on."""
    project, run = attempt.project, attempt.run
    if not has_model(attempt):
        return None
    answered = any(spend.calls for spend in attempt.budget.spent.values())
    if phase != "exploration" and not answered:
        return None
    shortfalls: list[str] = []
    result = None
    try:
        llm = run_llm(attempt.services, project, run.options)
        assert llm
        agent = Agent(attempt, phase, llm)
        shortfalls = agent.shortfalls
        result = work(agent)
    except (*SHORTFALLS, ConfigError) as error:
        shortfalls.append(attempt.redact(f"The model took no part in {phase}: {error}"))
    for text in shortfalls:
        attempt.say(text, "error", text, error=text)
    run = attempt.run
    attempt.report(
        phase, run.phase_detail, run.progress, shortfalls=run.shortfalls | {phase: shortfalls}
    )
    return result


def shortfalls_of(attempt: Attempt) -> Sequence[str]:
    return [text for texts in attempt.run.shortfalls.values() for text in texts]
