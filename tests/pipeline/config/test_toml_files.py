"""Text in quotes arrives as it was typed, and what cannot be read names its line, cause and fix."""

import json
import random
import re
import tomllib
from pathlib import Path

import pytest
from matplotlib._mathtext_data import tex2uni

from duallyflat.diagrams.core.markup import from_user
from duallyflat.errors import BadInput
from duallyflat.layout.fonts import MODERN, TIMES
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import wrapped
from duallyflat.pipeline.config.scripts import read_script
from duallyflat.pipeline.config.toml_files import read_toml
from tests.support.painted import run

pytestmark = pytest.mark.usefixtures("in_empty_folder")

FAULT = "(it is not valid TOML|TOML would misread it)"


def read(text):
    Path("a.toml").write_text(text, encoding="utf-8")
    return read_toml(Path("a.toml"))


@pytest.mark.parametrize("quotes", ["'''", '"""'])
def test_lines_inside_a_string_are_not_touched(quotes):
    text = "La divergence\xa0: D\n[θ:θ₀], puis\n  [écran.noir]\n$x$\nu\tvaut\neq\nabla"
    assert read(f"a = {quotes}{text}{quotes}") == {"a": text}


def test_any_text_in_single_quotes_or_with_doubled_backslashes_is_read_as_typed():
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(
            rng.choices(["\\", "\\", "$", "theta", "nu", "b", "r", " ", '"', "C:", "#", "\xa0"], k=9)
        )
        typed = f"# {text}\na = '{text}'\nb = {json.dumps(text)}\nc = '''{text}\n{text}'''"
        assert read(typed) == {"a": text, "b": text, "c": f"{text}\n{text}"}


def test_no_break_spaces_are_kept_drawn_as_spaces_and_never_broken_at():
    Path("a.toml").write_text(
        "[a.1]\ncaption = 'à\xa0b  c\u202f! $x\xa0+ y$'\nspeech = '5\xa0%'", encoding="utf-8"
    )
    wording, speeches, *_ = read_script(Path("a.toml")).chapters["a"]
    assert (wording.captions, speeches) == (((1, "à\xa0b c\u202f! $x + y$"),), ((1, "5\xa0%"),))
    assert wrapped(wording.captions[0][1], MODERN, 0.1) == ["à\xa0b", "c\u202f!", "$x + y$"]
    for face in (MODERN, TIMES):
        assert typeset("a\xa0b", face).width == pytest.approx(typeset("a b", face).width, abs=0.1)
    assert from_user("$5\xa0or 6$") == "\\$5\xa0or 6\\$"


def test_no_tex_command_is_read_as_an_escape():
    for name in (name for name in tex2uni if name[0] in "tnrbfe"):
        with pytest.raises(BadInput, match=rf"line 2.*\\{name[:20]}.*single quotes"):
            read(f'\na = "so $a + \\{name} b$"')


@pytest.mark.parametrize("quotes", ['"', '"""'])
@pytest.mark.parametrize(
    "text",
    [
        *(
            rf"a \{name} b"
            for name in ("theta", "times", "rho", "rVert", "neq", "nabla", "nu", "ne", "notin")
        ),
        *(
            r"\beta",
            r"\frac{1}{2}",
            r"\fisher{a}",
            r"\e{a}",
            r"\text{a}",
            r"\nu_1",
            r"\norm{x}",
            r"\xi",
            r"\underline",
        ),
        *(r"$\nats$", r"$ 2 \nleqslant 3 $", r"\\\theta", r"a\newline b"),
        *(r"C:\notes", r"C:\Users\me", r"runs\train", r"data\names.csv", r"data\t1.csv", r"runs\new"),
    ],
)
def test_a_backslash_in_double_quotes_is_refused(text, quotes):
    with pytest.raises(BadInput, match=r"line 2.*single quotes"):
        read(f"# a\nb = [{{ c = {quotes}{text}{quotes} }}]")


@pytest.mark.parametrize(
    "text",
    [
        r"Loss\nper epoch",
        r"One.\nTwo",
        r"$a$\nand $b$",
        r"$5\nor $6",
        r"\t",
        r"a\r\nb",
        r"\u00e9 \"a\"",
        r"0,1\n2,3",
    ],
)
def test_escapes_that_are_meant_still_work(text):
    assert read(f'a = "{text}"') == tomllib.loads(f'a = "{text}"')


def test_lists_with_one_kind_of_comma_and_lists_in_text_are_read():
    text = "a = [0,5]\nb = [0, 5]\nc = [[0,1], [2,3]]\nd = [0.5,1, 2]\ne = '[0,5, 1]' # [0,5, 1]"
    assert read(text) == tomllib.loads(text)


@pytest.mark.parametrize(
    "manifest",
    [
        r'gallery = "On $\rho$"',
        r'output = "build\n1"',
        r'output = "\nightly"',
        r'lectures.a = { chapters = "hessian", title = "\theta" }',
        r'lectures.a = { chapters = "hessian", subtitle = "$x \neq y$" }',
        r'lectures.a = { chapters = "hessian", recordings = "week\narration" }',
        r'assets.a = { topic = "tangent-gap", params = { potential = "x\times x" } }',
        r'assets.a = { scene = "talks\n1.py:Intro" }',
    ],
)
def test_a_manifest_with_such_a_backslash_builds_nothing(manifest):
    read(manifest.replace("\\", "/"))
    Path("a.toml").write_text(manifest)
    result = run("build", "a.toml")
    assert (result.exit_code, "single quotes" in result.stderr) == (2, True), result.output
    assert [path.name for path in Path().iterdir()] == ["a.toml"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("topic = “hessian”", "curly"),
        ("topic = ‘hessian’", "curly"),
        ("topic = « hessian »", "curly"),
        ('topic = "hessian”', "curly"),
        ("topic = 'hessian’", "curly"),
        ('formats = ["pdf”, "svg"]', "curly"),
        ('formats = ["pdf", „svg“]', "curly"),
        ("[assets.“a”]", "curly"),
        ("title = 'L'écart'", "apostrophe"),
        ("title = 'the students' work'", "apostrophe"),
        ("title = 'the 90's'", "apostrophe"),
        (r"title = '$\psi''(x)$'", "apostrophe"),
        ("a = { title = 'Amari's book' }", "apostrophe"),
        ('title = "a "flat" space"', "quotation mark"),
        ('title = "a', "not closed"),
        ("title = 'a", "not closed"),
        ("title = '''a", "not closed"),
        ('title = """a', "not closed"),
        ('output = "out\\"', "backslash"),
        ("fps = 29,97", "decimal comma"),
        ("params = { probe = 2,5 }", "decimal comma"),
        ("params = { probe = 2,5, base = 1 }", "decimal comma"),
        ("p = [0,05, 1]", "decimal comma"),
        ("p = [0,5; 1,5]", "decimal comma"),
        ("p = [0,5, -1]", "decimal comma"),
        ("p = [[1, 2], [1, 2,5]]", "decimal comma"),
        ("p = [1; 2]", "semicolons"),
        ("title = 'l'«\xa0écart\xa0»'", "apostrophe"),
        ("p = [–1, 2]", "en dash"),
        ("p = −1", "minus sign"),
        ("p = 1e–3", "en dash"),
        ("[tangent–gap.1]", "en dash"),
        ("p\xa0= 1", "no-break space"),
        ('p = "a"\xa0', "no-break space"),
        ("\xa0\xa0p = 1", "no-break space"),
        ("p = [1,\u202f2]", "no-break space"),
        ("\u200bp = 1", "zero width space"),
        ("p ＝ 1", "fullwidth equals"),
        ('p = ["a"，"b"]', "fullwidth comma"),
        ("[assets.géodésiques]", 'needs quotes, as in [assets."géodésiques"]'),
        ("[écart.1]", 'needs quotes, as in ["écart".1]'),
        ("[assets.my plot]", 'needs quotes, as in [assets."my plot"]'),
        ("params = { θ = 1 }", "key with accents"),
        ("topic = hessian", "text needs quotes"),
        ("topic = tangent-gap", "text needs quotes"),
        ("title = Écart", "text needs quotes"),
        ("width = 8.5cm", "text needs quotes"),
        ("beats = 1-5", "text needs quotes"),
        ("size = 640x480", "text needs quotes"),
        ("p = [1/3, 2]", "text needs quotes"),
        ("e = #0050A0", "text needs quotes"),
        ("letters = True", "lower case"),
        ("p = .5", "digit on each side"),
        ("p = [1., 2]", "digit on each side"),
        ("p = [1 2]", "comma"),
        ("p = (1, 2)", "square brackets"),
        ('topic: "hessian"', "colon"),
        ('params = { "p": 1 }', "colon"),
        ("params = { p = 1,", "must close"),
        ("params = { p = 1, }", "no comma"),
        ("first = 2", "twice"),
        ("```toml", "Markdown"),
    ],
)
@pytest.mark.parametrize("rest", ["", "\n", "\nlast = 1\n", "\nlast = 'a'\nleast = \"b\"\n"])
def test_an_error_names_the_line_and_the_cause(line, cause, rest):
    with pytest.raises(BadInput, match=rf"^{FAULT} at line 2\b.*{re.escape(cause)}"):
        read(f"first = 1\n{line}{rest}")


def test_whatever_is_wrong_the_error_is_ours():
    rng = random.Random(0)
    for _ in range(400):
        text = "".join(rng.choices([*"\"'\\[]{}=,.\n\0 a1é“#", "'''", '"""', "a = ", "\\t", "\\u"], k=7))
        try:
            assert read(text) == tomllib.loads(text)
        except BadInput as error:
            assert re.match(rf"{FAULT} at line \d", str(error))
