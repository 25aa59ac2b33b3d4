"""A script translates all that a student sees, and an edit to it renders only what shows that phrase."""

import re
import shutil
import tomllib
from itertools import product
from pathlib import Path

import pytest
from pypdf import PdfReader

import duallyflat
from duallyflat.diagrams.core.catalog import topic_names
from duallyflat.diagrams.core.marks import NAMED, Label
from duallyflat.diagrams.core.markup import atoms
from duallyflat.diagrams.editing.wording import panel_texts
from duallyflat.figures.captions import parameters_of
from duallyflat.layout.axes import scale_of
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.config.scripts import quoted
from duallyflat.pipeline.writers.video_files import scene_class
from duallyflat.scenes.moves import visible
from tests.support import ROOT
from tests.support.painted import run
from tests.support.projects import edit, stale, write
from tests.support.sweeps import sample

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PICTURE = '''
from duallyflat import Plot

def walk(reach=1.5):
    """A short walk."""
    plot = Plot("gaussian", charts=["ordinary", "natural"])
    plot.point((0, 1), label="start")
    plot.path([(reach * step / 4, 1.25) for step in range(5)], label="the iterates")
    plot.value("half", reach / 2)
    return plot
'''
CYRILLIC = {letter: 0x430 + letter % 32 for letter in (*range(65, 91), *range(97, 123))}


def in_cyrillic(text):
    """But for its formulas and the names of its colours."""
    return re.sub(
        r"(\$[^$]*\$|\\[a-z]+)|[A-Za-z]", lambda found: found[1] or found[0].translate(CYRILLIC), text
    )


def overwritten(table, name=""):
    lines = [f"[{name}]"] * bool(name)
    lines += [
        f"{quoted(key, is_key=True)} = {quoted(in_cyrillic(text))}"
        for key, text in table.items()
        if isinstance(text, str) and key != "unedited"
    ]
    inner = (
        overwritten(own, f"{name}.{key}".lstrip(".")) for key, own in table.items() if isinstance(own, dict)
    )
    return "\n".join([*lines, *inner])


def shown(diagram, keys):
    for panel in (diagram.panels[key] for key in keys):
        yield from map(diagram.quote, panel_texts(panel))
        yield from (text for axis in (panel.x, panel.y) for _, text in scale_of(axis, 5).ticks)
        yield from (mark.key.replace(NAMED, "") for mark in panel.marks.values() if isinstance(mark, Label))


def all_text(scene):
    """Of its film, at the ends of shots and at moments that the script's writer does not look at."""
    film = scene.film()
    yield from (film.title, film.message)
    for beat in range(film.beats):
        yield from (film.caption(beat), *film.formulas(beat))
    for state in (shot.state(progress) for shot in film.shots if shot.changes for progress in (0.43, 1)):
        yield from shown(film.diagram(state), dict(visible(state, "panel")))
    figure = film.topic.figure()
    yield from (
        *shown(figure, figure.panels),
        *figure.footer,
        film.topic.caption(),
        parameters_of(film.topic),
    )


def has_english(text):
    words = "".join(" " if atom.kind == "formula" else atom.text for atom in atoms(text))
    return re.search(r"[A-Za-z]{2}", words) or re.search(r"\\(?:mathrm|text)\{[a-z]{2}|\d\.\d", text)


@pytest.mark.parametrize("topics", sample(topic_names(), 1, seed="translation"))
def test_a_script_with_every_string_replaced_leaves_no_english(topics):
    asset = '[assets.walk]\ntopic = "pictures.py:walk"\nsweep = { reach = 2.5 }\nformats = []\n'
    lecture = f'[lectures.all]\nlanguage = "ru"\nformats = ["srt"]\nchapters = {["walk", *topics]}\n'
    write({"pictures.py": PICTURE, "duallyflat.toml": asset + lecture})
    assert (result := run("script", "all")).exit_code == 0, result.stderr
    Path("ru.toml").write_text(overwritten(tomllib.loads(Path("all.toml").read_text())))
    # Other numbers need no other phrases.
    edit("duallyflat.toml", "sweep = { reach = 2.5 }", "params = { reach = 0.75 }\nsweep = { reach = 1.25 }")
    edit("duallyflat.toml", "chapters", 'script = "ru.toml"\nchapters')
    (output,) = manifest.read(Path("duallyflat.toml"), {}).outputs
    parts = [output.parts[f"{name}.beats"] for name in ("walk", *topics)]
    texts = {text for part in parts for text in all_text(scene_class(part))}
    assert len(texts) > 20 * len(parts)
    assert [text for text in texts if has_english(text)] == []
    assert [each for part in parts for each in part.edits.untranslated] == []


FRENCH = """
[tangent-gap]
message = "L’écart à la tangente."
[phrases]
tangent = "tangente"
"height above the tangent" = "hauteur au-dessus de la tangente"
"no Gaussians" = "pas de gaussiennes"
"Parameters:" = "Paramètres\u00a0:"
probe = "sonde"
"""


def test_a_figure_and_its_caption_take_the_script_and_what_it_lacks_is_told():
    write({"fr.toml": FRENCH})
    options = "figure", "tangent-gap", "--script", "fr.toml", "-s", "probe=2.5"
    result = run(*options, "--language", "fr", "-o", "a.tex")
    assert result.stderr.count("fr.toml lacks these phrases") == 1
    assert '"The first panel shows {1} and its tangent (thin) at the base {2} (circle)."' in result.stderr
    caption = Path("a.tex").read_text()
    assert "{L’écart à la tangente." in caption and "Paramètres :" in caption
    assert "sonde~=~${2{,}5}$" in caption
    assert "lacks" not in run(*options, "-o", "b.tex").stderr


def test_python_takes_a_language_and_a_script_with_a_notation():
    write(
        {"fr.toml": FRENCH + '"probe {1}" = "{1}, la sonde $θ$"\n[tangent-gap.phrases]\ntangent = "droite"'}
    )
    notation = {"theta": "P"}
    figure = duallyflat.figure(
        "tangent-gap", width="full", language="fr", script="fr.toml", notation=notation
    )
    texts = "".join(text.get_text() for text in figure.findobj(lambda each: hasattr(each, "get_text")))
    assert "droite" in texts and "$P$, la sonde $θ$" in texts
    assert "0,4" in texts and "0.4" not in texts


def test_data_keeps_the_full_stop_and_quoted_values_do_not():
    made = {}
    for language, suffix in product(("en", "de"), ("json", "csv", "values.tex")):
        run("figure", "tangent-gap", "--language", language, "-o", f"{language}/a.{suffix}")
        made[language, suffix] = Path(f"{language}/a.{suffix}").read_text()
    assert all(made["en", suffix] == made["de", suffix] for suffix in ("json", "csv"))
    english = made["en", "values.tex"]
    assert made["de", "values.tex"] == re.sub(r"(?<=\d)\.(?=\d)", "{,}", english) != english


def test_a_script_of_the_first_release_changes_only_its_edited_line():
    shutil.copy(ROOT / "tests/data/release-1-script.toml", "old.toml")
    write({"duallyflat.toml": '[assets.a]\ntopic = "tangent-gap"\nscript = "old.toml"\nformats = ["mp4"]'})
    (output,) = manifest.read(Path("duallyflat.toml"), {}).outputs
    assert output.options.wording.captions == ((2, r"Sa \gap{hauteur} est la divergence."),)
    assert output.options.wording.title is None and not output.edits


@pytest.mark.slow
def test_a_phrase_renders_only_the_chapters_that_have_it():
    defaults = '[defaults]\nlanguage = "fr"\nscript = "fr.toml"\nsize = "64x36"\nfps = 1\n'
    assets = '[assets.gap]\ntopic = "tangent-gap"\nbeats = 1\nformats = ["svg"]\n'
    assets += '[assets.bells]\ntopic = "kl-asymmetry"\nbeats = 1\nformats = ["svg"]\n'
    lecture = '[lectures.week]\nchapters = ["gap", "bells"]\n'
    write({"duallyflat.toml": defaults + assets + lecture, "fr.toml": FRENCH})
    assert run("build").stderr.count("lacks these phrases") == 1
    movie = Path("assets/week.mp4").read_bytes()

    edit("fr.toml", "pas de gaussiennes", "aucune gaussienne")  # which neither has
    assert "rendered" not in run("build").stderr
    edit("fr.toml", '"tangente"', '"une droite qui touche"')
    assert (reasons := stale())["gap.svg"] == ["a phrase in fr.toml changed"] and "bells.svg" not in reasons
    assert re.findall("rendered .*", run("build").stderr) == ["rendered gap"]
    assert Path("assets/week.mp4").read_bytes() != movie  # so its segments were not those in the cache


@pytest.mark.slow
def test_a_new_script_keeps_every_translation_of_the_old_one():
    write({"fr.toml": FRENCH + '[tangent-gap.phrases]\nparabola = "parabole"'})
    assert run("script", "tangent-gap", "--script", "fr.toml", "-o", "new.toml").exit_code == 0
    old, new = (tomllib.loads(Path(name).read_text()) for name in ("fr.toml", "new.toml"))
    assert old["phrases"].items() < new["phrases"].items()
    assert new["tangent-gap"]["phrases"] == {"parabola": "parabole"}
    assert 'Not used here at present\n"no Gaussians"' in Path("new.toml").read_text()


@pytest.mark.slow
def test_a_figure_on_a_slide_is_listed_and_translated():
    lecture = '[lectures.a]\nscript = "fr.toml"\nchapters = ["a.md"]\nformats = ["slides"]\n'
    write({"duallyflat.toml": lecture, "fr.toml": '[phrases]\ntangent = "droite"'})
    write({"a.md": "# One\n\n![](tangent-gap)\n"})
    assert run("script", "a").exit_code == run("build").exit_code == 0
    assert "parabola" in tomllib.loads(Path("a.toml").read_text())["phrases"]
    assert "droite" in PdfReader("assets/a.slides.pdf").pages[-1].extract_text()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('[phrases]\n"base {1}" = "base {2}"', "the English has no {2}"),
        ("[phrases]\ntangent = 3", "text in quotes"),
        ('[phrases]\ntangent = "a"\n"tangent " = "b"', "given twice"),
        ("[phrases]\ntangent = '$\\nope$'", "cannot set"),
        ('phrases = "a"', "expected a table"),
    ],
)
def test_a_bad_phrase_is_refused(table, words):
    write({"fr.toml": table})
    result = run("figure", "tangent-gap", "--script", "fr.toml")
    assert result.exit_code == 2 and words in result.stderr
