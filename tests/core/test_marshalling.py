"""Values from Python and from a call's text, through the DMS's cells, and back."""

import gc
import json
from ast import literal_eval
from collections import namedtuple
from dataclasses import make_dataclass
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lspdsl import CallError, Record
from lspdsl.core.cells import elements, to_cells
from lspdsl.core.literals import parse_call
from lspdsl.core.marshalling import fit_call, to_python
from lspdsl.core.pretty import Printer
from lspdsl.core.symbols import BOOL, CHAR, DIGIT, Member, SymbolSet
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import (
    INT,
    NAT,
    RATIO,
    TEXT,
    ListType,
    Signature,
    TypeVariable,
    Variant,
    optional,
    tuple_type,
)
from lspdsl.core.values import show, show_json
from lspdsl.machine.memory import DIVIDE, WALK, Dms, NetworkFault, TooManyCells
from lspdsl.machine.words import SymbolWords

T = TypeVariable("T")
TREE = Variant("m.Tree")
TREE.cases.update({Member("m.Tree", "Leaf"): (), Member("m.Tree", "Node"): (TREE, NAT, TREE)})


def dict_type(key, value):
    return ListType(tuple_type(key, value), "Dict")


def through_memory(argument, type_, enums, packs):
    call = fit_call(Signature(TaskId("m.F"), (("x", type_),), ()), [argument], enums, packs)
    types, dms = call.signature.parameter_types, Dms(SymbolWords(), *np.zeros((2, 4), np.int32))
    words, free = dms.load(call.arguments, types)
    assert (np.maximum(dms.firsts, dms.rests)[1:free] < np.arange(1, free)).all()
    return dms.values(words, types, free - 1, packs)[0], types[0]


def fitted(argument, type_, enums=(TREE,)):
    """The value as it comes out of the DMS again, and its type. Packed, it must be the same."""
    plain, packed = (through_memory(argument, type_, enums, packs) for packs in (False, True))
    assert to_python(*packed) == to_python(*plain)
    return plain


def read(text, type_, **options):
    return fitted(parse_call(f"F({text})")[1][0], type_, **options)


LETTERS = st.text("ab'\"\\ :,{", max_size=3)
KEYS = st.recursive(
    st.sampled_from(
        [
            (NAT, st.integers(0)),
            (INT, st.integers()),
            (DIGIT, st.integers(0, 9)),
            (TEXT, LETTERS),
            (CHAR, st.sampled_from("a'\"")),
        ]
    ),
    lambda inner: st.lists(inner, max_size=3).map(
        lambda items: (tuple_type(*(t for t, _ in items)), st.tuples(*(v for _, v in items)))
    ),
    max_leaves=3,
)


def containers(inner):
    def some(values):
        return st.lists(values, max_size=3)

    return st.one_of(
        inner.filter(lambda p: p[0] != CHAR).map(lambda p: (ListType(p[0]), some(p[1]))),
        inner.map(lambda p: (ListType(p[0], "Tuple"), some(p[1]).map(tuple))),
        inner.map(lambda p: (tuple_type(optional(p[0])), st.tuples(st.none() | p[1]))),
        KEYS.map(lambda p: (ListType(p[0], "Set"), some(p[1]).map(set))),
        st.tuples(KEYS, inner).map(
            lambda p: (dict_type(p[0][0], p[1][0]), some(st.tuples(p[0][1], p[1][1])).map(dict))
        ),
    )


TYPED = st.recursive(KEYS, containers, max_leaves=4).flatmap(
    lambda pair: st.tuples(st.just(pair[0]), pair[1])
)


@given(TYPED)
def test_python_reads_what_we_print_and_we_read_what_it_prints(typed):
    type_, original = typed
    value, _ = fitted(original, type_)
    text = show(value, type_)
    assert to_python(value, type_) == original
    assert to_python(*read(repr(original), type_)) == original
    assert literal_eval(text) == original
    assert read(text, type_)[0] == value
    assert Printer(room=10_000, items_of=elements).show(to_cells(value), type_) == text
    json.loads(show_json(value, type_))


@pytest.mark.parametrize(
    ("text", "type_", "printed", "as_json"),
    [
        (
            "{1: 'a', 2: 'bc', 01: ''}",
            dict_type(NAT, TEXT),
            '{1: "", 2: "bc"}',
            {"1": "", "2": "bc"},
        ),
        ("{0.5: 1, 1/2: 2,}", dict_type(RATIO, NAT), "{1/2: 2}", {"1/2": 2}),
        ('{"a": True}', dict_type(CHAR, BOOL), "{'a': true}", {"a": True}),
        ("{(1, 'a'): None}", T, "{(1, 'a'): None}", {"(1, 'a')": None}),
        ("{3, 1, 3}", ListType(NAT, "Set"), "{3, 1}", [3, 1]),
        ("{}", ListType(NAT, "Set"), "set()", []),
        ("{}", T, "{}", {}),
        ("((1), (2,), ())", T, "(1, (2,), ())", [1, [2], []]),
        ("[(1,), (2, 3)]", T, "[(1,), (2, 3)]", [[1], [2, 3]]),
        ("[None, -1, 2]", T, "[None, -1, 2]", [None, -1, 2]),
        ("['a', 'bc', '']", T, '["a", "bc", ""]', ["a", "bc", ""]),
        ("[True, false]", T, "[true, false]", [True, False]),
        ("[1, .5, 2., -1_0E-2, 1e3]", T, "[1, 1/2, 2, -1/10, 1000]", [1, "1/2", 2, "-1/10", 1000]),
        (
            "[None, Node(Leaf, 1, Leaf)]",
            T,
            "[None, Node(Leaf, 1, Leaf)]",
            [None, {"Node": ["Leaf", 1, "Leaf"]}],
        ),
        ("-0", INT, "0", 0),
    ],
)
def test_a_literal(text, type_, printed, as_json):
    value = read(text, type_)
    assert (show(*value), json.loads(show_json(*value))) == (printed, as_json)


def test_an_enum_of_the_users_may_have_pythons_names():
    enum = SymbolSet.of(Member("m.Answer", name) for name in ("None", "True"))
    for type_ in T, ListType(enum):
        assert to_python(*read("[None, True]", type_, enums=[enum])) == ["None", "True"]


def test_a_default_is_read_from_its_printed_form():
    parameters = ("a", dict_type(TEXT, RATIO)), ("b", optional(NAT)), ("c", ListType(NAT, "Set"))
    defaults = {"k": Fraction(1, 4)}, None, set()
    types = [type_ for _, type_ in parameters]
    spelled = tuple(show(*fitted(*pair)) for pair in zip(defaults, types, strict=True))
    call = fit_call(Signature(TaskId("m.F"), parameters, (), spelled), [], [])
    assert tuple(map(to_python, call.arguments, types)) == defaults


def test_only_dicts_and_sets_are_equal_in_any_order():
    def canonical(text):
        return show(*read(text, T), canonical=True)

    assert canonical("[{1: {2, 3}, 4: {5}}]") == canonical("[{4: {5}, 1: {3, 2}}]")
    assert canonical("{1: {2}, 4: {5}}") != canonical("{1: {5}, 4: {2}}")
    assert canonical("{(1, 2)}") != canonical("{(2, 1)}")


@pytest.mark.parametrize(
    ("argument", "type_", "expected"),
    [
        (0.1, RATIO, Fraction(1, 10)),
        (-1e22, RATIO, -(10**22)),
        (5e-324, T, Fraction(5, 10**324)),
        (Decimal("1.50"), RATIO, Fraction(3, 2)),
        (np.array([0.1, 2], np.float32), T, [Fraction(1, 10), 2]),
        (np.array([[1, 2], [3, 4]], np.uint8), ListType(ListType(DIGIT)), [[1, 2], [3, 4]]),
        (np.array([[1, 2]]), ListType(tuple_type(NAT, INT)), [(1, 2)]),
        (np.array(["ab", "c"]), T, ["ab", "c"]),
        ([np.True_, False], T, [True, False]),
        ({np.int64(-3): np.array(7)}, T, {-3: 7}),
        (range(3), ListType(NAT), [0, 1, 2]),
        ({(1, 2): 3}, dict_type(ListType(NAT), NAT), {(1, 2): 3}),
        ({frozenset([1])}, T, {frozenset([1])}),
        ([7, 10**5000], T, [7, 10**5000]),
    ],
    ids=lambda _: "",
)
def test_a_python_value(argument, type_, expected):
    assert to_python(*fitted(argument, type_)) == expected


@pytest.mark.parametrize(
    ("argument", "type_", "words"),
    [
        (float("nan"), RATIO, "nan is no number"),
        (np.array([1, np.nan]), T, "nan is no number"),
        (2.0, INT, "2.0 is not in Int: a decimal is a Ratio"),
        (-1.5, INT, "-1.5 is not in Int$"),
        (1e22, NAT, "a decimal is a Ratio"),
        (np.array([1.0]), ListType(DIGIT), "1.0 is not in Digit"),
        ([1, True], ListType(DIGIT), "true is not in Digit"),
        ([1, 12, 11], ListType(DIGIT), "12 is not in Digit"),
        ([1, 2], NAT, "a list is not in Nat"),
        (12, ListType(DIGIT), "12 is not in List"),
        ((1, 2, 3), tuple_type(NAT, NAT), "a tuple of 3 values is not in"),
        ({1: 2}, ListType(NAT), "a dict is not in"),
        ([1], ListType(NAT, "Set"), "a list is not in Set"),
        ("ab", ListType(CHAR, "Set"), "is not in Set"),
        (None, NAT, "None is not in Nat"),
        (np.array([1j]), T, "no value of any type"),
        (Decimal("1e999999999"), RATIO, "exponent is at most"),
    ],
)
def test_a_misfit_is_named(argument, type_, words):
    with pytest.raises(CallError, match=words):
        fitted(argument, type_)
    assert gc.isenabled()


@pytest.mark.parametrize(
    "text",
    ["{1: }", "{1: 2, 3}", "{1, 2: 3}", "[1: 2]", "(,)", "{1]", "1.2.3", "a=", "[a=1]", "a=b=1"],
)
def test_a_broken_literal_is_refused_with_its_column(text):
    with pytest.raises(CallError, match="column"):
        parse_call(f"F({text})")


WAY = SymbolSet.of([Member("m.Way", "UP"), Member("m.Way", "DOWN")])
STEP = Variant("m.Step", names=("way", "then"))
STEP.cases[Member("m.Step", "Step")] = WAY, ListType(STEP)
Way = IntEnum("Way", "UP DOWN")


@pytest.mark.parametrize("make", [make_dataclass, namedtuple])
def test_an_instance_is_taken_as_a_record(make):
    step = make("Step", ["then", "way"])
    last = step([], Way.DOWN)
    wanted = Record("Step", "UP", [Record("Step", "DOWN", [])] * 2)
    assert to_python(*fitted(step([last, last], Way.UP), STEP)) == wanted
    assert to_python(*fitted(Way.DOWN, NAT)) == 2
    with pytest.raises(CallError, match="is not in Step"):
        fitted(make("Other", ["way", "then"])(Way.UP, []), STEP)
    last.then.append(last)
    with pytest.raises(CallError, match="holds itself"):
        fitted(last, STEP)


def test_the_fields_of_a_record_can_be_named():
    for text in "Step(UP, [])", "Step(UP, then=[])", "x=Step(then=[], way=Way.UP)":
        assert to_python(*read(text, STEP)) == Record("Step", "UP", [])
    for text, type_, words in [
        ("Step(UP, way=[])", STEP, "the fields of Step are way, then"),
        ("Step(way=UP, [])", STEP, "come last"),
        ("Step(way=UP, way=UP)", STEP, "only once"),
        ("Node(Leaf, 1, right=Leaf)", TREE, "without names"),
    ]:
        with pytest.raises(CallError, match=words):
            read(text, type_)


def test_reading_counts_shared_cells_each_time_against_the_limit():
    dms, rows = Dms(SymbolWords(), *np.zeros((2, 4), np.int32)), ListType(ListType(DIGIT))
    words, free = dms.load([[[7] * 300] + [[]] * 49], [rows])
    dms.firsts[free - 50 : free] = dms.firsts[free - 1]
    assert dms.values(words, (rows,), 50 + 50 * 300) == [[[7] * 300] * 50]
    with pytest.raises(TooManyCells):
        dms.values(words, (rows,), 49 + 50 * 300)


def test_a_short_list_of_long_lists():
    rows = [[1] * 150, [], [2] * 150]
    assert to_python(*fitted(rows, ListType(ListType(DIGIT)))) == rows


def test_many_lists_go_through_the_compiled_kernels_alike():
    DIVIDE.compile()
    WALK.compile()
    numbers = [n * n % 1009 for n in range(60_000)]
    assert to_python(*fitted(numbers, ListType(NAT))) == numbers


@pytest.mark.parametrize("type_", [ListType(DIGIT), NAT, TEXT])
def test_a_word_that_is_not_of_its_type_is_a_fault(type_):
    dms = Dms(SymbolWords(), *np.zeros((2, 4), np.int32))
    words, _ = dms.load([["a" if type_ == TEXT else 1]], [type_])
    right = int(dms.firsts[1])
    # The empty list, `false`, and a cell and a symbol that have the right word's lowest byte.
    for dms.firsts[1] in 0, -1, right + 256, right - 256, -256:
        with pytest.raises(NetworkFault):
            dms.values(words, (type_,), 100, packs=True)


def test_arguments_of_one_type_keep_their_places_and_their_names():
    signature = Signature(TaskId("m.F"), (("a", TEXT), ("b", TEXT), ("c", TEXT)), ())
    call = fit_call(signature, ["ab", ["c", "d"], []], (), packs=True)
    dms, types = Dms(SymbolWords(), *np.zeros((2, 4), np.int32)), signature.parameter_types
    assert dms.values(dms.load(call.arguments, types)[0], types, 4, True) == ["ab", "cd", ""]
    with pytest.raises(CallError, match="argument `b` of F: 'é' is not in Char"):
        fit_call(signature, ["a", "é", 3], ())


def test_a_text_of_other_characters():
    greek = ListType(SymbolSet.of("λβa"))
    assert to_python(*fitted(["βaλ", "", "a"], ListType(greek))) == ["βaλ", "", "a"]


TREES = st.recursive(
    st.just(Record("Leaf")),
    lambda inner: st.builds(Record, st.just("Node"), inner, st.integers(0), inner),
)


@given(st.lists(TREES, max_size=4))
def test_trees(trees):
    assert to_python(*fitted(trees, ListType(TREE))) == trees


def test_a_record_deeper_than_pythons_stack():
    tree = leaf = Record("Leaf")
    for number in range(3000):
        tree = Record("Node", leaf, number, tree)
    value, _ = fitted(tree, T)
    assert to_python(value, TREE) == tree
    assert show(value, TREE).endswith("Node(Leaf, 0, Leaf" + ")" * 3000)
