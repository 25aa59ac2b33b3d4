"""The examples in docs/geometry.md and docs/dropout.md."""

import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["geometry.md", "dropout.md"])
def test_the_examples_print_what_the_page_shows(name):
    page = Path(__file__).parents[2] / "docs" / name
    text = page.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0
