"""Scenes such as a lecturer writes, with nothing of duallyflat in them."""

import manim as m
import numpy as np


class Slides(m.Scene):
    def construct(self):
        self.play(m.Write(m.Text("Gradient descent").to_edge(m.UP)))
        lines = [
            m.Text(line, font_size=36)
            for line in ("Pick a start", "Follow the slope", "Stop when it is flat")
        ]
        for line in m.VGroup(*lines).arrange(m.DOWN, aligned_edge=m.LEFT, buff=0.6).shift(3 * m.LEFT):
            self.play(m.FadeIn(line, shift=m.RIGHT))
            self.wait(1.5)
        shape = m.Square(3, color=m.BLUE, fill_opacity=0.4).shift(3.5 * m.RIGHT)
        self.play(m.Create(shape))
        self.play(m.Transform(shape, m.Circle(1.5, fill_opacity=0.4).move_to(shape)), run_time=2)
        self.wait(2)


class Graph(m.Scene):
    def construct(self):
        axes, phase = m.Axes((-4, 4), (-2, 2)), m.ValueTracker(0)
        wave = m.always_redraw(lambda: axes.plot(lambda x: np.sin(2 * x + phase.get_value()), color=m.BLUE))
        dot = m.always_redraw(lambda: m.Dot(axes.c2p(phase.get_value() / 2 - 3, np.cos(phase.get_value()))))
        self.play(m.Create(axes))
        self.add(wave, dot, m.TracedPath(dot.get_center, stroke_color=m.YELLOW))
        for target in (6, 12):
            self.play(phase.animate.set_value(target), run_time=3)
            self.wait(1.5)


class Pan(m.MovingCameraScene):
    def construct(self):
        shapes = [m.RegularPolygon(n, fill_opacity=0.5).shift((3 * n - 15) * m.RIGHT) for n in range(3, 8)]
        self.add(m.NumberPlane(), *shapes)
        for shape in shapes[::2]:
            self.play(self.camera.frame.animate.move_to(shape).set(width=7), run_time=2)
            self.wait()


class Solid(m.ThreeDScene):
    def construct(self):
        self.set_camera_orientation(phi=1.1, theta=0.5)
        self.add(m.Surface(lambda u, v: (u, v, u * v / 3), (-3, 3), (-3, 3), resolution=14))
        self.move_camera(theta=2, run_time=3)
        self.wait()
