import mpmath
import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry import sphere
from tests.support.reading import line, report


def projected(latitude, longitude, pole):
    """Where the line from a pole through a point meets z = 0."""
    up, east = np.radians([latitude, longitude])
    return np.cos(up) * np.array([np.cos(east), np.sin(east)]) / (1 - pole * np.sin(up))


def off_line(point, start, end):
    (a, b), (c, d) = np.subtract(point, start), np.subtract(end, start)
    return abs(a * d - b * c) / np.hypot(c, d)


@pytest.mark.parametrize("seed", range(8))
def test_the_radii_multiply_to_one_and_the_rays_pass_through_the_point(seed):
    rng = np.random.default_rng(seed)
    latitude, longitude = rng.uniform(-60, 60), rng.uniform(-180, 180)
    values, panels = report("sphere-charts", {"latitude": latitude, "longitude": longitude})
    assert values["radius_north"] * values["radius_south"] == pytest.approx(1, rel=1e-14)

    north, south = (np.array(panels[key]["P"]["points"][0]) for key in ("north", "south"))
    assert south == pytest.approx(north / (north @ north))
    globe = panels["globe"]
    for key, pole, drawn in (("north", 1, north), ("south", -1, south)):
        assert drawn == pytest.approx(projected(latitude, longitude, pole))
        assert values[f"radius_{key}"] == pytest.approx(np.hypot(*drawn))
        source, through, image = (globe[n]["points"][0] for n in (f"poles.{key}", "P", f"rays.{key}.image"))
        farther = image if values[f"radius_{key}"] > 1 else through
        assert line(globe[f"rays.{key}"]) == pytest.approx(np.array([source, farther]))
        assert line(globe[f"rays.{key}.radius"]) == pytest.approx(np.array([(0, 0), image]))
        assert np.hypot(*line(panels[key]["parallel"]).T) == pytest.approx(np.hypot(*drawn))
        assert off_line(image, source, through) < 1e-12


@pytest.mark.parametrize("latitude", [-90 + 1e-12, -89.999, -45, 1e-9, 30, 89.9999999])
def test_radii_keep_their_digits_near_the_poles(latitude):
    with mpmath.workdps(50):
        exact = float(mpmath.tan(mpmath.radians(45 + mpmath.mpf(latitude) / 2)))
    assert sphere.radius(latitude, 1) == pytest.approx(exact, rel=1e-15, abs=0)
    assert sphere.radius(latitude, -1) == pytest.approx(1 / exact, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("latitude", "charts"),
    [(90, ["south"]), (61, ["south"]), (60, ["north", "south"]), (-60, ["north", "south"]), (-90, ["north"])],
)
def test_every_point_is_in_a_chart_and_the_band_is_in_both(latitude, charts):
    values, panels = report("sphere-charts", {"latitude": latitude})
    assert [key for key in ("north", "south") if "P" in panels[key]] == charts
    assert (None in values.values()) == (abs(latitude) == 90)


def test_only_the_map_jumps_at_the_date_line():
    topic = load_topic("sphere-charts", {})
    before, after = (topic.diagram(30, longitude, 0).panels for longitude in (179.99, 180.01))
    steps = {key: np.hypot(*(after[key].marks["P"].at - before[key].marks["P"].at)) for key in before}
    assert steps.pop("map") == pytest.approx(359.98)
    assert max(steps.values()) < 1e-3


def test_the_point_goes_behind_the_globe_as_it_turns():
    topic = load_topic("sphere-charts", {})
    globes = [topic.diagram(0, 10, facing).panels["globe"] for facing in (10, 99, 101, 190)]
    assert [globe.marks["P"].hollow for globe in globes] == [False, False, True, True]
    assert len({(globe.x, globe.y) for globe in globes}) == 1


@pytest.mark.parametrize(("key", "value"), [("latitude", 90.01), ("longitude", -181), ("latitude", "north")])
def test_errors(key, value):
    with pytest.raises(BadInput, match=f"^{key}: "):
        load_topic("sphere-charts", {key: value})
