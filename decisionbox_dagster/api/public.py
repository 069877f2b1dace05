"""Findings as clients see them: an empty field is left out, except where null has a meaning."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, PlainSerializer, field_serializer

from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.insight import Insight

PublicDiscovery = Annotated[Discovery, PlainSerializer(Discovery.public)]


class PublicInsight(Insight):
    @classmethod
    def of(cls, insight: Insight, **more: Any) -> Self:
        return cls.model_construct(**dict(insight), **more)

    @field_serializer("claim", "evidence", when_used="unless-none")
    def _with_nulls(self, part: BaseModel) -> Any:
        return part.model_dump(mode="json")
