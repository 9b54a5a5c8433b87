"""A small simulated cohort with a network fitted to it, and a literature network on the same variables."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from scipy.special import expit

from synthbn.methods.learned.analysis import analyse
from synthbn.methods.learned.plan import Plan
from synthbn.methods.learned.reading.cohort import Study
from synthbn.methods.learned.reading.plan import read_questions
from synthbn.methods.learned.sample import Sample
from synthbn.methods.learned.structure.borrowing import family_columns
from synthbn.methods.learned.structure.runs import resample
from synthbn.methods.learned.structure.tables import Prior, family_counts
from synthbn.model.learned import Layer, Learned, SeenArc
from synthbn.model.network import Network, Node
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place
from synthbn.model.provenance import Described
from synthbn.model.variable import Variable

VARIABLES = (
    Variable("Age", ("<50", "50-70", ">70")),
    Variable("Smoker", ("No", "Yes")),
    Variable("<b>Marker", ("Low", "High")),
    Variable("Stroke", ("No", "Yes")),
    Variable("Decline", ("No", "Left", "Yes")),
)
GRAPH = ((), (), (0,), (1, 2), (0,))
LAYERS = (Layer("Before", ("Age", "Smoker")), Layer("<i>Tests", ("<b>Marker",)), Layer("After", ("Stroke", "Decline")))


def simulated_codes(size, seed=0):
    """The true odds ratios of a stroke are e for smoking and e^1.5 for the marker."""
    rng = np.random.default_rng(seed)
    age, smoker = rng.integers(3, size=size), rng.integers(2, size=size)
    marker = rng.random(size) < 0.2 + 0.25 * age
    stroke = rng.random(size) < expit(-2 + smoker + 1.5 * marker)
    return np.array([age, smoker, marker, stroke, rng.binomial(2, 0.2 + 0.2 * age)], dtype=np.int16)


def as_patients(codes, variables=VARIABLES):
    return Patients(codes.shape[1], {it.name: row for it, row in zip(variables, codes, strict=True)})


def network_of(tables, variables=VARIABLES, graph=GRAPH, outcomes=("Stroke", "Decline")):
    nodes = (
        Node(
            it,
            "outcome" if it.name in outcomes else "factor",
            tuple(variables[p].name for p in parents),
            Described(),
            table,
        )
        for it, parents, table in zip(variables, graph, tables, strict=True)
    )
    return Network("Simulated", "learned", True, tuple(nodes))


def columns_of(codes, observed):
    counts = family_counts(codes, [len(it.states) for it in VARIABLES], GRAPH)
    return [family_columns(counts[child], observed, [*parents, child]) for child, parents in enumerate(GRAPH)]


def simulated_fit(size=400, bootstraps=50, **plan):
    """The first 30 patients' markers were imputed."""
    codes = simulated_codes(size)
    observed = codes.copy()
    observed[2, :30] = -1

    def fitted(sample):
        return network_of(map(Prior().table, family_counts(sample, [len(it.states) for it in VARIABLES], GRAPH)))

    def resampled():
        rng = np.random.default_rng(1)
        return (fitted(resample(codes, rng)) for _ in range(bootstraps))

    arcs = (SeenArc("Age", "<b>Marker", 1.0), SeenArc("Smoker", "Stroke", 0.4), SeenArc("Age", "Smoker", 0.2))
    learned = Learned("layered", "k2", 1, size, bootstraps, 0, LAYERS, arcs, {"id": "an identifier"}, {"<b>Marker": 30})
    network, patients = replace(fitted(codes), learned=learned), as_patients(observed)
    plan = Plan.model_validate({"outcomes": {"Stroke": {}, "Decline": {}}} | plan)

    def at(*key):
        return Place(key=".".join(key))

    def analysed(literature=None):
        log = Log()
        questions = read_questions(plan, VARIABLES, at, log)
        log.stop_on_errors()
        sample = Sample(VARIABLES, patients, tuple(plan.outcomes), frozenset(), {})
        study = Study(sample, plan, at, questions, literature, {}, "", "")
        return analyse(network, study, columns_of(codes, observed), resampled(), log)

    return SimpleNamespace(network=network, completed=codes, observed=observed, patients=patients, analysed=analysed)


def literature_network(smoker=1.0, marker=1.5, *, calibrated=True):
    """With these log odds ratios for a stroke, and a factor that the cohort lacks."""
    risk = expit(-2 + np.add.outer([0, smoker], [0, marker]))[..., None].repeat(2, axis=-1)
    variables = (
        Variable("Smoking", ("No", "Yes"), aliases=("smoker",)),
        VARIABLES[2],
        Variable("Gene", ("No", "Yes")),
        VARIABLES[3],
    )
    tables = [*[np.full(2, 0.5)] * 3, np.stack([1 - risk, risk], axis=-1)]
    return replace(network_of(tables, variables, ((), (), (), (0, 1, 2))), method="imported", calibrated=calibrated)
