"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import reduce
from math import isfinite
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]


class Number(click.FloatRange):
    """A range of numbers that, unlike click's, does not let "nan" through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not isfinite(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


def time(typed: str) -> object:
    from synthbn.model.timeline import Duration

    return Duration.parse(typed)


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def _settings(_context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str] | None:
    given: dict[str, str] = {}
    for setting in typed:
        name, equals, value = setting.partition("=")
        if not equals or name in given:
            example = ", as in --set age=65" if option.name == "given" else ""
            raise click.BadParameter(f'"{setting}" must be {option.metavar}, once for each factor{example}.')
        given[name] = value
    return given or None


def _readings(
    _context: click.Context, _option: click.Parameter, typed: tuple[tuple[str, str, str], ...]
) -> dict[str, dict[str, str]] | None:
    values: dict[str, dict[str, str]] = {}
    for factor, value, state in typed:
        if values.setdefault(factor, {}).setdefault(value, state) != state:
            raise click.BadParameter(f'"{value}" of "{factor}" is given two states.')
    return values or None


def _columns(_context: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for setting in typed:
        field, _, header = (part.strip() for part in setting.partition("="))
        if not field or not header:
            raise click.BadParameter(f'"{setting}" must be FIELD=HEADER, as in --column study=Paper.')
        headers.setdefault(field, []).append(header)
    return headers


# The API says what is wrong with a file, so that a missing one is a problem in the files (exit 1), not a wrong call.
FILE = click.Path(path_type=Path, readable=False)

sheet = click.option("--sheet", metavar="NAME", help="The worksheet to read, in a workbook with several.")
skip_rows = click.option(
    "--skip-rows",
    type=click.Choice(["both", "hidden", "struck", "none"], case_sensitive=False),
    help="Which of a workbook's hidden and struck-through rows to leave out.",
)
columns = click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADER",
    multiple=True,
    callback=_columns,
    help="Which of the sheet's columns holds a field, as in study=Paper. May be repeated.",
)
force = click.option(
    "--force", is_flag=True, help="Replace files that would be kept, such as edited ones. Never an input."
)
horizon = click.option("--horizon", type=time, help='The time by which the risk is wanted, such as 5 or "5 years".')
given = click.option(
    "--set",
    "given",
    metavar="FACTOR=VALUE",
    multiple=True,
    callback=_settings,
    help="What is known of the patient. Repeat it for each factor.",
)
unknown = click.option(
    "--unknown", metavar="FACTOR", multiple=True, help="Treat a factor as unknown for everyone. May be repeated."
)
factor_columns = click.option(
    "--column",
    "columns",
    metavar="FACTOR=COLUMN",
    multiple=True,
    callback=_settings,
    help="The column that holds a factor in this cohort. May be repeated.",
)
values = click.option(
    "--value",
    "values",
    metavar="FACTOR VALUE STATE",
    nargs=3,
    multiple=True,
    callback=_readings,
    help='Read a value in a factor\'s column as a state, or as "unknown". May be repeated.',
)
units = click.option(
    "--unit",
    "units",
    metavar="FACTOR=UNIT",
    multiple=True,
    callback=_settings,
    help="The unit of a factor's numbers, if its header does not say. May be repeated.",
)
as_typed = click.option(
    "--as-typed",
    metavar="FACTOR",
    multiple=True,
    help="Accept a factor's numbers though nearly all are in one band. May be repeated.",
)
style = click.option(
    "--format",
    "style",
    type=choice("table", "csv", "json"),
    default="table",
    help="How to print the results.",
)


target = click.option(
    "--target",
    metavar="VARIABLE[=STATE]",
    help="The outcome of a learned or imported network, and which of its states is the event.",
)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one, listed in this order."""
    return lambda command: reduce(lambda decorated, add: add(decorated), reversed(decorators), command)


model = together(click.argument("model", type=FILE), target)
dates = together(
    click.option("--start", metavar="COLUMN", help="In place of --follow-up: the date on which follow-up began."),
    click.option("--end", metavar="COLUMN", help="With --start: the date of the event, or of last contact."),
    click.option(
        "--dates",
        type=choice("dmy", "mdy"),
        help="Whether 01/02/2020 has the day or the month first, if the column does not show it.",
    ),
)
ids = click.option(
    "--id",
    "ids",
    metavar="COLUMN",
    multiple=True,
    help='The column that names the patient, or "none". May be repeated. [default: one headed like an id]',
)
outcomes = together(
    click.option("--outcome", metavar="COLUMN", required=True, help="The column that says who had the event."),
    click.option("--positive", metavar="VALUE", help="The value that means the event, unless it is 1, Yes or true."),
    click.option(
        "--follow-up", metavar="COLUMN", help='The column with the time to the event or to last contact, or "none".'
    ),
    click.option(
        "--follow-up-unit",
        metavar="UNIT",
        help="days, weeks, months or years. [default: the header's]",
    ),
    dates,
    horizon,
    click.option(
        "--competing",
        type=choice("censor", "compete", "event"),
        help="How to treat a third value of the outcome, such as death from another cause.",
    ),
    click.option(
        "--censored",
        metavar="VALUE",
        multiple=True,
        help="A value that means no event so far, besides 0 or No. May be repeated.",
    ),
)
reading_patients = together(factor_columns, values, units, unknown, as_typed, ids, sheet)


def out(metavar: str, text: str, *, required: bool = False) -> Callable[[Command], Command]:
    return together(click.option("-o", "--out", type=FILE, metavar=metavar, required=required, help=text), force)


def example(*lines: str) -> str:
    """An epilog that click will not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  synthbn {line}" for line in lines)
