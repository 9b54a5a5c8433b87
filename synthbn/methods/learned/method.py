"""A network that `learn` found in a cohort."""

from synthbn.methods.account import Account, Citations
from synthbn.methods.learned.account import learned_account
from synthbn.methods.protocol import Method
from synthbn.methods.updating.learner import Learner
from synthbn.model.network import Network
from synthbn.model.problems import Log, refusal


class Learned(Method):
    def learner(self, network: Network, time: float, log: Log) -> Learner:
        message = "A learned network is not updated, since new patients may change its bins and arcs too."
        raise refusal("cannot-update", message, fix="run synthbn learn on all your patients in one file.")

    def account(self, network: Network, cite: Citations) -> Account:
        return learned_account(network, cite)


METHOD = Learned()
