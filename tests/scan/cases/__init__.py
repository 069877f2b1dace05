"""One small warehouse for each kind of finding."""

from tests.scan.cases import changes, entities, quality, segments  # noqa: F401
from tests.scan.cases.case import CASES

__all__ = ["CASES"]
