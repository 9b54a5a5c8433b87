from pathlib import Path

import click

import synthbn
from synthbn.cli import options
from synthbn.cli.printing import show_outcome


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
def command(model: Path, out: Path, target: str | None) -> None:
    """Write a network for another program, or as a calculator.

    The formats are .bif, .xmlbif, .xdsl (GeNIe), .net (Hugin, Netica), .cmpx (AgenaRisk), .dot (Graphviz) and .html.
    """
    show_outcome(synthbn.export(model, out, target=target))
