"""Each recipe is a whole topic in one file, which a user can copy."""

import json
import shutil
from importlib import import_module

import pytest

import duallyflat
from duallyflat.diagrams.core.catalog import RECIPES, entry, load_topic
from duallyflat.diagrams.core.marks import Label
from duallyflat.diagrams.sources import heading
from duallyflat.pipeline.writers.data import as_json
from duallyflat.pipeline.writers.loading import topic_in_python
from duallyflat.scenes import scene_for
from tests.support.painted import film_of

pytestmark = pytest.mark.parametrize("topic", RECIPES)


def test_a_copy_gives_the_same_figure_and_video(topic, tmp_path):
    shutil.copy(import_module(entry(topic).path).__file__, tmp_path / "mine.py")
    copy = topic_in_python(f"{tmp_path}/mine.py:{entry(topic).class_name}")
    ours, theirs = (json.loads(as_json(each)) for each in (load_topic(topic, {}), copy()))
    assert (theirs["panels"], theirs["values"]) == (ours["panels"], ours["values"])
    assert heading(copy).message == entry(topic).message
    film, own = scene_for(copy).film({}), film_of(topic)
    assert (film.title, film.script) == (own.title, own.script)
    assert own.title


@pytest.mark.parametrize("width", ["column", "full"])
def test_the_default_figure_has_room_for_every_label(topic, width):
    drawn = {artist.get_gid() for artist in duallyflat.figure(topic, width=width).findobj()}
    panels = load_topic(topic, {}).figure().panels.items()
    labels = {
        f"{key}.{name}" for key, each in panels for name, m in each.marks.items() if isinstance(m, Label)
    }
    assert labels
    assert labels <= drawn
