"""The lines for the model file that settle what a comparison means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from math import inf

from synthbn.evidence.corrections import correction
from synthbn.model.answers import FILL_IN, Edit
from synthbn.model.comparison import QUANTILES, is_state, orientation, sides, upwards
from synthbn.model.finding import Finding
from synthbn.model.levels import presence, rank_of, way_of
from synthbn.model.quantiles import highest_q
from synthbn.model.ranges import parse_ranges
from synthbn.model.spec import Model
from synthbn.model.text import fold
from synthbn.model.variable import Variable
from synthbn.model.wording import polarity

_MOST_TRIED, _MOST_OFFERED = 256, 4


def state_mappings(variable: Variable, rows: Sequence[Finding]) -> list[Edit]:
    """A `values` line for each way to place the rows' unknown levels in states, the likeliest first."""
    contrasts = list(dict.fromkeys(f.contrast for f in rows))
    # With several bands, "high" is more likely the paper's own cut than one of them.
    is_banded = len(variable.states) > 2 and variable.is_numeric and not all(b.is_point for b, _ in variable.bands)
    if (
        is_banded
        or (variable.is_numeric and any(map(highest_q, contrasts)))
        or any(c.kind not in ("levels", "text") for c in contrasts)
    ):
        return []
    named = [level for c in contrasts for level in (c.exposed, c.reference) if level and not is_state(level, variable)]
    levels = list({fold(level): level for level in named}.values())
    if not levels or (variable.is_numeric and any(map(parse_ranges, levels))):
        return []
    codes = range(len(variable.states))
    # Each level's own possible states come first, so that many levels do not multiply what has to be tried.
    possible = [[code for code in codes if _may_be(level, code, variable, rows)] for level in levels]
    scored = []
    for chosen in islice(product(*possible), _MOST_TRIED):
        placing = dict(zip(levels, chosen, strict=True))
        mapped = _with_values(variable, placing)
        if not any(mapped.faults()) and all(sides(contrast, mapped) for contrast in contrasts):
            agreement = sum(orientation(f.contrast, mapped) * _likely_way(f) for f in rows) + _order_kept(placing)
            meaning = ", ".join(f'"{level}" is "{variable.states[code]}"' for level, code in placing.items())
            scored.append(
                (
                    agreement * (upwards(variable) or 1),
                    Edit(("variables", variable.name), {"values": mapped.values}, meaning),
                )
            )
    return [edit for _, edit in sorted(scored, key=lambda pair: -pair[0])[:_MOST_OFFERED]]


def _may_be(level: str, code: int, variable: Variable, rows: Sequence[Finding]) -> bool:
    """A level is not in the state that it is compared with, and `never` is not `Yes`."""
    pairs = [(fold(f.contrast.exposed), fold(f.contrast.reference)) for f in rows]
    opposed = [other for pair in pairs for one, other in (pair, pair[::-1]) if one == fold(level)]
    contradicts = presence(level, variable.name) * presence(variable.states[code], variable.name) < 0
    return not contradicts and code not in map(variable.named, opposed)


def _order_kept(placing: Mapping[str, int]) -> int:
    """How many more pairs of levels are placed in the order of their names, as `G1` before `G2`, than against it."""
    ranked = sorted((rank, code) for level, code in placing.items() if (rank := rank_of(level)) is not None)
    return sum((later > earlier) - (later < earlier) for (_, earlier), (_, later) in combinations(ranked, 2))


def _likely_way(finding: Finding) -> int:
    """A paper's reference is more often the lower level. Only the order of the answers rests on this."""
    contrast = finding.contrast
    scale, way = polarity(contrast)
    return way_of(contrast.exposed) or -way_of(contrast.reference) or (1 if scale else way)


def _with_values(variable: Variable, placing: Mapping[str, int]) -> Variable:
    values = dict(variable.values)
    for level, code in placing.items():
        values[variable.states[code]] = (*values.get(variable.states[code], ()), level)
    return replace(variable, values=values)


def readings(variable: Variable, rows: Sequence[Finding]) -> list[Edit]:
    """Corrections of one comparison: to what the paper compared, or to a verdict with its direction."""
    contrast, meanings = rows[0].contrast, {}
    first, last = variable.states[:: len(variable.states) - 1]
    low, high = (first, last) if upwards(variable) >= 0 else (last, first)
    ends = [(high, low), (low, high)][:: _likely_way(rows[0])]
    spans = parse_ranges(contrast.exposed) if contrast.kind == "text" and variable.is_numeric else ()
    if len(spans) == 1 and (spans[0].low == -inf) != (spans[0].high == inf):
        span = spans[0]
        rest = replace(span, low=span.high, high=inf, has_low=not span.has_high)
        rest = rest if span.low == -inf else replace(span, low=-inf, high=span.low, has_high=not span.has_low)
        meanings[f"{contrast.exposed} vs {rest} {span.unit}".strip()] = "it was compared with everyone else"
    elif len(spans) == 1 and spans[0].is_point and not all(band.is_point for band, _ in variable.bands):
        meanings[f"per {contrast.exposed}"] = "it is a step of that size"
    elif variable.is_numeric and {fold(contrast.exposed), fold(contrast.reference)} <= {"t1", "t2", "t3"}:
        meanings[f"{rows[0].comparison} (tertiles)"] = "they are tertiles"
    elif top_q := highest_q(contrast):
        possible = [QUANTILES[groups] for groups in (4, 3, 5) if groups >= top_q]
        meanings |= {f"{rows[0].comparison} ({name}s)": f"they are {name}s" for name in possible}
    elif contrast.kind == "text" and is_state(contrast.exposed, variable):
        others = [state for state in variable.states if variable.named(state) != variable.named(contrast.exposed)]
        meanings |= {f"{contrast.exposed} vs {state}": f'the reference was "{state}"' for state in others[:3]}
    elif contrast.kind in ("blank", "levels") and len(variable.states) == 2 and not variable.is_numeric:
        meanings |= {f"{a} vs {b}": f'the ratio is for "{a}" against "{b}"' for a, b in ends}
    if contrast.kind == "text" or not meanings:
        example = f"{high} vs {low}" + (", or per 10" if variable.is_numeric else "")
        meanings[FILL_IN] = f"what the paper compared, such as {example}"
        for state, _ in ends:
            verdict = f"{state} (reference not stated)"
            meanings[verdict] = f'the paper says only that the ratio is towards "{state}": use its direction alone'
    return [correction(_where(rows), {"comparison": text}, meaning) for text, meaning in meanings.items()]


def as_multiples(rows: Sequence[Finding]) -> list[Edit]:
    """`per 10%` of a number that is no percentage may be 1.1 times as much."""
    contrast = rows[0].contrast
    if (
        contrast.kind != "per"
        or contrast.unit != "%"
        or contrast.amount <= -100
        or any(f.contrast != contrast for f in rows)
    ):
        return []
    times = f"{1 + contrast.amount / 100:g}"
    return [correction(_where(rows), {"comparison": f"per {times}-fold"}, f"it means {times} times as much")]


def leaving_out(model: Model, rows: Sequence[Finding], findings: Sequence[Finding], *, may_exclude: bool) -> Edit:
    """By [exclude] where that would hit no other row of `findings`, and otherwise by a correction."""
    typed = {fold(f.comparison): f.comparison for f in rows}
    hits_others = any(fold(f.comparison) in typed and f.variable != rows[0].variable for f in findings)
    is_plain = all(f.contrast.kind == "levels" for f in rows)  # [exclude] reads a lone range as all that it covers
    if not may_exclude or hits_others or not is_plain:
        return correction(_where(rows), None, "to leave these rows out")
    excluded = [*model.spec.exclude.get("comparison", ()), *typed.values()]
    return Edit(("exclude",), {"comparison": excluded}, "to leave these rows out", is_new=not model.spec.exclude)


def _where(rows: Sequence[Finding]) -> dict[str, str | list[str]]:
    names = list(dict.fromkeys(f.logged_as or f.variable for f in rows))
    comparisons = list(dict.fromkeys(f.comparison for f in rows))
    cells = {"variable": names, "comparison": comparisons}
    return {column: texts[0] if len(texts) == 1 else texts for column, texts in cells.items()}
