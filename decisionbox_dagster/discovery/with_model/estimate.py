"""What a run would cost, from the very prompts that it would send."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from sqlglot import exp

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.briefing import Briefing
from decisionbox_dagster.agent.conversation import MOST_LINES, whole_turns
from decisionbox_dagster.agent.explorer import shares
from decisionbox_dagster.agent.models import chosen_model, model_facts
from decisionbox_dagster.agent.picker import MOST_TOKENS, NEAREST
from decisionbox_dagster.agent.table_search import SPACE, batches, describing
from decisionbox_dagster.discovery import access
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.discovery.with_model.briefing import brief, chosen_areas
from decisionbox_dagster.discovery.with_model.spending import price_per_byte
from decisionbox_dagster.knowledge.packs.library import load_pack
from decisionbox_dagster.model.costs import Estimate, ModelEstimate, WarehouseEstimate
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.pack import Area
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import RunOptions
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.indexing import by_importance
from decisionbox_dagster.scan.profile.tables import unread
from decisionbox_providers.llm.base import Price, Usage
from decisionbox_providers.warehouse import WAREHOUSES
from decisionbox_providers.warehouse.base import Estimating

# Usual sizes, in tokens.
ACTION = 170
RESULT = 230
LINE = 50
LEADS = 150
TABLES = 600
FINDINGS = 700
FINDINGS_SHOWN = 1200
RECOMMENDATIONS = 900
BLURB = 35
# What common tokenizers make of a prompt, against `tokens.count`, which errs high.
USUAL_SHARE = 0.75
# Usual numbers of queries, and the share of a table's bytes that one reads.
QUERIES_FOR_A_TABLE = 8
QUERIES_TO_VALIDATE = 45
SHARE_OF_A_TABLE = 0.3
_TABLES_PRICED = 20


def estimate_run(services: Services, project: Project, options: RunOptions) -> Estimate:
    """As if every step is used, and nothing is served from a provider's cache. Calls no model."""
    store, pack = services.store, load_pack(services.store, project.domain)
    schema = store.schemas.get(project) or _listed(services, project)
    chosen = chosen_model(project, options.llm)
    calls: dict[str, list[Usage]] = {}
    price = None
    if chosen.provider:
        info = model_facts(store, chosen)
        if window := chosen.config.get("context_window"):
            info = replace(info, max_input_tokens=int(window))
        dialect = WAREHOUSES.get(project.warehouse.provider).dialect
        briefing = brief(store, project, pack, schema, dialect, info)
        calls = _calls(briefing, chosen_areas(project, pack, options), options.max_steps)
        calls["exploration"] += _blurb_calls(briefing, store.vectors.ids(project.id, SPACE))
        price = info.price
    usage = sum((call for made in calls.values() for call in made), Usage())
    rate = price or Price(input=0, output=0)
    dollars = {phase: sum(map(rate.cost, made)) for phase, made in calls.items()}

    searching = min(QUERIES_FOR_A_TABLE * len(schema.tables), project.focus.max_queries)
    queries = {"exploration": searching + options.max_steps * bool(calls)}
    queries["validation"] = QUERIES_TO_VALIDATE
    per_byte = price_per_byte(store, project)
    each = _bytes_for_a_query(services, project, schema) if per_byte else 0
    breakdown = {
        phase: dollars.get(phase, 0.0) + queries.get(phase, 0) * each * per_byte
        for phase in ("exploration", "analysis", "validation", "recommendations")
    }
    return Estimate(
        llm=ModelEstimate(
            provider=chosen.provider,
            model=chosen.model,
            estimated_input_tokens=usage.input_tokens,
            estimated_output_tokens=usage.output_tokens,
            cost_usd=sum(dollars.values()),
            price_known=price is not None or not calls,
        ),
        warehouse=WarehouseEstimate(
            provider=project.warehouse.provider,
            estimated_queries=sum(queries.values()),
            estimated_bytes_scanned=sum(queries.values()) * each,
            cost_usd=sum(queries.values()) * each * per_byte,
        ),
        total_cost_usd=sum(breakdown.values()),
        breakdown=breakdown,
    )


def least_for_analysis(briefing: Briefing, areas: int) -> float:
    """The dollars below which steps would be paid for and never read."""
    price = briefing.info.price or Price(input=0, output=0)
    read = tokens.count(briefing.system("findings")) + TABLES + 4 * (ACTION + RESULT)
    usual = price.cost(Usage(input_tokens=read, output_tokens=FINDINGS))
    # A call starts only if its worst case fits: a token for each byte, and a long reply.
    return areas * usual + price.most(4 * read, 2048)


def _calls(briefing: Briefing, areas: Sequence[Area], most: int) -> dict[str, list[Usage]]:
    def call(fixed: int, added: int, written: int) -> Usage:
        read = min(round(fixed * USUAL_SHARE) + added, briefing.room)
        return Usage(input_tokens=read, output_tokens=written)

    exploring, analysing = [], []
    steps = shares(most, [area.id for area in areas])
    for area in areas:
        own = steps[area.id]
        opening = briefing.conversation(area, areas, [], own, own).prompt().size
        for before in range(own):
            whole = whole_turns(before)
            history = whole * (ACTION + RESULT) + min(before - whole, MOST_LINES) * LINE
            exploring.append(call(opening, LEADS + history, ACTION))
        # About half as many again come from the other areas.
        picked = own + min(own // 2, most - own, NEAREST)
        block = min(picked * (ACTION + RESULT), MOST_TOKENS)
        bare = briefing.analysis(area, picked, "", "", "").size
        analysing.append(call(bare, block + TABLES + LEADS, FINDINGS))
    asking = briefing.recommending(now().date(), "", "").size
    return {
        "exploration": exploring,
        "analysis": analysing,
        "recommendations": [call(asking, FINDINGS_SHOWN, RECOMMENDATIONS)],
    }


def _blurb_calls(briefing: Briefing, described: set[str]) -> list[Usage]:
    """A model searches, and so has the tables described, when the prompt cannot list them all."""
    catalogue = briefing.catalogue
    if "search_tables finds them" not in briefing.overview:
        return []
    return [
        Usage(
            input_tokens=round(describing(catalogue, batch, briefing.room).size * USUAL_SHARE),
            output_tokens=BLURB * len(batch),
        )
        for batch in batches([t for t in catalogue.tables if t.qualified not in described])
    ]


def _listed(services: Services, project: Project) -> Schema:
    """Before a project's first run: names and types alone."""
    credentials = access.stored_credentials(services, project)
    with closing(access.connect_warehouse(project, credentials)) as warehouse:
        catalogue = access.scoped_fence(warehouse, project).catalogue
    ordered = by_importance(catalogue, project.focus)
    return Schema(tables=[unread(table, catalogue[table]) for table in ordered])


def _bytes_for_a_query(services: Services, project: Project, schema: Schema) -> int:
    """From dry runs over the tables that matter most."""
    credentials = access.stored_credentials(services, project)
    with closing(access.connect_warehouse(project, credentials)) as warehouse:
        if not isinstance(warehouse, Estimating):
            return 0
        fence = access.scoped_fence(warehouse, project)
        known = {table.qualified for table in fence.catalogue}
        tables = [table for table in schema.tables if table.qualified in known][:_TABLES_PRICED]
        whole = (exp.select("*").from_(exp.table_(t.name, t.dataset, quoted=True)) for t in tables)
        sizes = [warehouse.estimate_bytes(fence.render(query)) for query in whole]
    return round(SHARE_OF_A_TABLE * sum(sizes) / max(len(sizes), 1))
