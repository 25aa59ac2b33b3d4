"""Brings speech to one loudness, as ITU-R BS.1770 measures it."""

import numpy as np
from pyloudnorm import Meter
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from duallyflat.pipeline.media.audio import RATE, Sound

LOUDNESS, PEAK = -20, -1.5  # LUFS, and dB below full scale


def levelled(sound: Sound) -> Sound:
    """For one channel. Any peaks that would then clip are turned down."""
    samples = sound.samples.ravel() / 32768
    # The meter needs 0.4 s, and takes no account of silence.
    loudness = Meter(RATE).integrated_loudness(np.pad(samples, (0, RATE // 2)))
    if not np.isfinite(loudness):
        return sound
    samples *= 10 ** ((LOUDNESS - loudness) / 20)
    ceiling, window = 10 ** (PEAK / 20), RATE // 100 + 1
    allowed = ceiling / np.maximum(np.abs(samples), ceiling)
    samples *= uniform_filter1d(minimum_filter1d(allowed, window), window)
    return Sound(np.round(32768 * samples).astype(np.int16)[:, None])
