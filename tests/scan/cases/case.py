"""A warehouse that can be made with one effect or without it, and the finding that is due."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.scan.tables import Draw

CASES = {}


@dataclass(frozen=True)
class Case:
    build: Callable
    rows: int
    # A regular expression for the whole headline.
    headline: str
    traits: dict

    def tables(self, planted=True, seed=0):
        return self.build(Draw(self.rows, seed), planted)


def case(rows, headline, **traits):
    def register(build):
        CASES[build.__name__] = Case(build, rows, headline, traits)
        return build

    return register
