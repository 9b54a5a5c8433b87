"""scenario: hypothetical patients."""

from collections.abc import Mapping
from pathlib import Path

from synthbn.api.loading import ModelSource, for_risks, open_model
from synthbn.api.result import File, Result
from synthbn.files.cohort.given import with_given
from synthbn.inference.cases import scored, standard_cases
from synthbn.inference.horizon import for_scoring
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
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
    log.note("risk-meaning", network.risk_meaning)
    return Result(scenarios, scenario_rows(scenarios), log.problems)
