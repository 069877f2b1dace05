"""The findings and actions that a model proposes, read as leniently as is safe."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError
from sqlglot import exp, parse_one

from decisionbox_dagster.agent.claim_fields import OF_A_CLAIM, OF_A_MEASURE, WITH_A_SOURCE
from decisionbox_dagster.agent.figures import Measured
from decisionbox_dagster.agent.masking import Masking
from decisionbox_dagster.agent.replies import LooseNumber, LooseTexts, LooseWholeNumbers
from decisionbox_dagster.agent.templates import as_json
from decisionbox_dagster.model.claim import Claim, Direction
from decisionbox_dagster.model.errors import first_problem
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql.claims.reach import ClaimError, Reach
from decisionbox_dagster.sql.fence import Fence

# The places at which a model may have cut a number or a time, and the values of a derived column.
THRESHOLDS = 10
DATES = 50
DERIVED_VALUES = 10

Text = Annotated[str, BeforeValidator(lambda value: value[:2000] if isinstance(value, str) else "")]


def _direction(value: Any) -> Any:
    return value if value in ("up", "down") else None


class ProposedFinding(BaseModel):
    name: Annotated[str, BeforeValidator(lambda value: value.strip()[:300] or None)]
    description: Text = ""
    source_steps: LooseWholeNumbers = []
    value: LooseNumber = None
    baseline: LooseNumber = None
    affected_count: LooseNumber = None
    good: Annotated[Direction | None, BeforeValidator(_direction)] = None
    claim: Any = None


class ProposedAction(BaseModel):
    title: Annotated[str, BeforeValidator(lambda value: value.strip()[:300] or None)]
    description: Text = ""
    priority: LooseNumber = None
    actions: LooseTexts = []
    related_insight_ids: LooseTexts = []


def read_claim(given: Any, schema: Schema, fence: Fence, masking: Masking) -> Claim:
    """Raises ClaimError or Refused, in words that tell a model what to mend."""
    if not isinstance(given, dict) or not isinstance(given.get("measure"), dict):
        raise ClaimError("A claim is an object with a measure.")
    allowed = OF_A_CLAIM | (WITH_A_SOURCE if given.get("source") else set())
    fields = {key: value for key, value in given.items() if key in allowed and value is not None}
    fields["measure"] = {k: v for k, v in given["measure"].items() if k in OF_A_MEASURE}
    try:
        claim = Claim.model_validate(fields)
    except ValidationError as error:
        raise ClaimError(first_problem(error)) from None
    reach = Reach(claim, schema)
    claim.table = reach.base.qualified
    selected = _selected(claim, fence, masking) if claim.source else None
    _name_columns_in_full(claim, reach, selected)
    _check_comparison(claim, reach)
    profiles = [(reach.tables[reach.split(ref)[0]], reach.profile(ref)) for ref in _refs(claim)]
    if any(c and masking.excludes(t, c) for t, c in profiles) or not masking.shows(claim):
        raise ClaimError("A claim may not rest on a masked column.")
    claim.measure.unit = _unit(claim, reach)
    defined = Measured([as_json(claim.model_dump(exclude={"noun": True, "measure": {"label"}}))])
    claim.noun = claim.noun[:60] if defined.vouch_for(claim.noun) else ""
    claim.measure.label = claim.measure.label[:100] * defined.vouch_for(claim.measure.label)
    return claim


def _selected(claim: Claim, fence: Fence, masking: Masking) -> list[str]:
    """The names of the source's columns."""
    rendered = fence.render(claim.source or "")
    if claim.table not in (table.qualified for table in masking.trace(rendered).tables):
        raise ClaimError("`source` must read `table`.")
    query = parse_one(rendered, dialect=fence.dialect)
    if query.args.get("limit") or not isinstance(query, exp.Query) or query.is_star:
        raise ClaimError("`source` must name its columns, and have no LIMIT.")
    if not claim.cluster:
        raise ClaimError("A claim with a `source` needs a `cluster`.")
    # An unquoted name is stored in the case that the engine folds it to.
    names = [each.args.get("alias") or each.this for each in query.selects]
    fold = {"snowflake": str.upper, "postgres": str.lower}.get(fence.dialect, str)
    return [n.name if n.quoted else fold(n.name) for n in names if isinstance(n, exp.Identifier)]


def _name_columns_in_full(claim: Claim, reach: Reach, selected: list[str] | None) -> None:
    def full(ref: str) -> str:
        alias, name = reach.split(ref if "." in ref else f"{reach.base.name}.{ref}")
        if selected is None or alias != reach.base.name:
            return f"{alias}.{name}"
        if found := [each for each in selected if each.lower() == name.lower()]:
            return f"{alias}.{found[0]}"
        raise ClaimError(f"`source` has no column {name}.")

    claim.measure.columns = [full(ref) for ref in claim.measure.columns]
    for condition in [*claim.segment, *claim.where]:
        condition.column = full(condition.column)
    if claim.window:
        claim.window.column = full(claim.window.column)
    claim.grain = claim.grain and full(claim.grain)
    claim.cluster = claim.cluster and full(claim.cluster)


def _check_comparison(claim: Claim, reach: Reach) -> None:
    measure = claim.measure
    if not (claim.segment or claim.over_time or claim.top or claim.kind == "quality"):
        raise ClaimError("It compares nothing: give a segment or a window.")
    if measure.is_total and not claim.over_time and claim.kind != "concentration":
        raise ClaimError("Large groups have more of everything: compare a rate, mean or ratio.")
    if claim.over_time and claim.window:
        clock = reach.profile(claim.window.column)
        if clock is None or clock.role != "time":
            raise ClaimError("A window's column must be one of the table's own dates or times.")
    elif set(measure.columns) & {condition.column for condition in claim.segment}:
        raise ClaimError("The segment is picked by the measured column, so the gap says nothing.")


def _refs(claim: Claim) -> list[str]:
    return [*claim.measure.columns, *(each.column for each in [*claim.segment, *claim.where])]


def _unit(claim: Claim, reach: Reach) -> Any:
    profiles = [reach.profile(ref) for ref in claim.measure.columns]
    if len(profiles) == 2 and all(profile and profile.role == "time" for profile in profiles):
        return "days"
    units = {"rate": "share", "count": "count", "distinct": "count"}
    return units.get(claim.measure.agg, "amount")


def alternatives(claim: Claim, schema: Schema) -> float:
    """How many claims of the same shape it could have been picked from.

    A query that sorts the groups and keeps five has still looked at them all.
    """
    reach = Reach(claim, schema)
    total = float(DATES if claim.window else 1)
    for condition in [*claim.segment, *claim.where]:
        profile = reach.profile(condition.column)
        values = max(profile.distinct, 2) if profile else DERIVED_VALUES
        if condition.op in ("<", "<=", ">", ">="):
            total *= THRESHOLDS
        else:
            picked = len(condition.value) if isinstance(condition.value, list) else 1
            total *= max(math.comb(values, min(picked, values // 2, 10)), 2)
    return min(total, 1e15)
