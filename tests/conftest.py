import os

# Tests run on every core already, where the threads of BLAS would only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import signal
import sys
import uuid

import pytest

from duallyflat.pipeline.writers.figure_files import write_function, write_topic
from tests.support.papers import ICML

# A shell starts background jobs deaf to Ctrl-C. Processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Some tests load the speech engine and the hub's client themselves.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture(autouse=True, scope="session")
def shared_cache(tmp_path_factory):
    """For fixtures that outlive a test; no test touches the cache of whoever runs it."""
    os.environ["DUALLYFLAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / f"cache-{uuid.uuid4()}"
    monkeypatch.setenv("DUALLYFLAT_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_figures_left_open():
    """The docs' examples leave figures in pyplot, where a later test would find them."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "l'été 数学"
    folder.mkdir()
    monkeypatch.chdir(folder)


@pytest.fixture
def made(tmp_path):
    """The bytes of a topic's file, or of a function's."""

    def make(source, kind, /, paper=ICML, stem="plot", rc_file=None, **params):
        draft = tmp_path / "draft.tmp"
        if callable(source):
            write_function(source, paper, kind, draft, stem, rc_file)
        else:
            write_topic(source, params, paper, kind, draft, stem)
        return draft.read_bytes()

    return make
