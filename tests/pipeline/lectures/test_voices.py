"""Fetching a voice, and loading its engine, with no other use of the network."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from duallyflat import BadInput
from duallyflat.pipeline.lectures.speech import tts
from duallyflat.pipeline.lectures.speech.tts import _REVISION

OLDER, NEWER = "a" * 40, "b" * 40


def python(code, **variables):
    """In a process that has none of the settings of these tests."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("HF_", "ORT_"))}
    kept |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    done = subprocess.run([sys.executable, "-c", code], env=kept | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_telemetry_is_off_before_the_engine_loads():
    code = """
import os, sys

def stop_at_the_engine(event, arguments):
    if event == "import" and arguments[0].startswith(("onnxruntime", "piper")):
        print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
        os._exit(0)

sys.addaudithook(stop_at_the_engine)
import duallyflat.pipeline.lectures.speech.tts
"""
    assert python(code, ORT_DISABLE_TELEMETRY="0") == ["1"]


@pytest.fixture
def hub():
    """Each file holds its commit. The voice `new` came after the pinned revision."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            commit = _REVISION if _REVISION in self.path else NEWER
            self.send_response(404 if "/new/" in self.path and commit == _REVISION else 200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha1(f"{Path(self.path).name}{commit}".encode()).hexdigest())
            self.send_header("Content-Length", "40")
            self.end_headers()
            return commit

        def do_GET(self):
            self.wfile.write(self.do_HEAD().encode())

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_each_voice_keeps_its_revision_and_is_asked_for_once(hub, tmp_path):
    address, asked = hub
    # As an earlier version left it, before `main` moved on.
    old = tmp_path / f"hub/models--rhasspy--piper-voices/snapshots/{OLDER}/en/en_US/old/low"
    old.mkdir(parents=True)
    for name in ("en_US-old-low.onnx", "en_US-old-low.onnx.json"):
        (old / name).write_text(OLDER)
    code = """
from duallyflat.pipeline.lectures.speech.tts import _fetched
for name in ("usual", "new", "old"):
    print(_fetched(f"en_US-{name}-low").read_text())
"""
    assert python(code, HF_HOME=str(tmp_path), HF_ENDPOINT=address) == [_REVISION, NEWER, OLDER]
    assert all(path.startswith("/rhasspy/piper-voices/resolve/") for path in asked)
    asked.clear()
    assert python(code, HF_HOME=str(tmp_path), HF_ENDPOINT=address) == [_REVISION, NEWER, OLDER]
    assert asked == []


@pytest.mark.parametrize(
    ("phonemes", "words"), [("japanese", r"pyopenjtalk.*tts\[ja\]"), ("pinyin", "g2pW"), ("thai", "tltk")]
)
def test_a_voice_names_the_package_that_it_lacks(phonemes, words, tmp_path, monkeypatch):
    settings = {"num_symbols": 1, "num_speakers": 1, "audio": {"sample_rate": 22050}, "phoneme_id_map": {}}
    settings |= {"espeak": {"voice": "und"}, "phoneme_type": phonemes}
    (tmp_path / "own.onnx.json").write_text(json.dumps(settings))
    monkeypatch.setattr(tts, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=f"own needs .*{words}"):
        tts.Voice("own.onnx", tmp_path)
