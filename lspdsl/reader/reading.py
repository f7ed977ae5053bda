"""Read a picture, and decide whether to stand by the reading."""

import os
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from lspdsl.reader.arrays import Grey
from lspdsl.reader.guessing import Guess, best_guess
from lspdsl.reader.ink import is_light_on_dark
from lspdsl.reader.line_finding import find_line
from lspdsl.reader.lines import (
    FOREIGN,
    TURNED,
    ambiguity,
    is_reordering,
    is_task,
    may_be_upside_down,
    present,
)
from lspdsl.reader.picture import check_size, open_picture, to_grey, upright
from lspdsl.reader.recogniser import SHIPPED_WEIGHTS, Network

SURE = 0.88
# Grain and shadows on blank paper read as nothing in particular.
_ILLEGIBLE = 0.01
# The most that the network may suspect a foreign mark in a line that is answered.
_FOREIGN_LIMIT = 0.05
# By what factor a way up must be likelier than the other. Most pictures are upright.
_TO_KEEP, _TO_TURN = 5, 20
_LEAST_TURNED_PROBABILITY = 0.003

Source = str | os.PathLike[str] | Image.Image


class Doubt(Enum):
    """Why a reading is declined."""

    NO_WRITING = "found no line of writing"
    SEVERAL_LINES = "found more than one line of writing"
    UPSIDE_DOWN = "the picture may be upside down or mirrored"
    FOREIGN_MARK = "the line may have a mark that no task has"
    NO_TASK = "found no expression, sort or hanoi"
    UNCLEAR = "not sure of the writing"
    AMBIGUOUS = "the line can be taken in two ways"


@dataclass(frozen=True)
class Reading:
    text: str  # the best reading; unless `sure`, a guess that must not be acted on
    confidence: float  # from 0 to 1, that the line says this text
    doubt: Doubt | None = None
    advice: str | None = None  # how to write a line that would not be declined

    @property
    def sure(self) -> bool:
        return self.doubt is None

    def explain(self) -> str:
        """The reading in words for the user, with the reason if it is declined."""
        reading = f'"{self.text}" (confidence {self.confidence:.2f})'
        if self.doubt is None:
            return f"read {reading}"
        reason = f"{self.doubt.value}: {self.advice}" if self.advice else self.doubt.value
        return f"{reason}; the best reading is {reading}" if self.text else reason


class Reader:
    def __init__(self, weights: str | os.PathLike[str] | None = None) -> None:
        self._network = Network.load(Path(weights or SHIPPED_WEIGHTS))

    def read(self, source: Source) -> Reading:
        """Read a file or a Pillow image. Raises `PictureError` if it is no picture or too large."""
        if isinstance(source, Image.Image):
            check_size(source)
            picture = upright(source)
        else:
            picture = open_picture(source)
        grey = to_grey(picture)
        likelier, other = grey, ImageOps.invert(grey)
        if is_light_on_dark(grey):
            likelier, other = other, likelier
        reading = self._read_dark_ink(likelier)
        if reading.doubt in (None, Doubt.AMBIGUOUS, Doubt.UNCLEAR) and reading.confidence > 0.5:
            return reading
        # A white sheet on a dark desk, or very bold type, can be taken the wrong way round.
        second = self._read_dark_ink(other)
        return second if second.sure else reading

    def _read_dark_ink(self, grey: Image.Image) -> Reading:
        line = find_line(grey)
        if line is None:
            return Reading("", 0, Doubt.NO_WRITING)
        guess, is_either_way_up = self._likelier_way_up(line.strip)
        spelling = guess.spelling
        if guess.probability < _ILLEGIBLE and len(spelling) < 8:
            return Reading("", 0, Doubt.NO_WRITING)
        doubt = advice = None
        if line.crowded:
            doubt = Doubt.SEVERAL_LINES
        elif is_either_way_up:
            doubt, advice = Doubt.UPSIDE_DOWN, "if it is upright, write eval before the line"
        elif TURNED in spelling:
            doubt = Doubt.UPSIDE_DOWN
        elif FOREIGN in spelling:
            doubt = Doubt.FOREIGN_MARK
        elif not is_task(spelling):
            doubt = Doubt.NO_TASK
        elif line.blotted or guess.confidence < SURE:
            doubt = Doubt.UNCLEAR
        elif guess.foreign_probability > _FOREIGN_LIMIT:
            doubt = Doubt.FOREIGN_MARK
        elif advice := ambiguity(spelling):
            doubt = Doubt.AMBIGUOUS
        return Reading(present(spelling), guess.confidence, doubt, advice)

    def _likelier_way_up(self, strip: Grey) -> tuple[Guess, bool]:
        """The guess at a strip, turned if need be, and whether the other way up is a rival."""
        given = best_guess(self._network, strip)
        if not may_be_upside_down(given.spelling):
            return given, False
        turned = best_guess(self._network, np.flip(strip))
        if _upright_odds(given) >= _TO_KEEP * _upright_odds(turned):
            return given, False
        # A line that is no task this way up may have a foreign mark that passes for a digit turned.
        looks_turned = given.turned_probability > turned.turned_probability
        if looks_turned and _upright_odds(turned) >= _TO_TURN * _upright_odds(given):
            return turned, False
        return given, is_task(given.spelling) and not is_reordering(given.spelling, turned.spelling)


def read_picture(source: Source) -> Reading:
    """Read a file or a Pillow image with the shipped weights."""
    return _shipped_reader().read(source)


def _upright_odds(guess: Guess) -> float:
    return guess.task_probability / (guess.turned_probability + _LEAST_TURNED_PROBABILITY)


@cache
def _shipped_reader() -> Reader:
    return Reader()
