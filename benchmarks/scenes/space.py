"""A surface in space, a path down it, and a camera that moves around them."""

import manim as m
import numpy as np


def loss(x, y):
    return 0.3 * x**2 + 0.12 * y**2 + 0.25 * np.sin(2 * x) + 0.3


class Descent(m.ThreeDScene):
    def construct(self):
        axes = m.ThreeDAxes((-3, 3), (-3, 3), (0, 4), 7, 7, 3.5)
        surface = m.Surface(
            lambda x, y: axes.c2p(x, y, loss(x, y)), (-2.5, 2.5), (-2.5, 2.5), resolution=16, fill_opacity=0.7
        )
        title = m.Text("Gradient descent", font_size=36).to_corner(m.UL)
        self.set_camera_orientation(phi=65 * m.DEGREES, theta=-50 * m.DEGREES, zoom=0.85)
        self.add_fixed_in_frame_mobjects(title)
        self.play(m.Create(axes), m.FadeIn(title))
        self.play(m.Create(surface), run_time=2)
        self.wait()

        steps = [np.array([2.2, -2.3])]
        for _ in range(25):
            x, y = steps[-1]
            steps.append(steps[-1] - 0.4 * np.array([0.6 * x + 0.5 * np.cos(2 * x), 0.24 * y]))
        path = m.VMobject(color=m.YELLOW).set_points_smoothly([axes.c2p(*at, loss(*at)) for at in steps])
        ball = m.Dot3D(path.get_start(), 0.1, color=m.RED)
        self.play(m.FadeIn(ball))
        self.play(m.MoveAlongPath(ball, path), m.Create(path), run_time=3)
        self.wait()
        self.begin_ambient_camera_rotation(rate=0.3)
        self.wait(3)
        self.stop_ambient_camera_rotation()
        self.move_camera(phi=20 * m.DEGREES, run_time=2)
        self.wait(2)
