"""The commands that work on a cohort's patients."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show
from synthbn.model.progress import Progress

QUIET_SECONDS = 3.0


def progress_lines() -> Progress:
    """A line every few seconds, so that a short run prints none."""
    last = monotonic()

    def tell(what: str, done: int, count: int) -> None:
        nonlocal last
        if monotonic() - last >= QUIET_SECONDS:
            last = monotonic()
            click.echo(f"{what}: {done} of {count}", err=True)

    return tell


@contextmanager
def _bars() -> Iterator[Progress]:
    """On a terminal, a bar for each stage that takes more than one step."""
    bars: dict[str, Any] = {}
    with ExitStack() as stack:

        def tell(what: str, done: int, count: int) -> None:
            if what not in bars and done < count and sys.stderr.isatty():
                stack.close()
                bars[what] = stack.enter_context(click.progressbar(length=count, label=what, file=sys.stderr))
            if what in bars:
                bars[what].update(done - bars[what].pos)

        yield tell


@click.command("predict", epilog=options.example("predict model.toml clinic.xlsx -o risks.xlsx"))
@options.model
@click.argument("cohort", type=options.FILE)
@options.out("FILE", "The cohort's rows with their risks, as .csv, .xlsx or .parquet.", required=True)
@options.horizon
@options.reading_patients
@options.style
def predict(model: Path, cohort: Path, out: Path, style: str, **choices: Any) -> None:
    """Add each patient's risk to a cohort."""
    with _bars() as progress:
        result = synthbn.predict(model, cohort, out, progress=progress, **choices)
    show(result, style)


@click.command(
    "validate",
    epilog=options.example(
        "validate model.toml clinic.xlsx --outcome progressed -o validation",
        "validate old.toml new.toml clinic.csv --outcome status --positive Poor",
        'validate model.toml clinic.csv --outcome relapsed --follow-up days --horizon "5 years"',
    ),
)
@click.argument("models", metavar="MODEL...", type=options.FILE, nargs=-1, required=True)
@click.argument("cohort", type=options.FILE)
@options.outcomes
@click.option(
    "--threshold",
    type=options.Number(0, 1),
    help="A patient is positive from this risk, in every model. "
    "[default: the overall risk of the first model that gives risks; 0.5 for a ranked model]",
)
@click.option(
    "--se",
    type=options.choice("delong", "hanley-mcneil", "hanley-mcneil-exponential"),
    default="delong",
    show_default=True,
    help="The method for the AUC's standard error.",
)
@click.option("--complete-only", is_flag=True, help="Exclude patients with an unknown factor.")
@click.option(
    "--subgroup",
    metavar="COLUMN",
    multiple=True,
    help="Measure performance within each value of this column. Repeat it for more. [default: each factor]",
)
@click.option("--exact-curves", is_flag=True, help="Write curves with a step for each patient. Not fit for sharing.")
@options.target
@options.reading_patients
@options.skip_rows
@options.out("FOLDER", "Where report.html, the plots and the tables go.")
@options.style
def validate(models: tuple[Path, ...], cohort: Path, style: str, **choices: Any) -> None:
    """Measure how well models do on a cohort, and compare them."""
    result = synthbn.validate(models, cohort, **choices)
    show(result, style, data=result.value.to_json())


@click.command("update", epilog=options.example("update model.toml clinic.xlsx --outcome progressed -o updated"))
@options.model
@click.argument("cohort", type=options.FILE)
@options.outcomes
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Picks the cross-validation's folds.")
@options.reading_patients
@options.skip_rows
@options.out("FOLDER", "Where the updated network, its report and its tables go.", required=True)
@options.style
def update(model: Path, cohort: Path, style: str, **choices: Any) -> None:
    """Update a model with local patients.

    Prints cross-validated performance before and after. A ranked model's score is mapped to the risk of the event.
    """
    show(synthbn.update(model, cohort, **choices), style)


@click.command("learn", epilog=options.example("learn clinic.xlsx --outcome died -o learned"))
@click.argument("cohort", type=options.FILE)
@click.option("--plan", type=options.FILE, metavar="FILE", help="A plan of the columns, layers, bins and the method.")
@click.option(
    "--outcome",
    "outcomes",
    metavar="COLUMN[=EVENT]",
    multiple=True,
    help="An outcome, and the value that is its event. May be repeated.",
)
@click.option("--bootstrap", type=click.IntRange(1, 10_000), metavar="N", help="How many resamples.  [default: 200]")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For the resamples and the folds.")
@click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="How many processes to use.")
@click.option("--dask", metavar="ADDRESS", help="Run on this Dask scheduler, which is sent the patients as codes.")
@click.option(
    "--follow-up",
    metavar="COLUMN",
    multiple=True,
    help='A column of follow-up times, which is left out, or "none". May be repeated.',
)
@options.as_typed
@options.ids
@options.sheet
@options.skip_rows
@options.out("FOLDER", "Where the network, arcs.csv, the report and its tables go.", required=True)
@options.style
def learn(cohort: Path, style: str, **choices: Any) -> None:
    """Learn a network from a cohort's patients.

    Prints the network's arcs, each with the share of the runs that had it, and cross-validated performance.
    """
    show(synthbn.learn(cohort, progress=progress_lines(), **choices), style)
