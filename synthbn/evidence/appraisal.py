"""Reads risk-of-bias judgements from the sheet's own columns."""

import re
from collections.abc import Sequence

from synthbn.model.appraisal import DOMAINS, OVERALL, Appraisal, Judgement
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold, plural

_MARK = re.compile(r"\b(quips|rob|risk of bias|bias)\b")
_FILLER = re.compile(r"\b(due to|in|of|the|and|study|risk|judge?ment|rating|domain|tool)\b")
_NAMES = (
    "participation",
    "attrition",
    "(prognostic ?factors?|pf|factor) ?measurements?",
    "outcomes? ?measurements?",
    "confounding( measurement)?( account)?|confounders",
    "(statistical )?analys[ie]s( reporting| presentation)?|statistics( reporting)?",
)
_WORDS: dict[Judgement, str] = {
    "low": "low|l",
    "moderate": "moderate|mod|medium|m",
    "high": "high|h",
    "unclear": r"unclear|unsure|unknown|no information|ni|\?",
}
_BLANK = re.compile(r"-*|n/?a|nr|not (applicable|assessed|judged|reported)")


def read_appraisal(findings: Sequence[Finding], log: Log) -> Appraisal | None:
    """A judgement typed on one of a study's rows holds for the study. Raises InputError with every unreadable one."""
    columns = _columns(findings, log)
    if not columns:
        return None
    judged: dict[str, dict[str, Judgement]] = {f.study: {} for f in findings}
    first: dict[tuple[str, str], Place] = {}
    for header, domain in columns.items():
        typed: dict[tuple[str, str], Finding] = {}
        for f in findings:
            typed.setdefault((f.study, f.extra.get(header, "")), f)
        for (study, cell), f in typed.items():
            place = Place(f.place.file, f.place.sheet, f.place.row)
            if judgement := _judgement(cell):
                earlier, there = judged[study].setdefault(domain, judgement), first.setdefault((study, domain), place)
                if earlier != judgement:
                    message = f'"{study}" is "{cell}" in the column "{header}", but {earlier} in row {there.row}.'
                    log.error("contradiction", message, place, "give a study one judgement for each domain.")
            elif not _BLANK.fullmatch(fold(cell)):
                fix = "type low, moderate, high or unclear. If the column is not for QUIPS, rename it."
                log.error("bad-cell", f'"{cell}" in the column "{header}" is not a risk-of-bias judgement.', place, fix)
    log.stop_on_errors()
    given = {domain for its in judged.values() for domain in its}
    if not given:
        return None
    appraisal = Appraisal(tuple(name for name in (*DOMAINS, OVERALL) if name in given), judged)
    if lacking := [study for study, its in judged.items() if not all(name in its for name in appraisal.deciding)]:
        what = "an overall judgement of bias" if OVERALL in given else "a judgement in each of the six QUIPS domains"
        message = f"Without {what}, {plural(len(lacking), 'study', 'studies')} cannot count as at low risk"
        fix = "type it on a row of the study that the model's filter keeps."
        log.warn("not-appraised", f"{message}: {quoted(lacking)}.", fix=fix)
    return appraisal


def _judgement(cell: str) -> Judgement | None:
    word = re.sub(r" (risk of bias|risk|rob|bias)$", "", fold(cell).rstrip("."))
    return next((judgement for judgement, words in _WORDS.items() if re.fullmatch(words, word)), None)


def _domain(header: str, numbered: bool) -> str | None:
    """`numbered` says that the sheet's D1 to D6 are those of QUIPS."""
    words = " ".join(re.findall(r"[^\W_]+", header))
    bare = " ".join(_FILLER.sub(" ", _MARK.sub(" ", words)).split())
    if number := re.fullmatch(r"d? ?([1-6])", bare):
        return DOMAINS[int(number[1]) - 1] if numbered or "quips" in words else None
    bare = re.sub(r"^d? ?[1-6] ", "", bare)
    if bare == "overall" or (not bare and _MARK.search(words)):
        return OVERALL
    return next((domain for domain, names in zip(DOMAINS, _NAMES, strict=True) if re.fullmatch(names, bare)), None)


def _columns(findings: Sequence[Finding], log: Log) -> dict[str, str]:
    """The domain of each column of judgements. "Attrition" may as well hold percentages, so its cells decide."""
    headers = list(dict.fromkeys(header for f in findings for header in f.extra))
    # Other tools number their domains too, but have five or seven.
    numbers = {match[1] for header in headers if (match := re.search(r"(?<![a-z])d(?:omain)?[ _]?(\d)(?!\d)", header))}
    columns, unread = {}, {}
    for header in headers:
        if domain := _domain(header, numbers == set("123456")):
            cells = {f.extra.get(header, "") for f in findings} - {""}
            if "quips" in header or any(_judgement(cell) not in (None, "unclear") for cell in cells):
                columns[header] = domain
            elif cells:
                unread[header] = domain
    has_domains = bool(set(columns.values()) - {OVERALL})
    for header, domain in unread.items():
        if has_domains and domain not in columns.values():
            columns[header] = domain
        elif _MARK.search(header.replace("_", " ")):
            message = f'The column "{header}" holds no low, moderate or high, so it was not read as risk of bias.'
            log.note("unused-columns", message)
    # A lone "Overall" could as well rate quality, where high is good.
    return columns if has_domains else {h: d for h, d in columns.items() if _MARK.search(h.replace("_", " "))}
