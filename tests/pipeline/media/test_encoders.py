"""Encoding only what changed gives the frames that encoding everything does."""

from fractions import Fraction

import av
import numpy as np
import pytest

from duallyflat.pipeline.media import encoders, mux
from duallyflat.pipeline.media.tiles import SIDE, Grid, areas, no_tiles, tiles_under
from duallyflat.pipeline.spec.video_options import Quality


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
        changed = rng.random(no_tiles(pixels).shape) < 0.5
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


def test_the_bytes_depend_on_the_pictures_and_not_on_what_is_said_to_have_changed(tmp_path):
    def encoded(name, told):
        pixels = np.zeros((70, 100, 4), np.uint8)
        with encoders.segment(tmp_path / name, Quality(100, 70, Fraction(60))) as append:
            for length in (1, 1, 5, 5, 5, 9, 20, 20, 21):
                pixels[:9, :length] = 255
                append(pixels, 1, told)
        return (tmp_path / name).read_bytes()

    corner = no_tiles(np.zeros((70, 100)))
    corner[0, 0] = True
    assert encoded("a.mp4", None) == encoded("b.mp4", corner) == encoded("c.mp4", corner | True)


def test_a_grid_finds_the_tiles_of_a_box_and_those_that_differ():
    before = np.zeros((2 * SIDE + 5, 3 * SIDE + 1, 4), np.uint8)
    grid, after = Grid(before), before.copy()
    box = grid.tiles(grid.bits(tiles_under(SIDE + 3, -50, 9999, SIDE + 3, 1)))
    assert box.tolist() == [[0, 1, 1, 1], [0, 1, 1, 1], [0, 0, 0, 0]]
    assert grid.bits(tiles_under(9000, 0, 9999, 9, 1)) == grid.bits(tiles_under(0, -99, 9, -50, 1)) == 0
    after[0, 0, 0] = after[SIDE - 1, -1, 3] = after[SIDE, SIDE, 1] = 1
    assert np.argwhere(grid.differences(before, after, box)).tolist() == [[0, 3], [1, 1]]
