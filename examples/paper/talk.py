"""The paper's own scene: plain Manim, with numbers from duallyflat."""

from manim import Axes, Create, Scene, ValueTracker, always_redraw
from palette import BLUE

from duallyflat.geometry import Gaussian


class Teaser(Scene):
    def construct(self):
        axes, time, family = Axes([-4, 4], [0, 0.9]), ValueTracker(0), Gaussian()

        def bell():
            point = family.geodesic((-1, 1), (2, 0.5), time.get_value(), kind="fisher-rao")
            return axes.plot(lambda x: family.density(point, x), color=BLUE)

        self.play(Create(axes))
        self.add(always_redraw(bell))
        self.play(time.animate.set_value(1), run_time=2)
        self.wait()
