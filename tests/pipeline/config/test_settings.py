"""One declaration of each setting serves the manifest, the command line and Python."""

import inspect
import shlex
from dataclasses import fields
from pathlib import Path

import pytest

import duallyflat
from duallyflat.diagrams.core.edits import Edits
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.settings import KEYS, Settings, layered, read_arguments, read_settings
from duallyflat.pipeline.config.shell import has_option, shell_command
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.render import main


def names(*classes):
    return {field.name for each in classes for field in fields(each)}


def test_every_option_has_a_setting():
    assert names(FigureOptions, VideoOptions, LectureSpec, Edits) <= names(Settings)


def test_python_takes_every_setting_of_a_figure():
    keywords = inspect.signature(duallyflat.figure).parameters.keys()
    derived = {"shared", "phrasebook", "message"}
    assert (
        keywords - {"topic", "params", "each", "script", "keywords"} == names(FigureOptions, Edits) - derived
    )


@pytest.mark.parametrize(
    ("command", "table"),
    [
        (
            "figure",
            {"venue": "IEEE", "width": "8,5 cm", "panels": [1, 3], "without": "footer", "letters": True},
        ),
        (
            "data",
            {"labels": {"P": {"text": "$a=b$, c", "side": "left"}}, "limits": {1: {"x": [-0.1, 1 / 3]}}},
        ),
        ("video", {"size": [64, 36], "fps": 29.97, "beats": "2..last", "still": 3, "theme": "Light"}),
    ],
)
def test_a_generated_command_gives_the_same_settings(command, table):
    assert all(has_option(command, name) for name in table)
    settings = vars(read_settings(table, Path()))
    words = shlex.split(shell_command(command, "hessian", [], {name: settings[name] for name in table}))
    again = vars(read_arguments(main.commands[command].make_context(command, words[2:]).params))
    assert {name: again[name] for name in table} == {name: settings[name] for name in table}


def test_false_and_last_replace_a_default():
    first = read_settings({"voice": "en_US-ljspeech-medium", "still": 2, "letters": True}, Path())
    settings = layered(first, read_settings({"voice": False, "still": "last"}, Path()))
    assert (settings.voice, settings.still, settings.letters) == (False, "last", True)


@pytest.mark.parametrize("table", ["defaults", "asset", "lecture"])
def test_a_key_is_refused_outside_its_tables(table):
    for name in (name for name, key in KEYS.items() if table not in key.tables):
        with pytest.raises(duallyflat.BadInput, match=f"unknown key '{name}'"):
            read_settings({name: True}, Path(), table)
