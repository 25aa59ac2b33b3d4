"""A camera that moves over a plane, so that every pixel changes."""

import manim as m


class Pan(m.MovingCameraScene):
    def construct(self):
        shapes = [m.RegularPolygon(n, fill_opacity=0.5).shift((3 * n - 15) * m.RIGHT) for n in range(3, 8)]
        self.add(m.NumberPlane(), *shapes)
        self.play(m.Indicate(shapes[2]))
        for shape in shapes[::2]:
            self.play(self.camera.frame.animate.move_to(shape).set(width=7), run_time=2)
            self.wait()
