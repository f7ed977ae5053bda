"""Typed lines, and the shapes of typed characters."""

import string
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lspdsl.reader.arrays import Floats
from lspdsl.reader.lines import CROSS
from lspdsl.reader.picture_error import ReaderError
from lspdsl.reader.training.glyphs import TRACING_SIZE, trace

_NEEDED = string.digits + string.ascii_letters + "+-*/().,=:"


class Fonts:
    """The fonts under some folders. Each family is as likely, however many styles it has."""

    def __init__(self, folders: Iterable[Path]) -> None:
        families: dict[str, list[Path]] = defaultdict(list)
        for folder in folders:
            for path in sorted(folder.rglob("*.[ot]tf")):
                if can_type(path, _NEEDED):
                    name = _sized(path, 48).getname()[0] or path.stem
                    families[" ".join(name.split()[:2])].append(path)
        self.families = list(families.values())

    def pick(self, random: Random, text: str, tries: int = 8) -> Path | None:
        """A font that has all of the text's characters, if a few tries find one."""
        for _ in range(tries if self.families else 0):
            font = random.choice(random.choice(self.families))
            if can_type(font, text):
                return font
        return None


def can_type(font: Path, text: str) -> bool:
    return all(sign == " " or _has(font, sign) for sign in text)


def type_line(random: Random, font: Path, text: str, size: int) -> Image.Image:
    """The text as a screen shows it, bright on black, with or without blanks around its signs."""
    if not text.lower().startswith("sort"):
        spaced = random.choice(["", "+-=", "+-=*·÷<>" + CROSS, "+-=*/·÷<>" + CROSS])
        text = "".join(f" {sign} " if sign in spaced else sign for sign in text).strip()
    if random.random() < 0.3:
        text = text.replace(CROSS, random.choice("xxxX"))
    if random.random() < 0.2 and _has(font, "\N{MINUS SIGN}"):
        text = text.replace("-", "\N{MINUS SIGN}")
    return _typed(font, text, size)


@cache
def font_path(font: Path, sign: str) -> Floats:
    """A character's middle line, for a pen to follow."""
    return trace(np.asarray(_typed(font, sign, 72)))


def font_sign(font: Path, sign: str) -> Floats:
    """That line where the font sets it: a digit is 1 high, and stands on y = 0."""
    face, path = _sized(font, 72), font_path(font, sign)
    _, digit_top, _, baseline = face.getbbox("8")
    _, top, _, _ = face.getbbox(sign)
    left, upper, right, lower = _typed(font, sign, 72).getbbox() or (0, 0, 1, 1)
    points = path * max(right - left, lower - upper) / TRACING_SIZE
    placed: Floats = (points - [0, baseline + 2 - top - upper]) / (baseline - digit_top)
    return placed


def _typed(font: Path, text: str, size: int) -> Image.Image:
    face = _sized(font, size)
    left, top, right, bottom = face.getbbox(text)
    image = Image.new("L", (int(right - left) + 2, int(bottom - top) + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), text, fill=255, font=face)
    return image


@cache
def _has(font: Path, sign: str) -> bool:
    drawn = _typed(font, sign, 48)
    return drawn.getbbox() is not None and drawn != _typed(font, "\uffff", 48)


@lru_cache(maxsize=256)
def _sized(font: Path, size: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise ReaderError(f"{font} is not a usable font: {error}") from None
