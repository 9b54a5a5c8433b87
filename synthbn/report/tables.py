"""Results as flat rows, the same on screen, in a file and in Python."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from math import exp
from typing import TYPE_CHECKING, Any

from synthbn.evidence.columns import MEANS
from synthbn.evidence.corrections import cell_of
from synthbn.evidence.outcomes import outcomes_of
from synthbn.evidence.row_numbers import has_several_files
from synthbn.model.comparison import STEPS
from synthbn.model.effects import Effect, JointFit
from synthbn.model.evidence import LeftOut, Weight
from synthbn.model.finding import Z95, Counts, Finding
from synthbn.model.network import Network
from synthbn.model.scenario import Scenario
from synthbn.model.wording import of_logarithm, unlogged

if TYPE_CHECKING:
    from synthbn.methods.updating.cross_validation import CrossValidation

Rows = list[dict[str, Any]]

_YES_NO = {True: "yes", False: "no", None: None}


def _understood(finding: Finding) -> str:
    """How a row and its comparison were read."""
    contrast = finding.contrast
    if contrast.kind == "per" and unlogged(finding.variable):
        contrast = of_logarithm(contrast, finding.variable)
    compared = {
        "levels": f'"{contrast.exposed}" against the reference "{contrast.reference}"',
        "per": "a step of " + str(contrast).removeprefix("per "),
        "rising": "a step of unstated size",
        "text": "free text",
        "blank": "no comparison",
    }.get(contrast.kind, str(contrast))
    if finding.check:
        use = f"to be checked ({finding.check})"
    elif not finding.adjusted:
        use = "univariable, no vote"
    elif finding.verdict is None and finding.log_ratio is None:
        use = "adjusted for, no vote"
    elif finding.log_ratio is not None and contrast.kind in ("levels", "quantiles", *STEPS):
        use = "effect" if finding.verdict is None else "vote and effect"
    else:
        use = "no vote" if finding.verdict is None else "vote"
    return f"{use}: {compared}"


def finding_rows(findings: Sequence[Finding]) -> Rows:
    """The tidy table. It is a sheet itself, with the verdict and interval that each row states or implies."""
    extras = list(dict.fromkeys(name for finding in findings for name in finding.extra))
    optional = ("outcome", "subgroup", "model", "preferred", "sd", "check")
    filled = [name for name in optional if any(getattr(finding, name) for finding in findings)]
    filled += MEANS if any(finding.means for finding in findings) else ()
    counts = [field.name for field in fields(Counts)] if any(finding.counts for finding in findings) else []
    has_files = has_several_files(finding.place for finding in findings)
    rows = []
    for f in findings:
        ratio, se = None if f.means else f.log_ratio, f.standard_error  # means are read again as means
        lower, upper = (
            (exp(ratio - Z95 * se), exp(ratio + Z95 * se)) if ratio is not None and se and se < 99 else (None, None)
        )
        row = {
            **({"sheet": f.place.file} if has_files else {}),
            "row": f.place.row,
            "study": f.study,
            "year": f.year,
            "n": f.n,
            "events": f.events,
            "cohort": f.cohort,
            "variable": f.logged_as or f.variable,
            "comparison": f.comparison,
            "significant": _YES_NO[f.verdict],
            "p": str(f.p) if f.p else None,
            "direction": {1: "+", -1: "-", 0: None}[f.direction],
            "measure": f.ratio_measure,
            "estimate": f.estimate or (None if ratio is None else exp(ratio)),
            "lower": f.lower or lower,
            "upper": f.upper or upper,
            "adjusted": _YES_NO[f.adjusted],
            "adjusted_for": "; ".join(f.adjusted_for),
            "understood": _understood(f),
        }
        row |= {name: cell_of(f, name) for name in filled}
        row |= {name: cell_of(f, name) for name in counts}
        row |= {"outcome": f"not {f.outcome}"} if f.is_inverted else {}
        rows.append(row | {name: f.extra.get(name, "") for name in extras if name not in row})
    return rows


def weight_rows(weights: Sequence[Weight], findings: Sequence[Finding] = ()) -> Rows:
    """If the `findings` are on several outcomes, each row names those that its votes are on."""
    columns = ("rank", "variable", "tested", "significant", "patients", "original_weight", "weight", "disagree")
    rows = [{column: getattr(weight, column) for column in columns} for weight in weights]
    if len(outcomes := outcomes_of(findings)) > 1:
        labels = {f.place: one.label or "none named" for one in outcomes for f in one.findings}
        for row, weight in zip(rows, weights, strict=True):
            row["outcomes"] = "; ".join(sorted({labels[place] for vote in weight.votes for place in vote.rows}))
    return rows


def vote_rows(weights: Sequence[Weight]) -> Rows:
    has_subgroups = any(vote.subgroup for weight in weights for vote in weight.votes)
    return [
        {
            "variable": weight.variable,
            "study": vote.study,
            "cohort": vote.cohort,
            **({"subgroup": vote.subgroup} if has_subgroups else {}),
            "n": vote.n,
            "significant": _YES_NO[vote.significant],
            "direction": vote.direction,
            "counted": "yes" if vote.is_counted else f"no: {vote.not_counted}",
            "rows": "; ".join(str(place.row) for place in vote.rows),
        }
        for weight in weights
        for vote in weight.votes
    ]


def left_out_rows(left_out: Sequence[LeftOut]) -> Rows:
    has_files = has_several_files(row.place for row in left_out)
    return [
        ({"sheet": row.place.file} if has_files else {})
        | {"row": row.place.row, "study": row.study, "variable": row.variable, "reason": row.reason}
        for row in left_out
    ]


def effect_rows(effects: Sequence[Effect]) -> Rows:
    return [dict(vars(effect)) for effect in effects]


def fitted_rows(fit: JointFit) -> Rows:
    columns = ("study", "variable", "comparison", "used_as", "reported", "expected", "trust")
    return [
        {"row": finding.place.row}
        | {column: getattr(finding, column) for column in columns}
        | {"disagrees": _YES_NO[finding.disagrees], "univariable": _YES_NO[finding.is_univariable]}
        for finding in fit.findings
    ]


def adjustment_rows(fit: JointFit) -> Rows:
    return [{"study": study, "taken_to_include": "; ".join(names)} for study, names in fit.adjustments.items()]


def change_rows(performance: "CrossValidation") -> Rows:
    return [
        {"measure": row.measure, "before": row.before, "after": row.after, "change": row.change.estimate}
        | {"change_lower": row.change.lower, "change_upper": row.change.upper, "rate_only": row.rate_only}
        for row in performance.changes
    ]


def scenario_rows(scenarios: Sequence[Scenario]) -> Rows:
    """Every row has the same columns."""
    has_numbers = any(case.numbers for case in scenarios)
    has_ranges = any(case.risk_range for case in scenarios)
    has_intervals = any(case.risk_lower is not None for case in scenarios)
    states = dict.fromkeys(state for case in scenarios for state in case.probabilities)
    return [
        {"name": case.name, "risk": case.risk}
        | ({"risk_lower": case.risk_lower, "risk_upper": case.risk_upper} if has_intervals else {})
        | (_range_cells(case) if has_ranges else {})
        | {f"P({state})": case.probabilities.get(state) for state in states}
        | {"given": "; ".join(f"{name} = {state}" for name, state in case.given.items())}
        | ({"numbers": "; ".join(f"{name} = {x:g}" for name, x in case.numbers.items())} if has_numbers else {})
        for case in scenarios
    ]


def _range_cells(case: Scenario) -> dict[str, object]:
    least, greatest = case.risk_range or (None, None)
    return {"least_risk": least, "greatest_risk": greatest, "to_enter": "; ".join(case.to_enter)}


def probability_rows(network: Network) -> Rows:
    """Every node's table, a row for each state under each combination of its parents."""
    rows: Rows = []
    for node in network.nodes:
        if node.role != "helper" and (network.has_tables or node is not network.outcome):
            combinations = product(*([f"{name} = {state}" for state in network[name].states] for name in node.parents))
            cells = product(("; ".join(given) for given in combinations), node.states)
            rows += [
                {"node": node.name, "given": given, "state": state, "probability": probability}
                for (given, state), probability in zip(cells, node.table.ravel().tolist(), strict=True)
            ]
    return rows


def variable_rows(network: Network) -> Rows:
    return [
        {"variable": node.name, "role": node.role, "states": "; ".join(node.states), "source": str(node.source)}
        for node in network.nodes
        if node.role != "helper"
    ]
