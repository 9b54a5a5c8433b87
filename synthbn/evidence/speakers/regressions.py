"""Which rows come from one regression, and which of two regressions is the more adjusted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from synthbn.model.finding import Finding
from synthbn.model.text import fold

_TIERS = (
    (-2, re.compile(r"\b(crude|unadjusted|univaria\w+)\b")),
    (
        -1,
        re.compile(r"\b(minimal(ly)?|basic|base|partial(ly)?)\b|\b(age|sex)[- ]adjusted|adjusted for age( and sex)?$"),
    ),
    (2, re.compile(r"\b(full|fully|maximal|maximally|most)\b")),
    (1, re.compile(r"\b(final|further|additionally)\b")),
)
_PLUS = re.compile(r" \+ ?| plus ")


@dataclass(frozen=True)
class Regression:
    """`terms` are the variables of its rows, and what they are adjusted for. `has_list` is whether any row says."""

    label: str
    terms: frozenset[str]
    has_list: bool

    @property
    def tier(self) -> int:
        return next((tier for tier, wording in _TIERS if wording.search(self.label)), 0)

    @property
    def number(self) -> int:
        digits = re.search(r"\d+", self.label)
        return int(digits[0]) if digits else 0


Adjustment = tuple[str, frozenset[str]]


def adjustment_of(finding: Finding) -> Adjustment:
    """What a row says of its own regression."""
    return fold(finding.model), _listed(finding)


def regressions_of(rows: Sequence[Finding]) -> dict[Adjustment, Regression]:
    """The regressions of rows that are on the same patients and outcome."""
    by_lists = _has_unnamed_models([f for f in rows if not f.model])
    keys = [(fold(f.model), _listed(f) if by_lists and not f.model else None) for f in rows]
    terms: dict[tuple[str, frozenset[str] | None], set[str]] = defaultdict(set)
    for key, f in zip(keys, rows, strict=True):
        terms[key] |= {fold(f.variable), *_listed(f)}
    with_list = {key for key, f in zip(keys, rows, strict=True) if f.adjusted_for}
    named = {_short_name(key[0]): key for key in terms if key[0]}
    for key in sorted(terms, key=lambda key: _short_name(key[0])):  # "Model 1 + stage" has the terms of Model 1
        for name in [name for name in terms[key] if named.get(_short_name(name), key) != key]:
            terms[key] = terms[key] - {name} | terms[named[_short_name(name)]]
    regressions = {key: Regression(key[0], frozenset(names), key in with_list) for key, names in terms.items()}
    return {adjustment_of(f): regressions[key] for key, f in zip(keys, rows, strict=True)}


def _short_name(label: str) -> str:
    """The `1` of `Model 1 (age and sex)`, or of `all variables in model 1`."""
    numbered = re.search(r"\bmodel ?(\d+|[a-z]|[ivx]+)\b", label)
    return numbered[1] if numbered else label


def _listed(finding: Finding) -> frozenset[str]:
    return frozenset(name for entry in finding.adjusted_for for name in _PLUS.split(fold(entry)))


def _has_unnamed_models(rows: Sequence[Finding]) -> bool:
    """Whether a variable is adjusted in two ways. A list typed on just one of its levels holds for the others."""
    lists: dict[tuple[str, str | None], set[frozenset[str]]] = defaultdict(set)
    for f in rows:
        lists[f.variable, fold(f.comparison)].add(_listed(f))
        if f.adjusted_for:
            lists[f.variable, None].add(_listed(f))
    return any(len(typed) > 1 for typed in lists.values())


def most_adjusted(regressions: Sequence[Regression]) -> tuple[list[Regression], bool]:
    """Those that no other outdoes, the likeliest first, and whether they are known to be equals."""
    unbeaten = [one for one in regressions if not any((_lead(other, one) or 0) > 0 for other in regressions)]
    best = sorted(unbeaten or regressions, key=lambda one: (-one.tier, -one.number, -len(one.terms), one.label))
    return best, all(_lead(one, other) == 0 for one, other in combinations(best, 2))


def _lead(one: Regression, other: Regression) -> int | None:
    """Above 0 if `one` is the more adjusted, 0 for equals, and None where it cannot be told."""
    more_terms, higher_tier = len(one.terms) - len(other.terms), one.tier - other.tier
    if one.has_list and other.has_list:
        return more_terms or higher_tier
    if higher_tier:
        return higher_tier
    if not one.has_list and not other.has_list:
        return None if one.terms == other.terms else more_terms
    # A blank list may only be untyped. It is believed if that model has other rows, or the numbering agrees.
    has_other_rows = min(len(one.terms), len(other.terms)) > 1
    return more_terms if has_other_rows or more_terms * (one.number - other.number) > 0 else None
