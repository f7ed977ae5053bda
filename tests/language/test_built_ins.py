"""Each entry of the prelude agrees with CPython on drawn inputs, most of them at some edge."""

import re
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest

from lspdsl.core.marshalling import fit_call
from lspdsl.errors import LimitError, SpecError
from lspdsl.language import prelude
from lspdsl.language.checker.program import check_program
from lspdsl.verification.differential import Comparer
from lspdsl.verification.oracle import Oracle
from tests.language.cpython import FAILS, exact, in_cpython

# A line has the entries that it tries, the type of its result, and statements of which the last is
# the result. Its parameters are the names from `VARIABLES` that it uses. `A` and `B` are numbers
# that may be infinite.
CASES = r"""
+ - * :: list[int] :: [n + m, n - m, n * m, abs(n) + abs(m), abs(n) * abs(m), len(xs) - len(ys)]
array_in :: list[bool] :: xs.append(n) ;; [i in xs, m in xs, 0.5 in xs]
ascending :: list[int] :: [k for k in {1, 0, 2} if k != i]
is resize :: list[bool] :: a = xs if i else ys ;; b = d if j else e ;; [a is xs, b is e]
nested_copy :: list[list[int]] :: a = [xs, ys] ;; b = deepcopy(a) ;; b[0].pop() ;; xs.pop() ;; a + b
item_or_default :: list[int] :: a = defaultdict(lambda: n) ;; a[j] = m ;; [a[i], len(a)]
wrong_type :: int :: a = s if i else n ;; a + 1
lazy_iter next_of_iterator drained :: list[int] :: a = iter(xs) ;; [next(a, n), *a]
lazy_filter lazy_map :: list[int] :: a = map(abs, filter(None, xs)) ;; [*a, n, *a]
lazy_enumerate moves_on current :: list[int] :: a = enumerate(xs) ;; [k + v for k, v in a]
lazy_flatten listed :: list[int] :: a = (k + v for k in xs for v in ys) ;; ys.append(n) ;; list(a)
lazy_reversed lazy_zip/2 :: list[tuple[int, int]] :: a = reversed(xs) ;; list(zip(a, a))
lazy_transposed :: list[list[int]] :: [list(a) for a in zip(*[iter(xs)] * 2)]
lazy_zip/2 :: list[tuple[int, int, int]] :: a = iter(xs) ;; list(zip(a, ys, a))
lazy~itertools.accumulate :: list[int] :: a = accumulate(xs) ;; xs.append(n) ;; list(a)
lazy~itertools.chain :: list[int] :: a = chain(xs, ys) ;; ys.append(n) ;; list(a)
lazy~itertools.pairwise :: list[tuple[int, int]] :: a = pairwise(xs) ;; xs.append(n) ;; list(a)
lazy~view~.keys :: list[int] :: a = d.keys() ;; d[i] = n ;; list(a)
lazy~view~.values :: list[int] :: a = d.values() ;; d[i] = n ;; list(a)
lazy~view~.items :: list[tuple[int, int]] :: a = d.items() ;; d[i] = n ;; list(a)
lazy~.keys lazy~.values :: list[tuple[int, int]] :: a = zip(d.keys(), d.values()) ;; list(a)
lazy~.items :: list[tuple[int, int]] :: a = iter(d.items()) ;; list(a)
+ - * negation :: list[float] :: [x + y, x - y, x * y, -x, x + n]
+ * :: list[list[int]] :: [xs + ys, xs * i, i * xs]
+ * :: list[str] :: [s + t, s * i]
+ finite :: float :: a = A + B ;; a if -inf < a < inf else 99 if a > 0 else -99
- negation :: float :: a = -A - B ;; a if -inf < a < inf else 99 if a > 0 else -99
* abs :: float :: a = abs(A) * B ;; a if -inf < a < inf else 99 if a > 0 else -99
/ :: float :: a = A / B ;; a if -inf < a < inf else 99 if a > 0 else -99
/ :: list[float] :: [x / y, n / m]
// % divmod :: list[int] :: [n // m, n % m, abs(n) // abs(m), abs(n) % abs(m), *divmod(n, m)]
// % divmod :: list[float] :: [x // y, x % y, *divmod(x, y)]
** :: list[int] :: [n**i, abs(n) ** i]
** :: float :: x**i
& | ^ ~ :: list[int] :: [n & m, n | m, n ^ m, ~n]
<< :: int :: n << i
>> :: int :: n >> i
- & | ^ :: list[set[int]] :: [u - v, u & v, u | v, u ^ v]
| :: dict[int, int] :: d | e
+ - :: list[dict[int, int]] :: [Counter(d) + Counter(e), Counter(d) - Counter(e)]
+ :: dict[int, int] :: a = Counter(d) ;; a += Counter(e) ;; a
< :: list[bool] :: [n < m, abs(n) >= abs(m), x <= y, x > n, A < B, A == B, xs < ys, s >= t]
< :: list[bool] :: [(i, s) < (j, t), (i,) >= (i, j), tuple(xs) > tuple(ys), (A, i) <= (B, j)]
< :: bool :: (o, i) < (p, j)
< :: list[bool] :: [(0, {1}) > (0, {2}), (0, {1}) <= (0, {2}), (0, {1, 2}) > (0, {2}) and i > 0]
== :: list[bool] :: [xs == ys, s == t, d == e, u == v, Counter(d) == Counter(e)]
set_< set_<= set_> set_>= :: list[bool] :: [u < v, u <= v, u > v, u >= v]
in list_in text_in :: list[bool] :: [i in d, x in u, i in xs, s in t, s in ws, o in xs, o in d]
in list_in :: list[bool] :: [A in xs, A in [B], (A, 1) in [(B, 1)], (x, s) in {(y, t), (i, s)}]
in_range :: list[bool] :: [n in range(i, j), x in range(j), i in range(j, k, 2), A in range(i, j)]
in_range :: bool :: o in range(i, j)
[] :: int :: xs[n]
[] [n] :: str :: s[i] + s[abs(j)]
[] :: int :: sum([xs[i] for _ in range(2)])
[] :: int :: d[i] + Counter(e)[j]
[a:] [:b] [a:b] [::-1] :: list[str] :: [s[n:], s[:n], s[n:m], s[::-1]]
[a:] [:b] [a:b] [::-1] :: list[list[int]] :: xs.append(1) ;; [xs[n:], xs[:n], xs[n:m], xs[::-1]]
[a:b:c] :: list[int] :: xs[o:p:i]
[a:b:c] :: str :: s[n:m:o] + s[o:p]
[]= :: list[int] :: xs[n] = i ;; xs
[]= :: dict[int, int] :: d[n] = i ;; d
[a:b]= :: list[int] :: xs[n:m] = ys ;; xs
[a:b]= :: list[int] :: xs[o:p] = ys ;; xs
[a:b:c]= :: list[int] :: xs[o:p:i] = ys ;; xs
[a:b:c]= :: list[int] :: xs[i:j:o] = ys ;; xs
del_[] :: list[int] :: del xs[n] ;; xs
del_[] :: dict[int, int] :: del d[i] ;; d
del_[] :: dict[int, int] :: a = Counter(d) ;; del a[i] ;; a
del_[a:b] :: list[int] :: del xs[o:p] ;; xs
+_1 -_1 :: list[int] :: [n + 1, n - 1, abs(n) + 1, abs(n) - 1]
truth :: list[bool] :: xs.append(1) ;; xs.pop() ;; [not n, not x, not A, not xs, not d, not o]
lowest_digit digit :: list[int] :: [abs(n) % 10, abs(n) // 100 % 10, abs(n) // 10]
natural :: Nat :: sum(xs)
symbol :: Digit :: len(s) * 2
unbound :: int :: if i > 0: a = j ;; a
present :: int :: o + 1
only_character :: int :: ord(s)
of_digits of_loose_digits :: int :: asNat(ds) + asNat([*ds[:1], 0]) + asNat([0, 3, 0][: abs(i)])
Minus :: int :: Minus(abs(n) + 1)
Over lowest_terms :: float :: Over(n, abs(m) + 1)
linked array extend :: str :: for a in range(len(t)): s += s[a] if s else t ;; s
empty_table dict_of_pairs :: dict[int, int] :: a = {i: n, j: m} ;; a
unpacked :: list[int] :: a, b = xs ;; [b, a]
unpacked :: list[int] :: a, *rest, b = xs ;; [b, *rest, a]
loop_start loop_goes_on loop_place loop_item :: list[int] :: for a in xs: xs.remove(a) ;; xs
version :: dict[int, int] :: for a in d: d[a + i % 2] = j ;; d
range_size at_least_zero :: list[int] :: [a for a in range(i, j, k)] + [a for a in range(i)]
root_down root_up :: list[int] :: [int(sqrt(x)), floor(sqrt(x)), ceil(sqrt(x))]
lesser greater :: list[float] :: [min(n, m), max(x, y), min(A, 5) if A > 0 else 0]
padded in_base :: str :: f"{n:4}|{s:3}|{s:*>4}|{n:<3}|{n:x}|{i:05b}|{n:04d}|{i > 0:3}|{s!r}"
transposed :: list[list[int]] :: [list(a) for a in zip(*[xs, ys][:i])]
abs :: list[float] :: [abs(n), abs(x)]
all any :: list[bool] :: [all(xs), any(xs), all(ws), any(d), all(u), any([o, p])]
bin hex oct :: list[str] :: [bin(n), hex(n), oct(n)]
chr :: str :: chr(i * 22)
dict dict.fromkeys :: list[dict[int, int]] :: [dict(d), dict(zip(xs, ys)), dict.fromkeys(xs, i)]
enumerate :: list[tuple[int, str]] :: list(enumerate(s, n)) + list(enumerate(ws))
float :: list[float] :: [float(n), float(x), float(), float(i > 0)]
float/1 :: bool :: float(A) < B
int int/1 :: list[int] :: [int(x), int(n), int(), int(i > 0)]
int/1 :: int :: int(numeral)
int/1 :: int :: int(numeral[0])
int/1 :: int :: int(A)
int :: int :: int(numeral, base)
int :: int :: int(i, base)
len/1 :: list[int] :: ys.append(i) ;; [len(xs), len(ys), len(s), len(d), len(u), len(range(i, j))]
list tuple reversed :: list[list[int]] :: [list(d), list(tuple(xs)), list(reversed(xs)), list()]
max min :: list[int] :: [max(xs), min(xs), max(xs, key=abs), min(xs, key=abs), max(u), min(d)]
max min :: list[int | None] :: [max(xs, default=None), min(xs, key=abs, default=o)]
next :: int :: next(iter(xs)) + next(iter(d), i)
pow/3 :: int :: pow(n, i, j)
range/1 range/2 :: list[list[int]] :: [list(range(i)), list(range(i, j)), list(range(n, n + i))]
range/3 :: list[int] :: list(range(i, j, k))
repr str :: list[str] :: [repr(s), repr(n), str(xs), str(ws), str(o), str(i > 0), str(s), str()]
round :: list[float] :: [round(x), round(x, i), round(n, i), round(n), round(x, o)]
round/2 :: bool :: round(A, o) > 0
round :: int :: round(A)
set :: list[set[int]] :: [set(xs), set(d), set(u), set()]
sorted :: list[list[int]] :: [sorted(xs), sorted(u), sorted(xs, key=abs, reverse=i > 0)]
sorted :: list[list[int]] :: [sorted(xs, reverse=i > 0), sorted(xs, key=abs, reverse=True)]
sum :: list[float] :: [sum(xs), sum(u, x), sum(d, i), sum([a > 0 for a in xs])]
sum :: str :: sum(ws, s)
zip/2 :: list[tuple[int, str]] :: list(zip(xs, s, strict=i > 0))
zip/2 :: list[tuple[int, int, str]] :: list(zip(xs, ys, s, strict=i > 0))
.clear :: int :: xs.clear() ;; d.clear() ;; u.clear() ;; d[i] = j ;; len(xs) + len(d) + len(u)
.copy copy.copy :: list[list[int]] :: [xs.copy(), copy(ys), list(d.copy()), sorted(copy(u))]
.count :: list[int] :: [s.count(t), xs.count(i), tuple(xs).count(x), xs.count(o)]
.index :: int :: s.index(t, i) + s.index(t)
.index/2 :: int :: s.index(t, o, p) + xs.index(i)
.rindex :: int :: s.rindex(t, o, p)
.index :: int :: xs.index(i, j, k) + tuple(xs).index(i)
.pop .pop/1 :: list[int] :: a = xs.pop(i) ;; b = xs.pop() ;; xs + [a, b]
.pop :: list[int | None] :: [d.pop(i, None), d.pop(j), len(d)]
.remove :: list[int] :: xs.remove(i) ;; xs
.remove :: set[int] :: u.remove(i) ;; u
.update/2 :: dict[int, int] :: d.update(e) ;; d.update(zip(xs, ys)) ;; d
.update/2 .subtract :: dict[int, int] :: a = Counter(d) ;; a.update(e) ;; a.subtract(xs) ;; a
.update/2 .subtract :: dict[int, int] :: a = Counter(xs) ;; a.update(ys) ;; a.subtract(d) ;; a
.update/2 .add .discard :: set[int] :: u.update(xs) ;; u.add(n) ;; u.discard(i) ;; u
.append .extend .insert :: list[int] :: xs.append(n) ;; xs.extend(d) ;; xs.insert(i, j) ;; xs
.appendleft .popleft :: list[int] :: a = deque(xs) ;; a.appendleft(a.popleft() + 1) ;; list(a)
.rotate collections.deque :: list[int] :: a = deque(xs) ;; a.rotate(i) ;; a.rotate() ;; list(a)
.reverse .sort :: list[int] :: xs.reverse() ;; xs.sort(key=abs, reverse=i > 0) ;; xs
.get .setdefault :: list[int | None] :: [d.get(i), d.get(o, j), d.setdefault(j, k), d.get(j)]
.items .keys .values :: list[int] :: [a * b for a, b in d.items()] + [*d.keys(), *d.values()]
.most_common :: list[tuple[int, int]] :: Counter(d).most_common(o) + Counter(xs).most_common()
.popitem :: list[int] :: a, b = d.popitem() ;; [a, b, *d]
.total collections.Counter :: list[int] :: [Counter(d).total(), Counter(s).total(), len(Counter(q))]
.difference .intersection :: list[set[int]] :: [u.difference(xs), u.intersection(xs)]
.symmetric_difference .union :: list[set[int]] :: [u.symmetric_difference(xs), u.union(xs, v)]
.difference_update :: set[int] :: u.difference_update(xs) ;; u
.intersection_update :: set[int] :: u.intersection_update(xs) ;; u
.isdisjoint :: bool :: u.isdisjoint(d)
.issubset .issuperset :: list[bool] :: [u.issubset(xs), u.issuperset(xs)]
.capitalize .casefold .swapcase :: list[str] :: [s.capitalize(), s.casefold(), s.swapcase()]
.title/1 .lower .upper :: list[str] :: [s.title(), s.lower(), s.upper(), *[a.upper() for a in s]]
.center .ljust .rjust .zfill :: list[str] :: [s.center(i), s.ljust(i), s.rjust(i), numeral.zfill(i)]
.center .ljust .rjust :: list[str] :: [s.center(i + 2, t), s.ljust(i, t), s.rjust(i, t)]
.startswith :: list[bool] :: [s.startswith(t), s.startswith(t, o), s.startswith(tuple(ws), i, j)]
.endswith :: list[bool] :: [s.endswith(t), s.endswith((t, "a")), s.endswith(tuple(ws), o, p)]
.find .rfind :: list[int] :: [s.find(t), s.find(t, n), s.rfind(t)]
.find/2 .rfind/2 .count/2 :: list[int] :: [s.find(t, o, p), s.rfind(t, o, p), s.count(t, o, p)]
.isalnum .isalpha .isspace :: list[bool] :: [s.isalnum(), s.isalpha(), s.isspace()]
.isalnum .isalpha .isspace :: list[bool] :: [s[0].isalnum(), s[0].isalpha(), s[0].isspace()]
.isdecimal .isdigit .isnumeric :: list[bool] :: [s.isdecimal(), s.isdigit(), s.isnumeric()]
.islower .isupper :: list[bool] :: [s.islower(), s.isupper()]
.islower .isupper .isdigit :: list[bool] :: [s[0].islower(), s[0].isupper(), s[0].isdigit()]
.join :: str :: s.join(ws) + s.join(t)
.lstrip .rstrip .strip :: list[str] :: [s.lstrip(), s.rstrip(), s.strip()]
.lstrip/2 .rstrip/2 .strip/2 :: list[str] :: [s.lstrip(q), s.rstrip(q), s.strip(q)]
.partition :: tuple[str, str, str] :: s.partition(t)
.removeprefix .removesuffix :: list[str] :: [s.removeprefix(t), s.removesuffix(t)]
.replace :: list[str] :: [s.replace(t, "xy"), s.replace(t, "", i), s.replace(t, "-", i)]
.split :: list[list[str]] :: [s.split(), s.split(q), s.split(q, i), s.split(maxsplit=i)]
.splitlines :: list[str] :: s.splitlines() + s.splitlines(i > 0)
.bit_count .bit_length :: list[int] :: [n.bit_count(), n.bit_length()]
.is_integer :: bool :: x.is_integer()
bisect.bisect bisect.bisect_right :: list[int] :: [bisect(xs, i), bisect_right(xs, i, j, o)]
bisect.bisect_left :: list[int] :: [bisect_left(xs, A), bisect_left(xs, i, hi=j, key=abs)]
bisect.insort bisect.insort_left :: list[int] :: insort(xs, i) ;; insort_left(xs, j) ;; xs
bisect.insort_right :: list[int] :: insort_right(xs, i, key=abs) ;; xs
functools.reduce :: int :: reduce(lambda a, b: 2 * a - b, xs) + reduce(max, ys, i)
heapq.heapify heapq.heappush :: list[int] :: heapify(xs) ;; heappush(xs, i) ;; xs
heapq.heappop :: list[int] :: a = heappop(xs) ;; [a, *xs]
heapq.heappushpop :: list[int] :: a = heappushpop(xs, i) ;; [a, *xs]
heapq.heapreplace :: list[int] :: a = heapreplace(xs, i) ;; [a, *xs]
heapq.nlargest heapq.nsmallest :: list[int] :: nlargest(i, xs, key=abs) + nsmallest(n, xs)
heapq.nlargest :: list[int] :: nlargest(i, xs, key=lambda a: 6 // a)
heapq.nsmallest :: list[int] :: nsmallest(i, xs, key=lambda a: 6 // a)
itertools.accumulate :: list[int] :: [*accumulate(xs), *accumulate(ys, max, initial=o)]
itertools.chain :: list[int] :: list(chain(xs, d, ys))
itertools.combinations :: list[tuple[int, ...]] :: list(combinations(xs, i))
itertools.combinations :: int :: len(list(combinations(range(24), 23 + i % 3)))
itertools.permutations :: list[tuple[int, ...]] :: list(permutations(xs[:4], o))
itertools.permutations :: int :: len(list(permutations(range(12), 13 + i % 2)))
itertools.product/1 :: list[tuple[int, ...]] :: list(product(xs[:2], repeat=i))
itertools.pairwise itertools.product/2 :: list[tuple[int, int]] :: [*pairwise(xs), *product(xs, d)]
math.ceil/1 math.floor/1 :: list[int] :: [ceil(x), floor(x), ceil(n), floor(n)]
math.trunc/1 :: list[int] :: [trunc(x), trunc(n)]
math.comb :: int :: comb(n, i) + comb(i, m)
math.perm :: int :: perm(n, i)
math.perm :: int :: perm(i, o)
math.fabs :: float :: fabs(x) + fabs(n)
math.fabs/1 :: bool :: fabs(A) > 1
math.factorial :: int :: factorial(i)
math.gcd math.lcm :: list[int] :: [gcd(n, m), lcm(n, m), gcd(i, j, k), lcm(i, j, k)]
math.isqrt :: int :: isqrt(n)
math.pow :: float :: math.pow(x, i)
math.prod :: list[float] :: [prod(xs), prod(u, start=x)]
math.gcd/* math.lcm/* :: list[int] :: [gcd(*xs), lcm(*xs), gcd(n)]
math.copysign math.fsum math.modf :: list[float] :: [math.copysign(x, i), math.fsum(xs), *math.modf(x)]
math.fmod :: float :: math.fmod(x, y)
math.isclose :: list[bool] :: [math.isclose(A, B), math.isclose(x, y, rel_tol=0.5, abs_tol=i)]
math.isfinite math.isinf math.isnan :: list[bool] :: [math.isfinite(A), math.isinf(A), math.isnan(x)]
repr :: str :: repr([x, {i: (y, s)}, u, frozenset(u), deque(xs), Counter(d), OrderedDict(d)])
fixed scientific general :: str :: f"{x * n:.{abs(i)}f}|{A:.{abs(j)}e}|{x / 7**abs(k):.{abs(i)}g}|{x:.0%}"
plain aligned with_sign :: str :: f"{x:.{abs(i)}}|{s:^{abs(j)}.2}|{n:=+{abs(k)}}|{x: 6.1f}|{n:#06x}"
grouped :: str :: f"{n:,}|{n:0{i + 7},}|{n:_b}|{x * n:012,.1f}"
character only_argument arguments :: str :: "%c %5s" % tuple([abs(i) + 65, j]) + "%-3d" % x + "%s" % (x,)
range_text kept_range :: str :: a = range(i) ;; repr(range(i, j, k)) + str(a[-1])
float/1 :: float :: float(numeral + t + ["", "e1", ".5", "E-2", "e"][abs(i) % 5])
hash :: int :: hash(n)
as_set :: list[set[int]] :: [d.keys() & e.keys(), d.keys() - xs, u | d.keys()]
& | negation :: list[dict[int, int]] :: [Counter(d) & Counter(e), Counter(d) | Counter(e), -Counter(d)]
set_< set_>= :: list[bool] :: [Counter(d) < Counter(e), Counter(d) >= Counter(e)]
.elements :: list[int] :: list(Counter(d).elements())
collections.OrderedDict .move_to_end :: str :: a = OrderedDict(d) ;; a.move_to_end(i, j > 0) ;; str(a)
collections.OrderedDict.fromkeys :: str :: str(OrderedDict.fromkeys(xs))
frozenset path :: int :: len({frozenset(u), frozenset(v), frozenset(xs)})
.pop/1 .symmetric_difference_update :: set[int] :: u.symmetric_difference_update(xs) ;; u.pop() ;; u
.union/* .intersection/* :: list[set[int]] :: [u.union(*[v, u]), set.intersection(*[u, v])]
.extendleft :: list[int] :: a = deque(xs) ;; a.extendleft(ys) ;; a[i] = a.pop() ;; del a[j] ;; list(a)
bounded_deque :: list[int] :: a = deque(xs, o) ;; a.extendleft(ys) ;; a.rotate(i) ;; list(a)
del_[a:b:c] :: list[int] :: del xs[o:p:i] ;; xs
.expandtabs .rpartition :: list[str] :: [s.expandtabs(i), *s.rpartition(t)]
.isascii .isidentifier .isprintable .istitle :: list[bool] :: [s.isascii(), s.isidentifier(), s.isprintable(), s.istitle()]
.rsplit :: list[list[str]] :: [s.rsplit(q), s.rsplit(q, i)]
.translate str.maketrans :: str :: s.translate(str.maketrans("ab", "bc", t)) + s.translate({97: "xy"})
itertools.chain.from_iterable :: list[int] :: list(chain(*[xs, ys]))
lazy~itertools.chain.from_iterable :: list[int] :: a = chain(*[xs, ys]) ;; ys.append(n) ;; list(a)
itertools.product/* :: list[tuple[int, ...]] :: list(product(xs[:2], ys[:2], repeat=i % 3))
itertools.combinations_with_replacement :: list[tuple[int, ...]] :: list(it.combinations_with_replacement(xs[:3], i))
itertools.count itertools.islice :: list[int] :: a = it.count(n, m) ;; [*it.islice(a, o, j, p), next(a)]
itertools.cycle itertools.islice/2 itertools.repeat :: list[int] :: [*it.islice(it.cycle(xs), i), *it.repeat(n, j)]
itertools.takewhile itertools.dropwhile :: list[int] :: [*it.takewhile(abs, xs), n, *it.dropwhile(abs, xs)]
itertools.compress itertools.filterfalse :: list[int] :: [*it.compress(xs, ys), *it.filterfalse(None, xs)]
itertools.groupby :: list[list[int]] :: [[a, *b] for a, b in it.groupby(xs, abs)]
itertools.starmap itertools.zip_longest :: list[int] :: list(it.starmap(max, it.zip_longest(xs, ys, fillvalue=i)))
itertools.tee heapq.merge :: list[int] :: a, b = it.tee(xs) ;; list(merge(a, ys, b, key=abs, reverse=i > 0))
functools.cmp_to_key :: list[int] :: sorted(xs, key=cmp_to_key(lambda a, b: abs(b) - abs(a)))
"""  # noqa: E501
HEADER = """
import itertools as it
import math
from bisect import bisect, bisect_left, bisect_right, insort, insort_left, insort_right
from collections import Counter, OrderedDict, defaultdict, deque
from copy import copy, deepcopy
from functools import cmp_to_key, reduce
from heapq import heapify, heappop, heappush, heappushpop, heapreplace, merge, nlargest, nsmallest
from itertools import accumulate, chain, combinations, pairwise, permutations, product
from math import ceil, comb, fabs, factorial, floor, gcd, inf, isqrt, lcm, perm, prod, sqrt, trunc
"""
# These draw at random, so there is no one answer. `verify`'s tests of `inputs` blocks run them.
DRAWS = {"random below", "random.choice", "random.randint", "random.sample", "random.shuffle"}
# These work on objects or exceptions, so `programs/` tries them.
OF_PROGRAMS = {"any hash", "probed path", "deep copy", "dataclasses.asdict", "dataclasses.astuple"}
OF_PROGRAMS |= {"divisor of /", "divisor of //", "divisor of %", "lazy generator", "thrown"}
OF_PROGRAMS |= {"lazy strict generator", "lazy own iter", "lazy functools.reduce"}
OF_PROGRAMS |= {
    "lazy closing",
    "lazy until stop",
    "wrong format",
    "lazy .elements",
    "matched item",
    "index of",
    "lazy .issuperset",
    "lazy .isdisjoint",
    "no attribute",
    "lazy reversed .keys",
    "lazy reversed .values",
    "lazy reversed .items",
    "lazy .intersection",
    "lazy .intersection_update",
}
OF_PROGRAMS |= {
    "wrong type or FrozenInstanceError",
    "unworded type error",
    "only keywords",
    "keyword",
}
OF_PROGRAMS |= {
    "any power",
    "log down",
    "log up",
    "root nearest",
    "nested ==",
    "nested <",
    "same number",
}
OF_PROGRAMS |= {"positive", "by object", "with attributes", "lazy iter/2", "other items"}
OF_PROGRAMS |= {"argument count", "same exception", "float or infinity"}
OF_PROGRAMS |= {"slice", ".indices", "collections.ChainMap", ".new_child"}
OF_PROGRAMS |= {"string.capwords", "sys.setrecursionlimit"}
OF_PROGRAMS |= {"own length", "own truth", "distinct members", "lazy returning", "returned", "id"}
OF_PROGRAMS |= {"object in", "member of value", "imported", "exported"}
OF_PROGRAMS |= {
    f"{n} or {e}Error" for n in ("present", "wrong type") for e in ("Type", "Attribute")
}


def small(random):
    return random.choice([-6, -3, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 4, 6])


def whole(random):
    return random.choice([small(random)] * 9 + [10, -99, 1000, 2**64, -(10**21)])


def ratio(random):
    return Fraction(random.randint(-25, 25), random.choice([1, 2, 2, 3, 4, 10]))


def numbers(random):
    return [random.randint(-2, 3) for _ in range(random.choice([0, 1, 2, 2, 3, 4, 6]))]


def text(random, lengths=(0, 1, 2, 3, 5, 7)):
    letters = random.choice(["ab", "ab", "a \n", "aB1 ", "\t\n ", "AZ09", "a'\"\\\t\n_"])
    return "".join(random.choices(letters, k=random.choice(lengths)))


def piece(random):
    return text(random, (0, 1, 1, 1, 2))


def numeral(random):
    starts = ["", "", "", "0", "0x", "0B", "0o", "_"]
    figures = ["", "0", "0", "1", "1", "10", "7", "1_0", "_1", "1_", "1__0", "0_0"]
    figures += ["fF", "1 1", "1.0"]
    parts = ["", "", " ", "\n"], ["", "", "", "-", "-", "+", "+-", "- "], starts, figures, ["", " "]
    return "".join(map(random.choice, parts))


def or_none(draw):
    return lambda random: None if random.random() < 0.3 else draw(random)


VARIABLES = {
    name: (type_, draw)
    for names, type_, draw in [
        ("i j k", "int", small),
        ("n m", "int", whole),
        ("o p", "int | None", or_none(small)),
        ("x y", "float", ratio),
        ("base", "int", lambda random: random.choice([-1, 0, 0, 0, 1, 2, 8, 10, 16, 16, 36, 37])),
        ("s", "str", text),
        ("t", "str", piece),
        ("q", "str | None", or_none(piece)),
        ("numeral", "str", numeral),
        ("xs ys", "list[int]", numbers),
        ("ws", "list[str]", lambda random: [piece(random) for _ in numbers(random)]),
        ("d e", "dict[int, int]", lambda random: {key: small(random) for key in numbers(random)}),
        ("ds", "List[Digit]", lambda random: [*map(abs, numbers(random))]),
        ("u v", "set[int]", lambda random: set(numbers(random))),
    ]
    for name in names.split()
}
INFINITE = {
    "A": "A = inf if x > 2 else -inf if x < -2 else x",
    "B": "B = inf if y > 2 else -inf if y < -2 else y",
}


class Case(NamedTuple):
    name: str
    entries: list[str]
    parameters: list[str]
    source: str

    @property
    def prints(self):
        return "-> str" in self.source and not {"x", "y"}.isdisjoint(self.parameters)


def read_case(number, line):
    entries, result, body = line.split(" :: ")
    *lines, last = body.split(" ;; ")
    first = [start for name, start in INFINITE.items() if re.search(rf"\b{name}\b", body)]
    body = "\n    ".join([*first, *lines, f"return {last}"])
    names = [name for name in VARIABLES if re.search(rf"\b{name}\b", body)]
    parameters = ", ".join(f"{name}: {VARIABLES[name][0]}" for name in names)
    source = f"def case_{number}({parameters}) -> {result}:\n    {body}\n"
    # A `_` stands for a space. Where it is part of a method's or a function's name, `~` does.
    entries = [each.replace("~" if "." in each else "_", " ") for each in entries.split()]
    return Case(f"case_{number}", entries, names, source)


ALL = [read_case(*each) for each in enumerate(CASES.strip().splitlines())]


def checked(folder, cases):
    sources = ("task" + case.source.removeprefix("def") for case in cases)
    (folder / "main.lsp").write_text("\n".join(["import numbers", HEADER, *sources]))
    return check_program(folder / "main.lsp")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """One that prints a float keeps its `int`s apart from its `float`s. The other does not."""
    groups = ([case for case in ALL if case.prints == prints] for prints in (False, True))
    return [checked(tmp_path_factory.mktemp("built_ins"), each) for each in groups]


def test_every_entry_has_a_case():
    assert {entry for case in ALL for entry in case.entries} == {
        *prelude.entries()
    } - DRAWS - OF_PROGRAMS


@pytest.mark.parametrize("case", ALL, ids=lambda case: " ".join(case.entries))
def test_it_agrees_with_cpython(programs, case, thorough):
    program = programs[case.prints]
    task = next(each for each in program.own[0].tasks if each.signature.name == case.name)
    comparer, random = Comparer(Oracle(program.modules.values()), None), Random(case.source)
    # The source interpreter is held to CPython itself, where it needs no exact numbers.
    is_plain = not re.search(r"float|Nat|Digit|Minus|u\.pop", case.source)
    rounds = (10 if thorough else 1) * (200 if "numeral" in case.parameters else 40)
    for _ in range(rounds):
        arguments = [VARIABLES[name][1](random) for name in case.parameters]
        call = fit_call(task.signature, arguments, ())
        try:
            outcome = comparer.oracle.outcome(task, call.arguments, task.signature.parameter_types)
        except LimitError:
            continue
        assert not comparer.difference(task, call), case.source
        if is_plain and not outcome.may_fail:
            expected = in_cpython(HEADER + case.source, case.name, arguments)
            assert (FAILS if outcome.error else exact(outcome.value)) == expected, arguments
    assert comparer.compared >= rounds / 2


def test_sets_are_not_sorted(tmp_path):
    with pytest.raises(SpecError, match="sets cannot be sorted"):
        checked(tmp_path, [read_case(0, "sorted :: list[set[int]] :: sorted([u, v])")])
