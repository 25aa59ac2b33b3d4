"""All that a Topic subclass of your own is made from."""

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import readout, stated, written_point
from duallyflat.diagrams.core.formula_topic import stated_constants
from duallyflat.diagrams.core.marks import Cloud, Curve, Grid, Label, Point, Polyline, Region, even_knots, xy
from duallyflat.diagrams.core.parameters import (
    boolean,
    choice,
    formula,
    integer,
    number,
    numbers,
    rows,
    table,
    text,
)
from duallyflat.diagrams.core.topic import Report, Topic
from duallyflat.diagrams.plot import Plot, PlotTopic
from duallyflat.diagrams.tables import Dataset, DataTopic
from duallyflat.errors import BadInput, blame

__all__ = [
    "Axis",
    "BadInput",
    "Cloud",
    "Curve",
    "DataTopic",
    "Dataset",
    "Diagram",
    "FamilyTopic",
    "Grid",
    "Label",
    "Panel",
    "Plot",
    "PlotTopic",
    "Point",
    "Polyline",
    "Region",
    "Report",
    "Topic",
    "blame",
    "boolean",
    "choice",
    "even_knots",
    "family_point",
    "formula",
    "framing",
    "integer",
    "number",
    "numbers",
    "readout",
    "rows",
    "stated",
    "stated_constants",
    "table",
    "text",
    "written_point",
    "xy",
]
