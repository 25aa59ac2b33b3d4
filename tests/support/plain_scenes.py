"""Plain Manim scenes, each with something that a quicker painter could get wrong."""

import manim as m
import numpy as np


class Updaters(m.Scene):
    def construct(self):
        grid = m.NumberPlane(background_line_style={"stroke_opacity": 0.4})
        dot, square = m.Dot(3 * m.RIGHT, color=m.YELLOW), m.Square(fill_opacity=0.5, stroke_width=30)
        dot.add_updater(lambda dot, dt: dot.rotate(2 * dt, about_point=m.ORIGIN))
        square.add_updater(lambda square, dt: square.rotate(dt))
        spoke = m.always_redraw(lambda: m.DashedLine(m.ORIGIN, dot.get_center()))
        self.add(m.TracedPath(dot.get_center, dissipating_time=0.5), grid, square, dot, spoke)
        self.wait(1)
        self.next_section()
        dot.clear_updaters()
        square.clear_updaters()
        self.wait(1)
        self.next_section("unseen", skip_animations=True)
        self.play(dot.animate.shift(m.UP))
        self.next_section()
        self.play(m.Transform(square, m.Star(outer_radius=3, inner_radius=0.2, stroke_width=40)))


class Words(m.Scene):
    def construct(self):
        words = m.Text("Dually flat", gradient=(m.BLUE, m.RED)).set_stroke(m.WHITE, 6, background=True)
        self.play(m.Write(words), run_time=1)
        self.play(m.Indicate(words[2]), m.Create(m.Circle(9)))
        self.wait(0.3)
        self.play(m.FadeOut(words, shift=20 * m.DOWN))


class Sounding(m.Scene):
    def construct(self):
        dot = m.Dot(radius=1)
        for step in (m.RIGHT, m.UP):
            self.next_section()
            self.add_sound("beep.wav", time_offset=0.2)
            self.play(dot.animate.shift(step), run_time=0.75)


class Restless(m.Scene):
    """Changes what Manim reads afresh at each frame, in place and without saying so."""

    def construct(self):
        under, over = m.Square(3, fill_opacity=1, color=m.RED), m.Circle(2, fill_opacity=0.7, color=m.BLUE)
        under.set_sheen(0.6, m.UP)
        ragged = m.VMobject().set_points(np.random.default_rng(0).uniform(-4, 4, (14, 3)))
        group = m.Group()
        changes = iter(
            [
                lambda: under.set_z_index(1),
                lambda: under.set_sheen_direction(m.RIGHT),
                lambda: over.points.__iadd__(0.4),
                lambda: over.fill_rgbas.__imul__(0.5),
                lambda: setattr(self.camera, "background_color", m.GREEN_E),
                lambda: self.camera.background[:40].fill(200),
                lambda: self.camera.pixel_array[50:].fill(90),
                lambda: setattr(ragged, "joint_type", m.LineJointType.BEVEL),
                lambda: over.points.__setitem__(0, np.nan),
                lambda: self.renderer.add_frame(self.renderer.get_frame()[::-1].copy()),
                lambda: group.add(m.ImageMobject(self.camera.pixel_array.copy()).scale(3)),
                lambda: group.remove(*group.submobjects),
            ]
        )
        ticks = iter(range(1000))
        # Manim paints once, and then leaves alone, all that lies under the first mobject with an updater.
        clock = m.Dot(z_index=-1).add_updater(lambda _, dt: None if next(ticks) % 6 else next(changes, int)())
        self.add(clock, under, over, ragged.set_stroke(width=20), group, m.ValueTracker())
        self.wait(8)


class Images(m.Scene):
    def construct(self):
        pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 4), dtype=np.uint8)
        image, dot = m.ImageMobject(pixels).scale_to_fit_height(3), m.Dot(radius=0.5)
        self.add(image, dot)
        self.play(dot.animate.shift(m.RIGHT))
        self.play(image.animate.rotate(1).shift(6 * m.LEFT), m.FadeIn(m.PointCloudDot(radius=1)))
        self.remove(image)
        self.play(dot.animate.shift(m.UP))


class Panning(m.MovingCameraScene):
    def construct(self):
        triangle = m.Triangle(fill_opacity=0.5)
        self.add(m.NumberPlane(), triangle)
        self.play(self.camera.frame.animate.scale(0.3).shift(m.RIGHT))
        self.play(m.Rotate(triangle))
        self.wait(0.3)


class Zooming(m.ZoomedScene):
    def construct(self):
        dot = m.Dot()
        self.add(m.Square(0.3), dot)
        self.activate_zooming()
        self.play(dot.animate.shift(0.2 * m.RIGHT))


class Solid(m.ThreeDScene):
    def construct(self):
        self.set_camera_orientation(phi=1.1, theta=0.4)
        ball = m.Sphere(resolution=(6, 6), radius=2)
        self.add(ball, m.Line(4 * m.LEFT, 4 * m.RIGHT))
        self.add_fixed_in_frame_mobjects(m.Square().to_corner(m.UL))
        self.begin_ambient_camera_rotation(1)
        self.wait(0.5)
        self.play(ball.animate.shift(m.OUT).set_color(m.RED), run_time=0.5)
        self.play(self.camera.light_source.animate.shift(20 * m.UP), run_time=0.5)


class Furnished(m.ThreeDScene):
    """Axes have gradients of their own, a cone has edges of no length, and the cube has one depth."""

    def construct(self):
        self.set_camera_orientation(phi=1, theta=-0.8, zoom=0.8, frame_center=0.5 * m.UP)
        axes = m.ThreeDAxes((-1, 1), (-1, 1), (-1, 1), num_axis_pieces=3, axis_config={"stroke_width": 12})
        cone, label = m.Cone(2, 2, resolution=4, show_base=True), m.Triangle().shift(3 * m.RIGHT)
        cube = m.Cube(fill_opacity=0.6).shift(m.LEFT).set_shade_in_3d(z_index_as_group=True)
        pixels = np.random.default_rng(0).integers(0, 256, (6, 8, 4), dtype=np.uint8)
        self.add(axes, cube, m.ImageMobject(pixels).scale_to_fit_height(2).shift(3 * m.DOWN))
        self.add_fixed_orientation_mobjects(label.set_color([m.RED, m.BLUE, m.GREEN]).set_shade_in_3d())
        self.play(m.Create(cone), run_time=0.5)
        self.move_camera(phi=0.3, theta=1, added_anims=[m.Rotate(cube)], run_time=0.5)
        self.camera.should_apply_shading = False
        self.wait(0.2)


class Pictures(m.Scene):
    """Images that fade, turn edge on and leave the frame, and a dot that is in two groups."""

    def construct(self):
        pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 4), dtype=np.uint8)
        image, dot = m.ImageMobject(pixels).scale_to_fit_height(3), m.Dot(radius=1, fill_opacity=0.5)
        sharp = image.copy().shift(2 * m.RIGHT).set_resampling_algorithm(m.RESAMPLING_ALGORITHMS["nearest"])
        self.add(m.Group(dot, image, m.Group(m.Square(), dot)))
        self.play(m.FadeIn(sharp), run_time=0.4)
        self.play(m.Rotate(image, axis=m.UP, rate_func=m.linear), run_time=0.4)
        image.pixel_array[2, 3] = 255
        self.wait(0.2)
        self.play(image.animate.shift(12 * m.UL), run_time=0.5)


class Meddling(m.Scene):
    """Holds the camera's pixels, replaces one of its methods, and sets Manim's static image."""

    def construct(self):
        dot, square = m.Dot(radius=1), m.Square(fill_opacity=0.5)
        self.add(square, dot)
        self.play(dot.animate.shift(m.RIGHT), run_time=0.3)
        held = self.camera.pixel_array
        dot.add_updater(lambda dot: dot.set_y(held.mean() / 20 - 3))
        self.play(square.animate.scale(3), run_time=0.4)
        dot.add_updater(
            lambda _: self.renderer.static_image is None or self.renderer.static_image[:9].fill(99)
        )
        self.play(dot.animate.shift(m.LEFT), run_time=0.3)
        self.camera.apply_fill = lambda context, mobject: None
        self.play(dot.animate.shift(m.LEFT), run_time=0.3)


class _Negative(m.Camera):
    def capture_mobjects(self, mobjects, **options):
        super().capture_mobjects(mobjects, **options)
        self.pixel_array[..., :3] ^= 255


class OwnCamera(m.Scene):
    def __init__(self):
        super().__init__(camera_class=_Negative)

    def construct(self):
        self.add(m.Square())
        self.play(m.Create(m.Circle(2)))
        self.wait(0.2)
