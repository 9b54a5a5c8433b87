"""Bands for a measured variable, from the cut points that its studies used."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isfinite

from synthbn.evidence.spelling import Spellings
from synthbn.model.finding import Finding
from synthbn.model.ranges import Range, parse_ranges, settle_edges
from synthbn.model.text import plural
from synthbn.model.units import as_printed, is_multiple

MOST_CUTS = 3
_HIGHEST_GRADE = 5

Cut = tuple[float, bool]
"""A number, and whether it belongs to the band above it."""


@dataclass(frozen=True)
class Bands:
    """`states` rise with the number. `studies` is how many studies gave ranges."""

    states: tuple[str, ...]
    unit: str
    studies: int
    reason: str
    cuts: tuple[Cut, ...] = ()
    used: tuple[tuple[float, int], ...] = ()
    """Each cut point of any study, with the number of studies that used it."""


def propose_bands(findings: Sequence[Finding], unit: str = "", convert: Mapping[str, float] = {}) -> Bands | None:
    """In the studies' usual unit, unless one is given. `convert` is as a variable's."""
    typed = [(f.study, spans) for f in findings if (spans := _ranges(f))]
    used_units = Counter(span.unit for _, spans in typed for span in spans if span.unit)
    # Patients have their own numbers, and a multiple of a limit can be converted to those.
    most_used = max(used_units, key=lambda unit: (not is_multiple(unit), used_units[unit]), default="")
    unit = unit or as_printed(most_used or Spellings([f.contrast for f in findings], None).usual)
    by_study: dict[str, list[Range]] = defaultdict(list)
    for study, spans in typed:
        shared = next((span.unit for span in spans if span.unit), "")
        converted = [replace(span, unit=span.unit or shared).in_unit(unit, convert) for span in spans]
        by_study[study] += [span for span in converted if span]
    every = [span for spans in by_study.values() for span in spans]
    ends = {end for span in every for end in (span.low, span.high)}
    is_count = any(span.is_point for span in every) and all(end.is_integer() for end in ends if isfinite(end))
    if is_count and len(ends) > 1 and min(ends) >= 0 and max(ends) <= _HIGHEST_GRADE:
        grades = tuple(map(str, range(int(min(ends)), int(max(ends)) + 1)))
        return Bands(grades, unit, len(by_study), "States: the grades that the studies compared.")
    used = [_cuts(settle_edges(list(dict.fromkeys(spans))), is_count) for spans in by_study.values()]
    # Nobody is below a count's lowest value, so that cuts nothing.
    used = [{cut for cut in cuts if not (is_count and cut[0] == min(ends))} for cuts in used]
    numbers = Counter(number for cuts in used for number in sorted(dict(cuts)))
    if not numbers:
        return None
    common = [number for number, count in numbers.most_common(MOST_CUTS) if count >= min(2, max(numbers.values()))]
    edges = [goes_up for cuts in used for number, goes_up in cuts if number in common]
    cuts = [(number, 2 * sum(edges) >= len(edges)) for number in sorted(common)]
    listed = ", ".join(f"{number:.10g} ({plural(numbers[number], 'study', 'studies')})" for number, _ in cuts)
    others = ", ".join(f"{number:.10g}" for number in sorted(numbers.keys() - common))
    reason = f"States: the cut points most used, {listed}." + (f" Not taken: {others}." if others else "")
    states = band_labels(cuts, min(ends) if is_count else None)
    return Bands(states, unit, len(by_study), reason, tuple(cuts), tuple(sorted(numbers.items())))


def _ranges(finding: Finding) -> tuple[Range, ...]:
    contrast = finding.contrast
    if contrast.kind == "text":  # such as ">75 (reference not stated)"
        return tuple(span for span in parse_ranges(re.sub(r" \(.*", "", contrast.exposed)) if not span.is_point)
    exposed, reference = parse_ranges(contrast.exposed), parse_ranges(contrast.reference)
    if not exposed or not reference:
        return ()
    spans = (*exposed, *reference)
    # "50 vs 20" is two places on a curve, and cuts nothing.
    return () if all(span.is_point for span in spans) and max(s.low for s in spans) > _HIGHEST_GRADE else spans


def _cuts(spans: Sequence[Range], is_count: bool) -> set[Cut]:
    """Where one study cut the scale."""
    lows = {(span.low, span.has_low) for span in spans if span.low not in (-inf, 0) or not span.has_low}
    # "45-54" and "55-64" meet at one cut.
    highs = {_top(span) for span in spans if not (span.plain_high and (span.high + 1, True) in lows)}
    cuts = {cut for cut in lows | highs if isfinite(cut[0])}
    return {(number + (not goes_up), True) for number, goes_up in cuts} if is_count else cuts


def _top(span: Range) -> Cut:
    """`25-29.9` is how papers print a band that ends below 30."""
    if span.plain_high and span.high > 10 and round(span.high % 1, 9) in (0.9, 0.99):
        return float(round(span.high)), True
    return span.high, not span.has_high


def band_labels(cuts: Sequence[Cut], counts_from: float | None = None) -> tuple[str, ...]:
    """`counts_from` is the lowest value of a count, whose bands are of whole numbers."""
    bands = [
        Range(low, high, has_low, not goes_up)
        for (low, has_low), (high, goes_up) in pairwise([(-inf, False), *cuts, (inf, True)])
    ]
    if counts_from is not None:
        bands[0] = replace(bands[0], low=counts_from, has_low=isfinite(counts_from))
        bands = [replace(band, high=band.high - 1, has_high=True) if band.low > -inf else band for band in bands]
    return tuple(map(str, bands))
