"""explain: what drives the outcome, and how firm that is."""

from collections.abc import Mapping

from synthbn.api.loading import ModelSource, for_risks, open_model
from synthbn.api.result import Result
from synthbn.files.cohort.given import GIVEN, with_given
from synthbn.inference.cases import scored
from synthbn.inference.explain import NOBODY, drivers
from synthbn.inference.horizon import for_scoring
from synthbn.inference.lacking import lacking, needs_prevalence
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import InputError, Log, quoted, refusal
from synthbn.model.timeline import Horizon
from synthbn.report.explanation import Explanation, check_table, explain_tables, explanation, note_meaning
from synthbn.report.wording import percent


def explain(
    model: ModelSource,
    *,
    given: Mapping[str, object] | None = None,
    horizon: Horizon = None,
    table: str | None = None,
    target: str | None = None,
) -> Result[Explanation]:
    """What each factor tells of the outcome and how firm the model is; with `given`, why that patient has their risk.

    `table` makes one of `value.tables()` the result's only table.
    """
    log = Log()
    network = for_scoring(for_risks(open_model(model, log, target).network), horizon, log)
    patient = with_given(NOBODY, given or {}, network, log)
    check_table(table, log)
    log.stop_on_errors()
    if lacking(network, patient):
        raise _without_prevalences(network, patient)
    try:
        explained = explanation(network, patient, [] if network.must_be_entered else drivers(network))
    except ImpossibleEvidence as error:
        message = "The network gives no chance to this patient's states, or to some of them without the others."
        raise refusal("impossible-patient", message, GIVEN, "leave one of the factors unknown.") from error
    rows, details = explain_tables(explained, table)
    note_meaning(network, explained, table, log)
    return Result(explained, rows, log.problems, details=details)


def _without_prevalences(network: Network, patient: Patients) -> InputError:
    """There is no one risk to explain. This says what is left."""
    (case,) = scored(network, ["patient"], patient)
    who = "This patient's risk" if case.given else "A patient's risk"
    risk = " to ".join(map(percent, case.risk_range or ()))
    consequence = f"So there is no one risk to explain. {who} is {risk}, until you enter {quoted(case.to_enter, 4)}."
    return needs_prevalence(case.to_enter, consequence, otherwise="give the patient's values, or ")
