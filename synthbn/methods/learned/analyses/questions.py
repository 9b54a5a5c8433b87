"""What the plan asks of the analyses. It can be checked before the long runs, as soon as the states are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from synthbn.methods.learned.analyses.profiles import Named
from synthbn.methods.learned.plan import Plan
from synthbn.methods.learned.reading.plan import At
from synthbn.model.problems import Log, suggest
from synthbn.model.variable import Variable


@dataclass(frozen=True)
class Questions:
    patients: list[Named]
    swept: str | None
    given: dict[str, int]
    adjust_for: tuple[str, ...]
    modified: tuple[str, ...]


def read_questions(plan: Plan, variables: Sequence[Variable], at: At, log: Log) -> Questions:
    """Logs an error for each name or value that the network does not have. The plan's names are `matched`."""
    by_name = {variable.name: variable for variable in variables}

    def find(name: str, *key: str) -> Variable | None:
        if name not in by_name:
            log.error("not-a-factor", f'"{name}" is not a variable of the network.', at(*key), suggest(name, by_name))
        elif name in plan.outcomes and key != ("modification",):
            message = f'"{name}" is an outcome, so it cannot be taken as known.'
            log.error("outcome-as-factor", message, at(*key), "remove it here.")
        else:
            return by_name[name]
        return None

    def names(typed: Sequence[str] | None, *key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(variable.name for name in typed or () if (variable := find(name, *key))))

    def codes(values: Mapping[str, str], *key: str) -> dict[str, int]:
        known = {}
        for name, value in values.items():
            if not (variable := find(name, *key, name)):
                continue
            if (code := variable.match(value)) is None:
                message = f'"{value}" is not a value of "{name}".'
                log.error("not-a-state", message, at(*key, name), suggest(value, variable.states))
            else:
                known[variable.name] = code
        return known

    swept = next(iter(names([plan.sweep.variable], "sweep", "variable")), None) if plan.sweep else None
    given = codes(plan.sweep.given, "sweep", "given") if plan.sweep else {}
    if swept in given:
        message = f'"{swept}" is both swept and given.'
        log.error("given-twice", message, at("sweep", "given"), "remove it from the given values.")
    if plan.modification and len(set(plan.modification)) < 2:
        message = f'"{plan.modification[0]}" is named twice.'
        log.error("given-twice", message, at("modification"), "name two different variables.")
    patients: list[Named] = [(name, codes(values, "patients", name)) for name, values in plan.patients.items()]
    return Questions(
        patients, swept, given, names(plan.adjust_for, "adjust_for"), names(plan.modification, "modification")
    )
