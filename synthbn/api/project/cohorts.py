"""What the user chose for each cohort. `cohorts.toml` has a section of `validate`'s keywords for each file's name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StrictBool

from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import COHORTS, inside, named_files, tables_in, versions
from synthbn.files.cohort.dates import Order
from synthbn.files.cohort.follow_up import Competing
from synthbn.files.cohort.options import VALIDATION_ONLY, CohortOptions
from synthbn.files.model_file import TomlFile, parse_toml, read_toml
from synthbn.files.model_text import edited
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, Log, refusal
from synthbn.model.spec import Label, Labels, Number, Section, SkipRows
from synthbn.model.text import fold
from synthbn.model.timeline import Duration
from synthbn.validation.roc import SeMethod

Choices = dict[str, Any]

_HEADING = "# How each cohort is read, as the keywords of synthbn's `validate`. No patient's row is kept here.\n"
_BY_FACTOR = ("columns", "values", "units")
_LISTS = ("censored", "unknown", "as_typed", "ids", "subgroup")
_FOR_SCORING = (*_BY_FACTOR, "unknown", "as_typed", "ids", "sheet", "horizon")
_RESTING_ON = {
    "outcome": ("positive", "censored", "competing"),
    "positive": ("censored", "competing"),
    "follow_up": ("follow_up_unit", "start", "end", "dates"),
    "start": ("follow_up", "follow_up_unit", "dates"),
    "end": ("dates",),
}


class _Chosen(Section):
    """`start` and `end` are empty while the user has asked for two dates, and not yet said which."""

    outcome: str | None = None
    positive: str | None = None
    follow_up: str | None = None
    follow_up_unit: Label | None = None
    start: str | None = None
    end: str | None = None
    dates: Order | None = None
    horizon: Annotated[str, AfterValidator(lambda typed: str(Duration.parse(typed)))] | None = None
    competing: Competing | None = None
    censored: Labels = ()
    columns: dict[Label, str] = {}
    values: dict[Label, dict[str, Label]] = {}
    units: dict[Label, Label] = {}
    unknown: Labels = ()
    as_typed: Labels = ()
    ids: Labels = ()
    sheet: str | None = None
    skip_rows: SkipRows | None = None
    threshold: Annotated[Number, Field(ge=0, le=1)] | None = None
    se: SeMethod = "delong"
    complete_only: StrictBool = False
    subgroup: Labels = ()
    exact_curves: StrictBool = False


def _file(folder: Path) -> TomlFile:
    path = inside(folder, folder / COHORTS)
    return read_toml(path) if path.exists() else parse_toml(_HEADING, path)


def known_cohorts(folder: Path) -> list[str]:
    return list(_file(folder).content)


def tables_of_patients(folder: Path) -> dict[str, Path]:
    """The folder's tables, but for the sheets of studies."""
    sheets = set()
    for model in versions(folder).values():
        with suppress(InputError):
            sheets.update(named_files(read_toml(model), "evidence"))
    return {name: path for name, path in tables_in(folder).items() if name not in sheets}


def choices_for(folder: Path, cohort: str) -> Choices:
    return _checked(_file(folder), cohort)


def _checked(file: TomlFile, cohort: str) -> Choices:
    section = file.content.get(cohort, {})
    if not isinstance(section, dict):
        raise refusal("bad-key", "This is not a section.", file.at(cohort), f'head it ["{cohort}"].')
    own = replace(file, content=section, at=partial(file.at, cohort))
    return own.checked(_Chosen, Log()).model_dump(exclude_defaults=True)


def with_choices(folder: Path, cohort: str, keys: Choices) -> Contents:
    """None removes a key."""
    path = folder / COHORTS
    after = parse_toml(edited(_file(folder).text, [Edit((cohort,), keys)]), path)
    _checked(after, cohort)
    return {path: after.text.encode()}


def without_choices(folder: Path, cohort: str) -> Contents:
    """A file that cannot be read at all is begun again."""
    try:
        text = edited(_file(folder).text, [Edit((), {cohort: None})])
    except InputError:
        text = _HEADING
    return {folder / COHORTS: text.encode()}


def chosen(choices: Choices, keys: Choices) -> Choices:
    """The keys to set for these. What was said of one column is not carried over to the next."""
    changed = [key for key, value in keys.items() if value != choices.get(key)]
    return dict.fromkeys(resting for key in changed for resting in _RESTING_ON.get(key, ())) | keys


def with_follow_up(choices: Choices, column: str | None, *, is_between_dates: bool) -> Choices:
    cleared = dict.fromkeys(("start", "end", "dates")) if "start" in choices else {}
    return cleared | ({"start": "", "end": ""} if is_between_dates else {"follow_up": column})


def answered(choices: Choices, answer: Choices) -> Choices:
    """The same for a question's answer, which adds to a list."""
    lists = {key: [*choices.get(key, ()), value] for key, value in answer.items() if key in _LISTS}
    if "ids" in answer and "none" in lists["ids"]:
        lists["ids"] = [answer["ids"]]
    return chosen(choices, answer | lists)


def with_entry(choices: Choices, key: str, factor: str, entry: object) -> Choices:
    """The key to set so that a factor has this entry in a table or a list, or none."""
    others = [name for name in choices.get(key, ()) if fold(name) != fold(factor)]
    if key in _LISTS:
        return {key: [*others, *([factor] if entry else [])] or None}
    return {key: {name: choices[key][name] for name in others} | ({factor: entry} if entry else {}) or None}


def with_column(choices: Choices, factor: str, column: str | None) -> Choices:
    """With no column, the factor is unknown for everyone."""
    entries = {"columns": column, "unknown": not column, "values": None, "units": None, "as_typed": None}
    keys: Choices = {}
    for key, entry in entries.items():
        keys |= with_entry(choices, key, factor, entry)
    return {key: value for key, value in keys.items() if value != choices.get(key)}


def with_reading(choices: Choices, factor: str, value: str, state: str | None) -> Choices:
    earlier: dict[str, str] = next(
        (own for name, own in choices.get("values", {}).items() if fold(name) == fold(factor)), {}
    )
    readings = {typed: each for typed, each in earlier.items() if fold(typed) != fold(value)}
    return with_entry(choices, "values", factor, readings | ({value: state} if state else {}))


def keywords_for(command: str, choices: Choices, factors: Sequence[str], *, is_timed: bool) -> Choices:
    """Those that the command can use with these factors. All versions of the model share a cohort's choices."""
    keywords, own = dict(choices), set(map(fold, factors))
    for key in choices.keys() & _BY_FACTOR:
        keywords[key] = {name: each for name, each in choices[key].items() if fold(name) in own}
    for key in choices.keys() & {"unknown", "as_typed"}:
        keywords[key] = tuple(name for name in choices[key] if fold(name) in own)
    unused = set(VALIDATION_ONLY if command == "update" else ())
    if command == "predict":
        unused = choices.keys() - _FOR_SCORING
    if command == "predict" or not has_follow_up(choices):
        unused |= {"competing", "censored"} | (set() if is_timed else {"horizon"})
    return {key: value for key, value in keywords.items() if key not in unused and value not in ((), {})}


def has_follow_up(choices: Mapping[str, Any]) -> bool:
    return "start" in choices or bool(CohortOptions(outcome="", follow_up=choices.get("follow_up")).times.names)
