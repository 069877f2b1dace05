"""Running the five phases without Dagster, with a scripted model."""

from contextlib import contextmanager

from decisionbox_dagster.discovery import lifecycle
from decisionbox_dagster.discovery.analysis import analyse
from decisionbox_dagster.discovery.attempt import Attempt
from decisionbox_dagster.discovery.exploration import explore
from decisionbox_dagster.discovery.recommendations import conclude
from decisionbox_dagster.discovery.schema_index import index_schema
from decisionbox_dagster.discovery.validation import validate_drafts
from decisionbox_dagster.model.project import ModelConfig, Project, WarehouseConfig
from decisionbox_dagster.model.run import DiscoveryRun
from decisionbox_providers.embedding import EMBEDDERS, EmbeddingProvider, register_embedder
from decisionbox_providers.embedding.scripted import WordEmbedder
from decisionbox_providers.llm import LLMS, LLMConfig, LLMProvider, register_llm

SCRIPTED = ModelConfig(provider="scripted", model="scripted")


@contextmanager
def installed(llm):
    """As the provider `scripted`, with an embedder of that name."""
    register_llm(LLMProvider("scripted", "", "", LLMConfig, lambda *_: llm))
    register_embedder(EmbeddingProvider("scripted", "", "", LLMConfig, lambda *_: WordEmbedder()))
    try:
        yield llm
    finally:
        LLMS.unregister("scripted")
        EMBEDDERS.unregister("scripted")


def project_on(store, path, **fields):
    warehouse = WarehouseConfig(provider="duckdb", config={"path": str(path)})
    usual = {"warehouse": warehouse, "llm": SCRIPTED, "embedding": SCRIPTED}
    return store.projects.add(Project(name="shop", **usual | fields))


def new_run(store, project, options):
    return store.runs.add(DiscoveryRun(project_id=project.id, options=options, scope=project.scope))


def run_phases(services, run):
    attempt = Attempt.begin(services, run, lifecycle.this_process())
    try:
        for phase in (index_schema, explore, analyse, validate_drafts, conclude):
            phase(attempt)
    finally:
        attempt.close()
    return services.store.runs.get(run.id)
