"""What `list` prints, as data and as lines."""

from typing import Any

from duallyflat.diagrams.catalog import entries


def all_topics() -> tuple[Any, list[str]]:
    topics = [{"name": name, "message": found.message} for name, found in entries().items()]
    return topics, _columns([(topic["name"], topic["message"]) for topic in topics])


def one_topic(name: str) -> tuple[Any, list[str]]:
    from duallyflat.pipeline.reports import description

    about = description(name)
    rows = [(f"  {each['name']}={typed(each['default'])}", each["meaning"]) for each in about["parameters"]]
    heading, values = f"{about['name']}: {about['message']}", f"values: {', '.join(about['values'])}"
    return [about], [heading, "", *_columns(rows), "", values]


def _columns(rows: list[tuple[str, str]]) -> list[str]:
    width = max(len(first) for first, _ in rows) + 2
    return [first.ljust(width) + second for first, second in rows]


def typed(value: object) -> str:
    """A value as one would type it after -s, with all its digits."""
    if isinstance(value, list):
        return (";" if any(isinstance(item, list) for item in value) else ",").join(map(typed, value))
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
