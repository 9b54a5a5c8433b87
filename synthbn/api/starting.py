"""init, demo and answer: a project's own files, started and amended."""

import tomllib
from pathlib import Path
from typing import Any, Literal

import synthbn
from synthbn.api.result import File, Result
from synthbn.files.bundled import LITERATURE, SCENARIOS, STARTER_MODEL
from synthbn.files.output import write_files
from synthbn.files.sheet.options import Columns, SheetOptions
from synthbn.model.answers import Edit
from synthbn.model.problems import Log, Place, refusal, suggest
from synthbn.model.spec import SkipRows


def _contents(folder: Path, target: Path) -> dict[Path, bytes]:
    return {target / path.name: path.read_bytes() for path in sorted(folder.glob("*.*"))}


def _example(name: str, folder: Path) -> dict[Path, bytes]:
    names = sorted(path.name for path in LITERATURE.iterdir() if path.is_dir())
    if name.lower() not in names:
        raise refusal("no-example", f'There is no example "{name}".', Place(option="example"), suggest(name, names))
    return _contents(LITERATURE / name.lower(), folder) | _contents(SCENARIOS / name.lower(), folder / "scenarios")


def _blank(folder: Path) -> dict[Path, bytes]:
    from synthbn.files.sheet.starter import blank_workbook

    model = STARTER_MODEL.read_bytes()
    return {folder / "studies.xlsx": blank_workbook(), folder / "model.toml": model}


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
) -> Result[Path]:
    """Write a blank workbook with a model file, a bundled example, or a model file drafted from the sheet `source`.

    A draft takes bands and labels from the `reference` patients where the sheet gives too few.
    It replaces no file but the blank project's model file, while that is untouched.
    """
    if example and source:
        raise ValueError("give example or source, not both")
    if method not in (None, "ranked", "effects") or ((reference or method) and not source):
        raise ValueError('method must be "ranked" or "effects", and both it and reference need source')
    folder, log = Path(folder), Log()
    blank = STARTER_MODEL.read_bytes()
    if source:
        from synthbn.files.sheet.draft import draft_model

        patients = Path(reference) if reference else None
        options = SheetOptions(sheet, columns or {}, skip_rows)
        text = draft_model(Path(source), options, folder, log, reference=patients, method=method)
        files = {folder / "model.toml": text.encode()}
    else:
        files = _example(example, folder) if example else _blank(folder)
    for path, content in files.items():
        if path.exists() and not (path.is_file() and path.read_bytes() in (content, blank)):
            message = "This file already exists, and would be lost."
            log.error("would-replace", message, Place(str(path)), "move it, or choose a new folder.")
    log.stop_on_errors()
    write_files(files, inputs=[Path(source)] if source else [])
    return Result(folder, [{"file": str(path)} for path in files], log.problems, tuple(files))


def demo(folder: File, *, example: str = "barretts") -> Result[dict[str, Result[Any]]]:
    """Copy an example, and run the steps that its `demo.toml` lists. The value holds each step's result by heading."""
    folder = init(folder, example=example).value
    steps = {}
    for step in tomllib.loads((folder / "demo.toml").read_text(encoding="utf-8"))["steps"]:
        files = {key: _within(folder, names) for key, names in step["files"].items()}
        steps[step["heading"]] = getattr(synthbn, step["command"])(**files, **step.get("options", {}))
    log = Log()
    log.extend(note for result in steps.values() for note in result.notes)
    reports = tuple(path for result in steps.values() for path in result.files if path.name == "report.html")
    return Result(steps, [], log.problems, reports)


def _within(folder: Path, names: str | list[str]) -> Path | list[Path]:
    return folder / names if isinstance(names, str) else [folder / name for name in names]


def answer(model: File, *edits: Edit) -> None:
    """Make these edits, each one of a problem's `answers`, in the model file. Its comments are kept."""
    from synthbn.files.model_file import read_toml
    from synthbn.files.model_text import edited

    path = Path(model)
    write_files({path: edited(read_toml(path).text, edits)}, inputs=())
