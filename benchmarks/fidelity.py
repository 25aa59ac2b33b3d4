"""Plays a scene once more, losslessly, to judge two movies of it."""

import json
import runpy
import sys
from pathlib import Path

import av
import numpy as np

from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured
from duallyflat.pipeline.manim_backend.shortcuts import take_shortcuts
from duallyflat.pipeline.media.conversion import Picture
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions

EVERY = 13  # PSNR is taken over every thirteenth frame


def squared_error(decoded: av.VideoFrame, exact: av.VideoFrame) -> float:
    errors = np.subtract(decoded.to_ndarray(), exact.to_ndarray(), dtype=np.float32).ravel()
    return float(errors @ errors) / errors.size


def main(file: str, name: str, letter: str, our_movie: str, their_movie: str) -> None:
    take_shortcuts()
    quality, scene = QUALITIES[letter], runpy.run_path(file)[name]
    movies = [av.open(movie) for movie in (our_movie, their_movie)]
    for movie in movies:
        movie.streams.video[0].thread_type = "AUTO"
    decoded = zip(*(movie.decode(video=0) for movie in movies), strict=True)
    errors, seen = [], 0

    def judge(pixels, count, changed):
        nonlocal seen
        for number in range(seen, stage.frames + count):
            ours, theirs = next(decoded)
            if number >= stage.frames and number % EVERY == 0:
                # Each against the lossless frame in its own colours: Manim converts by FFmpeg's defaults.
                as_ours = Picture("yuv420p", quality).updated(pixels, None)
                as_manim = av.VideoFrame.from_ndarray(pixels, format="rgba").reformat(format="yuv420p")
                errors.append((squared_error(ours, as_ours), squared_error(theirs, as_manim)))
        seen = stage.frames + count

    with configured(VideoOptions(quality[:2], quality.fps)) as setup:
        stage = Stage(scene, transparent=False, settle=setup.settle)
        stage.sink = judge
        stage.wants = lambda first, count: count if count > 1 or first % EVERY == 0 else 0
        stage.run()
    assert seen + sum(1 for _ in decoded) == stage.frames, "the movies are not as long as the scene"
    psnr = 10 * np.log10(255**2 / np.mean(errors, axis=0))
    Path("fidelity.json").write_text(json.dumps([*psnr]))


if __name__ == "__main__":
    main(*sys.argv[1:])
