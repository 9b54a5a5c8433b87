"""A report's folder, which holds one run's results and whatever the user has put beside them."""

import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import pandas as pd

from synthbn.api.writing import WRITTEN_LIST, Content
from synthbn.files.cohort.observed import Cohort
from synthbn.files.cohort.origin import cohort_input
from synthbn.files.network_file import network_text, read_network
from synthbn.files.source import fingerprint
from synthbn.files.table.writing import csv_bytes
from synthbn.inference.cases import standard_scenarios
from synthbn.methods.validating import judge_top_variables, was_updated_on
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, Problem, refusal
from synthbn.report.figures import png
from synthbn.report.page import make_report
from synthbn.report.subject import Subject, Validated
from synthbn.report.workbook import tables_workbook
from synthbn.validation.summary import Assessment

_LISTED = re.compile(r"^([0-9a-f]{64})  ((?:figures/|tables/)?\w[\w .-]*)$", re.MULTILINE)


def report_files(subject: Subject, out: Path) -> dict[Path, Content]:
    report = make_report(subject)
    made = {"report.html": report.html.encode()}
    for name, (figure, svg) in report.figures.items():
        made |= {f"figures/{name}.svg": svg.encode(), f"figures/{name}.png": png(figure)}
    made |= {f"tables/{name}.csv": csv_bytes(pd.DataFrame(rows, dtype=object)) for name, rows in report.tables.items()}
    made["tables.xlsx"] = tables_workbook(report.tables, subject.simulations)
    return _in_place_of_earlier(made, out)


def validation_files(
    networks: Sequence[Network], cohort: Cohort, assessment: Assessment, notes: tuple[Problem, ...], out: Path
) -> dict[Path, Content]:
    _check_network_beside(networks[0], out)
    scored = tuple(model.network for model in cohort.scored)
    validated = Validated(
        assessment,
        scored,
        cohort_input("cohort", cohort.table, cohort.paths, "" if cohort.paths else cohort.rows_hash),
        cohort.options.outcome,
        notes,
        judge_top_variables(cohort, assessment),
        options=cohort.options,
        seen=was_updated_on(scored[0], cohort),
    )
    return report_files(Subject(tuple(networks), tuple(standard_scenarios(scored[0])), validated), out)


def _check_network_beside(network: Network, out: Path) -> None:
    """A validation's report may replace a built network's only if it says all that the earlier one did."""
    if not (path := out / "network.json").is_file():
        return
    fix, answer = "choose another folder.", Option("out", str(out / "validation"))
    if network_text(read_network(path)) != network_text(network):
        message = f'This folder holds another network than "{network.title}" as it is now, with a report of its own.'
        raise refusal("would-replace", message, Place(str(out)), fix, answer)
    if network.updates and (out / "report.html").exists():
        message = "The report in this folder has the update's cross-validation, which a validation's report would lose."
        raise refusal("would-replace", message, Place(str(out)), fix, answer)


def _in_place_of_earlier(made: dict[str, bytes], out: Path) -> dict[Path, Content]:
    """Only a file that is listed, and unchanged since, is synthbn's to replace or delete."""
    digests, log = {name: sha256(content).hexdigest() for name, content in made.items()}, Log()
    try:
        listing = (out / WRITTEN_LIST).read_text("utf-8", "replace") if (out / WRITTEN_LIST).is_file() else ""
        earlier = {name: digest for digest, name in _LISTED.findall(listing)}
        present = {name: fingerprint(out / name) for name in earlier | digests if (out / name).is_file()}
    except OSError as error:
        message = f"The file cannot be written: {error.strerror}."
        fix = "close it in other programs, or choose another folder."
        raise refusal("cannot-write", message, Place(str(error.filename)), fix, Option("out")) from error
    for name, digest in present.items():
        if name in made and digest not in (earlier.get(name), digests[name]):
            why = "has been changed since synthbn wrote it" if name in earlier else "is not one that synthbn wrote here"
            fix = "move, rename or delete it, or choose another folder."
            message = f"The results would replace this file, which {why}."
            log.error("would-replace", message, Place(str(out / name)), fix, Option("out"))
    log.stop_on_errors()
    files: dict[Path, Content] = {out / name: content for name, content in made.items()}
    files |= {out / name: None for name in present if name not in made and present[name] == earlier[name]}
    return files | {out / WRITTEN_LIST: "".join(f"{digest}  {name}\n" for name, digest in digests.items())}
