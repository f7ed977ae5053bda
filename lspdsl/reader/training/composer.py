"""Compose pictures of lines, and turn them into the strips that the network learns from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageOps

from lspdsl.reader.arrays import Grey
from lspdsl.reader.ink import is_light_on_dark
from lspdsl.reader.line_finding import find_line, line_in_ink
from lspdsl.reader.lines import TURNED, is_task, spell
from lspdsl.reader.picture_error import ReaderError
from lspdsl.reader.training.fonts import Fonts, type_line
from lspdsl.reader.training.glyphs import load_glyphs
from lspdsl.reader.training.hands import Hand, check_glyphs
from lspdsl.reader.training.handwriting import write_line
from lspdsl.reader.training.scenes import lay_out, photograph
from lspdsl.reader.training.texts import any_text

# Fonts have the most foreign marks, so more of the lines that are no task are typed.
_TYPED_SHARE_OF_TASKS, _TYPED_SHARE_OF_OTHERS = 0.17, 0.36
# A long line upside down is easy to tell.
_TURNED_SHARE_OF_SHORT, _TURNED_SHARE_OF_LONG = 0.16, 0.025
_PHOTOGRAPHED_SHARE = 0.33  # The rest stand for scans and pen traces.


@dataclass(frozen=True)
class Example:
    strip: Grey
    spelling: str


class Composer:
    """Writes with the glyphs of one split, `train` or `test`."""

    def __init__(self, glyphs: Path, split: str, fonts: Iterable[Path] = ()) -> None:
        self._files = load_glyphs(glyphs, split)
        check_glyphs(self._files)
        self._fonts = Fonts(fonts)

    def picture(self, random: Random, text: str, is_photo: bool) -> Image.Image:
        """A scan or a photograph of the text in undistorted glyphs, to measure the reader on."""
        size = random.uniform(28, 64)
        hand = Hand(random, self._files, self._fonts, varied=False)
        return _pictured(random, write_line(random, hand, text, size, distortion=0), size, is_photo)

    def typed_picture(self, random: Random, text: str, is_photo: bool) -> Image.Image:
        """A screenshot or a photograph of the text in one of the fonts."""
        size, font = random.randint(20, 64), self._fonts.pick(random, text, tries=500)
        if font is None:
            raise ReaderError(f"none of the fonts can type {text}")
        return _pictured(random, type_line(random, font, text, size), size, is_photo)

    def example(self, random: Random) -> Example:
        """A random line, after the same clean-up as a user's picture gets."""
        while True:
            text = any_text(random)
            photographed = random.random() < _PHOTOGRAPHED_SHARE
            size = random.uniform(20, 44)
            drawn = self._draw(random, text, size)
            if photographed:
                sheet, tilt = lay_out(random, drawn, size)
                photo = photograph(random, sheet, size, tilt)
                line = find_line(ImageOps.invert(photo) if is_light_on_dark(photo) else photo)
            else:
                line = line_in_ink(np.pad(np.asarray(drawn), 2))
            # Where the clean-up lost an end of the line, the text would be a false label.
            if line and not line.crowded and abs(line.length - drawn.width) < 0.3 * size + 4:
                return _at_times_turned(random, Example(line.strip, spell(text)))

    def _draw(self, random: Random, text: str, size: float) -> Image.Image:
        share = _TYPED_SHARE_OF_TASKS if is_task(spell(text)) else _TYPED_SHARE_OF_OTHERS
        font = self._fonts.pick(random, text) if random.random() < share else None
        if font:
            points = round(size * math.exp(random.uniform(-0.4, 0.4)))
            return type_line(random, font, text, points)
        hand = Hand(random, self._files, self._fonts, varied=True)
        return write_line(random, hand, text, size, random.uniform(0, 0.7 if hand.blotted else 1.1))


def _pictured(random: Random, line: Image.Image, size: float, is_photo: bool) -> Image.Image:
    sheet, tilt = lay_out(random, line, size)
    return photograph(random, sheet, size, tilt) if is_photo else ImageOps.invert(sheet)


def _at_times_turned(random: Random, example: Example) -> Example:
    """Some tasks are shown upside down, and a few as a mirror or a phone's front camera does."""
    length = len(example.spelling.replace(" ", ""))
    share = _TURNED_SHARE_OF_SHORT if length <= 8 else _TURNED_SHARE_OF_LONG
    if not is_task(example.spelling) or random.random() >= share:
        return example
    axes = random.choices([(0, 1), (1,), (0,)], (84, 12, 4))[0]
    return Example(np.flip(example.strip, axes).copy(), TURNED * length)
