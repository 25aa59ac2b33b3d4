"""Retiming a beat, to a length or to its speech."""

from itertools import accumulate

import numpy as np
import pytest

from duallyflat import BadInput, scenes
from duallyflat.pipeline.lectures.speech.sentences import sentences
from duallyflat.pipeline.writers import segments
from duallyflat.scenes.engine.pacing import Span, spans_of, to_length, to_speech
from duallyflat.scenes.moves import beat, sentence
from tests.support.painted import film_of

FADE, SWEEP, REST = Span(0.5, "fade"), Span(2, "motion"), Span(1, "hold")


def mark(number):
    return Span(0, "hold", number)


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(5.5, [0.5, 4, 1]), (10, [0.5, 6, 3.5]), (2, [0.5, 1, 0.5]), (0.75, [0.25, 1 / 3, 1 / 6])],
)
def test_a_length_goes_to_the_sweep_first_and_to_the_fade_last(seconds, expected):
    assert to_length([FADE, SWEEP, REST], seconds) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("lengths", "seconds", "starts"),
    [
        ([3, 5], [0.5, 3, 0, 4, 1], [0.5, 3.5]),  # each sweep fills its sentence
        ([1, 1], [0.5, 2, 0, 2, 1], [0.5, 2.5]),  # the speech waits
        ([10, 20], [0.5, 6, 4, 6, 1], [0.5, 10.5]),  # the picture waits
        ([7], [0.5, 3, 0, 3, 1], [0.5]),  # there is no second sentence
        ([3, 2, 3], [0.5, 3, 0, 4, 1], [0.5, 3.5, 5.5]),
    ],
)
def test_a_move_starts_on_its_sentence(lengths, seconds, starts):
    found = to_speech([FADE, SWEEP, mark(2), SWEEP, REST], 0.5, lengths)
    assert found == (pytest.approx(seconds), pytest.approx(starts))


@pytest.mark.parametrize("seed", range(20))
def test_sentences_never_overlap_and_nothing_hurries(seed):
    rng = np.random.default_rng(seed)
    spans = [FADE]
    for number in sorted(rng.choice(range(1, 6), 3, replace=False)):
        spans += [*((FADE, SWEEP, REST)[kind] for kind in rng.integers(0, 3, rng.integers(3))), mark(number)]
    lengths = rng.uniform(0.5, 9, 5)
    seconds, starts = to_speech([*spans, REST], 0.5, lengths)
    assert min(np.diff(starts) - lengths[:-1]) > -1e-9
    for span, own, end in zip(spans, seconds, accumulate(seconds), strict=False):
        if span.sentence:
            assert end == pytest.approx(starts[span.sentence - 1])
        else:
            assert span.seconds <= own <= span.seconds * (3 if span == SWEEP else 1)


def test_a_retimed_beat_leaves_the_segments_of_the_others_alone():
    def names(**changes):
        film = type("Retimed", (scenes.TangentGap,), {"story": ["1-3"], **changes}).film()
        cuts = (segments.cut(film, 15, range(index, index + 1)) for index in range(3))
        return film, [[segments.name_of(each, film, "") for each in own] for own in cuts]

    (_, usual), (film, retimed) = names(), names(seconds={2: 11.3})
    assert [a == b for a, b in zip(usual, retimed, strict=True)] == [True, False, True]
    assert np.diff(film.beat_times()[1]) == pytest.approx(11.3)


@pytest.mark.parametrize("topic", ["tangent-gap", "three-geodesics"])
def test_a_script_marks_sentences_that_it_has_and_speaks_at_once(topic):
    film = film_of(topic)
    marks = [max(span.sentence for span in spans_of(film.shots, index)) for index in range(film.beats)]
    assert any(marks)
    assert all(last <= len(sentences(film.speech(index), "en")) for index, last in enumerate(marks))
    assert film.captioned(0) < 0.6


def test_bad_marks_and_lengths_are_refused():
    with pytest.raises(BadInput, match="count from 1"):
        sentence(0)
    with pytest.raises(BadInput, match="in order"):
        beat("A caption.", sentence(3), sentence(2))
    for seconds, words in (({9: 3}, "has 7 beats"), ({1: 0}, "beat 1: seconds")):
        with pytest.raises(BadInput, match=words):
            type("Retimed", (scenes.TangentGap,), {"seconds": seconds}).film()
