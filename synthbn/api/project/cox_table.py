"""A paper's table of a Cox model, on its way to becoming a version."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from synthbn.api.cox import cox
from synthbn.api.project.changes import Contents
from synthbn.files.model_file import parse_toml
from synthbn.files.model_text import edited
from synthbn.files.source import Dropped
from synthbn.methods.reading import checked_model
from synthbn.model.answers import FILL_IN, Edit, Option
from synthbn.model.problems import InputError, Log, Problem

OPTIONS = ("sheet", "skip_rows", "coefficients", "hazard_ratios")
"""The keywords of `cox` that say how the table is read."""

_HEADINGS = {"coefficients": "coefficient", "hazard_ratios": "hazard_ratio"}


@dataclass(frozen=True)
class CoxDraft:
    text: str
    rows: list[dict[str, Any]]
    """How each was understood."""
    unbanded: dict[str, str]
    """The unit of each factor that has no states yet."""
    undecided: dict[str, tuple[str, float]]
    """The heading and value of each term that may be per unit, or yes/no."""
    competing: bool


def cox_draft(table: Dropped, options: dict[str, Any], log: Log) -> CoxDraft:
    try:
        result = cox(table, **options)
    except InputError as error:
        raise InputError(map(_about_the_table, error.problems)) from error
    log.extend(_about_the_table(note) for note in result.notes if note.code != "unfinished-draft")
    keys = tomllib.loads(result.value)
    unbanded = {name: each.get("unit", "") for name, each in keys["variables"].items() if each["states"] == FILL_IN}
    undecided = {
        row["term"]: (heading, row[column])
        for heading, column in _HEADINGS.items()
        for row in result.rows
        if keys["outcome"].get(heading, {}).get(row["term"]) == FILL_IN
    }
    return CoxDraft(result.value, list(result.rows), unbanded, undecided, "competing" in keys["outcome"])


def _about_the_table(problem: Problem) -> Problem:
    """Without the answers that are asked for later, or that would fit a model on patients."""
    answers = tuple(each for each in problem.answers if isinstance(each, Option) and each.name in OPTIONS)
    return replace(problem, answers=answers, fix=problem.fix if answers or not problem.answers else "")


def per_unit(draft: CoxDraft, term: str) -> list[Edit]:
    heading, value = draft.undecided[term]
    return [Edit(("outcome", heading), {term: value})]


def yes_or_no(draft: CoxDraft, term: str) -> list[Edit]:
    heading, value = draft.undecided[term]
    return [Edit(("outcome", heading), {term: {"Yes": value}}), Edit(("variables", term), {"states": ["No", "Yes"]})]


def finished(draft: CoxDraft, model: Path, outcome: str, edits: Iterable[Edit]) -> Contents:
    """`edits` fill in what the table left open."""
    names = Edit((), {"title": f"Cox model of {outcome}"}), Edit(("outcome",), {"name": outcome})
    lines = edited(draft.text, [*names, *edits]).splitlines(keepends=True)
    text = "".join(line for line in lines if not (line.startswith("#") and FILL_IN in line))
    checked_model(parse_toml(text, model), Log())
    return {model: text.encode()}
