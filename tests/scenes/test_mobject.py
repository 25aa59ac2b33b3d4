"""`plot.mobject` among a user's own mobjects."""

import subprocess
import sys
from pathlib import Path

import manim as m
import numpy as np
import pytest

from duallyflat import BadInput, Plot
from duallyflat.diagrams.core.themes import THEMES
from tests.docs.test_docs import blocks
from tests.support.painted import distance_to, last_frame, rgb, run

P, Q = (-1, 0.5), (2, 1.5)


@pytest.fixture(scope="module")
def plot():
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.point(P, "$P$", name="p")
    plot.point(Q, "$Q$", name="q", role="gap")
    plot.contours(lambda p: plot.family.kl(Q, p))
    plot.geodesic(P, Q, "e", "exponential", name="way")
    plot.graph([3, 2, 1])
    return plot


def colour_at(point, *mobjects):
    camera = m.Camera(pixel_width=640, pixel_height=360)
    camera.capture_mobjects(mobjects)
    ((x, y),) = camera.points_to_pixel_coords(m.Mobject(), np.array([point]))
    return camera.pixel_array[y, x, :3].tolist()


def test_positions_follow_the_group_and_its_copies(plot):
    group = plot.mobject()
    before = group.position(Q)
    twin = group.copy().scale(0.5).rotate(0.7).stretch(1.3, 0).next_to(m.Square(), m.RIGHT)
    assert group.position(Q) == pytest.approx(before) and twin.position(Q) != pytest.approx(before)
    for each in (group, twin):
        assert each.position(Q) == pytest.approx(each["q"][0].get_center(), abs=0.01)
        assert each.position(P) == pytest.approx(each.c2p(*P))
        # The normalised geometric mean of the two densities.
        precision = (1 / 0.5**2 + 1 / 1.5**2) / 2
        middle = each.position(((-1 / 0.5**2 + 2 / 1.5**2) / 2 / precision, precision**-0.5))
        assert distance_to(each["way"][0].points[:, :2], middle[None, :2]) < 0.003


@pytest.mark.parametrize("size", [{}, {"width": 3}, {"height": 7}, {"width": 12, "height": 3}], ids=str)
def test_it_fills_its_room_about_the_origin(plot, size):
    group = plot.mobject("natural", **size)
    assert isinstance(group, m.VGroup) and group.get_center() == pytest.approx(0)
    for side, room in (size or {"width": 8, "height": 6}).items():
        assert 0.85 * room < getattr(group, side) <= room


def test_it_takes_its_turn_among_other_mobjects(plot):
    group, wall = plot.mobject(), m.Square(20, stroke_width=0).set_fill("#0000FF", 1)
    at, gap = group.position(Q), rgb(THEMES["dark"]["gap"]).tolist()
    assert colour_at(at, wall, group) == pytest.approx(
        gap, abs=1
    )  # and over the curve, which was added later
    assert colour_at(at, group, wall) == [0, 0, 255]
    assert colour_at(at, group.set_z_index(1), wall) == pytest.approx(gap, abs=1)


def test_it_leaves_other_lines_as_they_are(plot):
    line = m.Line((6, 3.6, 0), (6.5, 3.6, 0), stroke_width=60)
    assert colour_at((5.85, 3.6, 0), plot.mobject(), line) == [0, 0, 0]


@pytest.mark.parametrize("animation", [m.Create, m.FadeIn, m.Write])
def test_an_animation_brings_it_in_whole(plot, animation):
    group = plot.mobject()
    final = group.copy()
    played = animation(group)
    played.begin()
    played.interpolate(0.5)
    played.finish()
    assert group.position(Q) == pytest.approx(final.position(Q))
    for one, other in zip(
        group.family_members_with_points(), final.family_members_with_points(), strict=True
    ):
        assert one.get_center() == pytest.approx(other.get_center(), abs=1e-6)
        assert one.get_fill_opacity() == pytest.approx(other.get_fill_opacity())


def test_a_transform_takes_each_mark_to_itself(plot):
    group, other = plot.mobject(), plot.mobject("natural").shift(m.UP)
    played = m.Transform(group, other)
    played.begin()
    played.finish()
    for name in ("p", "q.label", "way"):
        assert group[name].get_center() == pytest.approx(other[name].get_center(), abs=0.01)


def test_the_theme_suits_the_background(plot):
    with m.tempconfig({"background_color": "#FFFFF0"}):
        assert plot.mobject()["way"][0].get_color().to_hex() == THEMES["light"]["e"]
        assert plot.mobject(theme="dark")["way"][0].get_color().to_hex() == THEMES["dark"]["e"]


def test_bad_input_is_named(plot):
    edge = Plot("categorical", "natural").mobject()
    for call, reason in [
        (lambda: plot.mobject("naturel"), "did you mean 'natural'"),
        (lambda: plot.mobject(width=0), "width"),
        (lambda: plot.mobject(height="3cm"), "height"),
        (lambda: plot.mobject()["wya"], "did you mean 'way'"),
        (lambda: plot.mobject().position((0, -1)), "gaussian"),
        (lambda: plot.mobject("graph").position(P), "c2p"),
        (lambda: edge.position((1, 0, 0)), "infinitely"),
    ]:
        with pytest.raises(BadInput, match=reason):
            call()


@pytest.mark.parametrize("renderer", ["duallyflat", pytest.param("manim", marks=pytest.mark.slow)])
def test_the_documented_scene_renders(renderer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Manim cannot join its segments in a path with an apostrophe
    (code,) = [block for block in blocks("docs/videos.md", "python") if "mobject" in block]
    Path("talk.py").write_text(code)
    if renderer == "manim":
        options = ["render", "--silent", "-r", "640,360", "--fps", "4", "talk.py"]
        subprocess.run([sys.executable, "-m", "manim", *options], check=True, capture_output=True)
    else:
        assert run("video", "talk.py:Mixture", "--size", "640x360", "--fps", "4").exit_code == 0
    frame = last_frame(next(Path().glob("**/Mixture.mp4")))
    assert (frame[:, :340].max(axis=-1) > 100).sum() > 500 and frame[:, 360:].max() < 30
