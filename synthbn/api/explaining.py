"""explain: what drives the outcome, and how firm that is."""

from collections.abc import Mapping

from synthbn.api.loading import ModelSource, for_risks, open_model
from synthbn.api.result import Result
from synthbn.files.cohort.given import GIVEN, with_given
from synthbn.inference.explain import NOBODY, drivers
from synthbn.inference.horizon import for_scoring
from synthbn.inference.score import ImpossibleEvidence
from synthbn.model.problems import Log, refusal
from synthbn.model.timeline import Horizon
from synthbn.report.explanation import Explanation, check_table, explain_tables, explanation, note_meaning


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
    try:
        explained = explanation(network, patient, drivers(network))
    except ImpossibleEvidence as error:
        message = "The network gives no chance to this patient's states, or to some of them without the others."
        raise refusal("impossible-patient", message, GIVEN, "leave one of the factors unknown.") from error
    rows, details = explain_tables(explained, table)
    note_meaning(network, explained, table, log)
    return Result(explained, rows, log.problems, details=details)
