"""Between our types and MongoDB's documents."""

from typing import Any, TypeVar

from bson import Binary
from bson.binary import USER_DEFINED_SUBTYPE
from bson.codec_options import TypeDecoder, TypeRegistry
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from pymongo.database import Database as MongoDatabase

Document = dict[str, Any]
Database = MongoDatabase[Document]
Model = TypeVar("Model", bound=BaseModel)


def to_document(model: BaseModel, exclude: set[str] | None = None) -> Document:
    document = model.model_dump(exclude=exclude)
    if "id" in document:
        document["_id"] = document.pop("id")
    return document


def from_document(kind: type[Model], document: Document) -> Model:
    return kind.model_validate({**document, "id": document["_id"]})


def from_optional(kind: type[Model], document: Document | None) -> Model | None:
    return None if document is None else from_document(kind, document)


def to_fields(fields: dict[str, Any]) -> Document:
    """The argument of a `$set`."""
    return {
        name: value.model_dump() if isinstance(value, BaseModel) else value
        for name, value in fields.items()
    }


def _encode_other(value: Any) -> Any:
    # Warehouses hold whole numbers that BSON's 64 bits cannot.
    if isinstance(value, int):
        return Binary(str(value).encode(), USER_DEFINED_SUBTYPE)
    return to_jsonable_python(value)


class _WideInteger(TypeDecoder):
    bson_type = Binary

    def transform_bson(self, value: Binary) -> int | Binary:
        return int(bytes(value)) if value.subtype == USER_DEFINED_SUBTYPE else value


TYPES = TypeRegistry([_WideInteger()], fallback_encoder=_encode_other)
