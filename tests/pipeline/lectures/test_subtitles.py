"""How text is divided into cues, and the list of chapters."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from duallyflat.pipeline.lectures import subtitles
from duallyflat.pipeline.lectures.subtitles import Cue
from tests.support.lectures import cues_of

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("seed", range(40))
def test_subtitles_fit_two_lines_keep_every_word_and_never_overlap(seed):
    rng = np.random.default_rng(seed)
    text = " ".join("θ" * length for length in rng.integers(1, 14, rng.integers(1, 60)))
    Path("a.srt").write_text(subtitles.srt([Cue(3599, 3599 + subtitles.reading_time(text), text)]))
    cues = cues_of("a.srt")
    assert " ".join(part for *_, part in cues).split() == text.split()
    assert all(a[1] <= b[0] + 1e-9 for a, b in itertools.pairwise(cues))
    for start, end, part in cues:
        assert part.count("\n") <= 1
        assert max(map(len, part.splitlines())) <= 42
        assert len(part) / (end - start) <= 20


def test_youtubes_list_starts_at_zero_and_has_no_chapter_under_ten_seconds():
    ends = [0, 8, 70.9, 80.2, 3700, 3750, 3755]
    chapters = [
        Cue(start, end, name) for (start, end), name in zip(itertools.pairwise(ends), "abcdef", strict=True)
    ]
    assert subtitles.chapter_list(chapters) == "00:00 a; b\n01:10 c\n01:20 d\n1:01:40 e; f\n"


@pytest.mark.parametrize("before", range(0, 30, 3))
def test_no_line_ends_in_an_abbreviation(before):
    text = "mot " * before + "p. ex. Gauss ou M. Dupont, cf. Fig. 2 " * 2 + "ici."
    lines = [line for cue in subtitles.fitted([Cue(0, 9, text)], "fr") for line in cue.text.splitlines()]
    assert " ".join(lines) == text
    assert not any(line.endswith(".") for line in lines[:-1])
