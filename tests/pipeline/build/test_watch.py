"""`build --watch`, as a real process."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from PIL import Image

from duallyflat.pipeline.dependencies.program import PACKAGE
from tests.support.painted import run
from tests.support.projects import PLOT, edit, stale, wait_for, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PROJECT = {
    "duallyflat.toml": 'assets.a = { figure = "plots.py:line", formats = "svg", inputs = "runs/**/*.csv" }',
    "drawing.py": PLOT,
    "plots.py": "import drawing, helper\ndef line(): return drawing.plot(0, helper.height())",
    "helper.py": "def height(): return 1",
    "runs/a.csv": "1",
}


class Watch:
    def __init__(self, process):
        self.process, self._seen = process, 0

    def news(self):
        return Path("log").read_text()[self._seen :]

    def next(self):
        """All that it says until it next waits."""
        wait_for(lambda: "Ctrl-C stops\n" in self.news() or self.process.poll() is not None)
        said = "".join(self.news().partition("Ctrl-C stops\n")[:2])
        self._seen += len(said)
        return said

    def is_idle(self):
        process = psutil.Process(self.process.pid)
        workers = process.children(recursive=True)
        wait_for(lambda: all(each.status() == psutil.STATUS_SLEEPING for each in workers))  # they have loaded
        before = sum(process.cpu_times()[:4])
        time.sleep(1)
        is_quiet = self.news() == "" and process.children(recursive=True) == workers
        return is_quiet and sum(process.cpu_times()[:4]) - before < 0.05


@contextmanager
def watching(*options, **environment):
    command = [sys.executable, "-m", "duallyflat", "build", "--watch", *options]
    with (
        Path("log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment) as process,
    ):
        try:
            yield Watch(process)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
            assert "Traceback" not in Path("log").read_text()
        finally:
            process.kill()


def test_it_follows_a_session_of_edits_and_mistakes():
    write(PROJECT | {"helper.py": "def height(): return 1 / 0"})
    with watching() as watch:
        assert "helper.py:1: ZeroDivisionError" in watch.next()
        assert watch.is_idle()

        Path("helper.py").rename("helper.py~")  # as vim saves
        write({"helper.py": "def height(): return 2"})
        assert "1 built" in watch.next()

        write({"runs/new/b.csv": "2"})
        assert "runs/new/b.csv is new" in watch.next()

        edit("duallyflat.toml", "}", "")
        assert "not valid TOML" in watch.next()
        edit("helper.py", "2", "3")
        assert watch.is_idle()
        write({"draft": PROJECT["duallyflat.toml"]})
        Path("draft").replace("duallyflat.toml")
        assert "helper.py changed" in watch.next()
    assert stale() == {}


def test_an_edit_during_a_build_counts_and_the_codes_own_writing_does_not():
    source = """
        import os, time, drawing, helper

        def line():
            open("started", "w").close()
            while not os.path.exists("go"):
                time.sleep(0.02)
            with open("runs/a.csv", "a") as file:
                file.write("1")
            return drawing.plot(helper.height())
    """
    write(PROJECT | {"plots.py": source})
    with watching() as watch:
        wait_for(Path("started").exists)
        edit("helper.py", "1", "2")
        Path("go").touch()
        assert "it is new" in watch.next()
        assert "helper.py changed" in watch.next()
        assert watch.is_idle()


@pytest.mark.slow
def test_it_follows_our_own_code_and_the_outputs():
    shutil.copytree(PACKAGE, "copy/duallyflat")
    topic = Path("copy/duallyflat/diagrams/topics/tangent_gap.py")
    code = topic.read_text()
    write({"duallyflat.toml": 'assets.a = { topic = "tangent-gap", formats = "csv" }'})
    with watching(PYTHONPATH="copy") as watch:
        assert "1 built" in watch.next()
        topic.write_text(code + "(")
        assert "SyntaxError" in watch.next()
        topic.write_text(code + "# edited")
        assert "tangent_gap.py changed" in watch.next()
        Path("assets/a.csv").unlink()
        assert "the file was removed" in watch.next()


def test_a_worker_that_waits_has_neither_old_code_nor_old_settings():
    scene = """
        import helper
        from manim import Dot, Scene

        class Spot(Scene):
            def construct(self):
                self.add(Dot(radius=2, color=helper.COLOUR))
    """
    text = 'assets.a = { scene = "talk.py:Spot", formats = "png", size = "64x36" }'
    write({"duallyflat.toml": text, "talk.py": scene, "helper.py": "COLOUR = '#FF0000'"})
    with watching("-j", "1") as watch:
        assert "1 built" in watch.next()
        assert watch.is_idle()
        write({"helper.py": "COLOUR = '#00FF00'", "manim.cfg": "[CLI]\nbackground_color = #0000FF"})
        wait_for(lambda: "1 built" in watch.next() and stale() == {})
    with Image.open("assets/a.png") as picture:
        assert [picture.getpixel(place) for place in ((32, 18), (1, 1))] == [(0, 255, 0), (0, 0, 255)]


def test_it_does_not_go_with_a_check():
    assert run("build", "--watch", "--check").exit_code == 2
