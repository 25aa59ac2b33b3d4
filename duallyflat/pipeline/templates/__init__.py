"""Jinja templates, and the files that they embed. An output depends on those that it reads, as on modules."""

import hashlib
from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from duallyflat.pipeline.dependencies import program


def load(name: str) -> Template:
    """Every value is escaped. A template embeds a file of this folder with `read(NAME)|safe`."""
    environment = Environment(
        loader=FunctionLoader(read),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name, globals={"read": read, "hashed": _hashed})


def _hashed(source: str) -> str:
    """What a security policy calls an inline script or style, to allow it."""
    return f"sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def read(name: str) -> str:
    path = Path(__file__).with_name(name)
    program.templates_read.add(path)
    return path.read_text(encoding="utf-8")
