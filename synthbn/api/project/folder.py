"""What a project's folder holds. Each model file in it is a version of the model."""

import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path, PureWindowsPath

from synthbn.files.model_file import TomlFile, beside, read_toml
from synthbn.model.problems import InputError, Log, Place, refusal

RESULTS = "results"
SCENARIOS = "scenarios"
ARTICLES = "articles"
DRAFTS = "articles/drafts"
DELETED = "deleted"
COHORTS = "cohorts.toml"
TABLE_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt", ".sav", ".dta", ".parquet")
_UNFIT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_LONGEST_STEM = 80


def files_in(folder: Path, *endings: str) -> list[Path]:
    """Not hidden files, Excel's lock files, or links that lead out of the folder."""
    paths = (path for path in folder.glob("*") if path.suffix.lower() in endings and path.is_file())
    return sorted(path for path in paths if not path.name.startswith((".", "~$")) and is_within(folder, path))


def tables_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in files_in(folder, *TABLE_ENDINGS)}


def is_within(folder: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def inside(folder: Path, path: Path) -> Path:
    """The same path, unless it or a file within it is a link that leads out of the project."""
    for each in (path, *(path.rglob("*") if is_within(folder, path) else ())):
        if not is_within(folder, each):
            message = "A link leads from here to outside the project's folder, which the workbench leaves alone."
            place = Place(each.relative_to(folder).as_posix())
            raise refusal("outside-folder", message, place, "put a copy in place of the link.")
    return path


def versions(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in files_in(folder, ".toml") if _is_model(path)}


def _is_model(path: Path) -> bool:
    """A file that cannot be read, or has lost its outcome, is taken for one, so that its fault is shown."""
    try:
        keys = read_toml(path).content
    except InputError:
        return path.name != COHORTS
    return isinstance(keys.get("outcome"), dict) or "evidence" in keys


def check_has_outcome(model: Path) -> None:
    """Every step takes that section for granted. Other faults are shown beside the controls that mend them."""
    try:
        file = read_toml(model)
    except InputError:
        return
    if not isinstance(file.content.get("outcome"), dict):
        fix = "open it in a text editor, and put the line [outcome] back above the outcome's name and method."
        raise refusal("no-outcome", "This version's file has lost its outcome.", Place(model.name), fix)


def named_files(file: TomlFile, *keys: str) -> list[str]:
    """The files under these keys of a model file, by default its sheets and its reference patients."""
    entries = [file.content.get(key) for key in keys or ("evidence", "reference")]
    names = [name for entry in entries for name in (entry if isinstance(entry, list) else [entry])]
    return [name for name in names if name and isinstance(name, str)]


def read_version(model: Path) -> TomlFile:
    """A model file that reads nothing outside its folder."""
    file, log = read_toml(model), Log()
    for name in named_files(file):
        if not is_within(model.parent, beside(model, name)):
            message = f'The model reads "{name}", which is outside the project\'s folder.'
            log.error("outside-folder", message, Place(model.name), "add a copy of that file to the project.")
    log.stop_on_errors()
    return file


def stamp(path: Path) -> str:
    """Changes whenever the file does, or one that it names."""
    if path.suffix.lower() != ".toml":
        return _size_and_time(path)
    try:
        file = read_toml(path)
    except InputError:
        return _size_and_time(path)
    parts = [file.text, *(_size_and_time(beside(path, name)) for name in named_files(file))]
    return sha256(repr(parts).encode()).hexdigest()


def _size_and_time(path: Path) -> str:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def revision(folder: Path) -> str:
    """Changes whenever one of the project's own files does. Results are not among them."""
    paths = [*files_in(folder, ".toml", *TABLE_ENDINGS), *files_in(folder / SCENARIOS, *TABLE_ENDINGS)]
    paths += files_in(folder / DRAFTS, ".json")
    return sha256(ascii([(path.name, stamp(path)) for path in paths]).encode()).hexdigest()


def free_path(folder: Path, name: str, content: bytes | None = None, planned: Iterable[Path] = ()) -> Path:
    """Where a file of this name can go without replacing another, even one that is only `planned`.

    One with the same `content` is no other.
    """
    typed = PureWindowsPath(name)
    stem = _UNFIT_IN_A_NAME.sub(" ", typed.stem).strip(" .~$")[:_LONGEST_STEM]
    if not stem:
        raise refusal("bad-name", f'"{name}" cannot name a file.', fix="use letters and digits.")
    taken = {path.name.casefold(): path for path in (folder / COHORTS, *planned, *folder.glob("*"))}
    path, number = folder / f"{stem}{typed.suffix}", 1
    while other := taken.get(path.name.casefold()):
        if other.is_file() and is_within(folder, other) and content is not None and other.read_bytes() == content:
            return other
        number += 1
        path = folder / f"{stem} ({number}){typed.suffix}"
    return path
