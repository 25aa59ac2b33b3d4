"""A lecture's own phrases, as plain text. `LectureSpec.phrase` gives one in the lecture's language."""

PHRASES_TABLE = "phrases"  # its name in a script

BLOCKS = ("Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Proof", "Example", "Remark")
_DECK = (
    "Back",
    "Forward",
    "Chapters",
    "Notes",
    "Keys",
    "Presenter window",
    "Full screen",
    "Start the timer again",
    "The audience’s window is closed. Press S to open it again.",
    "The end of this beat",
    "Loading…",
    "This deck needs JavaScript.",
    "Space",
    "Page Down",
    "Finish this beat, or play the next",
    "Page Up",
    "Home",
    "End",
    "First or last beat",
    "Play this beat again",
    "Black screen",
    "White screen",
    "Click, tap or swipe to step. The left fifth of the picture goes back.",
    "Next:",
    "This is the last beat.",
    "Playing",
    "Screen is blank",
    "Tap to go on.",
    "→ goes on, and ? lists the keys.",
    "Allow pop-ups to open the other window.",
    "For sound, press a key in the audience’s window.",
    "This browser would not play the clip, so here is its last frame.",
)

# `duallyflat script` lists these, so that a script can give each in any language.
PHRASES = (
    *BLOCKS,
    "Contents",
    *_DECK,
)

# The blocks' names and then "Contents", for those who have no script.
_USUAL = {
    "de": "Satz|Lemma|Proposition|Korollar|Definition|Beweis|Beispiel|Bemerkung|Inhalt",
    "es": "Teorema|Lema|Proposición|Corolario|Definición|Demostración|Ejemplo|Observación|Índice",
    "fr": "Théorème|Lemme|Proposition|Corollaire|Définition|Démonstration|Exemple|Remarque|Sommaire",
    "it": "Teorema|Lemma|Proposizione|Corollario|Definizione|Dimostrazione|Esempio|Osservazione|Indice",
    "ja": "定理|補題|命題|系|定義|証明|例|注意|目次",
    "nl": "Stelling|Lemma|Propositie|Gevolg|Definitie|Bewijs|Voorbeeld|Opmerking|Inhoud",
    "pt": "Teorema|Lema|Proposição|Corolário|Definição|Demonstração|Exemplo|Observação|Sumário",
    "ru": "Теорема|Лемма|Предложение|Следствие|Определение|Доказательство|Пример|Замечание|Содержание",
}


def usual_phrases(language: str) -> dict[str, str]:
    """Every phrase, in English unless we have it in the language of this tag."""
    own = _USUAL.get(language.partition("-")[0])
    known = dict(zip((*BLOCKS, "Contents"), own.split("|"), strict=True)) if own else {}
    return {english: known.get(english, english) for english in PHRASES}
