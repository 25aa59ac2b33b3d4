"""Moments all through a film's transitions, and whether its picture is blank at them."""

from duallyflat.layout.shapes import Fill, Markers, Stroke

_VISIBLE = 0.3  # opacity


def moments(film):
    """As (shot, progress): the first frame, many in a morph, and the middle and the end of any other move."""
    yield next(index for index, shot in enumerate(film.shots) if shot.seconds), 0
    for index, shot in enumerate(film.shots):
        count = 11 if shot.origin else 2 if shot.changes and shot.seconds else 0
        yield from ((index, step / count) for step in range(1, count + 1))


def is_blank(film, index, progress):
    """Axes, text and a panel's backdrop do not count as a picture."""
    states = film.shots[index].key_states()
    marks = {
        f"{key}.{name}"
        for state in (states[0], states[-1])
        for key, placed in film.panels(state, film.diagram(state)).items()
        for name, mark in placed.panel.marks.items()
        if not mark.backdrop
    }
    return not any(
        name in marks and opacity >= _VISIBLE and _has_ink(shape)
        for name, shape, opacity in film.layers(index, progress)
    )


def blank_moments(film):
    """In seconds."""
    found = [(film.shots[index], at) for index, at in moments(film) if is_blank(film, index, at)]
    return [round(shot.start + at * shot.seconds, 2) for shot, at in found]


def _has_ink(shape):
    match shape:
        case Stroke(lines=parts) | Fill(polygons=parts):
            return any((part != part[0]).any() for part in parts if len(part))
        case Markers():
            return len(shape.points) > 0
    return False
