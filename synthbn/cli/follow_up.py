"""The options for a cohort whose patients were followed for unequal times."""

import click

from synthbn.cli import options

dates = options.together(
    click.option("--start", metavar="COLUMN", help="In place of --follow-up: the date on which follow-up began."),
    click.option("--end", metavar="COLUMN", help="With --start: the date of the event, or of last contact."),
    click.option(
        "--dates",
        type=click.Choice(["dmy", "mdy"], case_sensitive=False),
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
follow_up = options.together(
    click.option("--follow-up", metavar="COLUMN", help="The column with the time to the event, or to last contact."),
    click.option(
        "--follow-up-unit",
        metavar="UNIT",
        help="days, weeks, months or years. [default: the header's, or else the model's]",
    ),
    dates,
    options.horizon,
    click.option(
        "--competing",
        type=click.Choice(["censor", "compete", "event"], case_sensitive=False),
        help="How to treat a third value of the outcome, such as death from another cause.",
    ),
    click.option(
        "--censored",
        metavar="VALUE",
        multiple=True,
        help="A value that means no event so far, besides 0 or No. May be repeated.",
    ),
)
