"""Beats as PDF and SVG: they match the video's frames, and each interface asks for the same file."""

import io
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from manim import tempconfig
from PIL import Image
from pypdf import PdfReader
from scipy.ndimage import gaussian_filter

import duallyflat
from duallyflat import Plot, scenes
from duallyflat.diagrams.sources import topic_from
from duallyflat.errors import BadInput
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.gallery.commands import command_for
from duallyflat.pipeline.spec.outputs import VideoOutput
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.writers.vector_stills import of_scene
from tests.support.browser import chromium  # noqa: F401
from tests.support.painted import rgb, run
from tests.support.projects import build, contents, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")
needs_ghostscript = pytest.mark.skipif(not shutil.which("gs"), reason="needs Ghostscript")

SLIDE = 140 * 72 / 25.4


def apart():
    plot = Plot("gaussian", charts=["natural"])
    plot.point((0, 1), "$P$")
    plot.geodesic((0, 1), (2, 1.5), "m", label="mélange à $5", name="way")
    plot.ellipse((0, 1), 0.4)
    plot.beat("Un point.")
    plot.beat(r"Un \m{chemin} où $\sqrt{x_1^2} > \frac{1}{2}$.", show="way", formula=r"\e{\theta} = 1")
    return plot


class Apart(scenes.scene_for(topic_from(apart))):
    theme, colours = "light", {"m": "#AA0000"}


class Surface(scenes.DualCharts):
    story, font = [3], "times"


def made(scene=Apart, format="pdf", **options):
    return of_scene(scene, VideoOptions(**options), format)


def pages(**options):
    return PdfReader(io.BytesIO(made(**options))).pages


def rasterised(pdf):
    """At 960 pixels across a slide."""
    command = ["gs", "-q", "-sDEVICE=pngalpha", "-dGridFitTT=0", f"-r{72 * 2880 / SLIDE}", "-o", "-", "-"]
    picture = Image.open(io.BytesIO(subprocess.run(command, input=pdf, capture_output=True).stdout))
    return np.array(picture.reduce(3), dtype=float)


def frame(scene, beat):
    with tempconfig({"pixel_width": 960, "pixel_height": 540, "dry_run": True}):
        playing, film = scene(), scene.film()
        playing.show_moment(film, film.beat_times()[beat - 1][1])
        playing.renderer.update_frame(playing)
        return playing.renderer.get_frame().astype(float)


@needs_ghostscript
@pytest.mark.parametrize(
    ("scene", "beat", "outlines"), [(Apart, 2, False), (Apart, 2, True), (Surface, 1, False)]
)
def test_a_page_is_the_videos_frame(scene, beat, outlines):
    difference = rasterised(made(scene, still=beat, outlines=outlines)) - frame(scene, beat)
    # Ghostscript moves letters onto its pixels. A formula that was a point too high would differ by 60.
    assert np.abs(gaussian_filter(difference, (1.5, 1.5, 0))).max() < (16 if outlines else 36)
    assert np.abs(difference).mean() < 1


@pytest.mark.slow
def test_an_svg_is_the_videos_frame(chromium):  # noqa: F811
    page = chromium.new_page(viewport={"width": 960, "height": 540})
    page.set_content(f'<body style="margin: 0">{made(format="svg", width="10in").decode()}')
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGBA")
    assert np.abs(gaussian_filter(np.array(picture) - frame(Apart, 2), (1.5, 1.5, 0))).max() < 25


@needs_ghostscript
def test_a_transparent_page_has_only_its_marks():
    pixels = rasterised(made(transparent=True))
    inked = pixels[pixels[..., 3] > 250][:, :3]
    assert pixels[0, 0, 3] == 0 and (pixels[..., 3] == 0).mean() > 0.7
    assert np.abs(inked - rgb("#AA0000")).max(axis=1).min() < 2
    assert inked.min(axis=1).max() < 250  # no label has a white backing


def test_text_is_embedded_truetype_unless_outlines_are_asked_for():
    (page,) = pages(still=1)
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((SLIDE, SLIDE * 9 / 16))
    assert "Un point." in page.extract_text()
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
    assert not pages(still=1, outlines=True)[0].extract_text()


def test_an_svg_has_the_marks_by_name_at_its_width():
    root = ElementTree.fromstring(svg := made(format="svg", width="10in"))
    assert (root.get("width"), root.get("height")) == ("720pt", "405pt")
    assert "chart.way" in {each.get("id") for each in root.iter()}
    assert svg == made(format="svg", width="10in")
    assert b"chart.way" not in made(format="svg", without=("way",))


def test_words_that_are_left_out_leave_no_band_and_all_pages_are_alike():
    first, second = pages(beats=(1, None), without=("caption", "formula", "title"))
    assert first.mediabox == second.mediabox and first.mediabox.width == pytest.approx(SLIDE)
    assert 0.65 < first.mediabox.height / (SLIDE * 9 / 16) < 0.8
    assert "chemin" not in second.extract_text() and "natural parameters" in second.extract_text()
    assert "natural parameters" not in pages(without=("titles",))[0].extract_text()
    assert pages(without=("way",))[0].mediabox.height == pytest.approx(SLIDE * 9 / 16)
    with pytest.raises(BadInput, match=r"without: .*captoin.*caption"):
        made(without=("captoin",))


def outputs(keys):
    write({"duallyflat.toml": f'[assets.a]\ntopic = "pythagoras"\n{keys}'})
    return {each.format: each for each in manifest.read(Path("duallyflat.toml"), {}).outputs}


@pytest.mark.parametrize(
    ("keys", "of_the_scene"),
    [
        ("still = 3", ["pdf"]),
        ('still = 3\nformats = ["pdf", "svg", "json"]', ["pdf", "svg"]),
        ('still = 3\nformats = ["png", "pdf", "svg", "tex"]', ["png"]),
        ('sheet = true\nformats = ["png", "pdf"]', ["png"]),
        ('beats = "2-3"\nformats = ["mp4", "pdf"]', ["mp4"]),
    ],
)
def test_a_pdf_is_a_beat_only_if_the_still_is_no_png(keys, of_the_scene):
    assert [each.format for each in VideoOutput.among(outputs(keys).values())] == of_the_scene


def test_a_figures_settings_leave_a_png_still_alone():
    keys = 'still = 3\nformats = ["png", "pdf"]\n'
    assert (
        outputs(keys)["png"].recipe() == outputs(keys + 'width = "9cm"\nwithout = "footer"')["png"].recipe()
    )


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('still = "all"\nformats = ["pdf", "svg"]', "only a pdf"),
        ('still = "all"\nformats = ["pdf", "png"]', "only a pdf"),
        ('still = 3\nformats = ["pdf", "tex"]', "two assets"),
        ('beats = "2-3"', 'still = "all"'),
        ("sheet = true", "a sheet is a png"),
    ],
)
def test_refusals_in_a_manifest(keys, words):
    with pytest.raises(BadInput, match=words):
        outputs(keys)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("--without caption -o a.png", "only a pdf or an svg"), ("--beats 2-3 -o a.svg", "give `still`")],
)
def test_refusals_on_the_command_line(arguments, words):
    assert words in run("video", "pythagoras", *arguments.split()).stderr


@pytest.mark.slow
def test_a_manifest_its_gallery_command_and_python_give_the_same_bytes(capfd):
    keys = 'still = "all"\nbeats = "2-3"\nwithout = "formula"\nwidth = "12cm"\ntheme = "light"'
    command = shlex.split(command_for(outputs(keys)["pdf"], ["build"]))
    build()
    assert not stale() and run(*command[1:]).exit_code == 0
    duallyflat.video("pythagoras", "b.pdf", beats="2-3", without="formula", width="12cm", theme="light")
    assert Path("a.pdf").read_bytes() == Path("b.pdf").read_bytes() == contents()["a.pdf"]
    assert len(PdfReader("a.pdf").pages) == 2
    assert "glyf" not in "".join(capfd.readouterr())  # Manim would print fontTools' log


@pytest.mark.slow
def test_a_plain_scene_is_refused():
    write({"talk.py": "from manim import Scene\nclass Plain(Scene): pass"})
    result = run("video", "talk.py:Plain", "-o", "a.pdf")
    assert result.exit_code == 2 and "ask for png" in result.stderr and not Path("a.pdf").exists()
