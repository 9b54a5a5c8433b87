"""What feeds what in a version, read from its file alone so that it can be mended while it does not build."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ValidationError

from synthbn.files.model_file import read_toml
from synthbn.model.answers import Edit
from synthbn.model.problems import InputError, refusal
from synthbn.model.spec import AnyCase, Labels
from synthbn.model.text import fold

OUTCOME = ""
"""Stands for the outcome among the names of the groups."""


class Junction(BaseModel):
    """A group or the outcome. With no `weights`, they come from the sheet."""

    parents: Labels = ()
    weights: dict[str, float] = {}
    function: Annotated[str, AnyCase] = "mean"
    variance: float | None = None
    min_weight: float | None = None
    max_weight: float | None = None
    states: Labels = ()


@dataclass(frozen=True)
class Structure:
    keys: dict[str, Any]
    """The whole file."""
    factors: dict[str, tuple[str, ...]]
    """The states of each."""
    junctions: dict[str, Junction]

    @property
    def outcome(self) -> str:
        return str(self.keys["outcome"].get("name", "outcome"))

    @property
    def method(self) -> str:
        return str(self.keys["outcome"].get("method", "")).strip().lower()

    @property
    def groups(self) -> list[str]:
        return [name for name in self.junctions if name != OUTCOME]

    def home(self, name: str) -> str:
        return next(home for home, junction in self.junctions.items() if name in junction.parents)

    def within(self, name: str) -> Iterator[str]:
        """The node and all that feed it, each after its own parents."""
        for parent in self.junctions[name].parents if name in self.junctions else ():
            yield from self.within(parent)
        yield name


def read_structure(model: Path) -> Structure | None:
    """None if the file is too broken to draw. A name that is unknown, listed twice or in a loop is passed over."""
    try:
        keys = read_toml(model).content
        factors = {name: _states(variable.get("states")) for name, variable in keys.get("variables", {}).items()}
        groups = {name: Junction.model_validate(group) for name, group in keys.get("groups", {}).items()}
        outcome = Junction.model_validate(keys["outcome"])
    except (InputError, ValidationError, AttributeError):
        return None
    if OUTCOME in factors | groups or factors.keys() & groups.keys():
        return None
    structure = Structure(keys, factors, {name: Junction() for name in groups})
    loose = [*factors, *groups]
    for name, group in groups.items():
        members = [each for each in dict.fromkeys(group.parents) if each in loose]
        members = [each for each in members if name not in structure.within(each)]
        loose = [each for each in loose if each not in members]
        structure.junctions[name] = group.model_copy(update={"parents": tuple(members)})
    structure.junctions[OUTCOME] = outcome.model_copy(update={"parents": tuple(loose)})
    _hand_down_weights(structure)
    return structure


def _states(typed: object) -> tuple[str, ...]:
    return tuple(str(state).strip() for state in typed) if isinstance(typed, list) else ()


def _hand_down_weights(structure: Structure) -> None:
    """A file may weigh a group's members under the outcome. Here each junction weighs its own parents alone."""
    typed = dict(structure.junctions[OUTCOME].weights)
    for name in structure.within(OUTCOME):
        if junction := structure.junctions.get(name):
            inherited = {parent: typed[parent] for parent in junction.parents if parent in typed}
            if inherited and len(inherited) == len(junction.parents):
                typed.setdefault(name, sum(inherited.values()))
            own = {parent: junction.weights[parent] for parent in junction.parents if parent in junction.weights}
            is_inheriting = name == OUTCOME or not junction.weights
            junction.weights = {} if junction.function == "mix" else inherited if is_inheriting else own


def grouped(structure: Structure, name: str, members: Sequence[str]) -> list[Edit]:
    """Members of one junction stay in it, and their typed weights go with them."""
    _check_free(structure, name)
    after = _copy(structure)
    home, *other_homes = {structure.home(member) for member in members}
    around = after.junctions[OUTCOME if other_homes else home]
    typed = {member: around.weights[member] for member in members if member in around.weights}
    after.junctions[name] = Junction()
    around.parents += (name,)
    if len(typed) == len(members):
        around.weights[name] = _tidy(sum(typed.values()))
        after.junctions[name].weights = typed
    _move(after, members, name)
    return _edits(after)


def moved(structure: Structure, members: Sequence[str], target: str) -> list[Edit]:
    """Where the target's weights are typed, those of its new members are left to be asked for."""
    if any(target in structure.within(member) for member in members):
        raise refusal("cycle", "A group cannot be moved into itself.", fix="choose another place for it.")
    after = _copy(structure)
    _move(after, members, target)
    return _edits(after)


def ungrouped(structure: Structure, name: str) -> list[Edit]:
    """Where both have typed weights, the members share the group's."""
    after = _copy(structure)
    group, home = structure.junctions[name], structure.home(name)
    around, total = after.junctions[home], sum(group.weights.values())
    if name in around.weights and total:
        scale = around.weights[name] / total
        around.weights |= {member: _tidy(weight * scale) for member, weight in group.weights.items()}
    _move(after, group.parents, home)
    return _edits(after)


def renamed_group(structure: Structure, old: str, new: str) -> list[Edit]:
    if fold(new) != fold(old):
        _check_free(structure, new)
    after = _copy(structure)
    around = after.junctions[structure.home(old)]
    around.parents = tuple(new if name == old else name for name in around.parents)
    around.weights = {new if name == old else name: weight for name, weight in around.weights.items()}
    return [*_edits(after), Edit(section_of(old), {}, renamed=new)]


def weighted(structure: Structure, name: str, weights: dict[str, float]) -> list[Edit]:
    """With none, they come from the sheet."""
    after = _copy(structure)
    after.junctions[name].weights = weights
    return _edits(after)


def with_function(structure: Structure, name: str, function: str) -> list[Edit]:
    """Only a mean can take the sheet's weights. Those of the others are left to be asked for."""
    if function == "mix":
        return [*weighted(structure, name, {}), Edit(section_of(name), {"function": function})]
    return [Edit(section_of(name), {"function": function, "min_weight": None, "max_weight": None})]


def section_of(name: str) -> tuple[str, ...]:
    return ("outcome",) if name == OUTCOME else ("groups", name)


def _check_free(structure: Structure, name: str) -> None:
    if not name:
        raise refusal("bad-name", "The group needs a name.", fix="type one.")
    if fold(name) in map(fold, [*structure.factors, *structure.groups, structure.outcome]):
        raise refusal("name-taken", f'The network already has a node called "{name}".', fix="type another name.")


def _copy(structure: Structure) -> Structure:
    return replace(structure, junctions={name: old.model_copy(deep=True) for name, old in structure.junctions.items()})


def _tidy(weight: float) -> float:
    return float(f"{weight:.10g}")


def _move(structure: Structure, members: Sequence[str], target: str) -> None:
    """A group that is left empty goes."""
    for member in members:
        if structure.home(member) != target:
            _take_out(structure, member)
            structure.junctions[target].parents += (member,)
    while empty := next((name for name in structure.groups if not structure.junctions[name].parents), None):
        _take_out(structure, empty)
        del structure.junctions[empty]


def _take_out(structure: Structure, member: str) -> None:
    home = structure.junctions[structure.home(member)]
    home.parents = tuple(name for name in home.parents if name != member)
    home.weights.pop(member, None)


def _edits(structure: Structure) -> list[Edit]:
    """Only of the keys that differ from the file's, so that the others keep their comments."""
    written = structure.keys.get("groups", {})
    edits = []
    for name, junction in structure.junctions.items():
        old = structure.keys["outcome"] if name == OUTCOME else written.get(name, {})
        keys = {"parents": list(junction.parents) if name != OUTCOME else None, "weights": junction.weights or None}
        edits.append(Edit(section_of(name), {key: value for key, value in keys.items() if value != old.get(key)}))
    if not structure.groups:
        return [*edits, Edit((), {"groups": None})]
    return [*edits, Edit(("groups",), dict.fromkeys(written.keys() - structure.junctions.keys()))]
