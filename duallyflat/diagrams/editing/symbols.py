"""The symbols in a picture's texts: which can be named, and whether a notation keeps them apart."""

from collections.abc import Iterable

from duallyflat.diagrams.core.notation.spelling import as_typed, not_among
from duallyflat.diagrams.core.notation.substitution import Notation, Symbol, notated, symbols_in
from duallyflat.diagrams.core.notation.terms import joined, name_of, parsed
from duallyflat.errors import BadInput

# Every family has these, so they can be named even where they are not shown.
_COMMON = r"$\theta \eta \psi^* D_\psi \mathrm{KL}$"


def nameable(texts: Iterable[str]) -> list[str]:
    """Each symbol and the letter that it is made from, as they are typed."""
    names = {name for symbol in _symbols(texts) for name in (symbol.name, min(symbol.keys, key=len))}
    return sorted(map(as_typed, names), key=lambda name: (name.lower(), name))


def check_known(notation: Notation, texts: Iterable[str]) -> None:
    """Refuses a symbol that is in none of the texts, which are read only as far as is needed."""
    missing, read = {name for name, new in notation if not new.is_optional} - _keys(_COMMON), []
    for text in texts if missing else ():
        read.append(text)
        if not (missing := missing - _keys(text)):
            return
    if missing:
        raise BadInput(f"notation: {not_among(min(missing), nameable(read))}")


def check_apart(notation: Notation, texts: Iterable[str]) -> None:
    """Two symbols may come to look alike only if the notation keeps one of them on purpose."""
    kept = {name for name, new in notation if name_of(joined(parsed(new.latex))) == name}
    seen: dict[tuple[str, bool], str] = {}
    for name, is_function, _ in _symbols(texts):
        new = name_of(joined(parsed(notated(f"${name}$", notation)[1:-1])))
        if (other := seen.setdefault((new, is_function), name)) != name and new not in kept:
            first, second, both = map(as_typed, (other, name, new))
            remedy = f", or allow it with {both} = '{both}'" * (new in (name, other))
            raise BadInput(f"notation: {first} and {second} would both be {both}; rename one of them{remedy}")


def _symbols(texts: Iterable[str]) -> list[Symbol]:
    return [*dict.fromkeys(symbol for text in dict.fromkeys(texts) for symbol in symbols_in(text))]


def _keys(text: str) -> set[str]:
    return {key for symbol in symbols_in(text) for key in symbol.keys}
