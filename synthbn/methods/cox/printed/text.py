"""The model file that is drafted from a paper's table."""

from pathlib import Path

from synthbn.files.model_text import render
from synthbn.methods.cox.options import DraftOptions
from synthbn.methods.cox.printed.draft import Draft
from synthbn.model.answers import FILL_IN, Option
from synthbn.model.problems import Log, Place, quoted, refusal
from synthbn.model.text import fold


def drafted_text(draft: Draft, options: DraftOptions, outcome: str, time_unit: str, place: Place, log: Log) -> str:
    if fold(outcome) in map(fold, draft.variables):
        message = f'"{outcome}" names both the outcome and a factor.'
        raise refusal("name-taken", message, place, "give the outcome another name.", Option("outcome"))
    baseline = options.baseline or (None if options.centre is None else "centre")
    curve = {"time_unit": time_unit, "times": options.times, "survival": options.survival, "baseline": baseline}
    lacking = [key for key, value in curve.items() if not value]
    if baseline == "centre" and options.centre is None:
        lacking.append("centre")
    if unbanded := [name for name, variable in draft.variables.items() if variable.states is None]:
        lacking.append(f"the bands of {quoted(unbanded)}")
    if lacking:
        message = f"The draft still lacks {', '.join(lacking)}."
        log.warn("unfinished-draft", message, fix=f'replace each "{FILL_IN}" in it.')
    source = Path(place.file).name
    return render("cox_table.toml.j2", source=source, name=outcome, draft=draft, centre=options.centre, **curve)
