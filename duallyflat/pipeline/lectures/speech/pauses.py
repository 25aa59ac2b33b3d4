"""Finds the sentences of a recording by the pauses between them."""

from collections.abc import Sequence

import numpy as np

from duallyflat.pipeline.lectures.speech.loudness import LOUDNESS
from duallyflat.pipeline.media.audio import RATE, Sound

_STEP = 0.02  # seconds
_QUIET = LOUDNESS - 22  # dB below full scale
_SHORTEST_PAUSE, _BREATH = 0.25, 0.1  # seconds; a sentence keeps that much of the pause before it
_SLOWEST = 3  # letters a second; anything slower has more words than the script


def split(sound: Sound, sentences: Sequence[str]) -> list[Sound] | None:
    """A levelled sound, cut in its longest pauses, if each piece is then about as long as its sentence."""
    size = round(_STEP * RATE)
    windows = sound.samples[: len(sound.samples) // size * size].reshape(-1, size)
    loud = _STEP * np.flatnonzero(windows.std(axis=1, dtype=np.float32) > 32768 * 10 ** (_QUIET / 20))
    gaps = np.diff(loud)
    if not 1 < len(sentences) <= 1 + np.count_nonzero(gaps > _SHORTEST_PAUSE):
        return None
    breaks = np.sort(np.argsort(-gaps, kind="stable")[: len(sentences) - 1])
    lengths = loud[[*breaks, -1]] - loud[[0, *(breaks + 1)]]
    letters = np.array([len(sentence) for sentence in sentences])
    expected = lengths.sum() * letters / letters.sum()
    if letters.sum() < _SLOWEST * lengths.sum() or not np.allclose(lengths, expected, rtol=0.25, atol=0.5):
        return None
    cuts = np.round(RATE * (loud[breaks + 1] - _BREATH)).astype(int)
    return [Sound(piece) for piece in np.split(sound.samples, cuts)]
