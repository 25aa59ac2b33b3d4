"""The colours of series can be read as text, and told apart by readers with each kind of colour blindness."""

from itertools import combinations

import numpy as np
import pytest

from duallyflat.diagrams.core.themes import SERIES, THEMES
from tests.support.painted import rgb

# Machado, Oliveira and Fernandes's simulations at full severity, which act on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def xyz(colour, vision="normal"):
    """Relative to white."""
    values = rgb(colour) / 255
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1) / TO_XYZ.sum(axis=1)


def difference(first, second, vision):
    """CIE76, in which about 2 can just be seen."""
    values = np.array([xyz(first, vision), xyz(second, vision)])
    x, y, z = np.subtract(*np.where(values > 0.008856, np.cbrt(values), 7.787 * values + 16 / 116))
    return np.linalg.norm([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_series_have_the_contrast_of_text(theme):
    for role in SERIES:
        dim, bright = sorted(xyz(theme[each])[1] + 0.05 for each in (role, "background"))
        assert bright / dim >= 4.5


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_series_differ_from_each_other_and_from_ink(theme, vision):
    for first, second in combinations([*SERIES, "ink"], 2):
        assert difference(theme[first], theme[second], vision) > 20, (first, second)


def test_the_simulation_confuses_red_and_green():
    assert difference("#D05030", "#808020", "deutan") < 10 < 40 < difference("#D05030", "#808020", "normal")
