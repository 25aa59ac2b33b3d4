"""Answers the page's queries. This runs in a worker."""

import json
import re
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.diagrams.core.table_paths import SUFFIXES
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.sources import heading
from duallyflat.errors import BadInput
from duallyflat.explorer import controls
from duallyflat.explorer.dragging import Drag
from duallyflat.explorer.handles import Spot, handles
from duallyflat.explorer.picture import FigureLayout, layout_of, screen_style
from duallyflat.explorer.queries import Query
from duallyflat.explorer.state import NumberGroup, State, after_changing, after_reloading
from duallyflat.explorer.text_runs import caption_runs, meaning_runs
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.config.shell import shell_command
from duallyflat.pipeline.writers.figure_files import write_topic
from duallyflat.pipeline.writers.listing import typed
from duallyflat.pipeline.writers.loading import topic_of

_DIGITS, _MOST_SHOWN = 6, 12
_loaded = cache(topic_of)  # a worker ends when the user's file changes
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?"


def answer(route: str, query: Query) -> bytes:
    topic = _loaded(query.topic)
    given = {key: str(text) for key, text in topic.as_declared(dict(query.params)).items()}
    _refuse_files(topic, given, query)
    state = State(topic, tuple(sorted(given.items())))
    state = after_reloading(state) if query.reloaded else state
    if route == "file":
        return _file(state, query)
    if route == "handles":
        keys = {str(spot): list(dict.fromkeys(g.key for g in held)) for spot, held in handles(state).items()}
        return json.dumps({"handles": keys}).encode()
    return json.dumps(_picture(after_changing(query.changed, state), query)).encode()


def _refuse_files(topic: type[Topic], params: dict[str, str], query: Query) -> None:
    """A request may repeat the name of a file that the command line or a default gave, and name no other."""
    for key, text in params.items():
        declared = topic.parameters.get(key)
        is_path = declared is not None and declared.read is Path
        is_known = text in query.given or (declared is not None and text == typed(declared.default))
        if not is_known and (is_path or any(suffix in text.lower() for suffix in SUFFIXES)):
            raise BadInput(f"{key}: the page cannot name a file; start `explore` with -s {key}=FILE")


def _picture(start: State, query: Query) -> dict[str, Any]:
    layout = layout_of(start, query.room, screen_style(query.options.venue))
    state, spot = start, None
    reply: dict[str, Any] = {}
    if move := query.drag:
        spot = next((each for each in handles(start) if str(each) == move["spot"]), None)
        if spot is None:
            raise BadInput("that point cannot be dragged from here")
        drag = _drag(query.page, move["gesture"], start, spot, layout)
        reply["unfinished"] = not drag.toward(layout.flipped(np.array([move["x"], move["y"]])))
        state = drag.state
    elif move := query.slide:
        group = NumberGroup(move["key"], move["place"])
        count = len(start.numbers(group)) if group in start.groups() else 0
        if not 0 <= move["column"] < count or move["step"] <= 0:
            raise BadInput("there is no such slider")
        state = controls.after_sliding(start, group, move["column"], move["value"], move["step"])
    else:
        about = heading(type(start.topic))
        reply = {
            "message": caption_runs(about.message or about.title),
            "fields": controls.fields(start),
            "sliders": controls.sliders(start),
            "meanings": {name: meaning_runs(unicode(text)) for name, text in start.topic.meanings.items()},
            "caption": caption_runs(start.topic.caption()),
        }
    topic = state.topic
    return reply | {
        **layout.picture(state, spot),
        "topic": query.topic.name,
        "params": dict(state.given),
        "texts": {key: typed(value, _DIGITS) for key, value in topic.params.items()} | dict(state.given),
        "numbers": {f"{group.key}/{group.place}": state.numbers(group).tolist() for group in state.groups()},
        "values": {name: _readout(value) for name, value in topic.values.items()},
        "snippets": _snippets(state, query),
    }


@lru_cache(maxsize=4)
def _drag(page: str, gesture: int, start: State, spot: Spot, layout: FigureLayout) -> Drag:
    """Cached for each page and gesture, so that each move of a drag continues from the one before."""
    return Drag(start, spot, layout.view(spot.panel))


def _readout(value: Any) -> str:
    if np.size(value) > _MOST_SHOWN:
        return f"{' × '.join(map(str, np.shape(value)))} numbers"
    return re.sub("[,;]", r"\g<0> ", typed(value, _DIGITS)) or "none"


def _file(state: State, query: Query) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft")
        write_topic(state.source, dict(state.given), query.options, query.format, draft, query.topic.name)
        return draft.read_bytes()


def _snippets(state: State, query: Query) -> dict[str, str]:
    """The commands and the manifest entry that render a state."""
    options, format, name = query.options, query.format, query.topic.name
    source = query.topic.as_typed(Path.cwd())
    look = {"venue": options.venue, "width": options.width, "theme": options.theme}
    entry = [
        f"[assets.{_key(name)}]",
        f"topic = {json.dumps(source, ensure_ascii=False)}",
        f'formats = ["{format}"]',
    ]
    entry += [f'{key} = "{text}"' for key, text in look.items()]
    if state.given:
        entry.append(
            f"params = {{ {', '.join(f'{_key(key)} = {_toml(text)}' for key, text in state.given)} }}"
        )
    return {
        "figure": shell_command("figure", source, state.given, look, f"{name}.{format}"),
        "video": shell_command("video", source, state.given, {"theme": options.theme}),
        "manifest": "\n".join(entry) + "\n",
    }


def _key(name: str) -> str:
    return name if name.isascii() else f'"{name}"'


def _toml(text: str) -> str:
    rows = [[part.strip() for part in row.split(",")] for row in text.split(";")]
    if not all(re.fullmatch(_NUMBER, part) for row in rows for part in row):
        return json.dumps(text, ensure_ascii=False)
    lists = [f"[{', '.join(row)}]" for row in rows]
    return f"[{', '.join(lists)}]" if len(rows) > 1 else lists[0] if len(rows[0]) > 1 else text
