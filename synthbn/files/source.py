"""An input file's bytes and fingerprint."""

import hashlib
from pathlib import Path

from synthbn.model.problems import Place, refusal
from synthbn.model.provenance import Input, InputRole, named_simulated


def read_source(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1) if path.stat().st_size <= limit else None
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}."
        raise refusal("cannot-read", message, Place(str(path)), "check its name and folder.") from error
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
