"""Voronoi cells under a divergence, and Lloyd's algorithm for k-means."""

from typing import Any

import numpy as np

from duallyflat.geometry import Array, NoSolution
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Script, arrange, beat, draw, focus, formula, jump, sentence, show, sweep
from duallyflat.topics import BadInput, DataTopic, Plot, PlotTopic, blame, choice, integer, rows

MOST_CLUSTERS, MOST_FILMED = 30, 2000


class Voronoi(DataTopic, PlotTopic):
    """Cells that are curved in one chart are straight in another, and k-means never raises its loss."""

    video_title = "Voronoi cells and k-means"

    sites: Any = rows(None, "centres to start from", lambda t: t.atlas.coordinates, lambda t: t.atlas.total)
    clusters: int = integer(None, "how many centres to draw by k-means++, with no sites", (1, MOST_CLUSTERS))
    kind: str = choice("m", "m for KL[x:centre], or e for KL[centre:x]", ("m", "e"))
    seed: int = integer(0, "for k-means++", (0, 9999))
    steps: int = integer(None, "the most Lloyd's steps; by default 300, or none from sites", (0, 1000))

    def setup(self) -> None:
        data, atlas, has_sites = self.data, self.atlas, self.sites is not None
        if has_sites and (len(self.sites) > MOST_CLUSTERS or self.clusters not in (None, len(self.sites))):
            raise BadInput(f"sites: give at most {MOST_CLUSTERS}, and leave out `clusters`")
        if self.clusters is None:
            starts = self.sites if has_sites else np.unique(data.points[data.weights > 0], axis=0)[:4]
            self.clusters = len(starts)
        self.steps = (0 if has_sites else 300) if self.steps is None else self.steps
        start = data.points, self.sites if has_sites else self.clusters, data.weights, self.kind
        self.notes = [*data.notes]
        with blame("sites" if has_sites else "clusters"):
            try:
                self.found = data.family.kmeans(*start, seed=self.seed, steps=self.steps)
            except NoSolution:
                self.found = data.family.kmeans(*start, seed=self.seed, steps=0)
                self.notes.append(f"a cluster has no {self.kind}-centroid, so no step is taken")
            if np.isnan(data.shown(self.found.history)).any():
                raise BadInput("a centre gives the three `classes` no probability; choose others")
        self.last = len(self.found.history) - 1
        self.has_graph = np.isfinite(self.found.losses).sum() > 1
        self.flat = "expectation" if self.kind == "m" else "natural"
        self.charts = atlas.charts("ordinary", self.flat, "natural", "expectation")[:2]
        self.order = atlas.divergence(*("xc" if self.kind == "m" else "cx"))
        self.filmed = data.rows(MOST_FILMED)

    def _plot(self, most: int | None, labels: Any, history: Array) -> Plot:
        """The centres are the last of their `history`."""
        data, plot = self.data, Plot(self.atlas, self.charts)
        points, classes = data.cloud(most)
        if classes is not None and data.is_faithful:
            plot.points(points, by=classes, name="points")
        else:
            plot.clusters(points, labels, name="points")
        if data.is_faithful:
            plot.cells(history[-1], self.kind, name="cells")
        for index, trail in enumerate(data.shown(history).swapaxes(0, 1)):
            plot.path(trail, dots=False, name=f"trails.{index}", role="ink", weight="thin")
            plot.point(trail[-1], name=f"centres.{index}")
        if self.has_graph:
            plot.axes("Lloyd's steps", "step", f"mean ${self.order}$", counts=True)
        return plot

    def draw(self) -> Plot:
        found = self.found
        plot = self._plot(None, found.labels[self.data.rows()], found.history)
        if self.has_graph:
            plot.graph(found.losses, label="loss", name="loss", role="gap")
            plot.graph_point(self.last, found.loss, name="loss.now", role="gap")
        plot.value("centres", found.centres, "", meaning="a row for each cluster")
        plot.value("labels", found.labels, "", meaning="the cluster of each point, counted from 0")
        plot.value("loss", found.loss, "", meaning="the mean divergence between a point and its centre")
        after = f" after {self.last} step{'s' * (self.last > 1)}" * bool(self.last)
        plot.note(rf"$k = {self.clusters}$, mean ${self.order} = \gap{{\val{{loss}}}}${after}")
        for note in self.notes:
            plot.note(note)
        return plot

    def animate(self, step: float = 0) -> Plot:
        """Within a step the centres move, and at its end the points change cluster."""
        data, family, history, losses = self.data, self.data.family, self.found.history, self.found.losses
        done, share = int(step), step % 1
        labels = family.voronoi(history[done], self.kind).nearest(data.points[self.filmed])
        so_far = history[: done + 1]
        if share:
            way = "m" if family.on_edge(history).any() else "e"
            so_far = np.array([*so_far, family.geodesic(history[done], history[done + 1], share, way)])
        plot = self._plot(MOST_FILMED, labels, so_far)
        plot.include(data.shown(np.concatenate(history)))
        plot.points(data.shown(data.points[self.filmed]), name="unsorted", role="muted")
        if self.has_graph:
            plot.graph(losses, name="loss", role="gap", until=step)
            plot.graph_point(done, losses[done], name="loss.now", role="gap")
        plot.value("loss", losses[done], "")
        return plot

    def caption(self) -> str:
        data = self.data
        cells = f" The edges of the cells are straight in the {self.flat} parameters." * data.is_faithful
        steps = f" Lloyd's steps (trails) move the centres to {self.kind}-centroids and never raise the loss."
        look = "own class" if data.labels is not None and data.is_faithful else "cluster"
        return (
            f"Each point $x$ belongs to the centre $c$ (large dot) with the least ${self.order}$, "
            f"and its marker shows its {look}.{cells}{steps * bool(self.last)}{data.remarks}"
        )

    def script(self) -> Script:
        data, kind, last = self.data, self.kind, self.last
        cells = ["cells"] * data.is_faithful
        loss = formula(rf"mean ${self.order} = \gap{{\val{{loss}}}}$")
        yield beat(
            f"Each point is {self.atlas.noun}."
            if len(self.filmed) == len(data.points)
            else f"Here are {len(self.filmed)} of the {len(data.points)} points.",
            arrange("chart"),
            show("unsorted"),
            say="Here is a set of points, which we want to sort into clusters.",
        )
        yield beat(
            "Each point joins the centre of least divergence.",
            [show("centres"), focus("centres", "cells", "points")],
            formula(f"$x$ joins the $c$ with the least ${self.order}$"),
            [
                show("points", seconds=1.5),
                moves.hide("unsorted"),
                sentence(2),
                draw(*cells, seconds=2),
                focus(),
            ],
            say="Place some centres, and give each point to the one with the least divergence."
            + " That divides the family into cells." * data.is_faithful,
        )
        if last:
            yield beat(
                f"Each centre moves to the {kind}-centroid of its points.",
                arrange("chart", "graph", widths=(7, 4)) if self.has_graph else (),
                show("trails", *["loss"] * int(self.has_graph)),
                formula(rf"$c$ minimises the mean of $\{kind}{{{self.order}}}$ in its cluster"),
                [focus("centres", "trails", "cells", "graph"), sweep(3, step=0.9999), focus()],
                say=f"Now move each centre to the {kind}-centroid of its own points.",
            )
            yield beat(
                r"Points choose again, and we repeat. The \gap{loss} never rises.",
                [jump(step=1), *loss, moves.hold(0.5)],
                [sweep(1.4, step=step) for step in range(2, min(last, 4) + 1)],
                [sentence(3), sweep(2.5 * (last > 4), step=last)],
                say="Then the points choose again, and we repeat. This is Lloyd's algorithm. "
                "Neither half of a step can raise the mean divergence.",
            )
        flat = self.atlas.display(self.atlas.charts(self.flat)[0])
        for place, chart in list(enumerate(self.charts))[1:]:
            display = self.atlas.display(chart)
            yield beat(
                f"In the {display.title}, the clusters are the same."
                if not cells
                else rf"In the {display.title}, every \{kind}{{edge}} is straight."
                if display is flat
                else rf"Those \{kind}{{edges}} were straight. In the {display.title}, they can bend.",
                formula(display.definition),
                [sweep(4, chart=place), sentence(3), focus(*cells)],
                say=f"Bend the picture into the {chart} parameters. No point changes its cluster."
                + f" The difference of two divergences is linear in the {self.flat} parameters, "
                "so there the edges are straight." * data.is_faithful,
            )
        yield beat(
            "The centres have settled. Another start could end elsewhere."
            if last and self.found.converged
            else r"The \gap{loss} is the mean divergence between points and centres.",
            loss,
            sweep(2, chart=0),
            say="The loss is the mean divergence between the points and their centres. "
            "It can depend on where the centres start.",
        )
