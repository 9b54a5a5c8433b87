"""From an empty folder to a validated, exported network by clicks, and then the same from the command line."""

import json
import shlex

import pytest
from browsing import press, settled
from support import ROOT

BREAST = ROOT / "literature" / "breast"
FACTORS = ["nodes", "size", "grade"]


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(option)
    settled(page)


def drop(page, name, text):
    page.locator(".drop input").first.set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})
    settled(page)


def sheet_under_other_headers():
    header, *rows = (BREAST / "studies.csv").read_text(encoding="utf-8").splitlines()
    rows = [row for row in rows if any(f",{factor}," in row for factor in FACTORS)]
    return "\n".join([header.replace("variable", "What was looked at"), *rows])


def answer_the_builds_questions(page):
    while (questions := page.locator("#questions")).count():
        questions.get_by_role("button", name="Leave these rows out").first.click()
        settled(page)


@pytest.mark.parametrize("method", ["ranked", "effects"])
def test_the_whole_way(workbench, folder, run, monkeypatch, method):
    page, cohort = workbench, (BREAST / "gbsg.csv").read_text()
    drop(page, "our review.csv", sheet := sheet_under_other_headers())
    press(page, "What was looked at")
    press(page, "RFS + recurrence")
    press(page, "Call it “recurrence”")

    press(page, "Next: Factors", "link")
    press(page, "Add the ticked factors")

    press(page, "Next: Network", "link")
    if method == "effects":
        press(page, "Method", "link")
        page.get_by_label("Overall risk").fill("40")
        page.get_by_label("Over what period").fill("5 years")
        answer_the_builds_questions(press(page, "Use risk from effects"))

    press(page, "Next: Scenarios", "link")
    shown_risk = press(page, "Worst case").locator("output").inner_text()
    scenario_command = page.locator("#commands pre").text_content()

    press(page, "Next: Validate", "link")
    drop(page, "clinic.csv", cohort)
    choose(page, "Outcome column", "status")
    choose(page, "Follow-up", "rfstime")
    choose(page, "Follow-up is in", "days")
    if method == "ranked":
        page.get_by_label("Horizon: the risk by").first.fill("5")
        page.keyboard.press("Enter")
    results = press(settled(page), "See the results", "link").locator("main").inner_text()
    validate_command = page.locator("#commands pre").text_content().splitlines()[0]

    press(page, "Next: Share", "link")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download BIF").click()

    assert (folder / "our review.csv").read_text(encoding="utf-8") == sheet
    assert not (folder / "clinic.csv").exists()  # nobody agreed to keep it
    monkeypatch.chdir(folder)
    (folder / "clinic.csv").write_text(cohort)

    def same_from_terminal(command):
        words = shlex.split(command.partition(" -o ")[0])[1:]
        return json.loads(run(*words, "--format", "json").stdout)

    (worst,) = same_from_terminal(scenario_command)
    assert shown_risk == (f"{worst['risk']:.1%}" if method == "effects" else f"{worst['risk']:.3f}")
    assert f"{same_from_terminal(validate_command)['c_index']['estimate']:.3f}" in results
    run("export", "model.toml", "-o", "model.bif")
    assert download.value.path().read_bytes() == (folder / "model.bif").read_bytes()
