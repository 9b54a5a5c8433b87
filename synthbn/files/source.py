"""An input file's bytes and fingerprint."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from synthbn.model.problems import InputError, Log, Place, nearest, refusal
from synthbn.model.provenance import Input, InputRole, named_simulated

_EXCEL_LOCK = "~$"
_LOCK_BYTES = 1000


@dataclass(frozen=True)
class Dropped:
    """A file that is held in memory, and is on no disk."""

    name: str
    content: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def __repr__(self) -> str:
        return f"Dropped({self.name!r}, {self.sha256})"


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    place = Place(str(path))
    if path.is_dir():
        raise refusal("cannot-read", "This is a folder, not a file.", place, "name a file in it.")
    if path.name.startswith(_EXCEL_LOCK) and path.is_file() and path.stat().st_size < _LOCK_BYTES:
        workbook = path.with_name(path.name.removeprefix(_EXCEL_LOCK))
        message = f'This is only the lock file that Excel keeps while "{workbook.name}" is open.'
        raise refusal("open-in-excel", message, place, f'give "{workbook}" itself.')
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        guess = nearest(path.name, (other.name for other in path.parent.glob("*")))
        fix = f'did you mean "{path.with_name(guess)}"?' if guess else "check its name and folder."
        raise refusal("no-file", "There is no such file.", place, fix) from None
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}. {perhaps_open(path, error)}".strip()
        fix = "close it in other programs, and check that you may read it."
        raise refusal("cannot-read", message, place, fix) from None


def lock_file(path: Path) -> Path | None:
    """What Excel, Word or LibreOffice keeps beside a file while it has it open. Word's takes the first two letters."""
    name = path.name[2:] if path.suffix == ".docx" else path.name
    locks = (path.with_name(_EXCEL_LOCK + name), path.with_name(f".~lock.{path.name}#"))
    return next(filter(os.path.isfile, locks), None)


def perhaps_open(path: Path, error: OSError) -> str:
    """A sentence, if the error is of the kind that an open file gives. Windows' sharing violation is one."""
    if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
        return ""
    if lock_file(path):
        return "It is open in Excel or another program."
    return "It is probably open in Excel or another program, or else it is protected."


def note_if_open(path: Path, log: Log) -> None:
    """For the screen alone: results must not differ by what was open."""
    if lock_file(path):
        message = "This file is open in Excel or another program. It was read as it was last saved."
        log.private.warn("open-in-excel", message, Place(str(path)), "if you have changed it since, save it.")


@contextmanager
def unless_damaged(message: str, place: Place, fix: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own, and passes on those of its codecs.
        raise refusal("damaged", message, place, fix) from error


def read_source(source: Path | Dropped, limit: int) -> bytes:
    content: bytes | None
    if isinstance(source, Dropped):
        path, content = Path(source.name), source.content
    else:
        with opened(path := source) as file:
            content = file.read(limit + 1) if path.stat().st_size <= limit else None
    if content is None or len(content) > limit:
        message = f"The file is larger than the limit of {limit // 1_000_000} MB for its kind."
        raise refusal("past-limit", message, Place(str(path)), "check that this is the file you meant.")
    return content


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_input(role: InputRole, path: Path, *, simulated: bool = False) -> Input:
    """`simulated` is what the file says inside itself."""
    return Input(role, path.name, fingerprint(path), simulated=simulated or named_simulated(path.name))
