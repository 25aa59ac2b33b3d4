"""Chooses a figure's layout: the most economical one that is legible, or the best at the author's height."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, cast

from duallyflat.diagrams.core.diagram import Diagram, Multiples
from duallyflat.errors import BadInput
from duallyflat.figures.pages.arrangements import Arrangement, in_rows, roomy_rows
from duallyflat.figures.pages.excerpts import excerpts
from duallyflat.figures.pages.grids import as_columns, as_rows, column_counts, labelled_once
from duallyflat.figures.pages.legibility import Layout, plot_sizes
from duallyflat.figures.pages.page import Page, set_page
from duallyflat.figures.settings import style_of
from duallyflat.figures.venues import HIGHEST, FigureOptions, points_of
from duallyflat.layout.labels import missing_keys, still_layers
from duallyflat.layout.panels import place_panel
from duallyflat.layout.style import Style

# Sizes of plots, in ems: the least that is legible, that we choose for a multiple, and for a whole figure.
_TINY, _SMALL, _ROOMY = 4, 6, 8
_FLAT = 9.5  # ems: the height of stacked plots, if their labels allow it
_FULL_PAGE = 24 / 2.54 * 72  # points
_TRIED = 2  # arrangements, for each size of type
_POINT = 0.4  # the strain that is worth one point of type size
_UNNOTICED = 0.1  # a difference in strain
_STEP = 1.12  # from one height that might do to the next

_Arranger = Callable[[Sequence[Diagram]], Arrangement]


class _Plan(NamedTuple):
    arranger: _Arranger
    style: Style
    is_labelled_once: bool = False
    highest_plot: float = math.inf


def compose(multiples: Multiples, options: FigureOptions) -> Layout:
    composer = _Composer(multiples, options)
    if options.height:
        layout = composer.at_height()
        if layout is None:
            raise BadInput(f"height: {_no_room(multiples, options)}")
        return layout
    return composer.grid() if multiples.titles else composer.economical()


class _Composer:
    def __init__(self, multiples: Multiples, options: FigureOptions) -> None:
        self._figure, self._options = excerpts(multiples, options), options
        self._charts = [key for diagram in self._figure.diagrams for key in diagram.numbered]
        self._style = style_of(options)
        self._flat = max(_FLAT * self._style.label, 0.25 * options.points)
        # The ways to make room for labels, mildest first.
        self._savings = [*product(_shrinking(self._style), [False, True][: len(self._figure.diagrams)])]

    def economical(self) -> Layout:
        """Fewer rows if they are not crowded, else flatter ones if they are no worse, else roomy ones."""
        most = roomy_rows(self._figure.diagrams[0], self._options.points, self._style)
        arrangers, flat = self._arrangers()[:most], None
        for arranger in arrangers if most > 1 else ():
            plan = _Plan(arranger, self._style, highest_plot=self._flat)
            flat = self._laid_out(plan) if self._size(plan) >= _ROOMY else None
            if flat and flat.strain == 0:
                return flat
        roomy = cast(Layout, self._laid_out(_Plan(arrangers[-1], self._style)))
        return flat if flat and flat.is_clear and flat.strain < roomy.strain + _UNNOTICED else roomy

    def grid(self) -> Layout:
        """The lowest grid of multiples that is not badly crowded, or else the lowest that is clear."""
        grids = [
            [_Plan(each, style, once, self._flat) for style, once in self._savings]
            for each in self._arrangers()
        ]
        crowded = None
        for plans in sorted(grids, key=lambda plans: self._page(plans[0]).height):
            if self._page(plans[0]).height > max(_FULL_PAGE, self._options.points):
                break
            layout = self._best(plan for plan in plans if self._size(plan) >= _SMALL)
            if layout and layout.strain <= len(self._charts):
                return layout
            crowded = crowded or layout
        if crowded:
            return crowded
        raise BadInput(
            f"each: {len(self._charts)} panels have no room on one page; "
            "give fewer values, fewer `panels` or a larger `width`, or leave marks out with `without`"
        )

    def at_height(self) -> Layout | None:
        return self._best(plan for saving in self._savings for plan in self._largest(*saving))

    def surely_fits(self) -> bool:
        """Quicker than `at_height`, since it tries only the utmost saving."""
        return self._best(self._largest(*self._savings[-1])) is not None

    def _largest(self, style: Style, once: bool) -> list[_Plan]:
        """The plans that leave the plots largest at the author's height."""
        sizes = {plan: self._size(plan) for plan in (_Plan(each, style, once) for each in self._arrangers())}
        least = max(_TINY, 0.7 * max(sizes.values()))
        return [plan for plan in sorted(sizes, key=sizes.__getitem__, reverse=True) if sizes[plan] >= least][
            :_TRIED
        ]

    def _best(self, plans: Iterable[_Plan]) -> Layout | None:
        """The first that is not crowded, or else the least crowded of those that are clear."""
        clear = []
        for layout in filter(None, map(self._laid_out, plans)):
            if layout.is_clear:
                clear.append(layout)
            if layout.strain == 0:
                break
        return min(clear, key=lambda layout: layout.strain - _POINT * layout.style.label, default=None)

    def _arrangers(self) -> list[_Arranger]:
        diagrams, titles, columns = self._figure
        if not titles:
            counts = range(1, len(self._charts) + 1)
            return [partial(lambda count, diagrams: in_rows(diagrams[0], count), count) for count in counts]
        grids: list[_Arranger] = [
            partial(as_columns, titles=titles, columns=count)
            for count in ([columns] if columns else column_counts(len(titles)))
        ]
        return grids + [partial(as_rows, titles=titles)] * (len(self._charts) > len(diagrams) and not columns)

    def _page(self, plan: _Plan, arrangement: Arrangement | None = None) -> Page:
        options = self._options
        return set_page(
            arrangement or plan.arranger(self._figure.diagrams),
            options.points,
            plan.style,
            tallest=72 * options.preset.tallest,
            highest_plot=plan.highest_plot,
            height=points_of(options.height) if options.height else 0,
        )

    def _size(self, plan: _Plan) -> float:
        return min(plot_sizes(self._page(plan), self._charts, plan.style))

    def _laid_out(self, plan: _Plan) -> Layout | None:
        """None if keys to the labels leave the plots no room in the author's height."""
        diagrams, style = self._figure.diagrams, plan.style
        diagrams = labelled_once(diagrams, style) if plan.is_labelled_once else diagrams
        while True:
            arrangement = plan.arranger(diagrams)
            page, shown = self._page(plan, arrangement), arrangement.panels
            if self._options.height and min(plot_sizes(page, self._charts, style)) < _TINY:
                return None
            groups = [
                {
                    key: place_panel(replace(diagram, panels=shown), key, page.plots[key], style)
                    for key in diagram.panels
                    if key in shown
                }
                for diagram in diagrams
            ]
            panels = {key: placed for group in groups for key, placed in group.items()}
            layout = Layout(page, style, panels, still_layers(panels, style))
            keys = [
                [key for key in missing_keys(group, layout.layers) if key not in diagram.footer]
                for diagram, group in zip(diagrams, groups, strict=True)
            ]
            if not any(keys) or "footer" in self._options.without:
                return layout
            # A longer footer may flatten the plots, so the labels are placed again.
            diagrams = [
                replace(old, footer=(*new, *old.footer)) for old, new in zip(diagrams, keys, strict=True)
            ]


def _shrinking(style: Style) -> list[Style]:
    """The style, and then its type one point smaller each time, down to the smallest."""
    if style.label - 1 < style.smallest:
        return [style]
    smaller = replace(
        style, name=style.name - 1, label=style.label - 1, tick=max(style.tick - 1, style.smallest)
    )
    return [style, *_shrinking(smaller)]


def _no_room(multiples: Multiples, options: FigureOptions) -> str:
    """Why the height will not do. The height and the omission that it suggests have been tried."""

    def fits(changed: FigureOptions) -> bool:
        with suppress(BadInput):  # the marks in `without` may go with the panels
            return _Composer(multiples, changed).surely_fits()
        return False

    def higher() -> Iterator[str]:
        tenths = points_of(options.height) / points_of("1mm")
        while (tenths := math.ceil(tenths * _STEP)) * points_of("1mm") <= points_of(HIGHEST):
            yield f"{tenths / 10:g}cm"

    def smaller() -> Iterator[tuple[str, FigureOptions]]:
        """Each with the author's own `without`."""
        first = options.panels[:1] or ("1",)
        for panels in dict.fromkeys([options.panels, first]):
            for texts in ((), ("footer",), ("titles",), ("footer", "titles")):
                words = [f"keep only panel {first[0]}"] * (panels != options.panels)
                words += [f"leave out the {' and '.join(texts)}"] * bool(texts)
                if words and not set(texts) & set(options.without):
                    yield (
                        " and ".join(words),
                        replace(options, panels=panels, without=options.without + texts),
                    )

    enough = next((height for height in higher() if fits(replace(options, height=height))), None)
    dropped = next((words for words, changed in smaller() if fits(changed)), None)
    remedies = [f"give {enough}" if enough else "give a larger `width`", *filter(None, [dropped])]
    cause = f"{options.height} has no room for this figure, even in {options.preset.smallest:g} pt type"
    return f"{cause}; {', or '.join(remedies)}"
