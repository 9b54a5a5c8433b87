"""A network that another program wrote, of which only the tables are known."""

from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import Method
from synthbn.model.network import Network


class Imported(Method):
    def account(self, network: Network, cite: Citations) -> Account:
        return Account(
            rests_on=["It was imported from another program’s file, which does not say what evidence it rests on."],
            limits=["Its probabilities are taken as they stand in the file."],
            methods=["Its probabilities were taken as they stood."],
            verb="imported from another program’s file",
            to_add="Say who made the network, how, and from what evidence.",
        )


METHOD = Imported()
