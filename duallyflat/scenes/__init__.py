"""Paints diagrams with Manim: one scene for each topic, loaded when it is first asked for."""

import importlib
import re
from typing import TYPE_CHECKING, Any

from duallyflat.diagrams.core.catalog import RECIPES, topic_names

if TYPE_CHECKING:
    from duallyflat.diagrams.core.topic import Topic

_GENERAL = {
    "DiagramScene": "engine.diagram_scene",
    "PlotScene": "scripts.plot",
    "FigureScene": "scripts.figure",
}


def __getattr__(name: str) -> Any:
    module = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    topic = module.replace("_", "-") if name[0].isupper() else ""
    if topic in RECIPES:  # its script is in the topic itself
        return globals().setdefault(name, type(name, (__getattr__("PlotScene"),), {"topic_name": topic}))
    if name not in _GENERAL and topic not in topic_names():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_GENERAL.get(name, f'scripts.{module}')}"), name)


def scene_for(topic: "type[Topic]") -> Any:
    """The scene of the topic of ours that it is derived from, or else one that suits any Plot or figure."""
    from duallyflat.diagrams.sources import catalog_entry, heading

    if entry := catalog_entry(topic):
        name = entry.class_name
    else:
        from duallyflat.diagrams.plot import PlotTopic

        name = "PlotScene" if issubclass(topic, PlotTopic) else "FigureScene"
    return type(heading(topic).name, (__getattr__(name),), {"topic": topic})
