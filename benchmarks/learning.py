"""Structure learning beside R's bnlearn, on the same simulated patients, with one job each.

bnlearn is given the patients on its standard input. Each side's time is that of the learning alone.
"""

import json
import shutil
import subprocess

import numpy as np
from simulated_networks import simulate, skeleton_f1, with_gaps
from timing import timed

from synthbn.methods.learned.structure.graph import Rules, arcs_of, frequencies
from synthbn.methods.learned.structure.runs import resample, search_complete, structural_em
from synthbn.methods.learned.structure.tables import Prior

PRELUDE = """suppressMessages(library(bnlearn)); set.seed(1)
d <- read.table(file("stdin"), colClasses = "factor", na.strings = "-1")
started <- proc.time()[["elapsed"]]
"""
EPILOGUE = """
cat(sprintf("[%f, [%s]]", proc.time()[["elapsed"]] - started,
            paste0("[", match(a[, 1], names(d)) - 1, ",", match(a[, 2], names(d)) - 1, "]", collapse = ",")))"""
BOOTSTRAP = """barred <- tiers2blacklist(split(names(d), c({layers})))
s <- boot.strength(d, R = 200, algorithm = "hc", algorithm.args = list(score = "k2", blacklist = barred, maxp = 4))
a <- s[s$strength * s$direction >= 0.5, ]"""
EM = """fit <- structural.em(d, maximize = "hc", maximize.args = list(maxp = 4), fit = "bayes", impute = "bayes-lw")
a <- arcs(fit)"""


def in_r(rscript, script, codes):
    rows = "".join(" ".join(map(str, row)) + "\n" for row in codes.T.tolist())
    command = [
        rscript,
        "-e",
        (PRELUDE + script + EPILOGUE).replace("\n", "; ").replace(",; ", ", ").replace("; ; ", "; "),
    ]
    return json.loads(subprocess.run(command, input=rows, text=True, capture_output=True, check=True).stdout)


def compare(job, ours, theirs, true):
    seconds, arcs = timed(ours)
    peer_seconds, peer_arcs = theirs()
    print(
        f"{job}: {seconds:.2f} s, F1 {skeleton_f1(arcs, true):.2f}; bnlearn {peer_seconds:.1f} s, "
        f"F1 {skeleton_f1(peer_arcs, true):.2f}; {peer_seconds / seconds:.1f} times as fast"
    )


def measure(scale=1.0):
    if not (rscript := shutil.which("Rscript")):
        print("Skipped: there is no Rscript on the PATH.")
        return
    rng = np.random.default_rng(1)
    codes, sizes, true, layers = simulate(25, 566, rng)

    def bootstraps():
        graphs = [search_complete(resample(codes, rng), sizes, Rules.from_layers(layers), "k2") for _ in range(200)]
        return [arc for arc, share in frequencies(graphs).items() if share >= 0.5]

    script = BOOTSTRAP.format(layers=", ".join(map(str, layers)))
    compare("200 K2 bootstraps on 566 x 25", bootstraps, lambda: in_r(rscript, script, codes), true)
    complete, sizes, true, _ = simulate(20, int(10_000 * scale), rng)
    gapped, free = with_gaps(complete, rng), Rules.from_layers([0] * 20)
    compare(
        f"One run of structural EM on {gapped.shape[1]:,} x 20, 20% missing",
        lambda: arcs_of(structural_em(gapped, sizes, free, Prior(1), rng)),
        lambda: in_r(rscript, EM, gapped),
        true,
    )
