"""A cohort whose outcomes are known, read for the models that it is to judge or update."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from synthbn.files.cohort.groupings import named_groupings
from synthbn.files.cohort.ids import check_ids
from synthbn.files.cohort.opening import CohortSource, impossible, open_cohort, rows_hash, unknown_factors
from synthbn.files.cohort.options import CohortOptions
from synthbn.files.cohort.outcomes import Outcomes, read_outcomes
from synthbn.files.cohort.reader import read_patients
from synthbn.files.table.reader import Table
from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.validation.characteristics import Grouping


@dataclass(frozen=True, eq=False)
class Scored:
    """A network at the horizon, the patients in its states, and their risks."""

    network: Network
    patients: Patients
    risk: Floats


@dataclass(frozen=True, eq=False)
class Cohort:
    """`options` are as they were understood: the horizon has its unit, and the factors the model's spelling."""

    table: Table
    paths: tuple[Path, ...]
    options: CohortOptions
    outcomes: Outcomes
    scored: tuple[Scored, ...]
    subgroups: list[Grouping]

    @property
    def name(self) -> str:
        return Path(self.table.name).name

    @cached_property
    def rows_hash(self) -> str:
        """It sorts the whole cohort, and few runs need it."""
        return rows_hash(self.table)


def read_cohort(source: CohortSource, networks: Sequence[Network], options: CohortOptions, log: Log) -> Cohort:
    """Stops on any error in `log`."""
    options.check(log)
    reserved = options.outcome_columns
    table, paths = open_cohort(source, networks, log, options.sheet, also=reserved)
    check_ids(table, options.ids, log)
    unknown = unknown_factors(options.unknown, networks, log)
    read = [read_patients(table, network.factors, log, unknown=unknown, reserved=reserved) for network in networks]
    subgroups = named_groupings(options.subgroup, table, networks[0], read[0], log)
    outcomes = read_outcomes(table, options, networks, log)
    scored = tuple(
        _scored(at_horizon(network, outcomes.horizon, log), patients, table)
        for network, patients in zip(networks, read, strict=True)
    )
    options = replace(options, horizon=outcomes.horizon, unknown=tuple(sorted(unknown)))
    return Cohort(table, paths, options, outcomes, scored, subgroups)


def _scored(network: Network, patients: Patients, table: Table) -> Scored:
    try:
        return Scored(network, patients, risks(network, patients).risk)
    except ImpossibleEvidence as error:
        raise impossible(table.rows[error.rows].tolist(), table) from error
