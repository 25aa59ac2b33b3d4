"""What `list` prints, as data and as lines."""

from typing import Any

from duallyflat.diagrams.catalog import entries


def all_topics() -> tuple[Any, list[str]]:
    topics = [{"name": name, "message": found.message} for name, found in entries().items()]
    return topics, _columns([(topic["name"], topic["message"]) for topic in topics])


def one_topic(name: str) -> tuple[Any, list[str]]:
    from duallyflat.pipeline.reports import description

    about = description(name)
    rows = [(f"  {each['name']}={_typed(each['default'])}", each["meaning"]) for each in about["parameters"]]
    heading, values = f"{about['name']}: {about['message']}", f"values: {', '.join(about['values'])}"
    return [about], [heading, "", *_columns(rows), "", values]


def _columns(rows: list[tuple[str, str]]) -> list[str]:
    width = max(len(first) for first, _ in rows) + 2
    return [first.ljust(width) + second for first, second in rows]


def _typed(value: object) -> str:
    """A default as one would type it after -s."""
    if isinstance(value, list):
        return ",".join(map(_typed, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
