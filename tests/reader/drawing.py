"""Pictures for the tests, in a hand and a font that the reader was not trained on."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

# Pen strokes on a grid: a point is two hexadecimal digits, x then y. Digits stand from y=1 to y=b.
STROKES = {
    "0": "31 12 06 1a 3b 5a 66 52 31",
    "1": "04 31 3b",
    "2": "03 21 41 63 55 0b 6b",
    "3": "02 31 52 54 26 57 69 4b 2b 0a",
    "4": "31 08 68, 54 5b",
    "5": "61 11 06 35 56 68 5a 3b 0a",
    "6": "51 23 07 1a 3b 5a 68 46 26 08",
    "7": "01 61 2b",
    "8": "31 12 14 57 69 4b 2b 09 17 54 52 31",
    "9": "63 41 21 03 15 36 63 58 4b",
    "+": "06 66, 33 39",
    "-": "06 66",
    "x": "04 59, 54 09",
    "/": "60 0c",
    "÷": "07 87, 43 43, 4b 4b",
    "_": "07 87",  # the bar of ÷
    "·": "16 16",
    "(": "30 13 06 19 3c",
    ")": "00 23 36 29 0c",
    "[": "30 00 0c 3c",
    "]": "00 30 3c 0c",
    "$": "63 32 13 15 57 69 4a 2a 09, 30 3d",
    "%": "12 03 14 23 12, 71 1b, 78 69 7a 89 78",
    "<": "63 06 69",
    "!": "11 18, 1b 1b",
    "#": "31 2b, 61 5b, 04 84, 08 88",
    ".": "0b 0b",
    ",": "1a 1c 0e",
    "=": "05 65, 08 68",
    "S": "62 31 12 14 57 69 4b 2b 0a",
    "O": "41 12 06 1a 4b 7a 86 72 41",
    "R": "0b 01 41 63 45 06 6b",
    "T": "01 81, 41 4b",
}


def written(text, size=48, pen=3):
    """A mask of the text in pen strokes, with digits `size` pixels high."""
    unit = 2 * size / 10
    mask = Image.new("L", (int(unit * 12 * len(text)), int(unit * 17)))
    draw, left = ImageDraw.Draw(mask), 1
    for sign in text:
        strokes = [
            [(int(x, 16), int(y, 16)) for x, y in stroke.split()]
            for stroke in STROKES.get(sign, "").split(",")
        ]
        for stroke in strokes:
            points = [((left + x) * unit, (1 + y) * unit) for x, y in stroke]
            draw.line(points, fill=255, width=2 * pen)
            for point in points:
                draw.circle(point, pen * (1.5 if len(set(points)) == 1 else 1), fill=255)
        left += 3 + max((x for stroke in strokes for x, _ in stroke), default=5)
    return mask.crop(mask.getbbox()).reduce(2)


def typed(text, size=32):
    font = ImageFont.load_default(size)
    mask = Image.new("L", (size * (len(text) + 1), size * 2 * (text.count("\n") + 1)))
    ImageDraw.Draw(mask).text((2, 2), text, fill=255, font=font)
    return mask.crop(mask.getbbox())


def on_paper(mask, size=None, ink="black", paper="white", lines=0, squares=False):
    """The mask in the middle of a sheet, which is ruled every `lines` pixels."""
    width, height = size or (mask.width + 60, mask.height + 60)
    sheet = Image.new("RGB", (width, height), paper)
    draw = ImageDraw.Draw(sheet)
    for offset in range(7, max(width, height), lines) if lines else ():
        draw.line((0, offset, width, offset), fill=(160, 175, 210), width=2)
        if squares:
            draw.line((offset, 0, offset, height), fill=(160, 175, 210), width=2)
    sheet.paste(ink, ((width - mask.width) // 2, (height - mask.height) // 2), mask)
    return sheet


def photographed(sheet, tilt=0, desk="white"):
    """The sheet tilted, half in shadow, blurred and noisy."""
    picture = sheet.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=desk)
    width, height = picture.size
    light = Image.new("RGB", picture.size, (235, 230, 220))
    shadow = [(width * 0.4, 0), (width, 0), (width, height), (width * 0.6, height)]
    ImageDraw.Draw(light).polygon(shadow, fill=(130, 130, 140))
    lit = ImageChops.multiply(picture, light.filter(ImageFilter.GaussianBlur(6)))
    noise = np.random.default_rng(0).normal(0, 3, (height, width, 1))
    pixels = np.asarray(lit.filter(ImageFilter.GaussianBlur(0.7))) + noise
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
