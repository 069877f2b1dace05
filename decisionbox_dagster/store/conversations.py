"""Ask's conversations. Each exchange is a row of its own, so length is no limit."""

from decisionbox_dagster.model.ids import new_id
from decisionbox_dagster.model.search import Conversation, Exchange
from decisionbox_dagster.store.documents import Database, Document, from_document, to_document


class Conversations:
    def __init__(self, database: Database) -> None:
        self._heads = database.ask_sessions
        self._exchanges = database.ask_messages

    def append(self, conversation: Conversation, exchange: Exchange) -> None:
        """The first exchange stores the conversation too."""
        mine = {"project_id": conversation.project_id, "session_id": conversation.id}
        self._exchanges.insert_one({"_id": new_id(), **mine, **to_document(exchange)})
        head = to_document(conversation, exclude={"id", "messages", "message_count", "updated_at"})
        self._heads.update_one(
            {"_id": conversation.id},
            {"$setOnInsert": head, "$set": {"updated_at": exchange.created_at}},
            upsert=True,
        )

    def get(self, conversation_id: str) -> Conversation | None:
        head = self._heads.find_one({"_id": conversation_id})
        return self._assemble(head) if head else None

    def latest(self, project_id: str, user_id: str, limit: int) -> list[Conversation]:
        heads = self._heads.find({"project_id": project_id, "user_id": user_id})
        return [self._assemble(head) for head in heads.sort("updated_at", -1).limit(limit)]

    def delete(self, conversation_id: str) -> None:
        self._heads.delete_one({"_id": conversation_id})
        self._exchanges.delete_many({"session_id": conversation_id})

    def _assemble(self, head: Document) -> Conversation:
        rows = self._exchanges.find({"session_id": head["_id"]}).sort("_id")
        return from_document(Conversation, {**head, "messages": list(rows)})
