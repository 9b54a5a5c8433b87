"""A report's folder, which holds one run's results and whatever the user has put beside them."""

import re
from hashlib import sha256
from pathlib import Path

from synthbn.files.source import fingerprint
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place, refusal

WRITTEN_LIST = ".synthbn-written"
"""In a report's folder, the SHA-256 and name of each of the report's files."""
_LISTED = re.compile(r"^([0-9a-f]{64})  ((?:figures/|tables/)?\w[\w .-]*)$", re.MULTILINE)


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
