from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show

_ON_SCREEN = (
    *("variable", "comparison", "outcome", "measure", "without", "studies", "estimate", "lower", "upper"),
    *("tau2", "i2", "q", "prediction_lower", "prediction_upper", "egger_p"),
)


@click.command("pool", epilog=options.example("pool studies.xlsx", "pool model.toml --hartung-knapp --leave-one-out"))
@click.argument("source", metavar="SHEET-or-MODEL", type=options.FILE)
@click.option(
    "--method",
    type=click.Choice(["reml", "dl", "fixed"], case_sensitive=False),
    default="reml",
    show_default=True,
    help="Random effects by REML or DerSimonian-Laird, or a fixed effect.",
)
@click.option("--hartung-knapp", is_flag=True, help="Use the Hartung-Knapp interval for random effects.")
@click.option("--mix-measures", is_flag=True, help="Pool OR, HR and RR as one. Sound only if the event is rare.")
@click.option("--mix-outcomes", is_flag=True, help="Pool all outcomes as one, with one row for each cohort.")
@click.option("--leave-one-out", is_flag=True, help="Show each pooled value without each of its studies in turn.")
@options.sheet
@options.style
def command(source: Path, style: str, **choices: Any) -> None:
    """Run a meta-analysis of each comparison."""
    from synthbn.report.pooling import pooled_json

    if choices["hartung_knapp"] and choices["method"] == "fixed":
        raise click.UsageError("--hartung-knapp needs random effects: use --method reml or dl.")
    result = synthbn.pool(source, **choices)
    show(result, style, data=pooled_json(result.value), columns=_ON_SCREEN)
