"""The clean-up alone: what it keeps of a picture and what it drops, whatever the network says."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from lspdsl.reader.line_finding import find_line
from lspdsl.reader.morphology import dilated, eroded
from tests.reader.drawing import on_paper, photographed, written


def line_of(picture):
    return find_line(picture.convert("L"))


def count_regions(grey):
    return ndimage.label(np.asarray(grey) > 100, np.ones((3, 3)))[1]


def count_marks(line):
    return count_regions(line.strip)


def assert_holds(picture, mask):
    """The line found is the mask's writing, and nothing else."""
    line = line_of(picture)
    assert not line.crowded
    left, top, right, bottom = line.box
    assert (right - left, bottom - top) == pytest.approx(mask.size, abs=3)
    assert count_marks(line) == count_regions(mask)


@pytest.mark.parametrize("box", [(1, 1), (3, 1), (1, 7), (9, 17), (15, 15), (33, 101)])
def test_morphology_agrees_with_scipy(box):
    grey = np.random.default_rng(0).integers(0, 256, (23, 60), np.uint8)
    assert np.array_equal(dilated(grey, *box), ndimage.maximum_filter(grey, box))
    assert np.array_equal(eroded(grey, *box), ndimage.minimum_filter(grey, box))


def joined(*masks, gap=16):
    """The masks side by side, with their middles level."""
    height = max(mask.height for mask in masks)
    whole, left = Image.new("L", (sum(mask.width + gap for mask in masks) - gap, height)), 0
    for mask in masks:
        whole.paste(mask, (left, (height - mask.height) // 2))
        left += mask.width + gap
    return whole


def bar(length):
    return Image.new("L", (length, 3), 255)


CLOSE_CROPS = {
    "two digits": lambda: joined(written("4"), written("2").resize((70, 51))),
    "wide gaps": lambda: joined(written("1"), written("+"), written("1"), gap=120),
    "tall brackets": lambda: joined(written("(", 90), written("2+3"), written(")", 90)),
    "tall slash": lambda: joined(written("18"), written("/", 85), written("36")),
}


@pytest.mark.parametrize("crop", CLOSE_CROPS)
def test_a_close_crop_keeps_what_touches_its_edges(crop):
    mask = CLOSE_CROPS[crop]()
    assert_holds(on_paper(mask, mask.size), mask)


def test_two_lines_in_a_close_crop_are_crowded():
    upper, lower = written("4+7"), written("9-2")
    mask = Image.new("L", (upper.width, 125))
    mask.paste(upper)
    mask.paste(lower, (0, mask.height - lower.height))
    assert line_of(on_paper(mask, mask.size)).crowded


def test_the_sheets_edge_is_no_digit():
    mask = written("27-7")
    picture = on_paper(mask)
    ImageDraw.Draw(picture).rectangle((0, 0, 3, picture.height), fill="black")
    assert_holds(picture, mask)


@pytest.mark.parametrize("tilt", [-6, 4])
def test_wedges_of_desk_are_no_digits(tilt):
    mask = written("27-7")
    line = line_of(photographed(on_paper(mask, (300, 190)), tilt, "#543"))
    assert line.length == pytest.approx(mask.width, abs=4)


def test_the_foot_of_the_line_above_is_dropped():
    mask = written("27-7")
    picture = on_paper(mask)
    picture.paste("black", (30, 18 - mask.height), mask)
    assert_holds(picture, mask)


@pytest.mark.parametrize("text", ["7-1", "2x3"])
def test_a_marker_in_a_small_picture(text):
    mask = written(text, size=110, pen=22)
    assert_holds(on_paper(mask), mask)


def test_a_long_minus_is_no_ruling():
    mask = joined(written("9"), bar(110), written("4"))
    assert_holds(on_paper(mask, lines=70), mask)


def test_bars_do_not_set_the_size_of_the_writing():
    one = Image.new("L", (3, 50), 255)
    mask = joined(one, bar(70), one, written("=", 80))
    assert_holds(on_paper(mask, (600, 300)), mask)


@pytest.mark.parametrize("shape", ["rectangle", "ellipse"])
def test_a_frame_is_dropped(shape):
    mask = written("27+4")
    picture = on_paper(mask, (290, 140))
    getattr(ImageDraw.Draw(picture), shape)((15, 15, 275, 125), outline="black", width=2)
    assert_holds(picture, mask)


@pytest.mark.parametrize("size", [(500, 400), (700, 300), (640, 480)])
def test_noise_is_no_writing(size):
    assert line_of(photographed(Image.new("RGB", size, "white"))) is None


def dotted(text):
    """Fine writing, with a dot of one pixel in the middle of its foot."""
    mask = written(text, size=60, pen=2)
    picture = on_paper(mask)
    picture.putpixel((picture.width // 2, 28 + mask.height), (0, 0, 0))
    return picture


def test_a_dot_of_one_pixel_is_kept():
    strip = line_of(dotted("3 5")).strip
    middle = strip.shape[1] // 2
    assert np.count_nonzero(strip[:, middle - 3 : middle + 4] > 128) >= 4


def test_dust_is_not_grown_into_dots():
    picture = dotted("3 5")
    for x in range(10, picture.width, 30):
        picture.putpixel((x, 4), (0, 0, 0))
    assert line_of(picture).strip.sum() < line_of(dotted("3 5")).strip.sum()
