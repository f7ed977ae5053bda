"""`lspdsl solve`: from a line, or a picture of one, to the networks' answer."""

import re
import shutil

import click
import pytest
from PIL import Image, ImageDraw, ImageFont

import lspdsl
from tests.reader.drawing import on_paper, written
from tests.support import cli


@pytest.fixture
def solve(library_folder):
    return lambda *arguments: cli("solve", "--build", library_folder, *arguments)


def picture(path, text):
    image = Image.new("L", (900, 200), 255)
    ImageDraw.Draw(image).text((40, 60), text, 0, ImageFont.load_default(64))
    image.save(path)
    return path


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("12*(3+4)", "84"),
        ("Eval 1 \u00f7 8 =", "1/8"),
        ("SORT 5, 31 , 2 7", "[2, 5, 7, 31]"),
        ("sort 0.25 -3, 10,-.5", "[-3, -1/2, 1/4, 10]"),
        ("-2 (1+2)(6/3)", "-12"),
        ("(6/2)(1+2) + 1/2 - 2(1)", "15/2"),
        ("3/4 ÷ 1/2", "3/2"),
        ("1÷-.5/2÷2*3", "-6"),
        ("8/4/2 + 8 / 4 / 2 + 8÷4÷2 + 8/4 / 2", "4"),
        ("6 ÷ (4/2/2) - 1/2", "11/2"),
        ("2{1+[7 \u2013 4]\u22c52}\r\n", "14"),
        ("2.5(1+3) + 0.5 (4)", "12"),
        ("sort 300,100,200", "[100, 200, 300]"),
        ("sort 1.5,0.25", "[1/4, 3/2]"),
        ("sort [ 3, 01, -2 ] ", "[-2, 1, 3]"),
        ("hanoi(01)", "1 X Y"),
        ("hanoi2", "1 X Z\n2 X Y\n1 Z Y"),
    ],
)
def test_text(solve, line, answer):
    result = solve("--text", line)
    assert (result.exit_code, result.stdout) == (0, answer + "\n")


REFUSED = {
    "product after a /": ["6/2(1+2)", "6/-2 (3)", "1+6/(1+1)(3)", "6÷2[1+2]", "1÷1/2(3)"],
    "/ in a divisor": ["3/4 / 1/2", "12 ÷ 2 / 3", "12÷(1+1)/3", "12÷2/3/4", "12÷2/(3)"],
    "side by side": ["1 1/2", "2 3", "1 000+1", "(2)3", "1. 2+3"],
    "comma in a number": ["1,5+2", "1.000,5", "1,000*2", "(1+2),5"],
    "two points": ["1.000.000+1"],
    "0.1(6)": ["0.(3)", "3*0.1(6)", "0.333...", "2.5[4]"],
    "ellipsis": ["0.3\u2026"],
    "an x": ["2x-3", "2 X 3", "0x10"],
    "colon": ["3:4", "1:30+1"],
    "no powers": ["2\u00b2", "2^3", "10\u207b\u00b9", "sort 2\u2075 3"],
    "plain /": ["1\u00bd", "\u2153+1", "1\u20442"],
    "thin space": ["sort 1\u00a0500 20", "1\u202f000+1"],
    "another kind": ["(1+2]", "[(1+2])", "sort [1, 2)"],
    "comma between digits": ["sort 1,000 20", "sort 1,5 2,5", "sort 1,500, 20", "sort 5, 31,2"],
    "comma beside a point": ["sort 1.000,5", "sort -1,234.5"],
    "start with 0": ["sort 1,000", "sort 1 000 20", "sort 3,1,000.5", "hanoi 1,000"],
    "sort takes numbers": ["sort 5-3", "sort 1 1/2", "sort (5) (3)", "sort 6÷2", "sort 1,5;2"],
    "a number is missing": ["÷2", "2÷÷3"],
}


@pytest.mark.parametrize(
    ("line", "cause"), [(line, cause) for cause, lines in REFUSED.items() for line in lines]
)
def test_a_line_with_two_readings_is_refused_by_name(library, line, cause):
    with pytest.raises(lspdsl.RunError, match=re.escape(cause)):
        library.call("Solve", line)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "sort",
        "sort 1,,2",
        "sort 1.2.3",
        "sort - 1",
        "hanoi x",
        "hanoi -1",
        "2+2=4",
        "x+1",
        "2)(",
        "sort []",
        "2**3",
        "1e3",
        "\u2460+1",
    ],
)
def test_a_line_that_is_no_task_is_not_answered(solve, line):
    result = solve("--text", line)
    assert (result.exit_code, result.stdout) == (1, "")


def test_pictures(solve, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    lines = {"sum": "738+859", "blank": "", "sort": "sort 5, 31, 2"}
    paths = [picture(tmp_path / f"{name}.png", line) for name, line in lines.items()]
    result = solve(*paths, tmp_path / "notes.png")
    assert result.exit_code == 1
    assert [line.split(":")[0] for line in result.stdout.splitlines()] == [
        "1597",
        "fail",
        "[2, 5, 31]",
        "fail",
    ]
    assert 'read "738+859"' in result.stderr


def test_a_picture_of_a_division_by_a_fraction(solve, tmp_path):
    on_paper(written("3/4÷5/2")).save(tmp_path / "fractions.png")
    assert solve(tmp_path / "fractions.png").stdout == "3/10\n"


def test_without_a_build_of_its_own_it_keeps_one(built, library_folder, monkeypatch):
    monkeypatch.setattr(click, "get_app_dir", lambda name: built.root / name)
    shutil.copytree(library_folder / "weights", built.root / "lspdsl/solve/weights")
    assert cli("solve", "--text", "6*7").stdout == "42\n"
    assert "import solve" in cli("solve", "--build", "build", "--text", "6*7").stderr


def test_a_users_module_of_the_same_name_is_not_taken_for_it(project):
    project.write(solve="task First(line: Text) -> Char:\n    return read(line)\n").build()
    assert "cannot solve lines" in cli("solve", "--build", "build", "--text", "1+2").stderr
