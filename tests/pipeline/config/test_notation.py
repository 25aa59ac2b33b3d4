"""One notation for a whole manifest, in every kind of file."""

import json
import tomllib
import unicodedata
from pathlib import Path

import pytest
from pypdf import PdfReader

from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.gallery.commands import command_for
from tests.support.painted import run
from tests.support.projects import build, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PAPER = r"""
    [defaults]
    formats = "tex"
    notation = { P = "p", psi = "F", theta = "lambda" }

    [assets]
    proj = { topic = "pythagoras", notation = { Q = "q^*", KL = 'D_{\mathrm{KL}}(#1 \| #2)' } }
    paths = { topic = "three-geodesics", notation = { P = "a" } }
    gap = { topic = "tangent-gap", notation = false }
    numbers = { topic = "pythagoras", formats = "csv" }
"""


def test_defaults_are_merged_by_symbol_and_are_in_the_fingerprint():
    write({"duallyflat.toml": PAPER})
    build()
    proj, paths, gap = (Path(f"assets/{name}.tex").read_text() for name in ("proj", "paths", "gap"))
    assert r"stacks $D_{\mathrm{KL}}(p \| q^*)$" in proj
    assert "from $a$ to $Q$" in paths
    assert paths.count(r"one straight in $\lambda$") == 2
    assert r"shows $\psi$" in gap
    edit("duallyflat.toml", 'P = "p"', 'P = "u"')
    assert [*stale()] == ["proj.tex"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("psi", "pis", "defaults: notation: pis: it is not a symbol"),
        ('P = "a"', 'p_7 = "a"', "'paths': notation: this picture has no symbol p_7"),
        ('"F"', r"'\foo'", "notation: psi: cannot set"),
    ],
)
def test_mistakes_are_refused_before_anything_is_built(old, new, message):
    write({"duallyflat.toml": PAPER.replace(old, new)})
    result = run("build")
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_the_flag_repeats_and_a_gallery_gives_it_unless_it_has_a_default():
    result = run("data", "pythagoras", "--notation", "μ=m", "--notation", r"\sigma=$s$")
    assert '"name": "m"' in result.output and '"name": "s"' in result.output
    write({"duallyflat.toml": PAPER.replace('notation = { P = "p"', "# "), "other.toml": PAPER})
    own, mixed = (manifest.read(Path(name), {}).outputs[1] for name in ("duallyflat.toml", "other.toml"))
    assert "--notation P=a" in command_for(own, ["build"])
    assert command_for(mixed, ["build"]) == "duallyflat build --only paths.tex"


def test_list_shows_the_symbols_of_the_figure_and_the_video():
    (about,) = json.loads(run("list", "tangent-gap", "--json").output)
    assert about["symbols"] == ["D", "D_psi", "e", "g", "psi", "theta", "theta_0"]
    assert "D, D_psi, e, g" in run("list", "tangent-gap").output


@pytest.mark.slow
def test_a_lecture_and_the_unedited_lines_of_its_script_follow_it():
    lecture = """
        gallery = true
        assets.paths = { topic = "three-geodesics", formats = "png" }
        [defaults]
        notation = { theta = "xi" }
        [lectures.week]
        chapters = ["tangent-gap"]
        formats = ["srt", "pdf"]
        size = "320x180"
        fps = 2
    """
    write({"duallyflat.toml": lecture})
    assert run("script", "week").exit_code == 0
    assert tomllib.loads(Path("week.toml").read_text())["tangent-gap"]["1"]["speech"].count("psi") == 1
    edit("week.toml", "It is zero at the base", r"The psi gap is zero at the base")
    edit(
        "duallyflat.toml",
        "fps = 2",
        'fps = 2\nscript = "week.toml"\nnotation = { psi = "F", g = "G", P = "p" }',
    )
    build()
    subtitles = " ".join(Path("assets/week.srt").read_text().split())
    assert "it is the metric G." in subtitles and "The psi gap" in subtitles
    handout = " ".join(page.extract_text() for page in PdfReader("assets/week.pdf").pages)
    handout = "".join(unicodedata.normalize("NFKC", handout).split())  # formulas have italic letters
    assert "convexfunction,F." in handout and "ξ" in handout and {"θ", "ψ"}.isdisjoint(handout)
    assert "one straight in ξ" in Path("assets/index.html").read_text()
