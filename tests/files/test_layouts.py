"""Each layout is checked against the long sheet that it was written from, or against its cells read by eye."""

import csv

import pytest
from openpyxl import Workbook
from support import BARRETTS, write

import synthbn
from synthbn.files.sheet.reader import read_findings
from synthbn.methods.reading import read_review
from synthbn.model.problems import InputError, Log

STUDY = ["study", "year", "n", "cohort"]
MODEL = """evidence = "s.csv"
[columns]
{}
[variables.age]
states = ["<60", ">=60"]
[outcome]
name = "y"
method = "ranked"
"""


def save(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def book(path, merge=(), **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merge:
        sheet.merge_cells(cells)
    workbook.save(path)
    return path


def barretts(layout, folder):  # noqa: C901
    """The Barrett's sheet in a layout. Where a study has one cell for a variable, it holds a row that gave its vote."""
    header, *rows = csv.reader((BARRETTS / "studies.csv").read_text(encoding="utf-8").splitlines())
    at, studies, about = [header.index(name) for name in STUDY], {}, {}
    for f in read_findings(BARRETTS / "studies.csv", Log()):
        about.setdefault(f.study, [f.study, f.year or "", f.n or "", f.cohort])
        if f.adjusted and f.verdict is not None and (f.verdict or f.variable not in studies.get(f.study, {})):
            studies.setdefault(f.study, {})[f.variable] = f
    names = list(dict.fromkeys(name for found in studies.values() for name in found))
    text, xlsx = folder / f"{layout}.csv", folder / f"{layout}.xlsx"

    def wide(cells, blank=("",)):
        return [
            [
                *about[study],
                "Atlantis",
                "yes",
                *(c for name in names for c in (cells(found[name]) if name in found else blank)),
            ]
            for study, found in studies.items()
        ]

    def ratio(f):
        fits = f.estimate and f.lower and (f.lower > 1 or f.upper < 1) == f.verdict
        return f"{f.measure} {f.estimate} ({f.lower} to {f.upper})" if fits else "sig" if f.verdict else "NS"

    def parts(f):
        return [f.estimate or "", f"{f.lower}-{f.upper}" if f.lower else "", "<0.05" if f.verdict else "NS"]

    start, ends = [*STUDY, "Country", "Prospective"], ["HR", "95% CI", "p"]
    single = {
        "words": lambda f: ["yes" if f.verdict else "NS"],
        "signs": lambda f: ["NS" if not f.verdict else "-" if (f.estimate or 1) < 1 else "+"],
        "p": lambda f: ["0.01" if f.verdict else "NS"],
        "ratios": lambda f: [ratio(f)],
    }
    if layout in single:
        return save(text, [[*start, *names], *wide(single[layout])])
    if layout == "groups":
        return save(text, [[*start, *(f"{name} {end}" for name in names for end in ends)], *wide(parts, [""] * 3)])
    two = [
        [*start, *(c for name in names for c in (name, "", ""))],
        [""] * 6 + ends * len(names),
        *wide(parts, [""] * 3),
    ]
    if layout == "two_rows":
        return save(text, two)
    if layout == "two_rows_merged":
        return book(xlsx, [f"{c}1:{c}2" for c in "ABCDEF"] + ["G1:I1"], Data=two)
    lists = [[*about[s], "; ".join(v), "; ".join(k for k in v if v[k].verdict) or "none"] for s, v in studies.items()]
    listed = [*STUDY[1:], "Variables tested", "Significant variables"]
    if layout == "lists":
        return save(text, [["Study", *listed], *lists])
    if layout == "covidence":
        export = [["Covidence #", "Study ID", "Title", "Reviewer Name", *listed]]
        for i, (study, *rest) in enumerate(lists):
            export += [
                [i, study, "A title", "Reviewer A", *rest[:-1], "none"],
                [i, study, "A title", "Consensus", *rest],
            ]
        return save(text, export)
    if layout == "linked":
        ids = {study: i for i, study in enumerate(about)}
        own = [[ids[row[0]], *(c for j, c in enumerate(row) if j not in at)] for row in rows]
        return book(
            xlsx,
            Studies=[["ID", *STUDY], *([ids[study], *cells] for study, cells in about.items())],
            Findings=[["ID", *(name for name in header if name not in STUDY)], *own],
        )
    continued = [i > 0 and row[0] == rows[i - 1][0] for i, row in enumerate(rows)]
    down = [
        ["" if j in at and same else c for j, c in enumerate(row)] for row, same in zip(rows, continued, strict=True)
    ]
    if layout == "merged":
        return book(xlsx, [f"{c}2:{c}5" for c in "ABCE"], Data=[header, *down])
    return save(text, [["Table 1. Included studies"], [], header, *down, [], ["Notes: NR, not reported."]])


LAYOUTS = "words signs p ratios groups two_rows two_rows_merged lists covidence linked merged titled".split()  # noqa: SIM905


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_barretts_sheet_gives_the_same_ranking_in_each_layout(tmp_path, layout):
    got, want = (synthbn.rank(path) for path in (barretts(layout, tmp_path), BARRETTS / "studies.csv"))
    figures = [[(w.variable, w.tested, w.significant, w.patients, w.weight) for w in r.value] for r in (got, want)]
    assert figures[0] == figures[1]


def read(tmp_path, text, columns=None):
    """The findings, and all that was said."""
    log, path = Log(), text if not isinstance(text, str) else write(tmp_path / "s.csv", text)
    model = columns is not None and write(tmp_path / "m.toml", MODEL.format(columns))
    return read_review(model, log).findings if model else read_findings(path, log), "\n".join(map(str, log.problems))


def votes(findings):
    return [(f.study, f.variable, f.verdict) for f in findings]


def test_a_wide_sheet_names_its_layout_and_leaves_a_studys_features_alone(tmp_path):
    text = "Study,N,Country,Risk of bias,Blinded,Mean age,Age,Statin\nA,9,UK,+,yes,61,yes,NS\nB,8,US,-,no,63,no,\n"
    findings, said = read(tmp_path, text)
    assert votes(findings) == [("A", "Age", True), ("A", "Statin", False), ("B", "Age", False)]
    assert "Layout: wide" in said and findings[0].extra["country"] == "UK" and findings[1].place.column == "H"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("study,n,Tertiary,age\nA,9,yes,NS\nB,9,no,sig\n", 'column C: "Tertiary".*could describe the study'),
        ("study,n,Length,age\nA,9,4 (3-12),NS\nB,9,5 (4-14),sig\n", 'column C: "Length"'),
        ("study,n,age,sex\nA,9,NS,yes (p=0.01)\n", 'column D: "sex"'),
        ("study,n,age,sex\nA,9,0.3,0.8\n", 'column C: "age"'),
        ("study,n,age,sex\nA,9,+,-\n", 'cell D2: "-" could mean'),
        ("study,n,age\nA,9,NS\nB,9,sig\nC,9,yse\n", 'cell C4: "yse"'),
        ("study,n,age\nA,9,NS\nB,9,0.2\nC,9,1\n", 'cell C4: "1" could be'),
        ("study,n,age\nA,9,HR 2 (1-4)\nB,9,0.8\n", 'cell C3: "0.8" does not say'),
        ("study,n,age,sex\nA,9,NS,HR 5 (1-2)\n", "cell D2: The estimate 5 is outside"),
        ("study,n,age HR,age 95% CI\nA,9,2,4-1\n", "cell D2: The interval 4 to 1"),
        ("study,n,age,sex\nA,many,NS,NS\n", 'cell B2: "many"'),
        ("study,n,significant variables\nA,9,age\n", "no denominator"),
        ("study,n,significant\nA,9,age; sex\n", "no denominator"),
        ("study,n,tested,significant\nA,9,age; statin,statins\n", 'cell D2: "statins" is not among.*mean "statin"'),
        ("Covidence #,Study ID,Reviewer Name,n,age\n1,A,X,9,NS\n1,A,Y,9,sig\n", 'cell C2: "A" has no Consensus.*"age"'),
        ("Covidence #,Study ID,Reviewer Name,age\n,A,X,NS\n1,A,Consensus,sig\n", "cell A2: .* not a Covidence number"),
        ("Covidence #,Study ID,age\n1,A,NS\n1,A,sig\n", "cell A3: .* which row counts"),
        ("author,year,variable,p\nA,2010,x,.1\nA,2012,x,.1\nA,,y,.1\n", 'cell B4: "A" has several years'),
    ],
)
def test_what_is_ambiguous_or_wrong_is_asked_about_at_the_users_own_cell(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_the_model_file_maps_columns_and_settles_doubts(tmp_path):
    text = "Paper,N,Patients enrolled,Tertiary,age,sex\nA,1,90,yes,+,-\n"
    columns = 'study = "Paper"\nn = "Patients enrolled"\nvariables = ["age", "sex"]\nminus = "not significant"'
    findings, _ = read(tmp_path, text, columns)
    assert votes(findings) == [("A", "age", True), ("A", "sex", False)] and findings[0].n == 90


@pytest.mark.parametrize("columns", ['n = "Enroled"', 'nn = "Enrolled"', 'variables = ["agee"]'])
def test_a_slip_in_the_column_map_gets_a_suggestion(tmp_path, columns):
    with pytest.raises(InputError, match=r"m\.toml.*did you mean"):
        read(tmp_path, "study,Enrolled,age\nA,9,NS\n", columns)


def test_lists_keep_brackets_whole_and_an_unreported_list_is_no_vote(tmp_path):
    findings, _ = read(tmp_path, 'study,tested,significant\nA,"age, size (mm, log)",Age\nB,age,NR\n')
    assert votes(findings) == [("A", "age", True), ("A", "size (mm, log)", False), ("B", "age", None)]


def test_a_study_with_no_consensus_counts_once_and_namesakes_count_apart(tmp_path):
    rows = ["1,A,X,9,NS", "1,A,Y,9,NS", "2,B,X,9,sig", "3,B,X,9,sig", "3,B,Consensus,9,NS"]
    findings, said = read(tmp_path, "Covidence #,Study ID,Reviewer Name,n,age\n" + "\n".join(rows))
    assert votes(findings) == [("A", "age", False), ("B (#2)", "age", True), ("B (#3)", "age", False)]
    assert said.count("has no Consensus row") == 2


def test_a_letter_after_the_year_makes_another_study(tmp_path):
    findings, _ = read(tmp_path, "author,year,variable,p\nA,2010a,x,.1\n,,y,.1\nA,2010b,x,.1\n")
    assert [f.study for f in findings] == ["A 2010a", "A 2010a", "A 2010b"]


def test_linked_sheets_report_bad_keys_and_cells_on_their_own_sheet(tmp_path):
    studies = [["study", "n"], ["Study A", "many"], ["Study A", 5], ["Study B", 7]]
    findings = [["study", "variable", "p"], ["Study A", "age", 0.1], ["Study BB", "age", 0.1]]
    with pytest.raises(InputError) as raised:
        read(tmp_path, book(tmp_path / "s.xlsx", S=studies, F=findings))
    places = {f"{p.place.sheet}!{p.place.column}{p.place.row}" for p in raised.value.problems if p.level == "error"}
    assert places == {"S!A3", "S!B2", "F!A3"}


def test_a_sheet_of_excluded_studies_is_not_linked(tmp_path):
    data = [["study", "n", "variable", "p"], ["Study A", 9, "age", 0.1]]
    findings, _ = read(tmp_path, book(tmp_path / "s.xlsx", Data=data, Excluded=[["study", "year"], ["Study Z", 2001]]))
    assert votes(findings) == [("Study A", "age", False)]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (["A,100,x,,,.1,,", "A,100,y,,,.1,,", "A,1000,z,,,.1,,"], 'cell B4: "A" has n = 1,000 here and 100'),
        (["A,9,x,,2 (1.5-2.67),0.4,,"], "cell F2: The p value 0.4 does not fit"),
        (["A,9,x,,2 (1.5-2.67),0.04,,"], "cell F2: The p value 0.04 does not fit"),
        (["A,9,x,,2 (0.8-5),,yes,"], 'cell G2: The verdict is "significant", but the interval'),
        (["A,9,x,m vs f,4 (2-8),,,", "B,9,x,f vs m,.25 (.125-.5),,,", "C,9,x,f vs m,4 (2-8),,,"], "cell D4: 4 for"),
        (["A,9,x,yes vs no,4 (2-8),,,-"], 'cell H2: The direction "-" goes against'),
        # A factor's overall test, an end that rounds to 1, and a variable whose last state is its absence are sound.
        (["A,9,x,2 vs 1,1.2 (0.6-2.4),0.001,yes,", "A,9,x,3 vs 1,4 (2-8),0.001,yes,"], ""),
        (["A,9,x,,1.02 (1.00-1.04),0.03,yes,"], ""),
        (["A,9,x,yes vs no,.25 (.125-.5),,,+", "B,9,x,no vs yes,4 (2-8),,,+"], ""),
    ],
)
def test_a_slip_gets_one_warning_at_its_cell(tmp_path, rows, words):
    _, said = read(tmp_path, "study,n,variable,comparison,HR,p,significant,direction\n" + "\n".join(rows))
    assert words in said and len(said.splitlines()) == bool(words)


@pytest.mark.parametrize("header", ["study,n,age,,sex,\n,,HR,p,HR,p", ",,age,,sex,\nstudy,n,HR,p,HR,p"])
def test_a_header_of_two_rows_is_found_under_a_title(tmp_path, header):
    findings, _ = read(tmp_path, f"Table 2,,,,,\n\n{header}\nA,9,2,.01,1.1,.6\n")
    assert [(f.variable, f.n, f.measure, f.estimate) for f in findings] == [("age", 9, "HR", 2), ("sex", 9, "HR", 1.1)]
