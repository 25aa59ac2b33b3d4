"""Temporary changes to a library's internals, where it offers no hook."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def patched(owner: object, name: str, value: object) -> Iterator[None]:
    """Replaces an attribute, and then leaves the owner as it was, even if the attribute was inherited."""
    getattr(owner, name)  # fails if the library has renamed it
    own = dict(vars(owner))
    setattr(owner, name, value)
    try:
        yield
    finally:
        if name in own:
            setattr(owner, name, own[name])
        else:
            delattr(owner, name)
