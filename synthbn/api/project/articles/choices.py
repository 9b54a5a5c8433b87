"""What to offer where an article leaves a blank, or names a factor in its own way. Nothing here is applied."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from synthbn.api.project.articles.drafts import Draft, Row, Table
from synthbn.api.project.studies.reading import read_studies
from synthbn.model.problems import Log, nearest
from synthbn.model.text import fold
from synthbn.model.wording import parse_comparison

_MOST_CHOICES = 5
_SIZE = re.compile(r"\b[nN] ?= ?(\d{1,3}(?:,\d{3})+|\d+)")
_PAIRS = {">": "≤", "≥": "<", "male": "female", "men": "women", "yes": "no", "positive": "negative", "high": "low"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
_SLASHED = re.compile(r"([^\s/(),:]+) ?/ ?([^\s/(),:]+)")
_TWO_LEVELS = re.compile(r"(.+?) vs\.? (.+)|([^\d/]+)/([^\d/]+)")


@dataclass(frozen=True)
class Vocabulary:
    """The review's own words, with the commonest first."""

    factors: dict[str, str]
    """By each of its spellings, folded."""
    outcomes: list[str]
    studies: list[str]
    comparisons: dict[str, list[str]]
    """By factor, folded."""

    @property
    def names(self) -> list[str]:
        return sorted(set(self.factors.values()), key=fold)

    def knows(self, name: str) -> bool:
        return fold(name) in self.factors


def vocabulary(model: Path, _log: Log) -> Vocabulary:
    reading = read_studies(model, Log())
    findings = [row.finding for row in reading.rows]
    factors = {fold(finding.variable): finding.variable for finding in reversed(findings)}
    for name, variable in reading.spec.variables.items() if reading.spec else ():
        factors |= dict.fromkeys(map(fold, (name, *variable.aliases)), name)
    comparisons: dict[str, list[str]] = {}
    for finding in findings:
        if finding.contrast.kind not in ("text", "blank", "rising"):
            comparisons.setdefault(fold(factors[fold(finding.variable)]), []).append(finding.comparison)
    return Vocabulary(
        factors=factors,
        outcomes=_commonest(finding.outcome for finding in findings),
        studies=_commonest(finding.study for finding in findings),
        comparisons={name: _commonest(texts) for name, texts in comparisons.items()},
    )


def likely_factors(table: Table, drafts: list[Draft], review: Vocabulary) -> dict[str, str]:
    """For each name that the review lacks: what the reviewer made of it before, or else a factor with a like name."""
    renamed = (row for draft in drafts for row in draft.rows if row.variable and row.variable != row.printed_name)
    before = {fold(row.printed_name): row.variable for row in renamed}
    unknown = {row.variable for row in table.waiting if row.variable == row.printed_name}
    likely = {name: before.get(fold(name)) or _like(name, review) for name in unknown if not review.knows(name)}
    return {name: factor for name, factor in likely.items() if factor}


def _like(name: str, review: Vocabulary) -> str:
    words = _words(name)
    within = [known for known in review.factors if _words(known) and set(_words(known)) <= set(words)]
    abbreviated = [known for known in review.factors if _initials(known) == fold(name) or _initials(name) == known]
    spelt = nearest(name, review.factors, cutoff=0.85)
    best = spelt or next(iter(abbreviated), "") or max(within, key=len, default="")
    return review.factors.get(best, "")


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", fold(name))


def _initials(name: str) -> str | None:
    words = _words(name)
    return "".join(word[0] for word in words) if len(words) > 2 else None


def offered(draft: Draft, table: Table, review: Vocabulary) -> dict[str, list[str]]:
    """By field, the values to choose from."""
    printed = [table.caption, table.notes, *(text for line in table.lines for text, _, _ in line.cells)]
    sizes = [size.replace(",", "") for text in printed for size in _SIZE.findall(text)]
    return {
        "study": review.studies,
        "n": list(dict.fromkeys([*_commonest(row.n for row in draft.rows), *sizes])),
        "outcome": list(dict.fromkeys([*_commonest(row.outcome for row in draft.rows), *review.outcomes])),
        "variable": review.names,
    }


def is_study_known(draft: Draft, review: Vocabulary) -> bool:
    """Whether the review has rows under this article's name that did not come from it."""
    return not any(row.sheet for row in draft.rows) and fold(draft.title) in map(fold, review.studies)


def is_unsettled(row: Row) -> bool:
    """Whether it has a ratio, but does not say in full what was compared."""
    return bool(row.estimate) and parse_comparison(row.comparison).kind in ("blank", "text")


def comparisons_for(row: Row, table: Table, review: Vocabulary) -> list[str]:
    pair = _TWO_LEVELS.fullmatch(row.comparison)
    if row.check and not (row.comparison or row.unit):
        pair = _SLASHED.search(row.printed.partition(" | ")[0])
    if pair and (row.check or is_unsettled(row)):
        first, second = (level.strip() for level in pair.groups() if level)
        return [text for text in (f"{first} vs {second}", f"{second} vs {first}") if text != row.comparison]
    if not is_unsettled(row):
        return []
    usual = review.comparisons.get(fold(review.factors.get(fold(row.variable), "")), [])
    if row.comparison:
        of_siblings = [other.comparison for other in table.rows if other.variable == row.variable]
        references = [*_references(of_siblings), *_other_levels(row, table), *_references(usual)] or ["the rest"]
        texts = [f"{row.comparison} vs {level}" for level in references if fold(level) != fold(row.comparison)]
    else:
        texts = [f"per 1 {row.unit or 'unit'}", *([] if row.unit else ["Yes vs No"]), *usual]
    return list(dict.fromkeys(texts))[:_MOST_CHOICES]


def _references(comparisons: list[str]) -> list[str]:
    return [text.rpartition(" vs ")[2] for text in comparisons if " vs " in text]


def _other_levels(row: Row, table: Table) -> list[str]:
    """The lines next to a factor's rows that gave no row and are no headings, and a lone level's opposite."""
    siblings = [other for other in table.rows if other.printed_name == row.printed_name]
    own, used = [other.line for other in siblings if other.line is not None], {other.line for other in table.rows}
    near = [line for line in (min(own) - 1, max(own) + 1) if 0 < line < len(table.lines)] if own else []
    lines = [table.lines[line] for line in near if line not in used]
    labels = [line.cells[0][0] for line in lines if len(line.cells) > 1 and line.cells[0][1] == 0]
    if len({other.comparison for other in siblings}) == 1:
        level = row.comparison.replace(">=", "≥").replace("<=", "≤")
        sign, rest = level[0], level[1:]
        labels.append(_OPPOSITES[sign] + rest if sign in _OPPOSITES else _OPPOSITES.get(fold(row.comparison), ""))
    return [label for label in labels if label and fold(row.printed_name) not in fold(label)]


def _commonest(texts: Iterable[str]) -> list[str]:
    return [text for text, _ in Counter(filter(None, texts)).most_common()]
