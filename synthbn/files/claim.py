"""Which of the files that are already there a command may replace or delete."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from synthbn.files.record import NETWORK, NETWORK_FILES, RECORD, UNRECORDED, Written, read_record, record_text
from synthbn.files.source import fingerprint, lock_file
from synthbn.model.answers import Option
from synthbn.model.problems import Log, Place

FORCE = Option("force", True, "to replace it")
_REPORTING = ("build", "validate", "update", "learn", UNRECORDED)
"""These share a folder: the report of one takes the place of another's."""


@dataclass(frozen=True)
class Claim:
    """A command may replace what it wrote itself, if nobody has changed it since."""

    command: str
    force: bool = False
    folder: Path | None = None
    """The folder that gets all the files. With none, each file is recorded in the folder that holds it."""
    recipes: Collection[str] = ()
    """Those of the updated or learned networks that this call only makes again."""
    recipe: str = ""
    """What is recorded for the network that is written."""
    is_sealed: Callable[[Path], bool] = lambda _: False
    """Whether a file shows by itself that it is untouched, and so needs no record."""

    def foreseen(self, names: Iterable[str]) -> list[Path]:
        """The files that a run will write, as far as is known before it: `names`, and those of its last run."""
        assert self.folder
        alike = [path for path, each in self._earlier_report().items() if each.command in (self.command, UNRECORDED)]
        return list(dict.fromkeys([*(self.folder / name for name in names), *alike]))

    def check(self, digests: Mapping[Path, str], log: Log) -> None:
        """Report each file that would be lost. `digests` are of what is to be written, or empty if not yet known."""
        if self.force:
            return
        records = {folder: read_record(folder) for folder in {self._entry(path)[0] for path in digests}}
        for path, digest in digests.items():
            if not path.is_file():
                continue
            folder, name = self._entry(path)
            if lock := lock_file(path):
                message = "This file is open in Excel or another program, and cannot be replaced while it is."
                fix = f'close it, and run this again. If it is not open, delete the leftover "{lock.name}" beside it.'
                log.error("open-in-excel", message, Place(str(path)), fix)
            if why := self._why_kept(path, digest, records[folder].get(name)):
                fix = "move, rename or delete it, or write somewhere else."
                message = f"The results would replace this file, which {why}."
                log.error("would-replace", message, Place(str(path)), fix, FORCE)

    def _why_kept(self, path: Path, digest: str, written: Written | None) -> str:
        present = fingerprint(path)
        if present == digest or self.is_sealed(path):
            return ""
        if written is None:
            return "is not one that synthbn wrote here, or has been changed since"
        if written.sha256 != present:
            return "has been changed since synthbn wrote it"
        if not self._owns(written):
            return "holds the results of another command"
        if written.recipe and written.recipe not in self.recipes:
            return "is an updated or learned network, made by another command or from other files or options"
        return ""

    def obsolete(self, paths: Collection[Path]) -> list[Path]:
        """The untouched files of an earlier report that this one, of these `paths`, does not have."""
        left = {path: written for path, written in self._earlier_report().items() if path not in paths}
        return [path for path, written in left.items() if path.is_file() and fingerprint(path) == written.sha256]

    def _earlier_report(self) -> dict[Path, Written]:
        """The files whose place this run takes. A validation leaves the network beside it."""
        if self.folder is None or self.command not in _REPORTING:
            return {}
        beside = NETWORK_FILES if self.command == "validate" else ()
        record = read_record(self.folder).items()
        return {self.folder / name: written for name, written in record if self._owns(written) and name not in beside}

    def records(self, digests: Mapping[Path, str]) -> dict[Path, str]:
        """The text of each record, once the files with these `digests` are in place."""
        records: dict[Path, dict[str, Written]] = {}
        superseded = self._earlier_report()
        for path, digest in digests.items():
            folder, name = self._entry(path.parent.resolve() / path.name if self.folder is None else path)
            if folder not in records:
                records[folder] = {
                    other: written
                    for other, written in read_record(folder).items()
                    if (folder / other).is_file() and folder / other not in superseded
                }
            earlier = records[folder].get(name)
            # The same bytes from another command are still the first one's to replace.
            if earlier is None or earlier.sha256 != digest or self._owns(earlier):
                records[folder][name] = Written(digest, self.command, self.recipe if name == NETWORK else "")
        return {folder / RECORD: record_text(record) for folder, record in records.items()}

    def _entry(self, path: Path) -> tuple[Path, str]:
        """The folder in whose record a file stands, and its name there."""
        folder = self.folder or path.parent
        return folder, path.relative_to(folder).as_posix()

    def _owns(self, written: Written) -> bool:
        return written.command == self.command or {written.command, self.command} <= set(_REPORTING)
