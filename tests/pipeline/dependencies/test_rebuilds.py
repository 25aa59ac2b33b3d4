"""Exactly what a change affects is rebuilt, and to the bytes of a clean build."""

import json
import os
import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

from duallyflat.pipeline.dependencies import record
from duallyflat.pipeline.dependencies.program import PACKAGE
from tests.support.painted import run
from tests.support.projects import PLOT, build, contents, edit, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SCENE = """
    from manim import Dot, Scene, ValueTracker
    import helper

    class Moving(Scene):
        def construct(self):
            time, dot = ValueTracker(0), Dot(radius=1)
            dot.add_updater(lambda dot: dot.set_x(helper.height() * time.get_value()))
            self.add(dot)
            self.play(time.animate.set_value(1))
"""
PROJECT = {
    "duallyflat.toml": """
        defaults = { size = "64x36", fps = 5 }
        [assets]
        gap = { topic = "tangent-gap", formats = ["svg", "csv"], params = { probe = 1 } }
        line = { figure = "plots.py:line", formats = "svg" }
        flat = { figure = "other.py:flat", formats = "svg", inputs = "runs/*.csv" }
        dot = { scene = "talk.py:Moving" }
    """,
    "drawing.py": PLOT,
    "helper.py": "def height(): return 1",
    "plots.py": "import drawing, helper\ndef line(): return drawing.plot(0, helper.height())",
    "other.py": "import drawing\ndef flat(): return drawing.plot(0, 0)",
    "talk.py": SCENE,
    "runs/a.csv": "1",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write(PROJECT, folder)
    assert len(having("built", build(folder / "duallyflat.toml"))) == 5
    return folder


@pytest.fixture
def project(built, in_empty_folder):
    """A clone: other timestamps, at another path."""
    shutil.copytree(built, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)


def test_a_clone_is_up_to_date_and_the_build_left_no_litter(project, built):
    assert run("build", "--check").exit_code == 0
    assert having("built", build()) == {}
    assert {path.name for path in Path().iterdir()} == {name.partition("/")[0] for name in PROJECT} | {
        "assets"
    }
    text = Path("assets/duallyflat.record").read_text()
    assert json.loads(text)["version"] == 2
    assert not any(str(path) in text for path in (built, PACKAGE, sys.prefix))


def test_an_idle_build_loads_nothing_heavy(project):
    command = [sys.executable, "-X", "importtime", "-m", "duallyflat", "build"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "5 up to date\n"
    assert not {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & {
        "numpy",
        "matplotlib",
        "manim",
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("talk.py", "radius=1", "radius=2", {"dot.mp4": ["talk.py changed"]}),
        ("helper.py", "1", "2", {name: ["helper.py changed"] for name in ("line.svg", "dot.mp4")}),
        (
            "drawing.py",
            "(1, 1)",
            "(2, 1)",
            {name: ["drawing.py changed"] for name in ("line.svg", "flat.svg")},
        ),
        ("runs/a.csv", "1", "2", {"flat.svg": ["runs/a.csv changed"]}),
        (
            "duallyflat.toml",
            "probe = 1",
            "probe = 3",
            {name: ["params changed: probe"] for name in ("gap.svg", "gap.csv")},
        ),
        ("duallyflat.toml", "fps = 5", "fps = 6", {"dot.mp4": ["fps changed from 5 to 6"]}),
        (
            "duallyflat.toml",
            "1 } }",
            "1 }, theme = 'dark' }",
            {"gap.svg": ["theme changed from light to dark"]},
        ),
        ("duallyflat.toml", "[assets]", "[assets]  # a comment", {}),
        ("assets/gap.csv", ",", ";", {"gap.csv": ["the file was altered"]}),
    ],
)
def test_an_edit_makes_exactly_its_outputs_stale(project, file, old, new, expected):
    edit(file, old, new)
    before = contents()
    assert stale() == expected
    assert run("build", "--check").exit_code == bool(expected)
    assert contents() == before


def test_files_that_come_and_go(project):
    write({"runs/b.csv": "2", "runs/.DS_Store": "", "manim.cfg": "[CLI]"})
    Path("assets/gap.svg").unlink()
    assert stale() == {
        "gap.svg": ["the file was removed"],
        "flat.svg": ["runs/b.csv is new"],
        "dot.mp4": ["manim.cfg is new"],
    }
    assert list(stale("--only", "*.svg", "--only", "gap")) == ["gap.svg", "flat.svg"]


def test_a_topics_figure_depends_on_no_library_that_only_an_extra_brings(project):
    entries = record.load(Path("assets"), force=False)
    ours, theirs = (entries[name].fingerprint.libraries.keys() for name in ("gap.svg", "line.svg"))
    assert {"python", "numpy", "matplotlib", "fonttools"} <= ours
    # fontTools imports lxml where it is installed, as it is here for python-pptx.
    assert "lxml" not in ours
    assert "matplotlib" in theirs


def test_a_whole_number_is_its_decimal_to_a_topic_but_not_to_the_users_code(project):
    edit("duallyflat.toml", "probe = 1 ", "probe = 1.0 ")
    assert stale() == {}
    write({"other.py": "import drawing\ndef flat(n): return drawing.plot(0, len(str(n)))"})
    edit("duallyflat.toml", 'inputs = "runs/*.csv"', "params.n = 1")
    build("--only", "flat")
    for old, new in (("n = 1", "n = 1.0"), ("n = 1.0", "n = true")):
        edit("duallyflat.toml", f"params.{old}", f"params.{new}")
        assert stale() == {"flat.svg": ["params changed: n"]}


def test_a_library_upgrade(project):
    edit("assets/duallyflat.record", '"manim": "', '"manim": "0.0+')
    ((name, (reason,)),) = stale().items()
    assert name == "dot.mp4"
    assert reason.startswith("manim was 0.0+")


@pytest.mark.slow
def test_an_edit_hidden_from_cached_bytecode_gives_the_bytes_of_a_clean_build(project):
    before, times = contents(), Path("helper.py").stat()
    py_compile.compile("helper.py")
    edit("helper.py", "1", "2")
    os.utime("helper.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert set(having("built", build())) == {"line.svg", "dot.mp4"}
    assert {name for name, content in contents().items() if content != before[name]} == {
        "line.svg",
        "dot.mp4",
        "duallyflat.record",
    }
    build("-o", "clean", "-j", "1")
    assert contents("clean") == contents()


WAYS = {
    "inside": ("import parts.a as found; return found.x", "parts/a.py"),
    "by_name": ("import importlib; return importlib.import_module('parts.' + 'b').x", "parts/b.py"),
    "by_path": ("import runpy; return runpy.run_path('../outside/c.py')['x']", "../outside/c.py"),
    "executed": ("found = {}; exec(open('parts/d.py').read(), found); return found['x']", "parts/d.py"),
    "data": ("return len(open('parts/undeclared.txt').read())", "parts/undeclared.txt"),
    "optional": (
        "\n        try: import later\n        except ImportError: return 0\n        return 1",
        "later.py",
    ),
}


def test_code_and_data_are_traced_however_they_are_loaded():
    functions = "".join(
        f"def {name}():\n    def height(): {body}\n    return drawing.plot(0, height())\n"
        for name, (body, _) in WAYS.items()
    )
    assets = "".join(f'assets.{name} = {{ figure = "plots.py:{name}", formats = "svg" }}\n' for name in WAYS)
    write({"duallyflat.toml": assets, "drawing.py": PLOT, "plots.py": "import drawing\n" + functions})
    write({file: "x = 1" for _, file in WAYS.values() if file != "later.py"})
    build("-j", "1")
    for name, (_, file) in WAYS.items():
        assert stale() == {}
        write({file: "x = 22"})
        assert list(having("built", build())) == [f"{name}.svg"]


def test_a_file_edited_during_the_build_leaves_its_output_stale():
    source = """
        import drawing, helper

        def line():
            with open("helper.py", "a") as file:
                file.write("#")
            return drawing.plot(0)
    """
    write(
        {
            "duallyflat.toml": 'assets.a.figure = "plots.py:line"',
            "drawing.py": PLOT,
            "helper.py": "",
            "plots.py": source,
        }
    )
    build()
    assert stale() == {"a.pdf": ["helper.py changed"]}


@pytest.mark.slow
def test_editing_our_own_code_rebuilds_only_what_imports_it():
    shutil.copytree(PACKAGE, "copy/duallyflat")
    assets = "".join(
        f'{name} = {{ topic = "{name}", formats = ["csv", "png"], still = 1 }}\n'
        for name in ("tangent-gap", "pythagoras")
    )
    write({"duallyflat.toml": f'defaults.size = "64x36"\n[assets]\n{assets}'})

    def report(*options):
        command = [sys.executable, "-m", "duallyflat", "build", "--json", *options]
        done = subprocess.run(
            command, env=os.environ | {"PYTHONPATH": "copy"}, capture_output=True, check=True
        )
        return {
            Path(item["file"]).name
            for item in json.loads(done.stdout)["outputs"]
            if item["status"] != "fresh"
        }

    everything = report()
    for module, expected in {
        "scenes/scripts/pythagoras.py": {"pythagoras.png"},
        "diagrams/topics/tangent_gap.py": {"tangent-gap.csv", "tangent-gap.png"},
        "geometry/numerics/stable.py": everything,
        "render.py": set(),
    }.items():
        path = Path("copy/duallyflat", module)
        code = path.read_text()
        path.write_text(code + "# edited\n")
        assert report("--dry-run") == expected
        path.write_text(code)


@pytest.mark.slow
def test_the_same_bytes_whatever_the_folder_order_processes_and_home(monkeypatch):
    font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf")
    assets = [
        'paper = { topic = "tangent-gap", formats = ["pdf", "svg", "png", "tex", "csv", "json"] }',
        'lettered = { topic = "pythagoras", font = "f.ttf" }',
        'film = { topic = "chart-bending", formats = ["mp4", "webm"] }',
        'own = { scene = "talk.py:Moving", formats = ["mp4", "mov", "webm", "gif", "png"] }',
        'clear = { scene = "talk.py:Moving", formats = ["mov", "webm"], transparent = true }',
        'noise = { figure = "plots.py:noise", formats = ["pdf", "svg", "png"] }',
    ]
    noise = "import drawing, numpy\ndef noise(): return drawing.plot(*numpy.random.rand(3), hash('a'))"
    for folder, order in (("one", assets), ("deep/two", assets[::-1])):
        text = "\n".join(['defaults = { size = "96x54", fps = 2 }', "[assets]", *order])
        write(PROJECT | {"duallyflat.toml": text, "plots.py": noise}, folder)
        shutil.copy(font, f"{folder}/f.ttf")
    build("one", "-j", "1")

    home = {
        "matplotlibrc": "axes.grid: True\nfont.size: 30",
        "manim.cfg": "[CLI]\nbackground_color = RED\nframe_width = 3",
    }
    write(
        home
        | {
            f".config/{name.removesuffix('rc').removesuffix('.cfg')}/{name}": text
            for name, text in home.items()
        }
    )
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000")
    build("deep/two", "-j", "3")
    first, second = contents("one/assets"), contents("deep/two/assets")
    assert [name for name in first if first[name] != second[name]] == []
    assert len(first) == 20


def test_the_settings_beside_a_users_file_are_honoured(project):
    before = contents()
    write({"matplotlibrc": "lines.linewidth: 7", "manim.cfg": "[CLI]\nbackground_color = RED"})
    assert set(having("built", build())) == {"line.svg", "flat.svg", "dot.mp4"}
    assert b"stroke-width: 7" in contents()["line.svg"]
    assert contents()["dot.mp4"] != before["dot.mp4"]


@pytest.mark.slow
def test_an_output_is_recorded_alike_whatever_its_worker_made_before():
    assets = {
        "first": 'topic = "three-geodesics"',
        "own": 'figure = "plots.py:line", formats = "svg"',
        "last": 'topic = "tangent-gap", formats = ["svg", "pdf"]',
    }
    write(
        PROJECT | {"duallyflat.toml": "\n".join(f"assets.{a} = {{ {keys} }}" for a, keys in assets.items())}
    )
    build("-j", "1")
    for name in ("own.svg", "last.pdf", "last.svg", "first.pdf"):
        build("--only", name, "-o", "apart")
    assert contents("apart") == contents()
    assert run("figure", "tangent-gap", "-o", "last.pdf").exit_code == 0  # with no worker at all
    assert Path("last.pdf").read_bytes() == contents()["last.pdf"]
