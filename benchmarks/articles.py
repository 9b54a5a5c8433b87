"""Drafting findings from a made-up PDF with a table on every page, beside the time that PDFium takes for its text."""

import io
import sys
import time
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from timing import command

import synthbn

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from made_up_articles import TABLE, article_pdf


def text_of(path):
    with pypdfium2.PdfDocument(path) as document:
        return [page.get_textpage().get_text_range() for page in document]


def cpu_seconds(job, path):
    return min(timeit.repeat(lambda: job(path), timer=time.process_time, repeat=3, number=1))


def measure(scale):
    pages, file = max(round(15 * scale), 1), io.BytesIO()
    table = TABLE + "".join(f"\nMarker {k}|2.00 (1.25-3.20)|0.004|2.00 (1.25-3.20)|0.004" for k in range(25))
    with pypdfium2.PdfDocument.new() as document, TemporaryDirectory() as folder:
        for number in range(pages):
            page = article_pdf(table, f"Table {number + 1}. Made-up predictors of death", beside_prose=True)
            document.import_pages(pypdfium2.PdfDocument(page), [1])
        document.save(file)
        path = Path(folder, "made_up.pdf")
        path.write_bytes(file.getvalue())
        rows = len(synthbn.extract(path).rows)
        ours, peer = cpu_seconds(synthbn.extract, path), cpu_seconds(text_of, path)
        whole = command("extract", path, "-o", Path(folder, "draft.csv"), repeats=3)
    print(f"{pages} pages, {rows} rows: {ours:.2f} s of CPU, {ours / peer:.0f} times PDFium's plain text")
    print(f"the whole command: {whole:.2f} s")
