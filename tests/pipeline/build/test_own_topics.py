"""A topic in the user's file, through the commands, the manifest and Python."""

import json
import os
import shlex
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import duallyflat
from duallyflat.pipeline.build.shipping import shipped
from tests.support.painted import run
from tests.support.projects import build, edit, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PICTURES = """
    import numpy as np
    from duallyflat import Plot
    from helper import TARGET

    rng = np.random.default_rng()

    def pair(start=(-1.0, 1.0), N=2, width=0.5):
        '''Two bells and $\\\\mu$.'''
        print("drawing")
        plot = Plot("gaussian")
        plot.point(start, "$P$", name="start")
        plot.points(1 + rng.random((N, 2)) + np.random.rand(N, 2))
        plot.value("kl", plot.family.kl(start, TARGET))
        return plot

    def late():
        plot, calls = Plot("gaussian"), []
        plot.contours(lambda p: {}['key'] if calls else p[..., 0])
        calls.append(1)
        return plot
"""


@pytest.fixture(autouse=True)
def project(in_empty_folder):
    write({"pictures.py": PICTURES, "helper.py": "TARGET = (1.0, 1.0)"})


def test_data_and_list_keep_what_the_code_prints_apart():
    data = json.loads(run("data", "pictures.py:pair", "-s", "start=4,1", "-s", "n=3").stdout)
    assert data["values"]["kl"] == pytest.approx(4.5) and data["params"]["N"] == 3
    (about,) = json.loads(run("list", "pictures.py:pair", "--json").stdout)
    assert about["message"] == "Two bells and μ."
    assert [each["name"] for each in about["parameters"]] == ["start", "N", "width"]


def test_a_late_error_names_the_users_line():
    result = run("figure", "pictures.py:late")
    assert (result.exit_code, result.stderr) == (1, "Error: pictures.py:19: KeyError: 'key'\n")
    edit("pictures.py", "TARGET))", "TARGET)); plot.point((0, 1 - width))")
    result = run("video", "pictures.py:pair", "--sweep", "width=2", "-q", "l")
    assert result.exit_code == 2 and result.stderr.startswith("Error: pictures.py:14: ")
    assert "(0, -1) is outside" in result.stderr


def test_every_way_of_naming_it_gives_the_same_figure_and_it_is_never_stale():
    assets = (
        f'{key} = {{ {key} = "pictures.py:pair", params.start = [0, 2] }}' for key in ("topic", "figure")
    )
    write({"duallyflat.toml": '[defaults]\nformats = ["png"]\n[assets]\n' + "\n".join(assets)})
    build()
    assert run("figure", "pictures.py:pair", "-s", "start=0,2", "-o", "a.png").exit_code == 0
    assert len({Path(name).read_bytes() for name in ("a.png", "assets/topic.png", "assets/figure.png")}) == 1
    assert "helper" not in sys.modules and not stale()
    edit("helper.py", "1.0, 1.0", "1.0, 2.0")
    assert stale() == {"topic.png": ["helper.py changed"], "figure.png": ["helper.py changed"]}


def test_python_takes_a_file_as_it_is_now(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    write({"now.py": "from duallyflat import Plot\nplot = Plot()\nplot.point((0, 1), 'AA')"})
    before, times = duallyflat.figure("now.py:plot")._repr_png_(), Path("now.py").stat()
    edit("now.py", "AA", "BB")
    os.utime("now.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert duallyflat.figure("now.py:plot")._repr_png_() != before


SWEPT = """
    from pathlib import Path
    from duallyflat.scenes import DiagramScene
    from duallyflat.scenes.moves import arrange, beat, show, sweep
    from duallyflat.topics import *

    class Dot(Topic):
        '''A dot.'''

        def diagram(self, x=0.0):
            # Only one frame reads it, and none of those that plan the film.
            y = float(Path("late.txt").read_text()) if 0 < x < 0.002 else 0.5
            marks = {"dot": Point((0.2 + x / 2, y))}
            return Diagram({"a": Panel("", Axis((0, 1)), Axis((0, 1)), marks)})

        def figure(self):
            return self.diagram()

    class Talk(DiagramScene):
        topic = Dot

        @classmethod
        def script(cls, topic):
            yield beat("", arrange("a"), show("dot"))
            yield beat("", sweep(2, x=1))
"""


def test_segments_are_cached_until_a_file_that_one_frame_reads_is_changed(cache):
    manifest = 'assets.talk = { scene = "swept.py:Talk", size = "160x90", fps = 30, beats = 2 }'
    write({"swept.py": SWEPT, "late.txt": "0.1", "duallyflat.toml": manifest})
    movie = Path("assets/talk.mp4")
    build("-j", "1")
    first, notes = movie.read_bytes(), {path: path.stat().st_ino for path in cache.glob("pieces/*.note")}
    assert any(b"late.txt" in path.read_bytes() for path in notes)
    movie.unlink()
    build("-j", "1")
    assert movie.read_bytes() == first and notes == {path: path.stat().st_ino for path in notes}
    Path("late.txt").write_text("0.9")
    assert having("built", build("-j", "1")) == {"talk.mp4": ["late.txt changed"]}
    assert movie.read_bytes() != first


def test_a_function_that_is_in_no_file_gives_a_video():
    names = {"__name__": "__main__", "Plot": duallyflat.Plot, "np": np}
    code = """def cell(width=1.0):
        plot = Plot("x^2 + exp(y)")
        plot.contours(lambda p: p[..., 0] ** 2 + p[..., 1])
        plot.point((np.random.rand(), width), "$P$")
        return plot"""
    exec(code, names)
    still = Path(duallyflat.video(names["cell"], "a.png", quality="l", params={"width": 2})).read_bytes()
    write({"cell.py": f"import numpy as np\nfrom duallyflat import Plot\n{code}"})
    assert run("video", "cell.py:cell", "-s", "width=2", "-q", "l", "-o", "b.png").exit_code == 0
    assert still == Path("b.png").read_bytes()


@pytest.mark.parametrize("family", ["gamma", "x^2 + exp(y)"])
def test_a_plot_reaches_a_worker_unchanged(family, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    plot = duallyflat.Plot(family, ["natural", "expectation"])
    plot.grid("expectation")
    plot.contours(lambda p: plot.family.kl((2, 2), p))
    plot.geodesic((4, 4), (3, 2), "m")
    with shipped(plot) as source:
        assert duallyflat.figure(source)._repr_png_() == duallyflat.figure(plot)._repr_png_()


@pytest.mark.slow
def test_a_lecture_with_a_script_and_a_gallery_whose_commands_work():
    assert run("script", "pictures.py:pair").exit_code == 0
    edit("pair.toml", 'title = "Pair"', 'title = "Une paire"')
    manifest = """
        gallery = true
        defaults = { size = "160x90", fps = 2 }
        assets.clip = { topic = "pictures.py:pair", formats = ["mp4", "pdf"], params = { start = [0, 2] } }
        assets.alone = { topic = "pictures.py:pair", formats = ["svg"] }
        lectures.week = { chapters = ["pictures.py:pair"], script = "pair.toml", formats = ["pdf", "html"] }
    """
    write({"duallyflat.toml": manifest})
    build("-j", "2")
    text = PdfReader("assets/week.pdf").pages[0].extract_text()
    assert all(words in text for words in ("Une paire", "Two bells", "mean and width"))
    page = unescape(Path("assets/index.html").read_text())
    assert page.count("Two bells and μ.") >= 2
    for name in ("clip.mp4", "clip.pdf"):
        end = page.index(f"-o {name}") + len(f"-o {name}")
        assert run(*shlex.split(page[page.rindex("duallyflat ", 0, end) : end])[1:]).exit_code == 0
        assert Path(name).read_bytes() == Path("assets", name).read_bytes()
    edit("pictures.py", "Two bells", "Some bells")
    build("--only", "clip.mp4")
    assert Path("clip.mp4").read_bytes() != Path("assets/clip.mp4").read_bytes()
