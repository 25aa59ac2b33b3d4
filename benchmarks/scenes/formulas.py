"""A derivation on the board: a dozen formulas, and axes with numbers."""

import manim as m
import numpy as np


class Likelihood(m.Scene):
    def construct(self):
        title = m.Tex("Maximum likelihood for a coin").to_edge(m.UP)
        model = m.MathTex(r"p(x \mid \theta)", "=", r"\theta^x", r"(1 - \theta)^{1 - x}")
        self.play(m.Write(title))
        self.play(m.FadeIn(model, shift=m.UP))
        self.wait()

        steps = [
            m.MathTex(r"L(\theta)", "=", r"\prod_{i=1}^n", r"\theta^{x_i}", r"(1 - \theta)^{1 - x_i}"),
            m.MathTex(r"L(\theta)", "=", r"\theta^k", r"(1 - \theta)^{n - k}"),
            m.MathTex(r"\ell(\theta)", "=", "k", r"\log\theta", "+", "(n - k)", r"\log(1 - \theta)"),
            m.MathTex(r"\ell'(\theta)", "=", r"\frac{k}{\theta}", "-", r"\frac{n - k}{1 - \theta}"),
            m.MathTex(r"\hat\theta", "=", r"\frac{k}{n}"),
        ]
        shown = model
        for step in steps:
            self.play(m.TransformMatchingTex(shown, step))
            self.wait(0.7)
            shown = step
        box = m.SurroundingRectangle(shown, color=m.YELLOW, buff=0.2)
        self.play(m.Create(box))
        self.play(m.VGroup(shown, box).animate.to_edge(m.RIGHT, buff=1).shift(m.UP))

        axes = m.Axes((0, 1, 0.25), (0, 3, 1), 7, 4.5, axis_config={"include_numbers": True}, tips=False)
        axes.to_corner(m.DL, buff=0.8)
        labels = axes.get_axis_labels(m.MathTex(r"\theta"), m.MathTex(r"L(\theta) / Z"))
        curve = axes.plot(lambda t: 1320 * t**7 * (1 - t) ** 3, (0, 1), color=m.BLUE)
        peak = axes.c2p(0.7, 1320 * 0.7**7 * 0.3**3)
        data = m.Tex(r"$k = 7$ heads\\in $n = 10$ tosses", font_size=36).next_to(box, m.DOWN, buff=0.5)
        self.play(m.Create(axes), m.Write(labels), m.FadeIn(data), run_time=1.5)
        self.play(m.Create(curve), run_time=1.5)
        mark = m.MathTex(r"\hat\theta = 0.7", font_size=36).next_to(peak, np.array([1.0, 0.3, 0]))
        self.play(m.Create(axes.get_vertical_line(peak)), m.FadeIn(m.Dot(peak)), m.Write(mark))
        fisher = m.MathTex(r"I(\theta) = \frac{1}{\theta(1 - \theta)}", font_size=40)
        self.play(m.Write(fisher.next_to(data, m.DOWN, buff=0.6)))
        self.wait(2)
