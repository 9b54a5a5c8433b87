"""A file as people really save it gives the clean file's result."""

import csv
import io
import re
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from support import BARRETTS, ROOT

BREAST = ROOT / "literature" / "breast"
MODEL = BREAST / "rotterdam.toml"
GBSG = pd.read_csv(BREAST / "gbsg.csv").head(200)
JUDGED = ("--outcome", "status", "--horizon", "5 years")
TIMES, DATES = ("--follow-up", "rfstime", "--follow-up-unit", "days"), ("--start", "Surgery", "--end", "last seen")


def resaved(path, encoding):
    """With semicolons, decimal commas, a title and empty rows."""
    rows = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
    rows = [[re.sub(r"^([<>]?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]
    with Path("saved.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Übersicht für März"], [], *rows[:5], [], [""] * 3, *rows[5:]])
    return "saved.csv"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_sheet_and_a_cohort_saved_in_another_locale_give_the_same_results(run_json, encoding):
    sheet = BARRETTS / "studies.csv"
    assert run_json("rank", resaved(sheet, encoding)) == run_json("rank", sheet)
    pooled, clean_pooled = (pd.DataFrame(run_json("pool", path)) for path in ("saved.csv", sheet))
    figures = ["variable", "comparison", "studies", "estimate", "lower", "upper", "tau2"]
    pd.testing.assert_frame_equal(pooled[figures], clean_pooled[figures], check_exact=True)
    GBSG.assign(size=GBSG["size"] + 0.5).to_csv(clean := Path("clean.csv"), index=False)
    expected = run_json("validate", MODEL, clean, *JUDGED, *TIMES)
    assert run_json("validate", MODEL, resaved(clean, encoding), *JUDGED, *TIMES) == expected


def test_spss_stata_and_parquet_give_the_same_risks_as_csv(run):
    GBSG.to_csv("c.csv", index=False)
    GBSG.to_parquet("c.parquet")
    pyreadstat.write_sav(GBSG, "c.sav")
    pyreadstat.write_dta(GBSG, "c.dta")
    for suffix in ("csv", "parquet", "sav", "dta"):
        run("predict", MODEL, f"c.{suffix}", "--horizon", "5 years", "-o", f"{suffix}.parquet")
        pd.testing.assert_frame_equal(pd.read_parquet(f"{suffix}.parquet"), pd.read_parquet("csv.parquet"))
    assert pd.read_parquet("csv.parquet")["age"].tolist() == GBSG["age"].tolist()


def dated():
    start = pd.Timestamp("1985-01-01") + pd.to_timedelta(GBSG.index * 7, "D")
    end = start + pd.to_timedelta(GBSG["rfstime"].to_numpy(), "D")
    return GBSG.assign(surgery=start, last_seen=end.strftime("%d/%m/%y"))


@pytest.mark.usefixtures("no_drawings")
def test_two_dates_give_what_the_days_between_them_give(run_json):
    dated().to_excel("c.xlsx", index=False)
    for command in (
        ("validate", MODEL, "c.xlsx", *JUDGED),
        ("update", MODEL, "c.xlsx", *JUDGED, "-o", "new", "--force"),
    ):
        assert run_json(*command, *DATES) == run_json(*command, *TIMES)
    fit = ("cox", "c.xlsx", "--outcome", "status", "--time-unit", "days", "--factor", "hormon")
    assert run_json(*fit, *DATES, "-o", "a.toml") == run_json(*fit, *TIMES[:2], "-o", "b.toml")


def test_an_end_before_its_start_is_an_error(run):
    dated().replace({"surgery": {pd.Timestamp("1985-01-08"): pd.Timestamp("2015-01-08")}}).to_csv("c.csv", index=False)
    assert re.search(r"3.*before it starts", run("validate", MODEL, "c.csv", *JUDGED, *DATES, code=1).stderr)
    assert "--end COLUMN" in run("validate", MODEL, "c.csv", *JUDGED, *DATES[:2], code=2).stderr


def test_a_repeated_patient_never_counts_twice_unasked(run):
    GBSG.assign(pid=["ab1", " AB1", "NA", "NA", *range(196)], site=["x", "y"] * 100).to_csv("c.csv", index=False)
    asked = (MODEL, "c.csv", *JUDGED, *TIMES)
    assert '"ab1" is in rows 2, 3' in run("validate", *asked, code=1).stderr
    assert '"ab1" is in rows 2, 3' in run("update", *asked, "-o", "new", code=1).stderr
    assert '"ab1" is in rows 2, 3' in run("predict", MODEL, "c.csv", *JUDGED[2:], "-o", "o.csv").stderr
    run("validate", *asked, "--id", "pid", "--id", "site")
    run("validate", *asked, "--id", "none")
