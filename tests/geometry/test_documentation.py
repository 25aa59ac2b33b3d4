"""The examples in docs/geometry.md and docs/dropout.md."""

import doctest
import json
import re

import numpy as np
import pytest

from duallyflat.geometry.curved.training import TRAININGS
from tests.support import ROOT
from tests.support.painted import run

DOCS = ROOT / "docs"


@pytest.mark.parametrize("name", ["geometry.md", "dropout.md"])
def test_the_examples_print_what_the_page_shows(name):
    page = DOCS / name
    text = page.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0


@pytest.mark.usefixtures("in_empty_folder")
def test_the_dropout_commands_run():
    lines = re.findall(r"^duallyflat (.*)", (DOCS / "dropout.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert [run(*line.split()).exit_code for line in lines] == [0, 0]


@pytest.mark.parametrize("row", [0, *(pytest.param(row, marks=pytest.mark.slow) for row in range(1, 6))])
def test_the_table_of_test_losses_is_what_training_gives(row):
    table = (DOCS / "dropout.md").read_text(encoding="utf-8").partition("| Setting |")[2].splitlines()[2:]
    setting, *cells = table[row].replace("*", "").strip("|").split("|")
    options = [f"--set={each}" for each in re.findall("`(.*?)`", setting)]
    values = json.loads(run("data", "dropout-network", *options).stdout)["values"]
    found = [np.mean(values[f"test_loss_{name}"]) for name in TRAININGS]
    assert found == pytest.approx([float(cell) for cell in cells], abs=0.005)
