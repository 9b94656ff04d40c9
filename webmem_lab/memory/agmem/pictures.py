"""The pictures that a move leaves: its crop, cut from the screenshots before and after it."""

import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from ...records import Box, Move, Observation
from .boxes import Pixels, at_least, clip, cut
from .crop import trace_change

UNCHANGED_CROP = (320, 96)
QUALITY = 70  # as the browser's screenshots


@lru_cache(4)
def pixels(screenshot: bytes) -> Pixels:
    """An encoded picture as an RGB array."""
    return np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"))


def containers(move: Move) -> tuple[Box, ...]:
    return (*move.before.containers, *(move.after.containers if move.after else ()))


def crops(move: Move) -> tuple[bytes, bytes] | None:
    """Where the move acted, and what it did there. None if it has neither a place nor an effect."""
    if not move.before.screenshot:
        return None
    after = (move.after and move.after.screenshot) or move.before.screenshot
    return _crops(move.before.screenshot, after, move.point, containers(move))


def state_picture(moves: Sequence[Move], page: Observation, crop: bool) -> bytes | None:
    """The picture half of a state: the previous step's crop. Before the first step, all of the screen is new."""
    effects = (pair[1] for move in reversed(moves) if crop and (pair := crops(move)))
    return next(effects, page.screenshot)


@lru_cache(64)
def _crops(
    before: bytes, after: bytes, point: tuple[int, int] | None, boxes: tuple[Box, ...]
) -> tuple[bytes, bytes] | None:
    change = trace_change(pixels(before), pixels(after), point, containers=boxes)
    box = change.crop
    if box is None and point:
        height, width = np.minimum(pixels(before).shape[:2], pixels(after).shape[:2])
        box = clip(at_least((int(point[0]), int(point[1]), 1, 1), UNCHANGED_CROP), (0, 0, width, height))
    if box is None or 0 in box[2:]:
        return None
    # A control that had to be scrolled into view is only on the later screenshot.
    return _cut(after if change.scrolled else before, box), _cut(after, box)


def _cut(screenshot: bytes, box: Box) -> bytes:
    """In the screenshot's own format, so that sizes compare."""
    kind = Image.open(io.BytesIO(screenshot)).format
    Image.fromarray(cut(pixels(screenshot), box)).save(file := io.BytesIO(), kind, quality=QUALITY)
    return file.getvalue()
