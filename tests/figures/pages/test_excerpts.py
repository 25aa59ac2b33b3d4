"""Parts of a topic's figure: some panels, less some marks and words."""

from pathlib import Path

import pytest

import duallyflat
from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from tests.support.cases import TOPICS
from tests.support.layout_check import figure_faults
from tests.support.painted import run
from tests.support.projects import build, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def panels_of(topic, **options):
    return [axes.get_label() for axes in duallyflat.figure(topic, width="full", **options).axes]


@pytest.mark.parametrize("typed", [(3, 1), "3,1", "3, 1", "[3, 1]", ["expectation", 1], "3,ordinary,3"])
def test_panels_come_in_the_order_given(typed):
    assert panels_of("three-geodesics", panels=typed) == ["expectation", "ordinary"]


def test_arrows_stay_only_between_the_panels_that_they_join():
    assert panels_of("dual-charts", panels="natural,expectation") == ["natural", "link", "expectation"]
    assert panels_of("dual-charts", panels="expectation,natural") == ["expectation", "natural"]
    assert panels_of("dual-charts", panels="surface,expectation") == ["surface", "expectation"]


def test_a_word_takes_every_mark_that_has_it_and_no_other():
    def marks(**options):
        figure = duallyflat.figure("three-geodesics", **options)
        return {artist.get_gid() for artist in figure.findobj() if artist.get_gid()}

    whole, rest = marks(), marks(without="fisher")
    assert {"ordinary.fisher", "ordinary.halfway.fisher"} <= whole
    assert {name for name in whole if "fisher" in name}.isdisjoint(rest)
    assert {"ordinary.e", "ordinary.halfway.m", "natural.P"} <= rest


def test_words_are_left_out_and_letters_put_in():
    whole = duallyflat.figure("three-geodesics", letters=True)
    bare = duallyflat.figure("three-geodesics", without=["footer", "titles"], letters=True)
    assert whole.axes[0].get_title() == "(a) mean and width"
    assert [axes.get_title() for axes in bare.axes] == ["(a)", "(b)", "(c)"]
    assert whole.artists
    assert not bare.artists
    assert bare.get_figheight() < whole.get_figheight()


@pytest.mark.parametrize(
    "topic",
    [*TOPICS[::5], *(pytest.param(t, marks=pytest.mark.slow) for t in TOPICS if t not in TOPICS[::5])],
)
def test_each_panel_is_clear_alone(topic):
    for name in load_topic(topic, {}).figure().numbered:
        assert figure_faults(duallyflat.figure(topic, panels=name, letters=True)) == []


def test_the_caption_describes_no_panel_that_is_not_there():
    for name, options in (("whole", ["--without", "footer"]), ("part", ["--panels", "1"])):
        assert run("figure", "tangent-gap", *options, "-o", f"{name}.tex").exit_code == 0
    assert "parabola" in Path("whole.tex").read_text()
    assert "parabola" not in Path("part.tex").read_text()
    assert "softplus" in Path("part.tex").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panels": 4}, r"panels: .* no panel '4'; choose from 1 \(ordinary\), 2 \(natural\), 3"),
        ({"panels": 0}, "no panel '0'"),
        ({"without": "foter"}, "without: unknown mark 'foter'; did you mean 'footer'"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(options, message):
    with pytest.raises(BadInput, match=message):
        duallyflat.figure("three-geodesics", **options)


def test_a_manifest_gives_the_commands_file_and_sees_a_change():
    manifest = "[defaults]\nwithout = 'footer'\n[assets.gap]\ntopic = 'tangent-gap'\npanels = [1]\n"
    write({"duallyflat.toml": manifest})
    build()
    assert (
        run("figure", "tangent-gap", "--panels", "1", "--without", "footer", "-o", "gap.pdf").exit_code == 0
    )
    assert Path("gap.pdf").read_bytes() == Path("assets/gap.pdf").read_bytes()
    edit("duallyflat.toml", "[1]", "[2]")
    assert list(stale()) == ["gap.pdf"]

    edit("duallyflat.toml", "[2]", "[7]")
    assert run("build").exit_code == 2
    edit("duallyflat.toml", "[7]", "[1]\nformats = 'mp4'")
    assert "only a topic's figure" in run("build").stderr
