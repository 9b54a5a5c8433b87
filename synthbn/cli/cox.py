from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.follow_up import dates, ids
from synthbn.cli.printing import show


def _numbers(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[float, ...]:
    return tuple(click.FLOAT(word, param, ctx) for value in values for word in value.replace(",", " ").split())


@click.command(
    "cox",
    epilog=options.example(
        "cox table.xlsx --times 1,5 --survival 0.97,0.88 --time-unit years --baseline reference -o model.toml",
        "cox clinic.csv --follow-up days --outcome died --time-unit days --factor age --factor stage -o model.toml",
    ),
)
@click.argument("table", type=options.FILE)
@click.option("--outcome", metavar="NAME", help="The event's name; in a cohort, the column that says who had it.")
@click.option("--time-unit", metavar="UNIT", help="The unit of the times, such as years.")
@click.option("--times", metavar="T,...", multiple=True, callback=_numbers, help="Draft: the baseline's times.")
@click.option("--survival", metavar="S,...", multiple=True, callback=_numbers, help="Draft: the survival at each.")
@click.option(
    "--baseline",
    type=click.Choice(["reference", "centre", "overall"], case_sensitive=False),
    help="Draft: whose survival that is. A patient with no factor, one at --centre, or the whole population.",
)
@click.option("--centre", type=float, help="Draft: the linear predictor at which the survival was taken.")
@click.option("--coefficients", metavar="COLUMN", help="Draft: the column of betas, if its header is unclear.")
@click.option("--hazard-ratios", metavar="COLUMN", help="Draft: the column of hazard ratios, likewise.")
@click.option("--follow-up", metavar="COLUMN", help="Fit: the time to the event or to censoring.")
@dates
@click.option("--positive", metavar="VALUE", help="Fit: the value that means the event, unless it is 1, Yes or true.")
@click.option(
    "--competing",
    type=click.Choice(["censor", "event"], case_sensitive=False),
    help="Fit: whether another kind of event ends follow-up, or counts as the event.",
)
@click.option("--censored", metavar="VALUE", multiple=True, help="Fit: a value that means no event so far.")
@click.option("--factor", "factors", metavar="COLUMN", multiple=True, help="Fit: a factor. May be repeated.")
@click.option("--per-unit", metavar="FACTOR", multiple=True, help="Fit: a factor with one slope, whatever its values.")
@click.option("--variables", type=options.FILE, metavar="FILE", help="Fit: the factors, as [variables] sections.")
@ids
@options.sheet
@options.out("MODEL", "The model file to write. It must not exist yet.", required=True)
@options.style
def command(table: Path, style: str, **choices: Any) -> None:
    """Draft a Cox model from a paper's table, or fit one.

    With --follow-up or --start, TABLE is a cohort. Otherwise it holds a paper's coefficients or hazard ratios.
    """
    result = synthbn.cox(table, **choices)
    checks = next(iter(result.details.values()), None)
    show(result, style, data={"terms": result.rows, "proportional_hazards": checks})
