"""Arithmetic on boxes."""

from collections.abc import Iterable

from veridical.perception.scene import Box


def area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that lies in the other."""
    common = (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return area(common) / max(1, min(area(a), area(b)))


def around(boxes: Iterable[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def gaps(a: Box, b: Box) -> tuple[int, int]:
    """Across and down. Negative where they overlap."""
    return max(a[0], b[0]) - min(a[2], b[2]), max(a[1], b[1]) - min(a[3], b[3])


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def grown(box: Box, by: int, size: tuple[int, int]) -> Box:
    """Kept within an image of this width and height."""
    x1, y1, x2, y2 = box
    return max(0, x1 - by), max(0, y1 - by), min(size[0], x2 + by), min(size[1], y2 + by)
