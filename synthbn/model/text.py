"""When two spellings are the same name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_SIGNS = str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "’": "'", "·": ".", "\u200b": "", "\ufeff": ""})
_DASHES = re.compile("[‐‑‒–—−]")


@lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """The text without differences of letter case, spacing or typography."""
    if not text.isascii():
        text = _DASHES.sub("-", unicodedata.normalize("NFKC", text).translate(_SIGNS))
    return " ".join(text.casefold().split())


def listed(names: str | Iterable[object]) -> tuple[str, ...]:
    """One name or several, as an option that may be repeated takes them."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def percentage(risk: float, figures: int = 3) -> str:
    """Keeps the figures of a small risk, which one decimal would lose."""
    return f"{100 * risk:.{figures}g}%"


def from_percent(percent: float) -> float:
    return float(f"{percent / 100:.12g}")  # so that 5.6% is saved as 0.056, with no tail of nines


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
