"""An image with a window that slides over it, and the image that results."""

import manim as m
import numpy as np


def landscape():
    """Hills under a sun, with some grain, in place of a photograph."""
    y, x = np.mgrid[0:1:480j, 0:1:640j]
    pixels = np.stack([90 + 120 * y, 150 + 70 * y, 235 - 20 * y], axis=-1)
    pixels[np.hypot(4 * (x - 0.75), 3 * (y - 0.25)) < 0.3] = 255, 230, 120
    for rank, colour in enumerate([(90, 130, 110), (60, 110, 70), (35, 80, 45)]):
        pixels[y > 0.5 + 0.15 * rank + 0.07 * np.sin((7 + 3 * rank) * x + rank)] = colour
    return np.clip(pixels + np.random.default_rng(0).normal(0, 3, pixels.shape), 0, 255).astype(np.uint8)


class Convolution(m.Scene):
    def construct(self):
        pixels = landscape()
        slope = np.hypot(*np.gradient(pixels.mean(axis=-1)))
        photo = m.ImageMobject(pixels).set(height=4)
        edges = m.ImageMobject(np.clip(8 * slope, 0, 255).astype(np.uint8)).set(height=4).shift(3.6 * m.RIGHT)
        title = m.Text("A filter finds edges", font_size=40).to_edge(m.UP)
        self.play(m.Write(title), m.FadeIn(photo))
        self.wait(1.5)
        self.play(photo.animate.shift(3.6 * m.LEFT))

        window = m.VGroup(*(m.Square(0.25, color=m.YELLOW) for _ in range(9))).arrange_in_grid(3, 3, buff=0)
        self.play(m.Create(window.align_to(photo, m.UL)))
        for side in (m.RIGHT, m.LEFT, m.RIGHT):
            self.play(window.animate.align_to(photo, side), run_time=1.5, rate_func=m.linear)
            self.play(window.animate.shift(m.DOWN), run_time=0.5)
        self.play(m.GrowArrow(m.Arrow(photo.get_right(), edges.get_left())), m.FadeIn(edges))
        self.wait()
        for image, words in ((photo, "The input"), (edges, "The size of its gradient")):
            self.play(m.FadeIn(m.Text(words, font_size=28).next_to(image, m.DOWN), shift=0.2 * m.UP))
        self.play(m.Circumscribe(edges))
        self.wait(2)
