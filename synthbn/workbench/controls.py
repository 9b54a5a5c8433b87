"""Where a problem that has no answers of its own is settled."""

import re
from dataclasses import dataclass, field

from synthbn.model.problems import Place, Problem

_OF_A_NODE = ("weights", "function", "variance", "min_weight", "max_weight", "parents")
_OF_THE_LEVEL = ("risk", "period", "time_unit", "times", "survival", "baseline", "centre")
_OF_THE_STUDIES = ("evidence", "sheet", "skip_rows", "columns", "filter", "exclude", "corrections", "log_base", "alpha")
_OF_THE_OUTCOMES = ("studied_as", "opposite", "opposite_plus", "related")


@dataclass(frozen=True)
class Control:
    label: str
    endpoint: str
    query: dict[str, str] = field(default_factory=dict)
    fix: str | None = None
    """In place of the problem's own, if that is about the text of the model file."""


def key_path(place: Place) -> list[str]:
    return [quoted or bare for quoted, bare in re.findall(r'"(.*?)"(?=\.|$)|([^.]+)', place.key)]


def control_of(problem: Problem) -> Control | None:
    section, *rest = key_path(problem.place) or [""]
    key = rest[0] if rest else ""
    fix = "" if problem.code in ("missing-key", "stray-key", "no-sheet") else None
    if problem.code == "no-factors":
        return Control("Choose factors", "factors.page")
    if problem.code == "past-limit" and section in ("groups", "outcome"):
        return Control("Group the factors", "network.page", {"_anchor": "net"}, "tick related factors, and group them.")
    if section == "groups" and rest:
        return Control(f"Open {key}", "network.page", {"node": key, "_anchor": "net"}, fix)
    if section == "outcome" and (key in _OF_A_NODE or problem.code == "zero-weight"):
        return Control("Open the outcome’s weights", "network.page", {"_anchor": "net"}, fix)
    if section == "outcome" and key == "assume_adjusted":
        return Control("Choose them again", "network.page", {"_anchor": "net-adjusted"}, fix)
    if section == "outcome" and key in _OF_THE_LEVEL:
        label = "Set the overall risk" if key in ("risk", "period") else "Set the baseline survival"
        return Control(label, "network.method", {"_anchor": "level"}, "" if key == "baseline" else fix)
    if section == "outcome" and key in ("name", "method"):
        return Control(f"Set the {key}", "network.method", fix=fix)
    if section in ("variables", "reference") or (problem.code == "bad-term" and section == "outcome"):
        return Control("Go to Factors", "factors.page")
    if section in _OF_THE_STUDIES and problem.code == "stray-key":
        return None
    if section in _OF_THE_STUDIES or key in _OF_THE_OUTCOMES:
        return Control("Go to Studies", "studies.page", fix=fix)
    return None
