"""The commands that make a model, question it and write it out."""

from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show, show_outcome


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
    type=options.choice("reference", "centre", "overall"),
    help="Draft: whose survival that is. A patient with no factor, one at --centre, or the whole population.",
)
@click.option("--centre", type=float, help="Draft: the linear predictor at which the survival was taken.")
@click.option("--coefficients", metavar="COLUMN", help="Draft: the column of betas, if its header is unclear.")
@click.option("--hazard-ratios", metavar="COLUMN", help="Draft: the column of hazard ratios, likewise.")
@click.option("--follow-up", metavar="COLUMN", help="Fit: the time to the event or to censoring.")
@options.dates
@click.option("--positive", metavar="VALUE", help="Fit: the value that means the event, unless it is 1, Yes or true.")
@click.option(
    "--competing",
    type=options.choice("censor", "event"),
    help="Fit: whether another kind of event ends follow-up, or counts as the event.",
)
@click.option("--censored", metavar="VALUE", multiple=True, help="Fit: a value that means no event so far.")
@click.option("--factor", "factors", metavar="COLUMN", multiple=True, help="Fit: a factor. May be repeated.")
@click.option("--per-unit", metavar="FACTOR", multiple=True, help="Fit: a factor with one slope, whatever its values.")
@click.option("--variables", type=options.FILE, metavar="FILE", help="Fit: the factors, as [variables] sections.")
@options.ids
@options.sheet
@options.skip_rows
@options.out("MODEL", "The model file to write.", required=True)
@options.style
def cox(table: Path, style: str, **choices: Any) -> None:
    """Draft a Cox model from a paper's table, or fit one.

    With --follow-up or --start, TABLE is a cohort. Otherwise it holds a paper's coefficients or hazard ratios.
    """
    result = synthbn.cox(table, **choices)
    checks = next(iter(result.details.values()), None)
    show(result, style, data={"terms": result.rows, "proportional_hazards": checks})


@click.command("build", epilog=options.example("build model.toml -o results"))
@options.model
@options.out("FOLDER", "Where report.html, calculator.html, the network, figures and tables go.", required=True)
@options.style
def build(model: Path, out: Path, target: str | None, force: bool, style: str) -> None:
    """Build a model's network, its report and its calculator."""
    result = synthbn.build(model, out, target=target, force=force)
    show(result, style, columns=[name for name in result.rows[0] if name not in ("source", "between_study_sd")])


@click.command(
    "scenario",
    epilog=options.example(
        "scenario model.toml", "scenario model.toml patients.csv", 'scenario model.toml --set age=65 --set "BMI=>30"'
    ),
)
@options.model
@click.argument("file", type=options.FILE, required=False)
@options.given
@options.horizon
@options.style
def scenario(model: Path, file: Path | None, style: str, **choices: Any) -> None:
    """Give the risk of hypothetical patients.

    They come from FILE, a row for each, or from --set. With neither, they are the best, middle and worst case.
    A factor with no value is unknown, and is averaged over. If a Cox model has no prevalence for it, you get the
    range of risks over the unknown states instead.
    """
    result = synthbn.scenario(model, file, **choices)
    # With two states, their probabilities only repeat the risk.
    repeats = {f"P({state})" for case in result.value if len(case.probabilities) == 2 for state in case.probabilities}
    repeats.add("to_enter")  # a note names those
    columns = [name for row in result.rows[:1] for name in row if name not in repeats]
    show(result, style, data=[vars(case) for case in result.value], columns=columns)


@click.command(
    "explain",
    epilog=options.example(
        "explain model.toml",
        "explain model.toml --set age=65 --set sex=male",
        "explain model.toml --table ranks --format csv",
    ),
)
@options.model
@options.given
@options.horizon
@click.option(
    "--table",
    type=options.choice("factors", "contributions", "measure_next", "ranks", "alpha", "variance"),
    help="Print only this table.",
)
@options.style
def explain(model: Path, style: str, table: str | None, **choices: Any) -> None:
    """Show what drives the outcome, and how firm that is.

    For each factor: its information about the outcome, and the lowest and highest risk that it alone can give. Then
    how the ranking and the scores depend on the studies, alpha and the variance.

    With --set: that patient's risk broken down by factor, and which unknown factor is most worth measuring next.
    """
    result = synthbn.explain(model, table=table, **choices)
    breakdown = result.value.breakdown
    risks = {"overall_risk": breakdown.overall_risk, "risk": breakdown.risk}
    if breakdown.is_from_best_case:
        risks["best_case_risk"] = breakdown.start_risk
    show(result, style, data=None if table else risks | result.value.tables())


@click.command(
    "export",
    epilog=options.example(
        "export model.toml -o network.xdsl",
        "export model.toml -o calculator.html",
        "export theirs.net --target relapse=yes -o theirs.cmpx",
    ),
)
@options.model
@options.out("FILE", "The file to write. Its extension picks the format.", required=True)
def export(model: Path, out: Path, target: str | None, force: bool) -> None:
    """Write a network for another program, or as a calculator.

    The formats are .bif, .xmlbif, .xdsl (GeNIe), .net (Hugin, Netica), .cmpx (AgenaRisk), .dot (Graphviz) and .html.
    """
    show_outcome(synthbn.export(model, out, target=target, force=force))
