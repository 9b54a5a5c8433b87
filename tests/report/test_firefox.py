"""The calculator and the workbench in Firefox. It is slow to start, so they share one test."""

import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from support import DATA, ROOT, write

import synthbn
from synthbn.report.calculator_data import node_places
from synthbn.report.graph import BAR
from synthbn.report.page import calculator_page
from synthbn.report.wording import percent

MAN = {"region": "low", "sex": "Male", "age": "50", "smoker": "Yes", "systolic": "140", "cholesterol": "243 mg/dL"}
PATIENTS = [
    (ROOT / "literature/score2/model.toml", MAN | {"HDL": "1.3"}),  # an equation
    (DATA / "stored/1/learned.json", {"sex": "Male"}),  # tables
]


def calculator_equals_the_engine(firefox, network, given, path):
    firefox.get(write(path, calculator_page(network, ())).as_uri())
    places = node_places(network)
    for name, value in given.items():
        if value in network[name].states:
            Select(firefox.find_element("id", f"calc-state-0-{places[name]}")).select_by_visible_text(value)
        else:
            firefox.find_element("id", f"calc-number-0-{places[name]}").send_keys(value)
    (case,) = synthbn.scenario(network, given=given).value
    shown = firefox.find_element("id", "calc-result-0").text
    assert percent(case.risk) in shown
    # The bar's width has every digit of the risk.
    bar = firefox.find_element("css selector", f'[data-node="{places[network.outcome.name]}"] .state:last-child .fill')
    assert float(bar.get_dom_attribute("width")) / BAR == pytest.approx(case.risk, abs=1e-9)


def workbench_scores_a_changed_patient(firefox, address, folder):
    shutil.copy(ROOT / "literature/framingham/model.toml", folder)
    people = shutil.copytree(ROOT / "scenarios/framingham", folder / "scenarios") / "people.csv"
    (at_seventy, _) = synthbn.scenario(folder / "model.toml", people, given={"age": 70}).value
    wait = WebDriverWait(firefox, 60, 0.05, [StaleElementReferenceException])
    firefox.get(f"{address}model/model/scenarios")
    wait.until(lambda page: page.find_element("tag name", "output").text == "10.5%")  # D'Agostino et al. 2008
    firefox.find_element("name", "factor:age").send_keys(Keys.END, Keys.BACKSPACE * 2, "70", Keys.TAB)
    wait.until(lambda page: page.find_element("tag name", "output").text == percent(at_seventy.risk))
    assert "Female,70" in people.read_text()


def test_firefox_gives_the_engines_risks_in_the_calculator_and_the_workbench(firefox, serve, folder, tmp_path):
    for number, (model, given) in enumerate(PATIENTS):
        calculator_equals_the_engine(firefox, synthbn.load(model), given, tmp_path / f"{number}.html")
    workbench_scores_a_changed_patient(firefox, serve(), folder)
