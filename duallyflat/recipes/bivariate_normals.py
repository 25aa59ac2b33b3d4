"""The e-, m-, Fisher–Rao and Wasserstein paths between two normals, as ellipses in the sample plane."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from duallyflat.geometry import Array, MultivariateNormal
from duallyflat.scenes.moves import Script, arrange, beat, draw, formula, hide, sentence, show, sweep
from duallyflat.topics import BadInput, Plot, PlotTopic, numbers, stated

NORMALS = MultivariateNormal(2)
STEPS, FINE = np.linspace(0, 1, 7), np.sin(np.linspace(0, np.pi / 2, 81)) ** 2  # times along a path
ENTRIES = (r"\Sigma_{11}", r"\Sigma_{12}", r"\Sigma_{22}")
TITLES = {"e": "e-geodesic", "m": "m-geodesic", "fisher_rao": "Fisher–Rao", "wasserstein": "Wasserstein"}
ROLES: dict[str, Any] = {"e": "e", "m": "m", "fisher_rao": "fisher", "wasserstein": "series4"}
DASHES: dict[str, Any] = {"e": "solid", "m": "dashed", "fisher_rao": "dotted", "wasserstein": "dash-dot"}
SHAPES: dict[str, Any] = {"P": "circle", "Q": "square"}
PARTS = ("ellipse", "steps", "track")  # of a path


class BivariateNormals(PlotTopic):
    """Between two normals, each of four geometries has its own path of ellipses."""

    video_title = "Four paths between two normals"

    mean_p: Array = numbers((-2, 0), "the mean of P", ("x", "y"), symbol=r"\mu_P")
    cov_p: Array = numbers((0.7, 0.5, 0.8), "its covariance, as xx, xy, yy", ENTRIES, symbol=r"\Sigma_P")
    mean_q: Array = numbers((2, 0.5), "the mean of Q", ("x", "y"), symbol=r"\mu_Q")
    cov_q: Array = numbers((0.5, -0.5, 1.2), "its covariance, as xx, xy, yy", ENTRIES, symbol=r"\Sigma_Q")

    def setup(self) -> None:
        self.ends = np.array([_normal("p", self.mean_p, self.cov_p), _normal("q", self.mean_q, self.cov_q)])
        if not max(NORMALS.kl(self.ends, self.ends[::-1])) < 5e5:
            raise BadInput("mean_q, cov_q: P and Q differ by over 1,000 widths; make them more alike")
        self.paths = _paths(self.ends)

    def draw(self) -> Plot:
        plot = Plot(charts=None)
        for name, path in self.paths.items():
            _add_plane(plot, name, rf"\{ROLES[name]}{{{TITLES[name]}}}", self.ends, {name: path})
            _add_ellipses(plot, name, name, path(STEPS[1:-1]), path(0.5))
            plot.value(f"midpoint_{name}", path(0.5), meaning="its mean, then its covariance row by row")
        plot.share(*self.paths)
        transport = NORMALS.wasserstein_distance(*self.ends)
        plot.value("distance", self.paths["fisher_rao"].length, r"\fisher{Fisher–Rao distance}")
        plot.value("wasserstein", transport, r"\series4{$W_2$}", meaning="the 2-Wasserstein distance")
        plot.note(stated(**{r"\mu_P": self.mean_p, r"\Sigma_P": self.cov_p}))
        plot.note(stated(**{r"\mu_Q": self.mean_q, r"\Sigma_Q": self.cov_q}))
        return plot

    def _stage(self, push: float) -> tuple[Plot, dict[str, Any]]:
        """All four paths in one plane, as `push` turns P and Q into two needles that lean together."""
        (p, q), covariances = NORMALS.moments(self.ends)
        half = complex(*(q - p)) / 2
        half = max(abs(half), 1.2 * np.sqrt(covariances.max())) * np.exp(1j * np.angle(half))
        frame = np.array([[half.real, -half.imag], [half.imag, half.real]])
        shapes = frame @ [[[0.2, lean], [lean, 0.2]] for lean in (0.19, -0.19)] @ frame.T
        needles = NORMALS.point((p + q) / 2 + np.outer((-1, 1), frame[:, 0]), shapes)
        ends = NORMALS.wasserstein_geodesic(self.ends, needles, push) if push else self.ends
        plot, paths = Plot(charts=None), _paths(ends)
        _add_plane(plot, "plane", "the sample plane", ends, paths)
        return plot, paths

    @cached_property
    def still(self) -> Plot:
        """With room for every ellipse that is to come."""
        plot, _ = self._stage(0)
        for room, paths in map(self._stage, (0, 0.5, 1)):
            for path in paths.values():
                room.graph_ellipse(*NORMALS.moments(path(FINE[::4])), panel="plane")
            plot.include(room)
        return plot

    def animate(self, push: float = 0, e: float = 0, m: float = 0, fr: float = 0, w: float = 0) -> Plot:
        """The last four are the times of the ellipses that travel."""
        plot, paths = self._stage(push) if push else (self.still.copy(), self.paths)
        for (name, path), t in zip(paths.items(), (e, m, fr, w), strict=True):
            _add_ellipses(plot, "plane", name, path(STEPS[t >= STEPS]), path(t))
        return plot

    def caption(self) -> str:
        is_closed = (self.mean_p == self.mean_q).all() or (self.cov_p == self.cov_q).all()
        return (
            "Each ellipse is a normal, drawn one standard deviation from its mean. Each panel shows a path "
            "from $P$ to $Q$ at equal steps of time, with the track of its mean, and its midpoint shaded. "
            "The e-geodesic averages precisions, the m-geodesic has the moments of the mixture, Fisher–Rao "
            "is shortest in the Fisher metric, and Wasserstein moves mass least. Covariances are given as "
            f"$({', '.join(ENTRIES)})$." + " The Fisher–Rao path is found numerically." * (not is_closed)
        )

    def script(self) -> Script:
        legend = formula(r"$\qquad$".join(rf"\{ROLES[name]}{{{title}}}" for name, title in TITLES.items()))

        def walk(name: str, pose: str, equation: str) -> list[Any]:
            earlier = [f"ellipse.{each}" for each in TITLES][: [*TITLES].index(name)]
            enter = show(*earlier, "track", opacity=0.3), show(*(f"{part}.{name}" for part in PARTS))
            there, back = (sweep(seconds, linear=False, **{pose: t}) for seconds, t in ((3, 1), (1.2, 0.5)))
            return [*enter, *formula(equation), there, sentence(2), hide("steps"), back]

        yield beat(
            "Each ellipse is a normal distribution. What lies between them?",
            [*arrange("plane"), show("P", "Q")],
            [sentence(2), draw("track", seconds=2.5)],
            say="Here are two normal distributions in the plane. How should one turn into the other?",
        )
        yield beat(
            r"The \e{e-geodesic} multiplies the densities, so precisions average.",
            walk("e", "e", r"$\e{\Sigma_t^{-1}} = (1-t)\,\Sigma_P^{-1} + t\,\Sigma_Q^{-1}$"),
            say="The e-geodesic multiplies powers of the densities. It favours places that both find likely.",
        )
        yield beat(
            r"The \m{m-geodesic} has the mean and covariance of their mixture.",
            walk(
                "m", "m", r"$\m{\Sigma_t} = (1-t)\,\Sigma_P + t\,\Sigma_Q + t(1-t)\,\Delta\mu\,\Delta\mu^T$"
            ),
            say="The m-geodesic matches their mixture, so any gap between the means adds to its width.",
        )
        yield beat(
            r"The \fisher{Fisher–Rao geodesic} is shortest in the Fisher metric.",
            walk("fisher_rao", "fr", r"length $\fisher{\val{distance}}$"),
            say="Fisher–Rao is the shortest path, where a wider distribution moves its mean more cheaply.",
        )
        yield beat(
            r"The \series4{Wasserstein path} carries the mass along straight lines.",
            walk("wasserstein", "w", r"$W_2 = \series4{\val{wasserstein}}$"),
            say="Optimal transport moves each grain of probability in a straight line, as little as it can.",
        )
        yield beat(
            "Make $P$ and $Q$ thin, and lean them together.",
            [*legend, show("ellipse", "track"), sweep(4, push=1)],
            say="Now make both of them thin, and lean them together. The four midpoints are quite unlike.",
        )
        yield beat(
            r"Now \m{m} swells, \e{e} shrinks and swerves, and \series4{Wasserstein} slides.",
            [*legend, sweep(1.5, e=0, m=0, fr=0, w=0), sentence(1), sweep(2.2, m=0.5)],
            [sentence(2), sweep(2.2, e=0.5), sentence(3), sweep(1.8, fr=0.5), sweep(1.8, w=0.5)],
            say="The m-geodesic swells to cover both. The e-geodesic shrinks to where they agree. "
            "Fisher–Rao lies between those two, and Wasserstein slides straight across.",
        )
        yield beat(
            "What lies halfway depends on the geometry.",
            [*legend, sweep(3, push=0)],
            say="Each path is straight in its own geometry, and each has its own idea of halfway.",
        )


def _normal(key: str, mean: Array, entries: Array) -> Array:
    if mean.shape != (2,) or not np.abs(mean).max() <= 1e6:
        raise BadInput(f"mean_{key}: give two numbers, x and y, within ±1e6")
    if entries.shape != (3,) or not (sizes := np.linalg.eigvalsh(matrix := entries[[[0, 1], [1, 2]]]))[0] > 0:
        raise BadInput(f"cov_{key}: give a positive-definite xx, xy, yy, which has xx > 0 and xy² < xx·yy")
    if not max(1e-6 * sizes[1], 1e-8) <= sizes[0] <= sizes[1] <= 1e12:
        raise BadInput(f"cov_{key}: give widths from 1e-4 to 1e6, and within a factor of 1,000")
    return NORMALS.point(mean, matrix)


def _paths(ends: Array) -> dict[str, Any]:
    paths = [NORMALS.path(ends[0], ends[1], kind) for kind in ("e", "m", "fisher-rao")]
    return dict(zip(TITLES, [*paths, partial(NORMALS.wasserstein_geodesic, *ends)], strict=True))


def _add_plane(plot: Plot, panel: str, title: str, ends: Array, paths: dict[str, Any]) -> None:
    plot.axes(title, panel=panel)
    for name, path in paths.items():
        plot.graph(*path(FINE).T[:2], panel=panel, name=f"track.{name}", role=ROLES[name], weight="thin")
    for name, mean, covariance in zip("PQ", *NORMALS.moments(ends), strict=True):
        look: Any = {"panel": panel, "role": "ink", "weight": "thin", "side": "below"}
        plot.graph_ellipse(mean, covariance, f"${name}$", name=f"{name}.{panel}", **look)
        plot.graph_point(*mean, name=f"{name}.{panel}.mean", shape=SHAPES[name], **look)


def _add_ellipses(plot: Plot, panel: str, name: str, steps: Array, shaded: Array) -> None:
    look, (mean, covariance) = {"panel": panel, "role": ROLES[name]}, NORMALS.moments(shaded)
    plot.graph_ellipse(*NORMALS.moments(steps), name=f"steps.{name}", weight="hair", **look)
    plot.graph_ellipse(mean, covariance, name=f"ellipse.{name}", dash=DASHES[name], fill=True, **look)
    plot.graph_point(*mean, name=f"ellipse.{name}.mean", small=True, **look)
