"""What the rest of synthbn asks of a method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib import import_module

from synthbn.methods import METHODS
from synthbn.methods.account import Account, Citations
from synthbn.methods.updating.learner import Learner
from synthbn.model.finding import Finding
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, refusal
from synthbn.model.spec import Model, ModelSpec


class Method(ABC):
    """A way to a network. One that is only this has a command of its own, as `learn` is."""

    @abstractmethod
    def account(self, network: Network, cite: Citations) -> Account:
        """What a report says of how the network was made."""

    def learner(self, network: Network, time: float, log: Log) -> Learner:
        """What local patients can teach the network. `time` is their horizon, in the unit of its timeline."""
        message = (
            "This network does not record how sure its numbers are, so they cannot be weighed against new patients."
        )
        fix = "update an effects model, or the original ranked model with all your patients in one file."
        raise refusal("cannot-update", message, fix=fix)


class FileMethod(Method):
    """A method that a model file can name."""

    keys: type[ModelSpec]
    fits_estimates = False
    """Whether it uses the size of the sheet's estimates, and not only their verdicts and directions."""

    @abstractmethod
    def check(self, model: Model, log: Log) -> None:
        """Says where its keys contradict each other."""

    @abstractmethod
    def build(self, model: Model, findings: Sequence[Finding], reference: Patients | None, log: Log) -> Network:
        """The network, with the evidence that it used. Its title, notes and inputs are added afterwards."""


def method_named(name: str) -> Method:
    """Each is imported when it is needed, since some need heavy libraries."""
    if name not in METHODS:
        message = f'The network names the method "{name}", which this synthbn lacks.'
        raise refusal("damaged", message, fix="build it again.")
    method: Method = import_module(f"synthbn.methods.{name}.method").METHOD
    return method
