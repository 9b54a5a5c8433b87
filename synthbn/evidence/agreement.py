"""Double extraction: which of two reviewers' findings are the same, and where they differ."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import astuple, dataclass
from decimal import Decimal
from itertools import product
from math import log as ln

from synthbn.evidence.spelling import Spellings
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Log, nearest
from synthbn.model.text import fold

_YEAR = re.compile(r"\b((?:19|20)\d\d[a-z]?)\W*$")
_MOST_NAMES = 200
_NAMES = ("comparison", "year", "n", "events", "cohort", "significant", "p", "direction", "measure")
ANALYSIS = ("outcome", "subgroup", "model")
"""Findings that differ in one of these are different findings."""
COLUMNS = (*_NAMES, *ANALYSIS, "estimate", "lower", "upper", "se", "counts", "means", "adjusted", "adjusted_for")


@dataclass(frozen=True)
class Check:
    """One item that at least one reviewer gave. With a reversed reference, `lower` answers to the other's `upper`."""

    column: str
    other_column: str
    agrees: bool


@dataclass(frozen=True)
class Pair:
    first: Finding
    second: Finding
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Agreement:
    pairs: tuple[Pair, ...]
    only_first: tuple[Finding, ...]
    only_second: tuple[Finding, ...]
    relabelled: tuple[Pair, ...] = ()
    """Unmatched findings with one result, which the reviewers gave to different outcomes, subgroups or models."""

    def tally(self, column: str = "") -> tuple[int, int]:
        """How many items agree, and how many were compared: in one column, or in all."""
        checks = [check.agrees for pair in self.pairs for check in pair.checks if column in ("", check.column)]
        return sum(checks), len(checks)

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa (Educ Psychol Meas 1960;20:37) for the verdict: significant, not, or no vote."""
        first, second = Counter(p.first.verdict for p in self.pairs), Counter(p.second.verdict for p in self.pairs)
        n, same = len(self.pairs), sum(p.first.verdict == p.second.verdict for p in self.pairs)
        chance = sum(count * second[verdict] for verdict, count in first.items())
        return (n * same - chance) / (n * n - chance) if chance < n * n else None


@dataclass(frozen=True, eq=False)
class _Entry:
    """A finding with its contrast. Its log ratio divided by `size` is on the contrast's own scale."""

    finding: Finding
    contrast: Hashable
    size: float


def match(first: Sequence[Finding], second: Sequence[Finding]) -> Agreement:
    studies = _study_keys(first, second)
    groups: dict[Hashable, tuple[list[Finding], list[Finding]]] = defaultdict(lambda: ([], []))
    for side, findings in enumerate((first, second)):
        for f in findings:
            groups[studies[side][f.study], name_key(f.variable)][side].append(f)
    pairs: list[Pair] = []
    relabelled: list[Pair] = []
    alone: tuple[list[Finding], list[Finding]] = ([], [])
    for ours, theirs in groups.values():
        spellings = Spellings([f.contrast for f in (*ours, *theirs)], None)
        left, right = ([_entry(f, spellings) for f in findings] for findings in (ours, theirs))
        pairs += _pair_off(left, right)
        relabelled += _relabelled(left, right)
        alone[0].extend(entry.finding for entry in left)
        alone[1].extend(entry.finding for entry in right)
    return Agreement(tuple(pairs), tuple(alone[0]), tuple(alone[1]), tuple(relabelled))


def _letters(text: str) -> str:
    """Without accents, spaces and punctuation. The signs of `ER+`, `ER-` and `<3` mean something."""
    return re.sub(r"[^\w+<>=-]|_|-(?=\w)", "", unicodedata.normalize("NFKD", fold(text)))


def name_key(name: str) -> str:
    """A variable's name, whether singular or plural, British or American."""
    return re.sub(r"(?<=\w{3})s$", "", re.sub(r"[ao](?=e)|(?<=\w\wo)u(?=r)", "", _letters(name)))


def _study_keys(*sheets: Sequence[Finding]) -> list[dict[str, tuple[str, str]]]:
    """`Smith et al. (2010)` is `Smith` with the year 2010. The year counts only where it tells reports apart."""
    keys: list[dict[str, tuple[str, str]]] = []
    typed: dict[str, set[str]] = defaultdict(set)
    for findings in sheets:
        keys.append({})
        for f in sorted(findings, key=lambda f: bool(f.year)):
            name = re.sub(r"\bet\.? al\b", "", fold(f.study))
            stem, year = _letters(_YEAR.sub("", name)), _YEAR.search(name)
            keys[-1][f.study] = stem, year[1] if year else str(f.year or "")
            typed[stem].update(year.groups() if year else ())
    dated = {stem for stem, years in typed.items() if len(years) > 1}
    dated |= {stem for own in keys for stem, count in Counter(stem for stem, _ in own.values()).items() if count > 1}
    return [{study: (stem, year if stem in dated else "") for study, (stem, year) in own.items()} for own in keys]


def _entry(finding: Finding, spellings: Spellings) -> _Entry:
    if reading := spellings.read(finding.contrast):
        return _Entry(finding, ("read", reading.key), reading.size)
    return _Entry(finding, _letters(finding.comparison), 1.0)


def _pair_off(left: list[_Entry], right: list[_Entry]) -> Iterator[Pair]:
    """Take the pairs out of one study's rows for one variable, the most alike first."""
    possible = [(a, b, _pair(a, b)) for a, b in product(left, right) if a.contrast == b.contrast and _may_pair(a, b)]
    for a, b, pair in sorted(possible, key=lambda trio: sum(not check.agrees for check in trio[2].checks)):
        if a in left and b in right:
            left.remove(a)
            right.remove(b)
            yield pair
    for a in list(left):  # an analysis's one finding, whose comparison is in dispute
        others = [b for b in right if _may_pair(a, b)]
        if len(others) == 1 and sum(_may_pair(entry, others[0]) for entry in left) == 1:
            left.remove(a)
            right.remove(others[0])
            yield _pair(a, others[0])


def _analysis(f: Finding) -> dict[str, str | None]:
    """`Model 2` is `2`."""
    labels = outcome_key(f.outcome), _letters(f.subgroup), _letters(f.model).removeprefix("model")
    return {column: label or None for column, label in zip(ANALYSIS, labels, strict=True)}


def _may_pair(a: _Entry, b: _Entry) -> bool:
    """A blank outcome or model may be any. A blank subgroup is the whole cohort."""
    ours, theirs = _analysis(a.finding), _analysis(b.finding)
    is_open = {column: column != "subgroup" and not (ours[column] and theirs[column]) for column in ANALYSIS}
    return all(ours[column] == theirs[column] or is_open[column] for column in ANALYSIS)


def _relabelled(left: Sequence[_Entry], right: Sequence[_Entry]) -> Iterator[Pair]:
    free = list(right)
    for a in left:
        for b in free:
            pair = _pair(a, b)
            differing = {check.column for check in pair.checks if not check.agrees}
            if differing & set(ANALYSIS) and not differing & {
                "comparison",
                "estimate",
                "counts",
                "means",
                "significant",
            }:
                free.remove(b)
                yield pair
                break


def _pair(a: _Entry, b: _Entry) -> Pair:
    power = a.size / b.size if a.contrast == b.contrast else 1.0
    ours, theirs = _items(a, 1.0), _items(b, power)
    checks = []
    for column in COLUMNS:
        other = {"lower": "upper", "upper": "lower"}.get(column, column) if power < 0 else column
        x, y = ours[column], theirs[other]
        if x is not None or y is not None:
            is_ratio = column in ("estimate", "lower", "upper") and power != 1
            agrees = _same_ratio(x, y, power) if is_ratio and isinstance(x, float) and isinstance(y, float) else x == y
            checks.append(Check(column, other, agrees))
    return Pair(a.finding, b.finding, tuple(checks))


def _items(entry: _Entry, power: float) -> dict[str, object]:
    f = entry.finding
    counts = astuple(f.counts) if f.counts else None
    in_name = _YEAR.search(fold(f.study))
    return {column: getattr(f, column) for column in COLUMNS} | {
        **_analysis(f),
        "comparison": entry.contrast or None,
        "year": f.year or (int(in_name[1][:4]) if in_name else None),
        "cohort": _letters(f.cohort) or None,
        "significant": f.verdict,
        "direction": f.direction or None,
        "measure": f.measure or None,
        "se": f.se and round(f.se * abs(power), 12),
        "counts": counts[2:] + counts[:2] if counts and power < 0 else counts,
        "means": astuple(f.means) if f.means else None,
        "adjusted_for": frozenset(map(name_key, f.adjusted_for)) or None,
    }


def _same_ratio(x: float, y: float, power: float) -> bool:
    """Whether x is y to this power, but for rounding. 0.5 is taken for 0.50, so that doubt shows as a difference."""
    (low, high), (start, end) = _log_span(x, 1.0), _log_span(y, power)
    return low <= end and start <= high


def _log_span(ratio: float, power: float) -> list[float]:
    half = 10.0 ** min(-2, int(Decimal(repr(ratio)).as_tuple().exponent)) / 2
    return sorted(power * ln(end) for end in (ratio - half, ratio + half))


def warn_of_similar_names(agreement: Agreement, ours: Sequence[Finding], theirs: Sequence[Finding], log: Log) -> None:
    """Names that are only alike are never matched unasked: hypertension is nearly hypotension."""
    for field in ("study", "variable"):
        matched = {getattr(f, field) for pair in agreement.pairs for f in (pair.first, pair.second)}
        first, second = ({getattr(f, field) for f in findings} - matched for findings in (ours, theirs))
        others = sorted(second - first)[:_MOST_NAMES]
        for name in sorted(first - second)[:_MOST_NAMES]:
            if twin := nearest(name, others, cutoff=0.8):
                message = f'The {field} "{name}" is only in the first sheet, and "{twin}" only in the second.'
                log.warn("similar-names", message, fix="if they are one, spell them alike and compare again.")
