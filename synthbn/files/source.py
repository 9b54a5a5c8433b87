"""An input file's bytes and fingerprint."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from synthbn.model.problems import InputError, Place, nearest, refusal
from synthbn.model.provenance import Input, InputRole, named_simulated


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    place = Place(str(path))
    if path.is_dir():
        raise refusal("cannot-read", "This is a folder, not a file.", place, "name a file in it.")
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        guess = nearest(path.name, (other.name for other in path.parent.glob("*")))
        fix = f'did you mean "{path.with_name(guess)}"?' if guess else "check its name and folder."
        raise refusal("no-file", "There is no such file.", place, fix) from None
    except OSError as error:
        fix = "close it in other programs, and check that you may read it."
        raise refusal("cannot-read", f"The file cannot be read: {error.strerror}.", place, fix) from None


@contextmanager
def unless_damaged(message: str, place: Place, fix: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own, and passes on those of its codecs.
        raise refusal("damaged", message, place, fix) from error


def read_source(path: Path, limit: int) -> bytes:
    with opened(path) as file:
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
