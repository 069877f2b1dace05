"""The prices that an admin set, and each run's paid calls."""

from collections import defaultdict

from decisionbox_dagster.model.costs import Charge, Pricing, Spend
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.store.documents import Database, from_optional, to_document


class Prices:
    def __init__(self, database: Database) -> None:
        self._rows = database.pricing

    def get(self) -> Pricing:
        return from_optional(Pricing, self._rows.find_one()) or Pricing()

    def replace(self, pricing: Pricing) -> Pricing:
        pricing = Pricing(llm=pricing.llm, warehouse=pricing.warehouse, updated_at=now())
        self._rows.replace_one({"_id": pricing.id}, to_document(pricing), upsert=True)
        return pricing


class Charges:
    def __init__(self, database: Database) -> None:
        self._rows = database.discovery_charges

    def save(self, charge: Charge) -> None:
        self._rows.replace_one({"_id": charge.id}, to_document(charge), upsert=True)

    def reply(self, run_id: str, key: str) -> str | None:
        row = self._rows.find_one({"run_id": run_id, "key": key, "reply": {"$ne": None}})
        return row["reply"] if row else None

    def by_phase(self, run_id: str) -> dict[str, Spend]:
        totals: dict[str, Spend] = defaultdict(Spend)
        for row in self._rows.find({"run_id": run_id}, ["phase", "spend"]):
            totals[row["phase"]] += Spend.model_validate(row["spend"])
        return dict(totals)
