"""Writes simulated_cohort.csv: SIMULATED patients, for trying the commands. They prove nothing about real ones.

    python simulate_cohort.py > simulated_cohort.csv

The odds ratios marked "published" are in published_pooled.csv. Every other number is made up.
"""

import csv
import random
import sys
from math import exp, log

SEED = 2020
PATIENTS = 571
MISSING = 0.04
ODDS_RATIOS = {
    "year of age": 1.03,  # published
    "male": 2.16,  # published
    "ever smoked": 1.47,  # published
    "cm of length": 1.25,  # published
    "LGD": 4.25,  # published
    "HGD": 15.0,
    "PPI": 0.55,  # published
    "statin": 0.48,  # published
    "aspirin": 0.63,  # published
    "NSAID": 0.5,  # published
    "5 units of BMI": 1.06,  # published
}
USE = {"statin": 0.35, "PPI": 0.85, "aspirin": 0.25, "NSAID": 0.15}


def patient(number: int, rng: random.Random) -> dict[str, object]:
    age = round(min(92, max(25, rng.gauss(64, 11))))
    length = min(15, 1 + int(rng.expovariate(1 / 3)))
    bmi = round(min(45, max(16, rng.gauss(28.5, 4.5))), 1)
    male = rng.random() < 0.68
    dysplasia = rng.choices(["None", "LGD", "HGD"], [0.83, 0.13, 0.04])[0]
    smoking = rng.choices(["No", "Ex", "Current"], [0.45, 0.4, 0.15])[0]
    drugs = {drug: rng.random() < share for drug, share in USE.items()}
    exposure = {"year of age": age - 64, "male": male, "ever smoked": smoking != "No", "cm of length": length - 3}
    exposure |= {"LGD": dysplasia == "LGD", "HGD": dysplasia == "HGD", "5 units of BMI": (bmi - 28) / 5} | drugs
    odds = 0.07 * exp(sum(log(ODDS_RATIOS[name]) * amount for name, amount in exposure.items()))
    often_missing = {"BMI": bmi, "smoking": smoking} | {drug: "Yes" if used else "No" for drug, used in drugs.items()}
    return (
        {"id": f"simulated-{number:03}", "dysplasia": dysplasia, "sex": "Male" if male else "Female"}
        | {"age": age, "segment length": length}
        | {name: "" if rng.random() < MISSING else value for name, value in often_missing.items()}
        | {"progressed": int(rng.random() < odds / (1 + odds)), "simulated": "yes"}
    )


if __name__ == "__main__":
    generator = random.Random(SEED)
    rows = [patient(number, generator) for number in range(1, PATIENTS + 1)]
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
