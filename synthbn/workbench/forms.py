"""What the user typed into a form, as values."""

from flask import request

from synthbn.files.cells import CellError, parse_number
from synthbn.model.problems import refusal


def typed_number(text: str) -> float:
    """`12%` is 0.12."""
    try:
        number = parse_number(text.strip().removesuffix("%"))
    except CellError as error:
        raise refusal("not-a-number", error.message, fix=error.fix) from error
    if number is None:
        raise refusal("not-a-number", "A number is needed here.", fix="type one, such as 12.5.")
    return from_percent(number) if text.strip().endswith("%") else number


def from_percent(percent: float) -> float:
    return float(f"{percent / 100:.12g}")  # so that 5.6% is saved as 0.056, with no tail of nines


def text(name: str) -> str | None:
    """None if the field is blank, which in an `Edit` removes the key."""
    return request.form.get(name, "").strip() or None


def number(name: str) -> float | None:
    typed = text(name)
    return None if typed is None else typed_number(typed)
