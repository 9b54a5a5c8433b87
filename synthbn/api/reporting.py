"""The files of a report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from synthbn.api.writing import Content
from synthbn.files.cohort.observed import Cohort
from synthbn.files.cohort.origin import cohort_input
from synthbn.files.exchange.checking import check_bif_again
from synthbn.files.network_file import network_text, read_network
from synthbn.files.table.writing import csv_bytes
from synthbn.inference.cases import standard_scenarios
from synthbn.methods.validating import earlier_use, judge_top_variables
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.problems import Place, Problem, refusal
from synthbn.report.figures import png
from synthbn.report.page import make_report
from synthbn.report.subject import Subject, Validated
from synthbn.report.word.manuscript import manuscript_docx
from synthbn.report.workbook import tables_workbook
from synthbn.validation.summary import Assessment


def report_files(subject: Subject, out: Path) -> dict[Path, Content]:
    report = make_report(subject)
    made = {"report.html": report.html.encode()}
    pictures = {name: png(figure) for name, (figure, _) in report.figures.items()}
    made["manuscript.docx"] = manuscript_docx(subject, report, pictures)
    for name, (_, svg) in report.figures.items():
        made |= {f"figures/{name}.svg": svg.encode(), f"figures/{name}.png": pictures[name]}
    made |= {f"tables/{name}.csv": csv_bytes(pd.DataFrame(rows, dtype=object)) for name, rows in report.tables.items()}
    made["tables.xlsx"] = tables_workbook(report.tables, [*subject.not_for_sharing, *subject.simulations])
    return {out / name: content for name, content in made.items()}


def validation_files(
    networks: Sequence[Network], cohort: Cohort, assessment: Assessment, notes: tuple[Problem, ...], out: Path
) -> dict[Path, Content]:
    scored = tuple(model.network for model in cohort.scored)
    has_file = cohort.paths or cohort.table.dropped_sha256
    source = cohort_input("cohort", cohort.table, cohort.paths, "" if has_file else cohort.rows_hash)
    models = zip(assessment.models, scored, strict=True)
    validated = Validated(
        assessment,
        scored,
        source,
        cohort.options.outcome,
        notes,
        judge_top_variables(cohort, assessment),
        options=cohort.options,
        uses={model.name: use for model, network in models if (use := earlier_use(network, cohort, source.sha256))},
    )
    scenarios = tuple(standard_scenarios(scored[0]))
    bif_check = check_bif_again(networks[0], out / "network.bif")
    return report_files(Subject(tuple(networks), scenarios, validated, bif_check=bif_check), out)


def check_network_beside(network: Network, out: Path) -> None:
    """A validation's report may replace a built network's only if it says all that the earlier one did."""
    if not (path := out / "network.json").is_file():
        return
    fix = "choose another folder."
    answers = Option("out", str(out / "validation")), Option("force", True, "to replace its report")
    if network_text(read_network(path)) != network_text(network):
        message = f'This folder holds another network than "{network.title}" as it is now, with a report of its own.'
        raise refusal("would-replace", message, Place(str(out)), fix, *answers)
    if network.updates and (out / "report.html").exists():
        message = "The report in this folder has the update's cross-validation, which a validation's report would lose."
        raise refusal("would-replace", message, Place(str(out)), fix, *answers)
