"""What the voice is given in place of the words that it would get wrong."""

import pytest
from piper.phonemize_espeak import EspeakPhonemizer

from duallyflat.pipeline.lectures.speech.pronunciation import pronounced, respelled
from duallyflat.pipeline.lectures.speech.sentences import sentences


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


def sounds(text, language):
    """Of one sentence, or else this fails."""
    (phonemes,) = EspeakPhonemizer().phonemize(language, text)
    return "".join(each for each in phonemes if each not in "ˈˌ ʲ")


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("en-us", "See Fig. 2, e.g. P, i.e. Q.", "See figure two, for example P, that is Q."),
        ("en-us", "It is .25, or 10⁻⁴.", "It is zero point two five, or ten to the power minus four."),
        ("en-us", "Take ϕ* and x².", "Take phi star and x squared."),
        ("fr", "Voir M. Dupont, p. ex. Fig. 2.", "Voir monsieur Dupont, par exemple figure deux."),
        ("fr", "Soit 0.25, 0,25, −3.", "Soit zéro virgule vingt-cinq, zéro virgule vingt-cinq, moins trois."),
        ("fr", "Soit η, θ, μ = ψ*.", "Soit êta, têta, mu égale psi étoile."),
        ("de", "Etwa z.B. 1.000, d. h. η.", "Etwa zum Beispiel 1000, das heißt Eta."),
        ("es", "Sea ξ.", "Sea ksi."),
        ("pl", "To η, θ.", "To eta, teta."),
    ],
)
def test_a_voice_says_it_as_if_it_were_written_out(language, written, said):
    assert sentences(written, language) == [written]
    assert sounds(pronounced(written, language), language) == sounds(said, language)


def test_english_respellings_stay_in_english():
    assert pronounced("Le theta de Legendre et Poisson.", "fr") == "Le theta de Legendre et Poisson."


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (
            "en",
            "Go from P to M.|Stop at p.|See p. 4 and Amari et al. (2000).|Use i.i.d. Gaussians, etc.|Fine.",
        ),
        ("en", "It is 0.25.|“Is it?”|Ask S.\xa0Amari."),
        ("fr", "Quoi ?|« Bien. »|Merci à M. Dupont, par ex. Ici.|Étrange."),
        ("de", "Vgl. Abb. A, bzw. B.|Ende."),
    ],
)
def test_a_sentence_ends_only_where_it_should(language, text):
    assert sentences(text.replace("|", " "), language) == text.split("|")
