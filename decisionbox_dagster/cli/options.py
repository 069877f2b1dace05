"""What the commands are told about a project."""

from dataclasses import dataclass, field
from pathlib import Path

import click


@dataclass(frozen=True)
class Choices:
    # A URL may hold a password.
    source: str = field(repr=False)
    tenant: tuple[str, str] | None = None
    pack: str | None = None
    focus: Path | None = None
    dbt: Path | None = None
    report: Path | None = None
    # Identifies the project in place of its source, which may then move.
    name: str | None = None


def _tenant(_context: click.Context, _option: object, given: tuple[str, ...]) -> object:
    if not given:
        return None
    column, _, value = given[0].partition("=")
    # Quietly keeping the last of two would show rows that the user meant to leave out.
    if len(given) > 1 or not column.strip() or not value:
        raise click.ClickException("--filter takes one FIELD=VALUE, such as tenant_id=42.")
    return column.strip(), value


filter_option = click.option(
    "--filter",
    "tenant",
    metavar="FIELD=VALUE",
    multiple=True,
    callback=_tenant,
    help="See only the rows with this value, and only the tables with this column.",
)
