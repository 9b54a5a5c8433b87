"""scenario: hypothetical patients."""

from collections.abc import Mapping
from pathlib import Path

from synthbn.api.loading import ModelSource, for_risks, open_model
from synthbn.api.result import File, Result
from synthbn.files.cohort.given import with_given
from synthbn.inference.cases import scored, standard_cases
from synthbn.inference.horizon import for_scoring
from synthbn.inference.lacking import NO_PREVALENCE, REFERENCE
from synthbn.inference.support import unsupported_states
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import NOWHERE, Log, quoted
from synthbn.model.scenario import Scenario
from synthbn.model.timeline import Horizon
from synthbn.report.tables import scenario_rows


def scenario(
    model: ModelSource,
    file: File | None = None,
    *,
    given: Mapping[str, object] | None = None,
    horizon: Horizon = None,
    target: str | None = None,
) -> Result[list[Scenario]]:
    """Score the patients of `file`, or one with the factors in `given`; with neither, the best, middle and worst case.

    With both, `given` changes each patient of the file. A factor with no value is unknown, and is averaged over.
    If a Cox model has no prevalence for it, the patient has no `risk`, but a `risk_range` and factors `to_enter`.
    """
    log = Log()
    network = for_scoring(for_risks(open_model(model, log, target).network), horizon, log)
    if file is not None:
        from synthbn.files.cohort.scenarios import read_scenarios

        names, patients = read_scenarios(Path(file), network.factors, log)
    elif given is not None:
        names, patients = ["patient"], Patients(1, {})
    else:
        names, patients = standard_cases(network)
    patients = with_given(patients, given or {}, network, log)
    log.stop_on_errors()
    scenarios = scored(network, names, patients)
    _note_limits(network, scenarios, log)
    log.note("risk-meaning", network.risk_meaning)
    return Result(scenarios, scenario_rows(scenarios), log.problems)


def _note_limits(network: Network, scenarios: list[Scenario], log: Log) -> None:
    for to_enter in dict.fromkeys(case.to_enter for case in scenarios if case.to_enter):
        who = quoted(case.name for case in scenarios if case.to_enter == to_enter)
        message = (
            f"For {who} there is only the range of risks over the unknown states: the model does not say how common "
            f"the states of {quoted(to_enter)} are."
        )
        log.warn(NO_PREVALENCE, message, NOWHERE, f"enter {quoted(to_enter)}, or name reference patients.", REFERENCE)
    for (name, state), caution in unsupported_states(network).items():
        if who := quoted(case.name for case in scenarios if case.given.get(name) == state):
            log.warn("unsupported-state", f"For {who}: {caution}")
