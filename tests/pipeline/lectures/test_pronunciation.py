"""What the voice is given in place of the words that it would get wrong."""

import pytest
from piper.phonemize_espeak import EspeakPhonemizer

from duallyflat.pipeline.lectures.speech.pronunciation import respelled


@pytest.mark.parametrize(
    ("written", "sounds"),
    [
        ("Theta", "θeɪt"),
        ("eta", "eɪt"),
        ("Legendre", "ləʒɒndɹ"),
        ("Fisher–Rao", "ɹaʊ"),
        ("Gaussians", "ɡaʊsiənz"),
        ("eigenvalues", "aɪɡ"),
        ("mu", "mjuː"),
        ("ERM", "ɑːɹ ɛm"),
    ],
)
def test_a_term_gets_its_usual_sounds(written, sounds):
    (phonemes,) = EspeakPhonemizer().phonemize("en", respelled(written))
    assert sounds in "".join(each for each in phonemes if each not in "ˈˌ")


def test_other_words_are_left_alone():
    sentence = "They must remember the term beta, and its details."
    assert respelled(sentence) == sentence


def test_punctuation_stays_with_phonemes():
    assert respelled("It is Poisson, too.") == "It is [[pwɑːsˈɒn,]] too."
