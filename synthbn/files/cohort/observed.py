"""A cohort whose outcomes are known, read for the models that it is to judge or update."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from synthbn.files.cohort.column import Column
from synthbn.files.cohort.events import names_good_outcome
from synthbn.files.cohort.follow_up import (
    Competing,
    check_both_are_timed,
    check_event_ends_follow_up,
    read_endings,
    read_follow_up,
)
from synthbn.files.cohort.groupings import named_groupings
from synthbn.files.cohort.header import find_column
from synthbn.files.cohort.ids import check_ids, is_id_header
from synthbn.files.cohort.open_bands import expected_by
from synthbn.files.cohort.options import CohortOptions
from synthbn.files.cohort.origin import CohortSource, Lacking, impossible, named_factors, open_cohort, rows_hash
from synthbn.files.cohort.reader import read_outcome, read_patients
from synthbn.files.cohort.set_aside import without_set_aside
from synthbn.files.cohort.time_columns import (
    NO_FOLLOW_UP,
    behaves_as_follow_up,
    follow_up_dates,
    is_headed_as_follow_up,
)
from synthbn.files.table.reader import Table
from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.answers import Option
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import NOWHERE, Log, Place, quoted, refusal
from synthbn.model.text import fold
from synthbn.model.timeline import HORIZON, Duration
from synthbn.model.units import time_unit
from synthbn.validation.characteristics import Grouping
from synthbn.validation.follow_up import FollowUp
from synthbn.validation.horizon import common_horizon, in_unit_of


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Outcomes at one time, which is that of the models' risks. `observed` is 1, 0 or NaN."""

    observed: Floats
    horizon: Duration | None = None
    follow_up: FollowUp | None = None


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
    matching = options.matching
    matching.check(networks, log)
    table, paths = open_cohort(source, networks, log, options.sheet, also=[*reserved, *matching.columns.values()])
    table = without_set_aside(table, options.skip_rows, log)
    check_ids(table, options.ids, log)
    unknown = named_factors(options.unknown, networks, "unknown", log)
    as_typed = named_factors(options.as_typed, networks, "as_typed", log)
    read = [
        read_patients(
            table,
            each.factors,
            log,
            unknown=unknown,
            reserved=reserved,
            expected=expected_by(each, as_typed),
            matching=matching,
        )
        for each in networks
    ]
    _check_event(table, options, networks, log)
    subgroups = named_groupings(options.subgroup, table, networks[0], read[0], matching, log)
    read_outcomes = _with_follow_up if options.times.names else _without_follow_up
    outcomes = read_outcomes(table, options, networks, log)
    scored = tuple(
        _scored(at_horizon(network, outcomes.horizon, log), patients, table)
        for network, patients in zip(networks, read, strict=True)
    )
    options = replace(options, horizon=outcomes.horizon, unknown=tuple(sorted(unknown)))
    return Cohort(table, paths, options, outcomes, scored, subgroups)


def _check_event(table: Table, options: CohortOptions, networks: Sequence[Network], log: Log) -> None:
    """A network may have the column's own values as its states, with 0 or No as the event. Or they may be opposites."""
    for outcome in (network.outcome for network in networks if options.positive is None):
        event = outcome.states[-1]
        if fold(event) in ("0", "no", "n", "false"):
            message = f'The network\'s event is "{outcome.name}" = "{event}", and a cohort\'s is usually 1 or Yes.'
            answers = [Option("positive", event, "if the cohort is coded as the network is"), Option("positive")]
            log.error("which-event", message, table.place(), "say which value is the event.", *answers)
        elif names_good_outcome(options.outcome) and not names_good_outcome(f"{outcome.name} {event}"):
            message = f'The column "{options.outcome}" names a good outcome, and the model\'s is "{outcome.name}".'
            answers = [
                Option("positive", "0", "if 1 or Yes means no event"),
                Option("positive", "1", "if it is the event"),
            ]
            log.error("which-event", message, table.place(), "say which value is the event.", *answers)


def _scored(network: Network, patients: Patients, table: Table) -> Scored:
    lacking = Lacking(network)
    lacking.add(patients, table)
    lacking.refuse(table)
    try:
        return Scored(network, patients, risks(network, patients).risk)
    except ImpossibleEvidence as error:
        raise impossible(table.rows[error.rows].tolist(), table) from error


def _without_follow_up(table: Table, options: CohortOptions, networks: Sequence[Network], log: Log) -> Outcomes:
    observed = read_outcome(table, options.outcome, options.positive, log)
    is_timed = any(network.timeline for network in networks)
    needing = {"follow_up_unit": options.follow_up_unit, "competing": options.competing, "censored": options.censored}
    for name, value in (needing | {"horizon": not is_timed and options.horizon}).items():
        if value:
            message = "This option needs each patient's follow-up time."
            fix = "name that column, or leave the option out."
            log.error("needs-follow-up", message, Place(option=name), fix, Option("follow_up"))
    if options.follow_up is None and (is_timed or any(network.period for network in networks)):
        _check_unused_follow_up(table, options, observed, networks, log)
    log.stop_on_errors()
    if not is_timed:
        return Outcomes(observed)
    horizon = common_horizon(options.horizon, networks, "", log)
    if options.follow_up is not None:
        log.note("no-follow-up", f'As you said, "{options.outcome}" is taken as the outcome at {horizon}.')
        return Outcomes(observed, horizon)
    message = (
        f'With no follow-up times, "{options.outcome}" is taken as the outcome at {horizon} for every patient. '
        "That is wrong if anyone was followed for less, or had the event later."
    )
    fix = "if follow-up differs between patients, name its column."
    log.warn("no-follow-up", message, NOWHERE, fix, Option("follow_up"))
    return Outcomes(observed, horizon)


def _check_unused_follow_up(
    table: Table, options: CohortOptions, observed: Floats, networks: Sequence[Network], log: Log
) -> None:
    factors = {
        find_column(table, variable) for network in networks for variable in options.matching.placed(network.factors)
    }
    used = {*factors, *map(table.find, (options.outcome, *options.ids))}
    spare = [Column(table, name) for name in table.headers if name not in used and not is_id_header(name)]
    times = [
        column.name for column in spare if is_headed_as_follow_up(column) or behaves_as_follow_up(column, observed)
    ]
    dates = follow_up_dates(table, [column.name for column in spare])
    answers = [Option("follow_up", name) for name in times]
    answers += [Option("start", start, along_with=Option("end", end)) for start, end in dates]
    if answers:
        columns = list(dict.fromkeys([*times, *chain(*dates)]))
        message = (
            f"The cohort seems to have follow-up, in {quoted(columns)}. Without it, a patient who left early would "
            "count as free of the event, and a late event as one within the model's time."
        )
        answers.append(Option("follow_up", NO_FOLLOW_UP, "if the outcome is already that at the model's time"))
        log.error("unused-follow-up", message, table.place(column=columns[0]), "name the follow-up.", *answers)


def _with_follow_up(table: Table, options: CohortOptions, networks: Sequence[Network], log: Log) -> Outcomes:
    observed, competing = read_endings(
        table, options.outcome, options.positive, options.competing, options.censored, log
    )
    times, unit = read_follow_up(table, options.times, options.follow_up_unit, log)
    log.stop_on_errors()
    check_both_are_timed(table, options.times, times, observed, log)
    if options.positive is None and not options.censored:
        check_event_ends_follow_up(table, options.outcome, times, observed, log)
    horizon = common_horizon(options.horizon, networks, "" if options.start else unit, log)
    if options.start and not time_unit(horizon.unit):
        message = "With follow-up from dates, the horizon needs a unit of time."
        raise refusal("horizon-unit", message, HORIZON, 'write it as "5 years".')
    _check_competing(options.competing, networks, log)
    times = in_unit_of(horizon, times, unit, options.times.names[-1], networks, log)
    log.stop_on_errors()
    return Outcomes(observed, horizon, FollowUp(times, observed == 1, competing, horizon))


def _check_competing(choice: Competing | None, networks: Sequence[Network], log: Log) -> None:
    if choice in ("censor", "event"):
        log.note("competing", f"Any competing event counts as {'censoring' if choice == 'censor' else 'the event'}.")
    for network in networks:
        if network.timeline is None:
            continue
        allows = f'"{network.title}" allows for a competing risk, so its risk is a cumulative incidence'
        if network.timeline.competing and choice is None:
            log.error(
                "no-competing",
                f"{allows}, but the outcome records no competing event. 1 - Kaplan-Meier would overstate the risk.",
                NOWHERE,
                "give competing events a value of their own, or go on without knowing them.",
                Option("competing", "compete", "they have a value of their own, or there were none"),
                Option("competing", "censor", "they are not known"),
            )
        elif network.timeline.competing and choice != "compete":
            message = f"{allows}. Against 1 - Kaplan-Meier it will look too low."
            log.warn("competing", message, NOWHERE, "let such events compete.", Option("competing", "compete"))
        elif not network.timeline.competing and choice == "compete":
            message = f'"{network.title}" does not allow for a competing risk, so expect its risks to be too high.'
            log.note("competing", message)
