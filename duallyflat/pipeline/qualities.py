"""Frame sizes and rates, by the letters that Manim uses."""

from typing import NamedTuple


class Quality(NamedTuple):
    width: int
    height: int
    fps: int


QUALITIES = {
    "l": Quality(854, 480, 15),
    "m": Quality(1280, 720, 30),
    "h": Quality(1920, 1080, 60),
    "p": Quality(2560, 1440, 60),
    "k": Quality(3840, 2160, 60),
}
