"""`decisionbox pack`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, get_args

import click

from decisionbox_dagster.cli.options import Choices, filter_option
from decisionbox_dagster.cli.terminal import plain, show_logs, tell

if TYPE_CHECKING:
    from decisionbox_dagster.discovery.services import Services
    from decisionbox_dagster.model.project import Project

_llm_option = click.option(
    "--llm", metavar="PROVIDER:MODEL", help="The model that writes, in place of the project's."
)


@click.group()
def pack() -> None:
    """Domain packs: what DecisionBox knows of a kind of business."""


@pack.command("list")
def list_packs() -> None:
    """List the packs and their categories."""
    from decisionbox_dagster.knowledge.packs.library import all_packs

    with _services() as services:
        for each in all_packs(services.store):
            categories = ", ".join(category.id for category in each.categories)
            draft = "" if each.is_published else ", not published"
            click.echo(plain(f"{each.slug:<20} {each.name} ({categories}){draft}"))


@pack.command()
@click.argument("slug")
def export(slug: str) -> None:
    """Print a pack as portable JSON."""
    from decisionbox_dagster.knowledge.packs.editing import to_portable
    from decisionbox_dagster.knowledge.packs.library import load_pack

    with _services() as services:
        click.echo(json.dumps(to_portable(load_pack(services.store, slug)), indent=2))


@pack.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Replace the pack that has the same slug.")
def import_pack(file: BinaryIO, replace: bool) -> None:
    """Store the pack in FILE, which is portable JSON."""
    from decisionbox_dagster.knowledge.packs import editing

    given = editing.from_portable(editing.read_json(file.read(editing.MAX_PACK_BYTES + 1)))
    with _services() as services:
        (editing.replace_pack if replace else editing.add_pack)(services.store, given)
    tell(f"Imported {given.slug}.")


@pack.command()
@click.argument("source")
@click.argument("slug")
@click.option("--name", help="The pack's name. By default it is made from SLUG.")
@click.option("--description", help="The business, in a sentence or two.")
@click.option(
    "--document",
    "documents",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Add a Markdown, text, PDF or CSV file to the project's knowledge first. Repeatable.",
)
@_llm_option
@filter_option
def generate(
    source: str,
    slug: str,
    *,
    name: str | None,
    description: str | None,
    documents: tuple[Path, ...],
    llm: str | None,
    tenant: tuple[str, str] | None,
) -> None:
    """Write the pack SLUG from the tables of SOURCE, for `pack accept` or `pack discard`."""
    from decisionbox_dagster.cli.projects import project_for
    from decisionbox_dagster.discovery.pack_generation import generate_pack
    from decisionbox_dagster.knowledge.documents import MAX_BYTES
    from decisionbox_dagster.knowledge.packs.lifecycle import awaiting_pack
    from decisionbox_dagster.knowledge.sources import add_source
    from decisionbox_dagster.model.errors import Conflict
    from decisionbox_dagster.model.project import PackRequest

    with _services() as services:
        project = project_for(services, Choices(source, tenant))
        if project.state not in (None, "pack_generation_pending"):
            raise Conflict(f"{project.name} has a pack under way. Accept or discard it first.")
        name = name or slug.replace("-", " ").capitalize()
        project.generate_pack = PackRequest(
            enabled=True, pack_name=name, pack_slug=slug, description=description
        )
        # Only its checks: the project is parked once there is a pack, so a failure leaves it free.
        awaiting_pack(services.store, project)
        for path in documents:
            with path.open("rb") as file:
                add_source(services, project, path.name, file.read(MAX_BYTES + 1))
        generate_pack(services, project, llm)
    tell(f"Wrote the pack. Read it:  decisionbox pack export {slug}")
    tell(f"The project waits for:    decisionbox pack accept {project.id}  (or discard)")


@pack.command()
@click.argument("source")
@click.argument("section")
@click.argument("feedback")
@_llm_option
def redo(source: str, section: str, feedback: str, llm: str | None) -> None:
    """Have a SECTION of the generated pack written again, with your FEEDBACK."""
    from decisionbox_dagster.discovery.pack_generation import redo_section
    from decisionbox_dagster.knowledge.packs.writing import Section

    chosen = click.Choice(get_args(Section))(section)
    assert chosen
    with _services() as services:
        redo_section(services, _project(services, source), chosen, feedback, llm)
    tell(f"Rewrote {section}.")


@pack.command()
@click.argument("source")
def accept(source: str) -> None:
    """Publish the generated pack, and use it for the project."""
    from decisionbox_dagster.knowledge.packs.lifecycle import accept_pack

    with _services() as services:
        project = accept_pack(services.store, _project(services, source))
    tell(plain(f"{project.name} now uses {project.domain}."))


@pack.command()
@click.argument("source")
def discard(source: str) -> None:
    """Delete the generated pack, and let the project go on with the one it had."""
    from decisionbox_dagster.knowledge.packs.lifecycle import discard_pack

    with _services() as services:
        discard_pack(services.store, _project(services, source))
    tell("Discarded the pack.")


@contextmanager
def _services() -> Iterator["Services"]:
    from decisionbox_dagster.local.services import open_services, read_settings

    show_logs(read_settings().log_level)
    with open_services() as services:
        yield services


def _project(services: "Services", given: str) -> "Project":
    """It makes none."""
    from decisionbox_dagster.cli.projects import describe_source, named_project
    from decisionbox_providers.warehouse import parse_source

    source, choices = parse_source(given), Choices(given)
    if source is None:
        return named_project(services.store, choices)
    described = describe_source(source, choices)
    return services.store.projects.of_source(described.source_key or "") or described
