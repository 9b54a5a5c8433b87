"""RevMan 5's export of data and analyses, in which rows of totals name the comparison, outcome and subgroup."""

from synthbn.files.cells import is_measure
from synthbn.files.sheet.layouts.asking import Asker
from synthbn.files.sheet.layouts.one_factor import only_name
from synthbn.files.table.reader import Table
from synthbn.model.problems import Place, quoted

NUMBERS = ("Comparison Number", "Outcome Number", "Subgroup Number")
_STUDY = {"study": "Name", "year": "Year of study"}
_COUNTS = {
    "exposed_events": "Events 1",
    "exposed_n": "Total 1",
    "reference_events": "Events 2",
    "reference_n": "Total 2",
}
_RATIO = {"estimate": "Effect Estimate", "lower": "CI Start", "upper": "CI End"}


def is_revman(table: Table) -> bool:
    return all(map(table.find, (*NUMBERS, "Name", "Data Type")))


def from_revman(table: Table, ask: Asker) -> Table:
    def cell(i: int, header: str) -> str:
        return str(table.cells(column)[i]).strip() if (column := table.find(header)) else ""

    # The first row with each set of numbers is their heading.
    headings: dict[tuple[str, ...], int] = {}
    numbers = [tuple(cell(i, header) for header in NUMBERS) for i in range(len(table))]
    studies = [i for i, own in enumerate(numbers) if headings.setdefault(own, i) != i]
    is_one_factor = len({comparison for comparison, _, _ in numbers}) == 1
    rows: dict[int, dict[str, str]] = {}
    differences: dict[str, None] = {}
    for i in studies:
        comparison, outcome, subgroup = numbers[i]
        top, of_outcome = headings.get((comparison, "0", "0")), headings.get((comparison, outcome, "0"))
        if top is None or of_outcome is None or not cell(of_outcome, "Data Type"):
            message = "The rows that name this study's comparison and outcome are missing."
            ask.log.error("no-heading", message, table.place(i), "export again, and delete no row.")
            continue
        measure = cell(of_outcome, "Effect Measure").upper().removeprefix("PETO").strip("_ ")
        has_counts = cell(of_outcome, "Data Type").upper() == "DIC"
        if not has_counts and not is_measure(measure):
            differences[cell(of_outcome, "Name")] = None
            continue
        sides = cell(of_outcome, "Group Label 1") or "exposed", cell(of_outcome, "Group Label 2") or "reference"
        sizes = [int(size) for size in (cell(i, "Total 1"), cell(i, "Total 2")) if size.isdigit()]
        rows[i] = {field: cell(i, header) for field, header in (_STUDY | (_COUNTS if has_counts else _RATIO)).items()}
        rows[i] |= {
            "year": rows[i]["year"].lstrip("0"),
            "n": str(sum(sizes) or ""),
            "variable": only_name(ask, cell(top, "Name")) if is_one_factor else cell(top, "Name"),
            "comparison": " vs ".join(sides),
            "outcome": cell(of_outcome, "Name"),
            "subgroup": "" if subgroup == "0" else cell(headings[numbers[i]], "Name"),
            "measure": measure if is_measure(measure) else "",
        }
    ask.log.note("layout", "Layout: a RevMan 5 export. Its rows of totals are not findings.", table.place())
    if differences:
        message = f"Left out: {quoted(differences)}, whose results are differences and not ratios."
        ask.log.warn("not-ratios", message, table.place())
    fields = dict.fromkeys(["study", "variable", "significant", *(field for row in rows.values() for field in row)])
    typed_in = {field: table.find(header) for field, header in (_STUDY | _COUNTS | _RATIO).items() if field in fields}
    origins: dict[str, list[Place | None]] = {
        field: [table.place(i, column) for i in rows] for field, column in typed_in.items() if column
    }
    cells = {field: [row.get(field, "") for row in rows.values()] for field in fields}
    return table.reshaped(cells, list(rows), origins)
