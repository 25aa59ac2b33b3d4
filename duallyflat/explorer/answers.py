"""Answers the page's questions. This runs in a worker."""

import json
import re
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.errors import BadInput
from duallyflat.explorer import controls
from duallyflat.explorer.dragging import Drag
from duallyflat.explorer.handles import Spot, handles
from duallyflat.explorer.picture import FigureLayout, framed, screen_style
from duallyflat.explorer.queries import Query
from duallyflat.explorer.setting import NumberGroup, Setting, after_changing
from duallyflat.explorer.snippets import snippets
from duallyflat.explorer.wording import caption_runs, meaning_runs
from duallyflat.pipeline.writers.figure_files import write_topic
from duallyflat.pipeline.writers.listing import typed

_DIGITS, _MOST_SHOWN = 6, 12


def answer(route: str, question: Query) -> bytes:
    setting = Setting(question.topic, question.params)
    if route == "file":
        return _file(setting, question)
    if route == "handles":
        found = handles(setting)
        reply = {str(spot): list(dict.fromkeys(row.key for row in rows)) for spot, rows in found.items()}
        return json.dumps({"handles": reply}).encode()
    return json.dumps(_picture(after_changing(question.changed, setting), question)).encode()


def _picture(start: Setting, question: Query) -> dict[str, Any]:
    frame = framed(start, question.room, screen_style(question.paper.venue))
    setting, spot = start, None
    reply: dict[str, Any] = {}
    if move := question.drag:
        spot = next((each for each in handles(start) if str(each) == move["spot"]), None)
        if spot is None:
            raise BadInput("that point cannot be dragged from here")
        drag = _drag(question.page, move["gesture"], start, spot, frame)
        reply["unfinished"] = not drag.toward(frame.flipped(np.array([move["x"], move["y"]])))
        setting = drag.setting
    elif move := question.slide:
        row = NumberGroup(move["key"], move["place"])
        if row not in start.rows() or not 0 <= move["column"] < len(start.numbers(row)) or move["step"] <= 0:
            raise BadInput("there is no such slider")
        setting = controls.slid(start, row, move["column"], move["value"], move["step"])
    else:
        reply = {"fields": controls.fields(start.name), "sliders": controls.sliders(start)}
        reply["meanings"] = {name: meaning_runs(text) for name, text in start.topic.meanings.items()}
        reply["caption"] = caption_runs(start.topic.caption())
    topic = setting.topic
    return reply | {
        **frame.picture(setting, spot),
        "topic": setting.name,
        "params": dict(setting.given),
        "texts": {key: typed(value, _DIGITS) for key, value in topic.params.items()} | dict(setting.given),
        "numbers": {f"{row.key}/{row.place}": setting.numbers(row).tolist() for row in setting.rows()},
        "values": {name: _readout(value) for name, value in topic.values.items()},
        "snippets": snippets(setting, question.paper, question.format),
    }


@lru_cache(maxsize=4)
def _drag(page: str, gesture: int, start: Setting, spot: Spot, frame: FigureLayout) -> Drag:
    """Each move of a gesture goes on from the one before."""
    return Drag(start, spot, frame.view(spot.panel))


def _readout(value: Any) -> str:
    if np.size(value) > _MOST_SHOWN:
        return f"{' × '.join(map(str, np.shape(value)))} numbers"
    return re.sub("[,;]", r"\g<0> ", typed(value, _DIGITS)) or "none"


def _file(setting: Setting, question: Query) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft")
        write_topic(setting.name, dict(setting.given), question.paper, question.format, draft, setting.name)
        return draft.read_bytes()
