"""`validate` on a simulated registry, from CSV to report, beside scikit-learn's bare AUC from the same file."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from timing import command, timed

import synthbn


def simulated_registry(size, rng):
    """Numbers rather than labels, so that nearly every patient has a risk of their own."""
    frame = pd.DataFrame({"id": np.arange(size), "sex": rng.choice(["Female", "Male"], size)})
    for name, (low, high) in {
        "age": (30, 74),
        "cholesterol": (130, 320),
        "HDL": (25, 90),
        "systolic": (95, 190),
    }.items():
        frame[name] = rng.integers(low, high, size)
    for name in ("treated", "smoker", "diabetes"):
        frame[name] = rng.choice(["No", "Yes", ""], size, p=[0.7, 0.25, 0.05])
    event, censoring = rng.exponential(40 * np.exp(-0.06 * (frame.age - 55))), rng.uniform(2, 25, size)
    return frame.assign(
        years=np.minimum(event, censoring).round(3), status=(event < censoring) * 1, event=(event < 10) * 1
    )


def bare_auc(path):
    frame = pd.read_csv(path)
    return roc_auc_score(frame.event, frame.age + frame.cholesterol / 1000)


def measure(scale=1.0):
    size = int(1_000_000 * scale)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        synthbn.init(folder, example="framingham")
        registry = simulated_registry(size, np.random.default_rng(1))
        registry.to_csv(folder / "simulated.csv", index=False)
        registry[: size // 2].to_csv(folder / "simulated_half.csv", index=False)
        registry[:1000].to_csv(folder / "simulated_reference.csv", index=False)  # for the patients with a blank
        model = folder / "model.toml"
        model.write_text('reference = "simulated_reference.csv"\n' + model.read_text())
        peer = timed(bare_auc, folder / "simulated.csv")[0]
        jobs = {
            "DeLong's interval": ["event", "--follow-up", "none"],
            "C and time-dependent AUC": ["status", "--follow-up", "years"],
        }
        for job, options in jobs.items():
            half, whole = (
                command("validate", "model.toml", cohort, "--outcome", *options, "-o", "out", cwd=folder)
                for cohort in ("simulated_half.csv", "simulated.csv")
            )
            report = (folder / "out" / "report.html").stat().st_size / 1e6
            print(f"Validating {size:,} patients, with {job}: {whole:.1f} s ({half:.1f} s for half)")
            print(f"  a report of {report:.1f} MB, in {whole / peer:.0f} times pandas and scikit-learn's AUC alone")
