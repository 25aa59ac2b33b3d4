"""A small lecture whose every beat ends on a colour of its own."""

import json

from tests.support.lectures import AWKWARD, tone, write_sound
from tests.support.projects import build, write

HOSTILE = AWKWARD + " </script><!-- ]]> é"
# Not pure colours, which come out the same under the wrong matrix by clipping.
CARD, RED, GREEN, BLUE, YELLOW = (16, 19, 24), (200, 40, 40), (40, 200, 40), (40, 40, 200), (200, 200, 40)
TALK = """
    from manim import *

    def wall(colour):
        return Square(20, stroke_width=0).set_fill(colour, 1)

    class Colours(Scene):
        def construct(self):
            self.add(square := wall("#C82828"))
            self.wait(0.5)
            self.next_section()
            self.play(square.animate.set_fill("#28C828"), run_time=1, rate_func=linear)
            self.wait(0.1)
            self.next_section()
            square.set_fill("#2828C8")
            self.add(*(Circle(n / 3, color=ORANGE, stroke_width=12).shift(4 * RIGHT) for n in range(1, 8)))
            self.wait(0.5)

    class Chime(Scene):
        def construct(self):
            self.add(wall("#C8C828"))
            self.add_sound("tone.wav")
            self.wait(0.5)

    class Bar(Scene):
        def construct(self):
            quarter = config.frame_width / 4
            self.add(bar := Rectangle(height=9, width=1, stroke_width=0).set_fill(WHITE, 1).set_x(-quarter))
            self.play(bar.animate.set_x(quarter), run_time=2, rate_func=linear)
            self.wait(30)
            self.play(bar.animate.set_x(-quarter), run_time=2, rate_func=linear)
            self.wait(0.2)
"""
WORDS = rf"""
    [colours]
    title = {json.dumps(HOSTILE)}
    1.caption = {json.dumps(HOSTILE)}
    1.speech = {json.dumps(f"Say {HOSTILE}")}
    2.caption = 'Now $\theta_1$ turns green'
"""
HELD = """
    [assets.bar]
    scene = "talk.py:Bar"

    [lectures.held]
    chapters = ["bar"]
"""


def built_lecture(folder, formats):
    """The folder of its files. An mp4 is of another lecture, with long holds."""
    decks = [kind for kind in formats if kind != "mp4"]
    manifest = f"""
    [defaults]
    size = "96x54"
    fps = 10

    [assets.colours]
    scene = "talk.py:Colours"

    [assets.chime]
    scene = "talk.py:Chime"

    [lectures.week]
    title = {json.dumps(HOSTILE)}
    chapters = ["colours", "chime"]
    script = "words.toml"
    formats = {json.dumps(decks)}
    """
    files = {"talk.py": TALK, "words.toml": WORDS}
    write(files | {"duallyflat.toml": manifest + HELD * ("mp4" in formats)}, folder)
    write_sound(folder / "tone.wav", tone(0.4))
    build(str(folder / "duallyflat.toml"), "--only", "week", *["--only", "held.mp4"] * ("mp4" in formats))
    return folder / "assets"
