"""Tells this compiler from any other, which may lower the same specs to other networks."""

from lspdsl.core.files import fingerprint
from lspdsl.core.installation import code_fingerprint, fingerprint_of
from lspdsl.language.modules import LIBRARY, PRELUDE


def compiler_fingerprint() -> str:
    """Of the code and the standard library. A version number would miss edits between releases."""
    # Each build reads the library's modules again, and so does this.
    library = fingerprint_of([*LIBRARY.glob("[!.]*.lsp"), *LIBRARY.glob("python/*.lsp")])
    return fingerprint("\n".join([code_fingerprint(), PRELUDE, library]))
