# The forms that a body is made of, by signature, each with its size. A variable has size 2.
# A form is Python, and the search evaluates it as that. `{0}` is an argument, and `{i}` a new name.
# Lines before the last are statements. Of two bodies of one size, that with the earlier forms wins.
#
# T is any sort, E any but Char, Q one with `==`, O one with `<`, S such a one but Char,
# K a key of a dict, N a number.
#
# In place of a size:
#   size
#   if      a bound on the work; past it, the search takes the form to have no value
#   means   what to evaluate, where the search holds a value otherwise than Python does
#   kind    see `Kind`

calls:
  Bool -> Bool:
    "not {0}": 2
  Bool, Bool -> Bool:
    "{0} == {1}": 5
    "{0} != {1}": 4
  O, O -> Bool:
    "{0} < {1}": 2
    "{0} <= {1}": 3
  Q, Q -> Bool:
    "{0} == {1}": 2
    "{0} != {1}": 3

  # Numbers
  N -> N:
    "{0} + 1": 3
    "{0} - 1": 3
    "-{0}": 4
    "abs({0})": 4
    "{0} * {0}": {size: 4, if: "abs({0}) < HUGE"}
  N, N -> N:
    "{0} + {1}": 2
    "{0} - {1}": 2
    "{0} * {1}": {size: 2, if: "abs({0}) < HUGE > abs({1})"}
    "max({0}, {1})": 3
    "min({0}, {1})": 3
    "max({0} - {1}, 0)": 3
    "abs({0} - {1})": 3
  Int, Int -> Int:
    "{0} // {1}": 3
    "{0} % {1}": 3
    "{0} ** {1}": {size: 5, if: "0 <= {1} < 200 and abs({0}) < 10**6"}
    "gcd({0}, {1})": 5
    "10 * {0} + {1}": 4
  Int -> Bool:
    "{0} % 2 == 0": 3
    "{0} % 2 == 1": 3
  Int, Int -> Bool:
    "{0} % {1} == 0": 4
  Bool -> Int:
    "int({0})": 4
  Int -> Ratio:
    "{0}": {size: 1, kind: WIDEN}
  Ratio, Ratio -> Ratio:
    "{0} / {1}": {size: 2, means: "Fraction({0}, {1})"}
  Int -> List[Int]:
    "list(range({0}))": {size: 2, if: "{0} < LONG"}
    "list(range({0} + 1))": {size: 4, if: "{0} < LONG"}
    "list(range(1, {0} + 1))": {size: 3, if: "{0} < LONG"}
    "list(range(2, {0}))": {size: 4, if: "{0} < LONG"}
    "[int({d}) for {d} in str({0})]": 3
    "[{d} for {d} in range(1, {0} + 1) if {0} % {d} == 0]": {size: 3, if: "{0} < LONG"}
  List[Int] -> List[Int]:
    "list(range(min({0}), max({0}) + 1))": {size: 3, if: "max({0}) - min({0}) < LONG"}
  List[T] -> List[Int]:
    "list(range(len({0})))": 2
  Int, Int -> List[Int]:
    "list(range({0}, {1}))": {size: 3, if: "{1} - {0} < LONG"}
    "list(range({0}, {1} + 1))": {size: 4, if: "{1} - {0} < LONG"}

  # Lists and text
  E -> List[E]:
    "[{0}]": {size: 1, kind: SINGLETON}
  E, List[E] -> List[E]:
    "[{0}, *{1}]": {size: 1, kind: PREPEND}
  List[T], List[T] -> List[T]:
    "{0} + {1}": {size: 2, kind: JOIN, if: "len({0}) + len({1}) < LONG"}
  List[T] -> Bool:
    "not {0}": 2
  List[T] -> Int:
    "len({0})": 2
  List[T] -> T:
    "{0}[0]": 2
    "{0}[-1]": 3
    "{0}[1]": 4
    "{0}[-2]": 5
    "{0}[len({0}) // 2]": 5
  List[T], Int -> T:
    "{0}[{1}]": 3
  List[T] -> List[T]:
    "{0}[::-1]": 2
    "{0}[1:]": 3
    "{0}[:-1]": 3
    "{0}[1:-1]": 4
    "{0}[:1]": 4
    "{0}[-1:]": 4
    "{0}[::2]": 4
    "{0}[1::2]": 4
  List[T], Int -> List[T]:
    "{0}[:{1}]": 3
    "{0}[{1}:]": 3
    "{0}[-{1}:]": 4
    "{0}[:-{1}]": 5
    "{0}[::{1}]": 5
    "{0} * {1}": {size: 2, if: "len({0}) * {1} < LONG > {1}"}
    "[{x} for {x} in {0} for _ in range({1})]": {size: 3, if: "len({0}) * {1} < LONG"}
    "{0}[:{1}] + {0}[{1} + 1:]": 5
    "{0}[{1} % len({0}):] + {0}[:{1} % len({0})] if {0} else {0}": 5
    "{0}[-{1} % len({0}):] + {0}[:-{1} % len({0})] if {0} else {0}": 5
  Q, List[Q] -> Bool:
    "{0} in {1}": 2
    "{0} not in {1}": 3
  List[Q], Q -> Int:
    "{0}.count({1})": 2
    "{0}.index({1})": 3
  List[Q] -> Bool:
    "{0} == {0}[::-1]": 4
  List[S] -> Bool:
    "{0} == sorted({0})": {size: 4, means: "list({0}) == sorted({0})"}
  List[O] -> O:
    "max({0})": 2
    "min({0})": 2
  List[O] -> Int:
    "{0}.index(max({0}))": 4
    "{0}.index(min({0}))": 4
  List[O] -> List[O]:
    "sorted({0})": 2
    "sorted({0}, reverse=True)": 3
  List[K] -> List[K]:
    "list(dict.fromkeys({0}))": 3
    "sorted(set({0}))": 3
  List[K] -> Int:
    "len(set({0}))": 3
  List[N] -> N:
    "sum({0})": 2
    "prod({0})": {size: 4, if: "all(abs(n) < 10**6 for n in {0})"}
    "max({0}, default=0)": 4
    "min({0}, default=0)": 4
  List[Int] -> Int:
    "sum({0}) // len({0})": 4
  List[N] -> List[N]:
    "list(accumulate({0}))": 3
  List[Bool] -> Bool:
    "any({0})": 3
    "all({0})": 3

  # Lists of lists
  List[List[E]] -> List[E]:
    "[{y} for {row} in {0} for {y} in {row}]": 3
  List[List[E]] -> List[List[E]]:
    "[list({column}) for {column} in zip(*{0})]": 3
  List[List[T]] -> List[List[T]]:
    "sorted({0}, key=len)": 3
  List[List[T]] -> Int:
    "max((len({part}) for {part} in {0}), default=0)": 3
  List[List[T]] -> List[T]:
    "max({0}, key=len)": 3
    "min({0}, key=len)": 4
  List[T], Int -> List[List[T]]:
    "[{0}[{i}:{i} + {1}] for {i} in range(len({0}) - {1} + 1)]":
      {size: 1, if: "0 < {1} and len({0}) < 500"}
    "[{0}[{i}:{i} + {1}] for {i} in range(0, len({0}), {1})]": {size: 1, if: "0 < {1}"}
  List[E] -> List[List[E]]:
    ? |-
      {runs} = []
      for {x} in {0}:
          if {runs} and {runs}[-1][-1] == {x}:
              {runs}[-1].append({x})
          else:
              {runs}.append([{x}])
      {runs}
    : 2
  List[Int] -> List[List[Int]]:
    ? |-
      {runs} = []
      for {x} in {0}:
          if {runs} and {runs}[-1][-1] < {x}:
              {runs}[-1].append({x})
          else:
              {runs}.append([{x}])
      {runs}
    : 3
    ? |-
      {runs} = []
      for {x} in {0}:
          if {runs} and {runs}[-1][-1] <= {x}:
              {runs}[-1].append({x})
          else:
              {runs}.append([{x}])
      {runs}
    : 4

  # Characters
  Char -> Bool:
    "{0}.isalpha()": 3
    "{0}.isdigit()": 3
    "{0}.isupper()": 3
    "{0}.islower()": 3
    "{0}.isalnum()": 4
    '{0} in "aeiou"': 3
    '{0} in "aeiouAEIOU"': 4
  Char -> Char:
    "{0}.upper()": 3
    "{0}.lower()": 3
  Char -> Int:
    "int({0})": 3
    "ord({0})": 3
    "ord({0}) - ord('a')": 4
  Int -> Char:
    "chr({0})": {size: 4, if: "32 <= {0} < 127"}
  Char, Int -> Char:
    "chr((ord({0}) - ord('a') + {1}) % 26 + ord('a'))": 4

  # Text
  Char -> Text:
    "{0}": {size: 1, kind: SINGLETON}
  Char, Text -> Text:
    "{0} + {1}": {size: 1, kind: PREPEND}
  Text -> Text:
    "{0}.upper()": 3
    "{0}.lower()": 3
    "{0}.capitalize()": 3
    "{0}.title()": 4
    "{0}.swapcase()": 4
    "{0}.strip()": 4
    '"".join({c} for {c} in {0} if {c}.isalpha())': 3
    '"".join({c} for {c} in {0} if {c}.isalnum())': 4
  Text -> Bool:
    "{0}.isalpha()": 4
    "{0}.isdigit()": 4
    "{0}.isupper()": 5
    "list({0}) == sorted({0})": 4
  Text -> Int:
    "int({0})": {size: 3, if: "len({0}) < 100"}
    "int({0}, 2)": 5
    'sum({c} in "aeiou" for {c} in {0})': 4
    "{0}.count('(') - {0}.count(')')": 4
  Int -> Text:
    "str({0})": 2
    "bin({0})[2:]": 5
  Text -> List[Text]:
    "{0}.split()": 1
    ? |-
      {runs} = []
      for {c} in {0}:
          if {runs} and {runs}[-1][-1] == {c}:
              {runs}[-1] += {c}
          else:
              {runs}.append({c})
      {runs}
    : 3
    '"".join({c} if {c}.isdigit() else " " for {c} in {0}).split()': 4
  List[Text] -> Text:
    '" ".join({0})': 2
    '"".join({0})': 2
    '", ".join({0})': 4
    'max({0}, key=len, default="")': 4
  Text, Char -> List[Text]:
    "{0}.split({1})": 1
  Char, List[Text] -> Text:
    "{0}.join({1})": 3
  Text, Char -> Text:
    '{0}.replace({1}, "")': 3
    "{0}.strip({1})": 5
    "{0}.lstrip({1})": 5
    "{0}.rstrip({1})": 5
  Text, Char, Char -> Text:
    "{0}.replace({1}, {2})": 3
  Text, Int -> Text:
    "{0}.ljust({1})": {size: 5, if: "{1} < LONG"}
    "{0}.rjust({1})": {size: 5, if: "{1} < LONG"}
    "{0}.zfill({1})": {size: 5, if: "{1} < LONG"}
  Text, Text -> Bool:
    "{0} in {1}": 3
    "{0}.startswith({1})": 4
    "{0}.endswith({1})": 4
  Text, Text -> Int:
    "{0}.count({1})": 4
    "{0}.find({1})": 4

  # Other containers
  List[Pair[K, T]] -> Dict[Pair[K, T]]:
    "dict({0})": {size: 1, means: "dict((pair[1], pair) for pair in {0}).values()"}
  Dict[T] -> List[T]:
    "list({0}.items())": {size: 1, means: "{0}"}
  Dict[Pair[K, T]], K -> T:
    "{0}[{1}]": {size: 2, means: "dict(pair[1:] for pair in {0})[{1}]"}
  Dict[Pair[K, T]], K, T -> T:
    "{0}.get({1}, {2})": {size: 2, means: "dict(pair[1:] for pair in {0}).get({1}, {2})"}
  K, Dict[Pair[K, T]] -> Bool:
    "{0} in {1}": {size: 2, means: "any(pair[1] == {0} for pair in {1})"}
  Optional[T] -> Bool:
    "{0} is None": {size: 2, means: "len({0}) == 1"}
  Optional[T], T -> T:
    "{1} if {0} is None else {0}": {size: 2, means: "(*{0}, {1})[1]"}
  List[Optional[E]] -> List[E]:
    "[{x} for {x} in {0} if {x} is not None]":
      {size: 2, means: "[x[1] for x in {0} if len(x) > 1]"}
  List[K] -> Set[K]:
    "set({0})": {size: 1, means: "sorted(set({0}))"}
  Set[K] -> List[K]:
    "sorted({0})": 1
  List[E] -> Tuple[E]:
    "tuple({0})": 1
  Tuple[E] -> List[E]:
    "list({0})": 1
  T -> Stack[T]:
    "[{0}]": {size: 1, kind: SINGLETON}
  T, Stack[T] -> Stack[T]:
    "[{0}, *{1}]": {size: 1, kind: PREPEND}
  Stack[T] -> Bool:
    "isEmpty({0})": {size: 2, means: "not {0}"}
  Stack[T] -> T:
    "read({0})": {size: 3, means: "{0}[0]"}
  Stack[T] -> Stack[T]:
    "leftShift({0})": {size: 3, if: "{0}", means: "{0}[1:]"}

# The ways to go through lists. Each gives the variables of a round, with their sizes.
iterations:
  List[T] -> T, List[T]:
    "for {x} in {0}": {size: 0, binds: {"{x}": 2, "{0}": 4}}
  List[T] -> T, Int, List[T], List[T], List[T], List[T]:
    "for {i}, {x} in enumerate({0})":
      size: 1
      binds: {"{x}": 2, "{i}": 2, "{0}[:{i}]": 3, "{0}[:{i} + 1]": 3, "{0}[{i} + 1:]": 3, "{0}": 4}
  List[T] -> T, T:
    "for {a}, {b} in pairwise({0})": {size: 1, binds: {"{a}": 2, "{b}": 2}}
    "for {a}, {b} in combinations({0}, 2)": {size: 2, if: "len({0}) < 200", binds: {"{a}": 2, "{b}": 2}}
  List[T] -> T, T, T:
    "for {a}, {b}, {c} in zip({0}, {0}[1:], {0}[2:])": {size: 3, binds: {"{b}": 2, "{a}": 2, "{c}": 2}}
  List[T] -> List[T]:
    "for {i} in range(len({0})) for {j} in range({i} + 1, len({0}) + 1)":
      {size: 2, if: "len({0}) < 100", binds: {"{0}[{i}:{j}]": 2}}
  List[T], List[U] -> T, U:
    "for {a}, {b} in zip({0}, {1})": {size: 0, binds: {"{a}": 2, "{b}": 2}}
    "for {a} in {0} for {b} in {1}": {size: 2, if: "len({0}) * len({1}) < LONG", binds: {"{a}": 2, "{b}": 2}}

# What is made of the rounds. `{for}` is the iteration, and the arguments are worked out in each round.
# `x=` is the element of a plain `for`, which goes through `{items}`. Another name is the loop's state.
#   elements   what the first argument gave in the rounds, if the result `{0}` shows that
loops:
  T -> List[T]:
    "[{0} {for}]": {size: 1, elements: "{0}"}
  T, Bool -> List[T]:
    "[{0} {for} if {1}]": {size: 1, elements: "{0}"}
  List[E] -> List[E]:
    "[{y} {for} for {y} in {0}]": 3
  O, Bool -> List[O]:
    "sorted({0} {for} if {1})": 4
  K, Bool -> Set[K]:
    "set({0} {for} if {1})": {size: 1, means: "sorted(set({0} {for} if {1}))"}
  Pair[K, T] -> Dict[Pair[K, T]]:
    "dict({0} {for})":
      {size: 1, elements: "{0}", means: "dict((pair[1], pair) for pair in ({0} {for})).values()"}
  Text -> Text:
    '"".join({0} {for})': 2
    '" ".join({0} {for})': {size: 2, elements: '{0}.split(" ") if {0} else ()'}
    '", ".join({0} {for})': {size: 3, elements: '{0}.split(", ") if {0} else ()'}
  Text, Bool -> Text:
    '" ".join({0} {for} if {1})': {size: 2, elements: '{0}.split(" ") if {0} else ()'}
    'next(({0} {for} if {1}), "")': 3
    'max(({0} {for} if {1}), key=len, default="")': 4
  Text, Bool, x=Char -> Text:
    '"".join({0} if {1} else {x} {for})': 2
  N -> N:
    "sum({0} {for})": 2
    "max(({0} {for}), default=0)": 3
    "min(({0} {for}), default=0)": 3
  N, Bool -> N:
    "sum({0} {for} if {1})": 2
    "max(({0} {for} if {1}), default=0)": 3
    "min(({0} {for} if {1}), default=0)": 4
    "prod({0} {for} if {1})": 4
    "next(({0} {for} if {1}), 0)": 3
    "next(({0} {for} if {1}), -1)": 3
  T, Bool -> T:
    "next({0} {for} if {1})": 3
  Bool -> Int:
    "sum(1 {for} if {0})": 2
    ? |-
      {longest} = {streak} = 0
      {for}:
          {streak} = {streak} + 1 if {0} else 0
          {longest} = max({longest}, {streak})
      {longest}
    : 4
    ? |-
      {count} = 0
      {for}:
          if not {0}:
              break
          {count} += 1
      {count}
    : 4
  Bool -> Bool:
    "any({0} {for})": 1
    "all({0} {for})": 1
  O, x=T -> T:
    "max({items}, key=lambda {x}: {0})": 3
    "min({items}, key=lambda {x}: {0})": 3
  O, x=T -> List[T]:
    "sorted({items}, key=lambda {x}: {0})": 3
    "sorted({items}, key=lambda {x}: {0}, reverse=True)": 4
  Bool, x=T -> List[T]:
    "sorted({items}, key=lambda {x}: {0})": 4
  E, Bool -> List[E]:
    ? |-
      {taken} = []
      {for}:
          if not {1}:
              break
          {taken}.append({0})
      {taken}
    : 3
  Char, Bool -> Text:
    ? |-
      {taken} = ""
      {for}:
          if not {1}:
              break
          {taken} += {0}
      {taken}
    : 3
  Int, total=Int -> Int:
    ? |-
      {total} = 0
      {for}:
          {total} = {0}
      {total}
    : 2
    ? |-
      {total} = 1
      {for}:
          {total} = {0}
      {total}
    : 3
    ? |-
      {best} = {total} = 0
      {for}:
          {total} = {0}
          {best} = max({best}, {total})
      {best}
    : 3
  Int, Bool, total=Int -> Int:
    ? |-
      {total} = 0
      {for}:
          if {1}:
              {total} = {0}
      {total}
    : 3
  Int, total=Int -> List[Int]:
    ? |-
      {total}, {totals} = 0, []
      {for}:
          {total} = {0}
          {totals}.append({total})
      {totals}
    : {size: 3, elements: "{0}"}
  List[E], result=List[E] -> List[E]:
    ? |-
      {result} = []
      {for}:
          {result} = {0}
      {result}
    : 3
  E, Bool, result=List[E] -> List[E]:
    ? |-
      {result} = []
      {for}:
          if not {result} or {1}:
              {result}.append({0})
      {result}
    : 3
  Bool, x=E, stack=List[E] -> List[E]:
    ? |-
      {stack} = []
      {for}:
          if not {0}:
              {stack}.append({x})
          elif {stack}:
              {stack}.pop()
      {stack}
    : 4
  Text, result=Text -> Text:
    ? |-
      {result} = ""
      {for}:
          {result} = {0}
      {result}
    : 3
  Bool, x=Char, result=Text -> Text:
    ? |-
      {result} = ""
      {for}:
          {result} = {result}[:-1] if {0} else {result} + {x}
      {result}
    : 4
