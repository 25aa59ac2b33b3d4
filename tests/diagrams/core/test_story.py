import numpy as np
import pytest

from duallyflat.diagrams.core.story import read_story, read_sweep
from duallyflat.errors import BadInput
from duallyflat.layout.plain import unicode


def test_a_story_is_read_once_however_it_is_written():
    story = read_story(
        [2, "4 – 5", "6-", {"Show": "P, Q", "move": {"p": np.array([1, 2])}, "seconds": "2,5"}]
    )
    assert story[:3] == ((2, 2), (4, 5), (6, None)) == read_story("2, 4-5, 6-")
    assert (story[3].show, story[3].move, story[3].seconds) == (("P", "Q"), (("p", (1, 2)),), 2.5)
    assert read_story(story) == story


@pytest.mark.parametrize("given", [["a=1", "b=0,2"], {"a": "1", "b": "0,2"}, [{"a": "1"}, "“b = 0,2”"]])
def test_a_sweep_has_a_beat_for_each_key(given):
    assert [beat.move for beat in read_sweep(given)] == [(("a", "1"),), (("b", "0,2"),)]


def test_words_stay_words_and_values_are_mathematics():
    text = r"It costs $5 & 10% of C:\temp_1, or $6"
    plain, live = read_story([{"caption": text}, {"caption": r"\val{a} and $\val{b}$", "formula": "x^2"}])
    assert unicode(plain.caption) == text
    assert (live.caption, live.formula) == (r"$\val{a}$ and $\val{b}$", "$x^2$")


@pytest.mark.parametrize(
    ("story", "message"),
    [
        ([], "give from 1 to 200 beats"),
        ([1, 0], "entry 2: expected a beat or a range"),
        ([True], "entry 1: expected a beat or a range"),
        (["5-3"], "runs backwards"),
        ([{"captoin": "a"}], "unknown key 'captoin'; did you mean 'caption'"),
        ([{"caption": 3}], "caption: expected text"),
        ([{"caption": "$\theta$"}], "single quotation marks"),
        ([{"seconds": 0}], "seconds: cannot use 0"),
        ([{"move": "tilt"}], "move: expected a parameter and its value"),
        ([{"move": {"p": [1, float("nan")]}}], "not a finite number"),
        ([{"show": "P", "hide": ["P"]}], "'P' is both shown and hidden"),
    ],
)
def test_a_fault_names_its_entry_and_its_key(story, message):
    with pytest.raises(BadInput, match=message):
        read_story(story)
