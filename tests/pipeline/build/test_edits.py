"""An author's edits in a build: every format has them, and none is left stale."""

import json
from pathlib import Path

import pytest
from pypdf import PdfReader

from duallyflat.figures.latex import from_latex
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.gallery.commands import command_for
from duallyflat.pipeline.workers import remote_job
from tests.support.painted import run
from tests.support.projects import PLOT, build, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

CAPTION = r"After \cite{amari}, 5\% of $\mine{x}$. % to do"
PROJECT = {
    "duallyflat.toml": f"""
        [assets.a]
        topic = "pythagoras"
        formats = ["json", "tex"]
        labels = {{ first.label = "mixture path" }}
        limits = {{ 1 = {{ x = [-3, 2] }} }}
        overlay = "extra.py:marks"
        caption = '{CAPTION}'
    """,
    "extra.py": """
        def marks(plot):
            plot.point((float(open("mean.txt").read()), 1.5), name="mine")
    """,
    "mean.txt": "0.25",
}


def test_files_have_the_edits_and_depend_on_them():
    write(PROJECT)
    build()
    chart = json.loads(Path("assets/a.json").read_text())["panels"]["chart"]
    assert chart["x"]["limits"] == [-3, 2]
    assert chart["marks"]["overlay.mine"]["points"] == [[0.25, 1.5]]
    assert f"{{{CAPTION}\n  }}" in Path("assets/a.tex").read_text()
    assert stale() == {}
    edit("duallyflat.toml", "After", "Before")
    assert [*stale()] == ["a.tex"]
    edit("mean.txt", "25", "5")
    assert stale()["a.json"] == ["mean.txt changed"]


def test_the_gallery_gives_the_edits_as_options():
    write(PROJECT)
    assert command_for(manifest.read(Path("duallyflat.toml"), {}).outputs[0], ["build"]) == (
        "duallyflat data pythagoras --labels 'first.label.text=mixture path' --limits 1.x=-3.0,2.0"
        " --overlay extra.py:marks -o a.json"
    )


def test_a_name_from_the_scene_needs_a_video_and_a_wrong_one_is_refused_even_then():
    asset = '[assets.a]\ntopic = "pythagoras"\nlabels.school.P = "A"\nformats = ["pdf"]'
    write({"duallyflat.toml": asset})
    assert "labels: unknown mark" in run("build", "--dry-run").output
    edit("duallyflat.toml", '"pdf"', '"pdf", "mp4"')
    assert len(stale()) == 2
    edit("duallyflat.toml", "school", "shcool")
    assert "did you mean 'school.P'" in run("build", "--dry-run").output


def test_a_matplotlib_figure_takes_a_caption_but_no_labels():
    write({"mine.py": PLOT})
    assert run("figure", "mine.py:plot", "--caption", r"Mine, \emph{all} $x^2$.").exit_code == 0
    assert PdfReader("plot.pdf").metadata.title == "Mine, all x²."
    assert "labels: plot returns a matplotlib" in run("figure", "mine.py:plot", "--labels", "a=b").output


def test_a_caption_has_a_plain_form():
    typed = (
        r"See \citet[p.~3]{amari}---caf\'{e}, \(\theta\) at 5\%, $\own$ \dfvalue{a}{kl}.\label{x} % not this"
    )
    assert from_latex(typed) == r"See [amari]—café, $\theta$ at 5%, own [kl]."


def test_list_names_the_panels_and_the_marks():
    (about,) = json.loads(run("list", "pythagoras", "--json").stdout)
    assert [(each["number"], each["name"]) for each in about["panels"]] == [(1, "chart"), (2, "bars")]
    assert "first.label" in about["labels"]
    assert "corner" in about["marks"]


@pytest.mark.slow
def test_an_overlay_travels_to_a_worker_with_what_it_imports(tmp_path):
    code = "from far import x\ndef marks(plot): plot.point((x, 1.5), name='mine')"
    write(PROJECT | {"extra.py": code, "far.py": "x = 0.75"})
    output, sender = manifest.read(Path("duallyflat.toml"), {}).outputs[0], remote_job.Sender()
    job = sender.pack(output)
    edit("far.py", "0.75", "0")  # which the worker must not see
    reply = remote_job.make(job, str(tmp_path), 1, lambda: True)
    assert json.loads(reply.result)["panels"]["chart"]["marks"]["overlay.mine"]["points"] == [[0.75, 1.5]]


@pytest.mark.slow
def test_cached_segments_follow_the_labels_and_what_the_overlay_reads():
    write(PROJECT)
    command = [
        "video",
        "pythagoras",
        "--size",
        "320x180",
        "--fps",
        "1",
        "--beats",
        "8",
        "--overlay",
        "extra.py:marks",
    ]

    def movie(label):
        assert run(*command, "--labels", f"P={label}").exit_code == 0
        return Path("pythagoras.mp4").read_bytes()

    first, renamed = movie("A"), movie("Start")
    edit("mean.txt", "0.25", "-1")
    assert len({first, renamed, movie("A")}) == 3
