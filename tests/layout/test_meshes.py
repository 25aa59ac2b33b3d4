"""Labels keep off the mesh of a surface."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.marks import Label, ProjectedLines, xy
from duallyflat.diagrams.sources import topic_from
from duallyflat.diagrams.space.cameras import Window
from duallyflat.layout.labels import still_layers
from duallyflat.layout.panels import place_panel
from duallyflat.layout.rows import PlotArea
from duallyflat.layout.shapes import Box, Words
from duallyflat.layout.style import VIDEO


def on_the_mesh(panel):
    box = Box(0, 0, 760 * panel.aspect, 760)
    placed = place_panel(Diagram({"space": panel}), "space", PlotArea(box, 800), VIDEO)
    layers = still_layers({"space": placed}, VIDEO)["space"]
    lines = [Path(line) for name, shape, _ in layers if name == "surface.mesh" for line in shape.lines]
    boxes = {name: Bbox.from_extents(*shape.box) for name, shape, _ in layers if isinstance(shape, Words)}
    return {name for name, box in boxes.items() if any(line.intersects_bbox(box, False) for line in lines)}


def test_words_leave_a_mesh_but_not_a_grid():
    mesh = ProjectedLines([*xy(np.linspace(0.5, 1, 11)[:, None], [0, 1])], weight="hair")
    panel = Window((0, 1), (0, 1)).panel(
        "", {"surface.mesh": mesh, "name": Label("words", (0.55, 0.5), side=0)}
    )
    assert on_the_mesh(panel) == set()
    assert on_the_mesh(replace(panel, in_space=False)) == {"name"}


@pytest.mark.parametrize("kappa", [-3, -1, -0.3, 1])
def test_only_the_names_of_marks_amid_the_saddle_lie_on_it(kappa):
    panel = topic_from("dropout-submodels")({"kappa": kappa}).figure().panels["model"]
    assert on_the_mesh(panel) <= {"mean.label", "gap.label"}
