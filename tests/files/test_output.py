import csv
import errno
import gc
import io
import random
import zipfile

import pandas as pd
import pytest
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook
from support import write

from synthbn.files.claim import Claim
from synthbn.files.output import safe_cell, write_files
from synthbn.files.table.reader import read_table
from synthbn.files.table.writing import table_writer
from synthbn.model.problems import InputError, Log

ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # SHA-256 of "abc", FIPS 180-2


def save(frame, path, like=None):
    write_files({path: table_writer(frame, path, like=like)}, inputs=[])
    return path


def test_files_are_written_with_folders_and_ordinary_permissions(tmp_path):
    write_files({tmp_path / "a/b/x.txt": "é\n", tmp_path / "y": b"1"}, inputs=[])
    assert (tmp_path / "a/b/x.txt").read_bytes() == "é\n".encode()
    assert (tmp_path / "y").stat().st_mode == write(tmp_path / "plain", "").stat().st_mode


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_never_replaced(tmp_path, link):
    source = write(tmp_path / "in.csv", "mine")
    getattr(tmp_path / "out.csv", link)(source)
    for target in (source, tmp_path / "out.csv", tmp_path / "new/../in.csv"):
        with pytest.raises(InputError, match="replace the input"):
            write_files({target: "x"}, inputs=[source])
    assert source.read_text() == "mine"


@pytest.mark.parametrize(
    ("error", "raised"), [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_leaves_everything_as_it_was(tmp_path, error, raised):
    def fail(path):
        path.write_text("half")
        raise error

    old = write(tmp_path / "old.txt", "old")
    with pytest.raises(raised):
        write_files({old: "new", tmp_path / "a/b/x.csv": fail}, inputs=[])
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


def test_only_what_would_run_is_marked_as_text():
    plain = ["-3", "+", "-", "++", "<3", "-ve", "-0,5", "-1e-5", "-0.5 (-1 to 0)", "a=b", ""]
    plain += ["-1.5", "-1e-3", "+1E+3", "-.5", "-5%", "-3 mm", "-5 to -1", "-1,000.5"]
    assert [safe_cell(text) for text in plain] == plain
    formulas = ['=HYPERLINK("x")', "+A1", "-2+SUM(A1:A2)", "@SUM(1)", " =1"]
    formulas += ["-1+1", "+1-1", "-1 + 1", "-2*3", "-1/2", "-2^2", "-1e3+1", "-5%*2", "-1<2", "-1+A1", "-(1)", "-1+"]
    assert [safe_cell(text) for text in formulas] == [f"'{text}" for text in formulas]


def test_text_stays_text_and_floats_stay_whole(tmp_path):
    frame = pd.DataFrame({"=h": ["=1+1", "-3", "Größe", "#REF!"], "risk": [0.1 + 0.2, 1, None, 0.5]})
    expected = "\ufeff'=h,risk\n'=1+1,0.30000000000000004\n-3,1.0\nGröße,\n#REF!,0.5\n"
    assert save(frame, tmp_path / "o.csv").read_text(encoding="utf-8") == expected
    sheet = load_workbook(save(frame, tmp_path / "o.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=h", *frame["=h"]]]
    assert [cell.value for cell in sheet["B"]] == ["risk", 0.1 + 0.2, 1, None, 0.5]


@pytest.mark.parametrize("seed", range(5))
def test_any_text_and_number_come_back_from_csv_and_workbook(tmp_path, seed):
    rng = random.Random(seed)
    pieces = ["a", ",", ";", '"', "\r", "\n", "\t", " ", "é", "<r>", "</r>", "&", "_x0041_", "{=1}", "http://x"]
    texts = ["<r>&</r>", "{=1}", *("".join(rng.choices(pieces, k=4)) + "z" for _ in range(30))]
    numbers = [rng.random() * 10 ** rng.randint(-20, 5) for _ in texts]
    frame, expected = pd.DataFrame({"text": texts, "risk": numbers}), list(zip(texts, numbers, strict=True))
    with save(frame, tmp_path / "o.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["text"], float(row["risk"])) for row in csv.DictReader(file)] == expected
    first = save(frame, tmp_path / "o.xlsx").read_bytes()
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(first)).get_sheet_by_index(0, load_merged_cells=False)
    assert list(map(tuple, sheet.to_python()[1:])) == expected
    assert save(frame, tmp_path / "o.xlsx").read_bytes() == first
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # XlsxWriter leaves its archive open
def test_a_disk_that_fills_while_a_workbook_is_packed_is_a_message(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space")

    monkeypatch.setattr(zipfile.ZipFile, "write", fail)
    with pytest.raises(InputError, match="No space"):
        save(pd.DataFrame({"risk": [0.5]}), tmp_path / "o.xlsx")
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_cohort_is_written_back_in_its_own_dialect(tmp_path):
    table = read_table(write(tmp_path / "c.csv", ";size\n007;2,50\n"), Log(), expect=["size"])
    assert save(table.frame.assign(risk=0.25), tmp_path / "o.csv", table).read_text() == ";size;risk\n007;2,50;0,25\n"


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv, \.tsv, \.xlsx or \.parquet"):
        table_writer(pd.DataFrame(), tmp_path / "o.pdf")


def test_a_file_that_the_network_was_built_from_is_never_replaced(tmp_path):
    sheet = write(tmp_path / "studies.csv", "abc")
    with pytest.raises(InputError, match="built from"):
        write_files({sheet: "risks"}, inputs=[], fingerprints=[ABC], claim=Claim("predict", force=True))
    assert sheet.read_text() == "abc"


def test_obsolete_files_go_unless_they_are_inputs_or_results(tmp_path):
    sheet, model, new, old = (tmp_path / name for name in ("abc", "model", "new", "old"))
    claim = Claim("build", folder=tmp_path)
    write_files({path: path.name for path in (sheet, model, new, old)}, inputs=[], claim=claim)
    write_files({new: "1"}, inputs=[model], fingerprints=[ABC], claim=claim)
    assert set(tmp_path.iterdir()) == {sheet, model, new, tmp_path / ".synthbn-written"}
