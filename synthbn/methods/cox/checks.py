"""What each build of a Cox equation checks: the level of its risks, and the cost of the bands."""

from collections.abc import Mapping
from math import inf, prod

import numpy as np

from synthbn.inference.horizon import at_horizon, at_last_time, equation_at
from synthbn.inference.risk import risks
from synthbn.inference.terms import design, every_profile
from synthbn.model.equation import to_risk
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, quoted
from synthbn.model.spec import Model
from synthbn.model.timeline import Duration
from synthbn.model.variable import Variable

_MOST_CORNERS = 100_000


def check_level(model: Model, network: Network, log: Log) -> None:
    """A baseline put in the wrong place gives nearly everyone a risk of 0, or of 1."""
    assert network.timeline
    times, survival = network.timeline.times, network.timeline.survival.reshape(-1, len(network.timeline.times))
    first = Duration(float(times[np.argmax(survival.max(axis=0) < 1)]))
    strata = [network[name].variable for name in network.timeline.strata]
    groups = every_profile(strata)
    early, late = (risks(each, groups).risk for each in (at_horizon(network, first, Log()), at_last_time(network)))
    for i in np.flatnonzero((early > 0.999) | (late < 1e-6)).tolist():
        who = "".join(f', with {v.name} "{v.states[groups.codes[v.name][i]]}"' for v in strata)
        fix = 'if the paper\'s baseline is at the means, set baseline = "centre", and check the centre.'
        message = f"Nearly every patient gets a risk of {round(early[i])}{who}."
        log.error("bad-baseline", message, model.at("outcome", "baseline"), fix)
    log.stop_on_errors()


def report_banding(network: Network, log: Log) -> None:
    """The largest gap between the equation and its tables, among patients at the ends of their bands."""
    equation, timeline = network.equation, network.timeline
    assert equation and timeline
    variables = {variable.name: variable for variable in network.factors}
    numeric = {part.variable for term in equation.terms for part in term if part.state is None}
    banded = [name for name in variables if name in numeric and not all(b.is_point for b, _ in variables[name].bands)]
    if not banded:
        return
    corners, is_every = _corners(variables, banded)
    # A stratum's terms are the same at each time, so the first time's serve for all.
    terms = equation_at(equation, timeline, timeline.shown[0]).terms
    exact, tabled = (
        design(terms, variables, patients) for patients in (corners, Patients(corners.size, corners.codes))
    )
    gaps = {}
    for time in timeline.shown:
        coefficients = equation_at(equation, timeline, time).coefficients
        gaps[time] = np.abs(
            to_risk("cloglog", exact @ coefficients)[0] - to_risk("cloglog", tabled @ coefficients)[0]
        ).max()
    worst = max(gaps, key=lambda time: gaps[time])
    among = "" if is_every else f", among {corners.size:,} extreme patients"
    is_open = any(band.low == -inf or band.high == inf for name in banded for band, _ in variables[name].bands)
    log.note(
        "banding",
        f"In the exported tables, the bands of {quoted(banded)} change a risk by up to {100 * gaps[worst]:.1f} "
        f"percentage points (at {timeline.label(worst)}{among})"
        f"{', and by more far out in an open band' if is_open else ''}. synthbn uses each patient's own numbers.",
    )


def _corners(variables: Mapping[str, Variable], banded: list[str]) -> tuple[Patients, bool]:
    choices = {name: [(code, np.nan) for code in range(len(v.states))] for name, v in variables.items()}
    for name in banded:
        ends = [(code, end) for band, code in variables[name].bands for end in (band.low, band.high)]
        # An end that is open, or a 0 that a logarithm cannot take, has only the typical value to stand for it.
        choices[name] = [
            (code, end if abs(end) < inf and (end or _holds_zero(variables[name])) else np.nan) for code, end in ends
        ]
    sizes = [len(options) for options in choices.values()]
    if is_every := prod(sizes) <= _MOST_CORNERS:
        picks = np.indices(sizes).reshape(len(sizes), -1)
    else:
        picks = np.random.default_rng(0).integers(sizes, size=(_MOST_CORNERS, len(sizes))).T
    chosen = {name: np.array(options)[pick] for (name, options), pick in zip(choices.items(), picks, strict=True)}
    codes = {name: pairs[:, 0].astype(np.int16) for name, pairs in chosen.items()}
    return Patients(picks.shape[1], codes, {name: chosen[name][:, 1] for name in banded}), is_every


def _holds_zero(variable: Variable) -> bool:
    return variable.match("0") is not None or variable.bands[0][0].low < 0
