"""Pictures of a scene's beats: the end of one, or a contact sheet of them all."""

from collections import deque
from collections.abc import Iterable

from PIL import Image, ImageDraw

from duallyflat.errors import BadInput
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.media.tiles import Pixels, Tiles
from duallyflat.pipeline.spec.video_options import Size, VideoOptions
from duallyflat.scenes.engine.film import Film

MOST_ROWS = 100
_GAP, _BAND = 8, 28  # pixels between pictures, and above each row
_SAMPLES = 32  # a plain scene's middle picture is within this part of its beat of the true middle

Shown = tuple[float, Image.Image]  # a picture and its time


def of_film(stage: Stage, options: VideoOptions) -> Image.Image:
    film: Film = stage.scene.film()

    def picture(seconds: float) -> Image.Image:
        stage.scene.show_moment(film, seconds)
        return Image.fromarray(stage.picture())

    times, beats = film.beat_times(), options.chosen(film.beats)
    if not options.sheet:
        return picture(times[beats[-1]][1])
    # A beat opens by changing its caption, so its start is shown once that is done.
    spans = [(film.captioned(beat), times[beat][1]) for beat in beats]
    rows = [(start, (start + end) / 2, end) for start, end in spans]
    return _sheet(
        beats, ([(seconds, picture(seconds)) for seconds in row] for row in rows), stage.quality[:2]
    )


def of_scene(stage: Stage, options: VideoOptions) -> Image.Image:
    """A plain scene runs once, and only the frames that may be needed are painted."""
    if options.sheet:
        return _sheet_of(stage, options)
    ends: deque[Pixels] = deque(maxlen=1)
    stage.wants = lambda first, count: 0
    if options.still:
        stage.rest = lambda pixels, is_new: ends.append(pixels)
    stage.run(last_beat=options.last_beat)
    options.chosen(max(len(stage.beats), 1))
    return Image.fromarray(ends[0] if ends else stage.picture())


def _sheet_of(stage: Stage, options: VideoOptions) -> Image.Image:
    """A beat's middle is not known until it ends, so frames are kept on the way, ever further apart."""
    kept: list[tuple[range, Image.Image]] = []
    rows: list[list[Shown]] = []

    def is_chosen() -> bool:
        return stage.beat >= (options.beats[0] if options.beats else 1) and len(rows) < MOST_ROWS

    def wants(first: int, count: int) -> int:
        gap = (first - kept[0][0].start) // _SAMPLES if kept else 0
        return count * (is_chosen() and (not kept or first + count > kept[-1][0].stop + gap))

    def keep(pixels: Pixels, count: int, changed: Tiles | None) -> None:
        kept.append((range(stage.frames, stage.frames + count), Image.fromarray(pixels.copy())))
        while len(kept) > 2 and 2 * kept[2][0].stop < kept[0][0].start + stage.frames:
            del kept[1]

    def rest(pixels: Pixels, is_new: bool) -> None:
        if is_chosen():
            end = stage.frames, Image.fromarray(pixels)
            first = (kept[0][0].start, kept[0][1]) if kept else end
            half = (first[0] + end[0]) // 2
            near = [(min(max(half, frames[0]), frames[-1]), picture) for frames, picture in kept]
            middle = min(near, key=lambda each: abs(each[0] - half), default=end)
            rows.append([(float(n / stage.quality.fps), picture) for n, picture in (first, middle, end)])
        kept.clear()

    stage.wants, stage.sink, stage.rest = wants, keep, rest
    stage.run(last_beat=options.last_beat)
    if not stage.beats:
        raise BadInput("sheet: all of the scene is skipped, so it has no beats; ask for a still")
    return _sheet(options.chosen(len(stage.beats)), rows, stage.quality[:2])


def _sheet(beats: range, rows: Iterable[Iterable[Shown]], size: Size) -> Image.Image:
    if len(beats) > MOST_ROWS:
        raise BadInput(
            f"sheet: {len(beats)} beats are past the limit of {MOST_ROWS}; choose some with `beats`"
        )
    width, height = size
    sheet = Image.new("RGBA", (3 * (width + _GAP) + _GAP, len(beats) * (height + _BAND) + _GAP), "#444444")
    for row, (beat, moments) in enumerate(zip(beats, rows, strict=True)):
        for column, (seconds, picture) in enumerate(moments):
            x, y = _GAP + column * (width + _GAP), row * (height + _BAND) + _BAND
            sheet.alpha_composite(picture, (x, y))
            label = f"beat {beat + 1}, {('start', 'middle', 'end')[column]}, {seconds:.1f} s"
            ImageDraw.Draw(sheet).text((x, y - 6), label, "white", anchor="ls", font_size=16)
    return sheet
