"""Finding tables by what they hold. Descriptions are written on the first search, and kept."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.actions import MAX_SEARCH_MATCHES
from decisionbox_dagster.agent.budget import OutOfBudget
from decisionbox_dagster.agent.calls import Caller, Prompt
from decisionbox_dagster.agent.catalogue import Catalogue
from decisionbox_dagster.agent.replies import last_json
from decisionbox_dagster.agent.templates import as_data, built_in, fill
from decisionbox_dagster.model.project import digest
from decisionbox_dagster.model.schema import TableProfile
from decisionbox_dagster.model.words import words
from decisionbox_dagster.store.vectors import Item, Vectors
from decisionbox_dagster.store.vectors_qdrant import VectorsUnavailable
from decisionbox_providers.embedding import Embedder
from decisionbox_providers.llm.base import Stop
from decisionbox_providers.llm.errors import ModelError
from decisionbox_providers.registry import ConfigError

log = logging.getLogger(__name__)

SPACE = "tables"
TABLES_IN_A_CALL = 25
# Without vectors, a search goes by words alone.
VECTOR_FAULTS = (ModelError, ConfigError, VectorsUnavailable)
_MIN_SCORE = 0.15


@dataclass
class TableSearch:
    project_id: str
    catalogue: Catalogue
    vectors: Vectors
    embedder: Callable[[], Embedder]
    writer: Callable[[], Caller]
    workers: int
    _blurbs: dict[str, str] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def search(self, text: str, room: int) -> str:
        """A line for each match: those that have the words in their name, then the nearest."""
        with self._lock:
            if self._blurbs is None:
                self._blurbs = self._index()
        wanted = set(words(text))
        tables = {table.qualified: table for table in self.catalogue.tables}
        ranked = sorted(tables, key=lambda name: -len(wanted & set(words(name))))
        names = [name for name in ranked[: MAX_SEARCH_MATCHES // 3] if wanted & set(words(name))]
        try:
            near = self.vectors.search(
                self.project_id, SPACE, self.embedder(), text, MAX_SEARCH_MATCHES, _MIN_SCORE
            )
            names += [match.id for match in near if match.id in tables]
        except VECTOR_FAULTS as error:
            log.warning("Tables are searched by their words alone. %s", error)
        names += [name for name in ranked if wanted & set(words(self._plain(tables[name])))]
        lines = (
            tokens.clip(f"{name}: {self._blurbs.get(name) or self._columns(tables[name])}", 50)
            for name in list(dict.fromkeys(names))[:MAX_SEARCH_MATCHES]
        )
        return "\n".join(tokens.first_that_fit(lines, room)) or "No table matches."

    def _columns(self, table: TableProfile) -> str:
        return ", ".join(column.name for column in self.catalogue.columns(table))

    def _plain(self, table: TableProfile) -> str:
        return f"{table.qualified}: {table.description[:300]} {self._columns(table)}"

    def _index(self) -> dict[str, str]:
        tables = self.catalogue.tables
        shapes = {table.qualified: digest(self._plain(table)) for table in tables}
        stored = self.vectors.items(self.project_id, SPACE)
        blurbs = {
            i.id: i.payload["blurb"] for i in stored if i.payload["shape"] == shapes.get(i.id)
        }
        blurbs |= self._write([table for table in tables if not blurbs.get(table.qualified)])
        items = []
        for table in tables:
            name, blurb = table.qualified, blurbs.get(table.qualified, "")
            text = f"{blurb} {' '.join(words(self._plain(table)))}".strip()
            items.append(Item(name, text[:1000], {"blurb": blurb, "shape": shapes[name]}))
        try:
            self.vectors.remove(self.project_id, SPACE, {i.id for i in stored} - shapes.keys())
            self.vectors.put(self.project_id, SPACE, self.embedder(), items)
        except VECTOR_FAULTS as error:
            log.warning("The tables were not embedded. %s", error)
        return blurbs

    def _write(self, tables: Sequence[TableProfile]) -> dict[str, str]:
        """A table that the model leaves out goes by its names alone."""
        try:
            caller = self.writer()
        except (ModelError, ConfigError) as error:
            log.warning("The tables were not described. %s", error)
            return {}
        failed = threading.Event()

        def describe(batch: Sequence[TableProfile]) -> dict[str, str]:
            if failed.is_set():
                return {}
            prompt = describing(self.catalogue, batch, caller.room)
            try:
                reply = caller.ask(f"tables:{digest(prompt.transcript())}", prompt)
            except (ModelError, OutOfBudget) as error:
                log.warning("Some tables were not described: %s", error)
                failed.set()
                return {}
            given = last_json(reply.text) if reply.stop == Stop.COMPLETE else None
            said = given if isinstance(given, dict) else {}
            return {t.qualified: str(said.get(str(n), ""))[:300] for n, t in enumerate(batch, 1)}

        with ThreadPoolExecutor(min(self.workers, caller.llm.info.parallel_calls)) as pool:
            written = pool.map(describe, batches(tables))
            return {name: blurb for batch in written for name, blurb in batch.items()}


def batches(tables: Sequence[TableProfile]) -> list[Sequence[TableProfile]]:
    return [tables[at : at + TABLES_IN_A_CALL] for at in range(0, len(tables), TABLES_IN_A_CALL)]


def describing(catalogue: Catalogue, batch: Sequence[TableProfile], room: int) -> Prompt:
    each = min(200, room // (2 * TABLES_IN_A_CALL))
    lines = (f"{n}. {tokens.clip(catalogue.line(table), each)}" for n, table in enumerate(batch, 1))
    question = fill(built_in("tables"), {"TABLES": as_data("\n".join(lines))})
    return Prompt.of(built_in("data"), question)
