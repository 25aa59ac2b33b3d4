"""The setting `language`, and the lecture's own phrases."""

from pathlib import Path

import pytest

from duallyflat.errors import BadInput
from duallyflat.pipeline.config import manifest, readers
from tests.support.projects import write

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize(
    ("typed", "tag"), [("FR", "fr"), ("pt_br", "pt-BR"), ("zh-hant-tw", "zh-Hant-TW"), ("de-1996", "de-1996")]
)
def test_a_tag_takes_its_usual_case(typed, tag):
    assert readers.language(typed) == tag


@pytest.mark.parametrize("typed", ["french", "fr FR", "fr-", '"><b', 3])
def test_what_is_no_tag_is_refused(typed):
    with pytest.raises(BadInput, match="expected"):
        readers.language(typed)


def test_a_phrase_is_the_scripts_or_else_ours_in_the_language():
    lectures = '[lectures.a]\nlanguage = "fr-CA"\nscript = "fr.toml"\nchapters = ["hessian"]\n'
    lectures += '[lectures.b]\nchapters = ["hessian"]\n'
    write({"duallyflat.toml": lectures, "fr.toml": '[phrases]\nProof = "Preuve"\n'})
    specs = {output.asset: output.options for output in manifest.read(Path("duallyflat.toml"), {}).outputs}
    assert (specs["a"].language, specs["b"].language) == ("fr-CA", "en")
    assert [specs["a"].phrase(each) for each in ("Theorem", "Proof")] == ["Théorème", "Preuve"]
    assert specs["b"].phrase("Theorem") == "Theorem"
