"""The quick ways of painting and encoding give the frames that the slow ones do."""

import zlib
from fractions import Fraction

import av
import numpy as np
import pytest

from duallyflat import scenes
from duallyflat.diagrams.core.catalog import entry
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured, keep_files_in
from duallyflat.pipeline.media import encoders, mux
from duallyflat.pipeline.media.tiles import SIDE, areas
from duallyflat.pipeline.spec.video_options import Quality, VideoOptions
from duallyflat.pipeline.writers.segments import cut
from tests.support import plain_scenes
from tests.support.cases import PLAIN, each
from tests.support.lectures import tone, write_sound

PLAIN_SCENES = [found for found in vars(plain_scenes).values() if isinstance(found, type)]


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
    picture = np.zeros_like(stage.scene.camera.pixel_array)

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
    with configured(VideoOptions(size, Fraction(10))):
        recording(Stage(scene, transparent=False), ours).run()
        assert ours == manims_frames(scene)
    assert len(set(ours)) > 8


def check_pieces(topic, size, fps):
    scene, ours = getattr(scenes, entry(topic).class_name), []
    film = scene.film()
    with configured(VideoOptions(size, Fraction(fps))):
        stage = recording(Stage(scene, transparent=False, sealed=True), ours)
        pieces = list(cut(film, fps, range(film.beats)))
        for piece in reversed(pieces):
            stage.scene.play_takes(film, piece.takes)
        expected = manims_frames(scene)
    for piece in pieces:
        assert ours[-piece.frames :] == expected[: piece.frames]
        del ours[-piece.frames :], expected[: piece.frames]
    assert ours == expected == []


@each(PLAIN[::5], slow=[case for case in PLAIN if case not in PLAIN[::5]])
def test_a_topics_pieces_in_any_order_have_manims_own_frames(topic, params):
    check_pieces(topic, (640, 360), 5)


@pytest.mark.slow
def test_so_do_pieces_that_cut_through_shots_at_full_size():
    check_pieces("chart-bending", (1920, 1080), 30)


@pytest.mark.parametrize("seed", range(5))
def test_areas_cover_each_changed_tile_once(seed):
    tiles = np.random.default_rng(seed).random((7, 9)) < 0.2 * (seed + 1)
    covered = np.zeros((7 * SIDE, 9 * SIDE), int)
    for area in areas(tiles):
        covered[area] += 1
    assert np.array_equal(covered, np.kron(tiles, np.ones((SIDE, SIDE))))


def test_converting_parts_equals_converting_the_whole():
    rng, quality = np.random.default_rng(0), Quality(342, 198, Fraction(15))
    pixels, picture = np.zeros((198, 342, 4), np.uint8), encoders.Picture("yuv420p", quality)
    picture.updated(pixels, None)
    for _ in range(10):
        changed = rng.random((4, 6)) < 0.4
        for area in areas(changed):
            pixels[area] = rng.integers(0, 256, pixels[area].shape)
        whole = encoders.Picture("yuv420p", quality).updated(pixels, None)
        assert np.array_equal(picture.updated(pixels, changed).to_ndarray(), whole.to_ndarray())


@pytest.mark.parametrize("alone", [False, True])
def test_holds_of_any_length_decode_play_on_and_can_be_entered_anywhere(alone, tmp_path):
    counts = [1, 16, 17, 1, 1, 33, 170, 1, 2, 700, 15, 1, 49]
    quality, levels = Quality(96, 64, Fraction(60)), np.repeat(np.arange(len(counts)), counts)
    with encoders.segment(tmp_path / "part.mp4", quality, alone=alone) as append:
        for level, count in enumerate(counts):
            pixels = np.zeros((64, 96, 4), np.uint8)
            pixels[:, : 6 * level] = 255
            append(pixels, count, None)
    mux.join([mux.Cut(tmp_path / "part.mp4")] * 2, tmp_path / "movie.mp4", quality.fps)

    def level_of(frame):
        assert not frame.is_corrupt
        return (frame.to_ndarray(format="gray")[20] > 128).sum() / 6

    with av.open(str(tmp_path / "movie.mp4")) as container:
        stream = container.streams.video[0]
        stream.codec_context.options = {"err_detect": "explode+bitstream+crccheck"}
        frames = list(container.decode(stream))
        assert [level_of(frame) for frame in frames] == [*levels, *levels]
        assert [frame.pts * stream.time_base * 60 for frame in frames] == list(range(2 * len(levels)))
        assert np.diff([n for n, frame in enumerate(frames) if frame.key_frame]).max() <= 240
        container.seek(frames[900].pts, stream=stream)
        assert level_of(next(f for f in container.decode(stream) if f.pts == frames[900].pts)) == levels[900]
