"""The command line: a module for each stage of the work, and all printing."""

import io
import os
import sys
from typing import Any

import click

from synthbn.cli import cohorts, evidence, models, starting
from synthbn.cli.printing import show_notes
from synthbn.model.problems import InputError
from synthbn.model.version import __version__

_IN_ORDER = [
    *(starting.open_workbench, starting.demo, starting.init),
    *(evidence.extract, evidence.ingest, evidence.compare, evidence.rank, evidence.pool),
    *(models.cox, models.build, models.scenario, models.explain),
    *(cohorts.predict, cohorts.validate, cohorts.update, cohorts.learn, models.export),
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of the work, not of the alphabet

    def invoke(self, ctx: click.Context) -> Any:
        # The matrices are small, so more threads only compete. This must come before NumPy is first imported.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a Windows console lacks many signs
        try:
            return super().invoke(ctx)
        except InputError as error:
            show_notes(error.problems)
            ctx.exit(2 if any(problem.code == "wrong-call" for problem in error.problems) else 1)


@click.group(
    cls=_Commands,
    commands=_IN_ORDER,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="synthbn")
def main() -> None:
    """Turn a systematic review's spreadsheet into a Bayesian network that gives each patient a risk.

    New here? Run: synthbn open my-review
    """
