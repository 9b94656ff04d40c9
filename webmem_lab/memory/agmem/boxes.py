"""Arithmetic on (x, y, width, height)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...records import Box

Pixels = NDArray[Any]


def cut(image: Pixels, box: Box) -> Pixels:
    x, y, width, height = box
    return image[y : y + height, x : x + width]


def area(box: Box) -> int:
    return box[2] * box[3]


def union(a: Box, b: Box) -> Box:
    x, y = min(a[0], b[0]), min(a[1], b[1])
    return x, y, max(a[0] + a[2], b[0] + b[2]) - x, max(a[1] + a[3], b[1] + b[3]) - y


def clip(a: Box, b: Box) -> Box:
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return x, y, max(min(a[0] + a[2], b[0] + b[2]) - x, 0), max(min(a[1] + a[3], b[1] + b[3]) - y, 0)


def gap(a: Box, b: Box) -> float:
    _, _, width, height = union(a, b)
    return float(np.hypot(max(width - a[2] - b[2], 0), max(height - a[3] - b[3], 0)))


def at_least(box: Box, size: tuple[int, int]) -> Box:
    width, height = max(box[2], size[0]), max(box[3], size[1])
    return box[0] - (width - box[2]) // 2, box[1] - (height - box[3]) // 2, width, height
