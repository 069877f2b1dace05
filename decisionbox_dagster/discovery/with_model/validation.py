"""The agent's drafts, measured, and put into words that hold no figure but the warehouse's."""

import logging
import re

from sqlglot import exp, parse_one

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.calls import Prompt
from decisionbox_dagster.agent.figures import Measured
from decisionbox_dagster.agent.queries import Ran, read_sql
from decisionbox_dagster.agent.templates import as_data, built_in
from decisionbox_dagster.discovery.with_model.claims import MALFORMED
from decisionbox_dagster.discovery.with_model.exploration import agent_steps
from decisionbox_dagster.discovery.with_model.session import SHORTFALLS, Agent
from decisionbox_dagster.model.insight import Insight, Validation
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan import phrases
from decisionbox_dagster.scan.validation import TOLERANCE, validate
from decisionbox_dagster.sql.fence import Fence

log = logging.getLogger(__name__)

_PLACEHOLDER = re.compile(r"\{(value|baseline|n)\}")
_WHOLE_NUMBER = re.compile(r"\d+(?:,\d{3})*")
# No figure has been measured for it, and it holds a digit, so its sentence is dropped.
_UNFILLED = "0.0.0"


def measure_draft(fence: Fence, schema: Schema, draft: Insight, language: str) -> Insight:
    """Needs no model. A draft without a claim comes back unverified."""
    try:
        insight = validate(fence, schema, draft)
    except MALFORMED:
        log.debug("A model's claim could not be measured.", exc_info=True)
        reasoning = "The fields of its claim do not fit together."
        return _unmeasured(draft, Validation(status="error", reasoning=reasoning))
    claim, evidence, verdict = insight.claim, insight.evidence, insight.validation
    if not (claim and evidence and evidence.sql and verdict):
        return _unmeasured(draft, verdict or Validation(status="unverified"))
    if claim.source:
        evidence.caveats.append("Its rows come from a SELECT that the model wrote: see its SQL.")
    if {evidence.value, evidence.baseline} == {0, 1} and claim.segment and not claim.over_time:
        verdict.status, insight.confidence = "rejected", 0.0
        verdict.reasoning = "It holds for every row, so it is most likely true by construction."
    stated = 0 if claim.analysis else draft.affected_count
    if (
        verdict.status == "confirmed"
        and stated
        and abs(stated - evidence.n) > TOLERANCE * evidence.n
    ):
        verdict.status = "adjusted"
        verdict.reasoning = f"{verdict.reasoning} The stated count was over 20% off."
    # What the model wrote is about the figures that it stated.
    if verdict.status != "confirmed":
        return insight
    measured = Measured([insight.name, insight.description, claim.measure.label, *evidence.caveats])
    is_share = claim.measure.is_total and not claim.over_time
    figures = {"n": f"{evidence.n:,}"} | {
        name: phrases.percent(value) if is_share else phrases.figure(value, claim.measure)
        for name, value in (("value", evidence.value), ("baseline", evidence.baseline))
        if value is not None
    }
    name, reading = (_filled(text, figures) for text in (draft.name, draft.description))
    if language.strip().lower() != "english" and measured.vouch_for(name):
        insight.name = name
    if reading := measured.sentences_of(reading):
        insight.description += f" The model's reading, not checked: {reading}"
    return insight


def _filled(text: str, figures: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: figures.get(found[1], _UNFILLED), text)


def _unmeasured(draft: Insight, verdict: Validation) -> Insight:
    count, stated = verdict.verified_count, draft.affected_count
    counted = [] if count is None else [f"{count:,}"]
    measured = Measured([*counted, verdict.query or ""])

    def corrected(text: str) -> str:
        def number(found: re.Match[str]) -> str:
            is_the_count = stated and found[0].replace(",", "") == str(stated)
            return counted[0] if counted and is_the_count else found[0]

        return _filled(
            _WHOLE_NUMBER.sub(number, text), dict.fromkeys(["n"] * bool(counted), *counted)
        )

    sentences = [measured.sentences_of(corrected(draft.description))]
    sentences += [f"A count in the warehouse gives {each}." for each in counted]
    verdict.original_count = stated or None
    changes = {
        "name": measured.blanked(corrected(draft.name)),
        "description": " ".join(filter(None, sentences)) or "No figure could be measured.",
        "affected_count": count or 0,
        "evidence": None,
        "validation": verdict,
    }
    return draft.model_copy(update=changes)


def count_drafts(agent: Agent, drafts: list[Insight]) -> dict[str, Insight]:
    """For drafts without a claim, by id. A count can reject one, and never confirm it."""
    queries = {step.step: step.query or "" for step in agent_steps(agent)}
    checked = {}
    for draft in drafts:
        try:
            verdict = _count(agent, draft, [queries.get(n, "") for n in draft.source_steps or ()])
        except SHORTFALLS as error:
            verdict = Validation(status="unverified", reasoning=f"It was not counted: {error}")
        checked[draft.id] = _unmeasured(draft, verdict)
    return checked


def _count(agent: Agent, draft: Insight, cited: list[str]) -> Validation:
    briefing, caller, key = agent.briefing, agent.caller(), f"count:{draft.id}"
    part = caller.room // 4
    question = briefing.fill(
        built_in("count"),
        FINDING=as_data(tokens.clip(f"{draft.name}\n{draft.description}", part)),
        VERIFICATION_CONTEXT=tokens.clip("\n".join(cited), part),
        SCHEMA_INFO=briefing.tables_named_in(cited, part),
    )
    sql = read_sql(caller.ask(key, Prompt.of(built_in("data"), question)))
    if sql is None:
        return Validation(status="error", reasoning="The model wrote no query to count it with.")
    ran = agent.queries.run_or_repair(caller, key, sql, cited)
    if ran.result is None:
        return Validation(status="error", reasoning=ran.error, query=ran.sql)
    count = _counted(ran, briefing.dialect)
    if count is None:
        reasoning = "The check's query gave no count of a table's rows."
        return Validation(status="error", reasoning=reasoning, query=ran.result.sql)
    return Validation(
        status="unverified" if count else "rejected",
        verified_count=count,
        reasoning="Only its count was checked, by a query that the model wrote."
        if count
        else "The warehouse has no such rows.",
        query=ran.result.sql,
    )


def _counted(ran: Ran, dialect: str) -> int | None:
    assert ran.result
    table, tree = ran.result.table, parse_one(ran.result.sql, dialect=dialect)
    reads_rows = any(each.db for each in tree.find_all(exp.Table)) and tree.find(exp.AggFunc)
    value = table.column(0)[0].as_py() if table.num_rows == 1 and 0 not in ran.masked else None
    is_count = isinstance(value, int | float) and 0 <= value < 1e18 and value == int(value)
    return int(value or 0) if reads_rows and is_count else None
