"""Repainting only what changed gives the frames that Manim paints."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from manim import Scene

from duallyflat import scenes
from duallyflat.diagrams.core.catalog import entry
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.projector import Projector
from duallyflat.pipeline.manim_backend.reels import Reel, frames_in
from duallyflat.pipeline.manim_backend.settings import configured, keep_files_in
from duallyflat.pipeline.media.tiles import areas
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.writers.segments import cut
from tests.support import plain_scenes
from tests.support.cases import TOPICS
from tests.support.lectures import tone, write_sound
from tests.support.painted import shortcuts

PLAIN_SCENES = [
    each for each in vars(plain_scenes).values() if isinstance(each, type) and issubclass(each, Scene)
]


def manims_frames(scene_class):
    """From Manim's own renderer and camera, untouched."""
    scene, frames = scene_class(), []
    scene.renderer.file_writer.write_frame = lambda pixels, repeat=1: frames.extend(
        [zlib.crc32(pixels)] * repeat
    )
    scene.render()
    return frames


def recording(stage, frames):
    """Takes from each frame only the tiles that are said to have changed, as an encoder does."""
    picture = np.zeros((stage.quality.height, stage.quality.width, 4), np.uint8)

    def sink(pixels, count, changed):
        for area in [...] if changed is None else areas(changed):
            picture[area] = pixels[area]
        assert np.array_equal(picture, pixels)
        frames.extend([zlib.crc32(picture)] * count)

    stage.sink = sink
    return stage


@pytest.mark.parametrize("size", [(426, 240), pytest.param((1920, 1080), marks=pytest.mark.slow)])
@pytest.mark.parametrize("scene", PLAIN_SCENES)
def test_plain_scenes_have_manims_own_frames(scene, size, tmp_path, monkeypatch):
    keep_files_in(tmp_path)
    monkeypatch.chdir(tmp_path)
    write_sound("beep.wav", tone(2))
    ours = []
    with configured(VideoOptions(size, Fraction(10))) as setup:
        stage = recording(Stage(scene, transparent=False, settle=setup.settle), ours)
        reel, paint = Reel(tmp_path / "reel"), stage.show
        stage.show = reel.add  # so nothing of the scene's is left when it is painted
        with shortcuts():
            stage.run()
        reel.close()
        for frame, repeats in frames_in(reel.path):
            paint(frame, repeats)
        assert ours == manims_frames(scene)
    assert len(set(ours)) > 8


def check_pieces(topic, size, fps):
    scene, ours = getattr(scenes, entry(topic).class_name), []
    film = scene.film()
    with configured(VideoOptions(size, Fraction(fps))) as setup:
        stage = recording(Stage(scene, transparent=False, settle=setup.settle), ours)
        pieces = list(cut(film, fps, range(film.beats)))
        projector = Projector(stage, film)
        for piece in reversed(pieces):
            projector.play(piece.takes)
        expected = manims_frames(scene)
    for piece in pieces:
        assert ours[-piece.frames :] == expected[: piece.frames]
        del ours[-piece.frames :], expected[: piece.frames]
    assert ours == expected == []


@pytest.mark.parametrize("topic", ["tangent-gap", "sphere-charts"])  # one flat, and one in space
def test_a_topics_pieces_in_any_order_have_manims_own_frames(topic):
    check_pieces(topic, (640, 360), 3)


@pytest.mark.slow
@pytest.mark.parametrize("topic", TOPICS)
def test_so_do_every_topics(topic):
    check_pieces(topic, (640, 360), 5)


@pytest.mark.slow
def test_so_do_pieces_that_cut_through_shots_at_full_size():
    check_pieces("chart-bending", (1920, 1080), 30)
