"""A row for each study, with a list of the variables that it tested and a list of the significant ones."""

import re

from synthbn.files.cells import is_excel_error, is_missing, shown
from synthbn.files.headers import LISTS, key
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.reshaping import Entry, column_called, lengthened
from synthbn.files.sheet.layouts.wide_cells import kind_of
from synthbn.files.table.reader import Table
from synthbn.model.problems import Log, nearest
from synthbn.model.text import fold

_NONE = re.compile(r"(none|nil|no|0|ns|-|none significant)\.?")
_BLANK = ("not significant", "not reported")
_NAME = re.compile(r"(?:\([^()]*\)|[^,])+")


def from_lists(table: Table, ask: Asker) -> Table | None:
    log = ask.log
    tested, hits, misses = (column_called(table, LISTS[name]) for name in ("tested", "significant", "not significant"))
    if not hits:
        return None
    is_alone = key(hits) == "significant" and not tested and not misses
    if is_alone and not any(kind_of(text, "") == "text" for text in table.cells(hits)):
        return None  # These are verdicts, not names.
    tested = tested or column_called(table, ["variables", "factors", "risk factors", "predictors"])
    if not tested and not misses:
        message = (
            f'"{hits}" lists what was significant, but no column lists what was tested, so there is no denominator.'
        )
        fix = 'add a column "variables tested", with every variable in each study\'s model.'
        log.error("no-column", message, table.place(column=hits), fix)
        log.stop_on_errors()
    used = [table.claim(column, log) or column for column in (tested, hits, misses) if column]
    message = f'Layout: lists. A variable is significant if it is in "{hits}", and not if only in "{tested or misses}".'
    log.note("layout", message, table.place())
    entries = [entry for i in range(len(table)) for entry in _study(table, i, tested, hits, misses, ask)]
    return lengthened(table, used, entries, log)


def _names(table: Table, i: int, column: str | None, whole: dict[str, str], log: Log) -> dict[str, str]:
    """Commas separate names only in a cell with no semicolon or line break, and never split a name in `whole`."""
    text = table.cells(column)[i].strip() if column else ""
    if column and is_excel_error(text):
        log.error("bad-cell", f"{shown(text)} is a spreadsheet error.", table.place(i, column), "type the list.")
    parts = re.split(r"[;\n]", text) if re.search(r"[;\n]", text) or key(text) in whole else _NAME.findall(text)
    names = (" ".join(part.split()).removeprefix("and ").lstrip("• ").removesuffix(".") for part in parts)
    return {key(name): name for name in names if not is_missing(name) and not _NONE.fullmatch(fold(name))}


def _study(table: Table, i: int, tested: str | None, hits: str, misses: str | None, ask: Asker) -> list[Entry]:
    log = ask.log
    listed = _names(table, i, tested, {}, log)
    yes, no = _names(table, i, hits, listed, log), _names(table, i, misses, listed, log)
    place, typed = table.place(i, hits), table.cells(hits)[i].strip()
    if tested and fold(typed) == "all":
        yes = listed
    for column, names in ((hits, yes), (misses, no)) if tested else ():
        for name in (name for k, name in names.items() if k not in listed):
            guess = nearest(name, listed.values())
            fix = f'did you mean "{guess}"?' if guess else f'add it to "{tested}".'
            message = f"{shown(name)} is not among the variables tested."
            log.error("not-tested", message, table.place(i, column or ""), fix)
    for name in (name for k, name in yes.items() if k in no):
        message = f"{shown(name)} is listed as both significant and not."
        log.error("contradiction", message, place, "keep it in one list.")
    blank = ask.choice("blank", _BLANK)
    if listed.keys() - no.keys() and not typed and not blank:
        message = f'A blank under "{hits}" could mean that nothing was significant, or that the study does not say.'
        answers = (ask.answer({"blank": meaning}, "for every blank") for meaning in _BLANK)
        log.error("blank-list", message, place, 'type "none", or NR if not reported.', *answers)
    is_unreported = is_missing(typed) and not _NONE.fullmatch(fold(typed)) if typed else blank == "not reported"
    entries = []
    for k, name in (listed or yes | no).items():
        named_in = tested or (misses if k in no else hits) or ""
        verdict = "yes" if k in yes else "" if is_unreported and k not in no else "no"
        entries.append((i, {"variable": (name, table.place(i, named_in)), "significant": (verdict, place)}))
    return entries
