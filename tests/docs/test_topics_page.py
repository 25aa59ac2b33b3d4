"""docs/topics.md says what the topics say today."""

import runpy

from PIL import Image

from tests.support import ROOT
from tests.support.cases import TOPICS

DOCS = ROOT / "docs"


def test_the_text_is_current():
    written = runpy.run_path(str(DOCS / "images/make.py"))["topics_page"]()
    assert (DOCS / "topics.md").read_text(encoding="utf-8") == written, "run `make images`"


def test_each_topic_has_a_small_picture():
    assert sorted(path.stem for path in DOCS.glob("images/topics/*")) == sorted(TOPICS), "run `make images`"
    for path in DOCS.glob("images/topics/*"):
        assert path.stat().st_size <= 25_000, path
        assert Image.open(path).width >= 800
