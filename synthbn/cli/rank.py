from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show


@click.command("rank", epilog=options.example("rank studies.xlsx --top 10", "rank model.toml --alpha 0.005 --votes"))
@click.argument("source", metavar="SHEET-or-MODEL", type=options.FILE)
@click.option(
    "--alpha",
    type=options.Number(0, 1, min_open=True, max_open=True),
    help="Judge each row by its p value at this level, not by the study's own verdict.",
)
@click.option("--top", type=click.IntRange(1), metavar="N", help="Show only the best N variables.")
@click.option("--votes", is_flag=True, help="List each study's vote, with its rows in the sheet.")
@click.option("--outcome", multiple=True, metavar="NAME", help="Count only the rows on this outcome. May be repeated.")
@options.sheet
@options.style
def command(source: Path, style: str, **choices: Any) -> None:
    """Rank the variables by how much evidence supports them."""
    show(synthbn.rank(source, **choices), style)
