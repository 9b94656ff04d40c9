import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import webmem_lab as wl
from webmem_lab.memory.agmem.boxes import area, clip
from webmem_lab.memory.agmem.crop import trace_change
from webmem_lab.memory.agmem.pictures import containers, pixels

CARD = (100, 100, 400, 200)


def write(image, text, at, colour=(20, 20, 20)):
    return cv2.putText(image.copy(), text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)


def paint(image, box, colour=(0, 90, 200)):
    return cv2.rectangle(image.copy(), box, colour, -1)


def page(seed=0, height=720):
    image, rng = np.full((height, 1280, 3), 240, np.uint8), np.random.default_rng(seed)
    for y in range(30, height, 26):
        words = "".join(rng.choice(list("abcdefghijklmnop   "), 60))
        image = write(image, words, (620, y), [(20, 20, 20), (0, 80, 220), (200, 30, 30)][y % 3])
    return cv2.rectangle(paint(image, CARD, (255, 255, 255)), CARD, (170, 170, 170), 1)


def jpeg(image, quality):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)


def holds(outer, inner):
    return clip(inner, outer) == inner


PAGE = page()
TYPED = write(PAGE, "Ada Byron", (140, 200))


@pytest.mark.parametrize("point", [None, (150, 195)])
def test_no_change_gives_no_crop(point):
    assert wl.crop_change(PAGE, PAGE.copy(), point) is None


def test_the_container_is_found_from_the_pictures_edges():
    assert wl.crop_change(PAGE, TYPED, (150, 195)) == pytest.approx(CARD, abs=9)


def test_the_smallest_of_the_pages_own_containers_wins():
    row, elsewhere = (110, 160, 380, 60), (700, 160, 300, 60)
    assert wl.crop_change(PAGE, TYPED, containers=[(0, 0, 1280, 720), CARD, row, elsewhere]) == row


@pytest.mark.parametrize("x", range(200, 204))
@pytest.mark.parametrize("width", [1, 2])
def test_a_blinking_caret_is_no_change(x, width):
    assert wl.crop_change(PAGE, paint(PAGE, (x, 180, width, 18), (0, 0, 0))) is None


def test_one_changed_digit_is_a_change():
    assert holds(wl.crop_change(write(PAGE, "13", (200, 200)), write(PAGE, "18", (200, 200))), (212, 190, 8, 10))


@pytest.mark.parametrize(("quality", "threshold"), [(50, 16), (70, 8), (90, 8)])
def test_jpeg_noise_is_no_change_and_hides_none(quality, threshold):
    assert wl.crop_change(PAGE, jpeg(PAGE, quality), threshold=threshold) is None
    assert wl.crop_change(jpeg(PAGE, 85), jpeg(TYPED, quality), threshold=threshold) == pytest.approx(CARD, abs=17)


def test_a_change_of_colour_alone_counts():
    switch = (200, 200, 40, 20)
    assert holds(wl.crop_change(paint(PAGE, switch, (200, 60, 60)), paint(PAGE, switch, (40, 140, 60))), switch)


def test_a_larger_change_far_from_the_action_is_left_out():
    advert = (950, 500, 300, 200)
    assert wl.crop_change(PAGE, paint(TYPED, advert), (150, 195)) == pytest.approx(CARD, abs=9)
    assert holds(wl.crop_change(PAGE, paint(TYPED, advert)), (960, 510, 280, 180))


@pytest.mark.parametrize("after", [page(seed=1), 255 - PAGE, np.zeros_like(PAGE)])
def test_a_navigation_gives_a_bounded_crop_at_the_click(after):
    box = wl.crop_change(PAGE, after, (640, 40))
    assert holds(box, (640, 40, 1, 1))
    assert 0 < area(box) <= 0.2 * 1280 * 720


def test_a_dialog_is_told_from_the_backdrop_that_dims_the_page():
    dialog = (440, 360, 400, 200)
    opened = write(paint(PAGE // 2, dialog, (255, 255, 255)), "Really delete?", (470, 420))
    assert wl.crop_change(PAGE, opened) == pytest.approx(dialog, abs=13)
    assert wl.crop_change(opened, PAGE, (800, 540)) == pytest.approx(dialog, abs=13)


@pytest.mark.parametrize("distance", [37, 150, -150])
def test_scrolling_gives_what_came_into_view(distance):
    tall = page(height=1200)
    change = trace_change(tall[200:920], tall[200 + distance : 920 + distance])
    assert change.scrolled == distance
    assert area(clip(change.crop, (0, 720 - distance if distance > 0 else 0, 1280, abs(distance)))) > 0
    assert change.crop[3] < abs(distance) + 50


def test_a_click_that_scrolls_first_gives_its_own_effect():
    tall, switch = page(height=1200), (300, 300, 40, 20)
    box = wl.crop_change(tall[:720], paint(tall[210:930], switch), (320, 310))
    assert holds(box, switch)
    assert area(box) < 0.05 * 1280 * 720


def test_unequal_sizes_are_compared_where_they_overlap():
    assert wl.crop_change(PAGE, TYPED[:601, :1001]) == pytest.approx(CARD, abs=9)
    assert wl.crop_change(PAGE[:601], PAGE[:, :1001]) is None


@pytest.mark.parametrize("bad", [PAGE[..., 0], PAGE / 255, PAGE[:0], b"\x89PNG", None])
def test_what_is_no_screenshot_is_refused(bad):
    with pytest.raises(ValueError, match="RGB array"):
        wl.crop_change(PAGE, bad)


@pytest.mark.parametrize("setting", [{"threshold": -1}, {"kernel": 0}, {"max_area": 0}, {"max_area": 20}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        wl.crop_change(PAGE, TYPED, **setting)


boxes = st.tuples(st.integers(-20, 300), st.integers(-20, 300), st.integers(1, 300), st.integers(1, 300))


@given(
    st.tuples(st.integers(1, 300), st.integers(1, 300)),
    st.lists(boxes, max_size=5),
    st.none() | st.tuples(st.floats(-50, 350), st.floats(-50, 350)),
    st.lists(boxes, max_size=3),
    st.floats(0.01, 1),
)
def test_any_crop_is_on_the_screen_within_its_limit_and_holds_the_point(size, changes, point, given_boxes, max_area):
    before = after = np.full((size[1], size[0], 3), 255, np.uint8)
    for change in changes:
        after = paint(after, change)
    if box := wl.crop_change(before, after, point, containers=given_boxes, max_area=max_area):
        assert all(type(side) is int for side in box)
        assert holds((0, 0, *size), box)
        assert 0 < area(box) <= max(max_area * size[0] * size[1], 16)
        if point and 0 <= point[0] < size[0] and 0 <= point[1] < size[1]:
            assert holds(box, (int(point[0]), int(point[1]), 1, 1))


def test_typing_in_the_real_browser_is_cropped_to_its_form(successes):
    move = successes[0].moves[1]
    before, after = pixels(move.before.screenshot), pixels(move.after.screenshot)
    form = min(containers(move), key=lambda box: abs(box[2] - 462))
    assert wl.crop_change(before, after, move.point, containers=containers(move)) == form
    assert wl.crop_change(before, after, move.point) == pytest.approx(form, abs=13)
