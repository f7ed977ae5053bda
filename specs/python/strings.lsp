# The methods of Python's `str`, and reading numbers from text.
import array, digits, int, list, numbers, numeral, search, sequence, text

const Blanks = " \t\n"

task OnlyCharacter(text: Text) -> Char:
    match text:
        case [c]: return c
        case _: fail "a text stands where one character is needed"

task Character(code: Int) -> Char:
    small: 0..127 = code % 128
    if small != code and not 0 <= code < 0x110000:
        raise ValueError("chr() arg not in range(0x110000)")
    if small != code or small not in 9..10 | 32..126:
        fail "only printable ASCII, tab and newline are characters"
    return chr(small)

task IsDigit(c: Char) -> Bool:
    return c in '0'..'9'

task IsLower(c: Char) -> Bool:
    return c in 'a'..'z'

task IsUpper(c: Char) -> Bool:
    return c in 'A'..'Z'

task IsLetter(c: Char) -> Bool:
    return c in 'a'..'z' | 'A'..'Z'

task IsLetterOrDigit(c: Char) -> Bool:
    return c in 'a'..'z' | 'A'..'Z' | '0'..'9'

task IsBlank(c: Char) -> Bool:
    return c in Blanks

task AreDigits(text: Text) -> Bool:
    return text != "" and all(IsDigit(c) for c in text)

task AreLetters(text: Text) -> Bool:
    return text != "" and all(IsLetter(c) for c in text)

task AreLettersOrDigits(text: Text) -> Bool:
    return text != "" and all(IsLetterOrDigit(c) for c in text)

task AreBlanks(text: Text) -> Bool:
    return text != "" and all(IsBlank(c) for c in text)

task AreLower(text: Text) -> Bool:
    return text == Lower(text) and text != Upper(text)

task AreUpper(text: Text) -> Bool:
    return text == Upper(text) and text != Lower(text)

task IsAscii(text: Text) -> Bool:
    return true

task IsPrintable(text: Text) -> Bool:
    return not any(c in "\t\n" for c in text)

task IsIdentifier(text: Text) -> Bool:
    return text != "" and not IsDigit(read(text)) and all(IsLetterOrDigit(c) or c == '_' for c in text)

task IsTitled(text: Text) -> Bool:
    return text == Titled(text) and text != Lower(text)

def capital_words(s, sep=None):
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])

task Capitalized(text: Text) -> Text:
    return Upper(text[:1]) + Lower(text[1:])

task CaseSwapped(text: Text) -> Text:
    return [LowerChar(c) if IsUpper(c) else UpperChar(c) for c in text]

task Titled(text: Text, is_in_word: Bool = false) -> Text:
    match text:
        case []: return text
        case [c, *rest]: return [LowerChar(c) if is_in_word else UpperChar(c), *Titled(rest, IsLetter(c))]

task LeftStripped(text: Text, characters: Text = Blanks) -> Text:
    match text:
        case [c, *rest] if c in characters: return LeftStripped(rest, characters)
        case _: return text

task RightStripped(text: Text, characters: Text = Blanks) -> Text:
    return Reverse(LeftStripped(Reverse(text), characters))

task Stripped(text: Text, characters: Text = Blanks) -> Text:
    return RightStripped(LeftStripped(text, characters), characters)

def left_stripped(text, chars):
    return LeftStripped(text, Blanks if chars is None else chars)

def right_stripped(text, chars):
    return RightStripped(text, Blanks if chars is None else chars)

def stripped(text, chars):
    return Stripped(text, Blanks if chars is None else chars)

# The text after `start`, if it starts so.
task _After(text: Text, start: Text) -> Text | None:
    match start, text:
        case [], _: return text
        case [wanted, *others], [c, *rest] if c == wanted: return _After(rest, others)
        case _: return None

task WithoutPrefix(text: Text, prefix: Text) -> Text:
    rest = _After(text, prefix)
    return text if rest is None else rest

task WithoutSuffix(text: Text, suffix: Text) -> Text:
    return Reverse(WithoutPrefix(Reverse(text), Reverse(suffix)))

# Where `text[start:end]` begins, and that part. There is none if it would begin after its end.
task _Window(text: Text, start: Int | None, end: Int | None) -> (Nat, Text | None):
    size = Length(text)
    low = 0 if start is None else Clamped(start, size + 1) if start >= 0 else Clamped(start, size)
    high = size if end is None else Clamped(end, size)
    return low, Drop(Take(text, high), low) if low <= high else None

def starts_with(text, prefix, start=None, end=None):
    if start is not None or end is not None:
        _, part = _Window(text, start, end)
        return part is not None and starts_with(part, prefix)
    if isinstance(prefix, tuple):
        return any(starts_with(text, each) for each in prefix)
    return _After(text, prefix) is not None

def ends_with(text, suffix, start=None, end=None):
    if start is not None or end is not None:
        _, part = _Window(text, start, end)
        return part is not None and ends_with(part, suffix)
    if isinstance(suffix, tuple):
        return any(ends_with(text, each) for each in suffix)
    return starts_with(text[::-1], suffix[::-1])

# The text before the first `piece`, and the rest, which is empty if there is none.
task _Around(text: Text, piece: Text, backwards: Text = "") -> (Text, Text):
    if isEmpty(text) or _After(text, piece) is not None:
        return Reverse(backwards), text
    return _Around(leftShift(text), piece, [read(text), *backwards])

task _Past(text: Text, piece: Text) -> Text:
    return text if isEmpty(piece) else _Past(leftShift(text), leftShift(piece))

task Find(text: Text, piece: Text) -> Int:
    before, rest = _Around(text, piece)
    return -1 if isEmpty(rest) and not isEmpty(piece) else Length(before)

task FindLast(text: Text, piece: Text) -> Int:
    _, before = _Around(Reverse(text), Reverse(piece))
    return -1 if isEmpty(before) and not isEmpty(piece) else Length(_Past(before, piece))

def _found(text, piece, start, end, search):
    if start is None and end is None:
        return search(text, piece)
    low, part = _Window(text, start, end)
    found = -1 if part is None else search(part, piece)
    return found if found < 0 else low + found

def find(text, piece, start=None, end=None):
    return _found(text, piece, start, end, lambda a, b: Find(a, b))

def find_last(text, piece, start=None, end=None):
    return _found(text, piece, start, end, lambda a, b: FindLast(a, b))

task _Position(found: Int) -> Nat:
    match found:
        case Plus(n): return n
        case Minus(_): raise ValueError("substring not found")

task Index(text: Text, piece: Text) -> Nat:
    return _Position(Find(text, piece))

def index(text, piece, start=None, end=None):
    return _Position(find(text, piece, start, end))

def index_of_last(text, piece, start=None, end=None):
    return _Position(find_last(text, piece, start, end))

def count(text, piece, start=None, end=None):
    _, part = _Window(text, start, end)
    return 0 if part is None else Count(part, piece)

task PartitionAtLast(text: Text, separator: Text) -> (Text, Text, Text):
    after, found, before = Partition(Reverse(text), Reverse(separator))
    return Reverse(before), Reverse(found), Reverse(after)

task Partition(text: Text, separator: Text) -> (Text, Text, Text):
    match SplitAt(text, separator, 1):
        case [before, after]: return before, separator, after
        case _: return text, "", ""

# At most `times` times, unless that is below zero.
task SplitAt(text: Text, separator: Text, times: Int) -> List[Text]:
    if isEmpty(separator):
        raise ValueError("empty separator")
    before, rest = _Around(text, separator)
    if times == 0 or isEmpty(rest):
        return [text]
    # The first step is taken here, so that `verify` sees the text get shorter.
    return [before, *SplitAt(_Past(leftShift(rest), leftShift(separator)), separator, times - 1)]

task SplitAtBlanks(text: Text, times: Int) -> List[Text]:
    text = LeftStripped(text)
    if isEmpty(text) or times == 0:
        return [] if isEmpty(text) else [text]
    text, word = leftShift(text), [read(text)]
    while not isEmpty(text) and not IsBlank(read(text)):
        text, word = leftShift(text), [read(text), *word]
    return [Reverse(word), *SplitAtBlanks(text, times - 1)]

def split(text, sep=None, maxsplit=-1):
    return SplitAtBlanks(text, maxsplit) if sep is None else SplitAt(text, sep, maxsplit)

task Lines(text: Text) -> List[Text]:
    return [] if isEmpty(text) else Split(WithoutSuffix(text, "\n"), '\n')

def split_from_end(text, sep=None, maxsplit=-1):
    pieces = split(Reverse(text), None if sep is None else sep[::-1], maxsplit)
    return [Reverse(each) for each in Reverse(pieces)]

task LinesWithEnds(text: Text) -> List[Text]:
    line, end, rest = Partition(text, "\n")
    return [] if isEmpty(text) else [line + end, *LinesWithEnds(rest)]

def lines(text, keepends=None):
    return LinesWithEnds(text) if keepends else Lines(text)

task TabsExpanded(text: Text, tabsize: Int = 8) -> Text:
    backwards: Text = ""
    column: Int = 0
    for c in text:
        piece: Text = [c] if c != '\t' else " " * (tabsize - column % tabsize) if tabsize > 0 else ""
        backwards, column = piece + backwards, 0 if c == '\n' else column + Length(piece)
    return Reverse(backwards)

def translated(text, table):
    return Join([_replacement(table.get(ord(c), ord(c))) for c in text], "")

def _replacement(value):
    return "" if value is None else value + "" if isinstance(value, str) else Character(value) + ""

def translation(x, y=None, z=None):
    if y is None:
        return {ord(key) if isinstance(key, str) else key: value for key, value in x.items()}
    if len(x) != len(y):
        raise ValueError("the first two maketrans arguments must have equal length")
    table = {ord(old): ord(new) for old, new in zip(x, y)}
    return table if z is None else table | {ord(c): None for c in z}

task Count(text: Text, piece: Text) -> Nat:
    return Length(text) + 1 if isEmpty(piece) else Length(SplitAt(text, piece, -1)) - 1

task Replaced(text: Text, old: Text, new: Text, count: Int = -1) -> Text:
    if not isEmpty(old):
        return Join(SplitAt(text, old, count), new)
    if count == 0 or isEmpty(text):
        return text if count == 0 else new
    return new + [read(text), *Replaced(leftShift(text), old, new, count - 1)]

def joined(separator, pieces):
    return Join([*pieces], separator)

task LeftJustified(text: Text, width: Int, fill: Char = ' ') -> Text:
    return text + fill * (width - Length(text))

task RightJustified(text: Text, width: Int, fill: Char = ' ') -> Text:
    return fill * (width - Length(text)) + text

task Centered(text: Text, width: Int, fill: Char = ' ') -> Text:
    left = (width - Length(text) + width % 2) // 2
    return LeftJustified(fill * left + text, width, fill)

task ZeroFilled(text: Text, width: Int) -> Text:
    match text:
        case [sign, *rest] if sign in "+-": return [sign, *RightJustified(rest, width - 1, '0')]
        case _: return RightJustified(text, width, '0')

const _Figures = "0123456789abcdefghijklmnopqrstuvwxyz"

task InBase(n: Int, base: Nat, prefix: Text = "") -> Text:
    size = Abs(n)
    figures = [Nth(_Figures, size % base)]
    while size >= base:
        size //= base
        figures = [Nth(_Figures, size % base), *figures]
    return ("-" if n < 0 else "") + prefix + figures

task Binary(n: Int) -> Text:
    return InBase(n, 2, "0b")

task Octal(n: Int) -> Text:
    return InBase(n, 8, "0o")

task Hexadecimal(n: Int) -> Text:
    return InBase(n, 16, "0x")

# Whether a numeral has a minus, and its figures. A `_` that stands between none stays in them.
task _Figured(text: Text, prefix: Text) -> (Bool, Text):
    text = Lower(Stripped(text))
    is_negative = text[:1] == "-"
    figures = WithoutPrefix(text, "-" if is_negative else "+")
    if not isEmpty(prefix) and starts_with(figures, prefix):
        figures = WithoutPrefix(WithoutPrefix(figures, prefix), "_")
    return is_negative, _Ungrouped(figures)

task _Ungrouped(figures: Text) -> Text:
    groups = Split(figures, '_')
    return "_" if "" in groups else Join(groups, "")

task ParseInt(text: Text) -> Int:
    is_negative, figures = _Figured(text, "")
    digits: List[Digit] = []
    for c in figures:
        if c not in '0'..'9':
            raise ValueError(f"invalid literal for int() with base 10: {text!r}")
        digits = [ord(c) - ord('0'), *digits]
    return Signed(is_negative, digits)

task ParseInBase(text: Text, base: Int) -> Int:
    if base != 0 and not 2 <= base <= 36:
        raise ValueError("int() base must be >= 2 and <= 36, or 0")
    number = _ParsedLiteral(text) if base == 0 else _Parsed(text, base)
    if number is None:
        raise ValueError(f"invalid literal for int() with base {base}: {text!r}")
    return number

task _Parsed(text: Text, base: Int) -> Int | None:
    prefix = "0b" if base == 2 else "0o" if base == 8 else "0x" if base == 16 else ""
    is_negative, figures = _Figured(text, prefix)
    size: Int = 0
    for figure in figures:
        digit = Find(_Figures[:base], figure)
        if digit < 0:
            return None
        size = size * base + digit
    return -size if is_negative else size

# As in Python's source: a prefix gives the base, and without one only zero may start with a 0.
task _ParsedLiteral(text: Text) -> Int | None:
    _, figures = _Figured(text, "")
    start = figures[:2]
    base = 2 if start == "0b" else 8 if start == "0o" else 16 if start == "0x" else 10
    number = _Parsed(text, base)
    return None if base == 10 and figures[0] == '0' and number != 0 else number

task ParseRatio(text: Text) -> Ratio:
    numeral = Lower(Stripped(text))
    is_negative = numeral[:1] == "-"
    numeral = WithoutPrefix(numeral, "-" if is_negative else "+")
    if numeral in ["inf", "infinity", "nan"]:
        fail "a text that is read as a float has to spell a finite number"
    decimal, has_power, power = Partition(numeral, "e")
    whole, _, places = Partition(decimal, ".")
    places = _Ungrouped(places) if places else places
    figures = (_Ungrouped(whole) if whole else whole) + places
    is_small, size = _Figured(power if has_power else "0", "")
    if not (AreDigits(figures) and AreDigits(size)) or Stripped(power) != power:
        raise ValueError(f"could not convert string to float: {text!r}")
    if FromText(size) > 300:
        fail "a text that is read as a float has an exponent of at most 300"
    scale: Ratio = 10.0 ** (Signed(is_small, FromText(size)) - Length(places))
    return Signed(is_negative, FromText(figures)) * scale

task DigitValue(c: Char) -> Nat:
    if not IsDigit(c):
        raise ValueError(f"invalid literal for int() with base 10: {c!r}")
    return ord(c) - ord('0')

example Replaced("banana", "an", "-") == "b--a" and Replaced("ab", "", "-") == "-a-b-"
example SplitAtBlanks(" a  b c ", 1) == ["a", "b c "] and FindLast("banana", "an") == 3
example ParseInt(" -1_000 ") == -1000 and ParseInBase("0xFF", 16) == 255
example Binary(-5) == "-0b101" and Centered("ab", 5, '*') == "**ab*"
