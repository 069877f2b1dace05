import json
import logging
import threading

from decisionbox_dagster.logs import log_ids, process_ids, structured_logs
from decisionbox_dagster.settings import Settings


def test_each_line_is_one_json_object_with_the_ids(monkeypatch, capsys):
    monkeypatch.setattr(logging, "lastResort", logging.lastResort)
    for package in ("decisionbox_dagster", "decisionbox_providers"):
        for setting in ("handlers", "propagate", "level"):
            logger = logging.getLogger(package)
            monkeypatch.setattr(logger, setting, getattr(logger, setting))
    structured_logs(Settings(), "api")
    log = logging.getLogger("decisionbox_dagster.trial")

    with process_ids(run_id="r"):
        thread = threading.Thread(target=log.warning, args=("two\n%s", "lines"))
        thread.start()
        thread.join()
    with log_ids(project_id="p"):
        log.error("failed", exc_info=ValueError("why"), extra={"status": 500})
    log.debug("too quiet")

    first, second = map(json.loads, capsys.readouterr().err.splitlines())
    assert first.pop("time").endswith("Z")
    assert first == {
        "service": "decisionbox-api",
        "level": "warning",
        "logger": "decisionbox_dagster.trial",
        "message": "two\nlines",
        "run_id": "r",
    }
    assert (second["project_id"], second["status"], "run_id" in second) == ("p", 500, False)
    assert "ValueError: why" in second["exception"]
