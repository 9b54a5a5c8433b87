"""Hypothetical patients, kept as tables in the project's folder of scenarios."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from synthbn.api.project.changes import Contents
from synthbn.api.project.folder import SCENARIOS, free_path, inside, tables_in
from synthbn.api.project.version import built
from synthbn.api.scenarios import scenario
from synthbn.files.cohort.given import with_given
from synthbn.files.cohort.reader import read_patients
from synthbn.files.cohort.scenarios import ScenarioTable, open_scenarios
from synthbn.files.table.writing import csv_bytes
from synthbn.inference.cases import scored, standard_scenarios
from synthbn.inference.explain import NOBODY
from synthbn.inference.horizon import for_scoring
from synthbn.inference.support import unsupported_states
from synthbn.model.network import Network
from synthbn.model.problems import InputError, Log, Place, Problem, refusal
from synthbn.model.scenario import Scenario
from synthbn.model.variable import Variable

MOST_SHOWN = 30
_FIRST_SET = "patients.csv"


@dataclass(frozen=True)
class Described:
    """One patient. `cells` has what was typed for each factor. `row` is the table's own number."""

    row: int
    name: str
    cells: dict[str, str]
    scored: Scenario | None
    unfit: tuple[str, ...]
    """The factors whose values cannot be used."""


@dataclass(frozen=True)
class Patients:
    factors: tuple[Variable, ...]
    calibrated: bool
    meaning: str
    horizons: tuple[str, ...]
    horizon: str | None
    described: tuple[Described, ...]
    not_shown: int
    cautions: dict[tuple[str, str], str]


def saved_sets(folder: Path) -> dict[str, Path]:
    return tables_in(inside(folder, folder / SCENARIOS))


def scenario_sets(folder: Path) -> dict[str, Path]:
    """With none yet, the one that the first patient will go into."""
    return saved_sets(folder) or {_FIRST_SET: folder / SCENARIOS / _FIRST_SET}


def new_set(folder: Path, name: str) -> Path:
    return free_path(folder / SCENARIOS, f"{name}.csv".replace("/", " ").replace("\\", " "))


def patients_in(model: Path, file: Path, horizon: str | None, log: Log) -> Patients:
    """They are listed even where they cannot be scored, so that they can be mended."""
    network = built(model, Log()).network  # its remarks belong to other steps
    timeline = network.timeline
    horizons = tuple(timeline.label(time) for time in timeline.shown) if timeline else ()
    horizon = horizon if horizon in horizons else next(reversed(horizons), None)
    described = _described(network, file, horizon, log) if file.is_file() else []
    meaning = for_scoring(network, horizon, log).risk_meaning
    shown = tuple(described[:MOST_SHOWN])
    not_shown, cautions = len(described) - len(shown), unsupported_states(network)
    return Patients(network.factors, network.calibrated, meaning, horizons, horizon, shown, not_shown, cautions)


def _described(network: Network, file: Path, horizon: str | None, log: Log) -> list[Described]:
    try:
        listed = open_scenarios(file, network.factors, Log())
    except InputError as error:
        log.extend(error.problems)
        return []
    rows = listed.table.rows.tolist()
    faults: list[Problem] = []
    try:
        result = scenario(network, file, horizon=horizon)
        log.extend(note for note in result.notes if note.code == "unused-columns")
        scores = dict(zip(rows, result.value, strict=True))
    except InputError as error:
        faults = [problem for problem in error.problems if problem.level == "error"]
        names = dict(zip(rows, listed.names, strict=True))
        log.extend(_of_patient(fault, names) for fault in faults)
        scores = _others_scored(for_scoring(network, horizon, Log()), listed, {fault.place.row for fault in faults})
    table, places, described = listed.table, {fault.place for fault in faults}, []
    for i, (row, name) in enumerate(zip(rows, listed.names, strict=True)):
        typed = {factor.name: table.cells(column)[i] for column, factor in listed.columns.items()}
        unfit = tuple(factor.name for column, factor in listed.columns.items() if table.place(i, column) in places)
        described.append(Described(row, name, typed, scores.get(row), unfit))
    return described


def _of_patient(fault: Problem, names: Mapping[int | None, str]) -> Problem:
    """A hypothetical patient is mended on the page, and is no reason to change the model."""
    if fault.place.row not in names:
        return fault
    return replace(fault, place=Place(names[fault.place.row]), fix="change the value that is marked below.", answers=())


def _others_scored(network: Network, listed: ScenarioTable, faulty_rows: set[int | None]) -> dict[int, Scenario]:
    """One patient's value, which a change of states may have left behind, need not hide the risks of the rest."""
    if not faulty_rows <= set(listed.table.rows.tolist()):
        return {}
    is_faulty = [row in faulty_rows for row in listed.table.rows.tolist()]
    others, log = replace(listed, table=listed.table.without(np.flatnonzero(is_faulty))), Log()
    with suppress(InputError):
        patients = read_patients(others.table, list(others.columns.values()), log)
        log.stop_on_errors()
        return dict(zip(others.table.rows.tolist(), scored(network, others.names, patients), strict=True))
    return {}


@dataclass
class _Draft:
    """A set of patients while it is being changed. `frame` is indexed by the table's row numbers."""

    network: Network
    file: Path
    frame: pd.DataFrame
    name_column: str
    columns: dict[str, str]

    @classmethod
    def of(cls, model: Path, file: Path, log: Log) -> "_Draft":
        network = built(model, log).network
        columns = {factor.name: factor.name for factor in network.factors}
        spare_name = next(name for name in ("name", "scenario", "case") if name not in columns)
        if not file.is_file():
            return cls(network, file, pd.DataFrame(columns=[spare_name, *columns], dtype=object), spare_name, columns)
        listed = open_scenarios(file, network.factors, Log())
        columns |= {factor.name: column for column, factor in listed.columns.items()}
        frame = listed.table.text().set_axis(listed.table.rows.tolist()).copy()
        target = file if _is_plain(file, listed) else free_path(file.parent, f"{file.stem}.csv")
        return cls(network, target, frame, listed.name_column or spare_name, columns)

    def check_has(self, row: int) -> None:
        if row not in self.frame.index:
            raise refusal("changed-elsewhere", "This patient has just been removed.")

    def put(self, row: int, name: str, cells: Mapping[str, str]) -> None:
        self.frame.loc[row, self.name_column] = name
        for factor, typed in cells.items():
            self.frame.loc[row, self.columns[factor]] = typed

    def saved(self) -> tuple[Path, Contents]:
        return self.file, {self.file: csv_bytes(self.frame.fillna("")) if len(self.frame) else None}


def _is_plain(file: Path, listed: ScenarioTable) -> bool:
    """Whether it can be written again with nothing lost. A workbook, or a table with a title, is copied instead."""
    return csv_bytes(listed.table.text()).splitlines() == file.read_bytes().splitlines()


def with_patient(model: Path, file: Path, like: str | int | None, log: Log) -> tuple[Path, Contents]:
    """One more patient: `like` a standard case by its name, like another by its row, or with nothing known."""
    draft = _Draft.of(model, file, log)
    taken = set(draft.frame.get(draft.name_column, ()))
    row = max(draft.frame.index, default=1) + 1
    name = next(name for number in count(len(draft.frame) + 1) if (name := f"Patient {number}") not in taken)
    cells = dict.fromkeys(draft.columns, "")
    if isinstance(like, int):
        draft.check_has(like)
        draft.frame.loc[row] = draft.frame.loc[like]
        cells = {}
    elif like:
        cells |= next(case.given for case in standard_scenarios(draft.network) if case.name == like)
        name = f"{like.capitalize()} case"
    draft.put(row, name, cells)
    return draft.saved()


def with_values(model: Path, file: Path, row: int, name: str, cells: dict[str, str], log: Log) -> tuple[Path, Contents]:
    draft = _Draft.of(model, file, log)
    if not name:
        raise refusal("bad-name", "A patient needs a name.", fix="type one, such as Smoker aged 60.")
    draft.check_has(row)
    earlier = draft.frame.loc[row]
    changed = {factor: typed for factor, typed in cells.items() if typed != earlier.get(draft.columns[factor], "")}
    with_given(NOBODY, changed, draft.network, log)
    log.stop_on_errors()
    draft.put(row, name, changed)
    return draft.saved()


def without_patient(model: Path, file: Path, row: int, log: Log) -> tuple[Path, Contents]:
    draft = _Draft.of(model, file, log)
    draft.check_has(row)
    draft.frame = draft.frame.drop(row)
    return draft.saved()
