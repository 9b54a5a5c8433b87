import csv
import random
from datetime import datetime

import pandas as pd
import pytest
from openpyxl import Workbook
from support import shared, write

from synthbn.files import limits
from synthbn.files.table.reader import read_table, table_from_frame
from synthbn.model.problems import InputError, Log

TEXT = "id,Größe,grade\n1,2.50,None\n2,,NA\n007,3–5,Müller\n"
CELLS = [["1", "2.50", "None"], ["2", "", "NA"], ["007", "3–5", "Müller"]]


def read(tmp_path, text, log=None, **options):
    path = tmp_path / "t.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, log or Log(), **options)


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_cells_stay_as_typed_however_the_file_was_saved(tmp_path, encoding, delimiter, newline):
    table = read(tmp_path, TEXT.replace(",", delimiter).replace("\n", newline).encode(encoding))
    assert list(table.frame) == ["id", "Größe", "grade"]
    assert table.frame.to_numpy().tolist() == CELLS


def test_an_accent_far_down_the_file_is_read(tmp_path):
    assert read(tmp_path, "a,b\n" + "1,xxxxxxxxxxxxxxxxxxxx\n" * 12000 + "2,Müller\n").cells("b")[-1] == "Müller"


def test_addresses_are_those_of_the_spreadsheet(tmp_path):
    log = Log()
    table = read(tmp_path, 'Our clinic, 2020\n\nid,Tumour_Size\n1,"a\nb"\n,\n2,c\n\n* in mm\n', log, expect=["id"])
    assert table.rows.tolist() == [4, 6]
    assert str(table.place(1, table.find("tumour size"))).endswith("t.csv, cell B6")
    assert any('"* in mm"' in problem.message for problem in log.problems)


def test_a_last_patient_with_only_an_id_is_kept(tmp_path):
    assert len(read(tmp_path, "id,age\nP 1,50\nP 2,\n")) == 2


def test_a_declared_separator_and_decimal_commas_are_understood(tmp_path):
    table = read(tmp_path, "sep=;\na;b\n1,5;2,25\n")
    assert (table.frame.to_numpy().tolist(), table.decimal) == ([["1,5", "2,25"]], ",")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (bytes(range(256)) * 4, "neither text nor a workbook"),
        (b"a,b\n" + b"1,x;y\n" * 200 + b"\0", "neither text nor a workbook"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "row 3: This row has 3 cells"),
        (b'a,b\n1,"x\n2,y\n', "row 2.*quotation"),
        (b'a,b\n1,"x\n2,y\n3,"z\n', "row 2.*quotation"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content, expect=["a"])


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    write(tmp_path / "studies.csv", "a")
    with pytest.raises(InputError, match=r"did you mean.*studies"):
        read_table(tmp_path / "studys.csv", Log())
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path, Log())


def test_a_short_row_is_padded_with_a_warning(tmp_path):
    log = Log()
    assert read(tmp_path, "a,b,c\n1,2\n3,4,5\n", log).cells("c").tolist() == ["", "5"]
    assert [(problem.level, problem.place.row) for problem in log.problems] == [("warning", 2)]


def test_a_repeated_header_is_an_error_only_when_it_is_used(tmp_path):
    log = Log()
    table = read(tmp_path, "id,age,age\n1,50,60\n", log)
    assert table.claim("id", log) == "id" and not log.problems
    table.claim("Age", log)
    assert log.problems[0].place.column == "C"


@pytest.mark.parametrize("limit", ["FILE_BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit is 2"):
        read(tmp_path, TEXT)


def test_a_workbook_gives_what_its_cells_show(tmp_path, monkeypatch):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in (["Title"], ["study", "x", "y"], ["A", 1.0, datetime(2024, 3, 5)], [None, "#REF!", "=1+1"]):
        sheet.append(row)
    sheet.append(["B", 0.1 + 0.2, 0.45])
    sheet["C5"].number_format = "0%"
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A3:A4")
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path, log := Log(), expect=["study"])
    assert table.frame.to_numpy().tolist() == [["A", "1", "2024-03-05"], ["A", "#REF!", "=1+1"], ["B", "0.3", "45%"]]
    table.claim("y", log)
    with pytest.raises(InputError, match=r"sheet data, cell C4.*no value"):
        log.stop_on_errors()
    with pytest.raises(InputError, match='did you mean "data"'):
        read_table(path, Log(), sheet="date")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacked"):
        read_table(path, Log())


def test_a_frame_keeps_every_row_and_label():
    frame = pd.DataFrame({"a": [1.0, None, 2.5], "b": ["None", None, "x"], "c": pd.array([0.1, None, 1], "float32")})
    expected = [["1", "None", "0.1"], ["", "", ""], ["2.5", "x", "1"]]
    assert table_from_frame(frame.set_axis([7, 7, 9]), "cohort").frame.to_numpy().tolist() == expected


def test_whatever_the_csv_module_writes_reads_back(tmp_path):
    rng = random.Random(3)
    words = ["", "None", "1,5", "a;b", 'say "x"', "two\nlines", "it's", " padded ", "#3", "2.50"]
    for _ in range(40):
        rows = [[str(i), *rng.choices(words, k=3)] for i in range(rng.randint(1, 8))]
        with (tmp_path / "t.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=rng.choice(",;\t")).writerows([["id", "a", "b", "c"], *rows])
        assert read_table(tmp_path / "t.csv", Log(), expect=["id", "a"]).frame.to_numpy().tolist() == rows


def test_a_short_western_file_keeps_its_accents(tmp_path):
    (tmp_path / "t.csv").write_bytes("id,name,sex\n1,Éloïse,Female\n2,Zoë,Female\n".encode("cp1252"))
    assert read_table(tmp_path / "t.csv", Log()).cells("name").tolist() == ["Éloïse", "Zoë"]


def test_long_quoted_notes_do_not_pass_for_the_separator():
    table = read_table(shared("cases/studies/long_notes.csv"), log := Log())
    assert list(table.frame) == ["study", "n", "variable", "p", "notes"]
    assert len(table) == 30 and not log.problems


@pytest.mark.parametrize("lines", [2, 7, 150, 2000])
def test_the_separator_is_the_same_wherever_the_sample_ends(tmp_path, lines):
    note = "\n".join(["adjusted for age; sex"] * lines)
    table = read(tmp_path, "study,n,notes\n" + f'Example,100,"{note}"\n' * 60)
    assert table.frame.to_numpy().tolist() == [["Example", "100", note]] * 60


def test_text_after_a_closing_quotation_mark_is_kept(tmp_path):
    (tmp_path / "typed.csv").write_text('a,b\n"1" ,x\n2,"High" vs "Low"\n')
    assert read_table(tmp_path / "typed.csv", Log()).cells("b").tolist() == ["x", 'High vs "Low"']


@pytest.mark.parametrize("end", ["", "\n", '\n3,"y\n4,z\n'])
def test_a_quotation_that_swallows_rows_or_never_ends_is_refused_by_its_row(tmp_path, end):
    with pytest.raises(InputError, match=r"row 3.*quotation"):
        read(tmp_path, 'a,b\n1,x\n2,"High' + end)
