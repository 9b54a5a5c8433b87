"""A fitted Cox model, as a model file and as tables."""

from pathlib import Path
from typing import Any

import numpy as np

from synthbn.files.cohort.origin import is_simulated, rows_hash
from synthbn.files.model_text import render
from synthbn.files.table.reader import Table
from synthbn.methods.cox.fitting.cohort import Cohort
from synthbn.methods.cox.fitting.model import FittedCox
from synthbn.methods.cox.options import FitOptions
from synthbn.methods.shared.factors import shown_counts
from synthbn.model.disclosure import FEWEST_PATIENTS, shown_count
from synthbn.model.finding import Z95
from synthbn.model.problems import Log
from synthbn.model.text import fold, plural
from synthbn.validation.roc import two_sided


def fitted_text(model: FittedCox, cohort: Cohort, options: FitOptions, table: Table, log: Log) -> str:
    source = Path(table.name).name
    size = f"{plural(cohort.patients.size, 'patient')} with {plural(int(cohort.event.sum()), 'event')}"
    left_out = sum(lost.count for lost in cohort.left_out)
    about = f"Fitted with Efron ties on {size} in {source}; {shown_count(left_out)} were left out for missing values."
    if options.competing == "censor":
        about += " Competing events were censored, so each risk overstates the real chance of the event."
    log.note("fitted", about)
    variables = {name: spec.model_dump(exclude_defaults=True) for name, spec in cohort.specs.items()}
    for variable in cohort.variables:
        if (counts := shown_counts(cohort.counts(variable))) is not None:
            variables[variable.name]["prevalence"] = (counts / counts.sum()).tolist()
    is_taken = fold(options.outcome) in map(fold, variables)
    return render(
        "cox_fit.toml.j2",
        simulated=is_simulated(table),
        rows_sha256=rows_hash(table),
        name=f"{options.outcome} event" if is_taken else options.outcome,
        source=source,
        about=about,
        time_unit=options.time_unit,
        variables=variables,
        model=model,
        fewest=FEWEST_PATIENTS,
        coefficients=_coefficients(model),
    )


def _coefficients(model: FittedCox) -> dict[str, Any]:
    coefficients: dict[str, Any] = {}
    for term, beta in zip(model.terms, model.fit.coefficients.tolist(), strict=True):
        if term.state is None:
            coefficients[term.variable.name] = beta
        else:
            coefficients.setdefault(term.variable.name, {})[term.variable.states[term.state]] = beta
    return coefficients


def ratio_rows(model: FittedCox) -> list[dict[str, Any]]:
    rows = []
    errors = np.sqrt(np.diag(model.fit.covariance)).tolist()
    for term, beta, se in zip(model.terms, model.fit.coefficients.tolist(), errors, strict=True):
        states = term.variable.states
        ratio, lower, upper = np.exp(np.clip([beta, beta - Z95 * se, beta + Z95 * se], -700, 700)).tolist()
        rows.append(
            {
                "variable": term.variable.name,
                "comparison": "per 1" if term.state is None else f"{states[term.state]} vs {states[0]}",
                "coefficient": beta,
                "se": se,
                "hazard_ratio": ratio,
                "lower": lower,
                "upper": upper,
                "p": two_sided(beta / se),
            }
        )
    return rows


def detail_rows(model: FittedCox, cohort: Cohort) -> dict[str, list[dict[str, Any]]]:
    return {
        "Proportional hazards (Grambsch and Therneau)": [
            {"variable": name, "chi2": test and test.statistic, "df": test and test.df, "p": test and test.p}
            for name, test in model.checks
        ],
        "Left out": [{"reason": lost.reason, "patients": lost.count} for lost in cohort.left_out],
    }
