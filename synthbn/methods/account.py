"""A method's account of one network, and the papers that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Account:
    rests_on: Sequence[str]
    """For the summary: what evidence is behind the network, in plain sentences."""
    limits: Sequence[str]
    """For the summary: what a reader must not take from it."""
    methods: Sequence[str] = ()
    """For the manuscript: how it was made."""
    verb: str = "built"
    """Ends "A Bayesian network was ..."."""
    update: str = ""
    """For the manuscript: what the updates did to it, if it has had any."""
    to_add: str = ""
    """For the manuscript: what only the authors can say of how it was made."""


@dataclass
class Citations:
    """Numbers papers in the order in which they are first cited."""

    references: list[str] = field(default_factory=list)

    def __call__(self, reference: str) -> str:
        if reference not in self.references:
            self.references.append(reference)
        return f"[{self.references.index(reference) + 1}]"
