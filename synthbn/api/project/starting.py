"""The ways to start a project: from the user's sheet, an example, or a blank workbook."""

from dataclasses import dataclass
from pathlib import Path

from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import TABLE_ENDINGS, free_path, versions
from synthbn.api.starting import example_files, example_names
from synthbn.files.bundled import LITERATURE
from synthbn.files.model_file import read_toml
from synthbn.files.model_text import render
from synthbn.files.sheet.starter import blank_workbook
from synthbn.files.source import Dropped
from synthbn.files.table.reader import read_table, sheet_names
from synthbn.model.problems import InputError, Log, Place, refusal

_CANNOT_BE_ANSWERED = ("damaged", "past-limit", "not-installed")


@dataclass(frozen=True)
class Outline:
    """A version, in a list of them."""

    name: str
    title: str = ""
    method: str = ""
    factors: tuple[str, ...] = ()


def outline(model: Path) -> Outline:
    try:
        keys = read_toml(model).content
    except InputError:
        return Outline(model.stem)
    variables = keys.get("variables")
    factors = tuple(variables) if isinstance(variables, dict) else ()
    method = outcome.get("method", "") if isinstance(outcome := keys.get("outcome"), dict) else ""
    return Outline(model.stem, str(keys.get("title", "")), str(method), factors)


def check_table(dropped: Dropped, log: Log) -> None:
    """Refuses what is no table at all. What is wrong inside a table is shown once it is in the project."""
    if Path(dropped.name).suffix.lower() not in TABLE_ENDINGS:
        fix = "give an Excel workbook or a CSV file."
        raise refusal("wrong-extension", "This is not a table.", Place(dropped.name), fix)
    has_several_sheets = len(sheet_names(dropped)) > 1
    try:
        read_table(dropped, Log().private)
    except InputError as error:
        if not has_several_sheets or any(problem.code in _CANNOT_BE_ANSWERED for problem in error.problems):
            log.extend(error.problems)
    log.stop_on_errors()


def kept(folder: Path, dropped: Dropped) -> tuple[Path, Contents]:
    """A dropped file's place in the folder, beside any other of its name."""
    path = free_path(folder, dropped.name, dropped.content)
    return path, {path: dropped.content}


def from_sheet(sheet: Path) -> tuple[Path, Contents]:
    """A new version that has a sheet, and no choices yet."""
    model = free_path(sheet.parent, "model.toml")
    return model, {model: render("started.toml.j2", title=sheet.stem, evidence=sheet.name).encode()}


def without_a_sheet(folder: Path) -> tuple[Path, Contents]:
    """A new version whose studies are to come from articles."""
    model = free_path(folder, "model.toml")
    return model, {model: render("started.toml.j2", title=folder.name, evidence="").encode()}


def from_dropped(folder: Path, dropped: Dropped) -> tuple[Path, Contents]:
    sheet, copy = kept(folder, dropped)
    model, started = from_sheet(sheet)
    return model, {**copy, **started}


def from_blank(folder: Path) -> tuple[Path, Contents]:
    return from_dropped(folder, Dropped("studies.xlsx", blank_workbook()))


def examples() -> dict[str, str]:
    """The title of each bundled example that has a model file."""
    models = {name: list(versions(LITERATURE / name).values()) for name in example_names()}
    titles = {name: outline(paths[0]).title for name, paths in models.items() if paths}
    return {name: title.partition(":")[0] for name, title in titles.items()}


def from_example(folder: Path, name: str) -> tuple[Path, Contents]:
    contents, log = example_files(name, folder), Log()
    for path, content in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            message = "The example has a file of this name too."
            log.error("would-replace", message, Place(path.name), "open the example in an empty folder.")
    log.stop_on_errors()
    fullest = max(versions(LITERATURE / name).values(), key=lambda path: len(outline(path).factors))
    return folder / fullest.name, contents
