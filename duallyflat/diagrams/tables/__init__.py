"""A user's own points, from a file, an array or a data frame."""

from duallyflat.diagrams.tables.dataset import Dataset
from duallyflat.diagrams.tables.topic import DataTopic

__all__ = ["DataTopic", "Dataset"]
