"""The shipped reader, from a picture to a reading."""

import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageChops, ImageDraw, ImageOps

from lspdsl.reader import Doubt, PictureError, read_picture
from tests.reader.drawing import on_paper, photographed, typed, written

LINE, TEXT = "(47+8)x56-9", "(47+8)*56-9"
PENCIL, BLUE = (105, 105, 110), (30, 50, 170)


def assert_reads(picture, text):
    reading = read_picture(picture)
    assert (reading.text, reading.doubt) == (text, None)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("1234+567890", "1234+567890"),
        ("3.5x(20-7)/4=", "3.5*(20-7)/4="),
        ("84÷6·3", "84/6*3"),
        ("-8800+44", "-8800+44"),
        ("SORT 5, 31, 2", "sort 5, 31, 2"),
        ("SORT 52 8 407", "sort 52 8 407"),
    ],
)
def test_handwriting(line, text):
    assert_reads(on_paper(written(line)), text)


@pytest.mark.parametrize("size", [14, 40, 150])
@pytest.mark.parametrize("text", ["eval 12*(3+4)", "Sort 9, 70, 4", "hanoi 4", "HANOI 12"])
def test_screenshots(text, size):
    assert_reads(on_paper(typed(text, size)), text.lower())


def test_a_long_line():
    text = "+".join(str(number) for number in range(230, 260))
    assert_reads(on_paper(typed(text, 24)), text)


SCENES = {
    "no margin": lambda: on_paper(written(LINE), written(LINE).size),
    "hairline": lambda: on_paper(written(LINE, size=160, pen=1)),
    "marker": lambda: on_paper(written(LINE, size=140, pen=20), ink="red"),
    "chalk": lambda: on_paper(written(LINE), ink="white", paper=(30, 60, 45)),
    "tilted up": lambda: photographed(on_paper(written(LINE), (800, 500)), 15),
    "blue on lines": lambda: photographed(on_paper(written(LINE), (800, 500), BLUE, lines=60), -15),
    "pencil on squares": lambda: photographed(
        on_paper(written(LINE), (800, 500), PENCIL, lines=32, squares=True), 6
    ),
    "on a desk": lambda: photographed(on_paper(written(LINE), (800, 500), PENCIL), 12, "#543"),
    "small on a large screen": lambda: on_paper(typed(TEXT, 16), (3840, 2160)),
    "sixteen bits": lambda: Image.fromarray(
        np.asarray(on_paper(written(LINE), ink="grey").convert("L")).astype(np.uint16) * 257
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_pictures_as_they_come(scene):
    assert_reads(SCENES[scene](), TEXT)


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_a_transparent_background(tmp_path, ink, suffix):
    picture = Image.new("RGBA", written(LINE).size, ink)
    picture.putalpha(written(LINE))
    picture.save(tmp_path / f"line.{suffix}")
    assert_reads(tmp_path / f"line.{suffix}", TEXT)


def test_a_phone_photo_stored_sideways(tmp_path):
    photo = photographed(on_paper(written(LINE), (1000, 750), BLUE, lines=55), -8)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = photo.transpose(Image.Transpose.ROTATE_90).resize((3000, 4000))
    sideways.save(tmp_path / "photo.jpg", exif=exif)
    assert_reads(tmp_path / "photo.jpg", TEXT)


def exif_of(*tags):
    """Each tag is a number, a TIFF type (2 is text, 3 a short), a count and a value."""
    entries = b"".join(struct.pack("<HHI4s", *tag) for tag in tags)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("mistyped", [ExifTags.Base.XResolution, ExifTags.Base.ResolutionUnit])
def test_a_mistyped_exif_tag_is_passed_over(tmp_path, mistyped):
    exif = exif_of((ExifTags.Base.Orientation, 3, 1, b"\6"), (mistyped, 2, 3, b"72"))
    path = tmp_path / "photo.jpg"
    on_paper(written(LINE)).transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    assert_reads(path, TEXT)
    with Image.open(path) as picture:
        assert_reads(picture, TEXT)


def test_a_mistyped_orientation_is_not_taken_for_upright(tmp_path):
    exif = exif_of((ExifTags.Base.Orientation, 2, 2, b"3"))
    on_paper(written("86+91")).save(tmp_path / "photo.jpg", exif=exif)
    with pytest.raises(PictureError, match="orientation"):
        read_picture(tmp_path / "photo.jpg")


def test_a_division_by_a_fraction_keeps_its_sign():
    assert_reads(on_paper(written("3/4÷5/2")), "3/4÷5/2")


@pytest.mark.parametrize("square", range(20, 45, 4))
def test_the_crossings_of_squared_paper_do_not_make_a_minus_a_division_sign(square):
    sheet = on_paper(written("95-36-2"), (800, 500), PENCIL, lines=square, squares=True)
    assert_reads(photographed(sheet, 3), "95-36-2")


@pytest.mark.parametrize("shade", [90, 150, 190])
def test_a_division_sign_with_faint_dots_is_no_minus(shade):
    dots = ImageChops.subtract(written("84÷6"), written("84_6"))
    sheet = on_paper(written("84_6"), (500, 260))
    sheet = ImageChops.darker(sheet, on_paper(dots, sheet.size, ink=(shade,) * 3))
    reading = read_picture(photographed(sheet))
    assert reading.text == "84/6" or not reading.sure


@pytest.mark.parametrize(
    ("draw", "line", "text"),
    [
        (typed, "[2+3]*4", "(2+3)*4"),
        (typed, "{1+[7-4]*2}/5", "(1+(7-4)*2)/5"),
        (typed, "sort [8, 42, 7]", "sort (8, 42, 7)"),
        (written, "[2+3]x4", "(2+3)*4"),
    ],
)
def test_all_brackets_are_read_as_round(draw, line, text):
    assert_reads(on_paper(draw(line)), text)


@pytest.mark.parametrize(
    ("draw", "line"),
    [
        *((typed, line) for line in ("$12+$30", "|-3|+1", "5!+2", "7&3", "20%*50", "#4+1", "4+?")),
        *((written, line) for line in ("$25+$30", "20%x50", "3<4+2", "5!+2", "#4+7")),
    ],
)
def test_a_foreign_mark_is_declined(draw, line):
    assert read_picture(on_paper(draw(line))).doubt is Doubt.FOREIGN_MARK


@pytest.mark.parametrize("draw", [typed, written])
@pytest.mark.parametrize(
    "line", ["3. 4+5", "3) 4+5", "(3) 4+5", "(3) (4+5)x2", "(2) -4+5", "2x-3", "2S+3"]
)
def test_numbering_and_unknowns_are_not_taken_for_arithmetic(draw, line):
    assert not read_picture(on_paper(draw(line))).sure


def test_a_comma_in_a_number_is_not_taken_for_one_after_it():
    assert not read_picture(on_paper(typed("sort 1,500, 2,300, 900"))).sure


def test_a_line_with_two_meanings_is_declined_with_advice():
    reading = read_picture(on_paper(typed("12 / 2/3")))
    assert reading.doubt is Doubt.AMBIGUOUS
    assert ": write " in reading.explain()


@pytest.mark.parametrize(("mask", "text"), [(written(LINE), TEXT), (typed("16+98"), "16+98")])
def test_a_picture_that_is_plainly_upside_down_is_read(mask, text):
    assert_reads(on_paper(mask), text)
    assert_reads(on_paper(mask).rotate(180), text)


def reversible(start, end):
    """One half of a line, and the other half turned, so that neither way up is the right one."""
    first, second = written(start), written(end).rotate(180)
    mask = Image.new("L", (first.width + 16 + second.width, first.height))
    mask.paste(first)
    mask.paste(second, (first.width + 16, 0))
    return on_paper(mask)


def test_a_line_that_reads_either_way_up_is_declined():
    assert read_picture(reversible("68-", "80")).doubt is Doubt.UPSIDE_DOWN


def test_a_mirrored_picture_is_declined():
    assert read_picture(ImageOps.mirror(on_paper(written(LINE)))).doubt is Doubt.UPSIDE_DOWN


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("L", (1, 1)),
        Image.new("RGBA", (300, 100)),
        photographed(on_paper(Image.new("L", (1, 1)), (600, 400))),
    ],
)
def test_blank_pictures_are_declined(picture):
    assert read_picture(picture).doubt is Doubt.NO_WRITING


def test_empty_squared_paper_is_declined():
    sheet = on_paper(Image.new("L", (1, 1)), (600, 400), lines=30, squares=True)
    assert not read_picture(photographed(sheet, 5, "grey")).sure


@pytest.mark.parametrize("text", ["buy more milk", "sqrt 16", "2+2=5", "(3+4", "50% of 8", "2^10"])
def test_other_writing_is_declined(text):
    assert not read_picture(on_paper(typed(text))).sure


@pytest.mark.parametrize("text", ["12+34\n56-78", "1234+5678-90*21\n3+4", "  12\n+34"])
def test_several_lines_are_declined(text):
    assert read_picture(on_paper(typed(text))).doubt is Doubt.SEVERAL_LINES


@pytest.mark.parametrize("seed", range(5))
def test_scribbles_are_declined(seed):
    steps = np.random.default_rng(seed).normal((7, 0), (18, 14), (50, 2))
    picture = Image.new("L", (700, 400), 255)
    ImageDraw.Draw(picture).line((steps.cumsum(axis=0) + 180).ravel().tolist(), fill=0, width=3)
    assert not read_picture(picture).sure


def test_a_blotted_digit_is_not_guessed():
    mask = written("25+368")
    ImageDraw.Draw(mask).ellipse((mask.width - 82, 0, mask.width - 38, mask.height), fill=255)
    assert not read_picture(on_paper(mask)).sure
