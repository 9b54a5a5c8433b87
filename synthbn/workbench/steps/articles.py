"""Articles, a tab of Studies: rows are drafted from their tables, and reviewed one table at a time."""

from dataclasses import dataclass
from pathlib import Path

import click
from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from synthbn.api.project.articles import choices, intake, picture, reviewing, sheet
from synthbn.api.project.articles.drafts import Cells, Draft, Row, Table, next_waiting, read_drafts, saved, tables_of
from synthbn.api.project.changes import Contents
from synthbn.files.source import Dropped
from synthbn.model.text import plural
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import back, change, dropped_files, model
from synthbn.workbench.worker import tell_progress

pages = Blueprint("articles", __name__, url_prefix="/model/<version>/studies/articles")

_TABLE = "/<file>/<int:number>"
_OF_ARTICLE = ("study", "year")


@dataclass(frozen=True)
class _Opened:
    drafts: list[Draft]
    draft: Draft
    number: int
    table: Table

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.draft.title, self.table.label)))

    def row(self) -> tuple[int, Row]:
        position = request.form.get("row", -1, type=int)
        return position, dict(enumerate(self.table.rows)).get(position) or abort(404)

    def save(self, label: str, then: str = "") -> Response:
        return change(label, saved(bench().folder, self.draft), then)

    def address(self, row: int | None = None) -> str:
        return url_for(".review", file=self.draft.file, number=self.number, row=row)


def _open(file: str, number: int) -> _Opened:
    drafts = read_drafts(bench().folder)
    tables = {(draft.file, place): (draft, place, table) for draft, place, table in tables_of(drafts)}
    if (file, number) not in tables:
        abort(redirect(url_for(".page"), 303))  # as after its drop is undone
    return _Opened(drafts, *tables[file, number])


def _next_table(drafts: list[Draft], after: Table | None = None) -> str:
    entry = next_waiting(drafts, after)
    return url_for(".review", file=entry[0].file, number=entry[1]) if entry else ""


@pages.get("")
def page() -> str:
    folder = bench().folder
    drafts = read_drafts(folder)
    return render_template(
        "articles/page.html",
        drafts=drafts,
        tables=[table for _, _, table in tables_of(drafts)],
        next_table=_next_table(drafts),
        unread=intake.unread_articles(folder, drafts),
        sheets=sheet.sheets_in_use(folder, drafts),
        unlisted=sheet.unlisted_sheets(model(), drafts),
        repeats=list(zip(request.args.getlist("repeat"), request.args.getlist("of"), strict=False)),
    )


def take_in(sources: list[Dropped] | list[Path], version: Path, along_with: Contents) -> Response:
    label = f"Reading {plural(len(sources), 'article')}"
    drafts = bench().workers.read(label, intake.drafts_of, sources, tell_progress).required()
    taken = intake.taken_in(bench().folder, sources, drafts)
    label = f"Added {taken.new[0].file if len(taken.new) == 1 else plural(len(taken.new), 'article')}"
    return change(label, {**along_with, **taken.contents}, _list_after(taken, version))


def _list_after(taken: intake.Intake, version: Path) -> str:
    repeats, originals = [name for name, _ in taken.repeats], [name for _, name in taken.repeats]
    return url_for("articles.page", version=version.stem, repeat=repeats, of=originals)


@pages.post("/drop")
def drop() -> Response:
    return take_in(dropped_files(), model(), {})


@pages.post("/unread")
def read_unread() -> Response:
    return take_in(intake.unread_articles(bench().folder, read_drafts(bench().folder)), model(), {})


@pages.post("/paste")
def paste() -> Response:
    text = Dropped(intake.PASTED, request.form["pasted"].encode())
    draft = bench().workers.read("Reading the table", intake.draft_of_pasted, text).required()
    taken = intake.taken_in(bench().folder, [text], [draft])
    return change("Pasted a table", taken.contents, _next_table(taken.new) or _list_after(taken, model()))


@pages.post("/list")
def list_sheets() -> Response:
    names = sheet.unlisted_sheets(model(), read_drafts(bench().folder))
    return change("Read the rows from articles", sheet.listing(model(), names))


@pages.get(_TABLE)
def review(file: str, number: int) -> str:
    opened = _open(file, number)
    drafts, draft, table = opened.drafts, opened.draft, opened.table
    words = bench().workers.read("Reading the sheet", choices.vocabulary, model()).required()
    start = _first_to_see(table) if table.added else 0
    position = min(max(request.args.get("row", start, type=int), 0), len(table.rows) - 1)
    row = table.rows[position]
    has_picture = row.box and picture.article_file(bench().folder, draft)
    return render_template(
        "articles/review.html",
        draft=draft,
        table=table,
        here={"file": file, "number": number},
        position=position,
        current=row,
        view=picture.view_of(table, row.page, "whole" in request.args) if has_picture else None,
        words=words,
        likely=choices.likely_factors(table, drafts, words),
        offered=choices.offered(draft, table, words),
        comparisons=choices.comparisons_for(row, table, words),
        is_study_known=choices.is_study_known(draft, words),
        is_unsettled=choices.is_unsettled,
        next_table=_next_table(drafts, table),
        left=sum(bool(each.waiting) for _, _, each in tables_of(drafts)),
    )


def _first_to_see(table: Table, start: int = 0) -> int:
    """The next row with something to check, or else the one at `start`."""
    order = [*range(start, len(table.rows)), *range(start)]
    return next((position for position in order if table.rows[position].is_open and table.rows[position].check), start)


@pages.get(f"{_TABLE}/page-<int:page>.png")
def image(file: str, number: int, page: int) -> Response:
    opened = _open(file, number)
    article = picture.article_file(bench().folder, opened.draft) or abort(404)
    view = picture.view_of(opened.table, page, "whole" in request.args) or abort(404)
    drawn = bench().workers.read("Drawing the page", picture.picture, article, view, waits=True)
    return Response(drawn.required(), mimetype="image/png")


@pages.post(f"{_TABLE}/launch")
def launch(file: str, number: int) -> Response:
    """Opens the article in the user's own PDF viewer."""
    article = picture.article_file(bench().folder, _open(file, number).draft)
    click.launch(str(article if article and article.suffix.lower() == ".pdf" else abort(404)))
    return back()


@pages.post(f"{_TABLE}/row")
def correct_row(file: str, number: int) -> Response:
    opened = _open(file, number)
    position, row = opened.row()
    reviewing.correct_with_twins(opened.table.rows, row, request.form)
    moves_on = "move_on" in request.form and not row.check
    then = opened.address(position + 1) if moves_on else _staying_on(opened, position)
    return opened.save(f"Corrected {row.variable} in {opened}", then)


def _staying_on(opened: _Opened, position: int) -> str:
    """The page's own address is kept if it names a row, as the user may have moved on since."""
    return "" if "row=" in (request.referrer or "") else opened.address(position)


@pages.post(f"{_TABLE}/all")
def correct_all(file: str, number: int) -> Response:
    opened, (field, old, new) = _open(file, number), (request.form[name] for name in ("field", "old", "new"))
    if field not in Cells.model_fields:
        abort(400)
    reviewing.correct_all(opened.draft.rows if field in _OF_ARTICLE else opened.table.rows, field, old, new)
    return opened.save(f"Changed “{old}” to “{new}” in {opened}" if old else f"Filled in “{new}” in {opened}")


@pages.post(f"{_TABLE}/settle")
def settle(file: str, number: int) -> Response:
    opened = _open(file, number)
    position, row = opened.row()
    reviewing.settle(row)
    return opened.save(f"Checked {row.variable} in {opened}", opened.address(_first_to_see(opened.table, position)))


@pages.post(f"{_TABLE}/leave-out")
def leave_out(file: str, number: int) -> Response:
    """So many rows from this one on."""
    opened, is_left_out = _open(file, number), "use" not in request.form
    position, first = opened.row()
    rows = [row for row in opened.table.rows[position:][: request.form.get("count", 1, type=int)] if not row.sheet]
    for row in rows:
        row.is_left_out = is_left_out
    which = first.variable if len(rows) == 1 else plural(len(rows), "row")
    return opened.save(f"{'Left out' if is_left_out else 'Kept'} {which} in {opened}", _staying_on(opened, position))


@pages.post(f"{_TABLE}/skip")
def skip(file: str, number: int) -> Response:
    opened = _open(file, number)
    opened.table.is_skipped = "again" not in request.form
    if not opened.table.is_skipped:
        return opened.save(f"Reopened {opened}")
    return opened.save(f"Skipped {opened}", _next_table(opened.drafts, opened.table) or url_for(".page"))


@pages.post(f"{_TABLE}/add")
def add(file: str, number: int) -> Response:
    opened = _open(file, number)
    label = f"Added {plural(len(opened.table.ready), 'row')} from {opened}"
    contents = sheet.adding(model(), opened.drafts, opened.draft, opened.table)
    then = opened.address() if opened.table.waiting else _next_table(opened.drafts, opened.table)
    return change(label, contents, then or url_for(".page"))


@pages.post(f"{_TABLE}/take-back")
def take_back(file: str, number: int) -> Response:
    opened = _open(file, number)
    return change(f"Took back {opened}", sheet.taking_back(bench().folder, opened.drafts, opened.draft, opened.table))
