from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from duallyflat import BadInput, Dataset, Plot
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.layout.plain import unicode
from duallyflat.topics import DataTopic, PlotTopic

pytestmark = pytest.mark.usefixtures("in_empty_folder")

POINTS = np.array([(0.8, 0.1, 0.1), (1 / 3, 1 / 3, 1 / 3), (0.25, 0.75, 0)])
CLEAN = "cat,dog,fox,kind\n0.8,0.1,0.1,a\n0.33,0.33,0.33,b\n0.25,0.75,0,a\n"


def saved(content, name="t.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def indexed(heading, row="{}"):
    header, *rows = CLEAN.splitlines()
    return "\n".join([heading + header, *(f"{row.format(k + 1)},{each}" for k, each in enumerate(rows))])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\n" + CLEAN.replace(",", "\t").replace("\n", "\n \n"),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace(",", ", ").replace("\n", ",\r"),
        CLEAN.replace("0.8,0.1,0.1", "80%,10 %,1E-01"),
        'cat,dog,fox,kind\n"0,8","0,1","0,1",a\n"0,33","0,33","0,33",b\n"0,25","0,75",0,a',
        indexed(","),
        indexed("Unnamed: 0,", "{}7"),
        indexed("id,"),
        indexed('"",', '"{}"'),
        indexed("", '"{}"'),
    ],
)
def test_a_file_is_read_however_it_was_saved(text):
    data = Dataset(saved(text), "categorical", by="kind")
    assert_allclose(data.points, POINTS)
    assert (data.names, data.labels.tolist()) == (["cat", "dog", "fox"], ["a", "b", "a"])
    assert data.remarks == " 1 rounded row is rescaled to sum to 1."


def test_arrays_and_frames_and_files_with_no_names():
    np.save("t.npy", POINTS.astype(np.float32))
    np.savetxt("t.tsv", POINTS)
    np.savetxt("t.csv", POINTS, delimiter=",", header="0,1,2", comments="")
    frame = dict(zip("abc", POINTS.T, strict=True))
    for source in ("t.npy", Path("t.tsv"), "t.csv", POINTS, POINTS.tolist(), frame, pa.table(frame)):
        assert_allclose(Dataset(source, "categorical").points, POINTS, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("mu,sigma\n-1,2\n3,4", {}),
        ("run,Sigma,loss,μ\n7,2,0.5,−1\n9,4,0.1,3", {}),
        ("sd;centre\n2;-1\n4;3", {}),
        ("a,b,c\n2,9,-1\n4,9,3", {"columns": "c, a"}),
        ("5,-1,2\n6,3,4", {"weights": "0", "columns": [1, 2]}),
    ],
)
def test_coordinates_are_found_by_their_headings(text, options):
    assert Dataset(saved(text), "gaussian", **options).points.tolist() == [[-1, 2], [3, 4]]


def test_a_coordinate_that_counts_the_rows_is_no_index():
    assert Dataset(saved("mu,sigma,loss\n1,5,7\n2,6,8"), "gaussian").points.tolist() == [[1, 5], [2, 6]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "\n\n0.5,0.4,0.3,b", {}, r"t.csv: line 7 has \(0.5, 0.4, 0.3\), which is not probabilities"),
        (CLEAN.replace(",b", ',"b\nb"') + "1.5,-0.5,0,a", {}, "line 6 .* is not probabilities"),
        (CLEAN + "0.5,NA,0.5,b", {}, "line 5 has 'NA' in the column 'dog'"),
        (CLEAN + "0.5,,0.5,b", {}, "line 5 has nothing in the column 'dog'"),
        (CLEAN + "\n0.5,0.5\n", {}, "line 6 has 2 cells and the first line has 4"),
        (CLEAN + "0.5,0.5,0,", {"by": "kind"}, "by: t.csv: line 5 has no label"),
        ("0.8,oops,0.1\n0.2,0.3,0.5", {}, "line 1 has 'oops'"),
        (CLEAN, {"by": "knid"}, "by: unknown column 'knid'; did you mean 'kind'"),
        (CLEAN, {"weights": "kind"}, "weights: t.csv: line 2 has 'a'"),
        (CLEAN, {"weights": [1, -1, 1]}, "weights: t.csv: line 3 has -1"),
        (CLEAN, {"classes": "cat,cat,dog"}, "classes: .* in two of them"),
        ("Results,,,\n" + CLEAN, {}, "line 1 has no heading for column 2.*a title"),
        ("cat,dog,fox\n", {}, "t.csv has no rows"),
        (" \n,,\n", {}, "t.csv is empty"),
        ("é,b\n0.5,0.5".encode("cp1252"), {}, "not UTF-8"),
        ("mu,sigma\n0,1\n1,0", {"family": "gaussian"}, "line 3 .* outside the gaussian family"),
        ("mu,sigma,loss\n0,NA,1", {"family": "gaussian"}, "line 2 has 'NA' in the column 'sigma'"),
        ("a,b,c\n0.5,0.49,0.01\n0.5,0.5,\n0.2,0.8,", {}, "line 3 has nothing in the column 'c'"),
        ("mean,variance\n0,1", {"family": "gaussian"}, "'variance' is not sigma"),
        ("a,b,c\n5,1,2", {"family": "gaussian"}, "3 columns of numbers.*`columns`"),
        ('mu,sigma\n"1,500",2', {"family": "gaussian"}, "line 2 .* decimal comma or a thousands"),
        ("mu;sigma\n0,5;1,5\n1.200;2,5", {"family": "gaussian"}, "line 3 has '1.200'"),
        ("0,1\n0.5,1.5\n2.5,0.7", {"family": "gaussian"}, "line 1 may be a header or a point"),
    ],
)
def test_a_fault_is_named_by_its_line(text, options, message):
    with pytest.raises(BadInput, match=message):
        Dataset(saved(text), **{"family": "categorical"} | options)


def test_too_many_rows_and_pickles_are_refused():
    with pytest.raises(BadInput, match="the limit is 2,000,000 rows"):
        Dataset(saved("1,0\n" * 2_000_010), "categorical")
    np.save("t.npy", np.array([{}, {}]))
    with pytest.raises(BadInput, match="not an array of numbers"):
        Dataset("t.npy", "categorical")


def test_more_outcomes_are_merged_or_chosen():
    frame = {"a": [0.1, 0], "b": [0.4, 0], "c": [0.2, 0], "d": [0.25, 1], "e": [0.05, 0]}
    data = Dataset(frame, "categorical")
    assert data.family.size == 5 and data.classes.names == ["b", "d", "a + c + e"]
    assert_allclose(data.shown(data.points), [(0.4, 0.25, 0.35), (0, 1, 0)])
    assert "5 classes merged to 3" in data.atlas.home.title and not data.notes
    data = Dataset(frame, "categorical", classes="c, a+e, b")
    assert_allclose(data.cloud()[0], [np.array([0.2, 0.15, 0.4]) / 0.75])
    assert "4 of 5 classes" in data.atlas.natural.title and data.notes[0].startswith("1 ")


def test_names_stay_text():
    names = [r"$\oops$", r"\e{50%} & _x^", "a#b}"]
    plot = Plot("categorical", ["triangle", "natural", "roots", "centred"])
    plot.points(dict(zip(names, POINTS.T, strict=True)) | {"by": names}, by="by")
    plot.portrait(POINTS[0])
    _, *corners = plot.charts["triangle"].backdrop((0, 1), (0, 1)).values()
    assert [unicode(label.text) for label in corners] == names
    assert {unicode(item.style.label) for item in plot.items.values()} == set(names)
    plot.figure(width="full").savefig("t.pdf")


class Average(DataTopic, PlotTopic):
    def draw(self):
        data, plot = self.data, Plot(self.atlas)
        plot.points(data)
        plot.point(data.shown(data.weights @ data.points), "$M$", name="M")
        plot.value("mean", data.weights @ data.points)
        return plot


def test_a_topic_gets_the_data_and_states_only_its_name():
    path = Path(saved("a,b,c,d,w\n0.1,0.2,0.3,0.4,1\n0.5,0.4,0.1,0,3")).absolute()
    topic = Average(family="categorical", points=path, weights="w")
    assert_allclose(topic.values["mean"], (0.4, 0.35, 0.15, 0.1))
    assert_allclose(topic.plot.items["M"].at, (0.4, 0.35, 0.25))
    assert topic.params["points"] == "t.csv" and "a, b and c + d" in topic.caption()
    for family in ("gaussian", "categorical", "beta", "x^4 + y^2 + x^2"):
        assert len(np.unique(Average(family=family).data.points, axis=0)) > 100


def test_a_line_goes_through_the_points_of_a_file():
    topic = load_topic("projection", {"through": saved("sigma,mu\n1,0\n2,1")})
    assert_allclose(topic.through, [(0, 1), (1, 2)])
