"""`decisionbox backup` and `decisionbox restore`."""

from pathlib import Path

import click

from decisionbox_dagster.cli.terminal import plain, tell


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--without-key", is_flag=True, help="Leave out the key file of the credentials.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, without_key: bool, force: bool) -> None:
    """Write the database and the uploads to a ZIP file."""
    from decisionbox_dagster.discovery.services import KEY_FILE
    from decisionbox_dagster.local.backup import back_up
    from decisionbox_dagster.local.services import open_services

    if file.exists() and not force:
        raise click.ClickException(f"{plain(str(file))} exists. --force replaces it.")
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {plain(str(file.parent))}.")
    with open_services() as services:
        manifest = back_up(services, file, with_key=not without_key)
        has_secrets = "secrets" in manifest.collections
    tell(f"Wrote {plain(str(file))} ({file.stat().st_size / 1e6:,.1f} MB).")
    if KEY_FILE in manifest.files:
        tell("It holds the key to the saved credentials, so keep it as you would them.")
    elif has_secrets:
        tell("It lacks the key to the saved credentials, so back that up too.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Read a backup into an empty installation."""
    from decisionbox_dagster.local import backup
    from decisionbox_dagster.local.services import open_services
    from decisionbox_dagster.reports.figures import counted

    with open_services() as services:
        backup.restore(services, file)
        projects = counted(len(services.store.projects.all()), "project")
    tell(f"Restored {projects}. `decisionbox doctor` checks their connections.")
