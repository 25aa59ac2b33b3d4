"""A picture that is redrawn at every frame from two trackers, with numbers that follow it."""

import manim as m
import numpy as np


class Tails(m.Scene):
    def construct(self):
        axes = m.Axes((-5, 5, 1), (0, 0.8, 0.2), 11, 4.5, tips=False).shift(0.8 * m.DOWN)
        mean, width = m.ValueTracker(0), m.ValueTracker(1)

        def density(x):
            z = (x - mean.get_value()) / width.get_value()
            return np.exp(-z * z / 2) / (width.get_value() * np.sqrt(2 * np.pi))

        def tail():
            x = np.linspace(1, 5, 200)
            return np.trapezoid(density(x), x)

        def readout(label, value, row):
            name = m.MathTex(label).to_corner(m.UL).shift(0.7 * row * m.DOWN)
            return name, m.always_redraw(lambda: m.DecimalNumber(value(), 2).next_to(name))

        bell = m.always_redraw(lambda: axes.plot(density, color=m.BLUE))
        area = m.always_redraw(lambda: axes.get_area(bell, (1, 5), color=m.YELLOW, opacity=0.4))
        peak = m.always_redraw(lambda: m.Dot(axes.c2p(mean.get_value(), density(mean.get_value()))))
        stem = m.always_redraw(lambda: axes.get_vertical_line(peak.get_center()))
        readouts = [*readout(r"\mu =", mean.get_value, 0), *readout(r"\sigma =", width.get_value, 1)]
        chance = m.DecimalNumber(tail(), 3, color=m.YELLOW).to_corner(m.UR)
        question = m.MathTex("P(X > 1) =", color=m.YELLOW).next_to(chance, m.LEFT)

        self.play(m.Create(axes))
        self.play(m.Create(bell), *map(m.FadeIn, readouts))
        self.play(m.FadeIn(area, peak, stem, question, chance))
        chance.add_updater(lambda number: number.set_value(tail()))
        self.play(mean.animate.set_value(2), run_time=3)
        self.wait()
        self.play(width.animate.set_value(0.55), run_time=2.5)
        self.play(mean.animate.set_value(-1), width.animate.set_value(1.8), run_time=3.5)
        self.wait()
        self.play(mean.animate.set_value(0), width.animate.set_value(1), run_time=2)
        self.wait()
