"""The one rule for which of a paper's rows speak, for pooling, votes and the joint fit."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from math import inf
from typing import TypeVar

from synthbn.evidence.direction import sign_of
from synthbn.evidence.selection import left_out
from synthbn.evidence.speakers.cohorts import Cohorts, is_everybody
from synthbn.evidence.speakers.questions import Questions
from synthbn.evidence.speakers.regressions import Adjustment, Regression, adjustment_of, most_adjusted, regressions_of
from synthbn.evidence.speakers.subgroups import Joined, are_disjoint, is_apart, joined, parts_of, splits
from synthbn.evidence.spelling import Reading, Spellings
from synthbn.model.evidence import LeftOut
from synthbn.model.finding import Finding
from synthbn.model.outcome_names import outcome_key
from synthbn.model.problems import Log
from synthbn.model.text import fold
from synthbn.model.variable import Variable

Key = TypeVar("Key", bound=Hashable)


def grouped(rows: Iterable[Finding], key: Callable[[Finding], Key]) -> dict[Key, list[Finding]]:
    groups: dict[Key, list[Finding]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def has_estimate(finding: Finding) -> bool:
    return finding.log_ratio is not None


def _subgroup(finding: Finding) -> str:
    return "" if is_everybody(finding.subgroup) else fold(finding.subgroup)


class Speakers:
    """Knows the analyses of `findings`, and chooses among those rows that a command can use.

    `vote` is given where only votes count: models that vote alike then need no question.
    `needed` names the variables worth a question, if not all are.
    """

    def __init__(
        self,
        findings: Sequence[Finding],
        variables: Mapping[str, Variable],
        log: Log,
        *,
        vote: Callable[[Finding], bool | None] | None = None,
        needed: Container[str] | None = None,
    ) -> None:
        self.cohorts = Cohorts(findings)
        self.left_out: list[LeftOut] = []
        self._variables, self._vote, self._needed, self._log = variables, vote, needed, log
        self._questions = Questions(log, has_model_file=bool(variables))
        self._by_variable = grouped(findings, lambda f: f.variable)
        self._spellings: dict[str, Spellings] = {}
        self._regressions: dict[Hashable, dict[Adjustment, Regression]] = {
            key: regressions_of(rows) for key, rows in grouped(findings, self._analysed).items()
        }
        self._whole_sizes: dict[Hashable, int] = defaultdict(int)
        for f in findings:
            if f.n and not _subgroup(f):
                self._whole_sizes[self._study(f)] = max(self._whole_sizes[self._study(f)], f.n)

    def _study(self, finding: Finding) -> Hashable:
        return finding.study, self.cohorts.of(finding)

    def _analysed(self, finding: Finding) -> Hashable:
        return self._study(finding), _subgroup(finding), outcome_key(finding.outcome), finding.adjusted

    def regression(self, finding: Finding) -> Regression:
        row = parts_of(finding)[0]
        return self._regressions[self._analysed(row)][adjustment_of(row)]

    def name(self, finding: Finding) -> str:
        return self.cohorts.name(finding.study, self.cohorts.label(finding) or "")

    def analysis(self, finding: Finding) -> Hashable:
        """The same for all rows of one regression."""
        return self._analysed(finding), self.regression(finding)

    def choose(self, rows: Sequence[Finding], *, names_subgroups: bool = True) -> list[Finding]:
        """For each cohort of a paper, variable and outcome, the rows of one analysis. The others go to `left_out`."""
        chosen = []
        for of_paper in grouped(rows, lambda f: (f.study, f.variable, outcome_key(f.outcome))).values():
            for of_cohort in self._by_cohort(of_paper):
                chosen += self._of_cohort(of_cohort) if len(of_cohort) > 1 else of_cohort
        for f in chosen:
            if names_subgroups and _subgroup(f) and self._is_needed(f) and f.study not in self._questions.studies:
                code = "joined-subgroups" if isinstance(f, Joined) else "lone-subgroup"
                how = "the fixed effect of its subgroups" if isinstance(f, Joined) else "that of its subgroup"
                self._log.note(code, f'The result of "{self.name(f)}" is {how} "{f.subgroup}".')
        return [self.cohorts.filled(f) for f in chosen]

    def _is_needed(self, finding: Finding) -> bool:
        return self._needed is None or finding.variable in self._needed

    def _keep(self, kept: list[Finding], rows: Iterable[Finding], code: str) -> list[Finding]:
        staying = set(map(id, kept))
        self.left_out += [left_out(f, code, kept[0]) for f in rows if id(f) not in staying]
        return kept

    def _by_cohort(self, rows: list[Finding]) -> list[list[Finding]]:
        """A row on several cohorts together gives way to their own rows, if each has one that says as much."""
        if not self.cohorts.has_several(rows[0].study):
            return [rows]
        for f in rows:
            if self.cohorts.label(f) is None and self._is_needed(f):
                self._questions.which_cohort(f, self.cohorts.labels(f.study))
        samples = grouped(rows, self.cohorts.of)
        for together in sorted(samples, key=len, reverse=True):
            parts = [sample for sample in samples if sample < together]
            if not parts or together not in samples:
                continue
            whole, apart = samples[together], [f for part in parts for f in samples[part]]
            as_telling = [
                part for part in parts if any(map(has_estimate, samples[part])) >= any(map(has_estimate, whole))
            ]
            is_covered = frozenset().union(*as_telling) == together
            preference = any(f.preferred for f in apart) - any(f.preferred for f in whole)
            if preference > 0 or (is_covered and not preference):
                self._keep(apart, samples.pop(together), "not-preferred" if preference else "cohorts-apart")
            else:
                self._keep(whole, apart, "not-preferred" if preference else "cohorts-together")
                samples = {sample: own for sample, own in samples.items() if sample not in parts}
        return list(samples.values())

    def _of_cohort(self, rows: list[Finding]) -> list[Finding]:
        subgroups = grouped(rows, _subgroup)
        marked = {name: own for name, own in subgroups.items() if any(f.preferred for f in own)}
        # A mark on only some of a subgroup's analyses chooses its model. It does not shut out the other subgroups.
        picked = {name: own for name, own in marked.items() if len(self._preferred(own)) == len(own)}
        if marked:
            subgroups = {"": marked[""]} if "" in marked else picked or {k: v for k, v in subgroups.items() if k}
            self._keep([f for own in subgroups.values() for f in own], rows, "not-preferred")
        parts = [own for name, own in subgroups.items() if name]
        if whole := subgroups.get(""):
            estimated = [own for own in parts if any(map(has_estimate, own))]
            if any(map(has_estimate, whole)) or len(estimated) < 2:
                return self._keep(self._of_model(whole), [f for own in parts for f in own], "subgroup")
            self._keep(estimated[0], whole, "bare-verdict")
        if len(parts) == 1:
            return self._of_model(parts[0])
        self._check_disjoint([own[0] for own in parts], is_vouched_for=bool(picked))
        return self._join([f for own in parts for f in self._of_model(own)])

    def _preferred(self, rows: list[Finding]) -> list[Finding]:
        """The marked rows, and the other comparisons of their regressions."""
        marked = [f for f in rows if f.preferred]
        regressions, contrasts = set(map(self.regression, marked)), {self._reading(f).key for f in marked}
        return [
            f
            for f in rows
            if f.preferred or (self.regression(f) in regressions and self._reading(f).key not in contrasts)
        ]

    def _of_model(self, rows: list[Finding]) -> list[Finding]:
        if len(rows) == 1:
            return rows
        if any(f.preferred for f in rows):
            rows = self._keep(self._preferred(rows), rows, "not-preferred")
        models = grouped(self._without_bare_verdicts(rows), self.regression)
        best, are_equals = most_adjusted(list(models))
        if not are_equals and self._is_needed(rows[0]) and len({self._result(models[one]) for one in best}) > 1:
            self._questions.which_model([models[one][0] for one in best])
        self._check_named(rows)
        winner = min(best, key=lambda one: min(map(self._error, models[one])))
        for one, own in models.items():
            as_adjusted = "same-study" if has_estimate(own[0]) else "same-verdict"
            self._keep(models[winner], own, as_adjusted if one in best else "less-adjusted")
        return models[winner]

    def _check_named(self, rows: Sequence[Finding]) -> None:
        """A model's name typed only on its first row leaves the other rows of all models looking alike."""
        names = {name for name, _ in self._regressions[self._analysed(rows[0])] if name}
        if len(names) > 1 and self._is_needed(rows[0]):
            blank = grouped((f for f in rows if not f.model), lambda f: (self.regression(f), self._reading(f).key))
            for alike in blank.values():
                if len({self._result([f]) for f in alike}) > 1:
                    self._questions.blank_model(alike[0])

    def _without_bare_verdicts(self, rows: list[Finding]) -> list[Finding]:
        """A verdict stays beside an estimate only if it is on another comparison of the same regression."""
        estimates = [f for f in rows if has_estimate(f)]
        if not estimates:
            return rows
        regressions, contrasts = set(map(self.regression, estimates)), {self._reading(f).key for f in estimates}
        beaten = [
            f
            for f in rows
            if not has_estimate(f)
            and not f.preferred
            and (
                f.contrast.kind != "levels"
                or self._reading(f).key in contrasts
                or self.regression(f) not in regressions
            )
        ]
        self._keep(estimates, beaten, "bare-verdict")
        return [f for f in rows if f not in beaten]

    def _result(self, rows: Sequence[Finding]) -> Hashable:
        if self._vote:
            return frozenset(sign_of(f) or f.direction for f in rows if self._vote(f))
        return frozenset((fold(f.comparison), f.log_ratio, f.standard_error, f.verdict, f.direction) for f in rows)

    def _reading(self, finding: Finding) -> Reading:
        """An uncertain comparison is like only those in the same words."""
        if (name := finding.variable) not in self._spellings:
            self._spellings[name] = Spellings([f.contrast for f in self._by_variable[name]], self._variables.get(name))
        words = fold(finding.comparison)
        return self._spellings[name].read(finding.contrast) or Reading(("as typed", words), 1.0, words)

    def _error(self, finding: Finding) -> float:
        return (finding.standard_error or inf) / abs(self._reading(finding).size)

    def _check_disjoint(self, rows: Sequence[Finding], is_vouched_for: bool) -> None:
        """`rows` has one of each subgroup. The user's word holds where the names say nothing."""
        labels = [f.subgroup for f in rows]
        if are_disjoint(labels) or not self._is_needed(rows[0]):
            return
        told = [is_apart(*pair) for pair in combinations(labels, 2)]
        sets = splits(labels)
        may_be_one_split = False not in told and sum(len(split) > 1 for split in sets) < 2
        adds_up = all(f.n for f in rows) and sum(f.n or 0 for f in rows) == self._whole_sizes[self._study(rows[0])]
        if not (may_be_one_split and (adds_up or is_vouched_for)):
            choices = sorted(sets, key=len, reverse=True)
            if may_be_one_split:
                choices.insert(len(choices) if any(told) else 0, labels)
            self._questions.which_subgroups(rows[0], labels, choices)

    def _join(self, rows: list[Finding]) -> list[Finding]:
        """One row for each contrast. Rows with no standard error cannot be joined, and count only if none has one."""
        precise = [f for f in rows if has_estimate(f) and f.standard_error]
        if len({_subgroup(f) for f in precise}) < 2:
            return rows
        chosen = []
        self.left_out += [left_out(f, "no-precision") for f in rows if f not in precise]
        for alike in grouped(precise, lambda f: (self._reading(f).key, f.ratio_measure)).values():
            parts = [
                self._keep([min(own, key=self._error)], own, "same-study")[0]
                for own in grouped(alike, _subgroup).values()
            ]
            steps = [self._reading(f).size for f in parts]
            chosen.append(joined(parts, steps, self._whole_sizes[self._study(parts[0])]) if parts[1:] else parts[0])
        return chosen
