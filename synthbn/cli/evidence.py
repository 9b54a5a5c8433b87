"""The commands that work on a sheet of studies."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.cohorts import progress_lines
from synthbn.cli.printing import show

_ROW_COLUMNS = (
    "sheet",
    "row",
    "study",
    "n",
    "variable",
    "significant",
    "measure",
    "estimate",
    "lower",
    "upper",
    "understood",
)
_DRAFT_COLUMNS = (
    "study",
    "table",
    "variable",
    "comparison",
    "adjusted",
    "measure",
    "estimate",
    "lower",
    "upper",
    "check",
)
_POOLED_COLUMNS = (
    *("variable", "comparison", "outcome", "measure", "group", "without", "studies", "estimate", "lower", "upper"),
    *("tau2", "i2", "q", "prediction_lower", "prediction_upper", "egger_p"),
)
_BY_COLUMNS = (*_POOLED_COLUMNS[:-4], "slope", "slope_lower", "slope_upper", "p_between")


@click.command("extract", epilog=options.example("extract articles -o draft.xlsx", "extract smith.pdf lee.xml"))
@click.argument("files", metavar="FILE...", type=options.FILE, nargs=-1, required=True)
@options.out("FILE", "Write the draft, as .xlsx or .csv.")
@options.style
def extract(files: tuple[Path, ...], out: Path | None, style: str, force: bool) -> None:
    """Draft findings from the tables of articles.

    Give PDFs, JATS XML files, or a folder of them.
    """
    result = synthbn.extract(files, out, progress=progress_lines(), force=force)
    show(replace(result, rows=[]) if out and style == "table" else result, style, columns=_DRAFT_COLUMNS)


@click.command(
    "ingest", epilog=options.example("ingest studies.xlsx -o tidy.csv", "ingest studies.xlsx --mark checked.xlsx")
)
@click.argument("source", metavar="SHEET", type=options.FILE)
@options.out("FILE", "Write the tidy table, as .csv or .xlsx.")
@click.option("--mark", type=options.FILE, metavar="FILE", help="Write an .xlsx copy with the problem cells marked.")
@options.sheet
@options.columns
@options.skip_rows
@options.style
def ingest(source: Path, out: Path | None, style: str, **choices: Any) -> None:
    """Check a sheet of studies, and show how each row was understood."""
    show(synthbn.ingest(source, out, **choices), style, columns=_ROW_COLUMNS)


@click.command("compare", epilog=options.example("compare first.xlsx second.xlsx -o disagreements.xlsx"))
@click.argument("first", type=options.FILE)
@click.argument("second", type=options.FILE)
@options.out("FILE", "Write the disagreements, as .csv or .xlsx.")
@click.option("--sheet", "sheets", metavar="NAME", multiple=True, help="The worksheet of both; or twice, of each.")
@options.columns
@options.skip_rows
@options.style
def compare(first: Path, second: Path, out: Path | None, sheets: tuple[str, ...], style: str, **choices: Any) -> None:
    """Compare two reviewers' sheets, and measure their agreement."""
    if len(sheets) > 2:
        raise click.UsageError("Give --sheet once for both workbooks, or once for each.")
    result = synthbn.compare(first, second, out, sheets=(sheets[0], sheets[-1]) if sheets else (None, None), **choices)
    data = result.details["Agreement"][0] | {"by_column": result.details["By column"], "disagreements": result.rows}
    show(result, style, data=data)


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
@options.columns
@options.skip_rows
@options.style
def rank(source: Path, style: str, **choices: Any) -> None:
    """Rank the variables by how much evidence supports them."""
    show(synthbn.rank(source, **choices), style)


@click.command("pool", epilog=options.example("pool studies.xlsx", "pool model.toml --hartung-knapp --leave-one-out"))
@click.argument("source", metavar="SHEET-or-MODEL", type=options.FILE)
@click.option(
    "--method",
    type=options.choice("reml", "dl", "fixed"),
    default="reml",
    show_default=True,
    help="Random effects by REML or DerSimonian-Laird, or a fixed effect.",
)
@click.option("--hartung-knapp", is_flag=True, help="Use the Hartung-Knapp interval for random effects.")
@click.option("--mix-measures", is_flag=True, help="Pool OR, HR and RR as one. Sound only if the event is rare.")
@click.option("--mix-outcomes", is_flag=True, help="Pool all outcomes as one, with one row for each cohort.")
@click.option("--by", metavar="COLUMN", help="Pool each group of a column apart, or regress on a number, and test it.")
@click.option("--unadjusted", is_flag=True, help="Pool the univariable results, in place of the adjusted ones.")
@click.option("--one-contrast", is_flag=True, help="Pool a variable's rows as one contrast if none has a comparison.")
@click.option("--leave-one-out", is_flag=True, help="Show each pooled value without each of its studies in turn.")
@options.sheet
@options.columns
@options.skip_rows
@options.style
def pool(source: Path, style: str, **choices: Any) -> None:
    """Run a meta-analysis of each comparison."""
    from synthbn.report.pooling import pooled_json

    if choices["hartung_knapp"] and choices["method"] == "fixed":
        raise click.UsageError("--hartung-knapp needs random effects: use --method reml or dl.")
    result = synthbn.pool(source, **choices)
    show(result, style, data=pooled_json(result.value), columns=_BY_COLUMNS if choices["by"] else _POOLED_COLUMNS)
