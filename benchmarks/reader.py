"""From pictures in the hands of the `test` writers to answers. No picture is left out.

python -m benchmarks.reader GLYPHS --fonts FONTS_THAT_TRAINING_DID_NOT_USE
"""

import ast
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from PIL import Image

import lspdsl
from benchmarks import plain
from benchmarks.measure import heading, row
from lspdsl.language.modules import LIBRARY
from lspdsl.reader import Reader, Reading
from lspdsl.reader.lines import CROSS, gist, is_reordering, is_task, spell
from lspdsl.reader.training import texts
from lspdsl.reader.training.composer import Composer

Draw = Callable[[str], Image.Image]

# Training has none of these.
UNSEEN_MARKS = "¥¤§¶‰∞∑∂≥¬←Ωλψж"
# Alone in handwriting, the letters left out are 0 and 1.
_DISTINCT_LETTERS = re.sub("[OoIl]", "", texts.LETTERS)
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


class Question(NamedTuple):
    text: str
    # The lines that `solve` should emit, worked out in Python.
    answer: list[tuple[object, ...]]


def value_of(node: ast.expr, text: str) -> Fraction:
    match node:
        case ast.BinOp():
            return _OPERATORS[type(node.op)](value_of(node.left, text), value_of(node.right, text))
        case ast.UnaryOp():
            return -value_of(node.operand, text)
    return Fraction(text[node.col_offset : node.end_col_offset])


def expression(random: Random) -> Question:
    """One that has a value, and has all its signs written out."""
    while True:
        text = texts.expression(random, random.randint(2, 5))
        spelled = text.translate(str.maketrans(f"{CROSS}·÷", "**/"))
        if re.search(r"[\d)]\(", spelled):
            continue
        try:
            answer = value_of(ast.parse(spelled, mode="eval").body, spelled)
        except ZeroDivisionError:
            continue
        keyword = random.choice(["", texts.in_any_case(random, "eval") + " "])
        return Question(keyword + text + random.choice(["", "="]), [(answer,)])


def sort(random: Random) -> Question:
    numbers = [random.randrange(100) for _ in range(10)]
    written = random.choice([", ", " "]).join(map(str, numbers))
    return Question(f"{texts.in_any_case(random, 'sort')} {written}", [(sorted(numbers),)])


def hanoi(random: Random, disks: int) -> Question:
    pile, moves = (), []
    for disk in range(1, disks + 1):
        pile = disk, pile
    plain.hanoi(pile, "X", "Y", "Z", moves.append)
    return Question(f"{texts.in_any_case(random, 'hanoi')} {disks}", moves)


def paper_protocol(random: Random) -> dict[str, list[Question]]:
    """The paper's 200 expressions, 100 sorts of ten numbers, and towers of two to nine disks."""
    return {
        "Eval": [expression(random) for _ in range(200)],
        "Sort": [sort(random) for _ in range(100)],
        "Hanoi": [hanoi(random, disks) for disks in range(2, 10)],
    }


def no_tasks(random: Random, count: int) -> list[str]:
    """Prose, scribbles, equations, powers, fractions and the like: all should be declined."""
    lines: list[str] = []
    while len(lines) < count:
        text = random.choices([texts.prose, texts.near_miss], (5, 9))[0](random)
        if not is_task(spell(text).replace("x", "*")):  # A handwritten x may be a times sign.
            lines.append(text)
    return lines


def foreign_lines(random: Random) -> dict[str, list[str]]:
    """Lines that are tasks but for a mark: 500 with kinds that were taught, and 125 with others."""
    kinds = {
        "`$ € £ ¢ & % ! ? < > # √ π ± ≠ ≤ ° @`": (texts.COMMON_MARKS.replace("|", ""), 275),
        "Bars": ("|", 75),
        "Letters": (_DISTINCT_LETTERS, 150),
        "Marks that training never saw": (UNSEEN_MARKS, 125),
    }
    return {
        kind: [texts.marked_line(random, random.choice(marks)) for _ in range(count)]
        for kind, (marks, count) in kinds.items()
    }


def awkward_lines(random: Random) -> dict[str, list[tuple[str, str | None]]]:
    """Lines that are easy to misread, each with its right reading, if it has one."""

    def several(make: Callable[[], str], wanted: str = "") -> list[str]:
        return list(islice((text for text in iter(make, None) if re.search(wanted, text)), 50))

    def exercise() -> str:
        return texts.expression(random, random.randint(2, 3))

    def small() -> int:
        return random.randint(1, random.choice([9, 99]))

    bracketed = several(lambda: texts.with_other_brackets(random, exercise()), r"[\[{]")
    fractions = several(lambda: f"{small()}/{small()}÷{small()}/{small()}")
    spaced = several(lambda: texts.divided_twice(random, " / "))
    numbered = several(lambda: texts.numbered_line(random))
    unknowns = several(lambda: f"{small()}x-{small()}")
    return {
        "Square and curly brackets": [(text, text) for text in bracketed],
        "`3/4÷1/2`": [(text, text) for text in fractions],
        "`3/4 / 1/2`": [(text, None) for text in spaced],
        "`8÷4`": [(text, text) for text in several(lambda: f"{small()}÷{small()}")],
        "`3. 4+5`, `(3) 4+5`, `a) 4+5`": [(text, None) for text in numbered],
        "`2x-3`": [(text, None) for text in unknowns],
    }


def reversible_line(random: Random) -> str:
    """One that is still a task when it is turned, as 16+98 is 86+91."""
    left, right = ("".join(random.choices("1689", k=random.randint(1, 2))) for _ in range(2))
    return left + random.choice("++--/" + CROSS) + right


def pictures(
    composer: Composer, random: Random, lines: list[str], is_typed: bool
) -> Iterator[Image.Image]:
    """Every third is a poor photograph."""
    for index, text in enumerate(lines):
        draw = composer.typed_picture if is_typed else composer.picture
        yield draw(random, text, is_photo=index % 3 == 0)


def verdict_on(reading: Reading, text: str | None) -> str:
    if not reading.sure:
        return "declined"
    return "right" if text and is_reordering(spell(text), spell(reading.text)) else "wrong"


def edit_distance(a: str, b: str) -> int:
    last = list(range(len(b) + 1))
    for i, from_a in enumerate(a, 1):
        above, last = last, [i]
        for j, from_b in enumerate(b):
            last.append(min(above[j] + (from_a != from_b), above[j + 1] + 1, last[j] + 1))
    return last[-1]


def outcome(networks: lspdsl.Build, text: str, question: Question) -> str:
    lines: list[tuple[object, ...]] = []
    try:
        networks.call("Solve", text, emit=lines.append)
    except lspdsl.RunError:
        return "declined"
    return "right" if lines == question.answer else "wrong"


def cells_of(tally: Counter[str]) -> list[str]:
    answered = tally["right"] + tally["wrong"]
    return [
        *(f"{tally[count]:,}" for count in ("pictures", "right", "wrong", "declined")),
        f"{answered / tally['pictures']:.1%}",
        f"{tally['right'] / max(answered, 1):.1%}",
        f"{tally['edits'] / tally['characters']:.2%}",
    ]


def measure(
    reader: Reader, networks: lspdsl.Build, draw: Draw, random: Random, rounds: int
) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for _ in range(rounds):
        for task, questions in paper_protocol(random).items():
            for question in questions:
                reading, truth = reader.read(draw(question.text)), gist(spell(question.text))
                edits = edit_distance(truth, gist(spell(reading.text)))
                verdict = outcome(networks, reading.text, question) if reading.sure else "declined"
                tallies[task].update({verdict: 1}, pictures=1, characters=len(truth), edits=edits)
    tallies["All"] = sum(tallies.values(), Counter())
    counts = ["Pictures", "Right", "Wrong", "Declined"]
    heading(["Task", *counts, "Answered", "Of those right", "Character error"])
    for task, tally in tallies.items():
        row(task, *cells_of(tally))
    others = [reader.read(draw(line)) for line in no_tasks(random, 100)]
    print(f"\nLines that are no task: {sum(not r.sure for r in others)} of {len(others)} declined")


def measure_foreign_marks(reader: Reader, composer: Composer, random: Random) -> None:
    sure: dict[str, list[int]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for is_typed in False, True:
        for kind, lines in foreign_lines(random).items():
            readings = map(reader.read, pictures(composer, random, lines, is_typed))
            sure[kind].append(sum(reading.sure for reading in readings))
            counts[kind] += len(lines)
    heading(["Mark", "Pictures", "Sure and wrong: handwritten", "Typed"])
    for kind, wrong in sure.items():
        row(kind, f"{counts[kind]:,}", *map(str, wrong))


def measure_awkward_lines(reader: Reader, composer: Composer, random: Random) -> None:
    def cell(cases: Sequence[tuple[str, str | None]], is_typed: bool, degrees: int) -> str:
        drawn = pictures(composer, random, [text for text, _ in cases], is_typed)
        tally = Counter(
            verdict_on(reader.read(picture.rotate(degrees)), right)
            for picture, (_, right) in zip(drawn, cases, strict=True)
        )
        return " / ".join(str(tally[verdict]) for verdict in ("right", "wrong", "declined"))

    ordinary = [(text, text) for text in (expression(random).text for _ in range(50))]
    reversible = [(text, text) for text in (reversible_line(random) for _ in range(50))]
    rows = [(kind, cases, 0) for kind, cases in awkward_lines(random).items()]
    rows += [("`16+98`", reversible, 0), ("`16+98`, upside down", reversible, 180)]
    rows += [("Any expression", ordinary, 0), ("Any expression, upside down", ordinary, 180)]
    heading(["Line", "Handwritten: right / wrong / declined", "Typed"])
    for kind, cases, degrees in rows:
        row(kind, *(cell(cases, is_typed, degrees) for is_typed in (False, True)))


@click.command(help=__doc__)
@click.argument("glyphs", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--fonts", type=click.Path(exists=True, path_type=Path), multiple=True)
@click.option("--weights", type=click.Path(exists=True), help="In place of the shipped weights.")
@click.option("--rounds", type=click.IntRange(1), default=1, help="Times to run the protocol.")
@click.option("--seed", default=0)
def main(
    glyphs: Path, fonts: tuple[Path, ...], weights: str | None, rounds: int, seed: int
) -> None:
    reader, composer, random = Reader(weights), Composer(glyphs, "test", fonts), Random(seed)
    with TemporaryDirectory() as folder:
        networks = lspdsl.build(LIBRARY / "solve.lsp", folder)
    for title, is_photo in ("Scans", False), ("Poor photographs", True):
        print(f"\n{title}\n")
        measure(
            reader, networks, partial(composer.picture, random, is_photo=is_photo), random, rounds
        )
    if fonts:
        print("\nForeign marks\n")
        measure_foreign_marks(reader, composer, Random(seed))
        print("\nAwkward lines\n")
        measure_awkward_lines(reader, composer, Random(seed))


if __name__ == "__main__":
    main()
