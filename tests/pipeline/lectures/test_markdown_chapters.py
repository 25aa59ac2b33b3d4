"""Markdown, images and figures as the chapters of a lecture."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import av
import pytest
from PIL import Image
from pypdf import PdfReader

from duallyflat.errors import BadInput
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.lectures import narration
from duallyflat.pipeline.lectures.chapters import load
from duallyflat.pipeline.media import mux
from duallyflat.pipeline.spec.slides import walk
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.workers import makers
from tests.support import ROOT
from tests.support.lectures import TALK, colours_of, cues_of, tone, write_sound
from tests.support.painted import run
from tests.support.projects import PLOT, build, contents, edit, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

INTRO = """
    # Plan

    Short.

    . . .

    ::: theorem
    A much longer step, which has some twenty words in it and so must stay up for longer than the first.
    :::

    ::: notes
    Voici $\\theta$.
    :::
"""
LECTURE = """
    [lectures.week]
    size = "96x54"
    fps = 4
    chapters = ["intro.md"]
"""


def made(folder, lecture=LECTURE):
    """The lecture's options and its chapter of slides, made in this process."""
    write({"duallyflat.toml": lecture})
    output, files = manifest.read(Path("duallyflat.toml"), {}).outputs[0], {}
    for key in ("intro.beats", "intro.mp4"):
        (scratch := folder / key).mkdir(parents=True)
        makers.write(task := Task(output.parts[key], scratch, 0, 0, False), print)
        files[key] = task.file
    return output.options, load(output.options.chapters[1], files, Path.cwd())


def test_a_step_is_a_beat_that_lasts_until_it_is_read(tmp_path):
    write({"intro.md": INTRO})
    lecture, chapter = made(tmp_path)
    assert [(beat.caption, beat.speech) for beat in chapter.beats] == [("Plan", ""), ("Plan", "Voici theta.")]
    assert all(block.box for block in walk(chapter.slides[0].blocks))
    first, second = (
        len(each.frames) / 4
        for each in narration.place([chapter], replace(lecture, chapters=lecture.chapters[1:]))
    )
    assert first == 2 and 21 / 4 < second < 21 / 2  # between two and four words a second


def test_a_long_hold_of_a_step_has_key_frames_and_the_same_picture(tmp_path):
    write({"intro.md": INTRO})
    _, chapter = made(tmp_path, LECTURE + 'colours = { background = "#804020" }')
    mux.join([mux.Cut(chapter.clip, range(1, 2), 99)], movie := tmp_path / "held.mp4", chapter.quality.fps)
    colours = colours_of(movie)
    assert len(colours) == 100 and (colours == colours[0]).all()
    with av.open(str(movie)) as container:
        assert [
            packet.pts * packet.time_base
            for packet in container.demux()
            if packet.is_keyframe and packet.size
        ] == [0, 10, 20]


def test_the_language_and_the_script_name_the_blocks_and_retitle_a_slide(tmp_path):
    def names(more):
        write({"duallyflat.toml": LECTURE + more})
        return manifest.read(Path("duallyflat.toml"), {}).outputs[0].parts["intro.mp4"].options.phrases

    write({"intro.md": INTRO, "words.toml": '[intro.2]\ncaption = "Le $x$"\n[phrases]\nTheorem = "Loi"'})
    assert names('language = "fr"') == (("Theorem", "Théorème"),)
    assert names('script = "words.toml"') == (("Theorem", "Loi"),)
    _, chapter = made(tmp_path, LECTURE + 'script = "words.toml"')
    assert [beat.caption for beat in chapter.beats] == ["Le $x$"] * 2


@pytest.mark.parametrize(
    ("chapters", "error"),
    [
        ('"lost.md"', "there is no file 'lost.md'"),
        ('"a.md"', "a.md:3: unknown image 'tangent-gab'; did you mean 'tangent-gap'?"),
        ('"intro.md", "b/intro.md"', "two are called intro; rename the file"),
    ],
)
def test_a_chapter_that_cannot_be_found_is_refused(chapters, error):
    write({"a.md": "# A\n\n![](tangent-gab)", "intro.md": "a", "b/intro.md": "b"})
    write({"duallyflat.toml": f"[lectures.week]\nchapters = [{chapters}]"})
    with pytest.raises(BadInput, match=re.escape(error)):
        manifest.read(Path("duallyflat.toml"), {})


@pytest.mark.parametrize("command", ["video", "script", "list"])
def test_a_command_that_takes_a_topic_says_where_markdown_goes(command):
    result = run(command, "intro.md")
    assert result.exit_code == 2 and "list it in a lecture's `chapters`" in result.output


def test_the_example_in_the_docs_is_read():
    page = (ROOT / "docs/slides.md").read_text()
    toml, markdown = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("toml", "markdown"))
    write({"duallyflat.toml": toml, "intro.md": markdown})
    part = manifest.read(Path("duallyflat.toml"), {}).outputs[0].parts["intro.mp4"]
    assert [len(slide.notes) for slide in part.options.slides] == [2, 3]
    assert [(each.source.name, each.options.theme) for each in part.parts.values()] == [
        ("tangent-gap", "dark")
    ]


@pytest.mark.slow
def test_a_lecture_of_every_kind_of_chapter_builds_and_is_never_stale():
    Image.new("RGB", (8, 8), "red").save("photo.png")
    write_sound("takes/intro-2.wav", tone(12))
    write(
        {
            "intro.md": INTRO + "\n    # Pictures\n\n    ![](photo.png) ![](line)",
            "plots.py": PLOT + "\n    def line():\n        return plot(float(open('height.txt').read()), 2)",
            "height.txt": "1",
            "talk.py": TALK,
            "duallyflat.toml": """
                gallery = true
                [assets]
                line = { figure = "plots.py:line", formats = [] }
                colours = { scene = "talk.py:ThreeColours", formats = [] }
                gap = { topic = "tangent-gap", beats = "1-2", formats = [] }
                [lectures.week]
                size = "96x54"
                fps = 2
                recordings = "takes"
                chapters = ["intro.md", "gap", "colours", "photo.png", "line"]
                formats = ["mp4", "html", "pptx", "pdf", "slides"]
            """,
        }
    )
    build()
    book = PdfReader("assets/week.slides.pdf")
    assert len(book.pages) == 1 + 3 + 2 + 3 + 1 + 1
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in book.pages} == {(960, 540)}
    assert [bool(page.images) for page in book.pages] == [0, 0, 0, 1, 0, 0, 1, 1, 1, 1, 0]
    assert "Theorem" in book.pages[2].extract_text() and "Theorem" not in book.pages[1].extract_text()
    marks = [each for entry in book.outline for each in (entry if isinstance(entry, list) else [entry])]
    assert [book.get_destination_page_number(each) for each in marks] == [0, 1, 1, 3, 4, 6, 9, 10]
    assert (colours_of("assets/week.mp4")[-1] < 40).all() and not stale()

    spoken = [end - start for start, end, text in cues_of("assets/week.srt") if text == "Voici theta."]
    assert spoken == [pytest.approx(12, abs=0.5)]

    before = contents()
    for name, old, new in (("height.txt", "1", "5"), ("intro.md", "Short", "Brief")):
        edit(name, old, new)
        assert f"{name} changed" in stale()["week.mp4"]
        edit(name, new, old)
    Path("assets/week.slides.pdf").unlink()
    assert [*having("built", build("--only", "week.slides.pdf", "--force"))] == ["week.slides.pdf"]
    assert contents()["week.slides.pdf"] == before["week.slides.pdf"]
    Image.new("RGB", (8, 8), "blue").save("photo.png")
    assert "photo.png changed" in stale()["week.html"]

    assert run("script", "week", "-o", "words.toml").exit_code == 0
    assert tomllib.loads(Path("words.toml").read_text())["intro"]["2"]["speech"] == "Voici theta."
