from pathlib import Path

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show


@click.command("build", epilog=options.example("build model.toml -o results"))
@options.model
@options.out("FOLDER", "Where report.html, calculator.html, the network, figures and tables go.", required=True)
@options.style
def command(model: Path, out: Path, target: str | None, style: str) -> None:
    """Build a model's network, its report and its calculator."""
    result = synthbn.build(model, out, target=target)
    show(result, style, columns=[name for name in result.rows[0] if name not in ("source", "between_study_sd")])
