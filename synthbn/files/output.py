"""Writing results: all files or none, never over an input or the user's work, and with users' text kept as text."""

import re
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from synthbn.files.claim import Claim
from synthbn.files.signals import ending_tidily
from synthbn.files.source import fingerprint, perhaps_open
from synthbn.model.problems import InputError, Log, Place, refusal

Writer = Callable[[Path], None]

_FORMULA_START = re.compile(r"\s*[-+=@]")
_NUMBER = r"[-+](?>[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?%?)"
# No formula has a word, a bracket or a second number straight after a number, as "-0.5 (-1 to 0)" has.
_WORDS_AFTER = r"\s*[\w(\[](?!.*(?:[^\W\d][\w.]*\(|[|!=&@]))[^\n]*"
_HARMLESS = re.compile(rf"\s*(?:[-+=/ ]+|[-+]ve|[-+]inf|{_NUMBER}(?:{_WORDS_AFTER})?)\s*")


def write_files(
    files: Mapping[Path, str | bytes | Writer],
    *,
    inputs: Iterable[Path],
    fingerprints: Collection[str] = (),
    claim: Claim | None = None,
) -> None:
    """Write every file beside its target, and rename them only when all are whole.

    A file whose SHA-256 is in `fingerprints` is an input too. With a `claim`, only what it allows is replaced, the
    files are recorded, and those of an earlier run that are obsolete are deleted last, but never an input.
    """
    sources, log = [path for path in inputs if path.exists()], Log()
    with ending_tidily(), ExitStack() as tidy, ExitStack() as undo:
        drafts = {}
        for path in _writable(files, sources, fingerprints, log):
            with writing(path):
                drafts[path] = _draft(path.resolve(), files[path], undo)
        obsolete, records = _settled(drafts, claim, log) if claim and drafts else ([], {})
        log.stop_on_errors()
        for path, text in records.items():
            with writing(path):
                drafts[path] = _draft(path.resolve(), text, undo)
        for path, draft in drafts.items():
            with writing(path):
                _swap(draft, path.resolve(), undo, tidy)
        undo.pop_all()
    for path in obsolete:
        _delete(path, [*sources, *files], fingerprints)


def check_files(
    paths: Collection[Path], claim: Claim, *, inputs: Iterable[Path], fingerprints: Collection[str] = ()
) -> None:
    """Refuse before long work what `write_files` would refuse after it."""
    log = Log()
    writable = _writable(paths, [path for path in inputs if path.exists()], fingerprints, log)
    with writing(claim.folder or next(iter(paths))):
        claim.check(dict.fromkeys(writable, ""), log)
    log.stop_on_errors()


def _settled(drafts: Mapping[Path, Path], claim: Claim, log: Log) -> tuple[list[Path], dict[Path, str]]:
    """The obsolete files, and the new records. These are read last, as another run may be writing beside this one."""
    with writing(claim.folder or next(iter(drafts))):
        digests = {path: fingerprint(draft) for path, draft in drafts.items()}
        claim.check(digests, log)
        unsealed = {path: digest for path, digest in digests.items() if not claim.is_sealed(drafts[path])}
        return claim.obsolete(drafts), claim.records(unsealed)


def _writable(paths: Iterable[Path], inputs: list[Path], fingerprints: Collection[str], log: Log) -> list[Path]:
    """Each of the others is an error."""
    writable = []
    for path in paths:
        try:
            with writing(path):
                _check_target(path, inputs, fingerprints)
            writable.append(path)
        except InputError as error:
            log.extend(error.problems)
    return writable


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"The file cannot be written: {error.strerror or error}."
        fix = "check that you may write there and that the disk has room, or choose another place."
        if path.is_file() and (cause := perhaps_open(path, error)):
            message, fix = f"{message} {cause}", "close it and run this again, or choose another name."
        raise refusal("cannot-write", message, Place(str(path)), fix) from error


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


def _delete(path: Path, kept: list[Path], digests: Collection[str]) -> None:
    try:
        if path.is_file() and not any(map(path.samefile, kept)) and not (digests and fingerprint(path) in digests):
            path.unlink()
    except OSError as error:
        message = f"The results were written, but this file of an earlier run cannot be deleted: {error.strerror}."
        fix = "if it is open in Excel, close it. Then delete it."
        raise refusal("cannot-delete", message, Place(str(path)), fix) from error


def _check_target(path: Path, inputs: list[Path], digests: Collection[str]) -> None:
    place, target = Place(str(path)), path.resolve()
    if blocker := next((folder for folder in target.parents if folder.is_file()), None):
        message = f'"{blocker.name}" is a file, so it cannot hold results.'
        raise refusal("cannot-write", message, Place(str(blocker)), "choose another name.")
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


def safe_cell(text: str) -> str:
    """Text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text) else text
