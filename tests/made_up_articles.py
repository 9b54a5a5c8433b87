"""Made-up articles, as PDFs with real text and as JATS. No study or number in them is real."""

import io
from xml.sax.saxutils import escape

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

CAPTION = "Table 2. Made-up predictors of death in Cox regression (n = 400)"
TABLE = """\
|Univariable||Multivariable|
Variable|HR (95% CI)|P|HR (95% CI)|P
Age (per 10 years)|1.50 (1.20-1.88)|<0.001|1.40 (1.10-1.78)|0.006
Sex||||
  Female|Ref||Ref|
  Male|1.20 (0.80-1.80)|0.38|1.10 (0.70-1.73)|0.68
Diabetes (yes vs no)|2.00 (1.25-3.20)|0.004|NS|"""
"""Cells are parted by bars, and a level is indented by spaces."""
PROSE = "This line of made-up prose is only here to fill the page."
WIDTH, HEIGHT, LINE = 595, 842, 13


def article_pdf(table=TABLE, caption=CAPTION, *, author="Madeup", year=2020, **layout):
    """The bytes of a PDF with a title page, and the table on page 2. `layout` is for `draw_table`."""
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), PdfPages(file, metadata={"CreationDate": None}) as pdf:
        title, page = (Figure(figsize=(WIDTH / 72, HEIGHT / 72)) for _ in range(2))
        lines = ["A made-up article", f"Citation: {author} A ({year}) Made-up Journal.", *[PROSE] * 3]
        for number, line in enumerate(lines):
            title.text(0.1, 0.9 - 0.03 * number, line, size=10)
        draw_table(page, table, caption, **layout)
        pdf.savefig(title)
        pdf.savefig(page)
    return file.getvalue()


def draw_table(page, table, caption, *, ruled=True, sideways=False, caption_below=False, beside_prose=False):
    def spot(x, y):
        return (y / WIDTH, x / HEIGHT) if sideways else (x / WIDTH, 1 - y / HEIGHT)

    def write(x, y, text, size=6):
        page.text(*spot(x, y), text, size=size, rotation=90 * sideways, rotation_mode="anchor", parse_math=False)

    rows = [line.split("|") for line in table.splitlines()]
    lefts = [30]
    for cells in zip(*rows, strict=True):
        lefts.append(lefts[-1] + 3.3 * max(map(len, cells)) + 9)
    top, bottom = 100, 100 + LINE * len(rows)
    write(30, bottom + LINE if caption_below else top - 1.5 * LINE, caption)
    for number, row in enumerate(rows):
        for left, cell in zip(lefts, row, strict=False):
            write(left + 3 * (len(cell) - len(cell.lstrip())), top + LINE * number, cell.strip())
    for y in (top - 9, bottom - 8) * ruled:
        page.add_artist(Line2D(*zip(spot(30, y), spot(lefts[-1], y), strict=True), linewidth=0.5, color="black"))
    for number in range(14 * beside_prose):
        write(lefts[-1] + 15, top - 2 * LINE + 10 * number, PROSE, size=7)


def article_xml(table=TABLE, caption=CAPTION, *, author="Madeup", year=2020):
    label, _, title = caption.partition(". ")
    rows = (line.split("|") for line in table.splitlines())
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return (
        f"<article><front><article-meta><article-id pub-id-type='doi'>10.0000/made-up.{author}</article-id>"
        f"<contrib><name><surname>{author}</surname></name></contrib><pub-date><year>{year}</year></pub-date>"
        f"</article-meta></front><body><table-wrap><label>{label}</label><caption><p>{escape(title)}</p></caption>"
        f"<table>{body}</table></table-wrap></body></article>"
    ).encode()
