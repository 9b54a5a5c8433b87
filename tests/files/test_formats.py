"""Expected values are what was typed into each file."""

import io
import sys
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyreadstat
import pytest
from odfdo import Cell, Document, Paragraph, Row, Span, Style
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from support import DATA, shared

from synthbn.files import limits
from synthbn.files.cohort.follow_up import read_endings
from synthbn.files.cohort.reader import read_outcome, read_patients
from synthbn.files.table.grid import SetAside
from synthbn.files.table.reader import read_table, sheet_names, table_from_frame
from synthbn.files.table.writing import table_writer
from synthbn.model.problems import InputError, Log, Place
from synthbn.model.variable import Variable
from synthbn.report.workbook import tables_workbook


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_every_workbook_format_gives_the_same_cells(suffix):
    path = DATA / "formats" / f"cells.{suffix}"
    table = read_table(path, Log(), expect=["study", "share"])
    assert table.frame.to_numpy().tolist() == [
        ["Study Ä", "35%", "007", "2021-03-05", "0.3", "TRUE"],
        ["Study Ä", "12.5%", "012", "2020-12-31 08:30:00", "#DIV/0!", "FALSE"],
        ["None", "", "", "3-5", "", "#N/A"],
    ]
    assert not table.uncomputed
    assert table.place(2, "day") == Place(str(path), "Cells", 7, "D")
    assert sheet_names(path) == ["Read me", "Cells"]


def test_a_text_file_has_no_sheets():
    assert sheet_names(DATA / "rossi.csv") == []


def test_a_reshaped_table_keeps_the_addresses_of_its_cells():
    wide = read_table(DATA / "formats" / "cells.ods", Log(), sheet="Cells")
    origins = {"value": [wide.place(1, "share"), wide.place(1, "code")]}
    long = wide.reshaped({"study": ["A", "A"], "value": ["12.5%", "012"]}, [1, 1], origins)
    assert long.without([0]).place(0, "value") == wide.place(1, "code")
    assert long.place(1, "study") == wide.place(1, "study")


def workbook(path, change):
    book = Workbook()
    book.active.append(["id", "age"])
    book.active.append([1, 50])
    change(book.active)
    book.save(path)
    return path


def test_formatted_empty_cells_far_away_are_nothing(tmp_path):
    path = workbook(tmp_path / "t.xlsx", lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0%"))
    assert read_table(path, Log()).frame.to_numpy().tolist() == [["1", "50"]]


@pytest.mark.parametrize(
    ("row", "column", "words"), [(1_000_000, 702, r"Ctrl\+End"), (9, 6000, "row 9 and column HVT")]
)
def test_a_stray_value_far_away_is_refused(tmp_path, row, column, words):
    path = workbook(tmp_path / "t.xlsx", lambda sheet: sheet.cell(row, column, "x"))
    with pytest.raises(InputError, match=words):
        read_table(path, Log())


def test_repeated_rows_of_an_ods_file_are_counted_before_they_are_made(tmp_path):
    book = Document("spreadsheet")
    table = book.body.tables[0]
    table.clear()
    table.name = "s"
    row = Row()
    row.append_cell(Cell(1, repeated=1000))
    row.repeated = 1_000_000
    table.append_row(row)
    book.save(tmp_path / "t.ods")
    with pytest.raises(InputError, match="limit of 30,000,000 cells"):
        read_table(tmp_path / "t.ods", Log())


def test_an_ods_file_keeps_its_footnote_marks_formulas_and_hidden_rows(tmp_path):
    book = Document("spreadsheet")
    book.insert_style(Style("text", name="up", area="text", **{"style:text-position": "super 58%"}), automatic=True)
    table = book.body.tables[0]
    table.set_values([["id", "n"], [1, None], [2, None], [3, 7]])
    footnoted = Cell()
    footnoted.set_attribute("office:value-type", "string")
    footnoted.append(paragraph := Paragraph("120"))
    paragraph.append(Span("1", style="up"))
    table.set_cell("B2", footnoted)
    table.set_cell("B3", Cell(formula="of:=1+1"))
    hidden = table.get_row(3)
    hidden.set_attribute("table:visibility", "filter")
    table.set_row(3, hidden)
    book.save(tmp_path / "t.ods")
    read = read_table(tmp_path / "t.ods", Log())
    assert read.cells("n").tolist() == ["120¹", "=1+1", "7"]
    assert (read.uncomputed, read.set_aside.hidden_rows) == ({"n": [1]}, {4})


def test_a_strict_workbook_from_excel_is_read():
    table = read_table(shared("cases/public/strict_iso_paths.xlsx"), log := Log())
    assert table.frame.shape[1] == 18 and table.cells("Thickness")[0] == "1.5"
    assert all(problem.level != "error" for problem in log.problems)


def test_rows_of_formulas_with_no_value_are_not_lost_under_the_last_value(tmp_path):
    path = workbook(tmp_path / "t.xlsx", lambda sheet: [sheet.append(["=A2", "=B2"]) for _ in range(120)])
    table = read_table(path, Log())
    assert len(table) == 121 and table.uncomputed["age"] == list(range(1, 121))


def test_hidden_rows_and_struck_cells_are_read_and_listed(tmp_path):
    def change(sheet):
        for row in ([2, 51], [3, 52], [4, 53], [5, CellRichText(TextBlock(InlineFont(strike=True), "45"), " 54")]):
            sheet.append(row)
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[9].hidden = True
        for address in ("A4", "B4", "B5", "A8"):
            sheet[address].font = Font(strike=True)

    table = read_table(workbook(tmp_path / "t.xlsx", change), Log())
    assert table.rows.tolist() == [2, 3, 4, 5, 6]
    assert table.set_aside == SetAside({3}, {4}, {(4, "A"), (4, "B"), (5, "B"), (6, "B")})
    assert table.without([0]).set_aside == table.set_aside


def test_a_zip_header_that_understates_the_size_is_refused(tmp_path):
    with ZipFile(DATA / "formats" / "cells.xlsx") as real, ZipFile(tmp_path / "t.xlsx", "w", ZIP_DEFLATED) as made:
        for member in real.infolist():
            made.writestr(member.filename, real.read(member) + b" " * 1000)
            made.filelist[-1].file_size, made.filelist[-1].CRC = member.file_size, member.CRC
    with pytest.raises(InputError, match="damaged"):
        read_table(tmp_path / "t.xlsx", Log())


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_unpacked_size_is_limited(suffix, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="when unpacked"):
        read_table(DATA / "formats" / f"cells.{suffix}", Log())


def labelled(path, columns, labels, **more):
    write = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
    write(pd.DataFrame(columns), str(path), variable_value_labels=labels, **more)
    return read_table(path, Log())


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_labelled_cell_finds_its_state_by_label_or_by_code(tmp_path, suffix):
    labels = {"sex": {1: "Male", 2: "Female"}, "grade": {1: "well", 2: "poorly"}, "dead": {0: "Alive", 1: "Died"}}
    table = labelled(tmp_path / f"c.{suffix}", {"sex": [2, 1], "grade": [1, 2], "dead": [1, 0]}, labels)
    factors, log = [Variable("sex", ("Female", "Male")), Variable("grade", ("1", "2"))], Log()
    codes = read_patients(table, factors, log).codes
    assert (codes["sex"].tolist(), codes["grade"].tolist()) == ([0, 1], [0, 1])
    for positive in (None, "1", "died"):
        assert read_outcome(table, "dead", positive, log).tolist() == [1, 0]
        assert read_endings(table, "dead", positive, None, (), log)[0].tolist() == [1, 0]
    log.stop_on_errors()


@pytest.mark.parametrize(
    ("variable", "labels", "message"),
    [
        (Variable("x", ("<3", ">=3")), {1: "short", 2: "long"}, "in no state"),
        (Variable("x", ("1", "2", "3")), {1: "Grade 2", 2: "Grade 3"}, "in no state"),
        (Variable("x", ("No", "Yes"), {"No": ("1",), "Yes": ("2",)}), {1: "Yes", 2: "No"}, "another state"),
    ],
)
def test_a_code_is_never_read_against_its_label(tmp_path, variable, labels, message):
    read_patients(labelled(tmp_path / "c.sav", {"x": [1, 2]}, {"x": labels}), [variable], log := Log())
    with pytest.raises(InputError, match=message):
        log.stop_on_errors()


def test_values_declared_missing_are_unknown(tmp_path):
    spss = labelled(tmp_path / "c.sav", {"age": [50, 88]}, {"age": {88: "refused"}}, missing_ranges={"age": [88]})
    stata = labelled(tmp_path / "c.dta", {"age": [50, "a"]}, {}, missing_user_values={"age": ["a"]})
    assert spss.cells("age").tolist() == stata.cells("age").tolist() == ["50", ""]


def test_a_stata_float_keeps_its_typed_digits(tmp_path):
    pd.DataFrame({"x": [0.1]}, dtype="float32").to_stata(tmp_path / "c.dta", write_index=False)
    assert read_table(tmp_path / "c.dta", Log()).cells("x").tolist() == ["0.1"]


def test_parquet_keeps_long_ids_and_the_label_none(tmp_path):
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "x": pd.Categorical(["None", None])})
    frame.assign(visits=[[1, 2], None]).to_parquet(tmp_path / "c.parquet")
    cells = read_table(tmp_path / "c.parquet", Log()).frame
    assert cells[["id", "x"]].to_numpy().tolist() == [[str(2**60 + 1), "None"], ["", ""]]


@pytest.mark.parametrize(("start", "module"), [(b"$FL2", "pyreadstat"), (b"PAR1", "pyarrow.parquet")])
def test_a_damaged_file_or_a_missing_extra_is_named(tmp_path, monkeypatch, start, module):
    (path := tmp_path / "c").write_bytes(start + bytes(50))
    with pytest.raises(InputError, match="damaged"):
        read_table(path, Log())
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"\[formats\]"):
        read_table(path, Log())


def test_one_values_line_covers_every_stray_value_and_keeps_the_old_ones():
    table = table_from_frame(pd.read_csv(io.StringIO("x\nnevr\ncurent\nNEVR\npipe")), "c")
    read_patients(table, [Variable("x", ("Never", "Current"), {"Never": ("no",)})], log := Log())
    (edit,) = [answer for problem in log.problems for answer in problem.answers]
    assert edit.keys == {"values": {"Never": ["no", "nevr"], "Current": ["curent"], "STATE": ["pipe"]}}


def test_a_superscript_footnote_is_not_one_more_digit(tmp_path):
    def footnoted(text, mark):
        return CellRichText(text, TextBlock(InlineFont(vertAlign="superscript"), mark), TextBlock(InlineFont(b=1), "*"))

    cells = [footnoted("120", "1"), footnoted("3×10", "-5"), footnoted("1", "st")]
    path = workbook(tmp_path / "t.xlsx", lambda sheet: [sheet.append([2, cell]) for cell in cells])
    assert read_table(path, Log()).cells("age").tolist() == ["50", "120¹*", "3×10⁻⁵*", "1st*"]


def test_dates_of_the_1904_system_and_quoted_percent_signs_are_read_as_shown(tmp_path):
    def change(sheet):
        sheet.parent.epoch = CALENDAR_MAC_1904
        sheet.append([date(2020, 3, 1), 0.5])
        sheet["B3"].number_format = '0.0"%"'

    table = read_table(workbook(tmp_path / "t.xlsx", change), Log())
    assert table.frame.to_numpy().tolist()[1] == ["2020-03-01", "0.5%"]


def test_text_that_looks_like_an_escape_or_is_no_xml_survives_in_a_workbook(tmp_path):
    rows, path = [{"id": "a_x0041_b", "note": "a\0\ud800b"}], tmp_path / "t.xlsx"
    table_writer(pd.DataFrame(rows, dtype=object), path)(path)
    assert read_table(path, Log()).frame.to_numpy().tolist() == [["a_x0041_b", "a\0?b"]]
    path.write_bytes(tables_workbook({"t": rows}))
    assert read_table(path, Log(), sheet="t").frame.to_numpy().tolist() == [["a_x0041_b", "a\0?b"]]


def test_a_footnote_before_a_unit_is_not_one_more_digit():
    table = table_from_frame(pd.DataFrame({"size": ["5¹ mm", "25 mm"]}), "t")
    assert read_patients(table, [Variable("size", ("<20 mm", ">=20 mm"))], Log()).codes["size"].tolist() == [0, 1]
