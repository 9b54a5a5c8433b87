"""Reads a comparison of quantile groups: `Q4 vs Q1`, `highest vs lowest tertile`, `above vs below median`."""

import re

from synthbn.model.comparison import QUANTILES, Comparison
from synthbn.model.text import fold

GROUPS = {name: groups for groups, name in QUANTILES.items()} | {"tercile": 3, "median": 2}
_GROUP = re.compile(rf"\b({'|'.join(GROUPS)})s?(?![a-z])")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_TOP = ("highest", "top", "upper", "uppermost", "high", "higher", "last", "above", "at or above", "over", ">", ">=")
_BOTTOM = ("lowest", "bottom", "lower", "low", "below", "at or below", "under", "<", "<=")
_REST = ("rest", "other", "others", "all other", "all others", "remaining")
_NUMBERED = re.compile(r"[qtd]? ?(\d{1,2})(?:st|nd|rd|th)?(?: ?(?:-|to) ?[qtd]? ?(\d{1,2})(?:st|nd|rd|th)?)?")
_SEVERAL = re.compile(r"(\w+) (2|3|4|two|three|four)")
_ASIDE = re.compile(r"\(.*?\)|\bthe\b|\bof .*|\bsplit\b")


def highest_q(comparison: Comparison) -> int:
    """The 3 of `Q3 vs Q1`. It is 0 for any comparison that is not typed so."""
    sides = fold(comparison.exposed), fold(comparison.reference)
    is_numbered = all(re.match(r"q ?\d", side) for side in sides)
    return max(map(int, re.findall(r"\d{1,2}", _ASIDE.sub("", " ".join(sides))))) if is_numbered else 0


def quantile_contrast(exposed: str, reference: str, top_q: int = 0) -> Comparison | None:
    """`T3 vs T1` is left as levels unless it says tertile, since T is also a tumour's stage.

    `top_q` is the highest Q in the study's rows on the variable.
    """
    both = fold(exposed), fold(reference)
    named = {GROUPS[name] for side in both for name in _GROUP.findall(side)}
    sides = [" ".join(_GROUP.sub("", _ASIDE.sub("", side)).split()).strip(" ,") for side in both]
    if not named and (own_q := highest_q(Comparison("levels", exposed, reference))):
        # Q3 may be the top of three groups, or the third of four or five.
        named = {max(own_q, top_q)} & {4, 5, 10}
    if len(named) != 1:
        return None
    groups = named.pop()
    first, second = (_members(side, groups) for side in sides)
    everyone = set(range(1, groups + 1))
    second = everyone - first if sides[1] in _REST else second
    if not first or not second or first & second or not first | second <= everyone:
        return None
    exposed_groups, reference_groups = tuple(sorted(first)), tuple(sorted(second))
    return Comparison(
        "quantiles", exposed, reference, groups=groups, exposed_groups=exposed_groups, reference_groups=reference_groups
    )


def _members(side: str, groups: int) -> set[int]:
    count = 1
    if (several := _SEVERAL.fullmatch(side)) and several[1] in _TOP + _BOTTOM:
        side, count = several[1], {"two": 2, "three": 3, "four": 4}.get(several[2]) or int(several[2])
    if side in _TOP:
        return set(range(groups - count + 1, groups + 1))
    if side in _BOTTOM:
        return set(range(1, count + 1))
    if side in ("middle", "mid") and groups % 2:
        return {groups // 2 + 1}
    members: set[int] = set()
    for part in re.split(r" ?(?:[+/,&]|\band\b) ?", side):
        if part in _ORDINALS:
            members.add(_ORDINALS.index(part) + 1)
        elif numbered := _NUMBERED.fullmatch(part):
            members.update(range(int(numbered[1]), int(numbered[2] or numbered[1]) + 1))
        else:
            return set()
    return members
