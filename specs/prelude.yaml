# The library task behind each operator, built-in function and method. To add one, write a task or
# a `def` in the library, and give it a line here.
#
# A name has a task for each family of its first operand. The first of these that it belongs to
# is taken, and then `any`:
#   Bool, Char, Nat, Int, Ratio, Extended   a symbol or a number; a number goes on to the wider ones
#   Counter, OrderedDict, deque             a type that is held like one of the next
#   str, list, tuple, dict, set             what it is to Python
#   List, Array, Table, Iterator, Object    how it is held
# Two of them together, such as `str List`, come before all.
#
# A method starts with a dot. `name/2` is for calls with two positional arguments, and `name/*` takes
# the list of arguments that are spread. A function of a
# Python module is known by its bare name too.
#
# `changes` marks one that changes its first operand. Its task gives the new value of that, and with
# `changes: answers` then the call's result. `keeps` is the first position from which an argument may
# itself be stored or given back, and so get a second name.
# `is` says what the result is to Python, such as an `Iterator`, or that it is `alike` its operand. `lazy` marks an iterator
# or a view: its task makes a list, and `lazy NAME` stands in where that would show. `by position`
# marks one that is fast on an `Array` and slow on a `List`. `special` is the method that is called
# instead, on an object that has it. `prints` marks one that gets its operand just as it is to Python.
# `no deque` marks one that Python has for a `list` and not for a `deque`.

# Operators. The task of `<` answers with an `Order`, and stands for every comparison.
"+": {Nat: columns.AddNats, Int: int.AddInts, Ratio: ratio.AddRatios, Extended: infinity.plus, Counter: dicts.counter_sum, List: list.Concat, Array: list.Concat, is: alike}
"-": {Nat: subtract.Subtract, Int: int.SubtractInts, Ratio: ratio.SubtractRatios, Extended: infinity.minus, Counter: dicts.counter_difference, set: sets.difference, is: alike}
"*": {Nat: columns.MulNats, Int: int.MulInts, Ratio: ratio.MulRatios, Extended: infinity.times, List: lists.Repeated, Array: lists.Repeated, is: alike}
"/": {Ratio: ratio.DivideRatios, Extended: infinity.over}
"//": {Nat: divide.Quotient, Int: int.IntQuotient, Ratio: arithmetic.RatioQuotient}
"%": {Nat: divide.Remainder, Int: int.IntRemainder, Ratio: arithmetic.RatioRemainder}
"**": {Nat: arithmetic.NatPower, Int: arithmetic.IntPower, Ratio: arithmetic.RatioPower, Extended: infinity.raised}
"&": {Int: arithmetic.BitAnd, Counter: dicts.counter_intersection, set: sets.intersection, is: alike}
"|": {Int: arithmetic.BitOr, Counter: dicts.counter_union, set: sets.union, dict: dicts.updated, is: alike}
"^": {Int: arithmetic.BitXor, set: sets.symmetric_difference, is: alike}
"~": {Int: arithmetic.Invert}
"<<": {Int: arithmetic.shifted_left}
">>": {Int: arithmetic.shifted_right}
"<": {Nat: compare.Compare, Int: int.CompareInts, Ratio: ratio.CompareRatios, Extended: infinity.order, List: search.CompareLists, tuple: lists.order}
"==": {List: search.SameLists, tuple: lists.same_items, OrderedDict: dicts.same_in_order, Counter: dicts.same_counts, dict: dicts.same, set: sets.same}
"nested ==": {any: lists.same_nested, keeps: 0}
"nested <": {any: lists.nested_order, keeps: 0}
"set <": {set: sets.is_proper_subset, Counter: dicts.counts_below}
"set <=": {set: sets.is_subset, Counter: dicts.counts_at_most}
"set >": {set: sets.is_proper_superset, Counter: dicts.counts_above}
"set >=": {set: sets.is_superset, Counter: dicts.counts_at_least}
"in": {Table: dicts.contains, Iterator: iterators.has}
"list in": {any: search.Contains}
"in range": {any: builtins.is_between}
"array in": {any: array.Has}
"text in": {any: search.Occurs}
"[]": {range: lists.in_range, Counter: dicts.count_of, dict: dicts.item, deque: deques.At, str List: lists.CharacterAt, str Array: array.CharacterAt, tuple List: lists.ItemAt, tuple Array: array.ItemAt, List: lists.Get, Array: array.Get, by position: true, special: __getitem__}
"[n]": {str: lists.CharacterFromStart, tuple: lists.ItemAt, List: lists.GetFromStart}
"[a:]": {List: lists.From, Array: array.From, is: alike, no deque: true}
"[:b]": {List: lists.Before, Array: array.Before, is: alike, no deque: true}
"[a:b]": {List: lists.Between, Array: array.Between, is: alike, by position: true, no deque: true}
"[::-1]": {List: list.Reverse, Array: list.Reverse, is: alike, no deque: true}
"[a:b:c]": {List: lists.stepped, Array: lists.stepped, is: alike, no deque: true}
"[]=": {deque: deques.put, list: array.Set, dict: dicts.put, changes: only, keeps: 1, by position: true, special: __setitem__}
"[a:b]=": {list: lists.spliced, changes: only, by position: true, no deque: true}
"[a:b:c]=": {list: lists.put_stepped, changes: only, by position: true, no deque: true}
"del []": {deque: deques.delete, list: array.Delete, Counter: dicts.forget, dict: dicts.delete, changes: only, by position: true, special: __delitem__}
"del [a:b]": {list: lists.without_slice, changes: only, no deque: true}
"del [a:b:c]": {list: lists.without_stepped, changes: only, no deque: true}

# What the compiler calls on its own.
"+ 1": {Nat: digits.Increment, Int: int.Successor}
"- 1": {Nat: digits.Decrement, Int: int.Predecessor}
negation: {Ratio: ratio._Negated, Extended: infinity.negated, Counter: dicts.counter_negated, is: alike}
positive: {Counter: dicts.positive, is: alike}
truth: {Int: arithmetic.IsNonzeroInt, Ratio: arithmetic.IsNonzeroRatio, Extended: infinity.is_nonzero, Array: array.IsFilled, Table: table.IsFilled}
lowest digit: {Nat: digits.LowestDigit}
digit: {Nat: divide._DigitAt}
natural: {Int: int.ToNat}
divisor of /: {any: arithmetic.divisor}
divisor of //: {any: arithmetic.floor_divisor}
divisor of %: {any: arithmetic.modulus}
symbol: {any: builtins.symbol_of}
float or infinity: {str: infinity.parsed}
finite: {Extended: infinity.Finished}
unbound: {any: builtins.Unbound}
wrong type: {any: builtins.WrongType}
wrong type or TypeError: {any: exceptions.BadOperand}
wrong type or FrozenInstanceError: {any: exceptions.Frozen}
wrong type or AttributeError: {any: exceptions.NoAttribute}
present: {any: builtins.Present}
unworded type error: {any: exceptions.type_error}
present or TypeError: {any: exceptions.Operand}
present or AttributeError: {any: exceptions.Owner}
only character: {any: strings.OnlyCharacter}
of digits: {any: digits._OfDigits}
of loose digits: {any: digits._OfLooseDigits}
Minus: {any: int._Below}
Over: {any: ratio.Fraction}
lowest terms: {any: ratio._InLowestTerms}
linked: {Array: array.ToList, Table: table.Keys}
extend: {Array: array.Extend, is: alike}
empty table: {any: table.Empty}
array: {any: array.FromList}
dict of pairs: {any: dicts.of_pairs, is: dict}
version: {Table: table.Version}
path: {any: table.path_of, keeps: 0}
probed path: {any: table.probed_path, keeps: 0}
any hash: {any: table.hash_of}
bounded deque: {any: deques.bounded}
index of: {any: objects.index_of, keeps: 0}
matched item: {any: dicts.matched, keeps: 0}
no attribute: {any: objects.no_attribute}
wrong format: {any: formats.wrong_format}
other items: {any: dicts.others, is: dict}
argument count: {any: exceptions.has_arguments}
only keywords: {any: dicts.only_keywords}
keyword: {any: dicts.keyword}
unpacked: {any: lists.Unpacked, is: alike}
# A loop through a container that its body changes keeps a cursor.
loop start: {Iterator: iterators.start_of, Object: iterators.start_of, deque: deques.loop_start, Table: dicts.loop_start, any: lists.loop_start}
loop goes on: {Iterator: iterators.goes_on, Object: iterators.goes_on, deque: deques.loop_goes_on, Table: dicts.loop_goes_on, any: lists.loop_goes_on, by position: true}
loop place: {Iterator: iterators.place_of, Object: iterators.place_of, deque: deques.loop_place, Table: dicts.loop_place, any: lists.loop_place}
loop item: {Iterator: iterators.item_at, Object: iterators.item_at, Table: dicts.loop_item, any: lists.loop_item, by position: true}
range size: {any: builtins.RangeSize}
at least zero: {Int: builtins.AtLeastZero}
any power: {any: arithmetic.any_power}
log down: {any: arithmetic.LogDown}
log up: {any: arithmetic.LogUp}
root down: {any: arithmetic.RootDown}
root nearest: {any: arithmetic.RootNearest}
root up: {any: arithmetic.RootUp}
lesser: {any: builtins.lesser, keeps: 0}
greater: {any: builtins.greater, keeps: 0}
padded: {any: formats.padded, is: str, prints: true}
plain: {any: formats.plain, is: str, prints: true}
aligned: {any: formats.Aligned}
grouped: {any: formats.Grouped}
with sign: {any: formats.WithSign}
fixed: {Ratio: formats.fixed, Extended: formats.fixed, is: str}
scientific: {Ratio: formats.scientific, Extended: formats.scientific, is: str}
general: {Ratio: formats.general, Extended: formats.general, is: str}
character: {any: formats.character}
only argument: {any: formats.only_argument, keeps: 0}
arguments: {any: formats.arguments, keeps: 0}
range text: {any: formats.of_range, is: str}
kept range: {any: lists.Copy, is: range}
as set: {any: iterators.as_set, keeps: 0}
in base: {any: strings.InBase}
transposed: {any: builtins.transposed}
ascending: {set: sets.ascending, is: list}
item or default: {any: dicts.item_or_default, keeps: 0}
next of iterator: {Iterator: builtins.first, any: builtins.first_of_object, keeps: 1}
is: {any: identity.is_same, keeps: 0}
same exception: {any: identity.is_same_exception, keeps: 0}
same number: {any: identity.is_same_number}
resize: {Array: identity.ArrayResized, Table: identity.TableResized, changes: only}
nested copy: {any: copies.nested_copy, keeps: 0}
deep copy: {any: copies.deep_copy, keeps: 0}
moves on: {Iterator: iterators.moves_on}
current: {Iterator: iterators.current}
drained: {Iterator: iterators.drained, is: list}
lazy generator: {any: iterators.stepping, keeps: 0}
lazy strict generator: {any: iterators.strictly_stepping, keeps: 0}
lazy returning: {any: iterators.returning, keeps: 0}
returned: {any: iterators.returned, keeps: 0}
lazy until stop: {any: iterators.until_stop, keeps: 0}
lazy .elements: {any: iterators.elements, keeps: 0}
lazy closing: {any: iterators.closing, keeps: 0}
lazy .issuperset: {set: iterators.has_all, Iterator: iterators.has_all}
lazy .isdisjoint: {set: iterators.has_none, List: iterators.has_none, Iterator: iterators.has_none}
lazy .intersection: {set: iterators.common, Iterator: iterators.common, is: alike}
lazy .intersection_update: {set: iterators.common, Iterator: iterators.common, changes: only}
lazy own iter: {any: iterators.own, keeps: 0}
lazy iter: {any: iterators.over, keeps: 0}
lazy .keys: {any: iterators.over, keeps: 0}
lazy .values: {any: iterators.values, keeps: 0}
lazy .items: {any: iterators.pairs, keeps: 0}
lazy reversed .keys: {any: iterators.backwards, keeps: 0}
lazy reversed .values: {any: iterators.values_backwards, keeps: 0}
lazy reversed .items: {any: iterators.pairs_backwards, keeps: 0}
lazy view .keys: {any: iterators.keys_view, keeps: 0}
lazy view .values: {any: iterators.values_view, keeps: 0}
lazy view .items: {any: iterators.items_view, keeps: 0}
listed: {any: iterators.listed, keeps: 0}
lazy map: {any: iterators.mapped, keeps: 0}
lazy filter: {any: iterators.filtered, keeps: 0}
lazy flatten: {any: iterators.flattened, keeps: 0}
lazy enumerate: {any: iterators.numbered, keeps: 0}
lazy reversed: {any: iterators.backwards, keeps: 0, special: __reversed__}
lazy transposed: {any: iterators.columns, keeps: 0}
lazy zip/2: {any: iterators.zipped, keeps: 0}
lazy itertools.accumulate: {any: iterators.accumulated, keeps: 0}
lazy functools.reduce: {Iterator: algorithms.reduced_drawn, any: algorithms.reduced_drawn, keeps: 2}
lazy itertools.chain: {any: iterators.chained, keeps: 0}
lazy itertools.chain.from_iterable: {any: iterators.flattened, keeps: 0}
lazy itertools.pairwise: {any: iterators.neighbours, keeps: 0}
thrown: {any: exceptions.thrown, keeps: 0}
by object: {any: objects.item_by}
with attributes: {any: objects.with_attributes, keeps: 0}
lazy iter/2: {any: iterators.until, keeps: 0}
object in: {any: objects.contains, keeps: 0}
own length: {any: objects.own_length}
own truth: {any: objects.own_truth, keeps: 0}
distinct members: {any: objects.distinct_members, keeps: 0}
member of value: {any: objects.member_of_value, keeps: 0}
imported: {any: objects.imported, keeps: 0}
exported: {any: objects.exported, keeps: 0}
random below: {any: draws.Below}

# Built-in functions
abs: {Int: int.Abs, Ratio: arithmetic.AbsRatio, Extended: infinity.size_of, special: __abs__}
all: {Iterator: builtins.all_of, any: builtins.all_of}
any: {Iterator: builtins.any_of, any: builtins.any_of}
bin: {Int: strings.Binary}
chr: {Int: strings.Character}
dict: {Iterator: dicts.of_pairs, any: dicts.dict_of, is: dict}
divmod: {any: arithmetic.quotient_and_remainder, special: __divmod__}
enumerate: {any: builtins.enumerated, lazy: true}
float: {any: arithmetic.AsRatio}
float/1: {str: strings.ParseRatio, Extended: infinity.as_ratio, any: arithmetic.AsRatio, special: __float__}
frozenset: {any: sets.set_of, is: frozenset}
hash: {Int: table.HashOfWhole, Ratio: identity.HashOfFloat, str: table.hash_of_text, Object: identity.hash_of_object}
id: {any: identity.id_of, keeps: 0}
hex: {Int: strings.Hexadecimal}
int: {any: arithmetic.whole}
int/1: {Char: strings.DigitValue, Extended: infinity.truncated, any: arithmetic.whole, special: __int__}
len/1: {List: sequence.Length, Array: array.Size, Table: table.Size, by position: true, special: __len__}
list: {any: builtins.list_of, is: list}
max: {Iterator: builtins.greatest_drawn, Object: builtins.greatest_drawn, any: builtins.greatest, keeps: 1}
min: {Iterator: builtins.least_drawn, Object: builtins.least_drawn, any: builtins.least, keeps: 1}
next: {Iterator: builtins.first, any: builtins.first, keeps: 1}
oct: {Int: strings.Octal}
pow/3: {Int: arithmetic.ModularPower}
range/1: {Int: builtins.below, is: tuple}
range/2: {Int: builtins.between, is: tuple}
range/3: {Int: builtins.stepping, is: tuple}
repr: {any: formats.representation, is: str, prints: true}
reversed: {any: builtins.reversed_of, is: list, lazy: true, special: __reversed__}
round: {any: arithmetic.rounded}
round/2: {Extended: infinity.rounded_to, any: arithmetic.rounded}
set: {any: sets.set_of, is: set}
slice: {any: objects.slice_of}
sorted: {any: builtins.sorted_of, is: list}
str: {any: formats.text_of, is: str, prints: true}
sum: {Iterator: builtins.total, any: builtins.total, keeps: 1}
tuple: {any: builtins.list_of, is: tuple}
zip/2: {any: builtins.zipped, lazy: true}

# Methods of several kinds of value
.clear: {list: lists.cleared, Table: dicts.cleared, changes: only}
.copy: {List: lists.Copy, Array: array.Copy, Table: table.Copy, is: alike}
.count: {str: strings.count, list: lists.count, tuple: lists.count}
.count/2: {str: strings.Count, list: lists.count, tuple: lists.count}
.index: {str: strings.index, list: lists.index, tuple: lists.index}
.index/2: {str: strings.Index, list: lists.index, tuple: lists.index}
.indices: {Object: objects.slice_of}
.pop: {list: array.PopAt, dict: dicts.pop, changes: answers, by position: true, keeps: 1, no deque: true}
.pop/1: {deque: deques.PopRight, list: array.PopLast, set: sets.pop, changes: answers, by position: true}
.remove: {list: lists.remove, set: sets.remove, changes: only}
.update/2: {Counter: dicts.counted, dict: dicts.updated, set: sets.union, changes: only}

# Lists and deques
.append: {list: array.Append, changes: only, keeps: 1, by position: true}
.appendleft: {list: array.Prepend, changes: only, keeps: 1, by position: true}
.extend: {list: lists.extended, changes: only, by position: true}
.extendleft: {list: deques.extended_left, changes: only, by position: true}
.insert: {list: array.Insert, changes: only, keeps: 1, by position: true}
.popleft: {list: array.PopFirst, changes: answers, by position: true}
.reverse: {list: list.Reverse, changes: only}
.rotate: {list: deques.rotated, changes: only, by position: true}
.sort: {list: builtins.sorted_of, changes: only, no deque: true}

# Dicts and counters
.elements: {Counter: dicts.elements, is: list, lazy: true}
.get: {dict: dicts.get, keeps: 1}
.items: {dict: table.Items, lazy: true}
.keys: {dict: table.Keys, is: list, lazy: true}
.most_common: {Counter: dicts.most_common, is: list}
.move_to_end: {OrderedDict: dicts.moved_to_end, changes: only}
.new_child: {Object: chain_maps.of_maps, keeps: 1}
.popitem: {dict: dicts.pop_last, changes: answers}
.setdefault: {dict: dicts.put_default, changes: answers, keeps: 1}
.subtract: {Counter: dicts.uncounted, changes: only}
.total: {Counter: dicts.total}
.values: {dict: dicts.values, is: list, lazy: true}
dict.fromkeys: {any: dicts.from_keys, is: dict, keeps: 1}

# Sets
.add: {set: sets.add, changes: only, keeps: 1}
.difference: {set: sets.difference, is: alike}
.difference_update: {set: sets.difference, changes: only}
.discard: {set: sets.discard, changes: only}
.intersection: {set: sets.intersection, is: alike}
.intersection/*: {any: sets.intersection_of, is: set}
.intersection_update: {set: sets.intersection, changes: only}
.isdisjoint: {set: sets.is_disjoint}
.issubset: {set: sets.is_subset}
.issuperset: {set: sets.is_superset}
.symmetric_difference: {set: sets.symmetric_difference, is: alike}
.symmetric_difference_update: {set: sets.symmetric_difference, changes: only}
.union: {set: sets.union, is: alike}
.union/*: {any: sets.union_of, is: set}

# Text
.capitalize: {str: strings.Capitalized}
.casefold: {str: text.Lower}
.center: {str: strings.Centered}
.endswith: {str: strings.ends_with}
.expandtabs: {str: strings.TabsExpanded}
.find: {str: strings.find}
.find/2: {str: strings.Find}
.isalnum: {Char: strings.IsLetterOrDigit, str: strings.AreLettersOrDigits}
.isalpha: {Char: strings.IsLetter, str: strings.AreLetters}
.isascii: {str: strings.IsAscii}
.isdecimal: {Char: strings.IsDigit, str: strings.AreDigits}
.isdigit: {Char: strings.IsDigit, str: strings.AreDigits}
.isidentifier: {str: strings.IsIdentifier}
.islower: {Char: strings.IsLower, str: strings.AreLower}
.isnumeric: {Char: strings.IsDigit, str: strings.AreDigits}
.isprintable: {str: strings.IsPrintable}
.isspace: {Char: strings.IsBlank, str: strings.AreBlanks}
.istitle: {str: strings.IsTitled}
.isupper: {Char: strings.IsUpper, str: strings.AreUpper}
.join: {str: strings.joined, is: str}
.ljust: {str: strings.LeftJustified}
.lower: {Char: text.LowerChar, str: text.Lower}
.lstrip: {str: strings.LeftStripped}
.lstrip/2: {str: strings.left_stripped, is: str}
.partition: {str: strings.Partition}
.removeprefix: {str: strings.WithoutPrefix}
.removesuffix: {str: strings.WithoutSuffix}
.replace: {str: strings.Replaced}
.rfind: {str: strings.find_last}
.rfind/2: {str: strings.FindLast}
.rindex: {str: strings.index_of_last}
.rjust: {str: strings.RightJustified}
.rpartition: {str: strings.PartitionAtLast}
.rsplit: {str: strings.split_from_end, is: list}
.rstrip: {str: strings.RightStripped}
.rstrip/2: {str: strings.right_stripped, is: str}
.split: {str: strings.split, is: list}
.splitlines: {str: strings.lines, is: list}
.startswith: {str: strings.starts_with}
.strip: {str: strings.Stripped}
.strip/2: {str: strings.stripped, is: str}
.swapcase: {str: strings.CaseSwapped}
.title/1: {str: strings.Titled}
.translate: {str: strings.translated, is: str}
.upper: {Char: text.UpperChar, str: text.Upper}
.zfill: {str: strings.ZeroFilled}
str.maketrans: {any: strings.translation, is: dict}

# Numbers
.bit_count: {Int: arithmetic.BitCount}
.bit_length: {Int: arithmetic.BitLength}
.is_integer: {Ratio: arithmetic.IsWhole}

# Python's modules
bisect.bisect: {any: algorithms.bisect_right, by position: true}
bisect.bisect_left: {any: algorithms.bisect_left, by position: true}
bisect.bisect_right: {any: algorithms.bisect_right, by position: true}
bisect.insort: {list: algorithms.inserted_right, changes: only, keeps: 1, by position: true}
bisect.insort_left: {list: algorithms.inserted_left, changes: only, keeps: 1, by position: true}
bisect.insort_right: {list: algorithms.inserted_right, changes: only, keeps: 1, by position: true}
collections.ChainMap: {any: chain_maps.of_maps, keeps: 0}
collections.Counter: {any: dicts.counter_of, is: Counter}
collections.OrderedDict: {any: dicts.dict_of, is: OrderedDict}
collections.OrderedDict.fromkeys: {any: dicts.from_keys, is: OrderedDict, keeps: 1}
collections.deque: {any: builtins.list_of, is: deque}
copy.copy: {List: lists.Copy, Array: array.Copy, Table: table.Copy, is: alike, special: __copy__}
dataclasses.asdict: {any: copies.as_dict, keeps: 0}
dataclasses.astuple: {any: copies.as_tuple, keeps: 0}
functools.cmp_to_key: {any: algorithms.key_of, keeps: 0}
functools.reduce: {any: algorithms.reduced, keeps: 2}
heapq.heapify: {list: algorithms.heapified, changes: only, by position: true, no deque: true}
heapq.heappop: {list: algorithms.heap_pop, changes: answers, by position: true, no deque: true}
heapq.heappush: {list: algorithms.heap_push, changes: only, keeps: 1, by position: true, no deque: true}
heapq.heappushpop: {list: algorithms.heap_push_pop, changes: answers, keeps: 1, by position: true, no deque: true}
heapq.heapreplace: {list: algorithms.heap_replace, changes: answers, keeps: 1, by position: true, no deque: true}
heapq.merge: {any: streams.merged, is: Iterator, keeps: 0}
heapq.nlargest: {Iterator: algorithms.largest, any: algorithms.largest, is: list}
heapq.nsmallest: {Iterator: algorithms.smallest, any: algorithms.smallest, is: list}
itertools.accumulate: {any: algorithms.accumulated, is: list, lazy: true}
itertools.chain: {any: algorithms.chained, is: list, lazy: true}
itertools.chain.from_iterable: {any: algorithms.flattened, is: list, lazy: true}
itertools.combinations: {any: algorithms.combinations, lazy: true}
itertools.combinations_with_replacement: {any: algorithms.multisets, lazy: true}
itertools.pairwise: {any: algorithms.neighbours, lazy: true}
itertools.permutations: {any: algorithms.permutations, lazy: true}
itertools.product/1: {any: algorithms.powers, lazy: true}
itertools.product/2: {any: algorithms.pairs, lazy: true}
itertools.product/*: {any: algorithms.products, lazy: true}
itertools.compress: {any: streams.compressed, is: Iterator, keeps: 0}
itertools.count: {any: streams.count, is: Iterator, keeps: 0}
itertools.cycle: {any: streams.cycle, is: Iterator, keeps: 0}
itertools.dropwhile: {any: streams.dropped_while, is: Iterator, keeps: 0}
itertools.filterfalse: {any: streams.failing, is: Iterator, keeps: 0}
itertools.groupby: {any: streams.grouped, is: Iterator, keeps: 0}
itertools.islice: {any: streams.sliced, is: Iterator, keeps: 0}
itertools.islice/2: {any: streams.first_of, is: Iterator, keeps: 0}
itertools.repeat: {any: streams.repeat, is: Iterator, keeps: 0}
itertools.starmap: {any: streams.star_mapped, is: Iterator, keeps: 0}
itertools.takewhile: {any: streams.taken_while, is: Iterator, keeps: 0}
itertools.zip_longest: {any: streams.zipped_longest, is: Iterator, keeps: 0}
itertools.tee: {any: streams.tee, is: tuple, keeps: 0}
math.ceil/1: {Int: arithmetic.whole, Ratio: arithmetic.Ceiling}
math.comb: {Int: arithmetic.Choices}
math.copysign: {any: arithmetic.with_sign_of}
math.fabs: {Ratio: arithmetic.AbsRatio}
math.fabs/1: {Ratio: arithmetic.AbsRatio, Extended: infinity.size_as_ratio}
math.factorial: {Int: arithmetic.Factorial}
math.floor/1: {Int: arithmetic.whole, Ratio: ratio.Floor}
math.fmod: {Ratio: arithmetic.TruncatedRemainder}
math.fsum: {any: arithmetic.exact_sum}
math.gcd: {Int: arithmetic.CommonDivisor}
math.gcd/*: {any: arithmetic.common_divisor}
math.isclose: {any: arithmetic.is_close}
math.isfinite: {Ratio: arithmetic.is_finite, Extended: arithmetic.is_finite}
math.isinf: {Ratio: arithmetic.never, Extended: infinity.is_infinite}
math.isnan: {Ratio: arithmetic.never, Extended: arithmetic.never}
math.isqrt: {Int: arithmetic.Root}
math.lcm: {Int: arithmetic.CommonMultiple}
math.lcm/*: {any: arithmetic.common_multiple}
math.modf: {Ratio: arithmetic.FractionAndWhole}
math.perm: {Int: arithmetic.arrangements}
math.pow: {Ratio: arithmetic.RatioPower}
math.prod: {any: arithmetic.product}
math.trunc/1: {Ratio: arithmetic.whole}
string.capwords: {str: strings.capital_words, is: str}
sys.setrecursionlimit: {Int: builtins.ignored}
random.choice: {any: draws.one_of}
random.randint: {any: draws.between}
random.sample: {any: draws.some_of, is: list}
random.shuffle: {list: draws.shuffled, changes: only}
