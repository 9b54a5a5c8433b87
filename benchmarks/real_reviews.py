"""Real reviews on real patients, and how many of the patients' own hazard ratios lie in the prediction intervals.

    python benchmarks/real_reviews.py [PBC_SHEET]

The review of primary biliary cholangitis is not part of the project, so it is scored only if its sheet is given.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.duration.hazard_regression import PHReg

import synthbn
from synthbn.files.cohort.reader import read_patients
from synthbn.files.table.reader import read_table
from synthbn.model.answers import Edit
from synthbn.model.problems import Log
from synthbn.model.variable import UNKNOWN

LITERATURE = Path(__file__).parents[1] / "literature"
AT_FIVE_YEARS = {"follow_up_unit": "days", "horizon": "5 years"}


def performance(name, model, cohort, **outcome):
    scores = synthbn.validate(model, cohort, **outcome, **AT_FIVE_YEARS).value.to_json()
    c = scores["c_index"]
    shown = [f"C {c['estimate']:.3f} ({c['lower']:.3f} to {c['upper']:.3f})"]
    for key in ("auc", "brier", "observed_expected", "calibration_slope"):
        shown += [f"{key} {scores[key]['estimate']:.3f}"] if scores.get(key) else []
    print(name, *shown, sep="  ")


def own_effects(model, cohort, times, events):
    """A Cox model on the model's own states, in the patients with every factor. An unseen state has no ratio."""
    network = synthbn.load(model)
    codes = read_patients(read_table(cohort, Log()), network.factors, Log()).codes
    complete = np.all([column != UNKNOWN for column in codes.values()], axis=0)
    states = {variable.name: variable.states for variable in network.factors}
    columns, effects = {}, {}
    for effect in network.evidence.fit.effects:
        own = np.array(states[effect.variable])[codes[effect.variable][complete]]
        if (own == effect.state).any():
            name = f"{effect.variable} = {effect.state}"
            if (own == effect.reference).any():
                columns[name], effects[name] = own == effect.state, effect
            elif effect.state != (first := next(state for state in states[effect.variable] if state in own)):
                columns[f"{name}, against {first}"] = own == effect.state
    cox = PHReg(times[complete], pd.DataFrame(columns).astype(float), events[complete], ties="efron").fit()
    ratios = dict(zip(columns, np.exp(cox.params), strict=True))
    inside = {name: e.prediction_lower <= ratios[name] <= e.prediction_upper for name, e in effects.items()}
    for name, e in effects.items():
        print(f"  {name}: own {ratios[name]:.2f}, predicted {e.prediction_lower:.2f} to {e.prediction_upper:.2f}")
    print(f"  {sum(inside.values())} of {len(inside)} inside, in {complete.sum()} patients")


def breast():
    folder = LITERATURE / "breast"
    cohort = folder / "gbsg.csv"
    for name in ("effects", "over_time", "ranked", "rotterdam"):
        performance(f"breast {name}", folder / f"{name}.toml", cohort, outcome="status", follow_up="rfstime")
    patients = pd.read_csv(cohort)
    own_effects(folder / "over_time.toml", cohort, patients.rfstime.to_numpy(), patients.status.to_numpy())


def pbc(sheet, folder):
    """The draft as it comes, with usual limits of normal. An "elevated" bilirubin gives only its direction."""
    cohort, model = LITERATURE / "pbc" / "pbc.csv", folder / "model.toml"
    synthbn.init(folder, source=sheet, reference=cohort, method="effects")
    synthbn.answer(model, Edit(("outcome",), {"risk": 0.3}), Edit(("variables", "ALP"), {"unit": "U/L"}))
    try:
        synthbn.load(model)
    except synthbn.InputError as asked:
        for question in (problem for problem in asked.problems if problem.level == "error"):
            if question.code == "unknown-unit":
                (edit,) = (answer for answer in question.answers if "convert" in answer.keys)
                limit = {"albumin": 3.5, "ALP": 280}[edit.section[1]]
                synthbn.answer(model, Edit(edit.section, {"convert": dict.fromkeys(edit.keys["convert"], limit)}))
            else:
                synthbn.answer(model, question.answers[1])
    performance("pbc effects", model, cohort, outcome="status", positive="2", competing="event", follow_up="time")
    over_time = {"risk": None, "times": [5], "time_unit": "years", "survival": [0.7], "baseline": "overall"}
    synthbn.answer(model, Edit(("outcome",), over_time))
    patients = pd.read_csv(cohort)
    own_effects(model, cohort, patients.time.to_numpy(), (patients.status > 0).to_numpy())


if __name__ == "__main__":
    breast()
    if sys.argv[1:]:
        with tempfile.TemporaryDirectory() as name:
            pbc(Path(sys.argv[1]).resolve(), Path(name))
