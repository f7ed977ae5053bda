"""What `learn` finds. Each procedure is run, on the spec, on an input that no example had."""

from fractions import Fraction

import pytest

from lspdsl.learn.evidence import bits_in
from tests.support import cli, with_slow

TREE = "enum Tree = Leaf | Node(Tree, Nat, Tree)\n"
NUMBERS = "task F(xs: List[Nat]) -> List[Nat]: ..."

# The start of a spec, its examples, and what must then hold too.
CASES = {
    "recursion with no example of the call it makes": (
        NUMBERS,
        ["F([]) == []", "F([4, 1]) == [4, 4, 1, 1]"],
        "F([7, 0, 22]) == [7, 7, 0, 0, 22, 22]",
    ),
    "imported tasks": (
        f"import list, sort\n{NUMBERS}",
        ["F([3, 9, 4]) == [9, 4, 3]", "F([1, 2]) == [2, 1]", "F([5, 0, 8, 6]) == [8, 6, 5, 0]"],
        "F([10, 30, 20, 30]) == [30, 30, 20, 10]",
    ),
    "the file's own task": (
        f"task Mix(n: Nat) -> Nat: return n * n * 7 + n // 3 + 5\n{NUMBERS}",
        ["F([1, 4]) == [12, 118]", "F([0, 9, 2]) == [5, 575, 33]"],
        "F([10]) == [708]",
    ),
    "a number that no example shows": (
        NUMBERS,
        ["F([1, 20]) == [138, 157]", "F([5, 0, 9]) == [142, 137, 146]"],
        "F([1000]) == [1137]",
    ),
    "a constant with the name of a variable": (
        f"const x: Nat = 77\n{NUMBERS}",
        ["F([1, 2]) == [78, 79]", "F([9, 30, 4]) == [86, 107, 81]"],
        "F([100]) == [177]",
    ),
    "a filter": (
        NUMBERS,
        ["F([4, 3, 6, 7]) == [3, 6]", "F([9, 10, 5, 0]) == [9, 0]", "F([12, 2, 15]) == [12, 15]"],
        "F([34, 33, 35, 36]) == [33, 36]",
    ),
    "constants around the input": (
        NUMBERS,
        ["F([]) == [81, 4, 55]", "F([2]) == [81, 4, 2, 55]", "F([7, 3]) == [81, 4, 7, 3, 55]"],
        "F([1, 1, 9]) == [81, 4, 1, 1, 9, 55]",
    ),
    "a condition": (
        "task F(a: Nat, b: Nat) -> Nat: ...",
        ["F(9, 2) == 7", "F(3, 14) == 11", "F(20, 5) == 15", "F(1, 7) == 6", "F(0, 30) == 30"],
        "F(100, 1) == 99 and F(8, 50) == 42",
    ),
    "recursion on a number": (
        "task F(n: Nat) -> Nat: ...",
        ["F(0) == 1", "F(3) == 6", "F(5) == 120"],
        "F(10) == 3628800",
    ),
    "two lists in step": (
        "task F(xs: List[Nat], ys: List[Nat]) -> List[Nat]: ...",
        ["F([], [1]) == []", "F([2], []) == []", "F([1, 5, 9], [20, 30, 7]) == [21, 35, 16]"],
        "F([1, 2, 3], [10, 10]) == [11, 12]",
    ),
    "a tree": (
        f"{TREE}task F(tree: Tree) -> Tree: ...",
        [
            "F(Leaf) == Leaf",
            "F(Node(Node(Leaf, 1, Node(Leaf, 3, Leaf)), 2, Leaf))"
            " == Node(Leaf, 2, Node(Node(Leaf, 3, Leaf), 1, Leaf))",
            "F(Node(Leaf, 5, Node(Node(Leaf, 6, Leaf), 7, Leaf)))"
            " == Node(Node(Leaf, 7, Node(Leaf, 6, Leaf)), 5, Leaf)",
        ],
        "F(Node(Node(Leaf, 8, Leaf), 0, Node(Leaf, 9, Leaf)))"
        " == Node(Node(Leaf, 9, Leaf), 0, Node(Leaf, 8, Leaf))",
    ),
    "a generic task": (
        "task F[T](xs: List[T]) -> List[T]: ...",
        ["F([1, 2, 3]) == [2, 3, 1]", 'F("ab") == "ba"', 'F("") == ""'],
        "F([true, false, false, false]) == [false, false, false, true]",
    ),
    "text": (
        "task F(name: Text) -> Text: ...",
        ['F("Bo") == "Hi {Bo}"', 'F("Ada") == "Hi {Ada}"', 'F("") == "Hi {}"'],
        'F("Grace") == "Hi {Grace}"',
    ),
    "several results": (
        "import divide\ntask F(a: Nat, b: Nat) -> (Nat, Nat): ...",
        ["F(17, 5) == (2, 3)", "F(40, 7) == (5, 5)", "F(9, 2) == (1, 4)"],
        "F(100, 9) == (1, 11)",
    ),
    "symbols, which must stay in their type": (
        "task F(d: Digit) -> Digit: ...",
        ["F(1) == 8", "F(4) == 5", "F(7) == 2"],
        "F(0) == 9 and F(9) == 0",
    ),
    "a failure": (
        "task F(xs: List[Nat]) -> Nat: ...",
        ['F([]) fails "nothing to halve"', "F([8, 1]) == 4", "F([30]) == 15", "F([13, 2]) == 6"],
        "F([100, 3, 3]) == 50",
    ),
    "examples that are conditions": (
        "task F(n: Nat) -> Bool: ...",
        ["F(4) and F(10) and F(0)", "not F(7)", "not F(1)", "F(3) == F(9)"],
        "F(1000) and not F(333)",
    ),
    "a property where examples leave a choice": (
        "task F(a: Nat, b: Nat) -> Nat: ...\nproperty P(a: Nat): assert F(a, 1) == a",
        ["F(2, 2) == 4", "F(0, 0) == 0"],
        "F(6, 7) == 42",
    ),
    "a loop with state": (
        "task F(xs: List[Nat]) -> Nat: ...",
        ["F([1, 0, 1]) == 5", "F([1, 1, 0, 1]) == 13", "F([3, 7]) == 13", "F([5, 2, 9, 4]) == 70"],
        "F([1, 0, 0, 0, 1, 1]) == 35",
    ),
    "a running value": (
        NUMBERS,
        ["F([3, 1, 4, 1]) == [3, 7, 18, 37]", "F([5, 9, 2]) == [5, 19, 40]", "F([]) == []"],
        "F([1, 0, 0, 1, 8]) == [1, 2, 4, 9, 26]",
    ),
    "a nested comprehension": (
        "task F(xs: List[Nat], ys: List[Nat]) -> List[List[Nat]]: ...",
        ["F([2, 3], [5, 7, 1]) == [[10, 14, 2], [15, 21, 3]]", "F([4], [6, 9]) == [[24, 36]]"],
        "F([1, 0, 8], [2, 3]) == [[2, 3], [0, 0], [16, 24]]",
    ),
    "a position": (
        NUMBERS,
        ["F([7, 3, 9, 4]) == [0, 3, 18, 12]", "F([5, 8, 5, 6, 8]) == [0, 8, 10, 18, 32]"],
        "F([1, 1, 1, 1, 1, 11]) == [0, 1, 2, 3, 4, 55]",
    ),
    "a key": (
        NUMBERS,
        [
            "F([31, 17, 52, 8]) == [31, 52, 17, 8]",
            "F([29, 40, 95, 63, 14]) == [40, 63, 14, 95, 29]",
            "F([76, 88, 21, 7, 13]) == [21, 13, 76, 7, 88]",
        ],
        "F([19, 100, 55]) == [100, 55, 19]",
    ),
    "words": (
        "task F(s: Text) -> Text: ...",
        ['F("an odd case") == "AOC"', 'F("to be") == "TB"', 'F("") == ""', 'F("we fly") == "WF"'],
        'F("long short term memory") == "LSTM"',
    ),
    "runs": (
        "task F(s: Text) -> List[(Char, Nat)]: ...",
        ["F(\"aabaaa\") == [('a', 2), ('b', 1), ('a', 3)]", "F(\"xyy\") == [('x', 1), ('y', 2)]"],
        "F(\"cccczc\") == [('c', 4), ('z', 1), ('c', 1)]",
    ),
    "a dict": (
        "task F(s: Text) -> Dict[Text, Nat]: ...",
        ['F("to be or to") == {"to": 2, "be": 1, "or": 1}', 'F("a a bc a") == {"a": 3, "bc": 1}'],
        'F("x yy x yy z") == {"x": 2, "yy": 2, "z": 1}',
    ),
    "a set": (
        "task F(xs: list[int], ys: list[int]) -> set[int]: ...",
        [
            "F([3, 1, 2], [3, 2, 9]) == {2, 3}",
            "F([5, 7], [8, 7, 1]) == {7}",
            "F([4, 6, 0, 12], [12, 4, 3, 0]) == {0, 4, 12}",
            "F([8, 2], [1, 5]) == set()",
        ],
        "F([9, 1, 8, 0], [0, 2, 9]) == {0, 9}",
    ),
    "None": (
        "task F(xs: List[Nat]) -> Nat | None: ...",
        ["F([]) == None", "F([4, 9, 2]) == 9", "F([31, 7]) == 31", "F([5, 8, 66]) == 66"],
        "F([3, 100, 7, 1]) == 100",
    ),
    "a parameter with the name of a built-in": (
        "task F(sum: List[Nat]) -> Nat: ...",
        ["F([]) == 0", "F([4, 9, 2]) == 15", "F([31, 7]) == 38"],
        "F([3, 100, 7, 1]) == 111",
    ),
    "a function as a parameter": (
        "task Inc(n: Nat) -> Nat: return n + 1\n"
        "task F(f: Callable[[Nat], Nat], xs: List[Nat]) -> List[Nat]: ...",
        ["F(Inc, [1, 7]) == [3, 9]", "F(lambda n: 3 * n, [2, 5, 1]) == [18, 45, 9]"],
        "F(lambda n: n * n, [3]) == [81]",
    ),
    "a function of any type": (
        "task F[T](keep: Callable[[T], Bool], xs: List[T]) -> List[T]: ...",
        ["F(lambda n: n > 4, [1, 7, 3, 9]) == [1, 3]", "F(lambda n: n % 2 == 0, [2, 5]) == [5]"],
        'F(lambda c: c == \'a\', "banana") == "bnn"',
    ),
    "a constant that takes a run to work out": (
        "SEVENS = [7 * n for n in range(9)]\ntask F(n: Nat) -> Nat: ...",
        ["F(4) == 5", "F(9) == 10"],
        "F(SEVENS[2]) == 15",
    ),
    "a set that is written in any order": (
        "task F(xs: List[Nat]) -> Set[Nat]: ...",
        ["F([1, 2, 1]) == {2, 1}", "F([5, 3, 3, 9]) == {9, 3, 5}"],
        "F([8, 0, 8, 4, 7]) == {0, 4, 7, 8}",
    ),
    "a value that may be None": (
        "task F(x: Nat | None, d: Nat) -> Nat: ...",
        ["F(None, 4) == 8", "F(3, 5) == 6", "F(None, 17) == 34", "F(12, 5) == 24"],
        "F(0, 9) == 0 and F(None, 9) == 18",
    ),
    "a look-up in a dict": (
        "task F(d: Dict[Nat, Nat], k: Nat) -> Nat: ...",
        ["F({1: 8, 2: 5}, 2) == 5", "F({7: 11, 3: 2, 9: 30}, 7) == 11", "F({4: 6}, 5) == 0"],
        "F({1: 2, 3: 40, 5: 6}, 3) == 40 and F({}, 1) == 0",
    ),
    "one task that needs another": (
        "task F(n: Nat) -> Nat: ...\ntask G(n: Nat) -> Nat: ...",
        [
            "G(2) == 95 and G(5) == 116 and G(10) == 191",
            "F(1) == 92 * 92 and F(2) == 95 * 95 and F(3) == 100 * 100",
        ],
        "F(0) == 8281",
    ),
}


def write_spec(project, start, examples):
    project.write("\n".join([start, *(f"example {each}" for each in examples), ""]))
    return project.specs / "main.lsp"


@pytest.mark.parametrize("case", with_slow(CASES, ["a key", "a loop with state", "a dict"]))
def test_a_found_procedure_is_right_on_a_new_input(project, case):
    start, examples, further = CASES[case]
    path = write_spec(project, start, examples)
    result = cli("learn", path, "--timeout", 600)
    assert result.exit_code == 0, result.stderr
    path.write_text(f"{result.stdout}example {further}\n")
    checked = cli("check", path)
    assert checked.exit_code == 0, result.stdout + checked.stderr


def test_a_text_is_a_list_like_any_other_to_a_generic_task(project):
    start = "task F[T](xs: List[T], x: T) -> List[T]: ..."
    path = write_spec(project, start, ["F([1, 2], 3) == [1, 2, 3]", 'F("ab", \'c\') == "abc"'])
    assert "return xs + [x]\n" in cli("learn", path).stdout


def test_an_imported_task_hides_a_built_in(project):
    (project.specs / "mine.lsp").write_text("task sum(xs: List[Nat]) -> Nat: return 1000\n")
    start = "import mine\ntask F(xs: List[Nat]) -> Nat: ..."
    path = write_spec(project, start, ["F([]) == 0", "F([4, 9, 2]) == 15", "F([31, 7]) == 38"])
    assert "x + F(rest)" in cli("learn", path, "--timeout", 600).stdout


@pytest.mark.thorough
def test_a_helper_task_is_invented(project):
    examples = ["F([7, 1, 9, 0]) == [13, 1, 34, 0]", "F([5, 2, 8, 3, 6, 4]) == [5, 1, 21, 2, 8, 3]"]
    path = write_spec(project, NUMBERS, [*examples, "F([12, 10]) == [144, 55]"])
    assert cli("learn", path, "--write", "--timeout", 600).exit_code == 0
    assert "[_FHelper(x) for x in xs]\n\ntask _FHelper(x: Nat) -> Nat:" in path.read_text()
    assert cli("run", "--reference", "--specs", path, "F([15])").stdout == "[610]\n"


@pytest.mark.parametrize(
    "examples",
    [
        ["F(1) == 93"],
        ["F(0) == 7", "F(1) == 93"],
        ["F(0) == 13", "F(1) == 6", "F(2) == 11"],
    ],
)
def test_a_body_never_just_lists_the_examples(project, examples):
    result = cli(
        "learn", write_spec(project, "task F(n: Nat) -> Nat: ...", examples), "--timeout", 1
    )
    for example in examples[-1:]:
        assert f"return {example.split()[-1]}\n" not in result.stdout


def test_a_ratio_is_as_much_evidence_as_its_two_numbers():
    assert bits_in([Fraction(113, 355)]) == bits_in([113, 355])


def test_answers_without_a_rule_get_no_body(project):
    answers = [412, 77, 903, 158, 640, 29, 871, 336]
    examples = [f"F({n}) == {answer}" for n, answer in enumerate(answers)]
    path = write_spec(project, "task F(n: Nat) -> Nat: ...", examples)
    before = path.read_bytes()
    result = cli("learn", path, "--timeout", 1, "--write")
    assert (result.exit_code, result.stdout, path.read_bytes()) == (1, "", before)
    assert "no procedure for F: none was found in 1 s" in result.stderr


def test_either_example_of_a_rivalry_can_be_added_and_is_then_passed(project):
    start, examples = "task F(n: Nat) -> Nat: ...", ["F(2) == 4", "F(0) == 0"]
    first = cli("learn", write_spec(project, start, examples))
    rivals = first.stderr.splitlines()[-2:]
    ours, theirs = (line.strip().removeprefix("example ") for line in rivals)
    assert ours.split("==")[0] == theirs.split("==")[0]
    outputs = [cli("learn", write_spec(project, start, [*examples, e])) for e in (ours, theirs)]
    bodies = [each.stdout.splitlines()[1] for each in (first, *outputs)]
    assert bodies[0] == bodies[1] != bodies[2]


def test_what_is_found_builds_and_runs_on_the_networks(project):
    start, examples, _ = CASES["recursion with no example of the call it makes"]
    assert cli("learn", write_spec(project, start, examples), "--write").exit_code == 0
    assert project.build().call("F", [30, 5, 0]) == [30, 30, 5, 5, 0, 0]
