"""A discovery as a file to keep or pass on."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.reports.documents import to_html, to_markdown
from decisionbox_dagster.reports.spreadsheet import to_csv

Format = Literal["html", "markdown", "csv"]


class FileKind(NamedTuple):
    suffix: str
    media_type: str
    write: Callable[[Discovery, str], str]


FORMATS: dict[Format, FileKind] = {
    "html": FileKind(".html", "text/html", to_html),
    "markdown": FileKind(".md", "text/markdown", to_markdown),
    "csv": FileKind(".csv", "text/csv", to_csv),
}


def render(discovery: Discovery, project_name: str, format: Format) -> str:
    return FORMATS[format].write(discovery, project_name)


def write_report(discovery: Discovery, project_name: str, path: Path) -> None:
    """The suffix picks the format; HTML unless it is .md or .csv."""
    by_suffix = {kind.suffix: kind for kind in FORMATS.values()}
    text = by_suffix.get(path.suffix.lower(), FORMATS["html"]).write(discovery, project_name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise UserError(f"Cannot write the report to {path}: {error.strerror}.") from None
