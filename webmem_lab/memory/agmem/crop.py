"""The action-relevant crop: difference, change mask, components, and the smallest container."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ...records import Box
from .boxes import Pixels, area, at_least, clip, cut, gap, union

Point = tuple[float, float]

CELL = 4  # pixels are compared as means of 4 x 4, in which JPEG's ringing cancels out
THRESHOLD = 8
KERNEL = 24
MAX_AREA = 0.2
CARET_WIDTH = 2
SMALLEST_CROP = (160, 48)  # a bare checkbox says nothing without its label
AREA_PRICE = 2  # a further component must bring this share of the change for each share of the screen that it adds
REACH = 1 / 8  # of the screen's width: a change further from the rest is taken to be unrelated
BACKDROP = 0.7  # if more of the screen than this changed, a dialog may have dimmed it
EDGE_CONTRAST = 2
OVERHANG = 2 * CELL  # shadows and focus rings reach past their container
LUMA_AND_HALF_CHROMA = np.array([[0.299, 0.587, 0.114], [0.25, -0.21, -0.04], [-0.085, -0.165, 0.25]])


@dataclass(frozen=True)
class Change:
    """Each stage of a crop. The two maps have one value for each cell; boxes are in pixels."""

    difference: Pixels = field(repr=False)
    mask: Pixels = field(repr=False)
    components: tuple[Box, ...] = ()
    region: Box | None = None  # the action's place and the components that belong with it
    container: Box | None = None
    crop: Box | None = None
    scrolled: int = 0  # pixels by which the content moved up


def crop_change(
    before: Pixels,
    after: Pixels,
    point: Point | None = None,
    *,
    containers: Sequence[Box] = (),
    threshold: int = THRESHOLD,
    kernel: int = KERNEL,
    max_area: float = MAX_AREA,
) -> Box | None:
    """The part of the screen that an action changed, as (x, y, width, height), or None if nothing changed.

    The screenshots are RGB arrays; if their sizes differ, the top-left part that they share is compared. The crop holds
    `point`, where the action took place, and at most `max_area` of the screen. Without the page's own `containers`,
    they are found in the picture. Differences up to `threshold` of 255 are noise; changes within `kernel` pixels join.
    """
    return trace_change(
        before, after, point, containers=containers, threshold=threshold, kernel=kernel, max_area=max_area
    ).crop


def trace_change(
    before: Pixels,
    after: Pixels,
    point: Point | None = None,
    *,
    containers: Sequence[Box] = (),
    threshold: int = THRESHOLD,
    kernel: int = KERNEL,
    max_area: float = MAX_AREA,
) -> Change:
    """`crop_change`, with the stages that lead to the crop."""
    if not (0 <= threshold < 255 and 1 <= kernel <= 1000 and 0 < max_area <= 1):
        raise ValueError("The crop needs a threshold from 0 to 254, a kernel from 1 to 1000 and 0 < max_area <= 1.")
    before, after = _shared_part(before, after)
    height, width = after.shape[:2]
    screen, limit = (0, 0, width, height), max_area * width * height
    on_screen = point is not None and 0 <= point[0] < width and 0 <= point[1] < height
    place = (int(point[0]), int(point[1]), 1, 1) if point is not None and on_screen else None

    old, new = _cells(before), _cells(after)
    difference = pixel_difference(old, new)
    if scrolled := scroll_distance(before, after, difference > threshold):
        difference = _without_scroll(difference, before, new, scrolled, keep_revealed=place is None)
    elif np.count_nonzero(difference > threshold) > BACKDROP * difference.size:
        difference = _without_backdrop(difference, old, new, threshold)
    mask = change_mask(difference, threshold, kernel)
    components = tuple(box for box in _components(mask) if not _is_caret(cut(before, box), cut(after, box)))
    if not components and not scrolled:
        return Change(difference, mask)

    changed = (difference > threshold).astype(np.uint8)
    near = [box for box in components if not (scrolled and place) or gap(box, place) <= REACH * width]
    region = clip(relevant_region(near, changed, place), screen)
    if area(region) > limit:
        region = densest_window(changed, region, place, limit)
    wanted = clip(at_least(region, SMALLEST_CROP), screen)
    wanted = wanted if area(wanted) <= limit else region
    containers = containers or edge_containers(new) + ([] if scrolled else edge_containers(old))
    container = smallest_container(wanted, region, [clip(box, screen) for box in containers], limit)
    crop = union(container, region) if container else wanted
    return Change(difference, mask, components, region, container, crop, scrolled)


def pixel_difference(old: Pixels, new: Pixels) -> Pixels:
    """JPEG is least faithful in colour and along edges: colour counts half, and lasting edges get some allowance."""
    signed = cv2.transform(cv2.subtract(new, old, dtype=cv2.CV_32F), LUMA_AND_HALF_CHROMA)
    luma, red, blue = cv2.split(cv2.convertScaleAbs(signed))
    allowance = cv2.min(_contrast(old, 3), _contrast(new, 3)) // 8
    return cv2.subtract(cv2.max(luma, cv2.max(red, blue)), allowance)


def change_mask(difference: Pixels, threshold: int, kernel: int) -> Pixels:
    """Morphological closing joins letters into words, and words into the panel that holds them."""
    side = kernel // CELL | 1
    return cv2.morphologyEx((difference > threshold).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))


def relevant_region(components: Sequence[Box], changed: Pixels, place: Box | None) -> Box:
    """From the action's place, or the largest change, take in the nearest components for as long as that pays."""
    if not components:
        return place or (0, 0, changed.shape[1] * CELL, changed.shape[0] * CELL)
    amount = {box: int(cut(changed, _in_cells(box)).sum()) for box in components}
    start = place or max(components, key=amount.__getitem__)
    total, screen = max(sum(amount.values()), 1), changed.size * CELL**2
    region, held = start, 0
    options: list[tuple[float, Box]] = []
    for box in sorted(components, key=lambda box: gap(box, start)):
        if options and gap(box, region) > REACH * changed.shape[1] * CELL:
            continue
        region, held = union(region, box), held + amount[box]
        options.append((held / total - AREA_PRICE * min(area(region) / screen, MAX_AREA), region))
    return max(options)[1]


def densest_window(changed: Pixels, region: Box, place: Box | None, limit: float) -> Box:
    """When the whole page changed: the window of the allowed area that holds the action's place and the most change."""
    x, y, width, height = _in_cells(region)
    sums, cells, options = cv2.integral(changed[y : y + height, x : x + width]), max(int(limit) // CELL**2, 1), []
    for aspect in (0.5, 1, 2, 4):
        w = int(np.clip(max((cells * aspect) ** 0.5, cells // height), 1, min(width, cells)))
        h = min(cells // w, height)
        held = sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]
        left, top = 0, 0
        if place:
            column, row = place[0] // CELL - x, place[1] // CELL - y
            (left, right), (top, bottom) = _starts(column, w, width), _starts(row, h, height)
            held = held[top : bottom + 1, left : right + 1]
        _, most, _, (column, row) = cv2.minMaxLoc(held)
        options.append((most, ((x + left + column) * CELL, (y + top + row) * CELL, w * CELL, h * CELL)))
    return clip(max(options)[1], region)


def edge_containers(cells: Pixels) -> list[Box]:
    """Cards, dialogs and menus, seen as flat areas that an edge closes in."""
    flat = (_contrast(cells, 2) <= EDGE_CONTRAST).astype(np.uint8)
    outlines, _ = cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [(cv2.boundingRect(outline), cv2.contourArea(outline)) for outline in outlines]
    return [_in_pixels((x - 1, y - 1, w + 1, h + 1)) for (x, y, w, h), filled in boxes if filled > 0.75 * w * h]


def smallest_container(wanted: Box, region: Box, containers: Sequence[Box], limit: float) -> Box | None:
    def fits(box: Box) -> bool:
        both = union(box, region)
        return area(wanted) <= area(both) <= limit and max(both[2] - box[2], both[3] - box[3]) <= 2 * OVERHANG

    return min(filter(fits, containers), key=area, default=None)


def scroll_distance(before: Pixels, after: Pixels, changed: Pixels) -> int:
    """How far the content moved up, if such a move explains most of the difference. Otherwise 0."""
    x, y, width, height = _in_pixels(cv2.boundingRect(changed.astype(np.uint8)))
    if height < len(after) / 2 or width < 32:
        return 0
    old, new = (image[:, x : x + width : width // 32, 1].astype(np.float32) for image in (before, after))
    rows = cv2.getOptimalDFTSize(2 * len(after))  # padded, so that up is not taken for down
    spectra = [np.fft.rfft(np.diff(image[y : y + height], axis=0), rows, axis=0) for image in (old, new)]
    match = np.fft.irfft((spectra[0] * spectra[1].conj()).sum(axis=1), rows)
    match[0] = 0
    shift = (int(match.argmax()) + rows // 2) % rows - rows // 2
    kept = slice(max(-shift, 0), len(after) - max(shift, 0))
    in_place, moved = (np.abs(new - image)[kept] > THRESHOLD for image in (old, np.roll(old, -shift, axis=0)))
    return shift if (in_place & moved).sum() < 0.2 * in_place.sum() and moved.sum() < 0.5 * in_place.sum() else 0


def _without_scroll(difference: Pixels, before: Pixels, new: Pixels, scrolled: int, keep_revealed: bool) -> Pixels:
    """What neither stood still nor moved along. The strip that came into view counts only if nothing was clicked."""
    moved = pixel_difference(_cells(np.roll(before, -scrolled, axis=0)), new)
    strip = abs(scrolled) // CELL + 1
    moved[slice(-strip, None) if scrolled > 0 else slice(strip)] = 255 * keep_revealed
    return cv2.min(difference, moved)


def _without_backdrop(difference: Pixels, old: Pixels, new: Pixels, threshold: int) -> Pixels:
    """What a change of tone does not explain, such as the dialog on a dimmed page. If it explains all, all changed."""
    dim, bright = sorted((cv2.cvtColor(cells, cv2.COLOR_RGB2GRAY) for cells in (old, new)), key=np.median)
    usual_tone = cv2.calcHist([bright, dim], [0, 1], None, [256, 256], [0, 256, 0, 256]).argmax(axis=1)
    rest = cv2.absdiff(dim, cv2.LUT(bright, usual_tone.astype(np.uint8)))
    return rest if np.count_nonzero(rest > threshold) > rest.size / 1000 else difference


def _contrast(cells: Pixels, side: int) -> Pixels:
    grey = cv2.cvtColor(cells, cv2.COLOR_RGB2GRAY)
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))


def _is_caret(old: Pixels, new: Pixels) -> bool:
    """Or a speck: opening the mask would remove these too, but with them the thin strokes of text."""
    if old.shape[1] > 4 * CELL or old.shape[0] > 16 * CELL:
        return False
    columns = cv2.absdiff(old, new).max(axis=(0, 2))
    return bool((columns > columns.max() / 2).sum() <= CARET_WIDTH)


def _shared_part(before: Pixels, after: Pixels) -> tuple[Pixels, Pixels]:
    images = np.asarray(before), np.asarray(after)
    for image in images:
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] not in (3, 4) or not image.size:
            raise ValueError(f"A screenshot is an RGB array of uint8, not {image.dtype} of shape {image.shape}.")
    height, width = np.minimum(images[0].shape[:2], images[1].shape[:2])
    old, new = (np.ascontiguousarray(image[:height, :width, :3]) for image in images)
    return old, new


def _cells(image: Pixels) -> Pixels:
    if any(spare := [-side % CELL for side in image.shape[:2]]):
        image = cv2.copyMakeBorder(image, 0, spare[0], 0, spare[1], cv2.BORDER_REPLICATE)
    for _ in range(2):  # OpenCV halves several times faster than it quarters
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def _components(mask: Pixels) -> list[Box]:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [_in_pixels(cv2.boundingRect(outline)) for outline in outlines]


def _starts(at: int, size: int, span: int) -> tuple[int, int]:
    """Where a window may start so that it holds `at` clear of its rim."""
    rim = min(size // 4, 8)
    return min(max(at + rim - size + 1, 0), span - size), min(max(at - rim, 0), span - size)


def _in_pixels(box: Box) -> Box:
    return box[0] * CELL, box[1] * CELL, box[2] * CELL, box[3] * CELL


def _in_cells(box: Box) -> Box:
    x, y = box[0] // CELL, box[1] // CELL
    return x, y, -(-(box[0] + box[2]) // CELL) - x, -(-(box[1] + box[3]) // CELL) - y
