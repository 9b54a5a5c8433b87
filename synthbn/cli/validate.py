from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.follow_up import follow_up, ids
from synthbn.cli.printing import show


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
@options.outcome
@options.positive
@follow_up
@click.option(
    "--threshold",
    type=options.Number(0, 1),
    help="A patient is positive from this risk. [default: the overall risk; 0.5 for a ranked model]",
)
@click.option(
    "--se",
    type=click.Choice(["delong", "hanley-mcneil", "hanley-mcneil-exponential"], case_sensitive=False),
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
@options.target
@options.unknown
@ids
@options.sheet
@options.out("FOLDER", "Where report.html, the plots and the tables go.")
@options.style
def command(models: tuple[Path, ...], cohort: Path, style: str, **choices: Any) -> None:
    """Measure how well models do on a cohort, and compare them."""
    result = synthbn.validate(models, cohort, **choices)
    show(result, style, data=result.value.to_json())
