"""What the page may ask. A query has a topic, text and numbers: never a file, a font or code."""

import json
from typing import Any, NamedTuple
from urllib.parse import urlencode

from duallyflat.diagrams.core.catalog import topic_named
from duallyflat.diagrams.core.themes import THEMES
from duallyflat.errors import BadInput, unknown
from duallyflat.figures.venues import VENUES, WIDTHS, FigureOptions
from duallyflat.pipeline.spec.outputs import PAPER_FORMATS, Source

# The first of each is the default.
OPTIONS = {
    "venue": list(VENUES),
    "width": list(WIDTHS[::-1]),
    "format": [*PAPER_FORMATS, "csv", "json"],
    "theme": list(THEMES)[::-1],
}
_ROOM = (150, 1000)  # the least and the greatest width of a picture, in points
_SCHEMA: dict[str, Any] = {
    "page": str,  # identifies the browser tab, whose newer query cancels its older one
    "topic": str,
    "params": dict,
    "room": float,  # the width for the picture
    "changed": str,  # the parameter that was just edited
    "reloaded": bool,  # whether the user's file was just saved, and so may have lost parameters
    "drag": {"gesture": int, "spot": str, "x": float, "y": float},
    "slide": {"key": str, "place": int, "column": int, "value": float, "step": float},
} | dict.fromkeys(OPTIONS, str)


class Query(NamedTuple):
    page: str
    topic: Source
    params: tuple[tuple[str, str], ...]
    options: FigureOptions
    format: str
    room: float
    changed: str
    reloaded: bool
    drag: dict[str, Any] | None
    slide: dict[str, Any] | None
    given: tuple[str, ...]  # the parameters' values on the command line, the only ones that may name files


def read_query(body: bytes, own: Source | None = None, given: tuple[str, ...] = ()) -> Query:
    """`own` is the user's topic from the command line, which is then the only one."""
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        raise BadInput("the request is not JSON") from None
    if not isinstance(asked, dict):
        raise BadInput("the request is not a JSON object")
    for key, value in asked.items():
        if key not in _SCHEMA:
            raise unknown("key", key, _SCHEMA)
        if not _fits(value, _SCHEMA[key]):
            raise BadInput(f"{key} cannot be {value!r:.60}")
    chosen = {key: asked.get(key, names[0]) for key, names in OPTIONS.items()}
    for key, name in chosen.items():
        if name not in OPTIONS[key]:
            raise unknown(key, name, OPTIONS[key])
    if own and asked.get("topic") != own.name:
        raise unknown("topic", asked.get("topic", ""), [own.name])
    params = {
        key: text if text in given else " ".join(text.split())
        for key, text in asked.get("params", {}).items()
    }
    return Query(
        asked.get("page", ""),
        own or Source("topic", topic_named(asked.get("topic", ""))),
        tuple(sorted((key, text) for key, text in params.items() if text)),
        FigureOptions(chosen["venue"], chosen["width"], chosen["theme"]),
        chosen["format"],
        min(max(asked.get("room", 480), _ROOM[0]), _ROOM[1]),
        asked.get("changed", ""),
        asked.get("reloaded", False),
        asked.get("drag"),
        asked.get("slide"),
        given,
    )


def place_of(topic: str, params: dict[str, str]) -> str:
    """The end of the page's address, as its `addressOf` writes it."""
    query = urlencode({"params." * (key in OPTIONS) + key: text for key, text in params.items()}, safe=",/")
    return f"#{topic}{query and '?'}{query}"


def _fits(value: Any, schema: Any) -> bool:
    if isinstance(schema, dict):
        same_keys = isinstance(value, dict) and value.keys() == schema.keys()
        return same_keys and all(_fits(value[key], schema[key]) for key in schema)
    if schema is dict:
        return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
    if schema is float:
        return type(value) in (int, float) and abs(value) < 1e15
    return type(value) is schema
