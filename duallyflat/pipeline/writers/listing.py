"""What `list` prints, as data and as lines."""

import textwrap
from typing import TYPE_CHECKING, Any

from duallyflat.diagrams.core.catalog import subjects

if TYPE_CHECKING:
    from duallyflat.diagrams.core.diagram import Diagram
    from duallyflat.diagrams.core.topic import Topic
    from duallyflat.diagrams.sources import TopicSource

_WIDTH = 100  # characters


def all_topics() -> tuple[Any, list[str]]:
    data, rows = [], []
    for subject, topics in subjects().items():
        data += [{"name": name, "message": message, "subject": subject} for name, message in topics.items()]
        rows += [("", ""), (subject, ""), *((f"  {name}", message) for name, message in topics.items())]
    return data, _columns(rows[1:])


def one_topic(about: dict[str, Any]) -> tuple[Any, list[str]]:
    """From its `description`."""
    rows = [(f"  {each['name']}={typed(each['default'])}", each["meaning"]) for each in about["parameters"]]
    values = [(f"  {name}", meaning) for name, meaning in about["value_meanings"].items()]
    lines = [f"{about['name']}: {about['message']}".removesuffix(": ")]
    lines += ["", *_columns(rows)] * bool(rows) + ["", "values:", *_columns(values)] * bool(values)
    panels = [(f"  {each['name']}", each["meaning"]) for each in about["panels"]]
    lines += ["", "panels:", *_columns(panels)] * bool(panels)
    for key, heading in (("labels", "labels:"), ("marks", "marks with no label:"), ("symbols", "symbols:")):
        wrapped = textwrap.wrap(", ".join(about[key]), _WIDTH, break_on_hyphens=False)
        lines += ["", heading, *(f"  {line}" for line in wrapped)] * bool(wrapped)
    return [about], lines


def description(source: "TopicSource") -> dict[str, Any]:
    # These are here, so that `all_topics` needs no NumPy.
    from duallyflat.diagrams.core.diagram import Diagram
    from duallyflat.diagrams.editing.names import mark_names
    from duallyflat.diagrams.sources import heading, topic_from
    from duallyflat.layout.plain import unicode
    from duallyflat.pipeline.writers.data import jsonable

    found = topic_from(source)
    topic = None if found.required() else found()
    figure = topic.figure() if topic else Diagram({})
    labels, marks = mark_names(figure)
    defaults = topic.params if topic else {key: each.default for key, each in found.parameters.items()}
    parameters = [
        {"name": key, "default": jsonable(defaults[key]), "meaning": parameter.meaning} | parameter.accepts()
        for key, parameter in found.parameters.items()
    ]
    return {
        "name": heading(found).name,
        "message": unicode(heading(found).message),
        "parameters": parameters,
        "symbols": _symbols(topic) if topic else [],
        "values": list(topic.values) if topic else [],
        "value_meanings": {name: unicode(text) for name, text in topic.meanings.items()} if topic else {},
        "panels": [_panel(figure, key) for key in figure.numbered],
        "labels": labels,
        "marks": marks,
    }


def _panel(figure: "Diagram", key: str) -> dict[str, Any]:
    from duallyflat.layout.plain import unicode

    panel, number = figure.panels[key], figure.numbered.index(key) + 1
    axes = {"x": panel.x, "y": panel.y}
    limits = {name: [10**end if axis.log else end for end in axis.limits] for name, axis in axes.items()}
    spans = " ".join(f"{name}={typed(ends, 3)}" for name, ends in limits.items())
    title = unicode(figure.quote(panel.title))
    return {
        "name": key,
        "number": number,
        **limits,
        "meaning": f"{number}: {title + '; ' * bool(title)}{spans}",
    }


def _symbols(topic: "Topic") -> list[str]:
    """Those of its figure, and of its video if that can be made here."""
    from duallyflat.diagrams.editing.symbols import nameable
    from duallyflat.diagrams.editing.wording import figure_texts
    from duallyflat.pipeline.spec.extras import lacking

    texts = [*figure_texts(topic)]
    if not lacking("video"):
        from duallyflat.pipeline.manim_backend.loading import import_manim
        from duallyflat.scenes import scene_for

        import_manim(None)
        texts += scene_for(type(topic)).texts(topic)
    return nameable(texts)


def _columns(rows: list[tuple[str, str]]) -> list[str]:
    width = max((len(first) for first, _ in rows), default=0) + 2
    return [(first.ljust(width) + second).rstrip() for first, second in rows]


def typed(value: Any, digits: int | None = None) -> str:
    """A value as one would type it after -s, rounded to `digits` significant digits if that is given."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        parts = [typed(item, digits) for item in value]
        return (";" if any("," in part for part in parts) else ",").join(parts)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:z.{digits}g}" if digits else repr(value).removesuffix(".0")
    return "" if value is None else str(value)
