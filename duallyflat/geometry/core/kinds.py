"""The kinds of geodesic, which also name projections, balls and bisectors."""

from duallyflat.errors import unknown

KINDS = ("e", "m", "fisher-rao")


def is_e(kind: str) -> bool:
    """True for "e" and False for "m", the two kinds of straight line."""
    if kind not in KINDS[:2]:
        raise unknown("kind of straight line", kind, KINDS[:2])
    return kind == "e"


def dual(kind: str) -> str:
    """The other kind of straight line."""
    return "m" if is_e(kind) else "e"


def is_fisher_rao(kind: str, what: str = "geodesic") -> bool:
    """True for "fisher-rao", and False for "e" and "m"."""
    if kind not in KINDS:
        raise unknown(f"kind of {what}", kind, KINDS)
    return kind == "fisher-rao"
