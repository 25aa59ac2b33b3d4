"""Rendering part of a scene, and rendering again only the pieces that an edit touches."""

import os
import wave
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from duallyflat.pipeline.dependencies import cache as piece_cache
from tests.support.painted import film_of, run
from tests.support.projects import build, contents, edit, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SMALL = ("--size", "160x90", "--fps", "4")
MINE = """
    from duallyflat.scenes import TangentGap
    from duallyflat.scenes.engine import page, timeline

    class Mine(TangentGap):
        params = {"probe": 2}

        @classmethod
        def script(cls, topic):
            beats = list(super().script(topic))[:4]
            beats[1] = beats[1]._replace(caption="Before.")
            return beats
"""
COLOURS = """
    from manim import *

    class Colours(Scene):
        def construct(self):
            square = Square(20, stroke_width=0).set_fill(BLACK, 1)
            self.add(square.add_updater(lambda square, dt: square.fill_rgbas[0, :3].__iadd__(dt / 8)))
            for seconds in (1, 2, 3):
                self.next_section()
                if seconds == 2:
                    self.add_sound("beep.wav", time_offset=0.5)
                self.wait(seconds)
"""


def video(source, name, *options, expect=0):
    result = run("video", source, *SMALL, "-o", name, *options)
    assert result.exit_code == expect, result.output
    return Path(name).read_bytes() if not expect else result.stderr


def frames(name):
    with av.open(name) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)])


def pieces(cache, pattern="*"):
    return {path.name: path.stat().st_ino for path in cache.glob(f"pieces/{pattern}")}


def cold(monkeypatch, source):
    monkeypatch.setenv("DUALLYFLAT_CACHE", str(Path("another-cache").absolute()))
    return video(source, "cold.mp4", "-j", "1")


@pytest.fixture
def colours():
    write({"talk.py": COLOURS})
    with wave.open("beep.wav", "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes((20000 * np.sin(np.arange(9600) / 8)).astype(np.int16).tobytes())
    return "talk.py:Colours"


def test_a_new_caption_renders_its_beat_and_the_fade_after_it(cache, monkeypatch):
    write({"talk.py": MINE})
    video("talk.py:Mine", "first.mp4")
    before, segments, surveys = (pieces(cache, pattern) for pattern in ("*", "*.mp4", "*.survey"))
    edit("talk.py", "Before.", "After, and so long " + "and long " * 20 + "that the beat must wait.")
    warm = video("talk.py:Mine", "warm.mp4")
    assert (len(segments), len(pieces(cache, "*.mp4"))) == (4, 6)
    assert surveys and pieces(cache, "*.survey") == surveys
    assert before.items() <= pieces(cache).items()
    assert warm == cold(monkeypatch, "talk.py:Mine")


@pytest.mark.parametrize(
    "change",
    [
        'params = {"probe": 2.001}',
        pytest.param('params = {"probe": 2}; colours = {"gap": "#FF0000"}', marks=pytest.mark.slow),
        pytest.param('params = {"probe": 2}; page._CAPTION_SIZE = 30', marks=pytest.mark.slow),
        'params = {"probe": 2}; s = timeline.Shot.state; timeline.Shot.state = lambda a, t, s=s: s(a, t * t)',
    ],
)
def test_nothing_stale_comes_from_the_cache(change, monkeypatch):
    write({"talk.py": MINE})
    first = video("talk.py:Mine", "first.mp4", "-j", "1")
    edit("talk.py", 'params = {"probe": 2}', change)
    assert first != video("talk.py:Mine", "warm.mp4", "-j", "1") == cold(monkeypatch, "talk.py:Mine")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "remade"),
    [
        ("return beats", "return [*beats[:3], beats[3]._replace(moves=[moves.sweep(2, probe=0.3)])]", "some"),
        ('{"probe": 2}', '{"probe": 2}; labels = {"probe": "a long name"}', "all"),
        ('{"probe": 2}', '{"probe": 2}; font = "sans"', "all"),
        ('{"probe": 2}', '{"probe": 2}; slots._GAP_COSTS *= -1', "all"),
    ],
)
def test_labels_are_surveyed_again_where_an_edit_changes_the_picture(old, new, remade, cache, monkeypatch):
    imports = "\n    from duallyflat.layout import labels as slots\n    from duallyflat.scenes import moves"
    write({"talk.py": imports + MINE})
    first = video("talk.py:Mine", "first.mp4", "-j", "1")
    before = pieces(cache, "*.survey")
    edit("talk.py", old, new)
    warm = video("talk.py:Mine", "warm.mp4", "-j", "2")
    added = len(pieces(cache, "*.survey").items() - before.items())
    assert added == len(before) if remade == "all" else 0 < added < len(before) / 2
    assert first != warm == cold(monkeypatch, "talk.py:Mine")


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_changes_nothing(cache, monkeypatch):
    write(
        {"talk.py": MINE, "duallyflat.toml": 'assets.a = { scene = "talk.py:Mine", size = "64x36", fps = 2 }'}
    )
    monkeypatch.setenv("DUALLYFLAT_CACHE", "inside")
    build("-o", "cold")
    for kind in ("mp4", "survey"):
        first, second, *_ = Path("inside/pieces").glob(f"*.{kind}")
        first.write_bytes(first.read_bytes()[:-9])
        second.write_bytes(b"")
    build("-o", "warm")
    monkeypatch.setenv("DUALLYFLAT_CACHE", "talk.py/cache")
    build("-o", "none")
    assert contents("cold") == contents("warm") == contents("none")


def test_the_cache_drops_what_was_used_longest_ago(cache, monkeypatch):
    Path("piece").write_bytes(bytes(1000))
    for age, name in enumerate("abcd"):
        piece_cache.keep(name, Path("piece"))
        os.utime(cache / "pieces" / name, (age, age))
    (cache / "notes.txt").write_bytes(bytes(9000))
    assert piece_cache.fetch("a", Path("copy"))
    monkeypatch.setattr(piece_cache, "MOST_BYTES", 2500)
    piece_cache.trim()
    assert sorted(pieces(cache)) == ["a", "d"]
    assert (cache / "notes.txt").exists()


def test_a_scene_with_its_own_construct_is_played_whole_and_once_at_each_render():
    own = """
        def construct(self):
            print("played", file=open("log", "a"))
            super().construct()
            self.play(self.canvas.animate.scale(0.1))
    """
    write({"talk.py": MINE + own})
    video("talk.py:Mine", "own.mp4", "-j", "3")
    assert Path("log").read_text() == "played\n"
    assert (frames("own.mp4")[-1] > 60).sum() < (frames("own.mp4")[-5] > 60).sum() / 3
    video("talk.py:Mine", "again.mp4", "-j", "1")
    assert Path("log").read_text() == "played\n" * 2
    assert Path("again.mp4").read_bytes() == Path("own.mp4").read_bytes()


@pytest.mark.slow
def test_a_subclass_is_shared_whatever_its_file_says_and_with_subtitles(monkeypatch):
    write({"base.py": MINE, "talk.py": 'from base import Mine\nprint("loaded", file=open("log", "a"))'})
    video("talk.py:Mine", "shared.mp4", "--subtitles", "-j", "2")
    assert Path("log").read_text() == "loaded\n" * 2
    assert "Before." in Path("shared.srt").read_text()
    Path("plain.mp4").write_bytes(cold(monkeypatch, "talk.py:Mine"))  # with no subtitle track
    assert np.array_equal(frames("shared.mp4"), frames("plain.mp4"))


def test_a_plain_scene_is_loaded_once_even_if_it_mentions_duallyflat(colours):
    write({"talk.py": COLOURS + '    print("duallyflat", file=open("log", "a"))'})
    video(colours, "plain.mp4", "-j", "3")
    assert Path("log").read_text() == "duallyflat\n"


@pytest.mark.slow
def test_some_beats_of_a_topic_are_those_frames_of_the_whole(monkeypatch):
    cold(monkeypatch, "tangent-gap")
    monkeypatch.setenv("DUALLYFLAT_CACHE", "own")
    video("tangent-gap", "some.mp4", "--beats", "3-4")
    lengths = [round(4 * (end - start)) for start, end in film_of("tangent-gap").beat_times()]
    assert np.array_equal(frames("some.mp4"), frames("cold.mp4")[sum(lengths[:2]) : sum(lengths[:4])])


def test_a_beat_of_a_plain_scene_has_its_history_and_its_sound(colours):
    video(colours, "whole.mp4")
    video(colours, "second.mp4", "--beats", "2")
    video(colours, "rest.gif", "--beats", "2-")
    assert frames("second.mp4")[:, 9, 9] == pytest.approx(frames("whole.mp4")[4:12, 9, 9], abs=2)
    assert frames("rest.gif")[0, 9, 9] == pytest.approx(frames("whole.mp4")[4, 9, 9], abs=2)
    with av.open("second.mp4") as container:
        sound = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert np.argmax(np.abs(sound) > 0.2) / 48000 == pytest.approx(0.5, abs=0.01)


def test_a_sheet_shows_the_start_middle_and_end_of_each_beat(colours):
    video(colours, "whole.mp4")
    video(colours, "sheet.png", "--sheet", "--beats", "2-3")
    sheet = np.array(Image.open("sheet.png"))
    assert sheet.shape == (2 * 388 + 8, 3 * 648 + 8, 3)
    shown = sheet[200::388, 300::648, 0].ravel().astype(int)
    assert shown == pytest.approx(frames("whole.mp4")[[4, 8, 11, 12, 18, 23], 9, 9], abs=2)


@pytest.mark.slow
def test_a_topics_sheet_ends_each_row_on_that_beats_still():
    assert run("video", "tangent-gap", "--sheet").exit_code == 0
    assert run("video", "tangent-gap", "--still", "2", "--size", "640x360", "-o", "still.png").exit_code == 0
    sheet = np.array(Image.open("tangent-gap.png"))
    assert len(sheet) == 388 * film_of("tangent-gap").beats + 8
    assert np.array_equal(sheet[388 + 28 : 2 * 388, -648:-8], np.array(Image.open("still.png")))


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.mp4", "--beats 0", "counting from 1"),
        ("a.mp4", "--beats 5-2", "write 2-5"),
        ("a.mp4", "--beats 2-40", "there is no beat 40"),
        ("a.mp4", "--sheet", "a sheet is a png"),
        ("a.png", "--beats 2", "give `still`"),
        ("a.png", "--sheet --still 2", "a still or a sheet"),
    ],
)
def test_beats_that_make_no_sense_are_refused(name, options, words):
    assert words in video("tangent-gap", name, *options.split(), expect=2)
    assert not Path(name).exists()


def test_a_plain_scene_says_how_many_beats_it_has(colours):
    assert "there is no beat 4; the scene has 3" in video(colours, "a.mp4", "--beats", "4", expect=2)
