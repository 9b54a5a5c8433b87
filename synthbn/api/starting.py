"""init, demo and answer: a project's own files, started and amended."""

import os
import tomllib
from functools import partial
from pathlib import Path
from typing import Any, Literal

import synthbn
from synthbn.api.result import File, Result
from synthbn.files.bundled import FIRST_EXAMPLES, LITERATURE, SCENARIOS, STARTER_MODEL
from synthbn.files.claim import Claim
from synthbn.files.output import write_files
from synthbn.files.record import read_record
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.files.source import fingerprint
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, Log, Place, refusal, suggest
from synthbn.model.spec import SkipRows


def _contents(folder: Path, target: Path) -> dict[Path, bytes]:
    return {target / path.name: path.read_bytes() for path in sorted(folder.glob("*.*"))}


def example_names() -> list[str]:
    return sorted(path.name for path in LITERATURE.iterdir() if path.is_dir())


def example_files(name: str, folder: Path) -> dict[Path, bytes]:
    names = example_names()
    if name.lower() not in names:
        raise refusal("no-example", f'There is no example "{name}".', Place(option="example"), suggest(name, names))
    return _contents(LITERATURE / name.lower(), folder) | _contents(SCENARIOS / name.lower(), folder / "scenarios")


def _blank(folder: Path) -> dict[Path, bytes]:
    from synthbn.files.sheet.starter import blank_workbook

    model = STARTER_MODEL.read_bytes()
    return {folder / "studies.xlsx": blank_workbook(), folder / "model.toml": model}


def _is_as_shipped(folder: Path, example: str, path: Path) -> bool:
    """The blank model file, or a file of this example that version 0.1 copied."""
    sha256, name = fingerprint(path), Path(os.path.relpath(path, folder)).as_posix()
    first_files = FIRST_EXAMPLES.read_text(encoding="utf-8").splitlines()
    return sha256 == fingerprint(STARTER_MODEL) or f"{sha256}  {example.lower()}/{name}" in first_files


def init(
    folder: File,
    *,
    example: str | None = None,
    source: File | None = None,
    sheet: str | None = None,
    columns: Columns | None = None,
    skip_rows: SkipRows | None = None,
    reference: File | None = None,
    method: Literal["ranked", "effects"] | None = None,
    force: bool = False,
) -> Result[Path]:
    """Write a blank workbook with a model file, a bundled example, or a model file drafted from the sheet `source`.

    A draft takes bands and labels from the `reference` patients where the sheet gives too few.
    """
    if example and source:
        raise ValueError("give example or source, not both")
    if method not in (None, "ranked", "effects") or ((reference or method) and not source):
        raise ValueError('method must be "ranked" or "effects", and both it and reference need source')
    folder, log = Path(folder), Log()
    if source:
        from synthbn.files.sheet.draft import draft_model

        patients = Path(reference) if reference else None
        options = SheetOptions(sheet, columns or {}, skip_rows)
        text = draft_model(Path(source), options, folder, log, reference=patients, method=method)
        files = {folder / "model.toml": text.encode()}
    else:
        files = example_files(example, folder) if example else _blank(folder)
    command = "init-from" if source else f"init-{example.lower()}" if example else "init"
    claim = Claim(command, force, folder, is_sealed=partial(_is_as_shipped, folder, example or ""))
    log.stop_on_errors()
    write_files(files, inputs=[Path(path) for path in (source, reference) if path], claim=claim)
    return Result(folder, [{"file": str(path)} for path in files], log.problems, tuple(files))


def demo(folder: File, *, example: str = "barretts", force: bool = False) -> Result[dict[str, Result[Any]]]:
    """Copy an example, and run the steps that its `demo.toml` lists. The value holds each step's result by heading."""
    folder = Path(folder)
    listed = tomllib.loads(example_files(example, folder)[folder / "demo.toml"].decode())["steps"]
    if not force:
        _check_results(listed, folder)
    init(folder, example=example, force=force)
    steps = {}
    for step in listed:
        files = {key: _within(folder, names) for key, names in step["files"].items()}
        options = step.get("options", {}) | ({"force": force} if "out" in files else {})
        steps[step["heading"]] = getattr(synthbn, step["command"])(**files, **options)
    log = Log()
    log.extend(note for result in steps.values() for note in result.notes)
    reports = tuple(path for result in steps.values() for path in result.files if path.name == "report.html")
    return Result(steps, [], log.problems, reports)


def _check_results(steps: list[dict[str, Any]], folder: Path) -> None:
    """Edited results of any step stop the demo before its first. Each step sees to its own network's recipe."""
    from synthbn.api.writing import check_folder

    log = Log()
    for step in steps:
        if out := step["files"].get("out"):
            recipes = [written.recipe for written in read_record(folder / out).values()]
            claim = Claim(step["command"], folder=folder / out, recipes=recipes)
            try:
                check_folder(claim)
            except InputError as error:
                log.extend(error.problems)
    log.stop_on_errors()


def _within(folder: Path, names: str | list[str]) -> Path | list[Path]:
    return folder / names if isinstance(names, str) else [folder / name for name in names]


def answer(model: File, *edits: Edit) -> None:
    """Make these edits, each one of a problem's `answers`, in the model file. Its comments are kept."""
    from synthbn.files.model_file import read_toml
    from synthbn.files.model_text import edited

    path = Path(model)
    write_files({path: edited(read_toml(path).text, edits)}, inputs=())
