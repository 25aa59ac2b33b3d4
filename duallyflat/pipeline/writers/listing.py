"""What `list` prints, as data and as lines."""

from typing import Any

from duallyflat.diagrams.core.catalog import entries, entry, load_topic


def all_topics() -> tuple[Any, list[str]]:
    topics = [{"name": name, "message": found.message} for name, found in entries().items()]
    return topics, _columns([(topic["name"], topic["message"]) for topic in topics])


def one_topic(name: str) -> tuple[Any, list[str]]:
    about = description(name)
    rows = [(f"  {each['name']}={typed(each['default'])}", each["meaning"]) for each in about["parameters"]]
    values = [(f"  {name}", meaning) for name, meaning in about["value_meanings"].items()]
    heading = f"{about['name']}: {about['message']}"
    return [about], [heading, "", *_columns(rows), "", "values:", *_columns(values)]


def description(name: str) -> dict[str, Any]:
    from duallyflat.pipeline.writers.data import jsonable  # here, so that `all_topics` needs no NumPy

    topic, found = load_topic(name, {}), entry(name)
    parameters = [
        {"name": key, "default": jsonable(topic.params[key]), "meaning": parameter.meaning}
        | parameter.accepts()
        for key, parameter in topic.parameters.items()
    ]
    return {
        "name": found.name,
        "message": found.message,
        "parameters": parameters,
        "values": list(topic.values),
        "value_meanings": topic.meanings,
    }


def _columns(rows: list[tuple[str, str]]) -> list[str]:
    width = max((len(first) for first, _ in rows), default=0) + 2
    return [first.ljust(width) + second for first, second in rows]


def typed(value: Any, digits: int | None = None) -> str:
    """A value as one would type it after -s, rounded to `digits` significant digits if that is given."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        parts = [typed(item, digits) for item in value]
        return (";" if any("," in part for part in parts) else ",").join(parts)
    if isinstance(value, float):
        return f"{value:z.{digits}g}" if digits else repr(value).removesuffix(".0")
    return "" if value is None else str(value)
