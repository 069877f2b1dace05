"""Which columns of a result can hold personal data."""

import pytest

from decisionbox_dagster.agent.masking import Masking
from decisionbox_dagster.model.focus import Focus
from decisionbox_dagster.model.schema import ColumnProfile, Schema, TableProfile
from decisionbox_providers.warehouse.base import ColumnType

COLUMNS = [
    ColumnProfile(name=name, type=next(iter(ColumnType)), personal=name == "email")
    for name in ("id", "email", "city", "salary")
]
MASKING = Masking(
    Schema(tables=[TableProfile(dataset="main", name="people", columns=COLUMNS)]),
    "duckdb",
    Focus(exclude_columns=["people.salary"]),
)


@pytest.mark.parametrize(
    ("sql", "masked"),
    [
        ("SELECT city, COUNT(*) FROM main.people GROUP BY 1", set()),
        ("SELECT * FROM main.people", {1, 3}),
        ("SELECT city, LOWER(Email) AS x FROM main.people", {1}),
        ("SELECT COUNT(DISTINCT email), MAX(email) FROM main.people", {1}),
        ("WITH p AS (SELECT email AS city, id FROM main.people) SELECT city, id FROM p", {0}),
        ("SELECT city FROM main.people UNION SELECT email FROM main.people", {0}),
        ("SELECT id, (SELECT MIN(email) FROM main.people) FROM main.people", {1}),
        ("SELECT city FROM main.people WHERE email IS NULL", set()),
    ],
)
def test_a_personal_column_is_followed_through_the_query(sql, masked):
    assert MASKING.trace(sql).masked == masked


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT p FROM main.people AS p",
        "SELECT COLUMNS('e.*') FROM main.people",
        "WITH q AS (SELECT email FROM main.people) SELECT city FROM q AS r(city)",
        "WITH q(city) AS (SELECT email FROM main.people) SELECT city FROM q",
        "SELECT city FROM (SELECT email, city FROM main.people) AS q(city, email)",
        "SELECT u.x FROM main.people, UNNEST([email]) AS u(x)",
        "SELECT q.x FROM main.people AS p, LATERAL (SELECT p.email AS x) AS q",
        "SELECT UPPER(e) FROM (SELECT email AS e FROM main.people) AS q",
        "SELECT b FROM main.people AS p(a, b)",
        "SELECT city FROM main.people AS p(a, city, c)",
    ],
)
def test_what_cannot_be_followed_is_never_shown(sql):
    assert MASKING.trace(sql).masked in (None, {0})
