"""Results to stdout; notes, warnings and errors to stderr."""

import csv
import io
import json
import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TextIO

import click

from synthbn.api.result import Result, Rows
from synthbn.cli import flags
from synthbn.model.problems import Problem

_COLOURS = {"note": None, "warning": "yellow", "error": "red"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NARROWEST = 20
"""A column of text is not wrapped to less than this."""


def _room(stream: TextIO) -> int | None:
    """A terminal's width. Text that goes to a file or a pipe is never wrapped, so that it can be searched."""
    return max(shutil.get_terminal_size().columns - 1, 2 * _NARROWEST) if stream.isatty() else None


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _worded(problem: Problem, label: str, room: int | None) -> str:
    """Answers are never wrapped, so that they can be pasted."""
    statement = replace(problem, place=flags.place(problem.place), fix="", answers=())
    parts = [f"{label} {statement}", f"  Fix: {problem.fix}" if problem.fix else ""]
    if room is None:
        lines = [" ".join(part.strip() for part in parts if part)]
    else:
        lines = [line for part in parts for line in _wrap(part, room, "  ")]
    lines += [f"    {line}" for answer in problem.answers for line in flags.lines(answer)]
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)


def _down_the_sheet(errors: Sequence[Problem]) -> list[Problem]:
    """Each file's errors in the order of its rows, which is the order in which they are mended."""
    sheets = {sheet: i for i, sheet in enumerate(dict.fromkeys((e.place.file, e.place.sheet) for e in errors))}
    return sorted(errors, key=lambda e: (sheets[e.place.file, e.place.sheet], e.place.row or 0))


def show_notes(problems: Sequence[Problem]) -> None:
    room = _room(sys.stderr)
    for level, colour in _COLOURS.items():  # errors last, next to the prompt
        label = f"{level.capitalize()}:"
        of_level = [problem for problem in problems if problem.level == level]
        styled = click.style(label, fg=colour, bold=bool(colour))
        ordered = _down_the_sheet(of_level) if level == "error" else of_level
        if lines := [styled + _worded(problem, label, room).removeprefix(label) for problem in ordered]:
            click.echo(("\n" if room else "") + "\n".join(lines), err=True)


def show(result: Result[Any], style: str = "table", *, data: object = None, columns: Sequence[str] = ()) -> None:
    """`data` is the JSON, where that is not just the rows. `columns` are those that fit on a screen."""
    if style == "json":
        click.echo(json.dumps(result.rows if data is None else data, indent=2, allow_nan=False))
    elif style == "csv":
        # As bytes: Windows gives a redirected stream an encoding that lacks most letters.
        click.echo(_csv(result.rows).encode(errors="backslashreplace"), nl=False)
    else:
        click.echo(table(result.rows, columns), nl=False)
        for heading, rows in result.details.items():
            click.echo(f"\n{heading}\n{table(rows)}" if rows else "", nl=False)
    show_outcome(result)


def show_outcome(result: Result[Any]) -> None:
    show_notes(result.notes)
    report = next((path for path in result.files if path.name == "report.html"), None)
    if report is None:
        for path in result.files:
            click.echo(f"Wrote {path}", err=True)
        return
    names = dict.fromkeys(path.relative_to(report.parent).parts[0] for path in result.files)
    wrote, room = f"Wrote in {report.parent}: {', '.join(names)}", _room(sys.stderr)
    click.echo("\n".join(["", *_wrap(wrote, room, "  ")]) if room else wrote, err=True)
    click.secho(f"Open {report} in a browser.", bold=True, err=True)


def _columns(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _csv(rows: Rows) -> str:
    from synthbn.files.output import safe_cell

    text, names = io.StringIO(), _columns(rows)
    lines: Iterable[Iterable[object]] = [names, *(map(row.get, names) for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(
        [safe_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
    )
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"
    return "" if value is None else _CONTROL.sub(" ", str(value))


def _printable(value: object) -> str:
    """A cell as it will be printed, so that a letter which the screen lacks does not push its row out of line."""
    text, encoding = _cell(value), sys.stdout.encoding
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text if not unicodedata.combining(sign))


def table(rows: Rows, columns: Sequence[str] = ()) -> str:
    """Aligned text, with numbers to the right and empty columns left out. On a terminal, a long last column wraps."""
    shown = {name: [_printable(row.get(name)) for row in rows] for name in columns or _columns(rows)}
    shown = {name: [_printable(name), "", *cells] for name, cells in shown.items() if any(cells)}
    widths = {name: max(map(_width, cells)) for name, cells in shown.items()}
    if not shown:
        return ""
    last, room = list(shown)[-1], _room(sys.stdout)
    start = sum(widths.values()) - widths[last] + 2 * (len(shown) - 1)
    is_below = room is not None and start + _NARROWEST > room
    blocks = []
    for name, cells in shown.items():
        is_text = any(isinstance(row.get(name), str | bool) for row in rows)
        if name == last and is_text and room and widths[name] > max(room - start, _NARROWEST):
            indent = 4 if is_below else start
            cells[1] = "" if is_below else "-" * (room - start)
            newline = "\n" + " " * indent
            blocks.append([newline * is_below + newline.join(_wrap(cell, room - indent)) for cell in cells])
            continue
        cells[1] = "-" * widths[name]
        gaps = [" " * (widths[name] - _width(cell)) for cell in cells]
        blocks.append([cell + gap if is_text else gap + cell for cell, gap in zip(cells, gaps, strict=True)])
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*blocks, strict=True))
