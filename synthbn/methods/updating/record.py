"""A network's effects after its updates."""

from dataclasses import replace
from math import exp, sqrt

from synthbn.model.effects import Effect
from synthbn.model.equation import Link, Part
from synthbn.model.finding import Z95, Measure
from synthbn.model.network import Network

_MEASURES: dict[Link, Measure] = {"logit": "OR", "cloglog": "HR", "log": "RR"}


def current_effects(network: Network) -> tuple[Effect, ...]:
    """The effects that the network uses. After an update, `evidence.fit.effects` are only where it started."""
    fit, equation = network.evidence.fit if network.evidence else None, network.equation
    if not fit or not network.updates:
        return fit.effects if fit else ()
    assert equation and equation.covariance is not None
    effects = []
    for effect in fit.effects:
        term = equation.terms.index((Part(effect.variable, network[effect.variable].states.index(effect.state)),))
        centre, reach = float(equation.coefficients[term]), Z95 * sqrt(equation.covariance[term, term])
        lower, upper, measure = exp(centre - reach), exp(centre + reach), _MEASURES[equation.link]
        effects.append(replace(effect, measure=measure, estimate=exp(centre), lower=lower, upper=upper))
    return tuple(effects)
