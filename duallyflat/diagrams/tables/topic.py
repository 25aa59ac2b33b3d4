"""A topic about many points of any family, which may be the user's own."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases import FamilyTopic, atlas_of
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.parameters import numbers, table, words
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.tables.dataset import Dataset
from duallyflat.errors import BadInput

_SAMPLE = 30  # points about each of two centres


class TableOptions(Topic):
    """The parameters that say how a table is read, which are the keywords of a Dataset."""

    weights: ArrayLike | None = numbers(
        None, "one for each row, in any unit, or a column's name; equal if left out", read=readers.or_name
    )
    by: Any = words(None, "the column of labels to colour by", read=readers.as_given)
    columns: Sequence[str] | None = words(None, "the columns that hold the points, if there are others")
    classes: Sequence[str] | None = words(
        None, 'of more outcomes, the three to draw, as in "cat, dog+wolf, rest"; by default the likeliest'
    )

    @property
    def table_options(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in TableOptions.parameters}


class DataTopic(TableOptions, FamilyTopic):
    """Its `data` holds the `points`. Its `atlas` is that of the picture, with the names of any outcomes."""

    points: Any = table(
        None,
        'a CSV, TSV or .npy file, or rows as in "0,1; 2,3"; a sample if left out',
        lambda topic: topic.atlas.coordinates,
        lambda topic: topic.atlas.total,
    )

    def sample(self, atlas: Atlas) -> Any:
        """The points if none are given: two clouds, about the family's typical pair."""
        steps = np.random.default_rng(0).normal(size=(2, _SAMPLE, 2))
        clouds = []
        for key, step in zip("pq", steps, strict=True):
            centre, lengths = atlas.point(key, None), np.minimum(np.hypot(*step.T) / 2.5, 1)
            headings = atlas.directions(centre, np.arctan2(*step.T))
            clouds.append(atlas.family.follow(centre, headings, atlas.clearance(centre, 0.6) * lengths, "e"))
        return np.vstack(clouds)

    @cached_property
    def data(self) -> Dataset:
        atlas = atlas_of(self.family, self.domain, self.constants)
        data = Dataset(
            self.sample(atlas) if self.points is None else self.points, atlas, **self.table_options
        )
        if data.family.dim < 2:
            raise BadInput(f"points: a triangle needs 3 or more outcomes, not {data.family.size}")
        return data

    @cached_property
    def atlas(self) -> Atlas:
        return self.data.atlas

    @property
    def params(self) -> dict[str, Any]:
        return super().params if self.points is None else self.data.stated(super().params)
