"""How close a model from simulated reviews comes to one fitted on the patients themselves. See docs/effects.md.

python benchmarks/literature.py [STYLE ...] [--seeds 1 10] [--quick] [--inverted]
python benchmarks/literature.py --sizes
"""

import argparse
import json
import resource
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from make_review import STYLES, expit, grade, make_review
from timing import command

import synthbn

POPULATIONS = sorted((Path(__file__).parent / "populations").glob("*.csv"))
BREAST = Path(__file__).parents[1] / "literature" / "breast" / "effects.toml"
NO_REFERENCE = "no-reference"
"""The style `tables`, with prevalences in place of reference patients."""


def invert_some(path, rng):
    """One row in twenty is typed upside down."""
    sheet = pd.read_csv(path, keep_default_na=False, dtype=str)
    for i in np.flatnonzero(rng.random(len(sheet)) < 0.05):
        row = sheet.iloc[i]
        if row.get("estimate"):
            sheet.loc[i, ["estimate", "lower", "upper"]] = [
                f"{1 / float(x):.4g}" for x in row[["estimate", "upper", "lower"]]
            ]
        elif row.get("direction"):
            sheet.loc[i, "direction"] = "+-"[row.direction == "+"]
    sheet.to_csv(path, index=False)


def one_review(population, seed, style, inverted):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        has_reference = style != NO_REFERENCE
        make_review(population, folder, seed, style if has_reference else "tables", reference=has_reference)
        if inverted:
            invert_some(folder / "studies.csv", np.random.default_rng(seed))
        scored = synthbn.predict(folder / "model.toml", folder / "test.csv").value
        ceiling = json.loads((folder / "ceiling.json").read_text())
    return grade(scored.risk, scored.event.astype(int)) | {
        "ceiling_skill": ceiling["skill"],
        "ceiling_auc": ceiling["auc"],
        "covered": ((scored.risk_lower <= ceiling["risks"]) & (ceiling["risks"] <= scored.risk_upper)).mean(),
        "width": (scored.risk_upper - scored.risk_lower).median(),
    }


def score(style, seeds, inverted):
    populations = [p for p in POPULATIONS if style != "outcomes" or "other_event" in pd.read_csv(p, nrows=0)]
    runs = pd.DataFrame(one_review(*job, style, inverted) for job in product(populations, seeds))
    print(
        f"{style:12} share {runs.skill.sum() / runs.ceiling_skill.sum():.3f}",
        f"AUC lost {(runs.ceiling_auc - runs.auc).mean():.4f}",
        f"slope {runs.slope.median():.2f}",
        f"covered {runs.covered.mean():.3f}",
        f"width {runs.width.median():.3f}",
        sep="  ",
        flush=True,
    )


def large_review(studies, variables, style):
    """Simulated patients too. The time is the whole command's CPU time, report included."""
    rng = np.random.default_rng(1)
    values = (rng.normal(size=(8000, variables)) + 0.5 * rng.normal(size=(8000, 1))) * 10 + 50
    patients = pd.DataFrame(values.round(1), columns=[f"x{i}" for i in range(variables)])
    effects = rng.normal(0, 0.025 * np.sqrt(30 / variables), variables)
    patients["event"] = (rng.random(8000) < expit((values - 50) @ effects - 1)).astype(int)
    with tempfile.TemporaryDirectory() as name:
        population = Path(name, "simulated.csv")
        patients.to_csv(population, index=False)
        population.with_suffix(".toml").write_text("".join(f"x{i} = {{ cuts = [45, 58] }}\n" for i in range(variables)))
        make_review(population, Path(name), 1, style, studies=studies)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command("build", "model.toml", "-o", "built", cwd=name)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        command("scenario", "built/network.json", "--set", "x0=60", cwd=name)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    peak = after.ru_maxrss / 1000
    print(f"{studies} studies on {variables} variables ({style}): {seconds:.1f} s, at most {peak:.0f} MB", flush=True)


def sizes():
    synthbn.load(BREAST)  # which imports what the fit needs
    start = time.process_time()
    synthbn.load(BREAST)
    print(f"the breast example: {time.process_time() - start:.2f} s", flush=True)
    large_review(500, 30, "mixed")
    large_review(5, 100, "tables")
    large_review(5, 200, "tables")


if __name__ == "__main__":
    every_style = (*STYLES, NO_REFERENCE)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("styles", nargs="*", metavar="STYLE", help=f"any of {', '.join(every_style)}; by default all")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 10), metavar=("FIRST", "LAST"))
    parser.add_argument("--quick", action="store_true", help="seeds 101 and 102 alone, for a look during a change")
    parser.add_argument("--inverted", action="store_true", help="with one row in twenty typed upside down")
    parser.add_argument("--sizes", action="store_true", help="the CPU time and memory of large fits, and no scores")
    options = parser.parse_args()
    first, last = (101, 102) if options.quick else options.seeds
    if unknown := set(options.styles) - set(every_style):
        parser.error(f"no such style: {', '.join(sorted(unknown))}")
    if options.sizes:
        sizes()
    else:
        for style in options.styles or every_style:
            score(style, range(first, last + 1), options.inverted)
