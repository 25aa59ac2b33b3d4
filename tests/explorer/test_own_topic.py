"""The explorer on a topic in the user's file."""

import json
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from duallyflat import BadInput, Plot
from duallyflat.diagrams.sources import topic_from
from duallyflat.explorer.controls import sliders
from duallyflat.explorer.handles import handles
from duallyflat.explorer.queries import read_query
from duallyflat.explorer.state import State
from duallyflat.pipeline.spec.outputs import Source
from tests.explorer.serving import exploring, read
from tests.explorer.test_page import drag, params_of, readouts, settled
from tests.support.browser import chromium  # noqa: F401
from tests.support.painted import run
from tests.support.projects import edit, write

PICTURES = """
    import numpy as np
    from duallyflat import Plot

    def pair(start=(-1.0, 1.0), width=0.5, N=3):
        '''Two bells.'''
        plot = Plot("gaussian")
        plot.point(start, "$P$", name="start")
        plot.point((1, 2), "$Q$")
        plot.value("scaled", width * np.loadtxt("scale.txt"))
        return plot
"""


def test_a_request_cannot_name_a_file():
    own = Source("topic", "pair", Path("pictures.py"))
    assert read_query(b'{"topic": "pair"}', own).topic == own
    for given in (own, None):
        for topic in ("pictures.py:late", "other.py:pair"):
            with pytest.raises(BadInput, match="unknown topic"):
                read_query(json.dumps({"topic": topic}).encode(), given)


def test_sliders_suit_the_defaults_and_probabilities_can_be_dragged():
    def picture(p=(0.5, 0.3, 0.2), rate=0.2, count=20, shift=-1.0, shown=True):
        plot = Plot("categorical")
        plot.point(p, name="p")
        plot.value("mean", 1 / count)
        return plot

    state = State(topic_from(picture))
    ranges = {each["key"]: (each["low"], each["high"], each["step"]) for each in sliders(state)}
    assert ranges == {"p": (0, 1, 0.01), "rate": (0, 1, 0.01), "count": (0, 120, 1), "shift": (-5, 5, 0.1)}
    assert [(spot.mark, group.key) for spot, (group,) in handles(state).items()] == [("p", "p")]
    assert not State(state.source, (("count", "0"),)).drawable()


@pytest.mark.usefixtures("in_empty_folder")
def test_it_follows_the_file_and_keeps_the_parameters(chromium):  # noqa: F811
    write({"pictures.py": PICTURES, "scale.txt": "2"})
    with exploring("pictures.py:pair", "--no-browser") as address, chromium.new_page() as page:
        expect.set_options(timeout=60_000)
        page.goto(f"{address}?params.width=4&N=5")
        assert readouts(settled(page)) == {"scaled": "8"}
        drag(page, "ordinary/start/0", (40, -30))
        params = params_of(page)
        assert read(params["start"]) > [-1, 1] and params["params.width"] == "4"

        Path("scale.txt").write_text("3")
        expect(page.locator("#values dt + dd")).to_have_text("12")
        edit("pictures.py", "(1, 2)", "(1, 2")
        expect(page.locator("#error")).to_contain_text("pictures.py:9: SyntaxError")
        write({"pictures.py": PICTURES.replace("Two bells", "A pair").replace("N=3", "shown=True")})
        expect(page.locator("#message")).to_have_text("A pair.")
        assert params_of(page) == {"start": params["start"], "params.width": "4"}
        assert page.input_value("#choice-shown") == "true"

        with page.expect_download() as download:
            page.click("#download")
        assert run(*shlex.split(page.inner_text("#figure"))[1:]).exit_code == 0
        assert Path("pair.pdf").read_bytes() == Path(download.value.path()).read_bytes()
