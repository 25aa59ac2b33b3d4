"""The only module that touches Manim's renderer: it hands a scene's frames to a function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from manim import CairoRenderer, Scene, tempconfig
from numpy.typing import NDArray

from duallyflat.pipeline.qualities import Quality

Pixels = NDArray[np.uint8]
Sink = Callable[[Pixels, int], None]  # RGBA pixels, valid during the call, and how many frames they last
S = TypeVar("S", bound=Scene)


class _Renderer(CairoRenderer):
    def __init__(self, sink: Sink) -> None:
        super().__init__()
        self._sink = sink

    def render(self, scene: Scene, time: float, moving_mobjects: Any = None) -> None:
        self.update_frame(scene, moving_mobjects)
        self.add_frame(self.camera.pixel_array)  # the sink is done with it before the next, so no copy

    def add_frame(self, frame: Any, num_frames: int = 1) -> None:
        self.time += num_frames / self.camera.frame_rate
        self._sink(frame, num_frames)


@contextmanager
def staged(scene_class: type[S], quality: Quality, sink: Sink) -> Iterator[S]:
    """A scene that writes no file of its own and ignores any manim.cfg."""
    settings = {
        "pixel_width": quality.width,
        "pixel_height": quality.height,
        "frame_rate": quality.fps,
        "frame_height": 8.0,
        "frame_width": 8.0 * quality.width / quality.height,
        "background_opacity": 1.0,
        "dry_run": True,
        "renderer": "cairo",
        "from_animation_number": 0,
        "upto_animation_number": -1,
        "progress_bar": "none",
        "verbosity": "ERROR",
        **dict.fromkeys(
            ("preview", "live_preview", "enable_gui", "show_in_file_browser", "log_to_file"), False
        ),
    }
    with tempconfig(settings):
        yield scene_class(renderer=_Renderer(sink))
