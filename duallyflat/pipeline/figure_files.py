"""Writes the files of one figure: a topic's, or one that a user's function draws."""

from collections.abc import Callable, Mapping
from pathlib import Path

from duallyflat.diagrams.catalog import load_topic
from duallyflat.figures.painter import paint
from duallyflat.figures.venues import Paper
from duallyflat.pipeline import reports

_METADATA = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def write_topic(
    topic: str, params: Mapping[str, object], paper: Paper, kind: str, draft: Path, stem: str
) -> None:
    if kind in _METADATA:
        paint(load_topic(topic, params).figure(), paper).savefig(draft, format=kind, metadata=_METADATA[kind])
    else:
        draft.write_bytes(reports.data(topic, dict(params)).encode())


def write_function(
    function: Callable[[], object], paper: Paper, kind: str, draft: Path, stem: str, rc_file: Path | None
) -> None:
    function().savefig(draft, format=kind, metadata=_METADATA[kind])  # type: ignore[attr-defined]
