"""A matrix acts on the plane, and one vector stays on its line."""

import manim as m


class Eigenvectors(m.Scene):
    def construct(self):
        rows = [[3, 1], [0, 2]]
        plane = m.NumberPlane()
        matrix = m.IntegerMatrix(rows).to_corner(m.UL).add_background_rectangle()
        kept, turned = m.Vector([-1, 1], color=m.YELLOW), m.Vector([0.5, 1], color=m.RED)
        span = m.DashedLine([-4, 4, 0], [4, -4, 0], color=m.PINK)
        self.play(m.Create(plane), run_time=1.5)
        self.add_foreground_mobject(matrix)
        self.play(m.Write(matrix), m.GrowArrow(kept), m.GrowArrow(turned))
        self.play(m.Create(span))
        self.wait()
        self.play(
            m.ApplyMatrix(rows, plane),
            m.Transform(kept, m.Vector([-2, 2], color=m.YELLOW)),
            m.Transform(turned, m.Vector([2.5, 2], color=m.RED)),
            run_time=3,
        )
        value = m.MathTex(r"A v = 2 v", color=m.YELLOW).next_to(kept.get_end(), m.DL)
        self.play(m.Write(value))
        self.play(m.Circumscribe(value))
        self.wait()
        condition = m.MathTex(r"\det(A - \lambda I)", "=", r"(3 - \lambda)(2 - \lambda)", "= 0")
        self.play(m.FadeIn(condition.to_edge(m.DOWN).add_background_rectangle(), shift=m.UP))
        self.wait(2)
