"""`decisionbox doctor`."""

import click

from decisionbox_dagster.cli.terminal import plain, show_logs


@click.command()
@click.option("--models", is_flag=True, help="Also make one small call to each project's models.")
def doctor(models: bool) -> int:
    """Check each part, and say how to mend one that fails."""
    from decisionbox_dagster.local.checkup import check_up

    show_logs("error")
    failed = False
    for result in check_up(models):
        click.echo(
            plain(f"{'FAIL' if result.remedy else 'ok':<6}{result.part:<16} {result.detail}")
        )
        if result.remedy:
            click.echo(f"{'':<23}{result.remedy}")
            failed = True
    return int(failed)
