"""A small lecture whose every beat ends on a colour of its own."""

import json

import numpy as np
import pytest

from duallyflat.pipeline.spec.phrases import PHRASES
from tests.support.browser import pixels_of
from tests.support.lectures import AWKWARD, tone, write_sound
from tests.support.projects import build, write

HOSTILE = AWKWARD + " </script><!-- ]]> é"
# Not pure colours, which come out the same under the wrong matrix by clipping.
CARD, RED, GREEN, BLUE, YELLOW = (16, 19, 24), (200, 40, 40), (40, 200, 40), (40, 40, 200), (200, 200, 40)
ENDS = [CARD, RED, GREEN, BLUE, YELLOW]
PAPER = (244, 238, 220)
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

    class Faint(Scene):
        def construct(self):
            self.camera.background_color = "#F4EEDC"
            self.wait(0.2)
            self.wait(0.2)
            self.next_section()
            self.play(Create(Line(4 * LEFT, 4 * RIGHT, color=GREY)))
            self.wait(0.5)
            self.wait(0.5)
            self.next_section()
            self.add(Dot(color=RED))
            self.wait(0.2)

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

    [assets.line]
    scene = "talk.py:Faint"

    [lectures.faint]
    author = 'A & "B"'
    date = "18 janvier 2027"
    language = "fr"
    script = "phrases.toml"
    chapters = ["line"]
    formats = ["html"]
"""


def built_lecture(folder, formats):
    """The folder of its files. An mp4 brings two other lectures: one with long holds, and a faint one."""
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
    files["phrases.toml"] = "".join(f'phrases."{each}" = "<{n}>"\n' for n, each in enumerate(PHRASES))
    write(files | {"duallyflat.toml": manifest + HELD * ("mp4" in formats)}, folder)
    write_sound(folder / "tone.wav", tone(0.4))
    build(
        str(folder / "duallyflat.toml"),
        "--only",
        "week",
        *["--only", "held.mp4", "--only", "faint"] * ("mp4" in formats),
    )
    return folder / "assets"


def until(page, condition):
    """Playwright's own wait needs `eval`, which the deck forbids."""
    for _ in range(500):
        if condition():
            return
        page.wait_for_timeout(20)
    pytest.fail("waited in vain")


def corner(page):
    return page.evaluate(
        "[...document.querySelector('canvas').getContext('2d').getImageData(2, 2, 1, 1).data]"
    )


def is_near(colour, wanted):
    """Without a GPU, Chromium turns video into RGB with a weight of 2 for blue, in place of 2.11."""
    return (np.abs(np.subtract(colour[:3], wanted)) <= (4, 4, 12)).all()


def rests_on(page, number):
    page.locator("canvas[aria-busy=false]").wait_for()
    assert page.text_content("nav span") == f"{number} / {len(ENDS)}"
    until(page, lambda: is_near(corner(page), ENDS[number - 1]) and corner(page)[3] == 255)
    page.evaluate("new Promise(requestAnimationFrame)")  # so that WATCH sees it before the next key


def middle(page):
    pixels = pixels_of(page)
    return pixels[len(pixels) // 2, pixels.shape[1] // 2]
