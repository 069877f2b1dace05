"""`decisionbox up`."""

import signal
from collections.abc import Callable
from typing import Any

import click

from decisionbox_dagster.cli.terminal import plain, show_logs, tell


def _port(flag: str, variable: str, default: int, of: str) -> Callable[[Any], Any]:
    return click.option(
        flag,
        envvar=variable,
        show_envvar=True,
        type=click.IntRange(1, 65535),
        metavar="PORT",
        default=default,
        show_default=True,
        help=f"Of {of}.",
    )


@click.command()
@click.option(
    "--host",
    envvar="API_HOST",
    show_envvar=True,
    default="127.0.0.1",
    show_default=True,
    help="Where the dashboard and the API listen. Beyond loopback, they need authentication.",
)
@_port("--dashboard-port", "DASHBOARD_PORT", 3000, "the dashboard")
@_port("--port", "PORT", 8080, "the API")
@_port("--dagster-port", "DAGSTER_PORT", 3001, "Dagster's UI, which stays on loopback")
def up(host: str, dashboard_port: int, port: int, dagster_port: int) -> None:
    """Serve the dashboard, the API and Dagster, until Ctrl-C."""
    from decisionbox_dagster.api.exposure import check_exposure
    from decisionbox_dagster.local.parts import Addresses
    from decisionbox_dagster.local.services import read_settings
    from decisionbox_dagster.local.stack import serve

    settings = read_settings()
    show_logs(settings.log_level)
    check_exposure(settings, host)
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under `nohup`, a hang-up is ignored and should stay so.
        if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, _stop)
    tell("Starting DecisionBox")
    try:
        serve(settings, Addresses(host, port, dashboard_port, dagster_port), tell, _show)
    except KeyboardInterrupt:
        tell("Stopped.")


def _stop(*_: object) -> None:
    # A second signal must not cut the cleaning up short.
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt


def _show(addresses: dict[str, str]) -> None:
    for name, address in addresses.items():
        click.echo(f"{name:<11}{plain(address)}")
    click.echo("DecisionBox is ready. Ctrl-C stops it.")
