"""The quicker forms of Manim's methods give Manim's own results."""

import manim as m
import numpy as np
import pytest

from duallyflat.pipeline.manim_backend.settings import keep_files_in
from tests.support.painted import shortcuts


def assert_same(find):
    expected = find()
    with shortcuts():
        found = find()
    assert [type(each) for each in found] == [type(each) for each in expected]
    assert [np.asarray(each).tobytes() for each in found] == [np.asarray(each).tobytes() for each in expected]


class Ends(m.VMobject):
    def get_anchors(self):
        return self.points[[0, -1]]


class Padded(m.Square):
    def get_extremum_along_dim(self, points=None, dim=0, key=0):
        return super().get_extremum_along_dim(points, dim, key) + key


def test_extents_of_whole_unfinished_empty_and_overridden_mobjects():
    def measured():
        points = np.random.default_rng(0).normal(size=(16, 3))
        curve, dot = m.VMobject().set_points(points), m.VMobject().start_new_path(points[0])
        mobjects = [curve, dot, m.VGroup(), m.VGroup(curve, dot), Ends().set_points(points), Padded()]
        mobjects += [m.VGroup(m.VGroup(), m.Arrow(), curve), m.Group(curve, m.Point(points[1]))]
        return [
            value
            for each in mobjects
            for value in (
                *map(each.get_critical_point, (m.UL, m.ORIGIN, (0.3, 0, -2))),
                each.width,
                each.height,
            )
        ]

    assert_same(measured)


def test_points_are_equal_within_the_same_tolerance():
    random, mobject = np.random.default_rng(1), m.VMobject()
    points = random.normal(size=(300, 3)) * 10.0 ** random.integers(-7, 2, (300, 1))
    pairs = [*zip(points, points + random.normal(size=(300, 3)) * (1e-6 + 1e-5 * abs(points)), strict=True)]
    pairs += [(np.full(3, a), np.full(3, b)) for a in (0.0, np.inf, np.nan) for b in (0.0, np.inf, np.nan)]
    assert 50 < sum(mobject.consider_points_equals(*pair) for pair in pairs) < 250
    assert_same(lambda: [mobject.consider_points_equals(*pair) for pair in pairs])


@pytest.mark.parametrize("tips", [True, False])
@pytest.mark.parametrize("x_range", [None, (1, 3), (-0.3, 1.77)])
def test_areas_keep_the_same_points_of_a_graph(x_range, tips):
    def area():
        axes = m.Axes((-3, 3), (-1, 1), tips=tips).rotate(0.2)
        return [axes.get_area(axes.plot(np.sin), x_range).points]

    assert_same(area)


def test_a_copy_keeps_its_links_and_shares_nothing_that_can_change(tmp_path):
    keep_files_in(tmp_path)
    words = m.Text("ab")
    words.notes = [words[0], words[0].points, [1], {"last": words[1]}]
    words.notes.append(words.notes)
    with shortcuts():
        twin = words.copy()
    first, points, numbers, last, notes = twin.notes
    assert first is twin[0] is not words[0] and last["last"] is twin[1] and notes is twin.notes
    assert points is twin[0].points and np.array_equal(points, words[0].points)
    assert not np.shares_memory(points, words[0].points)
    assert numbers == [1] and numbers is not words.notes[2]
    assert vars(twin).keys() == vars(words.copy()).keys()
