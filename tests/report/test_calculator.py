"""The calculator in a real browser. Expected values are the Python engine's, which its own tests hold to peers."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from equations import equation_network, random_equation, random_factors
from networks import chain_network, network_of, node, patients_of, random_network, random_patients
from support import ROOT, write

from synthbn.api.loading import open_model
from synthbn.inference.horizon import at_horizon
from synthbn.inference.risk import risks
from synthbn.inference.score import posterior
from synthbn.methods.shared.equation_nodes import timed_nodes
from synthbn.model.equation import Part
from synthbn.model.patients import Patients
from synthbn.model.problems import Log
from synthbn.model.provenance import Described, Input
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


def built(name):
    return open_model(ROOT / "literature" / f"{name}.toml", Log()).network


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
    "Cox with logarithms": lambda: built("framingham/model"),
    "Cox with interactions": lambda: built("score2/model"),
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
    for key in list(values)[: 4 * (row == 0)]:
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
    network, count = MODELS[kind](), 16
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
    assert "no chance to these factors together" in page.inner_text("#calc-result-0")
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
    worst = float(page.inner_text("#scenarios article:last-child .figure").split()[0])
    assert page.inner_text("#calc-result-0 output") == f"{worst:.1%}"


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
        cut, *shown = map(float, page.locator(".threshold-slider output").all_inner_texts())
        called = risk >= cut
        counted = [called, called[event], ~called[~event], event[called], ~event[~called]]
        assert shown == pytest.approx([it.mean() for it in counted], abs=0.00051)
        assert float(page.get_attribute("#threshold-1", "aria-valuetext")) == cut
        cuts.append(cut)
    assert 0.3 == cuts[0] < cuts[1] < cuts[3] < cuts[2]
