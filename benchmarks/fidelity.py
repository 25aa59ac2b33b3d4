"""Plays a scene once more, losslessly, to judge two movies of it and to time x264 alone on its frames."""

import json
import runpy
import sys
import time
from pathlib import Path

import av
import numpy as np

from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured
from duallyflat.pipeline.media import encoders
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions

EVERY = 7  # PSNR is taken over every seventh frame


def squared_error(decoded: av.VideoFrame, exact: av.VideoFrame) -> float:
    errors = np.subtract(decoded.to_ndarray(), exact.to_ndarray(), dtype=np.float32).ravel()
    return float(errors @ errors) / errors.size


def main(file: str, name: str, letter: str, our_movie: str, their_movie: str) -> None:
    quality, scene = QUALITIES[letter], runpy.run_path(file)[name]
    x264 = av.CodecContext.create("libx264", "w")
    x264.width, x264.height, x264.pix_fmt, x264.time_base = *quality[:2], "yuv420p", 1 / quality.fps
    x264.options = encoders.options(encoders.H264, quality, not hasattr(scene, "topic_name")) | {
        "threads": "1"
    }
    picture = encoders.Picture("yuv420p", quality)
    decoded = zip(av.open(our_movie).decode(video=0), av.open(their_movie).decode(video=0), strict=True)
    errors, spent = [], []

    def judge(pixels, count, changed):
        frame = picture.updated(pixels, changed)
        for frame.pts in range(stage.frames, stage.frames + count):
            start = time.process_time()
            x264.encode(frame)
            spent.append(time.process_time() - start)
            ours, theirs = next(decoded)
            if frame.pts % EVERY == 0:
                # Each against the lossless frame in its own colours: Manim converts by FFmpeg's defaults.
                as_manim = av.VideoFrame.from_ndarray(pixels, format="rgba").reformat(format="yuv420p")
                errors.append((squared_error(ours, frame), squared_error(theirs, as_manim)))

    with configured(VideoOptions(quality[:2], quality.fps)) as setup:
        stage = Stage(scene, transparent=False, settle=setup.settle)
        stage.sink = judge
        stage.run()
    assert next(decoded, None) is None, "the movies have more frames than the scene"
    psnr = 10 * np.log10(255**2 / np.mean(errors, axis=0))
    Path("fidelity.json").write_text(json.dumps([sum(spent), *psnr]))


if __name__ == "__main__":
    main(*sys.argv[1:])
