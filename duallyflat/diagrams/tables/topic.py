"""A topic about many points of any family, which may be the user's own."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, atlas_of
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.parameters import numbers, table, words
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.tables.dataset import Dataset
from duallyflat.errors import BadInput
from duallyflat.geometry import Array


@lru_cache(maxsize=8)
def _clouds(atlas: Atlas) -> Array:
    middles = np.array([(-0.75, -0.15), (0, -0.6), (0.75, -0.05), (-0.05, 0.45)])
    # With this seed, k-means takes several steps that can all be seen.
    steps = (middles[:, None] + 0.23 * np.random.default_rng(116).normal(size=(4, 30, 2))).reshape(-1, 2)
    return atlas.around(steps[np.hypot(*steps.T) < 1.1])


def table_options(example: str = "cat, dog+wolf, rest") -> tuple[Any, Any, Any, Any]:
    """Declares `weights`, `by`, `columns` and `classes`, which say how a Dataset reads a table."""
    return (
        numbers(
            None, "one for each row, in any unit, or a column's name; equal if left out", read=readers.or_name
        ),
        words(None, "the column of labels to colour by", read=readers.as_given),
        words(None, "the columns that hold the points, if there are others"),
        words(None, f'of more outcomes, the three to draw, as in "{example}"; by default the likeliest'),
    )


def options_of(topic: Topic) -> dict[str, Any]:
    return {key: getattr(topic, key) for key in ("weights", "by", "columns", "classes")}


class DataTopic(FamilyTopic):
    """Its `data` holds the `points`. Its `atlas` is that of the picture, with the names of any outcomes."""

    points: Any = table(
        None,
        'a CSV, TSV or .npy file, or rows as in "0,1; 2,3"; a sample if left out',
        lambda topic: topic.atlas.coordinates,
        lambda topic: topic.atlas.total,
    )
    weights, by, columns, classes = table_options()

    def sample(self, atlas: Atlas) -> Any:
        """The points if none are given: four clouds that overlap."""
        return _clouds(atlas)

    @cached_property
    def data(self) -> Dataset:
        atlas = atlas_of(self.family, self.domain, self.constants)
        data = Dataset(self.sample(atlas) if self.points is None else self.points, atlas, **options_of(self))
        if data.family.dim < 2:
            raise BadInput(f"points: a triangle needs 3 or more outcomes, not {data.family.size}")
        return data

    @cached_property
    def atlas(self) -> Atlas:
        return self.data.atlas

    @property
    def params(self) -> dict[str, Any]:
        params, data = super().params, self.data
        if data.is_stated_in_full:  # so its points and weights can be dragged and swept
            usual = {"points": data.points, "weights": np.ones(len(data.points))}
            params |= {key: value for key, value in usual.items() if params[key] is None}
        return params if self.points is None else data.stated(params)
