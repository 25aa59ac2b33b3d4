"""A table's rows as points of a family, with their weights and labels."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from duallyflat import geometry
from duallyflat.diagrams.atlases import any_atlas
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.markup import with_escapes
from duallyflat.diagrams.tables.classes import Classes, chosen, likeliest
from duallyflat.diagrams.tables.columns import candidates, for_coordinates
from duallyflat.diagrams.tables.reading import table_of
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Categorical, Family
from duallyflat.geometry.families.categorical import normalised
from duallyflat.geometry.numerics.arrays import as_text

_MOST_STATED = 60  # numbers that a caption has room for


class Dataset:
    """The rows of a CSV, TSV or .npy file, an array or a data frame, as checked points of a family.

    `by` and `weights` each name a column, or give a value for each row. `columns` chooses those that hold
    the points. Of more than three outcomes, a picture shows three `classes`, as in "cat, dog+wolf, rest".
    """

    merges: ClassVar[bool] = True  # whether the picture is still true when outcomes are merged

    family: Family  # of the `points`: for n outcomes, Categorical(n)
    atlas: Atlas  # of the picture, for a Plot
    points: Array
    weights: Array  # they sum to 1
    labels: NDArray[Any] | None
    names: list[str]  # of the points' columns
    classes: Classes | None = None
    _rounded = 0  # how many rows do not quite sum to 1

    def __init__(
        self,
        points: Any,
        family: Any,
        *,
        by: Any = None,
        weights: ArrayLike | None = None,
        columns: str | Sequence[str | int] | None = None,
        classes: str | Sequence[str | int] | None = None,
        key: str = "points",  # the parameter that errors name
    ) -> None:
        self.key = key
        with blame("family"):
            found = family.family if isinstance(family, Atlas) else geometry.family(family)
            has_outcomes = isinstance(found, Categorical)
            if not has_outcomes:
                self.family, self.atlas = found, family if isinstance(family, Atlas) else any_atlas(found)
        with blame(self.key):
            self._table = table_of(points)
            self._check_count(self._table.rows)
        self._taken: list[int] = []
        with blame("by"):
            self.labels = None if by is None else self._labels(by)
        with blame("weights"):
            self.weights = normalised(self._weights(weights))
        with blame("columns"):
            picked = [*map(self._table.column, readers.words(() if columns is None else columns))] or None
        with blame(self.key):
            self.points = self._distributions(picked) if has_outcomes else self._coordinates(picked)
        with blame("classes"):
            self._choose(readers.words(() if classes is None else classes))

    def shown(self, points: ArrayLike) -> Array:
        """Points of the `family`, as the picture has them. One with none of its classes becomes NaN."""
        found = np.asarray(points, dtype=float)
        return self.classes.shown(found) if self.classes else found

    def rows(self, most: int | None = None) -> NDArray[np.intp]:
        """The indices of the points that the picture can show, or of a fixed sample of them."""
        rows = np.flatnonzero(~np.isnan(self.shown(self.points)[:, 0]))
        if most and len(rows) > most:
            return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
        return rows

    def cloud(self, most: int | None = None) -> tuple[Array, NDArray[Any] | None]:
        """The points of those `rows` as they are shown, with labels for `Plot.points`."""
        shown, rows = self.shown(self.points), self.rows(most)
        if self.labels is None or self.labels.dtype.kind != "U":
            return shown[rows], None if self.labels is None else self.labels[rows]
        names, members = np.unique(self.labels, return_inverse=True)
        return shown[rows], np.array([with_escapes(name) for name in names])[members[rows]]

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """The place of each row's label among the sorted labels. With no labels, all are 0."""
        labels = np.zeros(len(self.points)) if self.labels is None else self.labels
        return np.unique(labels, return_inverse=True)[1]

    @property
    def is_faithful(self) -> bool:
        """Whether the picture has every outcome, so that its divergences are those of the data."""
        return not (self.classes and self.classes.summary)

    @property
    def notes(self) -> list[str]:
        """What a figure must say of points that it has no place for."""
        lost = int(np.isnan(self.shown(self.points)[:, 0]).sum())
        rows = "1 row is" if lost == 1 else f"{lost} rows are"
        return [f"{rows} not drawn, having none of these classes"] * bool(lost)

    @property
    def remarks(self) -> str:
        """Sentences to end a caption with, on how the table was made into the picture."""
        sentences = []
        if self.classes and not self.is_faithful:
            first, second, third = self.classes.names
            how = "rescaled to sum to 1" if self.classes.omits else "with outcomes merged"
            sentences.append(
                f"The values are for all {self.family.size} outcomes, and the picture shows "
                f"{first}, {second} and {third}, {how}."
            )
        if self._rounded and not self.is_stated_in_full:
            rows = "1 rounded row is" if self._rounded == 1 else f"{self._rounded} rounded rows are"
            sentences.append(f"{rows} rescaled to sum to 1.")
        return "".join(f" {sentence}" for sentence in sentences)

    @property
    def is_stated_in_full(self) -> bool:
        """Whether it is a few bare points, which a caption can list and the explorer can drag."""
        table = self._table
        is_bare = not (table.file or table.has_headings) and self.names == table.names
        return is_bare and self.points.size <= _MOST_STATED

    def stated(self, params: dict[str, Any]) -> dict[str, Any]:
        """A topic's parameters for its caption, with a file's name or a summary in place of a long table."""
        short: dict[str, Any] = {}
        if not self.is_stated_in_full:
            short[self.key] = self._table.file or f"{len(self.points)} rows of {self.family.size} numbers"
        for key in ("by", "weights"):
            if not isinstance(given := params.get(key), str | None) and np.size(given) > _MOST_STATED // 3:
                short[key] = "as given"
        return params | short

    def _check_count(self, count: int) -> None:
        if not count:
            raise BadInput(f"{self._table.file or 'the table'} has no rows")

    def _each_row(self, given: Any, from_column: Callable[[int], NDArray[Any]]) -> NDArray[Any]:
        if isinstance(given, str):
            self._taken.append(self._table.column(given))
            return from_column(self._taken[-1])
        if (values := np.asarray(given)).shape != (self._table.rows,):
            raise BadInput(f"there are {values.size} for {self._table.rows} {self.key}; give one for each")
        return values

    def _labels(self, by: Any) -> NDArray[Any]:
        labels = self._each_row(str(by) if isinstance(by, int) else by, self._table.texts)
        labels = labels.astype(str) if labels.dtype == object else labels
        if labels.dtype.kind == "U" and (empty := labels == "").any():
            raise BadInput(f"{self._table.place(int(empty.argmax()))} has no label; give it one")
        return labels

    def _weights(self, given: ArrayLike | None) -> Array:
        if given is None:
            return np.ones(self._table.rows)
        weights = self._each_row(given, lambda column: self._table.numbers([column])[:, 0]).astype(float)
        if (faulty := ~((weights >= 0) & (weights <= 1e100))).any():
            row = int(faulty.argmax())
            raise BadInput(f"{self._table.place(row)} has {weights[row]:g}; give finite weights of 0 or more")
        if not weights.any():
            raise BadInput("all are 0; give some weight above 0")
        return weights

    def _coordinates(self, picked: list[int] | None) -> Array:
        table, family, symbols = self._table, self.family, self.atlas.coordinates
        if picked is None:
            picked = for_coordinates(table, candidates(table, self._taken, family.size), symbols, family.name)
        if len(picked) != family.size:
            raise BadInput(
                f"a {family.name} point has {family.size} numbers, and `columns` names {len(picked)}"
            )
        return self._checked(picked, f"is outside the {family.name} family; give {family.requirement}")

    def _distributions(self, picked: list[int] | None) -> Array:
        picked = candidates(self._table, self._taken, 2) if picked is None else picked
        if len(picked) < 2:
            raise BadInput(f"{self._table.file or 'the table'} needs a column of numbers for each outcome")
        self.family = Categorical(len(picked))
        if len(picked) == 2:
            self.atlas = any_atlas(self.family)
        remedy = (
            "if they are logits, apply softmax; if a column is no outcome, choose the others with `columns`"
        )
        points = self._checked(picked, f"is not probabilities that sum to 1; {remedy}")
        self._rounded = int((np.abs(points.sum(axis=1) - 1) > 1e-5).sum())
        return normalised(points)

    def _checked(self, columns: list[int], fault: str) -> Array:
        self.names, points = [self._table.names[each] for each in columns], self._table.numbers(columns)
        with np.errstate(all="ignore"):
            sound = self.family.contains(points) | self.family.on_edge(points)
        if not sound.all():
            row = int(sound.argmin())
            raise BadInput(f"{self._table.place(row)} has {as_text(points[row]):.60}, which {fault}")
        if (huge := np.abs(points).max(axis=1) > readers.LARGEST).any():
            place = self._table.place(int(huge.argmax()))
            raise BadInput(
                f"{place} has a number that is too large to draw; the limit is {readers.LARGEST:g}"
            )
        return points

    def _choose(self, typed: list[str]) -> None:
        if not isinstance(self.family, Categorical) or self.family.size < 3:
            if typed:
                raise BadInput("only a categorical family of three or more outcomes has them")
            return
        usual = likeliest(self.weights @ self.points, self.merges)
        self.classes = Classes(chosen(typed, self.names) if typed else usual, self.names)
        if self.classes.merges and not self.merges:
            raise BadInput("this picture is not true of merged classes; name three single ones")
        if np.isnan(self.shown(self.weights @ self.points)).any():
            raise BadInput("no row gives these any probability; choose others")
        self.atlas = self.classes.atlas
