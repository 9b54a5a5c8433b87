"""The one `values` line that would give every stray value of a column a state."""

from collections.abc import Mapping, Sequence

from synthbn.model.answers import Edit
from synthbn.model.problems import nearest
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_UNDECIDED = "STATE"


def with_values(variable: Variable, added: Mapping[str, Sequence[str]], meaning: str = "") -> Edit:
    """The line keeps the variable's present `values`, since a model file can have only one."""
    values = {state: [*variable.values.get(state, ()), *added.get(state, ())] for state in {**variable.values, **added}}
    return Edit(("variables", variable.name), {"values": values}, meaning)


def likely_state(text: str, variable: Variable) -> str | None:
    if text.strip() in ("0", "1"):
        code = variable.named("yes" if text.strip() == "1" else "no")
        return None if code is None else variable.states[code]
    return None if parse_ranges(text) else nearest(text, variable.states)


def values_edit(strays: Sequence[str], variable: Variable) -> Edit:
    values: dict[str, list[str]] = {}
    distinct = {fold(text): text.strip()[:80] for text in reversed(strays)}
    # Beside a 2, a 1 need not mean yes.
    is_binary = all(text in ("0", "1") for text in distinct if text.isdigit())
    for text in reversed(distinct.values()):
        guess = likely_state(text, variable) if is_binary or not text.isdigit() else None
        values.setdefault(guess or _UNDECIDED, []).append(text)
    meaning = f"move each value from {_UNDECIDED} to its state" if _UNDECIDED in values else ""
    return with_values(variable, values, meaning)
