"""Builds a model file's network, by its method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthbn.evidence.appraisal import read_appraisal
from synthbn.evidence.low_risk import rerun_on_low_risk
from synthbn.evidence.selection import best_ranked, earned_weights
from synthbn.evidence.weights import can_weigh, warn_of_disputes, weigh
from synthbn.methods.cox.checks import check_examples, check_level, report_banding
from synthbn.methods.cox.equation import cox_equation
from synthbn.methods.effects.build import Fitted, fit_effects
from synthbn.methods.ranked.nodes import ranked_nodes
from synthbn.methods.shared.baseline import make_timeline
from synthbn.methods.shared.dependencies import dependent_factors
from synthbn.methods.shared.equation_nodes import outcome_nodes, timed_nodes
from synthbn.model.appraisal import Appraisal
from synthbn.model.arrays import Floats
from synthbn.model.equation import Equation
from synthbn.model.evidence import Evidence, LeftOut
from synthbn.model.finding import Finding
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Coefficients
from synthbn.model.spec import CoxOutcome, EffectsOutcome, Model, RankedOutcome, TimedOutcome
from synthbn.model.variable import Variable


def build_network(
    model: Model, findings: Sequence[Finding], filtered: Sequence[LeftOut], reference: Patients | None, log: Log
) -> Network:
    """`filtered` are the rows that the model's filter kept out of `findings`."""
    outcome = model.spec.outcome
    if isinstance(outcome, RankedOutcome):
        network = _ranked(model, outcome, findings, read_appraisal(findings, log), reference, log)
    elif isinstance(outcome, EffectsOutcome):
        network = _effects(model, outcome, findings, read_appraisal(findings, log), reference, log)
    else:
        network = _cox(model, outcome, reference, log)
    check_examples(model, network, log)
    if evidence := network.evidence:
        weights = evidence.ranking.weights if evidence.ranking else ()
        factors = {v.name for v in network.factors}
        warn_of_disputes([w for w in weights if w.variable in factors], log)
        left_out = tuple(sorted((*filtered, *evidence.left_out), key=lambda row: row.place.row or 0))
        evidence = replace(evidence, left_out=left_out, prisma=model.spec.prisma)
        _check_included(model, len({f.study for f in findings}), log)
        if evidence.low_risk and evidence.low_risk.not_run:
            log.note("no-low-risk", f"The analysis was not rerun by risk of bias. {evidence.low_risk.not_run}")
    return replace(
        network, title=model.spec.title or outcome.name, description=model.spec.description, evidence=evidence
    )


def _check_included(model: Model, studies: int, log: Log) -> None:
    prisma = model.spec.prisma
    if prisma and studies > (most := max(prisma.studies, prisma.included_reports)):
        message = f"The sheet gives the model {studies:,} studies, but the PRISMA diagram includes only {most:,}."
        fix = "correct the counts, or look for a study spelt in two ways."
        log.warn("prisma-studies", message, model.at("prisma", "studies"), fix)


def _ranked(
    model: Model,
    outcome: RankedOutcome,
    findings: Sequence[Finding],
    appraisal: Appraisal | None,
    reference: Patients | None,
    log: Log,
) -> Network:
    evidence = weigh(findings, model.variables, model.spec.alpha, log) if findings else None
    if evidence and appraisal:
        evidence = replace(evidence, appraisal=appraisal, low_risk=rerun_on_low_risk(model, findings, appraisal, None))
    return Network(
        "", "ranked", False, tuple(ranked_nodes(model, outcome, evidence, reference, log)), evidence=evidence
    )


def _effects(
    model: Model,
    outcome: EffectsOutcome,
    findings: Sequence[Finding],
    appraisal: Appraisal | None,
    reference: Patients | None,
    log: Log,
) -> Network:
    # The ranking serves `top` and the report. Its remarks are about votes, and would mislead here.
    ranking = weigh(findings, model.variables, model.spec.alpha, Log()).ranking if can_weigh(findings) else None
    factors = dependent_factors(model, best_ranked(model, earned_weights(model, ranking), log), reference, log)
    risk = outcome.risk or 1 - outcome.survival[-1]

    def fit(rows: Sequence[Finding], log: Log) -> Fitted:
        return fit_effects(
            model, outcome, factors, rows, reference, log, link="cloglog" if outcome.times else "logit", risk=risk
        )

    fitted = fit(findings, log)
    low_risk = rerun_on_low_risk(model, findings, appraisal, lambda rows: fit(rows, Log()).fit) if appraisal else None
    equation = fitted.equation
    evidence = Evidence(tuple(findings), ranking, tuple(fitted.left_out), fitted.fit, appraisal, low_risk)
    if outcome.times:
        source = Coefficients("joint fit")
        network = _timed(
            model, outcome, _against_baseline(equation, outcome), factors, source, log, (), np.array(outcome.survival)
        )
        return replace(network, method="effects", evidence=evidence)
    source = Coefficients("joint fit", risk)
    nodes = (
        *factors,
        *outcome_nodes(equation, factors, Variable(outcome.name, outcome.states or ("No", "Yes")), source),
    )
    return Network("", "effects", True, nodes, period=outcome.period, equation=equation, evidence=evidence)


def _against_baseline(equation: Equation, outcome: EffectsOutcome) -> Equation:
    """The baseline takes over the intercept. A reference patient's curve leaves it no uncertainty either."""
    assert equation.covariance is not None
    others = np.r_[0.0, np.ones(len(equation.terms) - 1)]
    covariance = equation.covariance * (np.outer(others, others) if outcome.baseline == "reference" else 1)
    return replace(equation, coefficients=equation.coefficients * others, covariance=covariance)


def _cox(model: Model, outcome: CoxOutcome, reference: Patients | None, log: Log) -> Network:
    equation, strata, survival = cox_equation(model, outcome, log)
    factors = dependent_factors(model, list(model.variables), reference, log)
    source = Coefficients("typed")
    network = _timed(model, outcome, equation, factors, source, log, strata, survival)
    check_level(model, network, log)
    report_banding(network, log)
    return network


def _timed(
    model: Model,
    outcome: TimedOutcome,
    equation: Equation,
    factors: Sequence[Node],
    source: Coefficients,
    log: Log,
    strata: tuple[str, ...],
    survival: Floats,
) -> Network:
    timeline = make_timeline(model, outcome, equation, factors, log, strata, survival)
    variable = Variable(outcome.name, outcome.states or ("survived", "event"))
    nodes = (*factors, *timed_nodes(equation, timeline, factors, variable, source))
    return Network("", "cox", True, nodes, equation=equation, timeline=timeline)
