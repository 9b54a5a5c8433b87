"""Where a problem that has no answers of its own is settled."""

import re
from dataclasses import dataclass, field

from synthbn.model.problems import PatientRemark, Place, Problem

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


def control_of(problem: Problem, *, is_of_build: bool) -> Control | None:
    """A build reads no table but the sheets and the reference patients, so its problems with a file are of those."""
    section, key, *_ = *key_path(problem.place), "", ""
    fix = "" if problem.code in ("missing-key", "stray-key", "no-sheet") else None
    if control := _of_the_network(problem.code, section, key, fix):
        return control
    if problem.code == "no-file":
        fix = "if it was renamed or moved, drop it into the project again."
    if problem.code == "no-factors":
        return Control("Choose factors", "factors.page", fix="")
    if section == "variables" and key and problem.code != "bad-key":
        return Control(f"Open {key}", "factors.one", {"name": key}, fix)
    if section == "reference" or (is_of_build and isinstance(problem, PatientRemark)):
        return Control("Go to your patients", "factors.page", {"_anchor": "patients"}, fix)
    if problem.code == "bad-term":
        return Control("Go to Factors", "factors.page")
    is_of_sheet = problem.code == "no-findings" or (is_of_build and problem.place.file and not section)
    is_of_reading = section in _OF_THE_STUDIES or (section == "outcome" and key in _OF_THE_OUTCOMES)
    if (is_of_sheet or is_of_reading) and problem.code not in ("stray-key", "syntax"):
        return Control("Go to Studies", "studies.page", fix=fix)
    return None


def placing_of_values(factor: str) -> Control:
    return Control(f"Open {factor}", "factors.one", {"name": factor}, "correct the value, or give it a state.")


def _of_the_network(code: str, section: str, key: str, fix: str | None) -> Control | None:
    if code == "past-limit" and section in ("groups", "outcome"):
        return Control("Group the factors", "network.page", {"_anchor": "net"}, "tick related factors, and group them.")
    if code == "example-differs":
        return Control("Check the baseline survival", "network.method", {"_anchor": "level"})
    of_a_node = "type the weights in the panel beside the drawing." if code == "missing-key" else fix
    if section == "groups" and key and code != "bad-key":
        return Control(f"Open {key}", "network.page", {"node": key, "_anchor": "net"}, of_a_node)
    if section != "outcome":
        return None
    if key in _OF_A_NODE or code == "zero-weight":
        return Control("Open the outcome’s weights", "network.page", {"_anchor": "net"}, of_a_node)
    if key == "assume_adjusted":
        return Control("Choose them again", "network.page", {"_anchor": "net-adjusted"}, fix)
    if key in _OF_THE_LEVEL:
        label = "Set the overall risk" if key in ("risk", "period") else "Set the baseline survival"
        return Control(label, "network.method", {"_anchor": "level"}, "" if key == "baseline" else fix)
    return Control(f"Set the {key}", "network.method", fix=fix) if key in ("name", "method") else None
