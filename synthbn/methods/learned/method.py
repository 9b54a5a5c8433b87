"""A network that `learn` found in a cohort, and what a report says of it."""

from collections.abc import Iterator

from synthbn.methods.account import Account, Citations
from synthbn.methods.protocol import Method
from synthbn.methods.updating.learner import Learner
from synthbn.model.learned import Analyses, Learned
from synthbn.model.network import Network
from synthbn.model.problems import Log, refusal
from synthbn.model.text import plural

_COOPER = (
    "Cooper GF, Herskovits E. A Bayesian method for the induction of probabilistic networks from data. Mach Learn "
    "1992;9:309-47."
)
_FIRTH = "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27-38."
_FRIEDMAN = (
    "Friedman N. Learning belief networks in the presence of missing values and hidden variables. Proceedings of the "
    "14th International Conference on Machine Learning 1997:125-33."
)
_SCHWARZ = "Schwarz G. Estimating the dimension of a model. Ann Stat 1978;6:461-4."
_IMPUTATIONS = {
    "": "",
    "draws": ", by draws from chained equations that included the outcomes",
    "mode": ": a category by its commonest state, and a number by regression on the other factors",
}


class Learning(Method):
    def learner(self, network: Network, time: float, log: Log) -> Learner:
        message = "A learned network is not updated, since new patients may change its bins and arcs too."
        raise refusal("cannot-update", message, fix="run synthbn learn on all your patients in one file.")

    def account(self, network: Network, cite: Citations) -> Account:
        learned = network.learned
        return Account(
            rests_on=[_rests_on(learned) if learned else "It was learned from patients’ records."],
            limits=["It may have learned chance patterns in its patients, and its arrows are not causes."],
            methods=[*_variables(network, learned), *_methods(learned, cite)] if learned else [],
            verb="learned from patients’ records",
            to_add="Describe the patients’ setting, dates, eligibility and treatment, and each measurement.",
        )


METHOD = Learning()


def _rests_on(learned: Learned) -> str:
    check = learned.analyses.literature if learned.analyses else None
    start = f"starting from “{check.title}”" if check else "not from the literature"
    return f"It was learned from the records of {plural(learned.patients, 'patient')}, {start}."


def _variables(network: Network, learned: Learned) -> Iterator[str]:
    yield f"The cohort had {plural(learned.patients, 'patient')}."
    for reason in dict.fromkeys(learned.left_out.values()):
        columns = ", ".join(column for column, its in learned.left_out.items() if its == reason)
        yield f"We left out {columns} ({reason})."
    if any(node.variable.bands for node in network.nodes):
        yield "Measurements were cut into bands."


def _methods(learned: Learned, cite: Citations) -> Iterator[str]:
    yield from _search(learned, cite)
    size = learned.equivalent_size
    prior = "one pseudo-count in each cell" if size is None else f"an equivalent sample size of {size:g}"
    yield f"Tables were posterior means under a Dirichlet prior with {prior}."
    if learned.fewest_patients:
        yield (
            f"Any state with fewer than {learned.fewest_patients} patients was merged, and any combination of parents "
            "with fewer took the probabilities of a coarser one."
        )
    if learned.analyses:
        yield from _analyses(learned.analyses, learned, cite)
    if learned.performance:
        imputation = "imputation, " * (learned.has_gaps and learned.method != "em")
        yield (
            f"The AUC and Brier score came from {learned.performance[0].folds}-fold cross-validation, with bands, "
            f"{imputation}arcs and tables fitted within each fold."
        )


def _search(learned: Learned, cite: Citations) -> Iterator[str]:
    score, paper = ("the K2 score", _COOPER) if learned.score == "k2" else ("the BIC", _SCHWARZ)
    limit = f"with at most {plural(learned.max_parents, 'parent')} for a variable"
    has_gaps = learned.has_gaps
    if learned.method == "em":
        yield (
            f"Arcs were found by structural EM {cite(_FRIEDMAN)} on {score} {cite(paper)}, {limit}, from "
            f"{plural(learned.runs, 'random start')}; links found by at least half were kept."
        )
        if has_gaps:
            yield "Missing values were taken to be missing at random, and averaged over by Gibbs sampling."
    else:
        if has_gaps:
            yield f"Missing values were imputed once, before the search{_IMPUTATIONS[learned.imputation]}."
        yield (
            f"Arcs were found by hill climbing on {score} {cite(paper)}, {limit}, and their frequencies by "
            f"repeating the search on {plural(learned.runs, 'bootstrap sample')}."
        )
    if learned.failed_runs:
        yield f"Of these runs, {learned.failed_runs:,} failed and were left out."
    if len(learned.layers) > 1:
        names = "; ".join(layer.name for layer in learned.layers)
        yield f"The variables were in {len(learned.layers)} layers ({names}), and no arc could run to an earlier one."


def _analyses(analyses: Analyses, learned: Learned, cite: Citations) -> Iterator[str]:
    if check := analyses.literature:
        lent = f", whose risks replaced the outcome’s prior, worth {check.weight:g} patients" if check.weight else ""
        yield (
            f"The search started from the arcs of “{check.title}”{lent}. That model was compared with local "
            f"{'mutually adjusted' if check.adjusted else 'unadjusted'} odds ratios, from logistic regression "
            f"on complete cases with Firth’s penalty {cite(_FIRTH)}."
        )
    if analyses.bootstraps:
        again = "tables" if learned.method == "em" else "arcs and tables"
        bootstraps = f"{analyses.bootstraps:,} bootstraps"
        yield f"The 95% intervals of probabilities were percentiles of {bootstraps} of the {again}."
    yield "A variable’s predictive index for an outcome was 1 − H(Y | X) / H(Y), where H is entropy."
    if analyses.modifiers:
        yield (
            f"Effect modification was 1 − exp(−median Kullback-Leibler divergence) of the joint distribution of "
            f"“{analyses.modified[0]}” and “{analyses.modified[1]}”, between a variable’s states."
        )
    if analyses.odds_ratios:
        adjusted = f", unadjusted and adjusted for {', '.join(analyses.adjusted_for)}" if analyses.adjusted_for else ""
        yield f"For comparison, odds ratios came from logistic regressions on complete cases{adjusted}."
