"""Checks that need heavy imports, made before anything renders and only for what is to be rendered."""

from collections.abc import Sequence

from duallyflat.errors import blame
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.workers.makers import maker_of


def check_all(outputs: Sequence[Output]) -> None:
    """The outputs and their parts, each once."""
    checked = set()
    for output in outputs:
        with blame(output.description):
            maker_of(output).check()
            for key, part in output.parts.items():
                if part.asset not in checked:
                    checked.add(part.asset)
                    with blame(key.rpartition(".")[0] or "title"):
                        maker_of(part).check()


def missing_extra(output: Output) -> str | None:
    """How to install what the output needs, if that is not there."""
    return next(filter(None, map(lacking, sorted(output.extras))), None)
