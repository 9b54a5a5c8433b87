"""The calculator in a real browser. Expected values are the Python engine's, which its own tests hold to peers."""

import re
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from equations import equation_network, random_equation, random_factors
from networks import chain_network, network_of, node, patients_of, random_network, random_patients
from playwright.sync_api import expect
from support import ROOT, built, write

import synthbn
from synthbn.inference.cases import scored, standard_scenarios
from synthbn.inference.horizon import at_horizon, at_last_time
from synthbn.inference.risk import risks
from synthbn.inference.score import posterior
from synthbn.methods.shared.equation_nodes import timed_nodes
from synthbn.model.equation import Part
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Described, Input, Prevalence
from synthbn.model.timeline import Duration, Timeline
from synthbn.report.calculator_data import calculator_data, node_places
from synthbn.report.page import calculator_page, make_report
from synthbn.report.subject import Subject, Validated
from synthbn.validation.summary import Prediction, assess

EXACT = {"abs": 1e-9, "rel": 0}


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.add_init_script("addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective))")
    return page


@contextmanager
def watched(page):
    """Fails on any console message, error, dialog, or request but for a page's own file."""
    heard = []

    def hear(event):
        heard.append(event)

    def request(event):
        if not (event.is_navigation_request() and event.url.startswith("file:")):
            heard.append(event.url)

    listeners = {"console": hear, "pageerror": hear, "dialog": hear, "request": request}
    for name, listener in listeners.items():
        page.on(name, listener)
    yield
    for name, listener in listeners.items():
        page.remove_listener(name, listener)
    assert not heard


@pytest.fixture
def show(tab, tmp_path):
    def show(html):
        tab.goto(write(tmp_path / "page.html", html).as_uri())
        return tab

    with watched(tab):
        yield show


def with_even_shares(network):
    typed = (replace(each, source=Prevalence("typed")) if each.lacks_prevalence else each for each in network.nodes)
    return replace(network, nodes=tuple(typed))


def effects(link, sizes, more=()):
    factors = random_factors(1, sizes)
    return equation_network(random_equation(2, factors, link, more, spread=0.3), factors)


def stratified():
    """Two strata that other factors depend on, an interaction, a square, and a time before the first event."""
    factors = random_factors(3, [2, 3, 4, 3, 3, 4, 3, 3, 4, 3])
    more = [(Part("x2"), Part("x3", 1)), (Part("x4", log=True, centre=0.5),) * 2]
    equation = random_equation(4, factors, "cloglog", more, spread=0.2)
    survival = np.exp(-np.cumsum(np.random.default_rng(5).random((2, 3, 3)) * [0, 1, 1], axis=-1))
    timeline = Timeline("years", np.array([1.0, 2, 5]), survival, (1, 2, 3, 5), "interpolate", ("x0", "x1"))
    nodes = timed_nodes(equation, timeline, factors, node("y", [0.5, 0.5]).variable, Described("simulated"))
    return replace(network_of(*factors, *nodes), method="cox", equation=equation, timeline=timeline)


def two_outcomes():
    network = random_network(7, factors=12)
    return replace(network, nodes=tuple(replace(n, role="outcome") if n.name == "x11" else n for n in network.nodes))


MODELS = {
    "ranked": lambda: built("barretts/version1"),
    "dependent effects": lambda: effects("logit", [2, 3, 4, 3, 2, 3], [(Part("x1", 1), Part("x2", 2))]),
    "30 factors": lambda: effects("logit", [2, 3, 3] * 10),
    "risk ratios": lambda: effects("log", [3, 2, 4, 3, 3]),
    "curves": lambda: built("breast/effects"),
    "Cox with logarithms": lambda: with_even_shares(built("framingham/model")),
    "Cox with interactions": lambda: with_even_shares(built("score2/model")),
    "Cox with strata and times": stratified,
    "any graph": two_outcomes,
    "helpers": lambda: chain_network(1, factors=8, helper_states=6),
}


def with_numbers(network, patients):
    """Half of the known values that the equation takes as numbers get one, inside their band."""
    rng, numbers = np.random.default_rng(0), {}
    parts = [part for term in network.equation.terms for part in term] if network.equation else []
    for name in dict.fromkeys(part.variable for part in parts if part.state is None):
        numbers[name] = np.full(patients.size, np.nan)
        for band, code in network[name].variable.bands:
            low = max(band.low, band.high / 2 if band.high < np.inf else 0)
            high = min(band.high, 2 * abs(band.low))
            rows = (patients.codes[name] == code) & (rng.random(patients.size) < 0.5)
            numbers[name][rows] = rng.uniform(low, high, rows.sum())
    return replace(patients, numbers=numbers)


def enter(page, network, patients, row, time):
    """Through the controls: the first patient by the browser's own input, the rest by events, which is quicker."""
    values = {"calc-time": str(time)} if page.locator("#calc-time").count() else {}
    for name, place in node_places(network).items():
        if name in patients.codes:
            values[f"calc-state-0-{place}"] = str(patients.codes[name][row])
        if name in patients.numbers and not np.isnan(number := patients.numbers[name][row]):
            values[f"calc-number-0-{place}"] = repr(float(number))
    for key in list(values)[: 2 * (row == 0)]:
        if "number" in key:
            page.fill(f"#{key}", values.pop(key))
        else:  # by place, since a state's label may be another's code
            page.select_option(f"#{key}", index=int(values.pop(key)) + ("state" in key))
    return page.evaluate(
        """(values) => {
            for (const input of document.querySelectorAll('.calc-field input')) if (values.clear) input.value = '';
            for (const [id, value] of Object.entries(values.set)) document.getElementById(id).value = value;
            document.getElementById('calc-compare').dispatchEvent(new Event('input', {bubbles: true}));
            return Calculator.answers()[0];
        }""",
        {"set": values, "clear": row > 0},
    )


@pytest.mark.parametrize("kind", MODELS)
def test_the_calculator_equals_the_engine_on_random_patients(show, kind):
    network, count = MODELS[kind](), 6
    patients = random_patients(network, count, seed=1, missing=np.linspace(0, 1, count))
    patients = with_numbers(network, patients)
    page, places = show(calculator_page(network, ())), node_places(network)
    times = network.timeline.shown if network.timeline else [1]
    expected = [risks(at_horizon(network, Duration(time), Log()), patients) for time in times]
    roles = ("factor",) if network.equation else ("factor", "group", "outcome")
    bars = {
        n.name: posterior(network, Patients(count, patients.codes), n.name) for n in network.nodes if n.role in roles
    }
    for row in range(count):
        at = expected[time := row % len(times)]
        found = enter(page, network, patients, row, time)
        assert found["risk"] == pytest.approx(at.risk[row], **EXACT)
        assert found["bars"][places[network.outcome.name]] == pytest.approx(at.probabilities[row], **EXACT)
        if at.lower is None:
            assert not found.get("interval")
        else:
            assert found["interval"] == pytest.approx([at.lower[row], at.upper[row]], **EXACT)
        if network.timeline:
            assert found["curve"] == pytest.approx([each.risk[row] for each in expected], **EXACT)
        for name, values in bars.items():
            assert found["bars"][places[name]] == pytest.approx(values[row], **EXACT)
    shown = f"{at.risk[-1]:.1%}" if network.calibrated else f"{at.risk[-1]:.3f}"
    assert page.inner_text("#calc-result-0 output") == shown
    assert page.locator("#calc-people-0 .affected").count() == round(100 * at.risk[-1]) * network.calibrated
    assert network.calibrated or "%" not in page.inner_text(".calc-outputs")


def test_risk_ratios_with_too_many_unknowns_to_list_get_the_engines_series(show):
    network = effects("log", [3] * 11)
    found, expected = (
        show(calculator_page(network, ())).evaluate("Calculator.answers()[0]"),
        risks(network, Patients(1, {})),
    )
    assert [found["risk"], *found["interval"]] == pytest.approx(
        [*expected.risk, *expected.lower, *expected.upper], **EXACT
    )


def small():
    """`b` is never s1 if `a` is s0, and nobody has a = s2."""
    return network_of(
        node("a", [0.5, 0.5, 0]),
        node("b", [[1, 0], [0.5, 0.5], [0.2, 0.8]], ["a"]),
        node("y", [[0.9, 0.1], [0.6, 0.4]], ["b"], "outcome"),
        node("z", [[0.8, 0.2], [0.3, 0.7]], ["y"], "outcome"),
    )


def test_two_scenarios_a_click_on_the_network_and_a_second_outcome(show):
    page = show(calculator_page(small(), ()))
    page.click('.node[data-node="0"] [data-state="1"]')
    page.focus("#calc-compare")
    page.keyboard.press("Space")
    assert page.inner_text("#calc-difference") == "A and B are the same."
    page.select_option("#calc-state-1-1", "1")
    # By arithmetic: (0.1 + 0.4) / 2 against 0.4, and then 0.2 + 0.5 times each.
    assert page.locator("output").all_inner_texts() == ["25.0%", "40.0%"]
    assert page.inner_text("#calc-difference") == "B is 15.0 percentage points higher than A."
    assert page.locator('.node[data-node="2"] .value').all_text_contents() == ["60.0%", "40.0%"]
    assert page.input_value("#calc-state-1-0") == "1"
    page.select_option("#calc-outcome", "1")
    assert page.locator("output").all_inner_texts() == ["32.5%", "40.0%"]
    assert page.inner_text("#calc-meaning") == 'Risk is the probability of "z = s1".'


def test_impossible_factors_get_a_message_but_a_state_that_nobody_had_gets_a_risk(show):
    page = show(calculator_page(small(), ()))
    page.select_option("#calc-state-0-0", "0")
    page.select_option("#calc-state-0-1", "1")
    assert "no chance to a = s0 and b = s1 together" in page.inner_text("#calc-result-0")
    assert "%" not in page.inner_text("#calc-root") + page.text_content("#calc-graph")
    page.select_option("#calc-state-0-0", "2")
    assert page.inner_text("#calc-result-0 output") == f"{risks(small(), patients_of(a=[2], b=[1])).risk[0]:.1%}"


def test_a_number_picks_its_band_and_is_refused_outside_them(show):
    network = built("score2/model")
    page, age = show(calculator_page(network)), node_places(network)["age"]
    for typed, state, problem in [
        ("45", "1", ""),
        ("44,5", "0", ""),
        ("70", "-1", "outside the model’s bands"),
        ("5e1", "-1", "not a number"),
        ("50,000", "-1", "could be 50000 or 50.000"),
        ("50", "2", ""),
        ("", "-1", ""),
    ]:
        page.fill(f"#calc-number-0-{age}", typed)
        assert page.input_value(f"#calc-state-0-{age}") == state
        assert problem in page.text_content(f"#calc-note-0-{age}")
        assert (page.inner_text("#calc-result-0 output") == "–") == bool(problem)
    page.fill(f"#calc-number-0-{age}", "50")
    page.select_option(f"#calc-state-0-{age}", "4")
    assert page.input_value(f"#calc-number-0-{age}") == ""
    page.click(".calc-start.side-A >> text=worst")
    worst = page.inner_text("#scenarios article:last-child .figure").split()[0]
    assert page.inner_text("#calc-result-0 output") == worst


def describe(page, network, side=0, **values):
    """A state by its label, and anything else in the box for a number. One call is quicker than typing each."""
    places, entries = node_places(network), {}
    for name, value in values.items():
        if value in (states := network[name].states):
            entries[f"calc-state-{side}-{places[name]}"] = str(states.index(value))
        else:
            entries[f"calc-number-{side}-{places[name]}"] = value
    page.evaluate(
        """(entries) => {
            for (const [id, value] of Object.entries(entries)) {
                const control = document.getElementById(id);
                control.value = value;
                for (const kind of ['input', 'change']) control.dispatchEvent(new Event(kind, {bubbles: true}));
            }
        }""",
        entries,
    )


MAN = {"region": "low", "sex": "Male", "age": "50", "smoker": "Yes", "systolic": "140", "cholesterol": "5.5"}


def test_reveal_with_three_factors_unknown_gives_a_range_and_says_what_to_enter(show):
    network = built("reveal/model")
    page = show(calculator_page(network))
    unknown = ("pericardial effusion", "right atrial pressure", "pulmonary resistance")
    neutral = {"functional class": "II", "walk": "165 to <440", "BNP": "50-180", "DLCO": ">32 to <80"}
    known = {factor.name: factor.states[0] for factor in network.factors if factor.name not in unknown} | neutral
    describe(page, network, **known)
    # By hand, from the model file: none of the three, and all of them.
    least, greatest = 1 - 0.9698, 1 - 0.9698 ** np.exp(0.3014 + 0.5816 + 1.4062)
    assert page.inner_text("#calc-result-0 output") == f"{least:.1%} to {greatest:.1%}"
    assert page.inner_text("#calc-result-0 .calc-enter") == "For one risk, enter {}, {} and {}.".format(*unknown)
    assert page.locator("[aria-required=true]").count() == 3
    assert "50.0%" not in page.locator("#calc-graph .value, #calc-numbers td").all_text_contents()
    assert not page.is_visible("#calc-people-0")
    assert re.fullmatch(r"[\d.]+% to >?[\d.]+%", page.inner_text("#scenarios article:nth-child(2) .figure"))
    describe(page, network, **{name: network[name].states[0] for name in unknown})
    assert page.inner_text("#calc-result-0 output") == "3.0%"


@pytest.mark.parametrize("model", ["reveal/model", "score2/model"])
def test_the_calculators_range_equals_the_engines(show, model):
    network, count = built(model), 12
    patients = with_numbers(network, random_patients(network, count, seed=2, missing=np.linspace(0, 1, count)))
    page, names = show(calculator_page(network, ())), list(node_places(network))
    for row, case in enumerate(scored(at_last_time(network), [""] * count, patients)):
        found = enter(page, network, patients, row, 0)
        assert tuple(names[place] for place in found.get("toEnter", ())) == tuple(
            sorted(case.to_enter, key=names.index)
        )
        assert found.get("range", found.get("risk")) == pytest.approx(case.risk_range or case.risk, **EXACT)


def test_compare_keeps_b_and_marks_the_number_that_differs(show):
    network = built("score2/model")
    page, systolic = show(calculator_page(network, ())), node_places(network)["systolic"]
    describe(page, network, **MAN, HDL="1.3")
    page.check("#calc-compare")
    describe(page, network, side=1, systolic="155")
    page.uncheck("#calc-compare")
    page.check("#calc-compare")
    box = page.locator(f"#calc-number-1-{systolic}")
    expect(box).to_have_value("155")
    expect(box).to_have_accessible_description("Differs from A: 155, not 140")
    assert [each.get_attribute("id") for each in page.locator(".differs").all()] == [box.get_attribute("id")]
    assert page.inner_text("#calc-result-0 output") == "5.9%"  # the abstract of Eur Heart J 2021;42:2439
    page.click("text=same as A")
    assert page.inner_text("#calc-difference") == "A and B are the same."


def test_a_number_in_another_unit_is_converted_as_the_engine_converts_it(show):
    network = built("score2/model")
    page, place = show(calculator_page(network, ())), node_places(network)["cholesterol"]
    describe(page, network, **MAN, HDL="1.3")
    for typed in ("2.43 g/L", "6,3 MMOL / l", "6300µmol/L", "243 mg/dL"):
        describe(page, network, cholesterol=typed)
        (case,) = synthbn.scenario(network, given=MAN | {"HDL": 1.3, "cholesterol": typed.replace(" / ", "/")}).value
        assert page.evaluate("Calculator.answers()[0].risk") == pytest.approx(case.risk, **EXACT)
    assert page.inner_text(f"#calc-remark-0-{place}") == "= 6.284 mmol/L"  # 243 x 0.02586
    for typed, problem in ("243", "If it is in mg/dL"), ("6 kg", "not a number in mmol/L or mg/dL"):
        describe(page, network, cholesterol=typed)
        assert problem in page.inner_text(f"#calc-note-0-{place}")


def test_a_state_that_no_study_or_no_patient_had_says_so_beside_the_risk(show):
    for model, name, state, sentence in [
        ("barretts/effects", "dysplasia", "HGD", "No study gave a result for dysplasia = HGD"),
        ("barretts/version1", "dysplasia", "HGD", "No study gave a result for dysplasia = HGD"),
        ("breast/effects", "nodes", "0", "No reference patient had nodes = 0"),
    ]:
        network = built(model)
        page = show(calculator_page(network, ()))
        describe(page, network, **{name: state})
        assert sentence in page.inner_text("#calc-result-0")
        assert re.search(r"\d", page.inner_text("#calc-result-0 output"))
        assert sentence in "".join(map(str, synthbn.scenario(network, given={name: state}).notes))
        describe(page, network, **{name: network[name].states[1]})
        assert not page.inner_text("#calc-result-0 .calc-caution")


def test_impossible_evidence_names_only_the_factors_at_fault(show):
    page = show(calculator_page(network_of(node("c", [0.5, 0.5]), *small().nodes), ()))
    for place, state in enumerate("001"):
        page.select_option(f"#calc-state-0-{place}", state)
    assert "no chance to a = s0 and b = s1 together" in page.inner_text("#calc-result-0")
    assert page.locator("select[aria-invalid=true]").count() == 2


# Each of these measures a page at a width. An A4 page within its margins is 658 px wide.
CUT_LISTS = """[...document.querySelectorAll('.calc-field select')].filter((list) => {
    const whole = document.body.appendChild(list.cloneNode(true));
    whole.style.cssText = `font: ${getComputedStyle(list).font}; padding: 0`;
    const needs = whole.offsetWidth;
    whole.remove();
    return list.offsetWidth && list.offsetWidth < needs;
}).map((list) => list.id)"""
TYPE_SIZE = """() => {
    const drawing = document.getElementById('calc-graph');
    return drawing.getScreenCTM().a * parseFloat(getComputedStyle(drawing).fontSize);
}"""
SCROLLS = "(selector) => { const box = document.querySelector(selector); return box.scrollWidth > box.clientWidth; }"


@contextmanager
def at_width(page, width, media="screen"):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    yield
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(media="screen")


@pytest.mark.parametrize("model", ["score2/model", "reveal/model"])
def test_every_label_is_whole_on_a_phone_and_in_compare(show, model):
    page = show(calculator_page(built(model), ()))
    for compare, width in product((False, True), (375, 1280)):
        page.set_checked("#calc-compare", compare)
        with at_width(page, width):
            assert not page.evaluate(CUT_LISTS)
            assert not page.evaluate(SCROLLS, "html")


@pytest.fixture(scope="module")
def pbc():
    folder = ROOT / "literature" / "pbc"
    return synthbn.learn(folder / "pbc.csv", plan=folder / "layered.toml", bootstrap=5).value


def test_the_pbc_network_is_readable_on_a_phone_whole_on_a_desktop_and_legible_in_print(show, pbc):
    page = show(calculator_page(pbc, ()))
    for width, media, least in (
        (375, "screen", 12),
        (1280, "screen", 12.9),
        (1920, "screen", 12.9),
        (658, "print", 9.33),
    ):
        with at_width(page, width, media):
            assert page.is_visible("#calc-graph")
            assert page.evaluate(TYPE_SIZE) >= least  # 9.33 px is 7 points
            assert page.evaluate(SCROLLS, ".calc-canvas") == (width == 375)
            assert not page.evaluate(SCROLLS, "html")


def test_a_network_too_large_for_a_page_is_printed_as_a_table(show):
    page = show(calculator_page(MODELS["30 factors"](), ()))
    assert not page.is_visible(".calc-arcs")
    with at_width(page, 658, "print"):
        assert (page.is_visible("#calc-graph"), page.locator(".calc-arcs th[scope=row]:visible").count()) == (False, 31)


def test_the_pbc_example_has_units_words_and_a_period_and_says_where_a_risk_is_borrowed(show, pbc):
    page = show(calculator_page(pbc, ()))
    assert {"bilirubin (mg/dL)", "enlarged liver"} <= set(page.locator("label.calc-name").all_inner_texts())
    assert page.inner_text(".calc-title").endswith("over a median follow-up of 4.7 years")
    assert pd.read_csv(ROOT / "literature/pbc/pbc.csv").time.median() / 365.25 == pytest.approx(4.7, abs=0.05)
    parents = [pbc[name] for name in pbc.outcome.parents]
    for row, states in enumerate(product(*(parent.states for parent in parents))):
        describe(page, pbc, **dict(zip(pbc.outcome.parents, states, strict=True)))
        is_borrowed = row in pbc.learned.analyses.counts[0].borrowed
        assert ("Under 5 patients, or none" in page.inner_text("#calc-result-0")) == is_borrowed
    assert pbc.learned.analyses.counts[0].borrowed


def test_a_page_shows_each_risk_as_a_percentage(show):
    network = built("breast/effects")
    cases = tuple(standard_scenarios(network))
    page = show(make_report(Subject((network,), cases), parts=["calculator", "firmness"]).html)
    assert page.locator("#scenarios .figure").all_inner_texts() == [f"{case.risk:.1%} risk" for case in cases]
    assert page.locator("#tornado b").first.inner_text() == page.inner_text("#calc-result-0 output")
    text = re.sub(r"[\d.]+ bits", "", " ".join(page.locator("#scenarios, #tornado, #breakdown").all_inner_texts()))
    assert not re.search(r"\b0\.\d{2,}", text)


def test_labels_stay_text_in_the_report_and_in_the_page_saved_from_it(show, tmp_path):
    labels = ["<script>alert(1)", "</script><img src=x>", "=1+1", "<!--", "__proto__"]
    factor = node(labels[1], [0.2] * 5, states=labels)
    outcome = node(labels[0], [[0.7, 0.3]] * 5, [labels[1]], "outcome", labels[1:3])
    network = replace(network_of(factor, outcome, title=labels[1]), description=labels[0])
    page = show(make_report(Subject((network,)), parts=["calculator", "appendix"]).html)
    page.select_option("#calc-state-0-0", "2")
    with page.expect_download() as download:
        page.click("#calc-save")
    page = show(download.value.path().read_text(encoding="utf-8"))
    assert page.locator("#calc-state-0-0 option").all_text_contents() == ["unknown", *labels]
    assert page.input_value("#calc-state-0-0") == "-1"
    assert page.inner_text(".calc-event") == "<script>alert(1): =1+1"
    assert page.inner_text("#calc-result-0 output") == "30.0%"
    assert page.inner_text(".lead") == labels[0]
    assert not page.locator("img, #part-appendix, #calc-save:visible").count()


def test_without_scripts_and_in_print_the_network_and_the_scenarios_remain(browser, tmp_path):
    url = write(tmp_path / "page.html", calculator_page(effects("logit", [2, 3]))).as_uri()
    for scripts, media in (False, "screen"), (True, "print"):
        page = browser.new_page(java_script_enabled=scripts, viewport={"width": 390, "height": 800})
        page.emulate_media(media=media)
        page.goto(url)
        assert page.locator("#calc-graph .node:visible").count() == 3
        assert page.locator("#scenarios article:visible").count() == 3
        assert page.is_visible("#calc-root") == scripts
        page.close()


def test_an_equations_helper_tables_stay_out_of_the_page():
    network = MODELS["30 factors"]()
    assert any(each.role == "helper" for each in network.nodes)
    assert [each["role"] for each in calculator_data(network, ())["nodes"] if each["table"]] == ["factor"] * 30


def test_the_threshold_slider_moves_by_keyboard_and_shows_the_counted_shares(show):
    """The expected shares are counted here, from the patients themselves."""
    rng = np.random.default_rng(4)
    risk = rng.uniform(0.05, 0.95, 200)
    event = rng.random(200) < risk
    found = assess([Prediction("A", risk, True, 0.3, risk > 1)], event * 1.0, np.arange(200), Log(), threshold=None)
    validated = Validated(found, (small(),), Input("cohort", "clinic.csv"), "y", ())
    page = show(make_report(Subject((small(),), validated=validated), parts=["validation"]).html)
    assert not page.is_visible("#thresholds details table")
    cuts = []
    for key in ("Tab", "ArrowRight", "PageUp", "ArrowLeft"):
        page.press("#threshold-1", key)
        spelt, *rates = page.locator(".threshold-slider output").all_inner_texts()
        cut, shown = float(spelt.removesuffix("%")) / 100, list(map(float, rates))
        called = risk >= cut
        counted = [called, called[event], ~called[~event], event[called], ~event[~called]]
        assert shown == pytest.approx([it.mean() for it in counted], abs=0.00051)
        assert page.get_attribute("#threshold-1", "aria-valuetext") == spelt
        cuts.append(cut)
    assert 0.3 == cuts[0] < cuts[1] < cuts[3] < cuts[2]
