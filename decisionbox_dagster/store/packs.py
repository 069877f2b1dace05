"""Packs that were made or edited here. A row hides the installed pack of the same slug."""

from pymongo.errors import DuplicateKeyError

from decisionbox_dagster.model.pack import DomainPack
from decisionbox_dagster.store.documents import Database, Document


class Packs:
    def __init__(self, database: Database) -> None:
        self._rows = database.domain_packs

    def by_slug(self, slug: str | None = None) -> dict[str, DomainPack | None]:
        """All rows, or the one of `slug`. None marks a pack that was deleted."""
        rows = self._rows.find({} if slug is None else {"_id": slug}).sort("_id")
        return {
            row["_id"]: DomainPack.model_validate_json(row["pack"]) if row["pack"] else None
            for row in rows
        }

    def add(self, pack: DomainPack) -> bool:
        """False if a stored pack has the slug."""
        try:
            self._rows.replace_one({"_id": pack.slug, "pack": None}, _row(pack), upsert=True)
        except DuplicateKeyError:
            return False
        return True

    def put(self, pack: DomainPack) -> None:
        self._rows.replace_one({"_id": pack.slug}, _row(pack), upsert=True)

    def delete(self, slug: str) -> None:
        """Leaves a mark, so that an installed pack stays deleted."""
        self._rows.replace_one({"_id": slug}, {"pack": None}, upsert=True)

    def forget(self, slug: str) -> None:
        self._rows.delete_one({"_id": slug})


def _row(pack: DomainPack) -> Document:
    # As text: a JSON Schema's `$ref` and `$id` mean something else to MongoDB.
    return {"pack": pack.model_dump_json()}
