"""What `update` on 62 local patients does to the Brier score on unseen ones, in simulated reviews.

python benchmarks/updating.py [FIRST_SEED LAST_SEED]

The styles of review take turns over the seeds.
"""

import re
import sys
import tempfile
from pathlib import Path

import pandas as pd
from make_review import STYLES, make_review

import synthbn


def one_review(folder):
    model = (folder / "model.toml").read_text()
    risk = float(re.search(r"risk = (\S+)", model)[1])
    (folder / "high.toml").write_text(re.sub(r"risk = \S+", f"risk = {min(3 * risk, 0.95)}", model))
    event = pd.read_csv(folder / "test.csv").event

    def brier(network):
        return ((synthbn.predict(network, folder / "test.csv").value.risk.to_numpy() - event) ** 2).mean()

    found = {"overall rate": event.var(ddof=0)}
    for name in ("model", "high", "ranked"):
        try:
            network = synthbn.load(folder / f"{name}.toml")
        except synthbn.InputError:
            if name != "ranked":
                raise
            break  # the studies contradict the order of a variable's states
        found[name] = brier(network)
        found[f"{name} updated"] = brier(synthbn.update(network, folder / "local.csv", outcome="event").value)
    return found


def main(first="1", last="10"):
    rows = []
    for population in sorted((Path(__file__).parent / "populations").glob("*.csv")):
        styles = [style for style in STYLES if style != "outcomes" or "other_event" in pd.read_csv(population, nrows=0)]
        for seed in range(int(first), int(last) + 1):
            with tempfile.TemporaryDirectory() as folder:
                make_review(population, Path(folder), seed, styles[seed % len(styles)])
                rows.append(one_review(Path(folder)))
    runs = pd.DataFrame(rows)
    change, removed = runs["model updated"] - runs.model, (runs.high - runs["high updated"]).sum()
    print(runs[["model", "model updated", "high", "high updated"]].mean().round(5).to_string())
    print(f"change {change.mean():+.5f} (SE {change.sem():.5f}), worse in {(change > 0).sum()} of {len(runs)}")
    print(f"share of the excess removed {removed / (runs.high - runs.model).sum():.3f}")
    built = runs.dropna()[["ranked", "ranked updated", "overall rate", "model"]]
    print(f"where the ranked model builds ({len(built)}):", built.mean().round(5).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
