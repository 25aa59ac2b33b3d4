"""Small multiples: one figure of a topic at several values."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import duallyflat
from duallyflat import BadInput, Plot
from duallyflat.diagrams.core.each import read_each, typed_each
from duallyflat.pipeline.config.entries import outputs_of
from duallyflat.pipeline.config.settings import read_settings
from duallyflat.pipeline.gallery.commands import command_for
from tests.support.layout_check import figure_faults
from tests.support.painted import run

TSALLIS = {"potential": "x^a/(a*(a-1))", "base": 1, "probe": 2}
POWERS = [0.5, 1.5, 3]


def tsallis_gap(a):
    return (2**a - 1 - a) / (a * (a - 1))


def statements(figure):
    """Each text outside the Axes, and how far across the page its middle is."""
    return [(text.get_text(), text.get_position()[0]) for text in figure.artists]


def test_four_fit_across_a_page_each_with_its_own_numbers():
    powers = [0.5, 1.5, 2.5, 3]
    figure = duallyflat.figure("tangent-gap", venue="neurips", panels=1, each={"a": powers}, **TSALLIS)
    boxes = [axes.get_position() for axes in figure.axes]
    assert np.ptp([(box.y0, box.width, box.height) for box in boxes], axis=0) == pytest.approx(0, abs=1e-9)
    assert figure_faults(figure) == []
    for a, axes, box in zip(powers, figure.axes, boxes, strict=True):
        assert axes.get_title().replace(" ", "").replace("$", "") == f"a={a}"
        (place,) = (x for text, x in statements(figure) if f"{tsallis_gap(a):.3f}" in text)
        assert box.x0 < place < box.x1
    assert sum("1.000" in text for text, _ in statements(figure)) == 1
    # The heights of ψ differ too much to share an axis.
    assert len({axes.get_ylim() for axes in figure.axes}) == 4


def bell(mean=0.0, sigma=1.0):
    plot = Plot("gaussian")
    plot.geodesic((-2, 0.5), (mean, sigma), "m")
    plot.point((mean, sigma), name="end")
    return plot


def test_two_keys_make_a_grid_with_numbers_only_on_its_outer_axes():
    figure = duallyflat.figure(bell, each={"mean": np.array([1, 2, 3]), "sigma": (1, 2)}, width="full")
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in figure.axes}) == 1
    for number, axes in enumerate(figure.axes):
        row, column = divmod(number, 3)
        (end,) = (line for line in axes.lines if line.get_gid() == f"{number + 1}.ordinary.end")
        assert end.get_xydata()[0] == pytest.approx((column + 1, row + 1))
        assert r"\sigma" in axes.get_title()
        assert (
            any(text.get_text() for text in axes.get_yticklabels())
            == bool(axes.get_ylabel())
            == (column == 0)
        )
        assert (
            any(text.get_text() for text in axes.get_xticklabels()) == bool(axes.get_xlabel()) == (row == 1)
        )
    assert figure_faults(figure) == []


def test_families_keep_their_own_axes_and_panels():
    each = {"family": ["gaussian", "gamma"]}
    figure = duallyflat.figure("three-geodesics", each=each, width="full", letters=True, without="fisher")
    names = ["1.ordinary", "1.natural", "1.expectation", "2.ordinary", "2.expectation"]
    assert [axes.get_label() for axes in figure.axes] == names
    assert all(axes.get_ylabel() for axes in figure.axes)
    assert {"(a) gaussian", "(b) gamma"} <= {text for text, _ in statements(figure)}
    assert figure_faults(figure) == []


def test_edits_and_a_height_apply_to_every_multiple():
    edits = {"limits": {"graph": {"x": [-1, 4]}}, "labels": {"graph.label": "$F$"}}
    figure = duallyflat.figure("tangent-gap", each={"probe": [1, 2, 3]}, height="9cm", **edits)
    assert 2.54 * figure.get_figheight() == pytest.approx(9)
    graphs = [axes for axes in figure.axes if axes.get_label().endswith(".graph")]
    assert [axes.get_xlim() for axes in graphs] == [(-1, 4)] * 3
    assert all("$F$" in [text.get_text() for text in axes.texts] for axes in graphs)
    assert figure_faults(figure) == []


def test_a_constant_is_stated():
    assert any("1.75" in text for text, _ in statements(duallyflat.figure("tangent-gap", a=1.75, **TSALLIS)))


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("a=0.5, 1.5,3", ("0.5", "1.5", "3")),
        ("p=(0,1),[2, 1]", ("(0,1)", "[2, 1]")),
        ('domain="x>0, y<0",x>1', ("x>0, y<0", "x>1")),
        ({"name": ['say "a, b"', "(", "c"]}, ('say "a, b"', "(", "c")),
    ],
)
def test_the_flag_can_spell_any_values(typed, values):
    each = read_each(typed)
    assert each[0][1] == values
    assert read_each(typed_each(each)) == each


@pytest.mark.parametrize(
    ("each", "message"),
    [
        ({"tilt": [0, 200]}, "each: tilt=200: tilt: cannot use 200"),
        ({"tlit": [0]}, "did you mean 'tilt'"),
        ({"tilt": []}, "each: tilt: a value is missing"),
        ({"tilt": 3}, "each: tilt: expected a list"),
        ({"tilt": range(10**12)}, "at most 24"),
        ("p=0,1", "put each value of p in brackets"),
        (["tilt=1", "tilt=2"], "given twice"),
        ({"tilt": [1], "leg": [1], "p": [(0, 1)]}, "or two for a grid"),
    ],
)
def test_bad_values_are_named(each, message):
    with pytest.raises(BadInput, match=message):
        duallyflat.figure("pythagoras", each=each)


def outputs(*formats):
    table = {"topic": "tangent-gap", "params": TSALLIS, "each": {"a": POWERS}, "formats": list(formats)}
    return outputs_of("tsallis", read_settings(table, Path.cwd()), Path.cwd())


@pytest.mark.usefixtures("in_empty_folder")
def test_the_gallerys_commands_write_every_value():
    for output in outputs("tex", "values", "json", "csv"):
        assert run(*shlex.split(command_for(output, ["build"]))[1:]).exit_code == 0
    reports = json.loads(Path("tsallis.json").read_text())["each"]
    assert [each["values"]["gap"] for each in reports] == pytest.approx([*map(tsallis_gap, POWERS)])
    assert "3.graph.gap.y" in Path("tsallis.csv").read_text().split("\n")[0].split(",")
    assert r"{tsallis:2.gap}\endcsname{\ensuremath{{0.438}}}" in Path("tsallis.values.tex").read_text()
    assert "In turn: a~=~${0.5}$, ${1.5}$, ${3}$." in Path("tsallis.tex").read_text()


def test_a_video_beside_the_figure_shows_the_first_value():
    assert outputs("pdf", "mp4")[1].params == TSALLIS | {"a": 0.5}
    with pytest.raises(BadInput, match=r"each: .* use `sweep`"):
        outputs("mp4")
