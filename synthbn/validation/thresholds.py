"""What follows from calling patients positive at a threshold of risk."""

from dataclasses import dataclass

import numpy as np

from synthbn.inference.risk import risks
from synthbn.model.arrays import Flags, Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.validation.estimate import Estimate, proportion
from synthbn.validation.roc import RocCurve
from synthbn.validation.ties import settled

_RARE = 0.05


@dataclass(frozen=True)
class TwoByTwo:
    """True and false positives and negatives, and the measures of Altman and Bland (BMJ 1994;308:1552 and 309:102).

    Under censoring the counts are estimates, and `censored_two_by_two` gives the measures' intervals.
    """

    tp: float
    fn: float
    fp: float
    tn: float

    def measures(self) -> dict[str, Estimate]:
        return {
            "sensitivity": proportion(self.tp, self.tp + self.fn),
            "specificity": proportion(self.tn, self.tn + self.fp),
            "ppv": proportion(self.tp, self.tp + self.fp),
            "npv": proportion(self.tn, self.tn + self.fn),
        }


def is_positive(risk: Floats, threshold: float) -> Flags:
    return settled(risk) >= settled(threshold)


def two_by_two(risk: Floats, event: Flags, threshold: float) -> TwoByTwo:
    positive = is_positive(risk, threshold)
    return TwoByTwo(
        tp=int((positive & event).sum()),
        fn=int((~positive & event).sum()),
        fp=int((positive & ~event).sum()),
        tn=int((~positive & ~event).sum()),
    )


def overall_risk(network: Network) -> float:
    """The risk of a patient of whom nothing is known."""
    return float(risks(network, Patients(1, {})).risk[0])


def default_threshold(network: Network) -> float:
    return overall_risk(network) if network.calibrated else 0.5


@dataclass(frozen=True)
class AtThreshold:
    """`positive` is the share of all patients who are called positive."""

    threshold: float
    positive: float
    sensitivity: float
    specificity: float
    ppv: float | None
    npv: float | None


def even_thresholds(rate: float) -> Floats:
    """Steps of 0.01. A rare event is acted on at risks that those would step over, so it has finer ones up to 0.1."""
    return np.union1d(np.arange(1, 100 if rate < _RARE else 0) / 1000, np.arange(1, 100) / 100)


def threshold_grid(curve: RocCurve, rate: float, cuts: Floats) -> list[AtThreshold]:
    """As far as the first cut that nobody reaches. `rate` is the share of patients with the event."""
    points = curve.points_at(cuts)
    grid = []
    for cut, k in zip(cuts.tolist(), points.tolist(), strict=True):
        # Weighted sums can end a rounding error past 1.
        sensitivity, specificity = settled([curve.sensitivity[k], curve.specificity[k]]).tolist()
        tp, fn = rate * sensitivity, rate * (1 - sensitivity)
        tn, fp = (1 - rate) * specificity, (1 - rate) * (1 - specificity)
        ppv, npv = tp / (tp + fp) if tp + fp else None, tn / (tn + fn) if tn + fn else None
        grid.append(AtThreshold(cut, tp + fp, sensitivity, specificity, ppv, npv))
        if k == 0:
            break
    return grid


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """The net benefit at each threshold of acting on the model, and on everyone. That of acting on nobody is 0."""

    thresholds: Floats
    net_benefit: Floats
    treat_all: Floats


def net_benefit(sensitivity: Floats | float, specificity: Floats | float, rate: float, thresholds: Floats) -> Floats:
    """TP/n − FP/n × t/(1 − t) at threshold t (Vickers and Elkin, Med Decis Making 2006;26:565)."""
    return rate * sensitivity - (1 - rate) * (1 - specificity) * thresholds / (1 - thresholds)


def decision_curve(roc: RocCurve, rate: float, cuts: Floats) -> DecisionCurve:
    thresholds = cuts[cuts < 1]
    point = roc.points_at(thresholds)
    of_model = net_benefit(roc.sensitivity[point], roc.specificity[point], rate, thresholds)
    return DecisionCurve(thresholds, of_model, net_benefit(1.0, 0.0, rate, thresholds))
