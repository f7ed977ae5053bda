"""The words that stand for symbols, and strings of digits or characters as words."""

import sys
from collections.abc import Iterable, Mapping

from lspdsl.core.symbols import CHAR, DIGIT, FALSE, TRUE, Symbol

# These are met first, so their words differ only in the lowest byte. The other three are 255.
_FIRST_WORDS = {symbol: -1 - n for n, symbol in enumerate([FALSE, TRUE, *DIGIT, *CHAR])}
_LOWEST_BYTES = slice(0 if sys.byteorder == "little" else 3, None, 4)
_UNKNOWN = 255


class SymbolWords(dict[Symbol, int]):
    """Each symbol gets a word when it is first met. The machine only tells words apart."""

    def __init__(self, words: Mapping[Symbol, int] = _FIRST_WORDS) -> None:
        super().__init__(words)
        self.symbols = {word: symbol for symbol, word in words.items()}

    def __missing__(self, symbol: Symbol) -> int:
        self[symbol] = word = -1 - len(self)
        self.symbols[word] = symbol
        return word

    def copy(self) -> "SymbolWords":
        return SymbolWords(self)


def _translation(given: bytes, wanted: bytes) -> bytes:
    table = dict(zip(given, wanted, strict=True))
    return bytes(table.get(byte, _UNKNOWN) for byte in range(256))


class Alphabet:
    """Between a byte for each symbol and its word.

    `bytes.translate` is as fast as NumPy on a million symbols, and far faster on a few.
    """

    def __init__(self, symbols: Iterable[Symbol], codes: bytes) -> None:
        lowest = bytes(_FIRST_WORDS[symbol] % 256 for symbol in symbols)
        self._to_words = _translation(codes, lowest)
        self._to_codes = _translation(b"\0" + lowest, b" " + codes)

    def words(self, codes: bytes | bytearray) -> memoryview:
        """Raises `ValueError` for a code that is not of this alphabet."""
        words = bytearray(b"\xff") * (4 * len(codes))
        words[_LOWEST_BYTES] = lowest = codes.translate(self._to_words)
        if _UNKNOWN in lowest:
            raise ValueError("a symbol is not of its type")
        return memoryview(words).cast("i")

    def codes(self, words: memoryview, gaps: int = 0) -> bytes:
        """The same backwards. Exactly `gaps` of the words must be 0, and those give blanks."""
        raw = words.tobytes()
        lowest = raw[_LOWEST_BYTES]
        codes = lowest.translate(self._to_codes)
        if (
            _UNKNOWN in codes
            or lowest.count(0) != gaps
            or raw.count(255) != 3 * (len(codes) - gaps)
        ):
            raise ValueError("a word is not of its type")
        return codes


DIGITS = Alphabet(DIGIT, bytes(range(10)))
NUMERALS = Alphabet(DIGIT, b"0123456789")
CHARACTERS = Alphabet(CHAR, "".join(map(str, CHAR)).encode())
