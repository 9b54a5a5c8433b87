"""A model file drafted from a sheet of studies."""

import os
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Literal

from synthbn.evidence.doubts import ask_of_set_aside, is_unsettled
from synthbn.evidence.drafting.proposal import Proposal, may_be_one, propose
from synthbn.evidence.logarithms import with_plain_names
from synthbn.evidence.outcomes import Studied, counted, keep_outcomes, outcome_groups, outcomes_of
from synthbn.evidence.row_numbers import rows_of
from synthbn.evidence.weights import can_weigh, weigh
from synthbn.files.cohort.describing import describe_columns
from synthbn.files.model_text import comment, render, section
from synthbn.files.sheet.options import SheetOptions
from synthbn.files.sheet.reader import read_findings
from synthbn.files.table.reader import read_table
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold, listed, plural
from synthbn.model.toml_text import toml_value

DraftMethod = Literal["ranked", "effects"]


def draft_model(
    source: Path, options: SheetOptions, folder: Path, log: Log, *, reference: Path | None, method: DraftMethod | None
) -> str:
    """The text of a model file that is to stand in `folder`. With no `method`, it is ranked if the sheet allows."""
    every_row = with_plain_names(read_findings(source, log, options))
    ask_of_set_aside(every_row, log, has_model=False)
    groups = outcome_groups(every_row)
    findings = _of_outcome(every_row, groups, log)
    for_effects = method == "effects" or (method is None and not can_weigh(findings))
    ranking = None
    settled = [finding for finding in findings if not is_unsettled(finding)]
    if doubtful := [finding for finding in findings if finding.adjusted and is_unsettled(finding)]:
        message = f"The draft's ranking is without the rows that are still in doubt ({rows_of(doubtful)})."
        log.warn("unsettled-rows", message, doubtful[0].place, "build the model, which asks about them.")
    if can_weigh(settled) or not (for_effects or doubtful):
        # Remarks on votes would mislead a draft of effects. Questions wait for the build, which has lines to paste.
        ranking = weigh(settled, {}, None, Log() if for_effects else log, needed=()).ranking
    columns = None
    if reference:
        variables = list(dict.fromkeys(finding.variable for finding in findings))
        columns = describe_columns(read_table(reference, log.private, expect=variables), variables)
    proposals = propose(findings, every_row, ranking.weights if ranking else (), columns, for_effects=for_effects)
    kept = [proposal for proposal in proposals if not proposal.left_out]
    if not kept and columns is not None and not columns.keys() & {proposal.variable.name for proposal in proposals}:
        message = f"No column is named as a variable of the sheet: {quoted(p.variable.name for p in proposals)}."
        log.error("no-column", message, Place(str(reference)), "name the columns as the sheet names its variables.")
    elif not kept:
        fix = "check the column significant, or write a model file with typed weights."
        message = "No study found any variable significant, so there is no model to draft."
        log.error("nothing-significant", message, Place(str(source)), fix)
    log.stop_on_errors()
    message = f"The draft uses {len(kept)} of {plural(len(proposals), 'variable')}. The rest are commented out."
    log.note("drafted", message)
    if names := [proposal.variable.name for proposal in kept if proposal.is_placeholder]:
        message = f"The states or units of {quoted(names)} are only placeholders."
        log.warn("placeholder-states", message, fix="type your own in the model file.")
    if names := [proposal.variable.name for proposal in kept if proposal.needs_check]:
        message = f"The draft has lines marked CHECK for {quoted(names)}."
        log.warn("unfinished-draft", message, fix="settle them in the model file.")
    twins = _twins(kept, log)
    studied_as = [studied.label for studied in groups[0]] if groups else []
    taken = {fold(finding.variable) for finding in every_row}
    name = next(name for name in (*studied_as[:1], "outcome", "predicted outcome") if fold(name) not in taken)
    return render(
        "review.toml.j2",
        title=f"Draft from {source.name}",
        evidence=_path_from(folder, source),
        sheet=options.sheet,
        skip_rows=options.skip_rows,
        columns={field: _as_typed(listed(headers)) for field, headers in options.columns.items()},
        reference=reference and _path_from(folder, reference),
        outcome=name,
        studied_as=studied_as,
        outcomes=[counted(group) for group in groups],
        has_choice=len(outcomes_of(every_row)) > 1,
        for_effects=for_effects,
        sections=[_section(proposal, twins.get(proposal.variable.name)) for proposal in proposals],
    )


def _as_typed(headers: tuple[str, ...]) -> str | tuple[str, ...]:
    return headers if len(headers) > 1 else headers[0]


def _of_outcome(findings: Sequence[Finding], groups: Sequence[Sequence[Studied]], log: Log) -> Sequence[Finding]:
    """The rows on the likeliest outcome and its like. Those that name none stay, as the build asks about them."""
    if len(outcomes_of(findings)) < 2:
        return findings
    message = f"The sheet has several outcomes, and the draft counts these as one: {counted(groups[0])}."
    log.warn("drafted-outcome", message, fix="settle studied_as in the model file.")
    return keep_outcomes(findings, ["", *(studied.label for studied in groups[0])], log)[0]


def _twins(kept: list[Proposal], log: Log) -> dict[str, str]:
    """For each variable that may be the same factor as another, that other."""
    twins = {proposal.variable.name: proposal.twin for proposal in kept if proposal.twin}
    for first, second in combinations((proposal.variable.name for proposal in kept), 2):
        if second == twins.get(first) or first == twins.get(second) or may_be_one(first, second):
            twins.setdefault(first, second)
            fix = "if so, spell them alike in the sheet, or use the line of aliases in the model file."
            message = f'"{first}" and "{second}" may be one factor, which the draft would count twice.'
            log.warn("similar-names", message, fix=fix)
    return twins


def _path_from(folder: Path, source: Path) -> str:
    folder, source = folder.resolve(), source.parent.resolve() / source.name
    # No relative path leads to another drive.
    return Path(os.path.relpath(source, folder) if source.drive == folder.drive else source).as_posix()


def _section(proposal: Proposal, twin: str | None) -> str:
    variable, weight = proposal.variable, proposal.weight
    heading = "Not ranked, for want of an n or a sure verdict."
    if weight:
        studies = plural(weight.tested, "study", "studies")
        heading = f"Rank {weight.rank}: significant in {weight.significant} of {studies}."
    if proposal.left_out:
        heading += f" Left out: {proposal.left_out}."
    keys = {key: getattr(variable, key) for key in ("states", "values", "unit", "plus", "column")}
    lines = section(("variables", variable.name), {key: value for key, value in keys.items() if value}).split("\n")
    if proposal.left_out:
        lines = [f"# {line}" for line in lines]
    if twin:
        lines.append(f"# aliases = {toml_value([twin])}   # CHECK: if it is the same; then delete its own section")
    return "\n".join([*map(comment, (heading, *map(str, proposal.reasons))), *lines])
