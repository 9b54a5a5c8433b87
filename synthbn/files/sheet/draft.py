"""A model file drafted from a sheet of studies."""

import os
import re
from itertools import combinations
from pathlib import Path

from synthbn.evidence.doubts import ask_of_set_aside
from synthbn.evidence.drafting.proposal import Proposal, propose
from synthbn.evidence.weights import weigh
from synthbn.files.model_text import comment, render, section
from synthbn.files.sheet.options import SheetOptions
from synthbn.files.sheet.reader import read_findings
from synthbn.model.problems import Log, Place, quoted
from synthbn.model.text import fold, listed, plural
from synthbn.model.toml_text import toml_value

_ENDING = re.compile(r"(?<=\w{3})(ing|ers?|ity|ic|es?|s)$")


def draft_model(source: Path, options: SheetOptions, folder: Path, log: Log) -> str:
    """The text of a model file that is to stand in `folder`."""
    findings = read_findings(source, log, options)
    ask_of_set_aside(findings, log, has_model=False)
    ranking = weigh(findings, {}, None, log).ranking
    assert ranking
    proposals = propose(findings, ranking.weights)
    kept = [proposal for proposal in proposals if not proposal.left_out]
    if not kept:
        fix = "check the column significant, or write a model file with typed weights."
        message = "No study found any variable significant, so there is no model to draft."
        log.error("nothing-significant", message, Place(str(source)), fix)
    log.stop_on_errors()
    message = f"The draft uses {len(kept)} of {plural(len(proposals), 'ranked variable')}. The rest are commented out."
    log.note("drafted", message)
    if names := [proposal.variable.name for proposal in kept if proposal.is_placeholder]:
        message = f"The states of {quoted(names)} are only placeholders."
        log.warn("placeholder-states", message, fix="type your own in the model file.")
    if names := [proposal.variable.name for proposal in kept if proposal.needs_check]:
        message = f"The draft has lines marked CHECK for {quoted(names)}."
        log.warn("unfinished-draft", message, fix="settle them in the model file.")
    twins = _twins(kept, log)
    is_taken = any(fold(finding.variable) == "outcome" for finding in findings)
    return render(
        "review.toml.j2",
        title=f"Draft from {source.name}",
        evidence=_path_from(folder, source),
        sheet=options.sheet,
        skip_rows=options.skip_rows,
        columns={field: _as_typed(listed(headers)) for field, headers in options.columns.items()},
        outcome="predicted outcome" if is_taken else "outcome",
        sections=[_section(proposal, twins.get(proposal.variable.name)) for proposal in proposals],
    )


def _as_typed(headers: tuple[str, ...]) -> str | tuple[str, ...]:
    return headers if len(headers) > 1 else headers[0]


def _twins(kept: list[Proposal], log: Log) -> dict[str, str]:
    """For each variable that may be the same factor as another, that other."""
    twins = {proposal.variable.name: proposal.twin for proposal in kept if proposal.twin}
    for first, second in combinations((proposal.variable.name for proposal in kept), 2):
        if second == twins.get(first) or first == twins.get(second) or _may_be_one(first, second):
            twins.setdefault(first, second)
            fix = "if so, spell them alike in the sheet, or use the line of aliases in the model file."
            message = f'"{first}" and "{second}" may be one factor, which the draft would count twice.'
            log.warn("similar-names", message, fix=fix)
    return twins


def _may_be_one(first: str, second: str) -> bool:
    """Whether one name begins the other, but for its endings: smoker and smoking, diabetes and diabetes mellitus."""
    stems = [[_ENDING.sub("", word) for word in fold(name).split()] for name in (first, second)]
    return all(ours == theirs for ours, theirs in zip(*stems, strict=False))


def _path_from(folder: Path, source: Path) -> str:
    folder, source = folder.resolve(), source.parent.resolve() / source.name
    # No relative path leads to another drive.
    return Path(os.path.relpath(source, folder) if source.drive == folder.drive else source).as_posix()


def _section(proposal: Proposal, twin: str | None) -> str:
    variable, weight = proposal.variable, proposal.weight
    heading = f"Rank {weight.rank}: significant in {weight.significant} of {plural(weight.tested, 'study', 'studies')}."
    if proposal.left_out:
        heading += f" Left out: {proposal.left_out}."
    keys = {"states": variable.states, "values": variable.values, "unit": variable.unit, "plus": variable.plus}
    lines = section(("variables", variable.name), {key: value for key, value in keys.items() if value}).split("\n")
    if proposal.left_out:
        lines = [f"# {line}" for line in lines]
    if twin:
        lines.append(f"# aliases = {toml_value([twin])}   # CHECK: if it is the same; then delete its own section")
    return "\n".join([*map(comment, (heading, *map(str, proposal.reasons))), *lines])
