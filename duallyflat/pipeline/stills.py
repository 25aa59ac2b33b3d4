"""Pictures of a scene's beats: the end of one, or a contact sheet of them all."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from PIL import Image, ImageDraw

from duallyflat.errors import BadInput
from duallyflat.pipeline.manim_adapter import Stage
from duallyflat.pipeline.screen import Screen
from duallyflat.pipeline.tiles import Pixels, Tiles
from duallyflat.scenes.film import Film

MOST_ROWS = 100
_GAP, _BAND = 8, 28  # pixels between pictures, and above each row


def of_film(stage: Stage, film: Film, screen: Screen) -> Image.Image:
    def picture(seconds: float) -> Image.Image:
        stage.scene.show_moment(film, seconds)
        return Image.fromarray(stage.picture())

    times, beats = film.beat_times(), screen.chosen(film.beats)
    if not screen.sheet:
        return picture(times[beats[-1]][1])
    # A beat opens by changing its caption, so its start is shown once that is done.
    rows = [(film.captioned(beat), sum(times[beat]) / 2, times[beat][1]) for beat in beats]
    return _sheet(beats, rows, picture)


def of_scene(new_stage: Callable[[], Stage], screen: Screen, fps: Fraction) -> Image.Image:
    """A plain scene runs without painting, to the end of a beat. For a sheet it then runs again."""
    stage = new_stage()
    stage.wants = lambda first, count: 0
    stage.run(last_beat=screen.last_beat)
    beats = screen.chosen(max(len(stage.beats), 1))
    if not screen.sheet:
        return Image.fromarray(stage.picture())
    if not stage.frames:
        raise BadInput("sheet: the scene neither plays nor waits, so it has no beats; ask for a still")
    rows = [
        [frames[0], frames[len(frames) // 2], frames[-1]] for frames in map(stage.beats.__getitem__, beats)
    ]
    wanted, pictures = {frame for row in rows for frame in row}, {}

    def keep(pixels: Pixels, count: int, changed: Tiles | None) -> None:
        picture = Image.fromarray(pixels.copy())
        pictures.update({frame: picture for frame in wanted if frame >= stage.frames})

    _check_rows(beats)
    stage = new_stage()
    stage.wants, stage.sink = (
        lambda first, count: sum(first <= frame < first + count for frame in wanted),
        keep,
    )
    stage.run(last_beat=screen.last_beat)
    times = [[float(frame / fps) for frame in row] for row in rows]
    return _sheet(beats, times, lambda seconds: pictures[round(seconds * fps)])


def _check_rows(beats: range) -> None:
    if len(beats) > MOST_ROWS:
        raise BadInput(
            f"sheet: {len(beats)} beats are past the limit of {MOST_ROWS}; choose some with `beats`"
        )


def _sheet(
    beats: range, times: Sequence[Sequence[float]], picture: Callable[[float], Image.Image]
) -> Image.Image:
    _check_rows(beats)
    width, height = picture(times[0][0]).size
    sheet = Image.new("RGBA", (3 * (width + _GAP) + _GAP, len(beats) * (height + _BAND) + _GAP), "#444444")
    for row, (beat, moments) in enumerate(zip(beats, times, strict=True)):
        for column, seconds in enumerate(moments):
            x, y = _GAP + column * (width + _GAP), row * (height + _BAND) + _BAND
            sheet.alpha_composite(picture(seconds), (x, y))
            label = f"beat {beat + 1}, {('start', 'middle', 'end')[column]}, {seconds:.1f} s"
            ImageDraw.Draw(sheet).text((x, y - 6), label, "white", anchor="ls", font_size=16)
    return sheet
