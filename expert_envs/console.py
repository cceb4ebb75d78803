"""Text that can be printed on a console without Unicode, such as Windows' cp1252."""

import codecs
import sys

#: The `errors` of an encoding that writes our symbols in ASCII, and any other as an escape.
SPELL_OUT = "expert_envs.spell_out"

_ASCII = str.maketrans(
    dict(zip("▁▂▃▄▅▆▇█", "_.,-=+*#", strict=True))
    | {"✅": "PASS", "❌": "FAIL", "Δ": "Delta", "η": "eta", "∞": "inf", "√": "sqrt"}
    | {"±": "+/-", "×": "x", "−": "-", "–": "-", "′": "'", "≤": "<=", "≥": ">=", "…": "..."}
)


def printable(text: str) -> str:
    """`text`, with whatever standard output cannot encode spelt out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELL_OUT).decode(encoding)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    spelt = error.object[error.start : error.end].translate(_ASCII)
    return spelt.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error(SPELL_OUT, _spell_out)
