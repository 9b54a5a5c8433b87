from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.follow_up import follow_up, ids
from synthbn.cli.printing import show


@click.command("update", epilog=options.example("update model.toml clinic.xlsx --outcome progressed -o updated"))
@options.model
@click.argument("cohort", type=options.FILE)
@options.outcome
@options.positive
@follow_up
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Picks the cross-validation's folds.")
@options.unknown
@ids
@options.sheet
@options.out("FOLDER", "Where the updated network, its report and its tables go.", required=True)
@options.style
def command(model: Path, cohort: Path, style: str, **choices: Any) -> None:
    """Update a model with local patients.

    Prints cross-validated performance before and after. A ranked model's score is mapped to the risk of the event.
    """
    show(synthbn.update(model, cohort, **choices), style)
