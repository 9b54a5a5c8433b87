"""A cohort to learn from, with its rare states merged."""

from collections.abc import Sequence
from dataclasses import replace

from synthbn.methods.learned.sample import Sample
from synthbn.methods.shared.rare_states import merged
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.problems import Log, quoted


def without_rare_states(sample: Sample, fixed: Sequence[str], log: Log) -> Sample:
    """A variable that is left with one state is dropped. The `fixed` ones keep theirs, which are the literature's."""
    variables, codes, changed = [], {}, []
    for variable in sample.variables:
        name, old = variable.name, sample.patients.codes[variable.name]
        new = (variable, old) if name in fixed else merged(variable, old, is_outcome=name in sample.outcomes)
        if new is None:
            continue
        variables.append(new[0])
        codes[name] = new[1]
        if new[0] != variable:
            changed.append(name)
    if changed:
        message = f"States with under {FEWEST_PATIENTS} patients were merged with others in {quoted(changed)}."
        log.note("rare-states", message)
    numbers = {name: measured for name, measured in sample.patients.numbers.items() if name in codes}
    return replace(
        sample,
        variables=tuple(variables),
        patients=replace(sample.patients, codes=codes, numbers=numbers),
        quantiles={name: bins for name, bins in sample.quantiles.items() if name in codes},
    )
