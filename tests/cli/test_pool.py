import csv
import json
import re
from math import exp, log, sqrt
from pathlib import Path

import pytest
from support import BARRETTS, DATA, ROOT, write

SETS = json.loads((DATA / "meta.json").read_text())["sets"]
Z = 1.959963984540054
MODEL = 'evidence = "s.csv"\n[variables.x]\n{}\n[outcome]\nname = "y"\nmethod = "ranked"\n'


def sheet(*rows, columns="comparison,measure,estimate,se"):
    lines = (f"Study {i},x,{row}" for i, row in enumerate(rows))
    return write(Path("s.csv"), "\n".join([f"study,variable,{columns}", *lines]))


@pytest.mark.parametrize("fit", ["fe", "dl", "reml", "reml_knha"])
@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("estimate,se", lambda r: [exp(r["yi"]), sqrt(r["vi"])]),
        ("estimate,lower,upper", lambda r: [exp(r["yi"] + k * Z * sqrt(r["vi"])) for k in (0, -1, 1)]),
        (
            "exposed_events,exposed_n,reference_events,reference_n",
            lambda r: [r["tpos"], r["tpos"] + r["tneg"], r["cpos"], r["cpos"] + r["cneg"]],
        ),
    ],
)
def test_a_sheet_of_the_bcg_trials_gives_metafors_result(run_json, fit, columns, cells):
    rows = (",".join(["yes vs no,RR", *map(str, cells(row))]) for row in SETS["bcg"]["rows"])
    options = ["--method", fit.split("_")[0].replace("fe", "fixed"), *["--hartung-knapp"] * fit.endswith("knha")]
    [got] = run_json("pool", sheet(*rows, columns=f"comparison,measure,{columns}"), *options)
    want = SETS["bcg"][fit]
    assert [*(log(got[k]) for k in ("estimate", "lower", "upper")), got["tau2"], got["i2"]] == pytest.approx(
        [want["estimate"], *want["ci95"], want["tau2"], want["i2_percent"]], abs=1e-4 if "reml" in fit else 1e-8
    )
    assert (got["studies"], got["measure"], len(got["leave_one_out"])) == (13, "RR", 13)
    assert sum(m["weight"] / 100 * log(m["estimate"]) for m in got["members"]) == pytest.approx(want["estimate"])


@pytest.mark.parametrize(
    ("usual", "other", "power"),
    [
        ("male vs female", "Women  versus MEN", -1),
        ("use vs no use", "Yes vs No", 1),
        (">=3 cm vs <3 cm", "<30mm vs ≥30mm", -1),
        (">=3 cm vs <3 cm", ">= 3 vs < 3", 1),
        ("LGD/HGD vs none", "HGD or LGD vs None", 1),
        ("per 10", "per 1", 0.1),
        ("per 1 cm", "per 5 mm", 0.5),
        ("per 1 year", "per decade", 10),
        ("per 1 node", "per 2 nodes", 2),
    ],
)
def test_spellings_of_a_contrast_are_turned_to_the_commonest(run_json, usual, other, power):
    [got] = run_json("pool", sheet(f"{other},HR,{2**power},{0.2 * abs(power)}", *[f"{usual},HR,2,0.2"] * 2))
    assert (got["comparison"], got["studies"]) == (usual, 3)
    assert [got["estimate"], got["se"]] == pytest.approx([2, 0.2 / sqrt(3)])
    assert [(m["row"], m["inverted"]) for m in got["members"]] == [(2, power < 0), (3, False), (4, False)]


def test_different_contrasts_are_never_mixed(run_json):
    typed = ["per cm", "per 1", "per year", ">=60 vs <60", ">60 vs <=60", ">=3 cm vs <3 cm", ">=3 mm vs <3 mm"]
    assert [got["studies"] for got in run_json("pool", sheet(*(f"{c},HR,2,0.2" for c in typed)))] == [1] * 7


def test_a_models_values_are_spellings_but_parts_of_a_state_are_not(run_json):
    typed = ["Ex/Current vs Never", "ever vs never", "1 vs 0", "current vs never", "ex vs never"]
    sheet(*(f"{c},HR,2,0.2" for c in typed))
    variable = 'states = ["Never", "Ex/Current"]\nvalues = { Never = "0", "Ex/Current" = ["1", "ever"] }'
    assert [got["studies"] for got in run_json("pool", write(Path("m.toml"), MODEL.format(variable)))] == [3, 1, 1]


def test_measures_are_mixed_only_on_request(run, run_json):
    path = sheet("a vs b,HR,2,0.2", "a vs b,OR,8,0.2", "a vs b,,4,0.2")
    assert [got["measure"] for got in run_json("pool", path)] == [None, "HR", "OR"]
    assert "split by measure (unstated, HR, OR)" in run("pool", path).stderr
    assert [got["estimate"] for got in run_json("pool", path, "--mix-measures")] == pytest.approx([4])


def test_patients_count_once_and_every_other_row_is_listed(run, run_json):
    path = write(
        Path("s.csv"),
        "study,cohort,variable,comparison,measure,estimate,se\nA,K,x,a vs b,HR,9,0.5\nB,K,x,a vs b,HR,2,0.1\n"
        "C,,x,a vs b,HR,8,0.1\nC,,x,b vs a,HR,7,0.3\nD,,x,increasing,HR,2,0.1\nE,,x,a vs b,HR,2,\n",
    )
    [got] = run_json("pool", path)
    assert got["estimate"] == pytest.approx(4)
    assert {row["without"]: row["estimate"] for row in got["leave_one_out"]} == pytest.approx({"B": 8, "C": 2})
    listed = run("pool", path).stdout.split("Left out")[1]
    assert re.search(
        r"2 +A .*same cohort as B.*\n.*5 +C .*same study.*\n.*6 +D .*uncertain.*\n.*7 +E .*no interval", listed
    )
    assert "without" in run("pool", path, "--leave-one-out").stdout


def test_a_single_study_has_null_for_what_is_undefined(run_json):
    [got] = run_json("pool", sheet("a vs b,OR,2,0.2"), "--hartung-knapp")
    assert [got["lower"], got["upper"]] == pytest.approx([2 * exp(-Z * 0.2), 2 * exp(Z * 0.2)])
    assert {got[key] for key in ("tau2", "i2", "q", "prediction_lower", "egger")} == {None}


def test_what_cannot_be_pooled_is_refused(run):
    assert "No row can be pooled" in run("pool", sheet("yes", columns="significant"), code=1).stderr
    run("pool", "s.csv", "--method", "fixed", "--hartung-knapp", code=2)


def test_the_manuals_comparison_with_published_reviews_is_true(run_json):
    def shown(row):
        return "{:.2f} ({:.2f} to {:.2f})".format(*(float(row[key]) for key in ("estimate", "lower", "upper")))

    page = (ROOT / "docs" / "pooling.md").read_text(encoding="utf-8").split("## Barrett's")[1]
    ours = {
        (r["variable"], r["comparison"]): r
        for r in run_json("pool", BARRETTS / "studies.csv", "--mix-measures", "--mix-outcomes")
    }
    published = list(csv.DictReader((BARRETTS / "published_pooled.csv").read_text().splitlines()))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in page.splitlines() if line.startswith("| ")][1:]
    outside = []
    for variable, comparison, studies, here, review, k, there in rows:
        got = ours[variable, comparison]
        [theirs] = [r for r in published if r["variable"] == variable and r["review"].startswith(review)]
        assert [studies, here, k, there] == [str(got["studies"]), shown(got), theirs["k"], shown(theirs)]
        assert (got["estimate"] > 1) == (float(theirs["estimate"]) > 1)
        outside += [variable] * (not float(theirs["lower"]) <= got["estimate"] <= float(theirs["upper"]))
    assert (len(rows), len(published), outside) == (10, 12, ["smoking", "NSAID"])
    apart = {(r["variable"], r["measure"]): r for r in run_json("pool", BARRETTS / "studies.csv")}
    assert shown(apart["dysplasia", "HR"]) in page
