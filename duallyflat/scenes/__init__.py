"""Paints diagrams with Manim: one scene for each topic, loaded when it is first asked for."""

import importlib
from typing import Any

from duallyflat.diagrams.catalog import entries


def __getattr__(name: str) -> Any:
    modules = {entry.class_name: entry.module for entry in entries().values()} | {
        "DiagramScene": "diagram_scene"
    }
    if name not in modules:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{modules[name]}"), name)
