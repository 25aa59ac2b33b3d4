"""examples/course."""

import re
import shutil
from pathlib import Path

import av
import pytest
from pptx import Presentation
from pypdf import PdfReader

from duallyflat.diagrams.core.catalog import entries
from duallyflat.pipeline.config import manifest
from tests.support import ROOT, browser
from tests.support.browser import opened
from tests.support.lectures import VOICE
from tests.support.painted import run
from tests.support.projects import edit, stale

chromium = browser.chromium
OVERVIEWS = ["0-overview", "0-apercu"]
LECTURES = ["1-charts", "2-convexity", "3-geodesics", "4-projection", "5-dropout", "6-data"]


@pytest.fixture(autouse=True)
def course(in_empty_folder):
    shutil.copytree(
        ROOT / "examples/course", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("assets")
    )


def movies():
    return [each for each in manifest.read(Path("duallyflat.toml"), {}).outputs if each.format == "mp4"]


def test_it_teaches_every_topic_in_order_and_is_silent_until_asked():
    parts = [part for movie in movies()[2:] for part in movie.parts.values() if part.format == "mp4"]
    assert [part.source.name for part in parts if part.source.kind == "topic"] == list(entries())
    files = {f"{name}.{kind}" for name in OVERVIEWS + LECTURES for kind in ("mp4", "html", "pptx", "pdf")}
    assert stale().keys() >= files | {"index.html"}
    assert {movie.options.voice for movie in movies()} == {None}
    edit("duallyflat.toml", "# voice =", "voice =")
    assert {movie.options.voice for movie in movies()} == {VOICE}


@pytest.mark.slow
def test_it_builds_and_a_change_renders_one_chapter(chromium):
    edit("duallyflat.toml", 'quality = "h"', 'size = "128x72"\nfps = 1')
    result = run("build")
    assert result.exit_code == 0 and "English" not in result.stderr, result.output
    english, french = (
        " ".join(page.extract_text() for page in PdfReader(f"assets/{name}.slides.pdf").pages)
        for name in OVERVIEWS
    )
    assert "Theorem" in english and "0.651" in english
    assert "0,651" in french and not re.search(r"\b(the|and|is|Theorem)\b", french)
    for name, count in zip(LECTURES, (4, 4, 3, 4, 6, 7), strict=True):
        with av.open(f"assets/{name}.mp4") as movie:
            marks = [chapter["metadata"]["title"] for chapter in movie.chapters()]
        assert len(marks) == count
        assert [mark.title for mark in PdfReader(f"assets/{name}.pdf").outline] == marks
        assert len(Presentation(f"assets/{name}.pptx").slides) > 5 * count
    with opened(chromium, "assets/index.html") as page:
        assert page.eval_on_selector_all("article", "all => all.map(a => a.id)") == [
            *OVERVIEWS,
            *LECTURES,
            "geodesics",
        ]
        page.click("text=Deck")
        page.wait_for_url("**/0-overview.html*")
        assert page.title() == "The geometry of a divergence"
    edit("duallyflat.toml", "q = [1.5, 1.5]", "q = [2, 1.5]")
    result = run("build")
    assert result.exit_code == 0, result.output
    assert {line for line in result.stderr.splitlines() if "rendered" in line} == {"rendered geodesics"}
