"""Pictures made by placing objects in a family, which then show in every chart."""

from duallyflat.diagrams.plot.named import named_points
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.diagrams.plot.topic import PlotTopic

__all__ = ["Plot", "PlotTopic", "named_points"]
