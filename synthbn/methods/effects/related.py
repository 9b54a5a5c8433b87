"""Which findings on a related outcome add to those on the model's own."""

from collections.abc import Sequence

from synthbn.evidence.selection import left_out
from synthbn.evidence.speakers.cohorts import Cohorts
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Finding


def own_outcome_first(findings: Sequence[Finding], cohorts: Cohorts) -> tuple[list[Finding], list[LeftOut]]:
    """Patients who give a result on our outcome do not count again on a related one, whose events overlap with ours."""
    with_result = (f for f in findings if f.log_ratio is not None or f.verdict is not None)
    own = {(cohorts.of(f), f.variable): f for f in with_result if not f.is_related}
    kept, dropped = [], []
    for finding in findings:
        if finding.is_related and (direct := own.get((cohorts.of(finding), finding.variable))):
            dropped.append(left_out(finding, "same-patients", direct))
        else:
            kept.append(finding)
    return kept, dropped
