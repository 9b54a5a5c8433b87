"""Pooling a sheet that does not say what was compared."""

from collections.abc import Sequence
from dataclasses import replace

from synthbn.model.answers import Option
from synthbn.model.finding import Finding
from synthbn.model.problems import Log, Place, quoted

AS_EXTRACTED = "exposed vs reference"


def with_one_contrast(findings: Sequence[Finding], is_wanted: bool, log: Log) -> tuple[Finding, ...]:
    """A review of one factor has one contrast. Among several factors, a blank may hide any cut-off or step."""
    compared = {f.variable for f in findings if f.comparison}
    bare = list(dict.fromkeys(f.variable for f in findings if f.standard_error and f.variable not in compared))
    if not bare or (compared and not is_wanted):
        return tuple(findings)
    place = Place(findings[0].place.file)
    if len({f.variable for f in findings}) > 1 and not is_wanted:
        message = f"No row says what was compared, so the estimates of {quoted(bare, most=5)} may not be alike."
        fix = 'add a column "comparison" ("A vs B" or "per 10"), or say that they are.'
        answer = Option("one_contrast", True, "if each variable's rows compare the same groups, the same way round")
        log.error("which-contrast", message, place, fix, answer)
    else:
        log.note("one-contrast", f"With no comparison, the rows of {quoted(bare)} were pooled as one contrast.", place)
    return tuple(replace(f, comparison=AS_EXTRACTED) if f.variable in bare else f for f in findings)
