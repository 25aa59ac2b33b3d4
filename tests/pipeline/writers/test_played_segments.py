"""A plain scene's segments come from the cache when they draw the same, and from any process when not."""

import os
import shutil
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import av
import manim as m
import numpy as np
import pytest
from PIL import Image

from duallyflat.errors import Failure
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.writers import played_segments, video_files
from tests.support.painted import last_frame, run
from tests.support.projects import edit, wait_for, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SMALL = VideoOptions((64, 36), Fraction(10))


@pytest.fixture(autouse=True)
def unedited(monkeypatch):
    monkeypatch.setattr(played_segments, "_is_code_as_loaded", lambda started: True)


def talk(seconds=1, colour=m.RED, shade=200):
    def construct(scene):
        dot, image = m.Dot(radius=1), m.ImageMobject(np.full((4, 4), shade, np.uint8)).scale(100)
        scene.play(dot.animate.shift(m.UP))
        scene.wait()
        scene.play(m.Indicate(dot, color=colour), run_time=seconds)
        scene.play(dot.animate.shift(m.LEFT))
        scene.play(m.FadeIn(image))

    return construct


def rendered(construct, options=SMALL, told=lambda task: None):
    """The movie, and how many segments had to be painted."""
    task, lines = Task(SimpleNamespace(format="mp4"), Path(mkdtemp(dir=".")), 0, 0, False), []
    with configured(options) as setup:
        stage = Stage(type("Talk", (m.Scene,), {"construct": construct}), False, setup.settle)
        video_files._play(task, options, stage, lambda line: (lines.append(line), told(task)))
    return task.file, len(lines)


def key_frames(path):
    with av.open(str(path)) as movie:
        return [number for number, frame in enumerate(movie.decode(video=0)) if frame.key_frame]


@pytest.mark.parametrize(
    ("change", "painted"), [({}, 0), ({"seconds": 1.5}, 1), ({"colour": m.GREEN}, 1), ({"shade": 90}, 1)]
)
def test_only_what_changed_is_painted_and_the_bytes_are_a_cold_renders(change, painted, cache):
    first, count = rendered(talk())
    assert (count, key_frames(first)) == (4, [0, 20, 30, 40])
    warm, count = rendered(talk(**change))
    assert count == painted
    shutil.rmtree(cache)
    assert warm.read_bytes() == rendered(talk(**change))[0].read_bytes()
    assert (warm.read_bytes() == first.read_bytes()) == (not change)


def test_another_rate_or_a_damaged_entry_is_painted_again(cache):
    def still(scene):
        scene.wait(10 / scene.camera.frame_rate + 0.01)

    first, _ = rendered(still)
    (entry,) = (cache / "pieces").iterdir()
    entry.write_bytes(entry.read_bytes()[:-50])
    again, count = rendered(still)
    assert (count, again.read_bytes()) == (1, first.read_bytes())
    assert rendered(still, VideoOptions((64, 36), Fraction(20)))[1] == 1


def test_brief_animations_share_a_segment_and_long_ones_are_cut():
    def construct(scene):
        dot = m.Dot(radius=1)
        for _ in range(6):
            scene.play(dot.animate.shift(0.3 * m.UP), run_time=0.1)
        scene.play(dot.animate.shift(3 * m.LEFT), run_time=12.5)

    movie, count = rendered(construct)
    assert count == 4
    assert {0, 4, 6, 126} <= set(key_frames(movie))


def test_reels_that_wait_are_bounded(monkeypatch):
    monkeypatch.setattr(played_segments, "_MOST_BYTES", 3000)
    waiting = []

    def measure(task):
        waiting.append(sum(reel.stat().st_size for reel in task.reels.glob("*.reel")))

    movie, count = rendered(talk(seconds=8), told=measure)
    assert count > 20
    assert max(waiting) < 4 * 3000
    assert last_frame(movie)[18, 32] == pytest.approx([200] * 3, abs=4)


def test_nothing_waits_for_a_share_that_has_failed():
    def claim_and_fail(task):
        for reel in task.reels.glob("*.reel"):
            task.claim(reel.stem.partition("-")[2])
        task.failure.touch()

    with pytest.raises(Failure, match="painting it failed"):
        rendered(talk(), told=claim_and_fail)


TALK = """
    import os, pathlib, time
    from manim import *
    import helper

    class Talk(Scene):
        def construct(self):
            dot = Dot(radius=1)
            self.play(dot.animate.shift(UP))
            self.play(Indicate(dot, color=RED))
            self.play(Indicate(dot, color=helper.COLOUR))
            while os.environ.get("STALL"):
                pathlib.Path("pid").write_text(str(os.getpid()))
                time.sleep(60)
            self.play(FadeIn(ImageMobject("photo.png").scale(50)))
"""
VIDEO = ["video", "talk.py:Talk", "--size", "128x72", "--fps", "10", "-o", "talk.mp4"]


def write_talk():
    write({"talk.py": TALK, "helper.py": 'COLOUR = "#00FF00"'})
    Image.new("RGB", (8, 8), "blue").save("photo.png")


def movie(processes):
    result = run(*VIDEO, "-j", processes)
    assert result.exit_code == 0, result.output
    return Path("talk.mp4").read_bytes()


@pytest.mark.slow
def test_edits_to_the_scene_a_helper_and_an_image_on_any_number_of_processes(cache, monkeypatch):
    write_talk()
    before = movie(2)
    for number, change in enumerate(
        [
            lambda: edit("talk.py", "RED", "YELLOW"),
            lambda: edit("helper.py", '"#00FF00"', '"#FF00FF" '),
            lambda: Image.new("RGB", (8, 8), "white").save("photo.png"),
        ]
    ):
        change()
        warm = movie(3)
        assert len(list((cache / "pieces").glob("*.mp4"))) == 4 + number + 1
        with monkeypatch.context() as cold:
            cold.setenv("DUALLYFLAT_CACHE", f"{cache}-{number}")
            assert before != warm == movie(1)
        before = warm


def processes_with(variable):
    listing = subprocess.run(["ps", "axeww"], capture_output=True, text=True, errors="replace").stdout
    return [line for line in listing.splitlines() if variable in line]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["command", "scene"])
def test_a_killed_render_leaves_no_process_and_only_whole_segments(victim, cache, monkeypatch):
    write_talk()
    command = [sys.executable, "-m", "duallyflat", *VIDEO, "-j", "2"]
    with subprocess.Popen(command, env=os.environ | {"STALL": cache.name}) as process:
        try:
            # The scene is stalled, so it is another process that paints these.
            wait_for(lambda: len(list(cache.glob("pieces/*.mp4"))) == 2 and Path("pid").exists())
            wait_for(Path("pid").read_text)
            assert len(processes_with(f"STALL={cache.name}")) > 2
            os.kill(process.pid if victim == "command" else int(Path("pid").read_text()), signal.SIGKILL)
            assert process.wait(60) != 0
        finally:
            process.kill()
    wait_for(lambda: not processes_with(f"STALL={cache.name}"))
    warm = movie(2)
    monkeypatch.setenv("DUALLYFLAT_CACHE", f"{cache}-cold")
    assert warm == movie(1)
