"""`holdfast models`, against a stand-in for the hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memory.embedding import embedder, presets
from tests.index import stock

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.seen.append((self.path, self.headers.get("Authorization")))
        files = {path.name: path for path in self.server.folder.iterdir()}
        name = self.path.rpartition("/")[2]
        listing = {"id": "acme/tiny", "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
        body = files[name].read_bytes() if name in files else json.dumps(listing).encode()
        self.send_response(403 if name in self.server.refused else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tokenizer, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.seen, server.refused = stock.tiny_model(tmp_path / "hub", tokenizer), [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def models(hub, tmp_path):
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_DISABLE_TELEMETRY")}
    environment = inherited | {
        "HOLDFAST_MODELS_DIR": str(tmp_path / "models"),
        "HOLDFAST_EMBEDDER": "acme/tiny",
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_TOKEN": "hf_made_up",
        "NO_PROXY": "127.0.0.1",
    }

    def run(*arguments, **variables):
        command = [sys.executable, "-c", "from holdfast.cli import main; main()", "models", *arguments]
        return subprocess.run(
            command, env=environment | variables, capture_output=True, text=True, timeout=120, check=False
        )

    return run


def test_a_model_is_fetched_once_with_no_credential_and_again_if_damaged(models, hub, tmp_path):
    assert json.loads(models("list", "--json").stdout)["embedder"]["cause"] == "missing"
    assert hub.seen == []
    pulled = models("pull")
    assert (pulled.returncode, pulled.stdout) == (0, "embedder: acme/tiny is ready\nreranker: off\n")
    assert {credential for _, credential in hub.seen} == {None}
    hub.seen.clear()
    assert (models("pull").returncode, hub.seen) == (0, [])

    weights = tmp_path / "models" / "acme--tiny" / "model.onnx"
    whole = weights.read_bytes()
    stock.flip_a_byte(weights)
    assert models("pull").returncode == 0
    assert weights.read_bytes() == whole


def test_fetching_and_running_a_model_reports_to_nobody(models, hub, tmp_path):
    (home := tmp_path / "user").mkdir()
    assert models("pull", HOME=str(home), XDG_CACHE_HOME=str(home)).returncode == 0
    assert [path for path, _ in hub.seen if "acme/tiny" not in path] == []
    assert list(home.rglob("*onnxruntime*")) == []


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("english", f"{presets.ENGLISH.name}/revision/{presets.ENGLISH.revision}"),
        ("acme/tiny@v2", "acme/tiny/revision/v2"),
    ],
)
def test_a_preset_is_fetched_at_its_tested_revision_and_another_model_at_the_named_one(
    models, hub, name, asked
):
    assert models("pull", HOLDFAST_EMBEDDER=name).returncode == 0
    assert hub.seen[0][0] == f"/api/models/{asked}"


def test_a_failed_download_says_why_and_leaves_no_half_model(models, hub, tmp_path):
    hub.refused.add("model.safetensors")
    pulled = models("pull")
    assert pulled.returncode == 1
    assert "the download failed" in pulled.stdout
    assert "keywords only" in pulled.stdout
    assert not (tmp_path / "models" / "acme--tiny").exists()


@pytest.mark.sqlite
def test_int8_is_fetched_by_default_and_reads_what_float32_has_stored(api, options, tmp_path):
    note = "The physician's surgery opens at nine."
    api.remember(note)
    exact = embedder.current()
    options(models_dir=tmp_path / "fresh")
    assert embedder.prepare(progress=False).ready
    rounded = embedder.current()
    assert [path.name for path in (tmp_path / "fresh").rglob("*.onnx")] == ["model_quantized.onnx"]
    assert 0.98 < rounded.embed_query(note) @ exact.embed_query(note) < 0.9999
    reply = api.recall("When can I see a doctor?")
    assert (note in reply["block"], reply["notices"]) == (True, [])


def test_weights_that_cannot_be_swapped_stay_and_the_command_says_so(models, hub):
    hub.refused.add(presets.ENGLISH.revision)
    default = {"HOLDFAST_EMBEDDER": "english", "HOLDFAST_MODELS_DIR": os.environ["HOLDFAST_MODELS_DIR"]}
    done = models("pull", "--int8", **default)
    assert (done.returncode, "keeps its weights" in done.stdout) == (1, True)
