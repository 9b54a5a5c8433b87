"""What went wrong in a user's files, where, and how to mend it."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from synthbn.model.answers import Answer

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Place:
    """A spot in a user's file: a cell (`C7`), a row, or a key of a model file. Or an option, by its keyword."""

    file: str = ""
    sheet: str = ""
    row: int | None = None
    column: str = ""
    key: str = ""
    option: str = ""

    def __str__(self) -> str:
        if self.key:
            spot = f"line {self.row}, {self.key}" if self.row else self.key
        elif self.row:
            spot = f"cell {self.column}{self.row}" if self.column else f"row {self.row}"
        else:
            spot = f"column {self.column}" if self.column else ""
        parts = (self.file, self.sheet and f"sheet {self.sheet}", spot, self.option)
        return ", ".join(part for part in parts if part)


NOWHERE = Place()


@dataclass(frozen=True)
class Problem:
    """One error, warning or note. The message quotes the value at fault, and the `code` names the kind, for programs.

    Where the user must decide, each of the `answers` settles it. No sentence names a flag or a button.
    """

    level: Level
    code: str
    message: str
    place: Place = NOWHERE
    fix: str = ""
    answers: tuple[Answer, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place != NOWHERE else self.message
        text += f" Fix: {self.fix}" if self.fix else ""
        return "\n".join([text, *map(str, self.answers)])


class PatientRemark(Problem):
    """A problem that may quote a patient's cell. It is for the user's own screen: no network or report takes one."""


def check_shareable(problems: Iterable[Problem]) -> None:
    if any(isinstance(problem, PatientRemark) for problem in problems):
        raise ValueError("a remark on a patient's cell cannot be kept with results")


class InputError(Exception):
    """The user's files cannot be used as they are. Holds every problem found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.level == "error")


def refusal(code: str, message: str, place: Place = NOWHERE, fix: str = "", *answers: Answer) -> InputError:
    """The exception for one error after which nothing more can be checked."""
    return InputError([Problem("error", code, message, place, fix, answers)])


@dataclass
class Log:
    """Collects problems, so that the user gets all of them at once."""

    _seen: dict[Problem, None] = field(default_factory=dict)
    _kind: type[Problem] = Problem

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(self._seen)

    @property
    def shareable(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self._seen if not isinstance(problem, PatientRemark))

    @property
    def private(self) -> "Log":
        """The same log, in which whatever is said is a `PatientRemark`. Each reader of patients' cells takes it."""
        return replace(self, _kind=PatientRemark)

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._seen[problem if isinstance(problem, self._kind) else self._kind(**vars(problem))] = None

    def error(self, code: str, message: str, place: Place = NOWHERE, fix: str = "", *answers: Answer) -> None:
        self.extend([Problem("error", code, message, place, fix, answers)])

    def warn(self, code: str, message: str, place: Place = NOWHERE, fix: str = "", *answers: Answer) -> None:
        self.extend([Problem("warning", code, message, place, fix, answers)])

    def note(self, code: str, message: str, place: Place = NOWHERE, fix: str = "", *answers: Answer) -> None:
        self.extend([Problem("note", code, message, place, fix, answers)])

    def stop_on_errors(self) -> None:
        if any(problem.level == "error" for problem in self._seen):
            raise InputError(self._seen)


def nearest(text: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `text` most likely misspells."""
    by_fold = {choice.casefold(): choice for choice in choices}
    closest = difflib.get_close_matches(text.strip().casefold(), by_fold, n=1, cutoff=cutoff)
    return by_fold[closest[0]] if closest else None


def suggest(text: str, choices: Iterable[str]) -> str:
    """A fix for a name that is not among `choices`."""
    choices = list(choices)
    guess = nearest(text, choices)
    return (f'did you mean "{guess}"? ' if guess else "") + f"Use one of {quoted(choices)}."


def quoted(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f'"{name}"' for name in names[:most]) + more
