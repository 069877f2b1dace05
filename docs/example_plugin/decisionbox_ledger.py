"""Hides scratch tables, keeps a ledger of how runs ended, and serves it at /ledger/runs."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route, Router

from decisionbox_dagster import hooks
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.settings import Settings


def register() -> None:
    hooks.register_list_tables_filter("no-scratch-tables", without_scratch)
    hooks.register_run_completion("ledger", note)
    hooks.register_route_group("/ledger", Router([Route("/runs", list_runs)]))


def without_scratch(project: Project, dataset: str, tables: list[str]) -> list[str]:
    return [table for table in tables if not table.startswith("scratch_")]


def note(run: hooks.RunCompletion) -> None:
    # One file for each run, so that being fired twice changes nothing.
    (ledger() / run.run_id).write_text(run.status)


def list_runs(request: Request) -> JSONResponse:
    if not request.user.has("member"):
        return JSONResponse({"error": "The ledger is for members."}, 403)
    return JSONResponse({"data": {file.name: file.read_text() for file in ledger().iterdir()}})


def ledger() -> Path:
    folder = Settings().decisionbox_home / "ledger"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
