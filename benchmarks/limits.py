"""How quickly, and in how much memory, each file past a limit is refused, and awkward ordinary ones are read.

Each is read in a new process, whose start is counted. The files are simulated, and need 1 GB of temporary space.
Needs Linux, for the peak memory.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from odfdo import Cell, Document, Row
from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from synthbn.files import limits

READ = """
import re, sys, time
from pathlib import Path
from synthbn.files.table.reader import read_table
from synthbn.model.problems import InputError, Log
try:
    said = f"read {len(read_table(Path(sys.argv[1]), Log())):,} rows"
except InputError as error:
    said = error.problems[0].message[:75]
print(int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) // 1000, time.process_time(), said)
"""
HEADER = '<row r="1"><c r="A1" t="inlineStr"><is><t>age</t></is></c></row><row r="2"><c r="A2"><v>5</v></c></row>'


def text(path, line, times):
    with path.open("wb") as file:
        for _ in range(times):
            file.write(line)


def too_large(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def packed(path, name, pieces, claimed=None):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(name, "w") as part:
            for piece in pieces:
                part.write(piece)
        archive.filelist[0].file_size = claimed or archive.filelist[0].file_size


def xlsx(path, rows):
    Workbook().save(empty := path.with_suffix(".empty"))
    with ZipFile(empty) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            xml = source.read(name).decode().replace("A1:A1", "A1:XFD1048576")
            xml = xml.replace("<sheetData/>", "<sheetData></sheetData>").replace(
                "<sheetData />", "<sheetData></sheetData>"
            )
            archive.writestr(name, xml.replace("</sheetData>", f"{HEADER}{rows}</sheetData>"))


def repeated(path):
    book, row = Document("spreadsheet"), Row(repeated=1_000_000)
    row.append_cell(Cell(1, repeated=1000))
    book.body.tables[0].append_row(row)
    book.save(path)


def empty_row(row, columns):
    cells = "".join(f'<c r="{get_column_letter(j + 1)}{row}" s="0"/>' for j in range(columns))
    return f'<row r="{row}">{cells}</row>'


def findings(path):
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(
        ["study", "year", "n", "variable", "comparison", "significant", "p", "measure", "estimate", "lower", "upper"]
    )
    for i in range(50_000):
        sheet.append([f"Study {i // 10}", 2000, 500, f"factor {i % 40}", "a vs b", "yes", 0.01, "HR", 2.0, 1.25, 3.2])
    book.save(path)


BLANKS = [b" " * 1_000_000] * 501
CASES = {
    "file size.csv": too_large,
    "rows.csv": lambda path: text(path, (b"1234," * 9 + b"123\n") * 100_000, 201),
    "columns.csv": lambda path: text(path, b"1," * 6000 + b"1\n", 10_000),
    "cells.csv": lambda path: text(path, (b"1," * 200 + b"1\n") * 1000, 1000),
    "rows.parquet": lambda path: pd.DataFrame({"a": False}, index=range(limits.ROWS + 1)).to_parquet(path),
    "unpacked.xlsx": lambda path: packed(path, "xl/sharedStrings.xml", BLANKS),
    "unpacked.ods": lambda path: packed(path, "content.xml", BLANKS),
    "lying header.xlsx": lambda path: packed(path, "xl/sharedStrings.xml", BLANKS, 1000),
    "repeated cells.ods": repeated,
    "stray cell.xlsx": lambda path: xlsx(path, '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    "million empty rows.xlsx": lambda path: xlsx(path, "".join(empty_row(i, 1) for i in range(3, 1_048_577))),
    "16,384 empty columns.xlsx": lambda path: xlsx(path, "".join(empty_row(i, 16_384) for i in range(3, 53))),
    "50,000 findings.xlsx": findings,
}


def measure(scale=1.0):
    """The limits are what they are, so `scale` changes nothing."""
    for name, make in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            make(path := Path(folder) / name)
            began = time.perf_counter()
            done = subprocess.run([sys.executable, "-c", READ, path], capture_output=True, text=True, check=True)
            seconds, (memory, cpu, said) = time.perf_counter() - began, done.stdout.strip().split(" ", 2)
            print(f"{name:26} {seconds:5.1f} s ({float(cpu):.1f} s of CPU) {memory:>5} MB  {said}", flush=True)
            if make is findings:
                began = time.perf_counter()
                pd.read_excel(path, engine="openpyxl")
                print(f"{'  pandas with openpyxl':26} {time.perf_counter() - began:5.1f} s")
