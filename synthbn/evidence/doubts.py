"""The questions about single rows, asked only of those that a command would use."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from synthbn.evidence.corrections import QUESTION, correction
from synthbn.evidence.row_numbers import rows_of
from synthbn.model.answers import FILL_IN, Answer, Edit, Option
from synthbn.model.finding import Doubt, Finding
from synthbn.model.problems import Log, quoted

Use = Literal["showing", "votes", "pooling", "fitting"]
"""What a command takes from the rows."""
_OF_WHOLE_ROW = ("check", "set-aside", "maybe-excluded", "which-analysis")
"""The doubts about whether a row counts at all."""
_OF_SIZE = ("no-measure", "partial-counts", "se-of-ratio", "se-against-p", "step-conflict", "no-level")
_SHOWN = ("check", "no-measure", "partial-counts", "study-years", "similar-studies")
"""The tidy table shows these rows as they were typed, so it needs no answer."""
_Choices = list[tuple[dict[str, object] | None, str]]
_AS_TYPED: dict[str, object] = {QUESTION: ""}


def doubts_of(finding: Finding) -> tuple[Doubt, ...]:
    return (Doubt("check", "check", finding.check), *finding.doubts) if finding.check else finding.doubts


def is_unsettled(finding: Finding) -> bool:
    return any(doubt.code in _OF_WHOLE_ROW for doubt in doubts_of(finding))


def ask_of_doubts(findings: Sequence[Finding], use: Use, log: Log, *, has_model: bool) -> None:
    """One question for all like rows. Only a model file can take a correction."""
    ask_of_set_aside(findings, log, has_model=has_model)
    groups: dict[tuple[Doubt, str], list[Finding]] = defaultdict(list)
    for f in findings:
        for doubt in doubts_of(f):
            if doubt.code != "set-aside":
                groups[doubt, _shared(doubt, f)].append(f)
    for (doubt, _), rows in groups.items():
        message, fix, choices = _worded(doubt, rows[0])
        message = f"{message} This concerns {_listed(rows)}."
        is_idle = use == "votes" and doubt.code in _OF_SIZE and all(map(_has_own_verdict, rows))
        is_idle |= doubt.code == "no-measure" and use != "fitting"  # pooling keeps such ratios apart, as printed
        if is_idle or (use == "showing" and doubt.code in _SHOWN):
            log.warn(doubt.code, message, rows[0].place, f"{fix}.")
        elif has_model:
            where = _where(doubt, rows)
            answers = [correction(where, read_as, meaning) for read_as, meaning in choices]
            log.error(doubt.code, message, rows[0].place, f"{fix}, or choose:", *answers)
        else:
            log.error(doubt.code, message, rows[0].place, f"{fix}.")


def ask_of_set_aside(findings: Sequence[Finding], log: Log, *, has_model: bool) -> None:
    hidden = [f for f in findings if Doubt("set-aside", cell="hidden") in f.doubts]
    struck = [f for f in findings if Doubt("set-aside", cell="struck") in f.doubts]
    if not hidden and not struck:
        return
    choices = {"both": "to leave them out", "none": "to count them"}
    if hidden and struck:
        choices |= {"struck": "to leave out only struck rows", "hidden": "to leave out only hidden rows"}
    answers: list[Answer] = [
        Edit((), {"skip_rows": value}, meaning) if has_model else Option("skip_rows", value, meaning)
        for value, meaning in choices.items()
    ]
    kinds = {"Hidden": hidden, "Struck through, wholly or in part": struck}
    listing = " ".join(f"{kind}: {_listed(rows)}." for kind, rows in kinds.items() if rows)
    message = f"Do the sheet's hidden or struck-through rows count? {listing}"
    log.error("set-aside", message, (hidden or struck)[0].place, "say which to leave out.", *answers)


def said_of(doubt: Doubt, finding: Finding) -> str:
    return f"This row is {doubt.cell} in the sheet." if doubt.code == "set-aside" else _worded(doubt, finding)[0]


def _has_own_verdict(f: Finding) -> bool:
    """One that does not hang on an SE."""
    return replace(f, se=None).verdict is not None


def _listed(findings: Collection[Finding]) -> str:
    studies = quoted(dict.fromkeys(f.study for f in findings), most=3)
    return f"{rows_of(findings)} ({studies})"


def _shared(doubt: Doubt, f: Finding) -> str:
    """What rows must also have in common for one answer to suit them all."""
    if doubt.code in ("reference-conflict", "step-conflict", "no-level"):
        return f"{f.variable}: {f.comparison}"
    return f.study if doubt.code in ("study-years", "similar-studies") else ""


def _where(doubt: Doubt, rows: Sequence[Finding]) -> dict[str, str | Sequence[str]]:
    """The studies are named, so that the answer is not taken to hold for rows that are added later."""
    studies = list(dict.fromkeys(f.study for f in rows))
    if doubt.code == "check":
        return {"check": doubt.cell, "study": studies}
    where: dict[str, str | Sequence[str]] = {QUESTION: doubt.code}
    if doubt.code in ("reference-conflict", "step-conflict", "no-level"):
        where |= {"variable": rows[0].variable, "comparison": rows[0].comparison}
    if doubt.code in ("which-analysis", "maybe-excluded", "maybe-inverted", "maybe-log", "no-level"):
        where[doubt.column] = doubt.cell
    if doubt.code == "study-years":
        where["year"] = doubt.cell
    return where | {"study": studies}


def _worded(doubt: Doubt, f: Finding) -> tuple[str, str, _Choices]:
    """The message, how to mend the sheet, and each answer's `read_as` and meaning."""
    cell = f'"{doubt.cell}" under "{doubt.column}"' if doubt.cell else f'A blank under "{doubt.column}"'
    leave_out = (None, "to leave out")
    backwards = f"{f.contrast.reference} vs {f.contrast.exposed}"
    questions: dict[str, tuple[str, str, _Choices]] = {
        "check": (
            f'A row is marked to be checked: "{doubt.cell.removesuffix(".")}".',
            "compare it with the paper, and then clear its check or delete it",
            [({"check": ""}, "if it is right"), leave_out],
        ),
        "which-analysis": (
            f"{cell} does not settle whether a result is adjusted.",
            'type "adjusted" or "unadjusted" in its place',
            [({"adjusted": True}, "if it is adjusted"), ({"adjusted": False}, "if it is univariable")],
        ),
        "maybe-excluded": (
            f"{cell} does not say whether a row counts.",
            "type yes or no in its place",
            [leave_out, (_AS_TYPED, "to count it")],
        ),
        "maybe-inverted": (
            f"{cell} may mean that a ratio was inverted, or that it has yet to be.",
            "type the result as its comparison reads, and clear that cell",
            [(_AS_TYPED, "if it already fits its comparison"), ({"ratio": "inverse"}, "to invert it")],
        ),
        "maybe-log": (
            f"{cell} may mean that the estimate is a log ratio, or that the variable was logged.",
            'clear that cell, and type a measure such as "log HR" or a comparison such as "per ln"',
            [({"ratio": "log"}, "if it is a log ratio"), (_AS_TYPED, "if the ratio and comparison are right as typed")],
        ),
        "se-of-ratio": (
            "An SE seems to be that of the ratio itself, as Stata prints it, and not that of its logarithm.",
            "type the interval, or divide the SE by the ratio",
            [({"se_of": "ratio"}, "if it is of the ratio"), ({"se_of": "log"}, "if it is of the log ratio")],
        ),
        "se-against-p": (
            "An SE contradicts the p value beside it.",
            "check both in the paper, and clear the wrong one",
            [({"se": ""}, "to go by the p value"), ({"p": ""}, "to go by the SE"), leave_out],
        ),
        "no-measure": (
            "An estimate has no measure.",
            'say whether it is an OR, HR or RR in the column "measure"',
            [({"measure": measure}, f"if each is an {measure}") for measure in ("HR", "OR", "RR")],
        ),
        "partial-counts": (
            f'A 2x2 table lacks "{doubt.column}", and the row has no estimate.',
            "give all four counts, or none",
            [(_AS_TYPED, "to do without the table"), leave_out],
        ),
        "reference-conflict": (
            f'{cell} contradicts the comparison "{f.comparison}", whose reference comes second.',
            "make them agree",
            [({"comparison": backwards}, f'if the reference is "{doubt.cell}"'), (_AS_TYPED, "if it is not")],
        ),
        "step-conflict": (
            f'The comparison is "{f.comparison}", but the column "{doubt.column}" makes it "{doubt.cell}".',
            "make them agree",
            [({"comparison": doubt.cell}, "if the column is right"), (_AS_TYPED, "if the comparison is right")],
        ),
        "no-level": (
            f'{cell} is a reference for "{f.variable}", but nothing says what was compared with it.',
            'type that level in the column "comparison"',
            [({"comparison": f"{FILL_IN} vs {doubt.cell}"}, "to name it"), (_AS_TYPED, "if the paper does not say")],
        ),
        "study-years": (
            f'"{f.study}" has the year {doubt.cell} here, and another above.',
            "give one study one year, and two studies two names",
            [(_AS_TYPED, "if it is one study"), ({"study": f"{f.study} ({doubt.cell})"}, "if this is another")],
        ),
        "similar-studies": (
            f'"{f.study}" may be "{doubt.cell}": they have the same year and size.',
            "spell one study in one way, or give two studies a cohort each",
            [({"study": doubt.cell}, "if they are one"), (_AS_TYPED, "if they are two")],
        ),
    }
    return questions[doubt.code]
