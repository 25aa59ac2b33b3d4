"""Movies, GIFs and stills in each format: their colours, alpha, timing and sound."""

import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from duallyflat.diagrams.core.themes import THEMES
from duallyflat.pipeline.media import encoders, mux
from duallyflat.pipeline.spec.video_options import Quality
from tests.support.painted import film_of, last_frame, rgb, run
from tests.support.projects import build, contents, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TALK = """
    from manim import *

    class Veil(Scene):
        def construct(self):
            self.camera.background_color = "#2040FF"
            self.add(Square(6, stroke_width=0).set_fill("#FF0000", 0.5))
            self.wait()

    class Steps(MovingCameraScene):
        def construct(self):
            square = Square(20, stroke_width=0).set_fill("#56B4E9", 1)
            self.next_section()
            self.play(FadeIn(square))
            self.next_section(skip_animations=True)
            self.wait(5)
            self.next_section()
            self.play(square.animate.set_fill("#E69F00"), self.camera.frame.animate.scale(0.5))
            self.wait(0.5)

    class Beep(Scene):
        def construct(self):
            for _ in range(10):
                self.play(ValueTracker().animate.set_value(1), run_time=0.25)
            self.add_sound("beep.wav")
            self.add(Square(20).set_fill(WHITE, 1))
            self.wait()

    class Endless(Scene):
        def construct(self):
            self.play(FadeIn(Dot()), run_time=1e5)

    class Motionless(Scene):
        def construct(self):
            self.add(Text("a"))

    NotAScene = int
"""


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def video(scene, name, *options):
    write({"talk.py": TALK})
    return run("video", f"talk.py:{scene}", "--size", "128x72", "-o", name, *options)


def decoded(name, codec=None):
    with av.open(name) as container:
        decoder = av.CodecContext.create(codec, "r") if codec else container.streams.video[0]
        return [frame for packet in container.demux(video=0) for frame in decoder.decode(packet)]


@pytest.mark.parametrize("kind", ["mp4", "mov", "webm"])
def test_theme_colours_survive_encoding(kind):
    for colour in {colour for theme in THEMES.values() for colour in theme.values()}:
        first, joined = Path(f"a.{kind}").absolute(), Path(f"b.{kind}").absolute()
        with encoders.segment(first, Quality(64, 64, Fraction(15))) as append:
            append(np.full((64, 64, 4), [*rgb(colour), 255], dtype=np.uint8), 2, None)
        mux.join([mux.Cut(first)], joined, Fraction(15))
        assert last_frame(joined)[32, 32] == pytest.approx(rgb(colour), abs=3)
    assert decoded(str(joined))[0].colorspace == 1


@pytest.mark.parametrize("kind", ["mov", "webm", "png"])
def test_transparent_output_has_straight_alpha(kind):
    assert video("Veil", f"a.{kind}", "--transparent", "--fps", "4").exit_code == 0
    if kind == "png":
        pixels = np.asarray(Image.open("a.png"))
    else:
        # FFmpeg's own VP9 decoder drops alpha.
        pixels = decoded(f"a.{kind}", "libvpx-vp9" if kind == "webm" else None)[-1].to_ndarray(format="rgba")
    assert pixels[36, 64].tolist() == pytest.approx([255, 0, 0, 128], abs=3)
    assert pixels[2, 2, 3] == 0
    assert kind != "webm" or b"\x53\xc0\x81\x01" in Path("a.webm").read_bytes()  # Matroska's AlphaMode = 1


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "fps"), [("mp4", "29.97"), ("webm", "24"), slow("mov", "12.5")])
def test_any_size_and_rate(kind, fps):
    assert (
        run("video", "chart-bending", "--size", "50x90", "--fps", "2", "-o", f"topic.{kind}").exit_code == 0
    )
    frames = decoded(f"topic.{kind}")
    assert (len(frames), frames[0].width, frames[0].height) == (
        sum(round(2 * (end - start)) for start, end in film_of("chart-bending").beat_times()),
        50,
        90,
    )
    assert video("Steps", f"a.{kind}", "--fps", fps).exit_code == 0
    times = [frame.time for frame in decoded(f"a.{kind}")]
    assert times == pytest.approx(np.arange(len(times)) / float(fps), abs=1e-3)
    assert len(times) == pytest.approx(2.5 * float(fps), abs=1.5)


@pytest.mark.parametrize("fps", [15, slow(60), 120])
def test_gifs_keep_time_and_colours(fps):
    assert video("Steps", "a.gif", "--fps", fps).exit_code == 0
    frames = [
        (frame.info["duration"], frame.convert("RGB").getpixel((64, 36)))
        for frame in ImageSequence.Iterator(Image.open("a.gif"))
    ]
    delays, colours = zip(*frames, strict=True)
    assert min(delays) >= 20
    assert sum(delays) == pytest.approx(1000 * int(2.5 * fps) / fps, abs=10)
    assert colours[-1] == (0xE6, 0x9F, 0x00)


def test_a_topics_gif_ends_on_its_poster_in_the_manifests_colours():
    write(
        {
            "duallyflat.toml": """
        defaults = { size = "640x360", fps = 1, theme = "light", font = "sans" }
        [assets.a]
        topic = "tangent-gap"
        formats = ["gif", "png"]
        still = "last"
        colours = { e = "#FF0000", background = "#FFFFEE" }
    """
        }
    )
    build()
    *_, last = ImageSequence.Iterator(Image.open("assets/a.gif"))
    shown, poster = np.asarray(last.convert("RGB"), dtype=int), np.asarray(Image.open("assets/a.png"))
    for colour in ((255, 0, 0), (255, 255, 238)):
        assert (shown[(poster == colour).all(axis=-1)] == colour).all()
        assert (poster == colour).all(axis=-1).sum() > 50
    assert np.abs(shown - poster).mean() < 0.5


@pytest.mark.parametrize(("beat", "colour"), [("1", "#56B4E9"), slow("2", "#E69F00"), ("last", "#E69F00")])
def test_stills_of_a_users_sections(beat, colour):
    assert video("Steps", "a.png", "--still", beat).exit_code == 0
    assert Image.open("a.png").getpixel((64, 36)) == tuple(rgb(colour))


def test_a_skipped_section_has_no_still():
    assert "the scene has 2" in video("Steps", "a.png", "--still", "3").stderr


def test_a_still_is_the_last_frame_of_its_beat():
    for name, options in (("a.mp4", ["--beats", "1-3"]), ("a.png", ["--still", "3"])):
        assert (
            run("video", "tangent-gap", "--size", "320x180", "--fps", "2", "-o", name, *options).exit_code
            == 0
        )
    frame = decoded("a.mp4")[-1]
    brightness = 16 + np.asarray(Image.open("a.png")) @ [0.2126, 0.7152, 0.0722] * 219 / 255
    assert np.abs(frame.to_ndarray()[:180] - brightness).max() < 25


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_sound_is_on_the_frame_clock_in_cold_and_warm_builds(kind):
    with wave.open("beep.wav", "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes((2e4 * np.sin(np.arange(5000) / 5)).astype("<i2").tobytes())
    write(
        {
            "talk.py": TALK,
            "duallyflat.toml": f"""
                assets.a = {{ scene = "talk.py:Beep", formats = "{kind}", size = "64x36", fps = 15 }}
            """,
        }
    )
    build()
    cold = contents()
    build("--force")
    assert contents() == cold

    flash = next(frame.time for frame in decoded(f"assets/a.{kind}") if frame.to_ndarray()[18, 32] > 200)
    with av.open(f"assets/a.{kind}") as container:
        loud = (
            (frame, np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.2))
            for frame in container.decode(audio=0)
        )
        beep = next(frame.time + found[0] / 48000 for frame, found in loud if len(found))
    assert beep == pytest.approx(flash, abs=0.01)
    Path("beep.wav").write_bytes(b"")
    assert stale() == {f"a.{kind}": ["beep.wav changed"]}


@pytest.mark.parametrize(
    ("scene", "words"),
    [("Endless", "3 hours"), ("Motionless", "ask for png"), ("NotAScene", "not a Manim scene")],
)
def test_scenes_that_have_no_movie(scene, words):
    result = video(scene, "a.mp4")
    assert (result.exit_code, [path.name for path in Path().iterdir()]) == (2, ["talk.py"])
    assert words in result.stderr


def test_a_subclass_of_a_topics_scene_takes_parameters():
    write(
        {
            "mine.py": """
                from duallyflat.scenes import TangentGap

                class Mine(TangentGap):
                    params = {"base": 0}
                    theme = "light"
            """
        }
    )
    small = ["--size", "160x90", "--fps", "1", "-s", "probe=1"]
    run("video", "mine.py:Mine", *small, "-o", "a.png")
    run("video", "tangent-gap", *small, "-s", "base=0", "--theme", "light", "-o", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


@pytest.mark.parametrize("lengths", [(2, 14), slow((4, 36))])
def test_memory_does_not_grow_with_length(lengths):
    write(
        {
            "talk.py": f"""
            import resource
            from manim import *

            class Long(Scene):
                def construct(self):
                    square, peaks = Square(3).set_fill(BLUE, 1), []
                    for seconds in {lengths}:
                        self.play(Rotate(square, 9), run_time=seconds)
                        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
                    assert peaks[1] < 1.1 * peaks[0], peaks
        """,
            "duallyflat.toml": """
                assets.a = { scene = "talk.py:Long", formats = ["mp4", "gif"], size = "480x270", fps = 15 }
            """,
        }
    )
    assert [item["status"] for item in build().values()] == ["built", "built"]


def test_rendering_never_touches_the_network(monkeypatch):
    watcher = f"""
        import sys

        log = open({str(Path("events").absolute())!r}, "a", buffering=1)
        print("watching", file=log)
        sys.addaudithook(lambda event, _: event.startswith(("socket.", "urllib.")) and print(event, file=log))
    """
    manifest = """
        assets.own = { scene = "talk.py:Veil", size = "64x36", fps = 2 }
        assets.topic = { topic = "tangent-gap", formats = ["pdf", "mp4"], size = "64x36", fps = 1 }
    """
    write({"site/sitecustomize.py": watcher, "talk.py": TALK, "duallyflat.toml": manifest})
    monkeypatch.setenv("PYTHONPATH", "site")
    build()
    assert set(Path("events").read_text().split()) == {"watching"}
