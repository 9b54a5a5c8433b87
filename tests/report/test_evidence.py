import re
from dataclasses import replace
from html import unescape
from math import exp, log

import pytest
from support import BARRETTS, write

from synthbn.api.loading import load
from synthbn.api.pooling import pool
from synthbn.evidence.appraisal import read_appraisal
from synthbn.files.network_file import network_text, read_network
from synthbn.model.appraisal import DOMAINS
from synthbn.model.finding import Finding
from synthbn.model.problems import InputError, Log, Place
from synthbn.report.forest import Forest
from synthbn.report.page import make_report
from synthbn.report.subject import Subject

HEAD = "study,n,events,variable,comparison,measure,estimate,se,source,Overall risk of bias\n"
ROWS = """Study A,100,30,smoking,Yes vs No,OR,2,0.2,https://example.invalid/a,Low
Study A,100,30,diet,Poor vs Good,OR,1.1,0.2,,
Study B,300,90,smoking,No vs Yes,OR,0.5,0.2,<script>b</script>,low risk
Study C,600,180,smoking,Yes vs No,OR,1.1,0.2,,HIGH
Study C,600,180,diet,Poor vs Good,OR,3,0.2,,
"""
MODEL = """evidence = "s.csv"
[variables.smoking]
states = ["No", "Yes"]
[variables.diet]
states = ["Good", "Poor"]
[outcome]
name = "event"
"""
RANKED, EFFECTS = 'method = "ranked"\n', 'method = "effects"\nrisk = 0.3\n'
PRISMA = """[prisma]
identified = { "Database A" = 90, "Register <B>" = 10 }
duplicates = 20
screened = 80
records_excluded = 60
sought = 20
not_retrieved = 2
assessed = 18
reports_excluded = { "Wrong outcome" = 10, "No adjusted analysis" = 5 }
other_identified = { "Citation searching" = 4 }
other_sought = 3
other_assessed = 3
other_excluded = 2
studies = 3
reports = 4
"""


@pytest.fixture
def build(tmp_path):
    def build(outcome=RANKED, rows=ROWS):
        write(tmp_path / "s.csv", HEAD + rows)
        return load(write(tmp_path / "m.toml", MODEL + outcome))

    return build


def report(network):
    return make_report(Subject((network,)), parts=["evidence"])


def words(page):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def appraise(*rows):
    findings = [Finding("Study A", "x", Place("s.csv", row=i), extra=row) for i, row in enumerate(rows, 2)]
    return read_appraisal(findings, Log())


def test_a_report_from_the_saved_network_has_the_weights_of_the_low_risk_studies(build, tmp_path):
    made = report(read_network(write(tmp_path / "network.json", network_text(build(RANKED + PRISMA)))))
    text = words(made.html)
    # By hand: smoking is 2/3 x 1000/1000, then 2/2 x 400/400. Diet is 1/2 x 700/1000, then 0/1.
    assert "smoking in model 0.667 rank 1; 2 / 3 significant 1.000 rank 1; 2 / 2 significant" in text
    assert "diet in model 0.350 rank 2; 1 / 2 significant 0.000" in text
    assert "Records identified (n = 100) Database A (n = 90) Register <B> (n = 10)" in text
    assert set(made.figures) == {"forest", "prisma"}
    assert made.tables["evidence_map"][1] == {"study": "Study B", "smoking": "significant", "diet": None}
    assert [row["certainty_grade"] for row in made.tables["summary_of_findings"]] == [None, None]
    assert re.search(r'<section id="(.*?)"', made.html)[1] == "ranking"


def test_the_low_risk_effects_are_those_of_a_sheet_without_the_other_studies(build):
    network = build(EFFECTS)
    alone = build(EFFECTS, ROWS[: ROWS.index("Study C")])
    assert network.evidence.low_risk.effects == alone.evidence.fit.effects != network.evidence.fit.effects
    assert "would be the same" in alone.evidence.low_risk.not_run
    page = report(network).html
    assert "Low risk alone, OR" in page
    assert re.search(r'<section id="(.*?)"', page)[1] == "effects"
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))


@pytest.mark.parametrize("outcome", [RANKED, EFFECTS])
def test_too_few_low_risk_studies_is_said_and_sources_stay_text(build, outcome):
    made = report(build(outcome, ROWS.replace("low risk", "moderate")))
    assert "The analysis was not rerun. Fewer than two" in words(made.html)
    assert "<script>b</script>" in words(made.html)
    assert not re.search(r'<script|(href|src)="http', made.html)
    assert [row["source"] for row in made.tables["votes"] if row["study"] == "Study A"] == [
        "https://example.invalid/a"
    ] * 2


@pytest.mark.parametrize(
    "headers",
    [
        [domain.lower() for domain in DOMAINS],
        ["d1", "d2", "d3", "d4", "d5", "d6"],
        [
            "quips_1",
            "rob: attrition",
            "3. pf measurement",
            "bias due to outcome measurement",
            "confounding",
            "quips d6",
        ],
    ],
)
def test_domains_are_read_in_their_usual_spellings(headers):
    cells = ["L", "Low risk of bias", "Mod", "high", "?", "medium"]
    expected = ["low", "low", "moderate", "high", "unclear", "moderate"]
    appraisal = appraise(dict(zip(headers, cells, strict=True)), dict.fromkeys(headers, ""))
    assert appraisal.judged == {"Study A": dict(zip(DOMAINS, expected, strict=True))}
    assert not appraisal.low_risk
    assert appraise(dict.fromkeys(headers, "low")).low_risk == {"Study A"}


@pytest.mark.parametrize(
    "row",
    [
        {"attrition": "12%"},
        {"overall": "high"},
        {"quality": "high"},
        {f"d{i}": "low" for i in range(1, 8)},
        {"quips": ""},
    ],
)
def test_other_columns_are_not_taken_for_judgements(row):
    assert appraise(row) is None


def test_each_unreadable_or_conflicting_judgement_names_its_row():
    with pytest.raises(InputError) as caught:
        appraise({"risk of bias": "low"}, {"risk of bias": "lwo"}, {"risk of bias": "high"})
    assert 'row 3: "lwo" in the column "risk of bias"' in str(caught.value)
    assert 'row 4: "Study A" is "high" in the column "risk of bias", but low in row 2' in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("duplicates = 20", "duplicates = 21", "screened is 80, but identified 100 - duplicates 21 = 79"),
        ("records_excluded = 60", "records_excluded = 6", "sought is 20, but screened 80 - records_excluded 6 = 74"),
        ("not_retrieved = 2", "", "assessed is 18, but sought 20 = 20"),
        (
            "reports = 4",
            "",
            "studies is 3, but assessed 18 - reports_excluded 15 + other_assessed 3 - other_excluded 2",
        ),
        ('searching" = 4', 'searching" = 2', "other_sought is 3, but other_identified is only 2"),
        ("duplicates =", "duplicate =", 'did you mean "duplicates"'),
        ("other_excluded = 2", "other_excluded = -2", "prisma.other_excluded"),
    ],
)
def test_prisma_counts_must_add_up(build, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build(RANKED + PRISMA.replace(old, new))


def test_equally_precise_studies_pool_to_their_geometric_mean(build):
    first = report(build()).tables["pooled"][0]
    assert (first["comparison"], first["studies"]) == ("Yes vs No", 3)
    assert first["estimate"] == pytest.approx(exp((log(2) + log(2) + log(1.1)) / 3))


def test_the_forest_plots_agree_with_pool_and_nothing_is_judged_for_the_user():
    path = BARRETTS / "version1.toml"
    made = report(load(path))
    pooled = {(r["variable"], r["comparison"], r["measure"] or ""): r for r in pool(path).rows}
    assert len(made.tables["pooled"]) > 5
    for row in made.tables["pooled"]:
        same = pooled[row["variable"], row["comparison"], row["measure"]]
        for column in ("estimate", "lower", "upper", "i2"):
            assert row[column] == pytest.approx(same[column], abs=1e-7)
    assert not {"prisma", "risk-of-bias", "low-risk"} & set(re.findall(r'<section id="(.*?)"', made.html))


def test_a_long_list_is_cut_in_the_page_and_whole_in_its_table(build):
    network = build()
    many = tuple(Finding(f"Study {i}", "other", Place(row=i), n=i) for i in range(1, 501))
    made = report(replace(network, evidence=replace(network.evidence, findings=many)))
    assert "the largest studies, 100 of 500" in made.html
    assert len(made.tables["studies"]) == len(made.tables["evidence_map"]) == 500


def test_no_single_study_speaks_for_a_factor_whose_studies_share_no_contrast(build):
    rows = ROWS.replace("Poor vs Good,OR,3", "Poor vs Good,HR,3")
    diet = report(build(rows=rows)).tables["summary_of_findings"][1]
    assert (diet["ratio_95_ci"], diet["other_contrasts"]) == (None, 2)


def test_a_large_ratio_is_labelled_in_plain_digits():
    assert [Forest.label(tick) for tick in (0.25, 1.5, 10_000)] == ["0.25", "1.5", "10000"]
