"""Python runs this as it starts. Only programs that the user's code starts have it on their path."""

import os
import sys
from contextlib import suppress

_HERE = os.path.dirname(__file__)  # noqa: PTH120
sys.path[:] = [folder for folder in sys.path if folder != _HERE]

# The installation may have a module of this name too.
_this = sys.modules.pop(__name__)
with suppress(ImportError):
    __import__(__name__)
sys.modules.setdefault(__name__, _this)

sys.path.insert(0, os.path.normpath(_HERE + "/../../../.."))
try:
    # It may be an old Python, or the task may be over.
    with suppress(ImportError, SyntaxError, TypeError, KeyError, OSError):
        from duallyflat.pipeline.dependencies.audit import join

        join()
finally:
    sys.path.pop(0)
