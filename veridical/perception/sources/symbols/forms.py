"""Names an outline, by the ideal figure that fits it best."""

from collections.abc import Iterator

import cv2
import numpy as np

_LEAST_SIDE_PX = 14
_SAMPLES = 240


def outline_of(mask: np.ndarray) -> np.ndarray | None:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)[:, 0].astype(np.float32) if contours else None


def forms_of(outline: np.ndarray) -> frozenset[str]:
    """Each name that it may go by. Empty if it is no plain shape."""
    sides = cv2.minAreaRect(outline)[1]
    if max(sides) < _LEAST_SIDE_PX or min(sides) < 5 or cv2.contourArea(outline) < 60:
        return frozenset()
    fits = sorted((_misfit(outline, figure), sorted(names)) for names, figure in _figures(outline))
    # In pixels: the steps of the grid, and a share of the size for round corners.
    allowed = 0.55 + 0.014 * np.sqrt(cv2.contourArea(outline))
    best = fits[0][0]
    if best > allowed:
        return frozenset()
    return frozenset(
        name for misfit, names in fits if misfit <= 1.15 * best + 0.03 for name in names
    )


def _figures(outline: np.ndarray) -> Iterator[tuple[set[str], np.ndarray]]:
    (x, y), axes, angle = cv2.fitEllipse(outline)
    turn = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    points = (
        (axes[0] * np.cos(turn) + 1j * axes[1] * np.sin(turn)) / 2 * np.exp(1j * np.radians(angle))
    )
    if np.isfinite(points).all() and min(axes) > 0:
        names = _by_ratio(max(axes) / min(axes), "circle", "ellipse")
        yield names, np.stack([points.real + x, points.imag + y], axis=1)

    for count, name in ((3, "triangle"), (4, ""), (5, "pentagon"), (6, "hexagon")):
        corners = _corners(outline, count)
        if corners is None:
            continue
        lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
        if count == 4 and lengths.min() > 0.08 * lengths.max():
            if names := _quadrilateral(corners, lengths):
                yield names, corners
        elif count == 3 or (name and lengths.min() > 0.55 * lengths.max()):
            yield {name}, corners
    if (star := _star(outline)) is not None:
        yield {"star"}, star


def _by_ratio(ratio: float, even: str, long: str) -> set[str]:
    return {even} if ratio < 1.09 else {long} if ratio > 1.17 else {even, long}


def _quadrilateral(corners: np.ndarray, lengths: np.ndarray) -> set[str]:
    edges = (corners - np.roll(corners, 1, axis=0)) / lengths[:, None]
    skew = np.abs((edges * np.roll(edges, 1, axis=0)).sum(axis=1)).max()
    if skew > 0.17:
        return {"diamond"} if lengths.max() < 1.15 * lengths.min() else set()
    pairs = lengths[:2] + lengths[2:]
    names = _by_ratio(pairs.max() / pairs.min(), "square", "rectangle")
    tilt = np.degrees(np.arctan2(edges[0][1], edges[0][0])) % 90
    # A square that stands on its corner is a diamond to many.
    return names | {"diamond"} if "square" in names and abs(tilt - 45) < 3 else names


def _corners(outline: np.ndarray, count: int) -> np.ndarray | None:
    """The hull less its least telling corners, with each side then fitted to the outline."""
    hull = cv2.approxPolyDP(cv2.convexHull(outline), 0.7, True)[:, 0].astype(np.float64)
    while len(hull) > count:
        before, after = np.roll(hull, 1, axis=0) - hull, np.roll(hull, -1, axis=0) - hull
        hull = np.delete(hull, np.abs(_cross(before, after)).argmin(), axis=0)
    if len(hull) < count:
        return None
    lines = []
    for start, end in zip(hull, np.roll(hull, -1, axis=0), strict=True):
        length = np.linalg.norm(end - start)
        along = (outline - start) @ (end - start) / length**2
        off = np.abs(_cross(outline - start, end - start)) / length
        near = outline[(abs(along - 0.5) < 0.3) & (off < 1.5 + 0.08 * length)]
        if len(near) < 2:
            return None
        lines.append(cv2.fitLine(near, cv2.DIST_L2, 0, 0.01, 0.01).reshape(2, 2))
    corners = []
    for (way, point), (next_way, next_point) in zip(lines, [*lines[1:], lines[0]], strict=True):
        if abs(sine := _cross(way, next_way)) < 0.1:
            return None
        corners.append(point + way * _cross(next_point - point, next_way) / sine)
    return np.array(corners)


def _star(outline: np.ndarray) -> np.ndarray | None:
    size = np.sqrt(cv2.contourArea(outline))
    corners = cv2.approxPolyDP(outline, max(1.5, 0.07 * size), True)[:, 0]
    if len(corners) not in (10, 12):
        return None
    radii = np.linalg.norm(corners - corners.mean(axis=0), axis=1)
    inner, outer = sorted((radii[::2], radii[1::2]), key=np.mean)
    is_even = outer.min() > 0.78 * outer.max() and inner.max() < 0.75 * outer.min()
    return corners if is_even else None


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def _misfit(outline: np.ndarray, figure: np.ndarray) -> float:
    """The root mean square of the outline's distance from the figure."""
    polygon = figure.astype(np.float32)
    points = outline[:: max(1, len(outline) // _SAMPLES)].tolist()
    return float(np.sqrt(np.mean([cv2.pointPolygonTest(polygon, p, True) ** 2 for p in points])))
