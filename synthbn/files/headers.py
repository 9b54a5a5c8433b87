"""Column names: when two are the same, and what reviewers call the columns of an extraction sheet."""

import re
from collections.abc import Iterator
from functools import lru_cache

from synthbn.evidence.columns import MEANS
from synthbn.files.cells import is_measure, log_measure
from synthbn.files.header_words import header_words, result_in
from synthbn.model.text import fold
from synthbn.model.units import spelling


def _limit_names(end: str, short: str, letter: str) -> tuple[str, ...]:
    """The names of one end of an interval, the surest first."""
    in_full = (f"{end} ci", f"ci {end}", f"{end} 95 ci", f"95 ci {end}", f"{end} limit", f"{end} bound")
    shortened = (f"{letter}cl", f"ci {short}", f"{letter}ci", f"{letter}l", f"{end} 95", f"95 {letter}ci")
    return (*in_full, *shortened, f"{end} cl", f"{short} ci", f"ci {letter}b")


_LEVEL = re.compile(r"(?<![\d.])(?:[5-9]\d(?:\.\d+)?(?= ?%)|(?:80|90|99)(?![\d.]))")
"""A confidence level in a header."""
_AFTER_MEASURE = re.compile(
    r"(?:[ _.](?:estimate|est|value)| ?\(a?(?:hr|or|rr)\))?"
    r"(?:[ ,_(\[]*(?:and |with )?(?:95 ?%?[ _]?(?:ci|confidence interval)|(?<=[(\[])ci(?: 95 ?%)?)[)\]]?)?$"
)
_BY_WORDS = 30
"""The rank of a header that only its words show, after every listed spelling."""
COUNTS = ("exposed_events", "exposed_n", "reference_events", "reference_n")
SPELLINGS = {
    "study": (
        "study id",
        "study name",
        "author year",
        "author",
        "first author",
        "authors",
        "first author year",
        "citation",
    ),
    "year": ("publication year", "year of publication"),
    "n": (
        "sample size",
        "patients",
        "number of patients",
        "no of patients",
        "total n",
        "participants",
        "total number of participants",
        "number of participants",
        "total patients",
        "n total",
        "n patients",
        "study size",
        "cohort size",
    ),
    "events": ("number of events", "no of events", "n events", "total events"),
    "cohort": (),
    "variable": ("risk factor", "factor", "predictor", "prognostic factor", "variable name", "prognostic variable"),
    "comparison": ("contrast",),
    "significant": ("significance", "statistically significant", "sig", "significant y n", "significant yes no"),
    "p": ("p value", "p val"),
    "direction": ("direction of effect", "effect direction"),
    "measure": ("effect measure", "effect type", "measure of effect"),
    "estimate": ("effect size", "effect estimate", "point estimate", "estimate 95 ci"),
    "interval": ("95 ci", "ci", "95 confidence interval", "confidence interval"),
    "lower": _limit_names("lower", "low", "l"),
    "upper": _limit_names("upper", "high", "u"),
    "se": ("standard error",),
    "adjusted": ("adjusted y n", "adjusted yes no"),
    "adjusted_for": ("covariates",),
    "outcome": (),
    "subgroup": (),
    "model": (),
    "preferred": (),
    "sd": (),
    "check": (),
    **dict.fromkeys((*COUNTS, *MEANS), ()),
}
"""Each field of a sheet, with its other names, the surest first."""
LISTS = {
    field: tuple(
        name
        for word in words
        for noun in ("", "variables", "factors", "risk factors", "predictors")
        for name in (f"{word} {noun}", f"{noun} {word}")
    )
    for field, words in {
        "tested": ("tested", "examined", "assessed", "analysed", "analyzed", "considered", "studied", "candidate"),
        "significant": ("significant", "independent", "found significant"),
        "not significant": ("not significant", "non significant"),
    }.items()
}
"""The columns of a sheet that lists each study's variables."""


def key(name: str) -> str:
    """A column's name without case, spaces and underscores."""
    return fold(name).replace(" ", "").replace("_", "")


def unit_splits(header: str) -> Iterator[tuple[str, str, bool]]:
    """Each way to read a header as a name and then a unit, and whether brackets set the unit off."""
    text = fold(header[:200])
    if bracketed := re.fullmatch(r"(.+?)[ _,]*[(\[] ?(?:in )?([^()\[\]]+)[)\]]", text):
        yield bracketed[1], spelling(bracketed[2]), True
        return
    for gap in list(re.finditer(r"[ _,./-]+(?:in[ _])?|(?=%)", text))[-3:]:
        if unit := spelling(text[gap.end() :]):
            yield text[: gap.start()], unit, False


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))


_FIELDS = {
    letters(name): (field, rank) for field, names in SPELLINGS.items() for rank, name in enumerate((field, *names))
}


@lru_cache(maxsize=4096)
def measure_in(header: str) -> str:
    """The measure that a header such as `HR (95% CI)` names, or ""."""
    name = _AFTER_MEASURE.sub("", _LEVEL.sub("95", fold(header[:200])))
    return next(filter(is_measure, (name, header_words(name))), "")


def field_of(header: str) -> tuple[str, int] | None:
    """The field that a header stands for, and how far it is from the field's own name."""
    if measure_in(header):
        return "estimate", 1
    if log_measure(header) is not None and len(header) > 1:
        return "estimate", 20
    if listed := _FIELDS.get(letters(_LEVEL.sub("95", fold(header)))):
        return listed
    field = result_in(re.sub(rf"(?!97\.5){_LEVEL.pattern}", "95", header))
    return (field, _BY_WORDS + is_se_of_ratio(header)) if field else None


@lru_cache(maxsize=4096)
def level_in_header(header: str) -> float | None:
    """The 90 of `90% CI`, `lower90` or the percentile `HR.05`. The percentile `97.5%` is no level."""
    if re.search(r"(?:\.05|(?<![\d.])5 ?%)$", header.strip()):
        return 90
    level = _LEVEL.search(fold(header))
    is_percentile = level and level[0] == "97.5" and not re.search(r"ci|confidence", fold(header))
    return float(level[0]) if level and not is_percentile else None


@lru_cache(maxsize=4096)
def is_se_of_ratio(header: str) -> bool:
    """Stata's `Std. Err.`, or a header such as `SE of HR`."""
    return bool(re.fullmatch(r"(?:robust)?stderr|se(?:of)?(?:hr|or|rr)|(?:hr|or|rr)se", letters(header)))


def field_name(header: str) -> str:
    """The field that a header stands for, or ""."""
    field, _ = field_of(header) or ("", 0)
    return field
