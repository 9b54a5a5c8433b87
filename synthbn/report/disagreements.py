"""Two reviewers' agreement, as flat rows."""

from dataclasses import astuple

from synthbn.evidence.agreement import COLUMNS, Agreement
from synthbn.files.sheet.extraction import Extraction
from synthbn.model.finding import Finding
from synthbn.report.tables import Rows

HEADERS = ("study", "variable", "comparison", "column", "first_cell", "first", "second_cell", "second")


def rate_tables(agreement: Agreement) -> dict[str, Rows]:
    overall = {
        "matched": len(agreement.pairs),
        "only_first": len(agreement.only_first),
        "only_second": len(agreement.only_second),
        **_rate(agreement, ""),
        "kappa": agreement.kappa,
    }
    by_column = [{"column": name, **rate} for name in COLUMNS if (rate := _rate(agreement, name))["compared"]]
    return {"By column": by_column, "Agreement": [overall]}


def _rate(agreement: Agreement, column: str) -> dict[str, float | None]:
    agreed, compared = agreement.tally(column)
    return {"compared": compared, "agreed": agreed, "agreement": agreed / compared if compared else None}


def disagreement_rows(agreement: Agreement, ours: Extraction, theirs: Extraction) -> Rows:
    rows = []
    for pair in (*agreement.pairs, *agreement.relabelled):
        a, b = pair.first, pair.second
        for check in pair.checks:
            if not check.agrees:
                value = _shown(b, check.other_column)
                if check.column in ("estimate", "lower", "upper") and a.comparison != b.comparison:
                    value += f" ({b.comparison or 'no comparison'})"
                cells = ours.cell(a, check.column), _shown(a, check.column), theirs.cell(b, check.other_column), value
                rows.append(_row(a, check.column, *cells))
    only_first = [f for f in agreement.only_first if all(f is not pair.first for pair in agreement.relabelled)]
    only_second = [f for f in agreement.only_second if all(f is not pair.second for pair in agreement.relabelled)]
    rows += [_row(f, "finding", ours.cell(f, ""), _present(f), "", "absent") for f in only_first]
    rows += [_row(f, "finding", "", "absent", theirs.cell(f, ""), _present(f)) for f in only_second]
    return rows


def _present(finding: Finding) -> str:
    labels = ", ".join(filter(None, (finding.outcome, finding.subgroup, finding.model)))
    return f"present ({labels})" if labels else "present"


def _row(finding: Finding, *rest: str) -> dict[str, str]:
    return dict(zip(HEADERS, (finding.study, finding.variable, finding.comparison, *rest), strict=True))


def _shown(finding: Finding, item: str) -> str:
    value = finding.verdict if item == "significant" else getattr(finding, item)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if item == "direction" and value:
        return "+" if value > 0 else "-"
    if item == "counts" and value:
        return "{}/{} vs {}/{}".format(*astuple(value))
    if item == "means" and value:
        return "{:g} (SD {:g}) vs {:g} (SD {:g})".format(*astuple(value))
    if isinstance(value, float):
        return f"{value:.15g}"
    if item == "events" and value == 0:
        return "0"
    return ("; ".join(value) if isinstance(value, tuple) else str(value)) if value else "blank"
