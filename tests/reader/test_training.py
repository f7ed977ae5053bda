"""Composing and training, on a small folder of glyphs drawn here."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

from benchmarks.reader import UNSEEN_MARKS
from lspdsl.cli.pictures import train_reader
from lspdsl.reader import Reader, ReaderError, read_picture
from lspdsl.reader.line_finding import STRIP_HEIGHT, find_line
from lspdsl.reader.lines import ALPHABET, CROSS, FOREIGN, is_task, spell
from lspdsl.reader.recogniser import SHIPPED_WEIGHTS, Network
from lspdsl.reader.training import texts
from lspdsl.reader.training.batches import Batch, Pool
from lspdsl.reader.training.composer import Composer, Example
from lspdsl.reader.training.fonts import Fonts
from lspdsl.reader.training.glyphs import load_glyphs, trace
from lspdsl.reader.training.hands import NEEDED_GLYPHS, Hand
from lspdsl.reader.training.sketches import SKETCHED
from tests.reader.drawing import on_paper, typed, written


@pytest.fixture(scope="module")
def glyphs(tmp_path_factory):
    """Every character is there as `train`, and none as `test`."""
    folder = tmp_path_factory.mktemp("glyphs")
    np.savez(
        folder / "typed.npz",
        images=[typed(sign, 26).crop((-2, -2, 30, 30)) for sign in NEEDED_GLYPHS],
        labels=list(NEEDED_GLYPHS),
        writers=[-1] * len(NEEDED_GLYPHS),
        split=["train"] * len(NEEDED_GLYPHS),
    )
    return folder


@pytest.mark.parametrize("line", [texts.expression_line, texts.sort_line, texts.hanoi_line])
def test_the_tasks_that_are_taught_are_accepted(line):
    spellings = [spell(line(Random(seed))) for seed in range(500)]
    assert [s for s in spellings if len(s) > 1 and not is_task(s)] == []


@pytest.mark.parametrize("mark", ["|", "$", "<", "⌊", "S", texts.INVENTED])
def test_a_marked_line_is_no_task(mark):
    assert not any(is_task(spell(texts.marked_line(Random(seed), mark))) for seed in range(200))


def test_a_numbered_line_is_no_task():
    assert not any(is_task(spell(texts.numbered_line(Random(seed)))) for seed in range(500))


def test_every_mark_is_spelled_as_foreign():
    assert set(spell(texts.COMMON_MARKS + texts.RARE_MARKS + texts.CIRCLED)) == {FOREIGN}


def test_the_benchmarks_unseen_marks_are_not_taught():
    taught = "".join(texts.any_text(Random(seed)) for seed in range(3000))
    assert not set(UNSEEN_MARKS) & set(taught + texts.COMMON_MARKS + texts.RARE_MARKS + SKETCHED)


@pytest.mark.parametrize("sign", SKETCHED)
def test_a_sketch_stands_on_the_line(glyphs, sign):
    hand = Hand(Random(0), load_glyphs(glyphs, "train"), Fonts([]), varied=False)
    x, y = hand.write(sign).T
    assert x.min() == 0
    assert -1.6 < y.min() < -0.6 and y.max() < 0.6


def test_tracing_finds_the_middle_of_a_stroke():
    points = trace(np.asarray(written("-", pen=8)))
    assert np.ptp(points[:, 0]) > 30
    assert np.ptp(points[:, 1]) <= 2


def test_composed_pictures_say_their_text(glyphs):
    composer = Composer(glyphs, "train")
    readings = [
        read_picture(composer.picture(Random(seed), "25+(30-4)", True)) for seed in range(5)
    ]
    assert sum(reading.text == "25+(30-4)" for reading in readings) >= 4


def test_composing_repeats_from_a_seed(glyphs):
    first, second = (Composer(glyphs, "train").example(Random(3)) for _ in range(2))
    assert first.strip.shape[0] == STRIP_HEIGHT
    assert np.array_equal(first.strip, second.strip)


def test_a_split_sees_none_of_the_other(glyphs):
    with pytest.raises(ReaderError, match="no samples of: 0 1 2"):
        Composer(glyphs, "test")


def test_bad_folders_are_refused(tmp_path):
    with pytest.raises(ReaderError, match=r"holds no \.npz files"):
        Composer(tmp_path, "train")
    (tmp_path / "notes.npz").write_text("not arrays")
    with pytest.raises(ReaderError, match="is not a file of glyphs"):
        Composer(tmp_path, "train")


def test_training_lowers_the_loss_and_numpy_agrees_with_keras(tmp_path):
    from lspdsl.reader.training.ctc_trainer import Trainer
    from lspdsl.reader.training.model import save_weights

    example = Example(find_line(on_paper(typed("1+2")).convert("L")).strip, "1+2")
    pool = Pool(Random(0))
    pool.add([example])
    batch = pool.batch()
    one_line = Batch(batch.strips[:1], batch.labels[:1], batch.entries[:1])
    trainer = Trainer(seed=0, threads=1)
    losses = [trainer.learn(one_line, 0) for _ in range(40)]
    assert losses[-1] < 0.8 * losses[0]

    save_weights(trainer.model, tmp_path / "weights", {})
    logits = trainer.model(example.strip[None, :, :, None] / 255).numpy()[0]
    in_keras = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
    in_numpy = np.log(Network.load(tmp_path / "weights")(example.strip))
    assert np.abs(in_numpy - in_keras).max() < 0.03 * np.ptp(in_keras)  # Keras may use bfloat16.


def test_the_shipped_weights_read_the_same_in_keras():
    from lspdsl.reader.training.model import build_model, set_weights

    strip = find_line(on_paper(written("25+(30-4)")).convert("L")).strip
    model, network = build_model(), Network.load()
    set_weights(model, network)
    odds = np.exp(model(strip[None, :, :, None] / 255).numpy()[0].astype(np.float64))
    assert network(strip) == pytest.approx(odds / odds.sum(axis=1, keepdims=True), abs=1e-3)


def test_a_line_that_was_misread_is_dealt_more_often():
    pool = Pool(Random(0))
    pool.add(Example(np.zeros((STRIP_HEIGHT, 64), np.uint8), text) for text in ("1+1", "2+2"))
    first = pool.batch()
    first.grade(np.array([3.0 * (each.example.spelling == "1+1") for each in first.entries]))
    dealt = Counter(each.example.spelling for each in pool.batch().entries)
    assert dealt["1+1"] > 3 * dealt["2+2"] > 0


def test_a_cramped_line_gets_enough_frames_for_its_characters():
    pool = Pool(Random(0))
    pool.add([Example(np.zeros((STRIP_HEIGHT, 64), np.uint8), "1" * 15)])
    frames = Network.load()(pool.batch().strips[0, :, :, 0])
    assert len(frames) >= 15 + 14  # A blank parts each 1 from the next.


def test_the_command_writes_weights_that_load(glyphs, tmp_path):
    options = ["--lines", "10", "--minutes", "0.001", "--output", str(tmp_path / "weights")]
    result = CliRunner().invoke(train_reader, [str(glyphs), *options])
    assert result.exit_code == 0
    assert "10 lines" in result.stderr
    frames = Network.load(tmp_path / "weights")(np.zeros((STRIP_HEIGHT, 64), np.uint8))
    assert frames.sum(axis=1) == pytest.approx(np.ones(14))


@pytest.fixture
def first_weights(tmp_path):
    """A file as 0.1.0 wrote them: its alphabet, and for each of two frames that and a blank."""
    alphabet = "0123456789+-*/().,=:^? abcdefghijklmnopqrstuvwxyz"
    weights = load_file(SHIPPED_WEIGHTS)
    outputs = [ALPHABET.index(sign) for sign in alphabet.replace("*", CROSS)] + [len(ALPHABET)]
    outputs += [index + len(ALPHABET) + 1 for index in outputs]
    for name in "frames.kernel", "frames.bias":
        weights[name] = np.ascontiguousarray(weights[name][..., outputs])
    save_file(weights, tmp_path / "first", {"format": "lspdsl-reader-1", "alphabet": alphabet})
    return tmp_path / "first"


def test_weights_with_the_first_alphabet_still_read(first_weights):
    reader = Reader(first_weights)
    reading = reader.read(on_paper(written("(47+8)x56/9")))
    assert (reading.text, reading.sure) == ("(47+8)*56/9", True)
    for untold in "25x-3", "6÷2/3":
        assert not reader.read(on_paper(written(untold))).sure


@pytest.mark.thorough
def test_refining_goes_on_from_given_weights_and_grows_their_alphabet(
    glyphs, first_weights, tmp_path
):
    options = ["--lines", "10", "--minutes", "0.001", "--output", str(tmp_path / "weights")]
    CliRunner().invoke(train_reader, [str(glyphs), "--refine", str(first_weights), *options])
    before, after = Network.load(first_weights).weights, load_file(tmp_path / "weights")
    assert len(after["frames.bias"]) == 2 * (len(ALPHABET) + 1)
    assert all(np.abs(after[name] - before[name]).max() < 0.01 for name in before)
