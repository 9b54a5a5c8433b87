"""Slips that only show beside other rows. Each is a warning: a paper may really have printed it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log as ln

from synthbn.files.sheet.row import Row
from synthbn.model.comparison import orientation
from synthbn.model.finding import NORMAL, Z95, Finding, PValue
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Log
from synthbn.model.rounding import before_rounding
from synthbn.model.spec import Model
from synthbn.model.text import fold, plural
from synthbn.model.wording import polarity

Read = Sequence[tuple[Row, Finding]]
_SLACK = 0.3
"""How far a test's z may be from its interval's, as a share: Wald, score and likelihood tests differ."""


def check_together(read: Read, model: Model | None, log: Log) -> None:
    studies: dict[tuple[str, str, str, bool], list[tuple[Row, Finding]]] = defaultdict(list)
    analyses: dict[tuple[str, str, bool], list[tuple[Row, Finding]]] = defaultdict(list)
    variables: dict[tuple[str, str], list[tuple[Row, Finding]]] = defaultdict(list)
    for pair in read:
        f = pair[1]
        if f.n:
            studies[f.study, f.cohort, f.subgroup, f.adjusted].append(pair)
        if f.lower and f.upper and f.lower < f.upper:
            analyses[f.study, f.variable, f.adjusted].append(pair)
        if f.estimate and f.estimate != 1:
            variables[f.variable, outcome_key(f.outcome)].append(pair)
    for rows in studies.values():
        _check_size(rows, log)
    for rows in analyses.values():
        _check_tests(rows, log)
    for rows in variables.values():
        _check_reversal(rows, log)
        _check_direction([pair for pair in rows if pair[1].direction], model, log)


def _check_size(rows: Read, log: Log) -> None:
    sizes = Counter(f.n or 0 for _, f in rows)
    if len(sizes) > 1:
        usual = sizes.most_common(1)[0][0]
        row, odd = next(pair for pair in rows if pair[1].n != usual)
        message = f'"{odd.study}" has n = {odd.n:,} here and {usual:,} elsewhere. Its largest n weights its votes.'
        fix = "check the paper. If these are different analyses, nothing is wrong."
        log.warn("several-sizes", message, row.place("n"), fix)


def _z_range(lower: float, upper: float) -> tuple[float, float]:
    """The least and greatest |z| of a Wald interval, allowing for the rounding of its ends."""
    ends = [(ln(low), ln(high)) for low in before_rounding(lower) for high in before_rounding(upper)]
    zs = [Z95 * (low + high) / max(high - low, 1e-12) for low, high in ends]
    return 0.0 if min(zs) < 0 < max(zs) else min(map(abs, zs)), max(map(abs, zs))


def _is_outside(f: Finding, least: float, most: float) -> bool:
    """Whether the interval's z is well outside the range that a test allows."""
    assert f.lower and f.upper
    if least <= abs(Z95 * ln(f.lower * f.upper) / ln(f.upper / f.lower)) <= most:
        return False
    low, high = _z_range(f.lower, f.upper)
    return high < least or low > most


def z_of(p: float) -> float:
    return -NORMAL.inv_cdf(min(max(p, 1e-300), 1) / 2)


def _p_disagrees(f: Finding) -> bool:
    if f.p is None:
        return False
    below = f.p.is_below(0.05)
    if below is not None and not 0.04 <= f.p.value <= 0.06 and _verdict_disagrees(f, below):
        return True
    return _is_outside(f, *allowed_z(f.p))


def allowed_z(p: PValue) -> tuple[float, float]:
    """The least and greatest Wald |z| that may go with a p value from any test."""
    if p.relation != "=":
        least, most = (z_of(p.value), 1e300) if p.relation == "<" else (0.0, z_of(p.value))
    else:
        # Programs and papers print 0.001 for anything smaller.
        least, most = z_of(p.value * 1.5) - 0.3, 1e300 if p.value <= 0.001 else z_of(p.value / 1.5) + 0.3
    return least * (1 - _SLACK) - 0.1, most * (1 + _SLACK) + 0.1


def _verdict_disagrees(f: Finding, significant: bool) -> bool:
    """An end within rounding of 1 fits either verdict."""
    assert f.lower and f.upper
    return f.lower < 0.985 and f.upper > 1.015 if significant else f.lower > 1.015 or f.upper < 0.985


def _check_tests(rows: Read, log: Log) -> None:
    """A p or verdict that all the levels of a variable share may be the test of the variable as a whole."""
    has_levels = len({f.comparison for _, f in rows}) > 1
    shares_p = has_levels and len({f.p for _, f in rows if f.p}) == 1
    shares_verdict = has_levels and len({f.significant for _, f in rows}) == 1
    for row, f in rows:
        if not shares_p and _p_disagrees(f):
            message = f"The p value {f.p} does not fit the interval {f.lower:g} to {f.upper:g}."
            log.warn("p-conflict", message, row.place("p", "estimate"), "check both in the paper.")
        elif f.significant is not None and not shares_verdict and _verdict_disagrees(f, f.significant):
            verdict, holds = ("significant", "includes") if f.significant else ("not significant", "excludes")
            message = f'The verdict is "{verdict}", but the interval {f.lower:g} to {f.upper:g} {holds} 1.'
            fix = "check both in the paper."
            log.warn("verdict-conflict", f"{message} The verdict was used.", row.place("significant"), fix)


def _check_reversal(rows: Read, log: Log) -> None:
    """One study is clearly on one side of 1, and two or more of the same contrast are all clearly on the other."""
    sides: dict[tuple[str, bool], dict[str, tuple[Row, Finding]]] = defaultdict(dict)
    for row, f in rows:
        if not f.lower or not f.upper or f.lower <= 1 <= f.upper or f.contrast.kind != "levels":
            continue
        exposed, reference = fold(f.contrast.exposed), fold(f.contrast.reference)
        contrast = " vs ".join(sorted((exposed, reference)))
        sides[contrast, (f.lower > 1) == (exposed < reference)].setdefault(f.study, (row, f))
    for (contrast, way), studies in sides.items():
        others = sides.get((contrast, not way), {}).keys() - studies.keys()
        if len(studies) == 1 and len(others) >= 2:
            [(row, f)] = studies.values()
            message = (
                f'{f.estimate:g} for "{f.comparison}" may be reversed: it points the other way from '
                f"{plural(len(others), 'study', 'studies')} of that contrast."
            )
            fix = f'check the paper\'s reference group. It may be "{f.contrast.reference} vs {f.contrast.exposed}".'
            log.warn("maybe-reversed", message, row.place("comparison", "estimate"), fix)


def _check_direction(rows: Read, model: Model | None, log: Log) -> None:
    """`direction` follows the variable's states. Without them, the variable's other rows show which end is `+`."""
    if not rows:
        return
    name, known = fold(rows[0][1].variable), model.variables.values() if model else ()
    variable = next((v for v in known if name in map(fold, (v.name, *v.aliases))), None)
    scales: dict[tuple[str, ...], list[tuple[Row, Finding, int]]] = defaultdict(list)
    for row, f in rows:
        scale, way = polarity(f.contrast)
        if variable:
            scale, way = (), orientation(f.contrast, variable) * (-1 if variable.plus == variable.states[0] else 1)
        elif f.contrast.kind in ("blank", "text"):
            continue
        scales[scale].append((row, f, way * f.direction * (1 if (f.estimate or 1) > 1 else -1)))
    for scale, on_scale in scales.items():
        balance = 1 if variable else sum(agrees for *_, agrees in on_scale)
        usual = balance if abs(balance) > 1 or (scale and len(on_scale) > 2) else 0 if scale else 1
        for row, f, agrees in on_scale:
            if agrees * usual < 0:
                message = f'The direction "{row.text("direction")}" goes against {f.estimate:g} for "{f.comparison}".'
                fix = "check which group was the reference. A row with an estimate needs no direction."
                log.warn("direction-conflict", message, row.place("direction"), fix)
