"""ingest and rank: the commands about the sheet of studies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from synthbn.api.loading import Loaded, ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import Content, table_files, write_results
from synthbn.evidence.doubts import ask_of_doubts
from synthbn.evidence.outcomes import ask_of_blanks, check_labels, counted, keep_outcomes, outcomes_of
from synthbn.evidence.weights import warn_of_disputes, weigh
from synthbn.files.claim import Claim
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.files.sheet.reader import read_findings
from synthbn.methods.reading import read_review
from synthbn.model.answers import Edit, Option
from synthbn.model.evidence import LeftOut, Weight
from synthbn.model.finding import Finding
from synthbn.model.network import Network
from synthbn.model.problems import NOWHERE, InputError, Log, Place, refusal
from synthbn.model.spec import SkipRows
from synthbn.model.text import listed
from synthbn.model.variable import Variable
from synthbn.report.tables import finding_rows, vote_rows, weight_rows


@dataclass(frozen=True)
class Studies:
    findings: tuple[Finding, ...]
    paths: tuple[Path, ...]
    variables: dict[str, Variable] = field(default_factory=dict)
    alpha: float | None = None
    left_out: tuple[LeftOut, ...] = ()
    """The rows that a model file's filter left out."""
    is_of_model: bool = False


def read_studies(source: ModelSource, options: SheetOptions, log: Log) -> Studies:
    """The findings of a sheet, a model file or a built network."""
    if isinstance(source, Network | Loaded) or Path(source).suffix.lower() == ".json":
        loaded = open_model(source, Log())
        evidence, factors = loaded.network.evidence, {v.name: v for v in loaded.network.factors}
        alpha = evidence.ranking.alpha if evidence and evidence.ranking else None
        studies = Studies(evidence.findings if evidence else (), loaded.paths, factors, alpha, is_of_model=True)
    elif (path := Path(source)).suffix.lower() == ".toml":
        review = read_review(path, log, with_univariable=options.with_univariable)
        studies = Studies(
            review.findings,
            review.paths,
            review.model.variables,
            review.model.spec.alpha,
            review.left_out,
            is_of_model=True,
        )
    else:
        studies = Studies(read_findings(path, log, options), (path,))
    if options.columns and studies.is_of_model:
        message = "A model names its sheet's columns itself."
        log.error("not-a-sheet", message, Place(option="columns"), "put these under [columns] in the model file.")
    if options.skip_rows and studies.is_of_model:
        answer = Edit((), {"skip_rows": options.skip_rows})
        log.error("not-a-sheet", "A model says itself which rows it skips.", Place(option="skip_rows"), "", answer)
    log.stop_on_errors()
    if not studies.findings:
        fix = 'give the sheet, or a model with evidence = "FILE".'
        raise refusal("no-sheet", "This model has no sheet of studies.", fix=fix)
    return studies


def ingest(
    source: File,
    out: File | None = None,
    *,
    sheet: str | None = None,
    mark: File | None = None,
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
    force: bool = False,
) -> Result[tuple[Finding, ...]]:
    """Read and check a sheet of studies. `out` gets the tidy table.

    `mark` gets a copy of the sheet with its problems marked, even when errors are then raised.
    """
    log, claim = Log(), Claim("ingest", force)
    if mark:
        from synthbn.files.sheet.marking import is_untouched

        _check_marking(Path(source), Path(mark), out)
        claim = replace(claim, is_sealed=is_untouched)
    try:
        studies = read_studies(source, SheetOptions(sheet, columns or {}, skip_rows), log)
        ask_of_doubts(studies.findings, "showing", log, has_model=studies.is_of_model)
        log.stop_on_errors()
    except InputError as error:
        if not mark:
            raise
        log.extend(error.problems)
        _mark_errors(Path(source), Path(mark), claim, log)
        raise InputError(log.problems) from error
    rows = finding_rows(studies.findings)
    files = table_files({Path(out): rows} if out else {})
    if mark:
        files |= _marked(Path(source), Path(mark), log)
    return Result(studies.findings, rows, log.problems, write_results(files, claim, [], studies.paths))


def _check_marking(source: Path, mark: Path, out: File | None) -> None:
    from synthbn.files.sheet.marking import check_copy_name

    if source.suffix.lower() in (".toml", ".json"):
        message = "Only a sheet can be marked, not a model."
        raise refusal("not-a-sheet", message, Place(str(source)), "give the sheet itself.")
    if mark.resolve() in (source.resolve(), out and Path(out).resolve()):
        message = "The marked copy needs a name of its own."
        raise refusal("would-replace", message, Place(str(mark)), "choose another name.", Option("mark"))
    check_copy_name(mark)


def _marked(source: Path, mark: Path, log: Log) -> dict[Path, Content]:
    from synthbn.files.sheet.marking import marked_copy

    return {mark: marked_copy(source, log.problems)}


def _mark_errors(source: Path, mark: Path, claim: Claim, log: Log) -> None:
    try:
        write_results(_marked(source, mark, log), claim, [], [source])
    except InputError as error:
        log.extend(error.problems)
        log.note("not-marked", "No marked copy was written.")
    else:
        log.note("marked", f"Wrote {mark}, with the problems marked.")


def rank(
    source: ModelSource,
    *,
    alpha: float | None = None,
    top: int | None = None,
    votes: bool = False,
    outcome: str | Sequence[str] = (),
    sheet: str | None = None,
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
) -> Result[tuple[Weight, ...]]:
    """Rank the variables of a sheet, or of a model's sheet, by their two-stage weights.

    Every outcome of a sheet counts, unless `outcome` names some. With `votes`, the rows are each study's vote.
    """
    if not (alpha is None or 0 < alpha < 1) or not (top is None or top >= 1):
        raise ValueError("alpha must be between 0 and 1, and top at least 1")
    log = Log()
    studies = read_studies(source, SheetOptions(sheet, columns or {}, skip_rows), log)
    findings = _of_outcomes(studies, listed(outcome), log)
    ask_of_doubts([f for f in findings if f.adjusted], "votes", log, has_model=studies.is_of_model)
    ranking = weigh(findings, studies.variables, alpha or studies.alpha, log).ranking
    log.stop_on_errors()
    assert ranking
    weights = ranking.weights[:top]
    warn_of_disputes(weights, log)
    message = f"Weights are relative to {ranking.patients:,} patients in {ranking.studies:,} independent studies."
    log.note("weight-total", message)
    log.note("weight-meaning", "A weight measures how much evidence there is, not how large the effect is.")
    rows = vote_rows(weights) if votes else weight_rows(weights, findings)
    return Result(weights, rows, log.problems)


def _of_outcomes(studies: Studies, labels: Sequence[str], log: Log) -> tuple[Finding, ...]:
    findings = studies.findings
    if labels:
        check_labels(labels, findings, Place(option="outcome"), log)
        log.stop_on_errors()
        ask_of_blanks([f for f in findings if f.adjusted and not f.outcome], log)
        log.stop_on_errors()
        findings, _ = keep_outcomes(findings, labels, log)
    outcomes = outcomes_of(findings)
    if len(outcomes) > 1 and not studies.is_of_model:
        message = f"Votes on all these outcomes were counted together: {counted(outcomes)}."
        log.note("outcomes", message, NOWHERE, "to count only some, name each.", Option("outcome"))
    return findings
