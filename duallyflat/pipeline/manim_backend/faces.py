"""Projects, shades and sorts shapes as Manim's ThreeDCamera does, but all the faces of a frame at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from manim import VMobject
from numpy.typing import NDArray

from duallyflat.pipeline.manim_backend.drawings import Bitmap, Shape

Points = NDArray[np.float64]

_POINT, _TWO_COLOURS = 24, 64  # bytes
_USUAL_AXIS = VMobject.get_gradient_start_and_end_points
_FLAT = 1e-6  # Manim's limit, below which two edges count as parallel


def as_seen(camera: Any, mobjects: list[Any], drawings: list[Any]) -> list[Shape | Bitmap]:
    """`drawings` are the mobjects as they are in space. What is not shaded goes in front of what is."""
    fixed = camera.fixed_in_frame_mobjects | camera.fixed_orientation_mobjects.keys()
    seen, centres, faces = list(drawings), {}, []
    for number, (mobject, drawing) in enumerate(zip(mobjects, drawings, strict=True)):
        is_shape, is_shaded = isinstance(drawing, Shape), getattr(mobject, "shade_in_3d", False)
        is_face = is_shape and is_shaded and mobject not in fixed and not len(mobject.points) % 4
        if is_face:
            faces.append(number)
            if getattr(mobject.get_gradient_start_and_end_points, "__func__", None) is not _USUAL_AXIS:
                seen[number] = drawing._replace(axis=_axis(mobject))
        elif is_shape:
            seen[number] = _alone(camera, mobject, drawing)
        if is_shaded and (not is_face or mobject.submobjects or "z_index_group" in vars(mobject)):
            centres[number] = mobject.get_z_index_reference_point()
    if faces:
        for number, shape, centre in zip(faces, *_faces(camera, [seen[n] for n in faces]), strict=True):
            seen[number] = shape
            centres.setdefault(number, centre)
    # Each depth is found alone, as Manim finds it, since rounding decides the order of equal ones.
    turn, depths = camera.get_rotation_matrix().T, [np.inf] * len(seen)
    for number, centre in centres.items():
        depths[number] = centre.dot(turn).item(2)
    return [seen[number] for number in sorted(range(len(seen)), key=depths.__getitem__)]


def _alone(camera: Any, mobject: Any, shape: Shape) -> Shape:
    def projected(points: Any) -> bytes:
        return np.asarray(camera.transform_points_pre_display(mobject, points), float).tobytes()

    if mobject.shade_in_3d:
        shape = shape._replace(
            fill=camera.get_fill_rgbas(mobject).tobytes(),
            stroke=camera.get_stroke_rgbas(mobject).tobytes(),
            under=camera.get_stroke_rgbas(mobject, background=True).tobytes(),
            axis=_axis(mobject),
        )
    axis = shape.axis and projected(np.frombuffer(shape.axis).reshape(2, 3))
    return shape._replace(points=projected(mobject.points), axis=axis)


def _axis(mobject: Any) -> bytes:
    return np.array(mobject.get_gradient_start_and_end_points(), float).tobytes()


def _faces(camera: Any, shapes: list[Shape]) -> tuple[list[Shape], Points]:
    """The shapes as they are seen, and their centres in space."""
    points = np.frombuffer(b"".join([shape.points for shape in shapes])).reshape(-1, 3)
    counts = np.array([len(shape.points) for shape in shapes]) // _POINT
    starts = np.cumsum(counts) - counts
    anchors = points.reshape(-1, 4, 3)[:, ::3].reshape(-1, 3)
    centres = (np.minimum.reduceat(anchors, starts // 2) + np.maximum.reduceat(anchors, starts // 2)) / 2
    corners = np.stack([0 * counts, (counts - 1) // 6 * 3], axis=1)  # where each face is shaded
    ends = points[starts[:, None] + corners]  # of its gradients, unless it has its own
    own = [number for number, shape in enumerate(shapes) if shape.axis]
    ends[own] = np.frombuffer(b"".join([shapes[number].axis for number in own])).reshape(-1, 2, 3)
    with np.errstate(all="ignore"):
        light = _light(points, starts[:, None], counts[:, None], corners, camera.light_source.points[0])
        projected, ends = camera.project_points(points), camera.project_points(ends.reshape(-1, 3))
    paths = _cut(projected, [0, *(np.cumsum(counts) * _POINT).tolist()])
    axes = _cut(ends, range(0, ends.nbytes + 1, 2 * _POINT))
    colours = [[s.fill for s in shapes], [s.stroke for s in shapes], [s.under for s in shapes]]
    if camera.should_apply_shading:
        colours = [_shaded(each, light) if any(each) else each for each in colours]
    seen = [
        Shape(s.matrix, path, fill, stroke, s.width, under, s.under_width, s.join, s.cap, axis, s.tolerance)
        for s, path, axis, fill, stroke, under in zip(shapes, paths, axes, *colours, strict=True)
    ]
    return seen, centres


def _light(points: Points, starts: Any, counts: Any, corners: Any, source: Points) -> Points:
    """How much brighter each corner is."""
    at = points[starts + corners]
    after = points[starts + np.where(corners < counts - 3, corners + 3, 3)]
    before = points[starts + np.where(corners > 2, corners - 3, counts - 4)]
    normals = np.where(counts[..., None] > 4, _normals(after - at, before - at), (0, 1, 0))
    light = 0.5 * np.sum(normals * np.nan_to_num(_unit(source - at)), axis=-1) ** 3
    return np.where(light < 0, 0.5 * light, light)


def _normals(first: Points, second: Points) -> Points:
    """Of two edges. If they span no plane, it is the normal to one of them that is nearest the z axis."""
    first, second = (np.nan_to_num(each / abs(each).max(-1, keepdims=True)) for each in (first, second))
    across = np.cross(first, second)
    x, y, z = np.moveaxis(np.where(first.any(-1, keepdims=True), first, second), -1, 0)
    is_upright = (np.maximum(abs(x), abs(y)) < _FLAT)[..., None]
    nearest = np.where(is_upright, (0, -1, 0), np.stack([-x * z, -y * z, x * x + y * y], axis=-1))
    return _unit(np.where(np.linalg.norm(across, axis=-1, keepdims=True) > _FLAT, across, nearest))


def _unit(vectors: Points) -> Points:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _shaded(colours: list[bytes], light: Points) -> list[bytes]:
    """Each becomes a gradient of its first two rows, or of its only row twice."""
    pairs = b"".join([(each + each)[:_TWO_COLOURS] or bytes(_TWO_COLOURS) for each in colours])
    rgbas = np.frombuffer(pairs).reshape(-1, 2, 4).copy()
    rgbas[..., :3] += light[..., None]
    return _cut(rgbas, range(0, len(pairs) + 1, _TWO_COLOURS))


def _cut(array: Points, places: Any) -> list[bytes]:
    whole = array.tobytes()
    return [whole[start:stop] for start, stop in pairwise(places)]
