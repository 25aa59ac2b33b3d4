"""`build --scheduler`, against a real scheduler and workers on loopback that cannot see the project."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import psutil
import pytest

from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.dependencies.program import PACKAGE
from duallyflat.pipeline.workers import remote_job
from tests.support import ROOT
from tests.support.painted import run
from tests.support.projects import PLOT, build, contents, having, wait_for, write

pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.xdist_group("cluster")]

PROJECT = {
    "duallyflat.toml": """
        defaults = { size = "64x36", fps = 5 }
        [assets]
        gap = { topic = "tangent-gap", font = "../f.ttf" }
        line = { figure = "plots.py:line", formats = "svg", inputs = "runs/*.csv" }
        dot = { scene = "talk/scenes.py:Moving" }
    """,
    "drawing.py": PLOT,
    "matplotlibrc": "lines.linewidth: 7",
    "plots.py": """
        import glob, importlib, drawing

        def line():
            heights = [float(open(name).read()) for name in sorted(glob.glob("runs/*.csv"))]
            try:
                heights.append(importlib.import_module("parts." + "late").x)
            except ImportError:
                pass
            return drawing.plot(*heights)
    """,
    "parts/late.py": "x = 5",
    "runs/a.csv": "1",
    "runs/b.csv": "3",
    "talk/__init__.py": "",
    "talk/sizes.py": "radius = 2",
    "talk/manim.cfg": "[CLI]\nbackground_color = RED",
    "talk/scenes.py": """
        import contextlib, os, time
        from manim import Dot, FadeIn, Scene
        from . import sizes

        class Moving(Scene):
            def construct(self):
                # The first worker to get here says who it is, and waits to be killed.
                with contextlib.suppress(KeyError, FileExistsError):
                    os.symlink(os.environ["WORKER_HOME"], os.environ["WORKER_HOME"] + "/../victim")
                    time.sleep(60)
                self.play(FadeIn(Dot(radius=sizes.radius)))
    """,
    ".env": "TOKEN=hush",
    "private.py": "token = 'hush'",
    "notes.txt": "hush",
}


class Farm:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        file = folder / "scheduler.json"
        self._start(
            "scheduler",
            "scheduler",
            "--port=0",
            "--dashboard-address=127.0.0.1:0",
            f"--scheduler-file={file}",
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, name, **environment):
        options = ["--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"]
        self._start(name, "worker", self.address, *options, **environment)

    def _start(self, name, *arguments, **environment):
        home = self.folder / name
        home.mkdir()
        own = {"WORKER_HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": str(PACKAGE.parent)}
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        self.processes[name] = subprocess.Popen(
            command, cwd=home, env=os.environ | own | environment, stderr=subprocess.DEVNULL
        )

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("farm"))
    farm.add_worker("one")
    farm.add_worker("two")
    yield farm
    farm.close()


@pytest.fixture
def own_farm(tmp_path):
    farm = Farm(tmp_path)
    yield farm
    farm.close()


@pytest.fixture
def project():
    write(PROJECT, "paper")
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf"), "f.ttf")


@pytest.mark.slow
def test_the_output_equals_a_local_build_though_a_worker_is_killed(farm, project):
    def kill_the_busy_worker():
        wait_for((farm.folder / "victim").exists)
        farm.processes[(farm.folder / "victim").resolve().name].kill()

    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_the_busy_worker)
        assert len(having("built", build("paper", "--scheduler", farm.address))) == 3
        killing.result()
    build("paper", "-o", "paper/local")
    assert contents("paper/assets") == contents("paper/local")


def test_only_what_is_needed_travels(project):
    write({"paper/assets/old.pdf": "hush"})
    sender, top = remote_job.Sender(), Path("paper").resolve()
    packed = [sender.pack(output) for output in manifest.read(top / "duallyflat.toml", {}).outputs]
    assert [{os.path.relpath(path, top) for path in job.files} for job in packed] == [
        {"../f.ttf"},
        {"plots.py", "drawing.py", "matplotlibrc", "runs/a.csv", "runs/b.csv"},
        {"talk/__init__.py", "talk/scenes.py", "talk/sizes.py", "talk/manim.cfg"},
    ]
    assert not any(word in repr(packed[1:]) for word in ("hush", "/.env", "old.pdf"))


UNDECLARED = {
    "opened": "len(open('data.txt').read())",
    "if_there": "len(open('data.txt').read()) if os.path.exists('data.txt') else 0",
    "searched": "sum(len(open(name).read()) for name in glob.glob('*.txt'))",
    "by_a_program": "len(subprocess.check_output(['cat', 'data.txt']))",
}


@pytest.mark.slow
def test_an_undeclared_file_is_an_error_and_never_another_picture(farm):
    functions = "".join(f"def {name}(): return drawing.plot({body})\n" for name, body in UNDECLARED.items())
    assets = "".join(
        f'assets.{name} = {{ figure = "plots.py:{name}", formats = "tex" }}\n' for name in UNDECLARED
    )
    code = f"import glob, os, subprocess, drawing\n{functions}"
    write({"duallyflat.toml": assets, "drawing.py": PLOT, "plots.py": code, "data.txt": "123"})
    for item in build("--scheduler", farm.address, expect=1).values():
        assert "it reads data.txt" in item["error"]
        assert "under inputs" in item["error"]
    assert contents() == {}


NAMES_ONLY = """
    import glob, os, pickle, drawing

    def line():
        names = [name for _, _, names in os.walk("runs") for name in names]
        with open("logs/last.txt", "w") as log:
            log.write("drawn")
        if not os.path.exists("stored.txt"):
            with open("stored.txt", "w") as stored:
                stored.write("4")
        stored, pickled = int(open("stored.txt").read()), pickle.loads(b"cpickled\\nx\\n.")
        return drawing.plot(len(names), len(glob.glob("*.csv")), os.path.exists("flag"), stored, pickled)
"""


def test_code_that_needs_only_names_or_makes_its_own_files_draws_what_it_does_here(farm):
    asset = 'assets.a = { figure = "plots.py:line", formats = "svg" }'
    write({"duallyflat.toml": asset, "drawing.py": PLOT, "plots.py": NAMES_ONLY, "pickled.py": "x = 2"})
    write(dict.fromkeys(["runs/a", "runs/deep/b", "x.csv", "flag", "logs/old.txt"], "hush"))
    build("--scheduler", farm.address)
    build("--check")
    build("-o", "local")
    assert Path("assets/a.svg").read_bytes() == Path("local/a.svg").read_bytes()


def test_a_module_outside_the_project_and_an_absolute_path_are_recorded_as_here(farm):
    source = f"""
        import sys, drawing
        sys.path.append("../library")
        try:
            from outside import x
        except ImportError:
            x = 0
        def line(): return drawing.plot(x, len(open({str(Path("paper/data.txt").absolute())!r}).read()))
    """
    asset = 'assets.a = { figure = "plots.py:line", formats = "svg" }'
    write({"duallyflat.toml": asset, "drawing.py": PLOT, "plots.py": source, "data.txt": "12"}, "paper")
    write({"library/outside.py": "x = 7"})
    build("paper", "--scheduler", farm.address)
    build("paper", "-o", "paper/local")
    assert contents("paper/assets") == contents("paper/local")


def test_a_worker_with_other_code_or_libraries_makes_nothing(tmp_path):
    write({"duallyflat.toml": 'assets.a = { topic = "tangent-gap", formats = "csv" }'})
    (output,) = manifest.read(Path("duallyflat.toml"), {}).outputs
    job = remote_job.Sender().pack(output)
    for other, words in [
        (job._replace(code=job.code | {"errors.py": "0"}), "another duallyflat/errors.py"),
        (job._replace(versions=job.versions | {"numpy": "1.0"}), "numpy is 1.0 here"),
    ]:
        assert words in str(remote_job.make(other, str(tmp_path), 1, lambda: True).result)


def test_a_library_that_only_the_rendering_shows_to_matter(farm, monkeypatch):
    write({"site/pyparsing-0.1.dist-info/METADATA": "Name: pyparsing", "site/only_here.py": ""})
    monkeypatch.syspath_prepend(Path("site").absolute())
    code = """
        import drawing
        def a(): return drawing.plot()
        def b():
            try: import only_here
            except ImportError: return a()
    """
    assets = 'assets.a.figure = "plots.py:a"\nassets.b.figure = "plots.py:b"'
    write({"duallyflat.toml": assets, "drawing.py": PLOT, "plots.py": code})
    report = build("--scheduler", farm.address, expect=1)
    assert "pyparsing is 0.1 here" in report["a.pdf"]["error"]
    assert "imports only_here, which the worker lacks" in report["b.pdf"]["error"]


@pytest.mark.slow
@pytest.mark.parametrize("blow", ["interrupt", "kill the scheduler"])
def test_a_stopped_build_ends_at_once_and_frees_its_worker(own_farm, project, blow):
    command = [sys.executable, "-m", "duallyflat", "build", "paper", "--scheduler", own_farm.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "waiting for a worker" in process.stderr.readline()
        own_farm.add_worker("one")
        wait_for((own_farm.folder / "victim").exists)
        start, busy = time.monotonic(), psutil.Process(own_farm.processes["one"].pid).children()
        process.send_signal(2) if blow == "interrupt" else own_farm.processes["scheduler"].kill()
        said = process.communicate(timeout=30)[1]
    assert (process.returncode, "Traceback" in said) == (1, False), said
    assert ("lost the scheduler" in said) == (blow != "interrupt")
    if blow == "interrupt":
        wait_for(lambda: not any(child.is_running() for child in busy))
    assert time.monotonic() - start < 30


def test_an_unreachable_scheduler_is_a_short_error(monkeypatch):
    monkeypatch.setattr("duallyflat.pipeline.workers.dask._PATIENCE", 0.3)
    write({"duallyflat.toml": 'assets.a.topic = "tangent-gap"'})
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        result = run("build", "--scheduler", address)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert f"no Dask scheduler answers at {address}" in result.stderr
    for typed in ("", "smoke://127.0.0.1:1", "127.0.0.1:port"):
        result = run("build", "--scheduler", typed)
        assert (result.exit_code, "tcp://host:8786" in result.stderr) == (2, True)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (requirement,) = project["optional-dependencies"]["cluster"]
    result = run("build", "--scheduler", "127.0.0.1:1")
    assert result.exit_code == 2
    assert f"{sys.executable} -m pip install '{requirement}'" in result.stderr
