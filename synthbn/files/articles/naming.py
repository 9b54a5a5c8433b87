"""A drafted row's variable, comparison and unit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from synthbn.files.articles import doubts, headers, labels
from synthbn.files.articles.drafted import DraftedRow
from synthbn.files.articles.levels import Term
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.units import is_unit

UNNAMED = "(not named)"
_GENERAL = re.compile(r"(.* )?(variable|factor|predictor|characteristic|parameter|covariate|item|term|model)s?\b.*|")
_LIST = re.compile(r"co-?morbid|history|medications|symptoms|complications|conditions|diseases|underlying|failure")
"""Headings over separate factors, of which a patient may have several."""
_NOTED_REFERENCE = re.compile(
    r"(?i)ref(?:erence)?(?: category| group)?(?: is| was|:| =) ([^.;,]+)|([^.;,]+?) (?:as|is|was) (?:the )?reference"
)


def is_general(stub: str) -> bool:
    """Whether the header of the labels says no more than `Variable`."""
    return bool(_GENERAL.fullmatch(fold(stub)))


def completed(term: Term, header: str, footnotes: list[str]) -> Term:
    """A header may say how its model took a variable (`Lactate > 2 mmol/L`), and a footnote name the reference."""
    name, level = labels.split_state(headers.own_words(header))
    if not term.level and fold(name) == fold(term.variable):
        return replace(term, level=level)
    noted = next((note[1] or note[2] for note in map(_NOTED_REFERENCE.search, footnotes) if note), "").strip()
    name, level = (term.variable, term.level) if term.level else labels.split_state(term.variable)
    if noted and level and not term.reference and fold(noted) != fold(level):
        return replace(term, variable=name, level=level, reference=noted)
    return term


def _is_factor_under(heading: str, label: str, terms: Sequence[Term]) -> bool:
    """Whether a label is a factor of its own, which its heading only helps to name. Those beside it may show so."""
    beside = [term.level for term in terms if term.variable == heading and term.level]
    alike = [label] if any(map(labels.is_state, beside)) else [label, *beside]
    is_factor = any(labels.measures_number(each) or len(each.split()) > 3 for each in alike)
    is_level = labels.is_state(label) or labels.is_bare_step(label)
    return bool(is_factor or _LIST.search(fold(heading))) and not is_level


def _says_what_is_counted(label: str) -> bool:
    """As `≥3 metastatic sites` does, and `≥65 years` does not."""
    counted = re.fullmatch(r"[<>≤≥]=? ?[\d.–-]+ ?%? ([^\W\d]{2,})[\w ]*", label)
    return bool(counted and not is_unit(counted[1]) and fold(counted[1]) not in ("to", "and", "or", "vs"))


def named(row: DraftedRow, term: Term, stub: str, terms: Sequence[Term]) -> DraftedRow:
    name, level, doubt = term.variable, term.level, ""
    if not level and (name[:1] in "<>≤≥" or labels.is_level(name) or fold(name) in ("yes", "no")):
        name, level = "", name
    if not name and level and not is_general(stub):
        name = stub
    elif not name and not term.reference and _says_what_is_counted(level):
        name, level = level, ""
    elif not name:
        name, doubt = level or UNNAMED, doubts.NAMELESS
    elif level and not term.reference and _is_factor_under(name, level, terms):
        name, level = f"{name}: {level}", ""
    elif not level and (pair := labels.unordered_pair(name)):
        name, doubt = pair[0], doubts.UNORDERED
    elif not level:
        name, level = labels.split_step(name)
        name, level = (name or term.variable, level) if level else labels.split_state(name)
    name, unit = labels.split_unit(name)
    comparison = f"{level} vs {term.reference}" if level and term.reference else level
    ranges = parse_ranges(term.reference or level)
    if unit and ranges and not ranges[0].unit and not ranges[0].is_point:
        comparison += f" {unit}"
    has_unknown_sign = re.search(r"\ufffd|[ (][$#] ?\d[\d.]* ?[a-z%]", f"{name} {comparison}")
    row = replace(row, variable=name, comparison=comparison, unit=unit)
    return row.doubted(doubt, doubts.UNINDENTED * term.is_assumed, doubts.UNKNOWN_SIGN * bool(has_unknown_sign))
