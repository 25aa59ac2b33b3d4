"""A small lecture, and ways to read its files back."""

import re
import wave
from pathlib import Path

import av
import numpy as np

VOICE = "en_US-ljspeech-medium"
AWKWARD = """<b>"A" & 'B'</b> cost $5 and $6, 100% --> {x} \\n &amp;"""
TALK = '''
    from manim import *

    class ThreeColours(Scene):
        """Red, green and blue.

        For the author alone.
        """

        def construct(self):
            print("played", file=open("log", "a"))
            square = Square(20, stroke_width=0).set_fill("#FF0000", 1)
            self.add(square)
            self.next_section("First red")
            self.wait(1)
            self.next_section()
            self.play(square.animate.set_fill("#00FF00"), run_time=2)
            self.next_section("Last blue")
            square.set_fill("#0000FF")
            self.wait(1.5)
'''
MANIFEST = """
    [defaults]
    size = "96x54"
    fps = 4

    [assets.colours]
    scene = "talk.py:ThreeColours"

    [assets.gap]
    topic = "tangent-gap"
    formats = ["json"]
    params = { probe = 2.5 }

    [lectures.week]
    title = "Week one"
    chapters = ["colours", "gap"]
"""


def write_sound(path, samples, rate=48000):
    Path(path).parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.ndim, 2, rate, 0, "NONE", ""))
        file.writeframes((32767 * samples).astype(np.int16).tobytes())


def tone(seconds, volume=0.5, rate=48000):
    return volume * np.sin(2 * np.pi * 997 * np.arange(round(seconds * rate)) / rate)


def sound_of(path):
    """The first channel, on the movie's own clock."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    assert frames[0].time == 0
    return np.hstack([frame.to_ndarray()[0] for frame in frames])


def onsets(sound):
    loud = np.flatnonzero(np.abs(sound) > 0.05)
    return loud[np.diff(loud, prepend=-1e9) > 4800] / 48000


def colours_of(path):
    """The colour at the top left of each frame."""
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24")[2, 2] for frame in container.decode(video=0)], int)


def cues_of(path):
    """Start, end and text, as FFmpeg reads them."""
    with av.open(str(path)) as container:
        stream = container.streams.subtitles[0]
        return [
            (
                float(packet.pts * stream.time_base),
                float((packet.pts + packet.duration) * stream.time_base),
                re.sub(r"\\(\{)\{\}", r"\1", text.ass.decode().split(",", 8)[8].replace("\\N", "\n")).replace(
                    "\u2060", ""
                ),
            )
            for packet in container.demux(stream)
            for text in packet.decode()
            if packet.size > 2  # an MP4 fills the gaps with empty cues
        ]
