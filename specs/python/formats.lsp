# Values as text: `str`, `repr`, and the steps that a format such as `>8.2f` is compiled to.
import arithmetic, infinity, int, iterators, list, numbers, numeral, objects, ratio, sequence, strings

def text_of(value=""):
    if isinstance(value, Object):
        return objects.text_of(value)
    return value + "" if isinstance(value, str) else repr(value)

def representation(value):
    if value is None:
        return "None"
    if isinstance(value, Object):
        return objects.representation(value)
    if isinstance(value, Extended):
        return _infinity(value) if is_infinite(value) else repr(Finished(value))
    if isinstance(value, bool):
        return "True" if value else "False"
    if isinstance(value, float):
        return Shortest(value)
    if isinstance(value, int):
        return IntToText(value)
    if isinstance(value, str):
        return Quoted(value)
    if isinstance(value, list):
        return "[" + _listed(value) + "]"
    if isinstance(value, tuple):
        return "(" + _items(value) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, set):
        return "{" + _listed(value) + "}" if value else "set()"
    if isinstance(value, frozenset):
        return "frozenset({" + _listed(value) + "})" if value else "frozenset()"
    if isinstance(value, deque):
        return "deque([" + _listed(value) + "])"
    if isinstance(value, Counter):
        return "Counter(" + (_mapping(value.most_common()) if value else "") + ")"
    if isinstance(value, OrderedDict):
        return "OrderedDict(" + (repr(value.items()) if value else "") + ")"
    if isinstance(value, defaultdict):
        return "defaultdict(<class '" + factory_name(value) + "'>, " + _mapping(value.items()) + ")"
    if isinstance(value, dict):
        return _mapping(value.items())
    if isinstance(value, View):
        return view_name(value) + "([" + _listed(value) + "])"
    unsupported("an iterator, a function, a record or a range that is kept cannot be made into text")

def _listed(values):
    return ", ".join([repr(each) for each in values])

def _items(values):
    if not values:
        return ""
    return repr(values[0]) + ", " + _items(values[1:]) if values[1:] else repr(values[0])

def _mapping(pairs):
    return "{" + ", ".join([repr(key) + ": " + repr(value) for key, value in pairs]) + "}"

def of_range(start, stop, step=1):
    if step == 0:
        raise ValueError("range() arg 3 must not be zero")
    return f"range({start:d}, {stop:d}" + (")" if step == 1 else f", {step:d})")

def _infinity(value):
    return "inf" if value > 0 else "-inf"

task Quoted(text: Text) -> Text:
    mark = '"' if "'" in text and '"' not in text else "'"
    escaped = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")
    return mark + escaped.replace(mark, "\\" + mark) + mark

# A float keeps any 15 digits, so CPython prints just those. Beyond that it prints its own rounding.
task Shortest(r: Ratio) -> Text:
    match r:
        case Over(numerator, denominator): r = Fraction(numerator, denominator)
        case _: pass
    match r:
        case Scaled(digits, places):
            written = ToText(Abs(digits))
            figures, exponent = RightStripped(written, "0"), Length(written) - 1 - places
            if Length(figures) <= 15 and -308 < exponent < 308:
                return _Sign(r) + _Either(figures, exponent, 16, ".0")
        case _: pass
    fail "a number with more than 15 digits does not print as a float does: round it, or give it a format"

task _Sign(r: Ratio) -> Text:
    return "-" if r < 0 else ""

# `exponent` is the place of the first figure. A whole number gets the `ending`.
task _Either(figures: Text, exponent: Int, limit: Int, ending: Text) -> Text:
    if not -4 <= exponent < limit and not isEmpty(figures):
        return _Exponential(figures, exponent)
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    return _Pointed(LeftJustified(figures, exponent + 1, '0'), Abs(exponent) + 1, ending)

task _Exponential(figures: Text, exponent: Int) -> Text:
    return _Pointed(figures, 1) + ("e-" if exponent < 0 else "e+") + ZeroFilled(ToText(Abs(exponent)), 2)

task _Pointed(figures: Text, before: Nat, ending: Text = "") -> Text:
    after = Drop(figures, before)
    return figures + ending if isEmpty(after) else Take(figures, before) + "." + after

# The figures of `r` down to this place. Near a tie, CPython's last one depends on the binary float.
task _Figures(r: Ratio, places: Int) -> Text:
    scale = RatioPower(10, places)
    scaled = abs(r) * scale
    is_near_a_tie = abs(scaled - Floor(scaled) - 0.5) * 10**15 <= scaled
    return IntToText(Nearest(AsFloat(abs(r)) * scale if is_near_a_tie else scaled))

# This many figures, and the place of the first.
task _Significant(r: Ratio, count: Int) -> (Text, Int):
    if r == 0:
        return "0" * count, 0
    # The float may lie just below a power of ten.
    r = AsFloat(abs(r)) if count > 15 else r
    exponent: Int = Length(ToText(Abs(Numerator(r)))) - Length(ToText(Denominator(r)))
    exponent -= abs(r) < RatioPower(10, exponent)
    figures = _Figures(r, count - 1 - exponent)
    # Rounding may have carried into one more place.
    return Take(figures, Abs(count)), exponent + Length(figures) - count

def fixed(value, places):
    if isinstance(value, Extended):
        return _infinity(value) if is_infinite(value) else fixed(Finished(value), places)
    figures = RightJustified(_Figures(value, ToNat(places)), places + 1, '0')
    return _Sign(value) + _Pointed(figures, Length(figures) - places)

def scientific(value, places):
    if isinstance(value, Extended):
        return _infinity(value) if is_infinite(value) else scientific(Finished(value), places)
    figures, exponent = _Significant(value, ToNat(places) + 1)
    return _Sign(value) + _Exponential(figures, exponent)

def general(value, precision, ending=""):
    if isinstance(value, Extended):
        return _infinity(value) if is_infinite(value) else general(Finished(value), precision, ending)
    count = max(ToNat(precision), 1)
    figures, exponent = _Significant(value, count)
    limit = count - 1 if ending else count
    if value == 0:
        return "0e+00" if limit == 0 else "0" + ending
    return _Sign(value) + _Either(RightStripped(figures, "0"), exponent, limit, ending)

# For a format that names no kind, such as `>8` or `.3`.
def plain(value, precision=None):
    if value is None:
        raise TypeError("unsupported format string passed to NoneType.__format__")
    if isinstance(value, Enum) and isinstance(value, int):
        return plain(value.value, precision)
    if isinstance(value, str | Enum):
        return str(value) if precision is None else Take(str(value), ToNat(precision))
    if not isinstance(value, int | float):
        unsupported("only a number or a text can be given a format")
    if precision is None:
        return repr(value + 0)
    if isinstance(value, int):
        raise ValueError("Precision not allowed in integer format specifier")
    return general(value, precision, ".0")

def character(value):
    return OnlyCharacter(value) if isinstance(value, str) else Character(value)

# `"%s" % value` takes a tuple for its arguments.
def only_argument(value):
    return arguments(value, 1)[0] if isinstance(value, tuple) else value

def arguments(values, count):
    if not isinstance(values, tuple) or len(values) < count:
        raise TypeError("not enough arguments for format string")
    if len(values) > count:
        raise TypeError("not all arguments converted during string formatting")
    return values

task WithSign(text: Text, sign: Char) -> Text:
    return text if read(text) == '-' else [sign, *text]

# The sign and a prefix such as `0x`, and what follows them.
task _Lead(text: Text) -> (Text, Text):
    match text:
        case ['+' | '-' | ' ', *rest]:
            prefix, rest = _Lead(rest)
            return [read(text), *prefix], rest
        case ['0', 'b' | 'o' | 'x' | 'X', *rest]: return Take(text, 2), rest
        case _: return "", text

# Zeros go in front until it is as wide as `width`.
task Grouped(text: Text, separator: Char, size: Nat, width: Int) -> Text:
    lead, text = _Lead(text)
    made = LeftStripped(text, "0123456789") if size == 3 else ""
    figures, count = Drop(Reverse(text), Length(made)), 0
    while figures or (count and Length(lead) + Length(made) < width):
        made = [separator, *made] if count and count % size == 0 else made
        figures, made, count = Drop(figures, 1), [read(figures) if figures else '0', *made], count + 1
    return lead + made

task Aligned(text: Text, width: Int, fill: Char, side: Char) -> Text:
    match side:
        case '<': return LeftJustified(text, width, fill)
        case '>': return RightJustified(text, width, fill)
        case '^': return LeftJustified(fill * ((width - Length(text)) // 2) + text, width, fill)
        case _:
            lead, rest = _Lead(text)
            return lead + RightJustified(rest, width - Length(lead), fill)

# Unless it is told, a format puts a text on the left.
def padded(value, precision, width, fill, side_of_a_number):
    side = '<' if isinstance(value, str | Enum) and not isinstance(value, int) else side_of_a_number
    return Aligned(plain(value, precision), width, fill, side)

example Grouped("-1234.5", ',', 3, 10) == "-001,234.5"

def wrong_format(value, code):
    raise ValueError(f"Unknown format code '{code}' for object of type '{type(value).__name__}'")
