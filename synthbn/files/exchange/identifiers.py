"""Names that other tools accept, and that people can still read."""

import re
import unicodedata
from collections.abc import Collection, Sequence

_KEYWORDS = {"table", "default", "variable", "probability", "property", "network", "type", "discrete"}
_LEGAL = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_NUMBER = r"-?(?:\d+(?:\.\d+)?|inf)"
_INTERVAL = re.compile(rf"([(\[])\s*({_NUMBER})\s*,\s*({_NUMBER})\s*([)\]])", re.IGNORECASE)
_BRACKETS = {"(": ">", "[": ">=", ")": "<", "]": "<="}
_LETTERS = {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "ı": "i"}
_PLAIN = str.maketrans(_LETTERS | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("'’", "") | {"μ": "u"})
_WORDS = (
    (r"(?:<=|[≤⩽])\s*", " le"),
    (r"(?:>=|[≥⩾])\s*", " ge"),
    (r"<\s*", " lt"),
    (r">\s*", " gt"),
    (r"\b(lt|le|gt|ge)-(?=\d|[Ii]nf)", r"\1 minus"),
    (r"(?<=\d)\s*-\s*(?=-?\d)", " to "),
    (r"(?<![A-Za-z0-9])-(?=\d)", " minus"),
    (r"-(?=$|[/+])", " minus "),
    (r"(?<=\d)\.(?=\d)", "p"),
    (r"\b([mnpuk]?(?:g|mol|U)|IU|m[lL])/", r"\1 per "),
    (r"/", " or "),
    (r"\+", " plus "),
    (r"%", " pct "),
    (r"&", " and "),
    (r"=", " eq "),
)


def identifiers(labels: Sequence[str], kind: str, keywords: Collection[str] = ()) -> list[str]:
    """An identifier for each label, unique even ignoring case. `kind` leads one that cannot begin by itself.

    A label that is already an identifier keeps it, unless it is a keyword of BIF or one of `keywords`.
    """
    wanted = [_spelt(label, kind, place) for place, label in enumerate(labels, 1)]
    wanted = [f"{kind}_{name}" if name.lower() in keywords else name for name in wanted]
    reserved, taken = {name.lower() for name in wanted}, set()
    names = list(wanted)
    for place in sorted(range(len(labels)), key=lambda place: wanted[place] != labels[place]):
        copy = 1
        while names[place].lower() in taken or (copy > 1 and names[place].lower() in reserved):
            copy += 1
            names[place] = f"{wanted[place]}_{copy}"
        taken.add(names[place].lower())
    return names


def _spelt(label: str, kind: str, place: int) -> str:
    name = label if _LEGAL.fullmatch(label) else _in_words(label) or str(place)
    # pgmpy reads these words as keywords inside a name too, if what follows could begin a number.
    name = re.sub(r"(table|default)(?=[\deE])", r"\1_", name)
    return name if name[0].isalpha() and name.lower() not in _KEYWORDS else f"{kind}_{name}"


def _in_words(label: str) -> str:
    text = "".join(char for char in unicodedata.normalize("NFKD", label) if not unicodedata.combining(char))
    text = text.translate(_PLAIN).strip()
    text = _INTERVAL.sub(lambda match: f"{_BRACKETS[match[1]]}{match[2]} {_BRACKETS[match[4]]}{match[3]}", text)
    for pattern, words in _WORDS:
        text = re.sub(pattern, words, text)
    return "_".join(re.findall(r"[A-Za-z0-9]+", text))
