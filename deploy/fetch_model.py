"""Puts the local embedder's model into DECISIONBOX_CACHE, so that a container need not."""

from decisionbox_dagster.agent.models import shared_access
from decisionbox_dagster.settings import Settings
from decisionbox_providers.embedding import open_embedder

open_embedder("local", "", {}, shared_access(Settings(), "embedding")).embed(["A test."])
