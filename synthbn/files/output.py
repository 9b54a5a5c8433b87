"""Writing results: all files or none, never over an input or the user's work, and with users' text kept as text."""

import re
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from synthbn.files.source import fingerprint
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place, refusal

Writer = Callable[[Path], None]

WRITTEN_LIST = ".synthbn-written"
"""In a report's folder, the SHA-256 and name of each of the report's files."""
_LISTED = re.compile(r"^([0-9a-f]{64})  ((?:figures/|tables/)?\w[\w .-]*)$", re.MULTILINE)
_FORMULA_START = re.compile(r"\s*[-+=@]")
_HARMLESS = re.compile(r"\s*(?:[-+=/ ]+|[-+]ve|[-+]inf|[-+][.,]?\d(?!.*(?:[^\W\d][\w.]*\(|[|!=&@]))[^\n]*)\s*")


def write_files(
    files: Mapping[Path, str | bytes | Writer],
    *,
    inputs: Iterable[Path],
    fingerprints: Iterable[str] = (),
    obsolete: Iterable[Path] = (),
) -> None:
    """Write every file beside its target, and rename them only when all are whole.

    A file whose SHA-256 is in `fingerprints` is an input too. `obsolete` files are deleted last, but never an input.
    """
    sources, digests = [path for path in inputs if path.exists()], set(fingerprints)
    path = Path()
    try:
        with _terminating_gently(), ExitStack() as tidy, ExitStack() as undo:
            for path in files:
                _check_target(path, sources, digests)
            drafts = {}
            for path, content in files.items():
                drafts[path] = _draft(path.resolve(), content, undo)
            for path, draft in drafts.items():
                _swap(draft, path.resolve(), undo, tidy)
            undo.pop_all()
    except OSError as error:
        fix = "close it in other programs, check that the disk has room, or choose another place."
        message = f"The file cannot be written: {error.strerror or error}."
        raise refusal("cannot-write", message, Place(str(path)), fix) from error
    for path in obsolete:
        _delete(path, [*sources, *files], digests)


@contextmanager
def _terminating_gently() -> Iterator[None]:
    """By default SIGTERM ends Python on the spot, which would leave drafts behind."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            stack.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        yield


def _swap(draft: Path, target: Path, undo: ExitStack, tidy: ExitStack) -> None:
    """Put a draft in place, and keep the earlier file until all the others are in place too."""
    if target.exists():
        earlier = draft.with_name(f"{draft.name}.old")
        tidy.callback(earlier.unlink, missing_ok=True)
        try:
            earlier.hardlink_to(target)
        except OSError:  # A memory stick or a network drive may have no links.
            shutil.copy2(target, earlier)
        undo.callback(earlier.replace, target)
    else:
        undo.callback(target.unlink, missing_ok=True)
    draft.replace(target)


def _delete(path: Path, kept: list[Path], digests: set[str]) -> None:
    try:
        if path.is_file() and not any(map(path.samefile, kept)) and not (digests and fingerprint(path) in digests):
            path.unlink()
    except OSError as error:
        message = f"The results were written, but this file of an earlier run cannot be deleted: {error.strerror}."
        fix = "close it in other programs, and delete it."
        raise refusal("cannot-delete", message, Place(str(path)), fix) from error


def _check_target(path: Path, inputs: list[Path], digests: set[str]) -> None:
    place, target = Place(str(path)), path.resolve()
    if blocker := next((folder for folder in target.parents if folder.is_file()), None):
        message = f'"{blocker.name}" is a file, so it cannot hold results.'
        raise refusal("cannot-write", message, place, "choose another name.")
    if not target.exists():
        return
    if source := next((source for source in inputs if target.samefile(source)), None):
        message = f'Writing here would replace the input "{source}".'
        raise refusal("would-replace", message, place, "choose another name.")
    if not target.is_file():
        raise refusal("cannot-write", "This is a folder or a device, not a file.", place, "give a file's name.")
    if digests and fingerprint(target) in digests:
        message = "Writing here would replace a file that the network was built from."
        raise refusal("would-replace", message, place, "choose another name.")
    # A file that is read-only, or open in Excel, must stop the job before any other has been replaced.
    target.open("r+b").close()


def _draft(target: Path, content: str | bytes | Writer, undo: ExitStack) -> Path:
    for folder in reversed(target.parents):
        if not folder.exists():
            undo.callback(_remove_if_empty, folder)
            folder.mkdir(exist_ok=True)
    draft = target.with_name(f".synthbn-{secrets.token_hex(8)}{target.suffix}")
    undo.callback(draft.unlink, missing_ok=True)
    draft.touch(exist_ok=False)
    if target.exists():
        shutil.copymode(target, draft)
    if callable(content):
        content(draft)
    else:
        # A file name in another encoding reaches Python as lone surrogates.
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    return draft


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def in_place_of_earlier(made: dict[str, bytes], out: Path) -> dict[Path, str | bytes | None]:
    """Only a file that is listed, and unchanged since, is synthbn's to replace or delete. None is to be deleted."""
    log = Log()
    digests = {name: sha256(content).hexdigest() for name, content in made.items()}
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
    files: dict[Path, str | bytes | None] = {out / name: content for name, content in made.items()}
    files |= {out / name: None for name in present if name not in made and present[name] == earlier[name]}
    return files | {out / WRITTEN_LIST: "".join(f"{digest}  {name}\n" for name, digest in digests.items())}


def safe_cell(text: str) -> str:
    """Text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text) else text
