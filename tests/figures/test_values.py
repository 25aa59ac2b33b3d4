"""The `values` format: its rounding, its place in a build, and a paper that quotes from it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

import duallyflat
from duallyflat import Plot
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.figures.values import values_file
from duallyflat.pipeline.writers.figure_files import write_topic
from tests.figures.test_paper_latex import compiled
from tests.support.cases import PLAIN
from tests.support.painted import run
from tests.support.papers import ICML, needs_tex
from tests.support.projects import build, edit, having, stale, write
from tests.support.sweeps import sweep

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PICTURE = """
    from duallyflat import Plot

    def fit(loss=0.25):
        plot = Plot("gaussian")
        plot.point((0, 1))
        plot.value("loss", loss)
        return plot
"""


def quotes(text):
    """By name, each value with no grouping or spacing."""
    found = re.findall(r"dfvalue:\\detokenize\{[^:]*:(.*)\}\\endcsname\{\\ensuremath(.*)", text)
    return {name: re.sub(r"[{}%]|\\allowbreak", "", value) for name, value in found}


def with_values(**values):
    plot = Plot("gaussian")
    plot.point((0, 1))
    for name, value in values.items():
        plot.value(name, value)
    return plot


def written(source, asset):
    write_topic(source, {}, ICML, "values", Path("draft"), asset)
    return Path("draft").read_text("utf-8")


@pytest.mark.parametrize(
    ("topic", "name", "expected"),
    [
        ("pythagoras", "kl_pr", "1.112"),
        ("pythagoras", "r", "(0.0741,1.06)"),
        ("fisher-ellipses", "kl", "0.05125"),
        ("curvature-volume", "ratio_gaussian", "1.0424"),
        ("parallel-transport", "inner_end_m", "-0.007"),
        ("projection", "m_foot", "(0,1.8)"),
        ("chart-bending", "natural", "(0.25,-0.125)"),
    ],
)
def test_a_quote_has_the_digits_that_the_figure_prints(topic, name, expected):
    assert quotes(written(topic, "a"))[name] == expected
    texts = " ".join(text.get_text() for text in duallyflat.figure(topic).findobj(Text))
    assert set(re.findall(r"[\d.]+", expected)) <= set(re.findall(r"[\d.]+", re.sub("[{}]", "", texts)))


TRAINED = [("dropout-network", {})]


@sweep([case for case in PLAIN if case not in TRAINED], slow=TRAINED, seed=0)
def test_every_quote_is_near_its_value(topic, params):
    topic = load_topic(topic, params)
    found = quotes(values_file(topic, "a"))
    for key, value in topic.values.items():
        assert key in found
        for index, number in np.ndenumerate(value) if np.size(value) <= 1000 else ():
            quoted = found[".".join([key, *(str(i + 1) for i in index)])]
            assert float(quoted.replace(r"\times10^", "e")) == pytest.approx(number, rel=5e-3, abs=5e-4)


def test_numbers_vectors_and_matrices_of_a_plot():
    expected = {
        "n": (12000, "12000"),
        "zero": (0.0, "0.000"),
        "tiny": (-2e-15, r"-2.000\times10^-15"),
        "far": (np.inf, r"\infty"),
        "small": ([1e-5, 0.5], r"(1.000\times10^-5,0.500)"),
        "m": (np.eye(2), "((1.000,0.000),(0.000,1.000))"),
        "long": (np.arange(2000.0), r"(0.000,1.000,2.000,\ldots,1999.000)"),
        "none": ([], "()"),
    }
    found = quotes(written(with_values(**{name: value for name, (value, _) in expected.items()}), "a"))
    assert {name: found[name] for name in expected} == {name: text for name, (_, text) in expected.items()}
    assert (found["m.2"], found["m.2.2"]) == ("(0.000,1.000)", "1.000") and "long.1" not in found


def test_a_build_treats_the_file_as_any_output():
    manifest = """
        gallery = true
        [assets.fit]
        topic = "mine.py:fit"
        formats = ["tex", "values"]
    """
    write({"mine.py": PICTURE, "duallyflat.toml": manifest})
    assert set(having("built", build())) == {"fit.tex", "fit.values.tex", "index.html"}
    file, page = Path("assets/fit.values.tex"), Path("assets/index.html").read_text()
    assert quotes(file.read_text()) == {"loss": "0.250"} and not stale()
    assert 'href="fit.values.tex"' in page and "duallyflat data mine.py:fit -o fit.values.tex" in page
    for command in ("data", "figure"):
        result = run(command, "mine.py:fit", "-o", f"{command}/fit.values.tex")
        assert "it includes" not in result.output
        assert Path(command, "fit.values.tex").read_bytes() == file.read_bytes()

    edit("mine.py", "0.25", "0.75")
    assert "fit.values.tex" in stale("--only", "fit")
    edit("duallyflat.toml", ', "values"', "")
    edit("duallyflat.toml", "gallery = true", "")
    build("--prune")
    assert not file.exists() and Path("assets/fit.tex").exists()


def test_names_that_cannot_be_written():
    assert ".values.tex" in run("data", "hessian", "-o", "a.values").output and not Path("a.values").exists()
    entries = (
        'a = { topic = "hessian", formats = "values" }\n"A.values" = { topic = "hessian", formats = "tex" }'
    )
    write({"duallyflat.toml": f"[assets]\n{entries}"})
    assert "both write a.values.tex" in run("build").output


@needs_tex
def test_a_paper_quotes_values_from_several_files():
    assert run("figure", "pythagoras", "-o", "proj.values.tex").exit_code == 0
    odd = {"Zoe\u0308's 図": "Zoë's 図", "a_b&$~  c": "a_b&$~  c", "50%#^^{": r"50\%\#\^\^\{"}
    for number, asset in enumerate(odd):
        Path(f"{number}.tex").write_text(written(with_values(coût_1=number - 7.5), asset), "utf-8")
    body = (
        r"\tableofcontents\markboth{}{\MakeUppercase{\dfvalue{proj}{kl_qr}}}"
        r"\section{Is \dfvalue{proj}{kl_pq}}"
        r"[{\input{0}}\input{1}\unskip\input{2}\unskip] Sum \dfvalue{proj}{kl_pr} at $R = \dfvalue{proj}{r}$,"
        r"$\dfvalue{proj}{r.2}^2$, \dfvalue{proj}{leftover}."
    ) + "".join(rf" \dfvalue{{{typed}}}{{coût_1}}" for typed in odd.values())
    preamble = r"\documentclass{article}\pagestyle{myheadings}\input{proj.values.tex}"
    text = "".join(compiled(Path(), preamble, body).split())
    assert "Sum1.112atR=(0.0741,1.06),1.062,0.000.−7.500−6.500−5.500" in text
    assert text.count("Is0.472") == 2 and "0.640" in text


@needs_tex
@pytest.mark.parametrize(
    ("quote", "message"),
    [
        (r"\dfvalue{proj}{kl_rp}", "`proj' has no value `kl_rp'.*It has r, kl_pq, kl_qr, kl_pr"),
        (r"$\dfvalue{my_fit}{r}$", "No values of `my_fit' are known.*Input my_fit.values.tex first"),
    ],
)
def test_an_unknown_name_is_a_latex_error(quote, message):
    source = r"\documentclass{article}" + written("pythagoras", "proj")
    Path("paper.tex").write_text(rf"{source}\begin{{document}}{quote}\end{{document}}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True, text=True)
    assert done.returncode and done.stdout.count("\n! ") == 1
    assert re.search(f"Package duallyflat Error: {message}", done.stdout, re.DOTALL)
