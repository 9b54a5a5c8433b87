"""All that a network is to be learned from, read and checked before the long runs."""

from dataclasses import dataclass, replace
from pathlib import Path

from synthbn.files.cohort.opening import rows_hash
from synthbn.files.cohort.origin import warn_if_simulated
from synthbn.files.table.reader import Table
from synthbn.methods.learned.analyses.questions import Questions, read_questions
from synthbn.methods.learned.literature import Literature, match_literature
from synthbn.methods.learned.plan import Plan
from synthbn.methods.learned.reading.cohort import is_in_plan, read_sample
from synthbn.methods.learned.reading.plan import At
from synthbn.methods.learned.sample import Sample
from synthbn.model.answers import Option
from synthbn.model.network import Network
from synthbn.model.problems import Log, refusal


@dataclass(frozen=True, eq=False)
class Study:
    """In the `plan`, each name is a variable's own, and the method, score and outcomes are settled."""

    sample: Sample
    plan: Plan
    at: At
    questions: Questions
    literature: Literature | None
    left_out: dict[str, str]
    cohort: str
    rows_hash: str


def read_study(table: Table, plan: Plan, at: At, published: Network | None, log: Log) -> Study:
    """`published` is the plan's literature network."""
    literature = _literature(published, table, plan, at, log) if published else None
    sample, plan, left_out = read_sample(table, plan, at, literature, log)
    questions = read_questions(plan, sample.variables, at, log)
    log.stop_on_errors()
    if literature:
        used = {column: name for column, name in literature.names.items() if column in sample.names}
        literature = replace(literature, names=used)
    warn_if_simulated(table, "a network learned from it says", log)
    return Study(sample, plan, at, questions, literature, left_out, Path(table.name).name, rows_hash(table))


def _literature(published: Network, table: Table, plan: Plan, at: At, log: Log) -> Literature:
    if not plan.outcomes:
        message = "With a literature network, the outcome that its risk is about must be named."
        fix = "name it, or add an [outcomes.COLUMN] section to the plan."
        raise refusal("no-outcome", message, at("literature"), fix, Option("outcomes"))
    columns = [name for name in sorted(table.headers) if is_in_plan(name, plan) and name not in plan.outcomes]
    literature = match_literature(published, columns, next(iter(plan.outcomes)), plan.literature_weight, log)
    log.stop_on_errors()
    return literature
