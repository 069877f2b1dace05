"""Texts and their vectors: kept in MongoDB, searched through Qdrant."""

import hashlib
import json
from array import array
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from pymongo import ReplaceOne

from decisionbox_dagster.settings import Settings
from decisionbox_dagster.store.documents import Database, Document
from decisionbox_dagster.store.vectors_qdrant import Match, Mirror, Payload, Point, Where
from decisionbox_providers.embedding import Embedder

# Each batch is stored before the next is embedded, so an interruption loses little.
_BATCH = 256


@dataclass(frozen=True)
class Item:
    """Something to find again. Only `text` is embedded."""

    id: str
    text: str
    payload: Payload = field(default_factory=dict)


class Vectors:
    """Several threads may use it at once. Keep one for as long as the process lives."""

    def __init__(self, database: Database) -> None:
        settings = Settings()
        key = settings.qdrant_api_key.get_secret_value() if settings.qdrant_api_key else None
        self._rows = database.vectors
        self._mirror = Mirror(database.name, settings.qdrant_url, key)
        # For a project and a space, the state of its source when this process last filled it.
        self.filled_from: dict[tuple[str, str], str] = {}

    def put(self, project_id: str, space: str, embedder: Embedder, items: Iterable[Item]) -> int:
        """Store the items in a project's `space`, such as "findings".

        Only what is new, or has another text or model, is embedded. Returns how many were.
        """
        mine = {"project_id": project_id, "space": space}
        stamps = {row["item"]: row["stamp"] for row in self._rows.find(mine, ["item", "stamp"])}
        changed = [item for item in items if stamps.get(item.id) != _stamp(item, embedder)]
        return sum(
            self._store(mine, embedder, changed[start : start + _BATCH])
            for start in range(0, len(changed), _BATCH)
        )

    def search(
        self,
        project_id: str,
        space: str,
        embedder: Embedder,
        query: str,
        limit: int = 10,
        min_score: float | None = None,
        where: Where | None = None,
    ) -> list[Match]:
        """Nearest first, by cosine. `where` maps a payload's key to the values that it may have."""
        mine = {"project_id": project_id, "space": space}
        outdated = self._rows.find({**mine, "model": {"$ne": embedder.id}}, {"vector": False})
        if items := [_item(row) for row in outdated]:
            self.put(project_id, space, embedder, items)
        mine["model"] = embedder.id
        stamps = {row["item"]: row["stamp"] for row in self._rows.find(mine, ["item", "stamp"])}
        if not stamps:
            return []

        def load(ids: Collection[str]) -> list[Point]:
            return [_point(row) for row in self._rows.find({**mine, "item": {"$in": list(ids)}})]

        vector = embedder.embed([query], query=True)[0]
        name = self._mirror.collection(project_id, space, embedder.id)
        return self._mirror.search(name, stamps, load, vector, limit, min_score, where or {})

    def items(self, project_id: str, space: str) -> list[Item]:
        rows = self._rows.find({"project_id": project_id, "space": space}, {"vector": False})
        return [_item(row) for row in rows]

    def ids(self, project_id: str, space: str) -> set[str]:
        rows = self._rows.find({"project_id": project_id, "space": space}, ["item"])
        return {row["item"] for row in rows}

    def remove(self, project_id: str, space: str, ids: Collection[str]) -> None:
        self._rows.delete_many({"project_id": project_id, "space": space, "item": {"$in": [*ids]}})

    def project_ids(self) -> list[str]:
        return sorted(self._rows.distinct("project_id"))

    def spaces(self, project_id: str) -> list[str]:
        return sorted(self._rows.distinct("space", {"project_id": project_id}))

    def drop(self, project_id: str, space: str | None = None) -> None:
        """One space, or all of a project's."""
        self.filled_from.clear()
        self._mirror.drop(project_id, space)
        self._rows.delete_many({"project_id": project_id} | ({"space": space} if space else {}))

    def check(self) -> None:
        """Raises unless Qdrant answers."""
        self._mirror.check()

    def close(self) -> None:
        self._mirror.close()

    def _store(self, mine: Mapping[str, str], embedder: Embedder, items: list[Item]) -> int:
        same_model = {**mine, "model": embedder.id, "item": {"$in": [item.id for item in items]}}
        vectors = {row["text"]: row["vector"] for row in self._rows.find(same_model)}
        texts = list(dict.fromkeys(item.text for item in items if item.text not in vectors))
        for text, vector in zip(texts, embedder.embed(texts), strict=True):
            vectors[text] = array("f", vector).tobytes()
        self._rows.bulk_write(
            [
                ReplaceOne(
                    {"_id": f"{mine['project_id']}:{mine['space']}:{item.id}"},
                    {
                        **mine,
                        "item": item.id,
                        "text": item.text,
                        "payload": json.dumps(item.payload),
                        "model": embedder.id,
                        "stamp": _stamp(item, embedder),
                        "vector": vectors[item.text],
                    },
                    upsert=True,
                )
                for item in items
            ]
        )
        return len(texts)


def _stamp(item: Item, embedder: Embedder) -> str:
    state = json.dumps([embedder.id, item.text, item.payload], sort_keys=True)
    return hashlib.sha256(state.encode()).hexdigest()[:16]


def _item(row: Document) -> Item:
    return Item(row["item"], row["text"], json.loads(row["payload"]))


def _point(row: Document) -> Point:
    vector = array("f", row["vector"]).tolist()
    return Point(row["item"], row["stamp"], row["text"], json.loads(row["payload"]), vector)
