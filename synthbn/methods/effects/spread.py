"""How a variable's numbers are spread over patients, which gives SDs, IQRs and quantile groups their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from synthbn.methods.effects.population import even_numbers, is_measured, is_scaled
from synthbn.model.arrays import Floats
from synthbn.model.comparison import unit_factor
from synthbn.model.finding import NORMAL, Finding
from synthbn.model.network import Node
from synthbn.model.patients import Patients
from synthbn.model.provenance import Prevalence
from synthbn.model.variable import Variable

_IQR_IN_SDS = 2 * NORMAL.inv_cdf(0.75)


@dataclass(frozen=True, eq=False)
class Spread:
    """`numbers` are the reference patients', or else those that the states' ranges and prevalences suggest."""

    variable: Variable
    """With typical values, where only the sheet's SD gave them."""
    numbers: Floats
    is_measured: bool
    has_scale: bool
    """Whether anything tells how widely the numbers spread."""
    has_prevalence: bool
    printed: dict[str, float]
    """The median `sd` and `iqr` of the sheet's rows."""

    def size(self, kind: str, of_log: bool) -> float | None:
        """The `sd` or `iqr`: the reference patients', else the sheet's, else what typical values imply."""
        if not self.is_measured and not of_log and kind in self.printed:
            return self.printed[kind]
        if not self.is_measured and not (self.variable.typical and self.has_prevalence):
            return self.printed["sd"] * _IQR_IN_SDS if "sd" in self.printed and not of_log else None
        numbers = np.log(self.numbers + self.log_shift) if of_log else self.numbers
        lower, upper = np.quantile(numbers, [0.25, 0.75])
        return float(numbers.std() if kind == "sd" else upper - lower) or None

    @property
    def log_shift(self) -> float:
        """Where some patients have 0, the least number above it: for a count, studies take log(x + 1)."""
        positive = self.numbers[self.numbers > 0]
        return float(positive.min()) if 0 < len(positive) < len(self.numbers) else 0.0

    def cuts(self, groups: int) -> tuple[float, ...] | None:
        """The upper end of each quantile group but the last, unless ties would leave a group empty."""
        cuts = np.quantile(self.numbers, np.arange(1, groups) / groups, method="inverted_cdf")
        return tuple(cuts.tolist()) if np.diff(np.r_[cuts, self.numbers.max()]).all() else None


def spread_of(factor: Node, findings: Sequence[Finding], reference: Patients | None) -> Spread:
    """`factor` has no parents. A variable whose states are not numbers has none."""
    assert isinstance(factor.source, Prevalence)
    variable, measured = factor.variable, is_measured(factor.variable, reference)
    printed = _printed([f for f in findings if f.variable == variable.name], variable)
    sd = printed.get("sd") or printed.get("iqr", 0) / _IQR_IN_SDS
    if sd and variable.is_numeric and len(variable.bands) == 2 and not is_scaled(variable, reference):
        variable = replace(variable, typical=_normal_means(variable, factor.table, sd))
    if reference and measured:
        numbers = reference.numbers[variable.name]
        numbers = np.sort(numbers[~np.isnan(numbers)])
    else:
        numbers = even_numbers(variable, factor.table) if variable.is_numeric else np.empty(0)
    has_prevalence = factor.source.origin != "uniform"
    return Spread(variable, numbers, measured, is_scaled(variable, reference), has_prevalence, printed)


def _printed(rows: Sequence[Finding], variable: Variable) -> dict[str, float]:
    sizes: dict[str, list[float]] = {}
    for f in rows:
        contrast = f.contrast
        size, factor = contrast.size or f.sd, unit_factor(contrast.unit, variable)
        if size and factor and not contrast.of_log and contrast.kind != "log":
            sizes.setdefault("iqr" if contrast.kind == "iqr" else "sd", []).append(size * factor)
    return {kind: median(each) for kind, each in sizes.items()}


def _normal_means(variable: Variable, prevalence: Floats, sd: float) -> tuple[float, ...]:
    """The mean on each side of a lone cut point, for a Normal with this SD and these prevalences."""
    (lower, below), (_, above) = variable.bands
    share = float(np.clip(prevalence[below], 0.01, 0.99))
    z = NORMAL.inv_cdf(share)
    centre, reach = lower.high - sd * z, sd * NORMAL.pdf(z)
    means = {below: centre - reach / share, above: centre + reach / (1 - share)}
    return means[0], means[1]
