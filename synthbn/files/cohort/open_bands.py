"""A column in another unit, or in codes, still finds a state: the open band at one end takes every number."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import inf

import numpy as np

from synthbn.inference.score import posterior
from synthbn.model import units
from synthbn.model.answers import Answer, Option
from synthbn.model.arrays import Floats
from synthbn.model.network import Network
from synthbn.model.patients import Patients
from synthbn.model.problems import Log, Place
from synthbn.model.ranges import Range
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_NEARLY_ALL = 0.9
_SOME = 0.05
_FAR = 3
"""How many times above or below its band's edge a number is, to be far from it."""
_CHANCE = 1e-3
_LIFETIME = 125
_HIGHEST_CODE = 3
_MANY_ONES = 20
_AGE = re.compile(r"age( at .*)?")


@dataclass(frozen=True)
class Expected:
    """`shares` gives how common a factor's states are in the model, or None if the model does not say.

    `confirmed` are the factors whose numbers the user vouches for, and `answer` is how to vouch for another.
    """

    shares: Callable[[str], Floats | None]
    confirmed: Collection[str]
    answer: Callable[[str], Answer]


def expected_by(network: Network, confirmed: Collection[str]) -> Expected:
    def shares(name: str) -> Floats | None:
        return None if network[name].lacks_prevalence else posterior(network, Patients(1, {}), name)[0]

    return Expected(shares, confirmed, lambda name: Option("as_typed", name, "if the numbers are right as they are"))


@dataclass
class _End:
    """The lowest band or the highest, and the patients in it."""

    band: Range
    code: int
    is_top: bool
    count: int = 0
    far: int = 0


class OpenBands:
    """Counts a column's bare numbers, part by part, and then asks if the model would not expect them."""

    def __init__(self, variable: Variable, expected: Expected) -> None:
        self._variable, self._expected = variable, expected
        (lowest, low_code), (highest, high_code) = variable.bands[0], variable.bands[-1]
        self._ends = [_End(lowest, low_code, False)] if lowest.low <= 0 < lowest.high < inf else []
        self._ends += [_End(highest, high_code, True)] if highest.high == inf else []
        self._count = self._past_lifetime = self._zeros = self._ones = 0
        self._least, self._most = inf, -inf
        self._are_whole = True
        self._place = Place()

    def add(self, numbers: Floats, place: Place) -> None:
        """One number for each patient, or NaN."""
        self._place = place
        numbers = numbers[np.isfinite(numbers)]
        self._count += len(numbers)
        self._are_whole &= bool((numbers % 1 == 0).all())
        self._zeros += int((numbers == 0).sum())
        self._ones += int((numbers == 1).sum())
        self._least, self._most = numbers.min(initial=self._least), numbers.max(initial=self._most)
        self._past_lifetime += int((numbers > _LIFETIME).sum())
        for end in self._ends:
            inside = end.band.holds(numbers)
            is_far = numbers > _FAR * end.band.low if end.is_top else numbers < end.band.high / _FAR
            end.count += int(inside.sum())
            end.far += int((inside & is_far).sum())

    def report(self, log: Log) -> None:
        variable = self._variable
        # 0 is the same in any unit.
        if self._zeros == self._count or fold(variable.name) in map(fold, self._expected.confirmed):
            return
        if self._is_a_flag():
            message = f'Every number for "{variable.name}" is 0 or 1, though its bands go higher. They may be codes.'
            fix = "type the measurements, or the states' names, in their place."
            log.error("one-band", message, self._place, fix, self._expected.answer(variable.name))
            return
        for end in self._ends:
            if end.count >= _NEARLY_ALL * self._count and (doubt := self._doubt(end)):
                message = (
                    f'{end.count:,} of the {self._count:,} numbers for "{variable.name}" are in the band '
                    f'"{variable.states[end.code]}", {doubt}. They may be in another unit, or be codes.'
                )
                fix = (
                    'put their unit in the header, as in "size (cm)" or "age (months)". '
                    "If they are codes, type the states' names in their place."
                )
                log.error("one-band", message, self._place, fix, self._expected.answer(variable.name))
                return
        if self._may_number_the_bands():
            message = (
                f'Every number for "{variable.name}" is a whole one from {self._least:g} to {self._most:g}, though the '
                f'model expects some to be "{variable.states[variable.bands[-1][1]]}". They may be codes for its bands.'
            )
            fix = "type the measurements, or the states' names, in their place."
            log.error("one-band", message, self._place, fix, self._expected.answer(variable.name))

    def _may_number_the_bands(self) -> bool:
        """As 0 to 3 may stand for the bands 0, 1-3, 4-9 and >=10, and so never reach the last."""
        highest, code = self._variable.bands[-1]
        if not (self._are_whole and 0 <= self._least < self._most <= len(self._variable.states) < highest.low):
            return False
        shares = self._expected.shares(self._variable.name)
        return shares is not None and bool(shares[code] > _SOME and (1 - shares[code]) ** self._count < _CHANCE)

    def _is_a_flag(self) -> bool:
        """No and Yes typed as 0 and 1, where the bands are those of a count, such as 0, 1-3 and >=4."""
        zero, one, two = self._variable.locate(np.array([0.0, 1.0, 2.0]))
        is_binary = self._zeros + self._ones == self._count and self._ones >= _MANY_ONES
        return bool(is_binary and zero != one == two != self._variable.bands[-1][1])

    def _doubt(self, end: _End) -> str:
        """Why so many in this band are not to be believed, or "" if they are."""
        from scipy.special import bdtrc

        variable = self._variable
        unit = variable.band_unit or ("years" if _AGE.fullmatch(fold(variable.name)) else "")
        if units.time_unit(unit) == "years" and end.band.low < _LIFETIME and self._past_lifetime > self._count / 2:
            return f"and most are over {_LIFETIME} years"
        are_far = end.far > end.count / 2
        shares = self._expected.shares(variable.name)
        if self._least == self._most and not are_far:
            return ""  # one value was typed for everyone
        if shares is None and self._zeros > self._count / 5 and self._most > _HIGHEST_CODE:
            return ""  # a level that is often nil, as in a receptor-negative cohort
        share = 1 / len(variable.states) if shares is None else float(shares[end.code])
        # A clinic may well see only the older half of a model's patients, so numbers near the edge need more to doubt.
        is_unexpected = share < 0.9 * end.count / self._count if are_far else shares is not None and share < 0.5
        if not is_unexpected or bdtrc(end.count - 1, self._count, share) > _CHANCE:
            return ""
        return "most of them far from its edge" if shares is None else f"where the model expects {share:.0%}"
