"""Paints diagrams with Manim: one scene for each topic, loaded when it is first asked for."""

import importlib
import re
from typing import Any

from duallyflat.diagrams.core.catalog import topic_names


def __getattr__(name: str) -> Any:
    module = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    if not name[0].isupper() or module.replace("_", "-") not in ("diagram-scene", *topic_names()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    folder = "engine" if name == "DiagramScene" else "scripts"
    return getattr(importlib.import_module(f"{__name__}.{folder}.{module}"), name)
