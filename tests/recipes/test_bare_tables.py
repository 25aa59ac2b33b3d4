"""Tables for which a video has points, and no cells or balls."""

import pytest

from tests.support.painted import film_of


@pytest.mark.parametrize("topic", ["centroids", "voronoi"])
@pytest.mark.parametrize(
    "points",
    [
        [(0.2, 0.3, 0.5)],
        [(0.5, 0.5, 0), (0, 0.3, 0.7), (0.6, 0, 0.4), (1, 0, 0), (0.1, 0.9, 0)],
        [(0.1, 0.2, 0.3, 0.4), (0.7, 0.1, 0.1, 0.1), (0.1, 0.6, 0.2, 0.1)],
    ],
)
def test_every_beat_shows_the_points(topic, points):
    film = film_of(topic, {"family": "categorical", "points": points})
    for start, end in film.beat_times():
        index, progress = film.moment(0.3 * start + 0.7 * end)
        state = film.shots[index].state(progress)
        chart = film.panels(state, film.diagram(state))["chart"]
        assert any(name.startswith("points") for name in chart.panel.marks)
