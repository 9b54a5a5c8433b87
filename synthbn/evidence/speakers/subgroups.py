"""Whether subgroups share patients, as far as their names tell, and the fixed effect of those that do not."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from synthbn.evidence.meta_analysis import summarise
from synthbn.model.finding import Finding
from synthbn.model.levels import rank_of
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import fold

_REWORDINGS = (
    (
        r"\(? ?n ?= ?[\d,]+ ?\)?|\b(patients?|participants|subjects|only|subgroup|group|with|aged?|years?|yrs?|old$)\b",
        " ",
    ),
    (r"\b(men|man|males|boys|^m$)\b", "male"),
    (r"\b(women|woman|females|girls|^f$)\b", "female"),
    (r"(\+ve|(?<=[a-z]) ?\+|(?<=her2)\+|\(\+\)|\bpos)$", " positive"),
    (r"(-ve|(?<=[a-z]) ?-|(?<=her2)-|\(-\)|\bneg)$", " negative"),
    (r"\b(pre|peri|post)-?(?=menopaus)", r"\1 "),
    (r"\b(non-?|(not|without)\b)", "no "),
    (r"\b(under|below|younger than|less than) ", "<"),
    (r"\b(over|above|older than|more than) ", ">"),
    (r"(\d+) +(or|and) (older|over|above|more)", r">=\1"),
    (r"(?<=[a-z]{3})s\b", ""),
    (r"(?<=\w)-(?=[a-z]{4})|[:,()]|(?<![<>])=(?![<>])", " "),
    (r"([<>]=?) *", r" \1"),
)
_EXCLUSIVE = (
    {"male", "female"},
    {"positive", "negative"},
    {"yes", "no"},
    {"present", "absent"},
    {"pre", "peri", "post"},
    {"never", "ever"},
    {"never", "former", "current"},
    {"never", "ex", "current"},
    {"left", "right"},
    {"children", "adult"},
    {"treated", "untreated"},
    {"mutant", "wild type"},
    {"mutated", "wild type"},
)
_NEGATIONS = ("no", "never")
_SCALES = ("stage", "grade", "class", "type", "level")
_THROUGH = re.compile(r" ?[-/+&] ?| to | and | or ")


@dataclass(frozen=True)
class Joined(Finding):
    """The fixed effect of a study's subgroups, whose rows are the `parts`."""

    parts: tuple[Finding, ...] = ()


def parts_of(finding: Finding) -> tuple[Finding, ...]:
    """The rows of the sheet that a finding stands for."""
    return finding.parts if isinstance(finding, Joined) else (finding,)


def are_disjoint(labels: Sequence[str]) -> bool:
    return all(is_apart(first, second) for first, second in combinations(labels, 2))


def is_apart(first: str, second: str) -> bool | None:
    """Whether no patient can be in both, or None where the names do not tell."""
    words = Counter(words_of(first)), Counter(words_of(second))
    one, other = (" ".join((own - rest).elements()) for own, rest in (words, words[::-1]))
    if not one and not other:
        return None
    if not one or not other:
        return (one or other) in _NEGATIONS
    if any({one, other} <= levels for levels in _EXCLUSIVE):
        return True
    spans = _spans(one), _spans(other)
    if not all(spans) or len({span.unit for own in spans for span in own} - {""}) > 1:
        return None
    # Ages 50-60 and 60-70 only touch, but stages I-II and II-III share a stage.
    are_stages = not parse_ranges(one) or any(word in words[0] for word in _SCALES)
    both = [*spans[0], *spans[1]]
    settled = both if are_stages else settle_edges(both)
    return not any(a.overlaps(b) for a in settled[: len(spans[0])] for b in settled[len(spans[0]) :])


def words_of(label: str) -> list[str]:
    """The name in one spelling, without the words that tell nothing."""
    text = fold(label)
    for pattern, wording in _REWORDINGS:
        text = re.sub(pattern, wording, text).strip()
    return text.split()


def _spans(level: str) -> tuple[Range, ...]:
    """A range of numbers, or of stages. The letters before a stage are its unit: T1 and N0 are on two scales."""
    if ranges := parse_ranges(level):
        return ranges
    ranks = [rank for part in _THROUGH.split(level) if (rank := rank_of(part)) is not None]
    if len(ranks) < len(_THROUGH.split(level)):
        return ()
    scale = re.match(rf"{'|'.join(_SCALES)}|[a-z]*(?=\d)", level)
    return (Range(min(ranks), max(ranks), unit=scale[0] if scale else "rank"),)


def splits(labels: Sequence[str]) -> list[list[str]]:
    """The subgroups, gathered into sets that are known to be disjoint."""
    gathered: list[list[str]] = []
    for label in labels:
        if home := next((split for split in gathered if are_disjoint([*split, label])), None):
            home.append(label)
        else:
            gathered.append([label])
    return gathered


def joined(parts: Sequence[Finding], steps: Sequence[float], most_patients: int | None) -> Joined:
    """In the direction and step of the first part. `steps` are the parts' own, and are below 0 if turned round."""
    scale = steps[0] / np.array(steps)
    log_ratios = scale * [part.log_ratio for part in parts]
    errors = scale * [part.standard_error for part in parts]
    fixed = summarise(log_ratios, errors**2, "fixed")
    patients, events = _total([part.n for part in parts]), _total([part.events for part in parts])
    first = parts[0]
    if patients and most_patients and patients > most_patients:  # each row has the whole study's n
        patients, events = most_patients, None
    elif not most_patients and not first.counts and all(part.n == first.n for part in parts):  # so it has here
        patients = first.n
        events = first.events if all(part.events == first.events for part in parts) else events
    return replace(
        Joined(**vars(first), parts=tuple(parts)),
        subgroup=" + ".join(part.subgroup for part in parts),
        n=patients,
        events=events,
        measure=first.ratio_measure,
        estimate=fixed.estimate,
        lower=fixed.lower,
        upper=fixed.upper,
        se=fixed.se,
        counts=None,
        means=None,
        p=None,
        significant=None,
        direction=0,
    )


def _total(counts: Sequence[int | None]) -> int | None:
    return sum(filter(None, counts)) if all(counts) else None
