"""A lecture as a PowerPoint file, and what both kinds of deck have in common."""

import io
import shutil
import tracemalloc
from fractions import Fraction
from pathlib import Path
from zipfile import ZipFile

import av
import numpy as np
import pytest
from lxml import etree
from PIL import Image
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE

from duallyflat.pipeline.dependencies import program
from duallyflat.pipeline.lectures import html, pptx
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.media import encoders
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.video_options import Quality
from tests.support.decks import BLUE, CARD, GREEN, HOSTILE, RED, YELLOW, built_lecture
from tests.support.lectures import colours_of, sound_of
from tests.support.projects import stale

pytestmark = pytest.mark.xdist_group("decks")
WRITERS = {"html": html.write, "pptx": pptx.write}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return built_lecture(tmp_path_factory.mktemp("slides"), ["pptx", "html"])


def test_each_beat_is_a_slide_with_its_clip_poster_title_and_notes(folder, tmp_path):
    deck = Presentation(folder / "week.pptx")
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    assert deck.core_properties.title == HOSTILE
    titles = [HOSTILE, *(f"{HOSTILE} ({n}/3)" for n in (1, 2, 3)), "Chime"]
    assert [slide.shapes.title.text for slide in deck.slides] == titles
    notes = [slide.notes_slide.notes_text_frame.text for slide in deck.slides]
    assert notes[1:] == [f"{HOSTILE}\n\nSay {HOSTILE}", "Now θ₁ turns green", "", ""]

    starts, ends = [CARD, RED, RED, BLUE, YELLOW], [CARD, RED, GREEN, BLUE, YELLOW]
    for slide, start, end, count in zip(deck.slides, starts, ends, [40, 5, 11, 5, 5], strict=True):
        _, movie = slide.shapes
        assert (movie.left, movie.top, movie.width, movie.height) == (
            0,
            0,
            deck.slide_width,
            deck.slide_height,
        )
        poster = Image.open(io.BytesIO(movie.poster_frame.blob))
        assert (poster.size, poster.getpixel((2, 2))) == ((96, 54), pytest.approx(end, abs=3))
        clip = tmp_path / "clip.mp4"
        clip.write_bytes(slide.part.part_related_by(RELATIONSHIP_TYPE.MEDIA).blob)
        colours = colours_of(clip)
        assert (len(colours), colours[0], colours[-1]) == (
            count,
            pytest.approx(start, abs=4),
            pytest.approx(end, abs=4),
        )
        with av.open(clip) as opened:
            assert bool(opened.streams.audio) == (end == YELLOW)
        played = "//p:cTn[@nodeType='afterEffect']//p:cmd[@cmd='playFrom(0.0)']/p:cBhvr"
        assert slide.element.xpath(f"{played}/p:cTn/@dur | {played}//@spid") == [
            str(100 * count),
            str(movie.shape_id),
        ]
    assert np.abs(sound_of(clip)).max() > 0.3
    assert [slide.element.xpath("//p:pic//@descr")[0] for slide in deck.slides][1:4] == [
        HOSTILE,
        notes[2],
        titles[3],
    ]


def test_each_chapter_is_a_section(folder):
    with ZipFile(folder / "week.pptx") as package:
        assert package.testzip() is None
        root = etree.fromstring(package.read("ppt/presentation.xml"))
    ids = [slide.get("id") for slide in root.find("{*}sldIdLst")]
    sections = [
        (each.get("name"), [slide.get("id") for slide in each[0]]) for each in root.iter("{*}section")
    ]
    assert sections == [(HOSTILE, ids[:1]), (HOSTILE, ids[1:4]), ("Chime", ids[4:])]


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    return built_lecture(tmp_path_factory.mktemp("again"), ["html", "pptx"])


def test_a_build_elsewhere_gives_the_same_bytes(folder, again):
    for kind in WRITERS:
        assert (again / f"week.{kind}").read_bytes() == (folder / f"week.{kind}").read_bytes()
    with ZipFile(again / "week.pptx") as package:
        assert {entry.date_time[0] for entry in package.infolist()} == {2000}


def test_an_edited_template_makes_its_own_format_stale(folder, tmp_path, monkeypatch):
    package = shutil.copytree(program.PACKAGE, tmp_path / "package", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(program, "PACKAGE", package)
    options = (str(folder.parent / "duallyflat.toml"), "--only", "week")
    assert stale(*options) == {}
    (package / "pipeline/templates/deck.css").write_text("")
    assert stale(*options) == {"week.html": ["duallyflat/pipeline/templates/deck.css changed"]}


def noise(path, quality, count):
    """A clip that does not compress."""
    with encoders.segment(path, quality) as append:
        for seed in range(count):
            shape = (quality.height, quality.width, 4)
            append(np.random.default_rng(seed).integers(0, 256, shape, np.uint8), 1, None)
    return path


def written(kind, chapters, folder):
    target = Path(folder, f"deck.{kind}")
    WRITERS[kind](LectureSpec((), "A" * 300), chapters, target)
    return target


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.slow
def test_memory_does_not_grow_with_the_clips(kind, tmp_path):
    quality = Quality(160, 90, Fraction(10))
    chapter = Chapter(
        "noise", "Noise", "", [TimedBeat(1, range(60))], quality, noise(tmp_path / "a.mp4", quality, 60)
    )
    written(kind, [chapter], tmp_path)
    peaks, sizes = [], []
    for count in (2, 12):
        tracemalloc.start()
        sizes.append(written(kind, [chapter] * count, tmp_path).stat().st_size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < (sizes[1] - sizes[0]) / 10


@pytest.mark.parametrize("size", [(18, 32), (32, 32), (640, 16)])
def test_slides_take_any_shape_and_any_characters(size, tmp_path):
    quality = Quality(*size, Fraction(10))
    beats = [TimedBeat(1, range(1), "\alpha", "\beta")]  # as in a docstring that should have been raw
    clip = noise(tmp_path / "a.mp4", quality, 1)
    deck = Presentation(written("pptx", [Chapter("a", "\a", "", beats, quality, clip)], tmp_path))
    assert deck.slide_width / deck.slide_height == pytest.approx(size[0] / size[1])
    (slide,) = deck.slides
    assert slide.notes_slide.notes_text_frame.text.split() == ["lpha", "eta"]
    assert slide.shapes.title.left + slide.shapes.title.width <= deck.slide_width
