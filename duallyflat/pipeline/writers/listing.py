"""What `list` prints, as data and as lines."""

from typing import TYPE_CHECKING, Any

from duallyflat.diagrams.core.catalog import subjects

if TYPE_CHECKING:
    from duallyflat.diagrams.sources import TopicSource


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
    return [about], lines


def description(source: "TopicSource") -> dict[str, Any]:
    # These are here, so that `all_topics` needs no NumPy.
    from duallyflat.diagrams.sources import heading, topic_from
    from duallyflat.layout.plain import unicode
    from duallyflat.pipeline.writers.data import jsonable

    found = topic_from(source)
    topic = None if found.required() else found()
    defaults = topic.params if topic else {key: each.default for key, each in found.parameters.items()}
    parameters = [
        {"name": key, "default": jsonable(defaults[key]), "meaning": parameter.meaning} | parameter.accepts()
        for key, parameter in found.parameters.items()
    ]
    return {
        "name": heading(found).name,
        "message": unicode(heading(found).message),
        "parameters": parameters,
        "values": list(topic.values) if topic else [],
        "value_meanings": {name: unicode(text) for name, text in topic.meanings.items()} if topic else {},
    }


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
