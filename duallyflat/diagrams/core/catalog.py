"""Finds the topics. Listing them reads their source and imports nothing heavy."""

import ast
import importlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from duallyflat.errors import unknown

if TYPE_CHECKING:
    from duallyflat.diagrams.core.topic import Topic

_FOLDER = Path(__file__).parents[1] / "topics"


class TopicInfo(NamedTuple):
    """A topic's module is named as its scene's is, and so is its class."""

    order: int
    module: str
    message: str

    @property
    def name(self) -> str:
        return self.module.replace("_", "-")

    @property
    def class_name(self) -> str:
        return self.module.title().replace("_", "")


@cache
def topic_names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in _FOLDER.glob("[a-z]*"))


def topic_named(typed: str) -> str:
    """A topic's name in its normal spelling."""
    name = typed.strip().lower().replace("_", "-")
    if name not in topic_names():
        raise unknown("topic", typed, topic_names())
    return name


def entries() -> dict[str, TopicInfo]:
    """Every topic by name, in teaching order."""
    return {found.name: found for found in sorted(map(entry, topic_names()))}


@cache
def entry(name: str) -> TopicInfo:
    module = topic_named(name).replace("-", "_")
    return _read(
        module, next(filter(Path.exists, (_FOLDER / f"{module}.py", _FOLDER / module / "__init__.py")))
    )


def topic_class(name: str) -> "type[Topic]":
    found = entry(name)
    return getattr(importlib.import_module(f"duallyflat.diagrams.topics.{found.module}"), found.class_name)


def load_topic(name: str, params: Mapping[str, object]) -> "Topic":
    return topic_class(name).given({key.lower(): value for key, value in params.items()})


def _read(module: str, path: Path) -> TopicInfo:
    tree = ast.parse(path.read_bytes())
    (order,) = (
        ast.literal_eval(node.value)
        for node in tree.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "ORDER"
    )
    return TopicInfo(order, module, " ".join((ast.get_docstring(tree) or "").split()))
