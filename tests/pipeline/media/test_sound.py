"""A track that is encoded in pieces: it is the sound that went in, whichever pieces were in the cache."""

import shutil

import av
import numpy as np
import pytest

from duallyflat.pipeline.media import aac, audio
from duallyflat.pipeline.media.audio import RATE, Sound, Track


def tone(pitch, seconds):
    times = np.arange(round(seconds * RATE)) / RATE
    return 12000 * np.sin(2 * np.pi * pitch * times) * np.sin(np.pi * times / seconds) ** 0.5


def written(path, samples, channels=1):
    stacked = np.repeat(samples.astype(np.int16)[:, None], channels, axis=1)
    with av.open(str(path), "w") as movie:
        Track(movie, map(Sound, np.array_split(stacked, 7)), "aac").close()
    return path.read_bytes()


@pytest.mark.parametrize(("layout", "longest"), [("mono", 8192), ("stereo", 4)])
def test_pieces_join_with_no_click_or_drift(tmp_path, monkeypatch, layout, longest):
    monkeypatch.setattr(aac, "_LONGEST", longest)
    gaps = [4000, 500, 6100, 7168, 8200, 9300, 30000]
    wanted = np.concatenate(
        [*(part for gap in gaps for part in (np.zeros(gap), tone(440, 0.2))), tone(700, 0.2)]
    )
    written(tmp_path / "a.mp4", wanted, 1 + (layout == "stereo"))
    heard = audio.read(tmp_path / "a.mp4", layout).samples[:, 0]
    # A shift of one sample would be an error of 690.
    assert np.abs(heard[: len(wanted)] - wanted).max() < 600
    with av.open(str(tmp_path / "a.mp4")) as movie:
        assert movie.duration / av.time_base == pytest.approx(len(wanted) / RATE, abs=0.001)


def test_only_a_new_sound_is_encoded_and_the_bytes_are_as_if_all_were(tmp_path, cache):
    def sentences(first):
        return np.concatenate([np.pad(each, (0, 40 * 1024 - len(each))) for each in (first, tone(300, 0.3))])

    written(tmp_path / "a.mp4", sentences(tone(440, 0.2)))
    before = len([*cache.rglob("*.aac")])
    warm = written(tmp_path / "a.mp4", sentences(tone(500, 0.2)))
    assert len([*cache.rglob("*.aac")]) == before + 1
    shutil.rmtree(cache)
    assert written(tmp_path / "a.mp4", sentences(tone(500, 0.2))) == warm
