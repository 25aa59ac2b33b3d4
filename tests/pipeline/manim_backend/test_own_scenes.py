"""A user's own scene: its shape, its settings, its sections and its sound, each from one run."""

import base64
import io
import json
import re
from fractions import Fraction
from pathlib import Path
from zipfile import ZipFile

import av
import manim as m
import numpy as np
import pytest
from PIL import Image

from duallyflat.pipeline.config.manifest import read
from duallyflat.pipeline.gallery.commands import command_for
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured, keep_files_in
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions, at_resolution
from duallyflat.pipeline.writers import stills
from tests.support.lectures import colours_of, cues_of, sound_of, tone, write_sound
from tests.support.painted import run
from tests.support.projects import build, write

FPS = Fraction(10)
SMALL = VideoOptions((64, 36), FPS)
LOW = VideoOptions(QUALITIES["l"][:2], FPS, keeps_shape=True)
PORTRAIT = {"pixel_width": 360, "pixel_height": 640, "frame_width": 9, "frame_height": 16}


@pytest.fixture(autouse=True)
def project(in_empty_folder):
    write_sound("beep.wav", tone(0.1))
    with m.tempconfig({}):
        yield


def scene_of(construct):
    return type("Talk", (m.Scene,), {"construct": construct})


def played(scene, screen=SMALL, settings=(), pause=0):
    """The stage after its run, with the frames and the ends of beats that it gave."""
    with configured(screen) as setup:
        m.config.update(dict(settings))  # as the top of a file does
        stage = Stage(scene, screen.transparent, settle=setup.settle)
        stage.shown, stage.ends, stage.pause = [], [], pause
        stage.sink = lambda pixels, count, changed: stage.shown.extend([pixels.copy()] * count)
        if pause:
            stage.rest = lambda pixels, is_new: stage.ends.append(pixels)
        stage.run()
    return stage


def wall(colour):
    return m.Square(40, stroke_width=0).set_fill(colour, 1)


class Bordered(m.Scene):
    """A red frame with a white square in each corner, on blue."""

    def construct(self):
        self.camera.background_color = "#0000FF"
        self.add(wall("#FF0000"))
        for corner in (m.UL, m.UR, m.DL, m.DR):
            self.add(wall(m.WHITE).scale(1 / 40).to_corner(corner, buff=0))
        self.wait(0.25)


class BorderedInInit(Bordered):
    def __init__(self):
        m.config.update(PORTRAIT)
        super().__init__()


def whole_box(pixels):
    """The size of the scene's frame within the picture, once its corners are seen to be there."""
    rows, columns = np.nonzero(pixels[..., 0] > 128)
    inside = pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert (inside[[1, 1, -2, -2], [1, -2, 1, -2], :3] > 200).all()
    assert rows.min() + rows.max() == pytest.approx(len(pixels) - 1, abs=1)
    assert columns.min() + columns.max() == pytest.approx(pixels.shape[1] - 1, abs=1)
    return inside.shape[1::-1]


@pytest.mark.parametrize("place", ["file", "cfg", "init"])
@pytest.mark.parametrize(
    ("screen", "size", "box"),
    [
        (VideoOptions(fps=FPS), (360, 640), (360, 640)),
        (LOW, (480, 854), (480, 854)),
        (VideoOptions((320, 180), FPS), (320, 180), (102, 180)),
        (VideoOptions((90, 320), FPS), (90, 320), (90, 160)),
    ],
)
def test_a_portrait_scene_is_whole_at_any_size(place, screen, size, box):
    m.config.update(PORTRAIT if place == "cfg" else {})
    scene = BorderedInInit if place == "init" else Bordered
    frame = played(scene, screen, PORTRAIT if place == "file" else {}).shown[0]
    assert (frame.shape[1::-1], whole_box(frame)) == (size, box)
    assert size == box or frame[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    ("code", "screen", "size", "box"),
    [
        ("", LOW, (854, 480), None),
        ("", VideoOptions((160, 160), FPS), (160, 160), (160, 90)),
        ("", VideoOptions((320, 90), FPS), (320, 90), (160, 90)),
        ("c.pixel_width = 1080; c.frame_width = 8", LOW, (480, 480), None),
        ("c.pixel_width = c.pixel_height; c.frame_width = 8", LOW, (480, 480), None),
        ("c.frame_size = c.pixel_height, c.pixel_width; c.frame_width = 4.5", LOW, (480, 854), None),
        ("c.frame_size = 801, 601; c.frame_width = 32 / 3", LOW, (640, 480), None),
        ("c.frame_width, c.frame_height = 9, 16", LOW, (480, 854), None),
        ("c.frame_width, c.frame_height = 9, 16", VideoOptions((320, 180), FPS), (320, 180), (102, 180)),
        ("c.frame_width = 8 * c.aspect_ratio", VideoOptions((160, 120), FPS), (160, 120), None),
        ("c.frame_width, c.frame_height = 16, 9; c.frame_rate = 50", LOW, (854, 480), None),
    ],
)
def test_each_way_of_giving_a_shape(code, screen, size, box):
    with configured(screen) as setup:
        exec(code, {"c": m.config})
        stage = Stage(Bordered, transparent=False, settle=setup.settle)
        stage.run()
        frame = stage.picture()
    assert (frame.shape[1::-1], whole_box(frame), stage.frames) == (size, box or size, 2)


def test_a_quality_of_a_wide_scene_is_manims():
    for own in QUALITIES.values():
        assert [at_resolution(own[:2], each.height) for each in QUALITIES.values()] == [
            each[:2] for each in QUALITIES.values()
        ]


def test_fitting_neither_wraps_text_nor_rescales_pixels(tmp_path):
    def construct(self):
        self.sizes = m.Text("so it grows and grows").height, 100 * m.unit.Pixels

    sizes = []
    for number, screen in enumerate((VideoOptions(), SMALL)):
        settings = PORTRAIT | {"text_dir": str(tmp_path / str(number))}
        sizes.append(played(scene_of(construct), screen, settings).scene.sizes)
    assert sizes[0] == sizes[1] == (pytest.approx(0.6, abs=0.2), 2.5)


def test_margins_are_clear_when_the_background_is():
    frame = played(BorderedInInit, VideoOptions((320, 180), FPS, transparent=True)).shown[0]
    assert (whole_box(frame), frame[0, 0].tolist()) == ((102, 180), [0, 0, 0, 0])


def test_init_and_render_are_run_as_manim_runs_them():
    calls = []

    class Own(m.Scene):
        def __init__(self):
            m.config.update({"background_color": "#00FF00", "frame_rate": 4, "frame_size": (32, 32)})
            super().__init__()
            self.add_sound("beep.wav", time_offset=0.5)

        def render(self, preview=False):
            self.seconds = 2
            super().render(preview=True)
            calls.append("after")
            self.renderer.file_writer.final_file_path.read_bytes()

        def construct(self):
            self.wait(self.seconds)

    stage = played(Own, VideoOptions())
    assert (stage.quality, stage.frames, calls) == ((32, 32, 4), 8, ["after"])
    assert stage.shown[0][0, 0].tolist() == [0, 255, 0, 255]
    assert beeps(stage) == [0.5]
    assert played(Own, SMALL).frames == 20
    Own.render = lambda self: m.Scene.render(self) or 1 / 0
    with pytest.raises(AttributeError, match="seconds"):
        played(Own)
    Own.seconds = 1
    with pytest.raises(ZeroDivisionError):
        played(Own)


def onsets(samples, rate):
    loud = np.flatnonzero(np.abs(samples) > 0.3 * np.abs(samples).max()) / rate
    return [round(time, 2) for time in loud[np.diff(loud, prepend=-1) > 0.05]]


def beeps(stage):
    samples, rate = stage.sound()
    return onsets(samples[:, 0], rate)


def test_sounds_and_subcaptions_keep_their_place_around_skipped_sections():
    def construct(self):
        self.add_sound("beep.wav", time_offset=0.2)
        self.add_sound("beep.wav", time_offset=2)  # within what is skipped
        self.add_sound("beep.wav", time_offset=5.7)
        self.wait(1)
        self.next_section(skip_animations=True)
        self.add_sound("beep.wav")
        self.play(m.Wait(4), subcaption="unseen")
        self.add_sound("beep.wav", time_offset=0.3)
        self.next_section()
        self.add_sound("beep.wav")
        self.add_sound("beep.wav", time_offset=-0.4)
        self.play(m.Wait(1), subcaption="seen", subcaption_offset=0.2, subcaption_duration=0.5)
        self.add_sound("beep.wav", time_offset=0.3)
        self.wait(1)

    stage = played(scene_of(construct))
    assert (stage.frames, beeps(stage)) == (30, [0.2, 0.6, 1, 1.7, 2.3])
    assert stage.subcaptions() == [(pytest.approx(1.2, abs=1e-4), pytest.approx(1.7, abs=1e-4), "seen")]


def test_so_they_do_when_animations_are_chosen_by_number():
    def construct(self):
        for number in range(5):
            self.next_section(str(number))
            self.add_sound("beep.wav", time_offset=number / 10)
            self.wait(1)

    stage = played(scene_of(construct), settings={"from_animation_number": 2, "upto_animation_number": 3})
    assert (stage.section_names, beeps(stage)) == (["2", "3"], [0.2, 1.3])


@pytest.mark.parametrize(
    ("steps", "beats"),
    [
        ("add", [""]),
        ("", [""]),
        ("add A wait", ["A"]),
        ("add A add wait", ["A"]),
        ("add A clear wait", ["", "A"]),
        ("add skip clear wait A wait", ["A"]),
        ("wait A B wait C", ["", "A", "B", "C"]),
        ("next wait next next wait next", ["", ""]),
        ("wait next add next add", ["", "", ""]),
        ("wait skip add A wait", ["", "A"]),
    ],
)
def test_which_sections_are_beats(steps, beats):
    def construct(self):
        actions = {
            "add": lambda: self.add(m.Square().shift(len(self.mobjects) * m.RIGHT).set_fill(m.RED, 1)),
            "clear": self.clear,
            "wait": self.wait,
            "next": self.next_section,
            "skip": lambda: self.next_section("unseen", skip_animations=True),
        }
        for step in steps.split():
            actions[step]() if step in actions else self.next_section(step)

    plain, resting = played(scene_of(construct)), played(scene_of(construct), pause=3)
    assert plain.section_names == resting.section_names == beats
    assert [len(frames) or 3 for frames in plain.beats] == [len(frames) for frames in resting.beats]


def test_a_beat_ends_on_its_true_state_and_keeps_its_own_sound():
    def construct(self):
        level, shade = m.ValueTracker(0), wall(m.BLACK)
        self.add_updater(lambda dt: shade.set_fill(m.ManimColor([level.get_value()] * 3)))
        self.add(level, shade)
        self.play(level.animate.set_value(1), rate_func=m.linear)
        self.next_section()
        level.set_value(0.2)
        self.add_sound("beep.wav")
        self.add_subcaption("still", 5)
        self.next_section()
        self.add_sound("beep.wav")
        self.play(level.animate.set_value(0.6), rate_func=m.linear)
        self.clear()

    stage = played(scene_of(construct), pause=5)
    assert [end[0, 0, 0] for end in stage.ends] == [255, 51, 153]
    assert [frame[0, 0, 0] for frame in stage.shown[9:15]] == pytest.approx([230] + [51] * 5, abs=1)
    assert (beeps(stage), stage.subcaptions()[0][0]) == ([1, 1.5], 1)


def test_a_sheet_comes_from_one_run_and_its_labels_time_is_its_pictures(monkeypatch):
    runs = []

    def construct(self):
        runs.append(self.add(shade := wall(m.BLACK)))
        self.play(shade.animate.set_fill(m.WHITE), rate_func=m.linear, run_time=20)
        self.next_section()
        shade.set_fill(m.BLACK)

    monkeypatch.setattr(stills, "_sheet", lambda beats, rows, size: rows)
    with configured(SMALL) as setup:
        moving, still = stills.of_scene(
            Stage(scene_of(construct), transparent=False, settle=setup.settle), VideoOptions(sheet=True)
        )
    times, levels = np.transpose([(seconds, picture.getpixel((0, 0))[0]) for seconds, picture in moving])
    assert (len(runs), levels) == (1, pytest.approx(255 * times / 20, abs=1))
    assert times == pytest.approx([0, 10, 20], abs=20 / 32)
    assert [picture.getpixel((0, 0))[0] for _, picture in still] == [0, 0, 0]


UNEVEN = """
    from pathlib import Path
    from manim import *

    with open("runs", "a") as log:
        print(config.frame_rate, config.pixel_width, file=log)
    config.frame_size, config.frame_width = (360, 360), 8

    class Uneven(Scene):
        def construct(self):
            seconds = Path("runs").stat().st_size // 7  # no two runs are alike
            self.camera.background_color = "#282828"
            self.add(square := Square(20, stroke_width=0).set_fill(BLACK, 1))
            self.next_section("Lit")
            self.play(square.animate.set_fill("#C8C8C8"), run_time=seconds, rate_func=linear)
            self.next_section("Red")
            square.set_fill("#C82828")
            self.next_section("Dark")
            self.add_sound("beep.wav")
            self.play(square.animate.set_fill(BLACK), rate_func=linear)
"""


def centres(movie):
    with av.open(movie) as container:
        return [frame.to_ndarray(format="rgb24")[18, 32, 0] for frame in container.decode(video=0)]


def test_all_of_a_lectures_files_come_from_one_run_and_rest_on_true_ends():
    write_sound("takes/u-1.wav", tone(1.5, 0.01))
    manifest = """
        assets.u = { scene = "talk.py:Uneven", formats = [] }
        [lectures.w]
        chapters = ["u"]
        formats = ["mp4", "html", "pptx", "pdf"]
        recordings = "takes"
        size = "64x36"
        fps = 4
    """
    write({"talk.py": UNEVEN, "duallyflat.toml": manifest})
    build()
    assert Path("runs").read_text() == "4.0 64\n"
    assert not Path("media").exists()
    # The first beat waits for its recording, and the second has no animation.
    expected = [0, 50, 100, 150] + [200] * 5 + [200] * 8 + [200, 150, 100, 50]
    assert centres("assets/w.mp4")[16:] == pytest.approx(expected, abs=4)
    assert colours_of("assets/w.mp4")[20] == pytest.approx([40] * 3, abs=4)
    assert [(start, text) for start, _, text in cues_of("assets/w.srt")] == [
        (4, "Lit"),
        (6.25, "Red"),
        (8.25, "Dark"),
    ]
    assert onsets(sound_of("assets/w.mp4")[6 * 48000 :], 48000) == [2.25]

    def embedded(kind):
        found = re.findall(rf'id="{kind}-[1-9]">([^<]*)', Path("assets/w.html").read_text())
        return [io.BytesIO(base64.b64decode(text)) for text in found]

    with ZipFile("assets/w.pptx") as slides:
        media = {name: io.BytesIO(slides.read(name)) for name in sorted(slides.namelist())}
    posters, clips = ([media[name] for name in media if name.endswith(kind)][1:] for kind in ("png", "mp4"))
    ends = [(200, 200, 200), (200, 40, 40), (0, 0, 0)] * 2
    for poster, clip, end in zip(posters + embedded("poster"), clips + embedded("clip"), ends, strict=True):
        assert Image.open(poster).getpixel((32, 18)) == pytest.approx(end, abs=5)
        assert centres(clip)[-1] == pytest.approx(end[0], abs=4)


@pytest.mark.parametrize(
    "kind", ["mp4", *(pytest.param(k, marks=pytest.mark.slow) for k in ("webm", "gif", "mov"))]
)
def test_a_video_and_its_subtitles_come_from_one_run_with_manims_frames(kind):
    write({"talk.py": UNEVEN})
    options = ["talk.py:Uneven", "--size", "64x36", "--fps", "4", *["--transparent"] * (kind == "mov")]
    assert run("video", *options, "--subtitles", "-o", f"a.{kind}").exit_code == 0
    assert Path("runs").read_text() == "4.0 64\n"
    assert cues_of("a.srt") == [(0, 1, "Lit"), (1, 2, "Dark")]
    assert centres(f"a.{kind}") == pytest.approx([0, 50, 100, 150, 200, 150, 100, 50], abs=4)
    Path("runs").unlink()
    assert run("video", *options, "-o", f"b.{kind}").exit_code == 0
    if kind == "mp4":  # it also has them as a track
        assert cues_of("a.mp4") == cues_of("a.srt")
        assert np.array_equal(centres("a.mp4"), centres("b.mp4"))
    else:
        assert Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes()


@pytest.mark.parametrize(
    ("defaults", "own", "options"),
    [
        ({"size": "64x36"}, {"quality": "l"}, "--quality l"),
        ({"quality": "l"}, {"size": "854x480"}, "--size 854x480 --fps 15"),
        ({"quality": "l"}, {"fps": 5}, "--quality l --fps 5"),
    ],
)
def test_the_nearer_of_quality_and_size_decides_the_shape(defaults, own, options):
    tables = {"defaults": defaults, "assets.a": own | {"scene": "talk.py:Uneven"}}
    lines = (f"{name}.{key} = {json.dumps(table[key])}" for name, table in tables.items() for key in table)
    write({"talk.py": UNEVEN, "duallyflat.toml": "\n".join(lines)})
    (output,) = read(Path("duallyflat.toml"), {}).outputs
    assert command_for(output, ["build"]) == f"duallyflat video talk.py:Uneven {options} -o a.mp4"


def test_only_manims_own_files_go_to_scratch(tmp_path):
    m.config.update({"media_dir": "./media", "text_dir": "{media_dir}/texts"})
    keep_files_in(tmp_path)
    m.Text("a")
    assert (len(list(tmp_path.glob("texts/*.svg"))), Path("media").exists()) == (1, False)
