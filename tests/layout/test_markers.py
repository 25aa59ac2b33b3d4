"""A marker is the same in print, in video and to the labels."""

import numpy as np
import pytest
from manim import Camera
from matplotlib.backends.backend_agg import FigureCanvasAgg

from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.marks import Point
from duallyflat.diagrams.core.themes import THEMES
from duallyflat.figures.painter import paint
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.drawing import shapes_of
from duallyflat.layout.markers import MARKERS
from duallyflat.layout.obstacles import Obstacles
from duallyflat.layout.shapes import Layer, Viewport
from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.canvas import Canvas
from duallyflat.scenes.engine.page import WIDE

LIMITS = (-1, 1)


def measured(pixels, centre, diameter):
    """The area and the bounding corners of the ink around `centre`, in diameters, with y upward."""
    left, bottom = np.subtract(centre, 2 * diameter).astype(int)
    ink = (255 - pixels[::-1][bottom:, left:][: int(4 * diameter), : int(4 * diameter), 0]) / (255 - 0x1A)
    inked = np.argwhere(ink.T > 0.3) + np.array([left, bottom]) - centre
    return ink.sum() / diameter**2, np.array([inked.min(axis=0), inked.max(axis=0) + 1]) / diameter


def in_print(point):
    axis = Axis(LIMITS, shown=False)
    panel = Panel("", axis, axis, {"point": point}, aspect=4)
    figure = paint(Diagram({"panel": panel}), FigureOptions(width="5cm"))
    figure.set_dpi(800)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return measured(np.asarray(canvas.buffer_rgba()), figure.axes[0].transData.transform((0, 0)), 50)


def layers_of(point):
    return [Layer("point", shape) for shape in shapes_of(point, Viewport(LIMITS, LIMITS, WIDE), VIDEO)]


def in_video(point):
    camera = Camera(pixel_width=1920, pixel_height=1080, background_color="#FFFFFF")
    canvas = Canvas(THEMES["light"], WIDE, camera.frame_width, camera.frame_height, opaque=True)
    canvas.show_layers(layers_of(point))
    camera.capture_mobjects([canvas])
    return measured(camera.pixel_array, WIDE.centre, 22)


@pytest.mark.parametrize("form", [{}, {"small": True}, {"hollow": True}], ids=str)
@pytest.mark.parametrize("shape", MARKERS)
def test_a_marker_is_the_same_in_print_in_video_and_to_labels(shape, form):
    point = Point((0, 0), shape, **form)
    (area, corners), (video_area, video_corners) = in_print(point), in_video(point)
    assert video_area == pytest.approx(area, rel=0.04)
    assert video_corners == pytest.approx(corners, abs=0.08)

    obstacles = Obstacles(layers_of(point), WIDE, 1)
    inside, outside = (WIDE.centre + scale * 22 * corners for scale in (0.85, 1.3))
    assert obstacles.under(inside, inside)[0].tolist() == [1, 1]
    assert obstacles.under(outside, outside)[0].tolist() == [0, 0]


def test_the_solid_markers_are_about_equally_heavy():
    areas = [in_print(Point((0, 0), shape))[0] for shape in ("circle", "square", "triangle")]
    assert areas == pytest.approx(np.pi / 4 * np.array([1, 1, 0.9]), rel=0.02)
