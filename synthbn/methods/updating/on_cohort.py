"""A network updated on a cohort, which it then remembers."""

from dataclasses import replace

from synthbn.files.cohort.observed import Cohort
from synthbn.files.cohort.origin import cohort_input, warn_if_simulated
from synthbn.methods.updating.update import Update, update_network
from synthbn.methods.validating import was_updated_on
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place


def update_on(network: Network, cohort: Cohort, seed: int, log: Log) -> Update:
    if was_updated_on(network, cohort):
        message = "The network has already been updated on these patients, who would count twice."
        fix = "give only new patients, or update the original model with all of them."
        log.error("counted-twice", message, Place(cohort.table.name), fix)
        log.stop_on_errors()
    warn_if_simulated(cohort.table, "a network updated on it says", log)
    before, outcomes = cohort.scored[0], cohort.outcomes
    update = update_network(
        network,
        before.patients,
        outcomes.observed,
        before.risk,
        log,
        cohort=cohort.name,
        seed=seed,
        horizon=outcomes.horizon,
        follow_up=outcomes.follow_up,
    )
    inputs = (*network.inputs, cohort_input("update", cohort.table, cohort.paths, cohort.rows_hash))
    return replace(update, network=replace(update.network, inputs=inputs))
