"""What the user typed into a form, as values."""

import re

from flask import request

from synthbn.files.cells import CellError, parse_number
from synthbn.model.problems import refusal
from synthbn.model.text import from_percent


def typed_number(text: str) -> float:
    """`12%` is 0.12."""
    try:
        number = parse_number(text.strip().removesuffix("%"))
    except CellError as error:
        raise refusal("not-a-number", error.message, fix=error.fix) from error
    if number is None:
        raise refusal("not-a-number", "A number is needed here.", fix="type one, such as 12.5.")
    return from_percent(number) if text.strip().endswith("%") else number


def as_typed(text: str) -> float:
    """For a field that is in percent, or whose unit may be: `12%` is 12."""
    return typed_number(text.strip().removesuffix("%"))


def numbers(name: str) -> list[float]:
    """Several in one field."""
    texts = [text for text in re.split(r",\s|[;\s]", request.form[name].strip(" ,")) if text]
    if unclear := next((text for text in texts if "," in text), None):
        fix = "put a space after a comma between numbers, and write a number as 1.5 or 1500."
        raise refusal("not-a-number", f'"{unclear}" may be one number or two.', fix=fix)
    return [as_typed(text) for text in texts]


def text(name: str) -> str | None:
    """None if the field is blank, which in an `Edit` removes the key."""
    return request.form.get(name, "").strip() or None


def number(name: str) -> float | None:
    typed = text(name)
    return None if typed is None else typed_number(typed)
