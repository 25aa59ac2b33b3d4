"""The pages and markup in this folder. An output that reads one depends on it, as on a module."""

from pathlib import Path

from duallyflat.pipeline.dependencies.tracing import Tracer


def read(name: str) -> str:
    path = Path(__file__).with_name(name)
    if Tracer.current:
        Tracer.current.templates.add(path)
    return path.read_text(encoding="utf-8")
