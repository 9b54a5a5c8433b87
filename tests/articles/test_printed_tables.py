"""Layouts of printed tables. All are made up, and each expected value is what a reader sees in the table."""

import random
from dataclasses import replace

import pytest
from made_up_articles import article_xml

import synthbn
from synthbn.api.extracting import extract_pasted
from synthbn.files.articles import doubts
from synthbn.files.articles.citation import citation_in, size_in
from synthbn.files.articles.printed import PrintedTable, row_of
from synthbn.files.articles.reader import draft_table

RESULT = "2.00 (1.00-4.00)"


def rows_of(table):
    return extract_pasted(table.replace("|", "\t").replace("@", RESULT)).rows


@pytest.mark.parametrize(
    "table",
    [
        "Factor|OR (95% CI)|P\nStroke|2.00 (1.25–3.20)*|0.004",
        "Factor|Sig.|Odds ratio|95% CI\nStroke|0.004|2.00|1.25 to 3.20",
        "Factor|OR|95% CI||p\nStroke|2,00|1,25|3,20|0,004",
        "Factor|n (%)|OR (95% CI)|P value\nStroke|10 (5.0)|2·00|0·004\n||(1·25, 3·20)|",
        "Factor|OR (95% CI) p value\nStroke|2.00 (1.25-3.20)\n|0.004",
        "Factor|OR|95% CI|P\nStroke|2,00|1.25–3.20|0.004",
        "Factor|OR|Lower 95% CI|Upper 95% CI|P\nStroke|*2.00 (P=.004)|1.25|3.20|0.004",
        "Factor|OR|P value|Lower 95% CI|Upper 95% CI\nStroke|2.00|0.004|1.25|3.20",
        "Factor|OR|P\nStroke|2.00|0.004\n95% CI|1.25-3.20|",
        "Factor|RD|OR|P\nStroke|0.10|2.00|0.004\n|[(-0.01)-0.2]|[1.25-3.20]|",
        "Factor|Group B\nTemperature|37.5\nFever|4/40\nCough|8/40\nPain|3/40\nRash|5/40\nFall|2/40\n"
        "OR (95% CI), p|\nStroke|2.00 (1.25-3.20), 0.004",
        "Factor|95% CI|OR|P\nStroke|[1.25;3.20]|2.00|0.004",
        "Logistic regression\n|B|S.E.|df|Sig.|Exp(B)|Lower|Upper\nStroke|0.693|0.24|1|0.004|2.00|1.25|3.20\n"
        "Constant|-2.0|0.5|1|0.001|0.135||",
        "Factor|Median (IQR)|AUC (95% CI)|OR (95% CI), p\n"
        "Stroke|2.0 (1.0-4.0)|0.70 (0.61-0.80)|2.00 (1.25-3.20), p=0.004",
    ],
)
def test_the_numbers_are_found_however_they_are_laid_out(table):
    (row,) = rows_of(table)
    assert (row.variable, row.measure, row.check) == ("Stroke", "OR", "")
    assert (row.estimate, row.lower, row.upper, row.p) == (2, 1.25, 3.2, "0.004")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Stage|\nI|Ref\nII|@\nIII|@\nLactate|@", [("Stage", "II vs I"), ("Stage", "III vs I"), ("Lactate", "")]),
        ("Stage (ref: I)|\n  II|@\nStroke|@", [("Stage", "II vs I"), ("Stroke", "")]),
        ("Age (years)|\n  ≥65|@\n  <65|1", [("Age", "≥65 vs <65 years")]),
        ("Smoking|\n  Current|@\n  Former|@", [("Smoking", "Current"), ("Smoking", "Former")]),
        ("Age <65|Ref\nAge ≥65|@", [("Age", "≥65 vs <65")]),
        ("Age ≥65†|@\nSex (male)|@\nAge (years)|@", [("Age", "≥65"), ("Sex", "male"), ("Age", "")]),
        ("BMI (for 5 kg/m² increase)|@", [("BMI", "per 5 kg/m² increase")]),
        ("Laboratory data|\n  Lactate|@\n  CRP|@", [("Lactate", ""), ("CRP", "")]),
        ("Female|1\nMale|@\nStroke|@", [("Sex", "Male vs Female"), ("Stroke", "")]),
        ("Site|\nLung|@\nGut|@\nSkin|1.00\nSex|", [("Site", "Lung vs Skin"), ("Site", "Gut vs Skin")]),
        ("Male|@\nFemale|1\nStroke|@", [("Sex", "Male vs Female"), ("Stroke", "")]),
        ("T4|\nQ1: <6|Ref\nQ2: 6-7|@\nQ3: >7|@", [("T4", "Q2: 6-7 vs Q1: <6"), ("T4", "Q3: >7 vs Q1: <6")]),
        ("Factor V Leiden|@\nOpen v keyhole|@", [("Factor V Leiden", ""), ("Open v keyhole", "Open vs keyhole")]),
        ("Travel|\n  Yes|@\n  No|", [("Travel", "Yes vs No")]),
        ("Time to antibiotics|\n  <1 h|Ref\n  ≥1 h|@", [("Time to antibiotics", "≥1 h vs <1 h")]),
        ("Block, versus none|\n  Left|@", [("Block", "Left vs none")]),
        ("HIV|\nNo|1\nYes|@\nUnknown|@", [("HIV", "Yes vs No"), ("HIV", "Unknown vs No")]),
        ("Anaemia|\n  N|–\n  Severe|@", [("Anaemia", "Severe")]),
        ("On arrival|\n  Lactate|@", [("On arrival: Lactate", "")]),
        ("Comorbidities|\n  Stroke|@", [("Comorbidities: Stroke", "")]),
        ("Sex (0 = female, 1 = male)|@", [("Sex", "male vs female")]),
        ("HIV|\nNo|1\nYes|@\nNot available|@", [("HIV", "Yes vs No"), ("HIV", "Not available vs No")]),
        ("Falls|\nNone|1\n1 fall|@\n2 or more|@", [("Falls", "1 fall vs None"), ("Falls", "2 or more vs None")]),
        ("≥3 metastatic sites|@\nAge > = 70|@", [("≥3 metastatic sites", ""), ("Age", ">= 70")]),
        ("Home|\nWater|@\nIncome quartile|\nQ1|Ref\nQ2|@", [("Home", "Water"), ("Income quartile", "Q2 vs Q1")]),
        ("Birth|\n  Twin|@\n  Apgar score|@", [("Birth: Twin", ""), ("Birth: Apgar score", "")]),
        ("Age|2.00\n(per year)|(1.00-4.00)", [("Age", "per year")]),
        ("Smoking|@\nYes|\nNo|\nGrade|@", [("Smoking", ""), ("Grade", "")]),
        ("Age|\n  Young|1\n  Old compared with middle|@", [("Age", "Old vs middle")]),
        ("CYP2C19|\n  *1/*1|Ref\n  *1/*2|@", [("CYP2C19", "*1/*2 vs *1/*1")]),
        ("Wards|\n  Age|\n  <65|Ref\n  ≥65|@", [("Age", "≥65 vs <65")]),
        ("Sex (female)*|@\n* Male is the reference.", [("Sex", "female vs Male")]),
    ],
)
def test_a_comparison_has_a_reference_only_where_the_table_shows_one(body, expected):
    rows = rows_of(f"Variable|HR (95% CI)\n{body}")
    assert [(row.variable, row.comparison, row.check) for row in rows] == [(*each, "") for each in expected]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Cox regression\nVariable|HR (95% CI)\nStroke|@", [("unclear", "", "", "")]),
        (
            "Variable|OR (95% CI)|aOR (95% CI)*\nStroke|@|@\n* Adjusted for age and sex.",
            [("no", "", "", ""), ("yes", "age, sex", "", "")],
        ),
        (
            "Variable|Model 1|Model 2\n|HR (95% CI)|HR (95% CI)\nStroke|@|@\n"
            "Model 1: crude. Model 2: adjusted for age.",
            [("no", "", "", "Model 1"), ("yes", "age", "", "Model 2")],
        ),
        (
            "Variable|Overall survival|Relapse\n|HR (95% CI)|HR (95% CI)\nMultivariate analysis||\nStroke|@|@",
            [("yes", "", "Overall survival", ""), ("yes", "", "Relapse", "")],
        ),
        (
            "Variable|HR (95% CI)\nStroke|\n  Unadjusted|@\n  Adjusted|@",
            [("no", "", "", ""), ("yes", "", "", "")],
        ),
        (
            "Variable|Model|HR (95% CI)\nStroke ( n = 50)|A|(a) @\n|B|@\nModel A: crude. Model B: adjusted for age.",
            [("no", "", "", "Model A"), ("yes", "age", "", "Model B")],
        ),
    ],
)
def test_the_analysis_is_taken_from_headers_headings_and_notes(table, expected):
    rows = rows_of(table)
    assert [(row.adjusted, row.adjusted_for, row.outcome, row.model) for row in rows] == expected
    assert {row.variable for row in rows} == {"Stroke"}


@pytest.mark.parametrize(
    ("table", "doubt"),
    [
        ("Variable|HR (95% CI)\nSex (male/female)|@", doubts.UNORDERED),
        ("Variable|HR (95% CI)\nStage (I vs III)|@", doubts.BACKWARDS),
        ("Variable|HR (95% CI)\nStroke|5.00 (1.00-4.00)", doubts.OUTSIDE),
        ("Variable|HR (95% CI)\nStroke|1.20 (1.00-4.00)", doubts.OFF_CENTRE),
        ("Variable|HR (95% CI)\nStroke|2.00 (1.00-4.0.0)", doubts.NO_RATIO),
        ("Variable|HR (95% CI)|P\nStroke|2.00 (1.50-2.67)|0.53", doubts.AGAINST_P),
        ("Variable|HR (90% CI)\nStroke|@", "The interval is at 90%, not 95%."),
        ("Variable|HR (95% CI)\nSite|\nLung|Ref\nGut|@\nStroke|@", doubts.UNINDENTED),
        ("Variable|HR (95% CI)\nStroke|@\nStroke|@", doubts.REPEATED),
        ("|Men|Women\nMedian|12.0|14.0\nHR (95% CI)|@|@", doubts.TRANSPOSED),
        ("Hazard ratios\n|Q1|Q2\nLactate|Ref|@", doubts.TRANSPOSED),
        ("Subgroup|HR (95% CI)|P for interaction\nMen|@|0.5", doubts.WITHIN_SUBGROUPS),
        ("Dose|Low|High\nHR adjusted in model 1|@|@", doubts.TRANSPOSED),
        ("Variable|HR (95% CI)\nSex|\n  Male|@\n  Female|@", doubts.WITHIN_SUBGROUPS),
        ("|HR (95% CI)\nAll patients|@\nDiabetes|@", doubts.WITHIN_SUBGROUPS),
        ("|Zinc group|Iron group|OR (95% CI)\nFever|4/40|2/40|@", doubts.OF_TWO_GROUPS),
        ("|OR (95% CI)\nWeek 6|@\nWeek 12|@", doubts.OF_OUTCOMES),
        ("|OR (95% CI)\nSix months|\n  None|Ref\n  Full|@", doubts.NAMELESS),
        ("Risk ratios by site\nResearch site|RR (95% CI)\nNorth|@", doubts.WITHIN_SUBGROUPS),
        ("Variable|IRR (95% CI)\nStroke|@", doubts.RATE_RATIO),
        ("Associations\n|Intervention|Control|OR (95% CI)\nFever|4/40|2/40|@", doubts.OF_TWO_GROUPS),
        ("Larvae in the surveys\nDate|OR (95% CI)\nOct 2005|@", doubts.NOT_OF_FACTORS),
        ("Effects of texts and covariates on outcome variables\n|OR (95% CI)\nQuit|@", doubts.OF_OUTCOMES),
        ("Multivariable analysis\nTrial outcomes|OR (95% CI)\nQuit|@", doubts.OF_OUTCOMES),
        ("End point|RR (95% CI)\nStroke|@", doubts.OF_OUTCOMES),
    ],
)
def test_what_may_be_wrong_says_why(table, doubt):
    assert rows_of(table)[-1].check == doubt


@pytest.mark.parametrize(
    "table",
    [
        "Logistic models\nScore|AUC (95% CI)\nLactate|0.70 (0.61-0.80)",
        "Univariate analysis\nVariable|Alive|Dead|P\nLactate|2.0 (1.0-4.0)|3.0 (1.5-6.0)|0.01",
        "Variable|β (95% CI)\nLactate|0.70 (0.61-0.80)",
        "Variable|log HR (95% CI)\nLactate|0.70 (0.61-0.80)",
        "Variable|Alive|Dead\nHR|90 (80-100)|100 (90-111)",
    ],
)
def test_other_numbers_are_not_taken_for_ratios(table):
    assert rows_of(table) == ()


def test_survivors_beside_those_who_died_are_not_a_trials_arms():
    (row,) = rows_of("Comparison of the groups\n|Survivor group|Non-survivor group|OR (95% CI)\nFever|2/40|4/40|@")
    assert row.check == ""


@pytest.mark.parametrize(
    ("caption", "outcome"),
    [
        ("Hazard ratios for stroke or death", ""),
        ("Hazard ratios for breast cancer death", "breast cancer death"),
        ("Predictors of cure, response and death", ""),
        ("Hazard ratios for CVD mortality", "CVD mortality"),
        ("Association between lactate and 28-day mortality", "28-day mortality"),
    ],
)
def test_a_part_of_an_outcome_is_not_taken_for_the_whole(caption, outcome):
    assert rows_of(f"{caption}\nVariable|HR (95% CI)\nLactate|@")[0].outcome == outcome


@pytest.mark.parametrize(
    ("byline", "study"),
    [("Ann B. Madeup1,2*, Cy Invented3", "Madeup"), ("Ann Madeup, Bo Unreal,\nCy Invented3, Di Nobody1", "")],
)
def test_the_first_author_is_the_first_name_of_the_byline_or_none(byline, study):
    assert citation_in([f"A made-up article\n{byline}\nAbstract"], "").study == study


def test_a_column_may_name_the_outcome_of_the_factors_beside_it():
    rows = rows_of("Outcome|Factor|HR (95% CI)\nDeath|Stroke:|2.0\n|Yes vs no|(1.0-4.0)\n|Age|@\nRelapse|Age|@")
    assert [(row.outcome, row.variable, row.comparison, row.check) for row in rows] == [
        ("Death", "Stroke", "Yes vs no", ""),
        ("Death", "Age", "", ""),
        ("Relapse", "Age", "", ""),
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("|n|HR (95% CI)\nLives alone|9|\nCurrent smoker|6|\nCancer|8|@", [("Cancer", "", "")]),
        ("Factor|Level|OR (95% CI)\nHome|Urban|@\n|Rural|", [("Home", "Urban vs Rural", "")]),
        ("Factor|Level|OR (95% CI)\nSOFA|Rising (continuous)|@", [("SOFA, Rising", "continuous", "")]),
        ("Cox model of the main outcome\n|HR (95% CI)\nAge|@", [("Age", "", "")]),
        ("|OR (p value)|95% CI\nAge|2.00 (0.05)|1.00-4.00\nR2|0.80|", [("Age", "", "")]),
        (
            "|OR (95% CI)\nNorth|\nLactate|@\nFever|@\nSouth|\nLactate|@\nFever|@",
            [("Lactate", "", "North"), ("Fever", "", "North"), ("Lactate", "", "South"), ("Fever", "", "South")],
        ),
    ],
)
def test_factors_keep_their_own_names_and_need_no_check(table, expected):
    rows = rows_of(table)
    assert [(row.variable, row.comparison, row.model) for row in rows] == expected
    assert {(row.upper, row.check) for row in rows} == {(4, "")}


def test_an_intervals_header_may_stand_over_only_the_first_of_its_columns():
    (row,) = rows_of("Factor|HR|95% CI|P\nStroke|2.00|1.25|3.20|0.004")
    assert (row.lower, row.upper) == (1.25, 3.2)


def test_one_ratio_beside_stacked_levels_is_the_variables(tmp_path):
    rows = "<tr><th>Factor</th><th>n (%)</th><th>OR (95% CI)</th></tr>"
    rows += f"<tr><td>Sex<break/>Male<break/>Female</td><td>6 (60)<break/>4 (40)</td><td>{RESULT}</td></tr>"
    text = article_xml("").decode().replace("<table></table>", f"<table>{rows}</table>")
    (tmp_path / "a.xml").write_text(text, encoding="utf-8")
    assert [(row["variable"], row["upper"]) for row in synthbn.extract(tmp_path / "a.xml").rows] == [("Sex", 4)]


def test_levels_keep_their_reference_on_the_next_page():
    def row(page, indent, *texts):
        return replace(row_of([(text, range(k, k + 1)) for k, text in enumerate(texts)]), page=page, indent=indent)

    first = row(1, 0, "Variable", "HR (95% CI)", "P"), row(1, 0, "Site"), row(1, 10, "Lung", "Ref")
    second = row(2, 0, "Variable", "HR (95% CI) P"), row(2, 10, "Gut", RESULT), row(2, 0, "Stroke", RESULT)
    rows = draft_table(PrintedTable("Table 1", "", first + second)).rows
    assert [(row.variable, row.comparison) for row in rows] == [("Site", "Gut vs Lung"), ("Stroke", "")]


def test_further_outcomes_may_be_named_half_way_down():
    rows = rows_of("|Death|Relapse\n|HR (95% CI)|HR (95% CI)\nAge|@|@\n|CV death|Overall survival\nAge|@|@")
    assert [row.outcome for row in rows] == ["Death", "Relapse", "CV death", "Overall survival"]


def test_unnamed_ratios_may_be_off_centre_by_their_rounding():
    (row,) = rows_of("Logistic regression\nVariable|Model 1\nStroke|1.2 (1.1-1.4)")
    assert (row.measure, row.estimate) == ("OR", 1.2)


def test_a_column_may_hold_the_references():
    rows = rows_of("Variable|Reference|HR (95% CI)\nStage|I|\n  II||@\nMale|Female|@")
    assert [(row.variable, row.comparison) for row in rows] == [("Stage", "II vs I"), ("Sex", "Male vs Female")]


def test_a_caption_with_two_outcomes_gives_neither_to_the_others_column():
    rows = rows_of("Factors of mortality and delirium\n|Mortality|Delirium|Model 3\n|OR|OR|OR\nStroke|@|@|@")
    assert [row.outcome for row in rows] == ["Mortality", "Delirium", ""]


def test_spans_marks_and_stacked_cells_of_jats(tmp_path):
    rows = (
        "<tr><th rowspan='2' colspan='2'>Variable</th><th colspan='2'>Multivariable<sup>a</sup></th></tr>"
        "<tr><th>OR (95% CI)</th><th>P</th></tr>"
        f"<tr><td rowspan='2'>Sex<sup>b</sup></td><td>Female</td><td>1</td></tr><tr><td>Male</td><td>{RESULT}</td></tr>"
        f"<tr><td colspan='2'>Stage<break/>I<break/>II</td><td>Ref<break/>{RESULT}</td></tr>"
        f"<tr><td colspan='2'>BMI (kg/m<sup>2</sup>)</td><td>{RESULT}<sup>1</sup></td></tr>"
    )
    notes = "<table-wrap-foot><fn><label>a</label><p>Adjusted for age.</p></fn></table-wrap-foot>"
    text = article_xml("").decode().replace("<table></table>", f"<table>{rows}</table>{notes}")
    (tmp_path / "a.xml").write_text(text, encoding="utf-8")
    drafted = synthbn.extract(tmp_path / "a.xml").rows
    named = [(row["variable"], row["comparison"], row["unit"]) for row in drafted]
    assert named == [("Sex", "Male vs Female", ""), ("Stage", "II vs I", ""), ("BMI", "", "kg/m²")]
    assert {(row["upper"], row["adjusted_for"]) for row in drafted} == {(4, "age")}


@pytest.mark.parametrize(
    ("abstract", "n"),
    [
        ("A total of 1,204 patients were included, and 80 patients died.", 1204),
        ("We enrolled 300 patients, and excluded 20.", None),
        ("We studied 300 patients in one cohort and 200 patients in another.", None),
    ],
)
def test_n_is_taken_only_where_it_is_plain(abstract, n):
    assert size_in(abstract) == n


def test_any_jumble_of_cells_is_read_without_a_fault_and_no_number_is_invented():
    cells = ["", "", "@", "1.5", "1.1-2.0", "Ref", "1", "NS", "-", "0.000", "0 (0-0)", "1e999", "HR", "95% CI", "P"]
    cells += ["Model 1", "Sex", "  Male", "<65", "A vs B", "per 10", "(ref)", "Adjusted OR", "n (%)", "*", "(", "0%CI"]
    rng = random.Random(1)
    for _ in range(300):
        lines = ["|".join(rng.choices(cells, k=rng.randint(1, 5))) for _ in range(rng.randint(1, 7))]
        for row in rows_of("\n".join(["Variable|HR|95% CI"] * rng.randint(0, 1) + lines)):
            assert row.variable
            assert {row.estimate, row.lower, row.upper} <= {None, 0, 1, 1.1, 1.5, 2, 4}
