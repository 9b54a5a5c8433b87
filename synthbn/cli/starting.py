"""The commands that give a project to start from."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

import synthbn
from synthbn.cli import flags, options
from synthbn.cli.printing import show_notes, show_outcome, table


@click.command("open", epilog=options.example("open my-review", "open my-review --port 8000 --no-browser"))
@click.argument("folder", type=options.FILE, default=".")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on. [default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.pass_context
def open_workbench(context: click.Context, folder: Path, port: int, no_browser: bool) -> None:
    """Work on a project in your browser.

    FOLDER is the project. It may be empty or new.
    """
    import threading
    import webbrowser

    from synthbn.files.signals import ending_tidily
    from synthbn.workbench.bench import Workers
    from synthbn.workbench.server import listening

    spell = partial(flags.command_line, context.find_root().command)
    with ending_tidily(), closing(Workers()) as workers, listening(folder, port, workers, spell) as (server, address):
        click.echo(f"The workbench is at {address}")
        click.echo("Leave this window open while you work. Ctrl+C stops it, and nothing is lost.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()


@click.command("demo", epilog=options.example("demo", "demo my-folder"))
@click.argument("folder", type=options.FILE, default="synthbn-demo")
@click.option("--example", metavar="NAME", default="barretts", show_default=True, help="The bundled review to run.")
@options.force
def demo(folder: Path, example: str, force: bool) -> None:
    """Run a real review from its sheet to a validated network."""
    result = synthbn.demo(folder, example=example, force=force)
    show_notes([note for note in result.notes if note.level == "warning"])  # the reports hold the other notes
    for heading, step in result.value.items():
        click.secho(f"\n{heading}", bold=True)
        click.echo(table(step.rows, [name for name in step.rows[0] if name not in ("given", "source")]), nl=False)
    click.echo()
    for path in result.files:
        click.echo(f"Report: {path.resolve()}")


@click.command(
    "init", epilog=options.example("init my-review", "init . --from studies.xlsx", "init my-review --example barretts")
)
@click.argument("folder", type=options.FILE)
@click.option("--example", metavar="NAME", help="Copy a bundled review, such as barretts.")
@click.option("--from", "source", type=options.FILE, metavar="SHEET", help="Draft a model file from your own sheet.")
@click.option("--reference", type=options.FILE, metavar="COHORT", help="With --from: patients, for bands.")
@click.option(
    "--method",
    type=click.Choice(["ranked", "effects"], case_sensitive=False),
    help="With --from: a score, or real risks. [default: ranked, if the sheet has n]",
)
@options.sheet
@options.columns
@options.skip_rows
@options.force
def init(folder: Path, example: str | None, source: Path | None, force: bool, **drafting: Any) -> None:
    """Start a project, or draft a model file from your sheet.

    FOLDER gets a blank workbook, a bundled example, or a model file drafted from the sheet in --from.
    """
    if example and source:
        raise click.UsageError("Give --example or --from, not both.")
    if any(drafting.values()) and not source:
        raise click.UsageError("These options are for a draft: give its sheet with --from.")
    show_outcome(synthbn.init(folder, example=example, source=source, force=force, **drafting))
    if source:
        click.echo(f"Next: read {folder / 'model.toml'} in a text editor, and settle what it marks.", err=True)
        click.echo("Then, in its folder: synthbn build model.toml -o results", err=True)
    elif not example:
        click.echo(f"Next: fill in {folder / 'studies.xlsx'}. Then, in its folder:", err=True)
        click.echo("  synthbn ingest studies.xlsx\n  synthbn init . --from studies.xlsx", err=True)
