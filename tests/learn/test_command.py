"""The file that `learn` prints or edits, and what it refuses."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from itertools import accumulate

import pytest

from lspdsl.core.task_id import TaskId
from lspdsl.core.types import NAT, TEXT, Signature, TypeVariable, tuple_type
from lspdsl.errors import CallError, LspError
from lspdsl.learn import driver
from lspdsl.learn.draft import Draft
from lspdsl.learn.questions import Ambiguity
from tests.support import cli

HEAD = "task Not(b: Bool) -> Bool:"
EXAMPLES = "example Not(true) == false\nexample Not(false) == true"
TABBED = "task Id(b: Bool) -> Bool:\n\treturn b\n"
APPLY = "task F(f: Callable[[Nat], Nat]) -> Nat: ..."
TUPLED = "task One() -> Nat:\n    t: tuple[int, ...] = (1,)\n    return t[0]\n"


@pytest.fixture
def path(project):
    return project.specs / "main.lsp"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{HEAD} ...\n{EXAMPLES}\n", f"{HEAD}\n    return not b\n{EXAMPLES}\n"),
        (f"{HEAD} ...  # é ...\n{EXAMPLES}", f"{HEAD}  # é ...\n    return not b\n{EXAMPLES}"),
        (f"{HEAD}\n  # why\n  ...\n\n{EXAMPLES}", f"{HEAD}\n  # why\n  return not b\n\n{EXAMPLES}"),
        (
            f'{HEAD}\n  """Why."""\n  ...\n{EXAMPLES}',
            f'{HEAD}\n  """Why."""\n  return not b\n{EXAMPLES}',
        ),
        (f"{TUPLED}{EXAMPLES}\n{HEAD} ...", f"{TUPLED}{EXAMPLES}\n{HEAD}\n    return not b"),
        (f"{TABBED}{EXAMPLES}\n{HEAD} ...", f"{TABBED}{EXAMPLES}\n{HEAD}\n\treturn not b"),
    ],
)
def test_writing_changes_the_body_and_no_other_byte(path, before, after, newline):
    path.write_bytes(BOM_UTF8 + before.replace("\n", newline).encode())
    path.chmod(0o640)
    result = cli("learn", path, "--write", "--no-guide")
    assert (result.exit_code, result.stdout) == (0, "")
    assert path.read_bytes() == BOM_UTF8 + after.replace("\n", newline).encode()
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(path.parent.iterdir()) == [path]


def test_printing_leaves_the_file_alone(path):
    path.write_text(text := f"{HEAD} ...\n{EXAMPLES}\n")
    assert cli("learn", path).stdout == f"{HEAD}\n    return not b\n{EXAMPLES}\n"
    assert path.read_text() == text


@pytest.mark.parametrize("options", [[], ["--write"], ["--ask"]])
def test_each_body_comes_with_what_it_was_fitted_to(path, options):
    other = (
        "task G(b: Bool) -> Bool: ...\nexample G(true)\nproperty P(b: Bool): assert b or not G(b)"
    )
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\n{other}\n")
    notes = cli("learn", path, "--no-guide", *options).stderr
    assert "Not was fitted to 2 examples, and may be wrong on any other input.\n" in notes
    assert "G was fitted to 1 example and 1 property, and may be wrong" in notes
    assert "  example G(false) == false\n" in notes and "example Not(" not in notes


def depth(text):
    return max(accumulate((1 if c == "(" else -1 for c in text), initial=0))


def test_suggested_inputs_are_like_the_examples_and_show_a_body_that_fits_by_chance(path):
    # In each of these, the depth is also the length of the longest run of equal characters.
    texts = [
        "",
        "()",
        "(())",
        "()()",
        "((()))",
        "(())()",
        "()(())",
        "(()())",
        "((())())",
        "(()(()))",
    ]
    examples = "".join(f'example Depth("{text}") == {depth(text)}\n' for text in texts)
    path.write_text(f"task Depth(text: Text) -> Nat: ...\n{examples}")
    result = cli("learn", path, "--write")
    assert "Depth was fitted to 10 examples" in result.stderr
    suggested = re.findall(r'^  example Depth\("(.*)"\) == (\d+)$', result.stderr, re.MULTILINE)
    assert len({text for text, _ in suggested} - set(texts)) == 3
    assert all(
        set(text) == {"(", ")"} and 2 * text.count("(") == len(text) for text, _ in suggested
    )
    assert any(depth(text) != int(answer) for text, answer in suggested)


@pytest.mark.parametrize(
    "text",
    [
        'task F(d: Dict[Char, Nat]) -> Nat: ...\nexample F({"a": 4, "b": 7}) == 2\n'
        'example F({"c": 5}) == 1\nexample F({"a": 1, "c": 0, "d": 9}) == 3',
        "enum Chain = End | Link(Nat, Chain)\ntask F(c: Chain) -> Nat: ...\nexample F(End) == 0\n"
        "example F(Link(7, End)) == 7\nexample F(Link(4, Link(9, End))) == 13",
        'task F[T](xs: List[T]) -> List[T]: ...\nexample F("abc") == "cba"\n'
        "example F([1, 2, 5, 3]) == [3, 5, 2, 1]",
    ],
)
def test_a_suggested_line_is_an_example_that_the_body_passes(path, text):
    path.write_text(f"{text}\n")
    notes = cli("learn", path, "--write", "--no-guide").stderr
    lines = re.findall(r"^  (example [^#\n]*)$", notes, re.MULTILINE)
    path.write_text(path.read_text() + "\n".join(lines))
    assert len(lines) == 3 and cli("check", path).exit_code == 0


def test_an_edit_during_the_search_is_not_overwritten(path):
    path.write_text(f"{HEAD} ...\n")
    draft = Draft(path)
    path.write_text("# newer\n")
    with pytest.raises(LspError, match="changed during the search"):
        draft.write({"Not": [(0, "return not b")]})
    assert path.read_text() == "# newer\n"


def test_the_bodies_that_were_found_are_kept_when_another_is_not(path):
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\ntask Other(b: Bool) -> Bool: ...\n")
    result = cli("learn", path)
    assert result.exit_code == 1
    assert "return not b" in result.stdout and "-> Bool: ...\n" in result.stdout
    assert "no procedure for Other: no example calls it" in result.stderr


def test_a_result_that_cannot_be_written_is_printed(path, monkeypatch):
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\n")
    monkeypatch.setattr("lspdsl.learn.draft.replace_if_unchanged", lambda *_: False)
    result = cli("learn", path, "--write")
    assert (result.exit_code, result.stdout) == (1, f"{HEAD}\n    return not b\n{EXAMPLES}\n")


def test_a_body_is_kept_when_it_makes_the_examples_of_another_disagree(path):
    other = "task G(b: Bool) -> Bool: ...\nexample G(Not(true))\nexample not G(false)"
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\n{other}\n")
    result = cli("learn", path)
    assert result.exit_code == 1 and "return not b" in result.stdout
    assert "disagree on G(false), given what was found for Not" in result.stderr


def test_faulty_settings_are_reported_as_such(path):
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\n")
    path.with_name("lspdsl.yaml").write_text("sed: 1\n")
    assert "lspdsl.yaml:1:1: error" in cli("learn", path).stderr


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        (f"{EXAMPLES}\nproperty P(b: Bool): assert Not(b)", "property `P` does not hold for it"),
        (
            f"{EXAMPLES}\nproperty P(n: Nat):\n    assume n > 1000\n    assert Not(false)",
            "its `assume` never holds",
        ),
        (f"{EXAMPLES}\nexample Not(true) emits [1]", "emits [1]` does not hold for it"),
        ("task G(b: Bool) -> Bool: ...\nexample G(Not(true))", "calls another unfilled task"),
    ],
)
def test_what_stands_in_the_way_is_named(path, rest, reason):
    path.write_text(f"{HEAD} ...\n{rest}\n")
    result = cli("learn", path, "--no-guide")
    assert (result.exit_code, result.stdout) == (1, "")
    assert reason in result.stderr


TWICE_OR_SQUARE = "task F(n: Nat) -> Nat: ...\nexample F(2) == 4\nexample F(0) == 0"


def asked(path, monkeypatch, answer):
    """Runs `learn --ask --write`. `answer` gives what is typed, from the `n` of the question."""
    learn = driver.learn

    def listening(file, options):
        def ask(question):
            monkeypatch.setattr("click.prompt", lambda *_, **__: answer(*question.given))
            return options.ask(question)

        return learn(file, replace(options, ask=ask))

    monkeypatch.setattr(driver, "learn", listening)
    return cli("learn", path, "--ask", "--write")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_answers_become_examples_and_settle_the_body(path, monkeypatch, newline):
    path.write_bytes(TWICE_OR_SQUARE.replace("\n", newline).encode())
    result = asked(path, monkeypatch, lambda n: f" {n * n} ")
    assert result.exit_code == 0 and "Two procedures fit. For F(" in result.stderr
    _, body, *examples, end = path.read_bytes().decode().split(newline)
    assert (body, end) == ("    return n * n", "") and len(examples) > 2
    assert cli("check", path).exit_code == 0


def test_an_answer_that_is_no_value_of_the_result_is_asked_for_again(path, monkeypatch):
    path.write_text(TWICE_OR_SQUARE)
    typed = iter(["-1", "[3]", "1) or F(1", "1, 2", ""])
    result = asked(path, monkeypatch, lambda n: next(typed))
    assert result.stderr.count("error:") == 4 and "Add the example that is right" in result.stderr
    assert path.read_text().count("example") == 2 and "..." not in path.read_text()


PAIR, ANY = tuple_type(NAT, NAT), TypeVariable("T")


@pytest.mark.parametrize(
    ("results", "typed", "answer"),
    [
        ((NAT, NAT), "1, 2", "(1, 2)"),
        ((NAT, NAT), "(1, 2)", "(1, 2)"),
        ((PAIR,), "1, 2", "(1, 2)"),
        ((PAIR, PAIR), "(1, 2), (3, 4)", "((1, 2), (3, 4))"),
        ((TEXT,), r"'a\"\n'", r'"a\"\n"'),
        ((ANY,), "'a'", "error: 'a' is not in Nat"),
        ((NAT,), "1 + 1", "error: expected `,` or `)`, found `+`"),
    ],
)
def test_an_answer_is_read_as_a_value_of_the_result(results, typed, answer):
    question = Ambiguity(
        Signature(TaskId.of("main", "F"), (("x", ANY),), results), (1,), "F(1)", "", ""
    )
    try:
        assert question.answer(typed) == answer
    except CallError as error:
        assert f"error: {error}" == answer


def test_the_end_of_the_input_stops_the_questions(path):
    path.write_text(TWICE_OR_SQUARE)
    result = cli("learn", path, "--ask")
    assert result.exit_code == 0 and result.stdout.count("example") == 2


def test_answers_are_kept_when_the_search_is_interrupted(path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def answer(n):
        monkeypatch.setattr(driver, "_fill", interrupt)
        return "fails"

    path.write_text(TWICE_OR_SQUARE)
    assert "interrupted" in asked(path, monkeypatch, answer).stderr
    assert path.read_text().startswith(TWICE_OR_SQUARE) and path.read_text().endswith(") fails\n")


@pytest.mark.parametrize("command", ["check", "build"])
def test_other_commands_point_to_learn(path, command):
    path.write_text(f"{HEAD} ...\n")
    assert "lspdsl learn" in cli(command, path).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD} return b", "has no task with `...`"),
        (f"{HEAD}\n    if b: ...\n    return b", "2:11: error: `learn` finds whole bodies only"),
        ("def f(n: int) -> int: ...\nexample f(1) == 2", "write `task` for `def`"),
        ('task F[T](x: T) -> Bool: ...\nexample F("ab")\nexample not F("ab")', 'on F("ab")'),
        (f"{APPLY}\nexample F(abs) == 1\nexample F(abs) == 2", "disagree on F(abs)"),
        (f"{APPLY}\nexample F(lambda n:\n    n) == 1\nexample 1 == 2", "4 | example 1 == 2"),
        ("task Show(b: Bool): ...", "only tasks that have a result"),
        (f"{HEAD} ...\nexample Not(3)", "main.lsp:2:13: error:"),
        (f"{HEAD} ...\nexample Not(true)\nexample not Not(true)", "disagree on Not(true)"),
        (f"{HEAD} ...\n{EXAMPLES}\nexample 1 == 2", "4:1: error: this example does not hold"),
        (f"{HEAD} ... ...", "main.lsp:1:"),
        ("task F(f: Callable[[Nat], Nat]) -> Nat: ...", "no example passes a function here"),
        ("task F(f: Callable) -> Nat: ...\nexample F(abs) == 1", "the types of this function"),
        ("task F[T](f: Callable[[T], T], x: T) -> T: ...\nexample F(max, 'a') == 'a'", "numbers"),
        (f"{HEAD} ...\ntask F(b: Boo) -> Bool: ...", "2 | task F(b: Boo) -> Bool: ...\n"),
    ],
)
def test_a_faulty_spec_is_refused_with_its_place(path, text, message):
    path.write_text(text)
    result = cli("learn", path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["specs"], 1, "is a folder"),
        (["absent.lsp"], 1, "cannot read absent.lsp"),
        (["specs/main.lsp", "--timeout", "0"], 2, "--timeout"),
        (["specs/main.lsp", "--timeout", "nan"], 2, "--timeout"),
        (["specs/main.lsp", "--guide", "specs/main.lsp"], 1, "has no weights of a guide"),
    ],
)
def test_wrong_arguments_are_refused(path, arguments, status, message):
    path.write_text(f"{HEAD} ...\n{EXAMPLES}\n")
    result = cli("learn", *arguments)
    assert result.exit_code == status
    assert message in result.stderr
