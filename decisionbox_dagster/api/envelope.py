"""The two forms of an answer: `{"data": …}` and `{"error": …}`."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

T = TypeVar("T")


@dataclass
class Data(Generic[T]):
    data: T


class Failure(BaseModel):
    error: str
    code: str | None = None
    details: str | None = None


class Status(BaseModel):
    status: str
    message: str | None = None
