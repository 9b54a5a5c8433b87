"""The questions about a paper whose rows do not show which of them speaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from synthbn.evidence.corrections import cell_of, correction
from synthbn.model.answers import Edit
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, quoted

_PREFERRED = {"preferred": True}


@dataclass
class Questions:
    """Each is asked once for a paper, at the first row that raises it. A bare sheet has no file to paste answers in."""

    log: Log
    has_model_file: bool
    studies: set[str] = field(default_factory=set)
    """Those that were asked about."""
    _asked: set[str] = field(default_factory=set)

    def which_cohort(self, row: Finding, labels: Sequence[str]) -> None:
        message = f'"{row.study}" has the cohorts {quoted(labels)}, and rows whose cohort is blank.'
        meanings = {"all": "if they are on all cohorts together"} | {name: f"if they are on {name}" for name in labels}
        where = {"study": row.study, "cohort": ""}
        answers = [correction(where, {"cohort": name}, meaning) for name, meaning in meanings.items()]
        self._ask("which-cohort", message, row, 'type the cohort of each, or "all" for all together.', answers)

    def which_model(self, rivals: Sequence[Finding]) -> None:
        """`rivals` has a row of each model."""
        row = rivals[0]
        names = [f.model or f"adjusted for {cell_of(f, 'adjusted_for') or 'what is not stated'}" for f in rivals]
        message = f'The models of "{row.study}" differ, and nothing shows which is the most adjusted: {quoted(names)}.'
        answers = []
        for f, name in zip(rivals, names, strict=True):
            model = {"model": f.model} if f.model else {"model": "", "adjusted_for": cell_of(f, "adjusted_for")}
            answers.append(correction({"study": f.study, **model}, _PREFERRED, f'to use "{name}"'))
        fix = 'fill in "adjusted_for" for each, or type yes in a column "preferred" on the rows to use.'
        self._ask("which-model", message, row, fix, answers)

    def blank_model(self, row: Finding) -> None:
        message = f'"{row.study}" has several models, and gives a result twice in rows whose model is blank.'
        self._ask("blank-model", message, row, "type the model in each of its rows.", [])

    def which_subgroups(self, row: Finding, labels: Sequence[str], choices: Sequence[Sequence[str]]) -> None:
        message = f'"{row.study}" has no row for all its patients, and its subgroups may overlap: {quoted(labels)}.'
        answers = []
        for choice in choices:
            where: Mapping[str, str | Sequence[str]] = {"study": row.study, "subgroup": list(choice)}
            meaning = "to join {}, if no patient is in two" if len(choice) > 1 else "to use {} alone"
            answers.append(correction(where, _PREFERRED, meaning.format(quoted(choice))))
        fix = 'add that row, or type yes in a column "preferred" on one subgroup, or on several that share no patient.'
        self._ask("which-subgroups", message, row, fix, answers)

    def _ask(self, code: str, message: str, row: Finding, fix: str, answers: Sequence[Edit]) -> None:
        if message not in self._asked:
            self._asked.add(message)
            self.studies.add(row.study)
            self.log.error(code, message, row.place, fix, *(answers if self.has_model_file else ()))
