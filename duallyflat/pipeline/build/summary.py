"""Says what a build did or would do, to a person or to a program."""

from collections.abc import Iterator
from typing import Any

from duallyflat.pipeline.build.plan import Plan

_MOST_REASONS = 4


def summarised(reasons: list[str]) -> str:
    more = len(reasons) - _MOST_REASONS
    return "; ".join(reasons[:_MOST_REASONS]) + (f"; and {more} more" if more > 0 else "")


def lines(plan: Plan, *, rendered: bool) -> Iterator[str]:
    for item in plan.having("stale"):
        yield f"stale {plan.folder / item.output.name}: {summarised(item.reasons)}"
    for item in plan.having("failed"):
        yield f"failed {plan.folder / item.output.name}: {item.error}"
    for name in plan.pruned:
        yield f"removed {plan.folder / name}" + ": another shard makes it anew" * (name in plan.superseded)
    remedy = "--prune removes it"
    if plan.options.prune and rendered:
        remedy = "it was edited, or another manifest built it, so removing it takes --force"
    for name in plan.orphans:
        yield f"unused {plan.folder / name}: the manifest no longer names it; {remedy}"
    words = {"built": "built", "stale": "stale", "failed": "failed", "fresh": "up to date"}
    counts = [f"{len(plan.having(status))} {word}" for status, word in words.items() if plan.having(status)]
    yield ", ".join(counts) or (
        "this shard has no files" if plan.options.shard else "the manifest has no assets"
    )


def as_data(plan: Plan) -> dict[str, Any]:
    outputs = [
        {
            "asset": item.output.asset,
            "file": str(plan.folder / item.output.name),
            "status": item.status,
            "reasons": item.reasons,
            "error": item.error,
        }
        for item in plan.items
    ]
    unused, removed = ([str(plan.folder / name) for name in names] for names in (plan.orphans, plan.pruned))
    return {"outputs": outputs, "unused": unused, "removed": removed, "kept": [*map(str, plan.backups)]}
