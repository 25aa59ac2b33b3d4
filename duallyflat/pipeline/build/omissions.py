"""Writes the gallery again after a failure, so that it shows the rest and says what it lacks."""

from collections.abc import Callable
from dataclasses import replace

from duallyflat.pipeline.build.plan import NOT_OURS, Plan
from duallyflat.pipeline.config.exhibits import parts_of
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.outputs import GalleryOutput, Output


def revise_gallery(plan: Plan, failed_parts: set[str], render: Callable[[], object]) -> None:
    """What the page lacks is in its recipe, so it stays stale until a build makes all of it."""
    page = next((item for item in plan.items if isinstance(item.output, GalleryOutput)), None)
    if page is None or page.error == NOT_OURS:
        return
    whole, error, uses = page.output, page.error, page.uses
    failed_parts = failed_parts | {part.name for part in whole.parts.values() if lacking(*part.extras)}
    missing = lacked(plan, whole, failed_parts)
    parts = {key: part for key, part in whole.parts.items() if part.name not in failed_parts}
    if not missing and parts.keys() == whole.parts.keys():
        return
    # With no file missing, it is the page itself that is short of a preview.
    options = whole.options._replace(missing=missing or (whole.name,))
    page.output = replace(whole, options=options, parts=parts)
    page.status, page.error, page.reasons = (
        "stale",
        None,
        [f"it now says that {options.missing[0]} was not built" if missing else "it goes without a preview"],
    )
    render()
    page.uses |= uses
    if error and not plan.having("failed"):  # or nothing would report it
        page.fail(f"it was written, but lacks a preview: {error}")


def lacked(plan: Plan, page: Output, failed_parts: set[str]) -> tuple[str, ...]:
    """The files that the page must not link to."""
    statuses, missing = {item.output.name: item.status for item in plan.items}, list[str]()
    for name, files in page.options.exhibits.items():
        is_broken = failed_parts and any(part.name in failed_parts for _, part in parts_of(name, files))
        for output in files:
            # A file that this build was not asked for may yet come from another.
            status = statuses.get(output.name)
            if status == "failed" or (status is None and (is_broken or _is_outdated(plan, output))):
                missing.append(output.name)
    return tuple(missing)


def _is_outdated(plan: Plan, output: Output) -> bool:
    entry = plan.record.get(output.name)
    return bool(
        entry and (plan.folder / output.name).exists() and plan.snapshot.changes(output, entry.fingerprint)
    )
