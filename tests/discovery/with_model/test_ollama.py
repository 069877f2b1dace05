"""A real ollama, with a real model that is far too small to be of use."""

import json
import os
import subprocess
import sys
import time

import httpx2
import pytest

from decisionbox_dagster.local.programs import install
from decisionbox_dagster.model.project import ModelConfig
from tests.servers import free_port
from tests.shop import decisionbox, shop_project

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DOWNLOAD = """
import sys
from huggingface_hub import snapshot_download
files = ["config.json", "tokenizer*.json", "special_tokens_map.json", "model.safetensors"]
snapshot_download(sys.argv[1], allow_patterns=files, local_dir=sys.argv[2])
"""


@pytest.fixture
def ollama(tmp_path, monkeypatch):
    program, host = install("ollama ==0.24.0 cpu*") / "ollama", f"127.0.0.1:{free_port()}"
    subprocess.run([sys.executable, "-c", DOWNLOAD, MODEL, tmp_path / "weights"], check=True)
    # Its threads spin while they wait for each other, which stalls it on a busy machine.
    parameters = "PARAMETER num_thread 1\nPARAMETER seed 1\n"
    (tmp_path / "Modelfile").write_text(f"FROM ./weights\n{parameters}")
    monkeypatch.setenv("OLLAMA_HOST", host)
    own = os.environ | {"HOME": str(tmp_path)}
    with (
        (tmp_path / "ollama.log").open("w") as log,
        subprocess.Popen([program, "serve"], env=own, stdout=log, stderr=log) as server,
    ):
        try:
            while not is_up(host):
                assert server.poll() is None, (tmp_path / "ollama.log").read_text()
                time.sleep(0.2)
            subprocess.run([program, "create", "smol"], cwd=tmp_path, env=own, check=True)
            yield ModelConfig(provider="ollama", model="smol", config={"max_output_tokens": "128"})
        finally:
            server.terminate()


def is_up(host):
    try:
        return httpx2.get(f"http://{host}/api/version").is_success
    except httpx2.TransportError:
        return False


@pytest.mark.slow
def test_a_useless_model_leaves_the_scans_findings_and_confirms_nothing_false(
    ollama, store, tmp_path
):
    project = shop_project(store, tmp_path / "shop", llm=ollama)

    done = decisionbox("discover", project.id, "--json", "--areas", "operations", "--max-steps", 2)

    assert done.returncode == 0, done.stderr
    found = store.discoveries.get(json.loads(done.stdout)["id"])
    spend = store.runs.get(found.run_id).spend["exploration"]
    assert spend.input_tokens > 500 * spend.calls > 0
    assert spend.output_tokens <= 128 * spend.calls
    assert spend.cost_usd == 0
    checked = [each for each in found.findings if each.checked]
    assert checked
    assert all("Nordics" in each.description for each in checked)
    assert found.recommendations
