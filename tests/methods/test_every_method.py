"""What every method must do. A new one needs only an example here."""

import re
import shutil

import pytest
from support import DATA, ROOT

import synthbn
from synthbn.files.network_file import network_text, read_network
from synthbn.methods import METHODS
from synthbn.methods.account import Citations
from synthbn.methods.protocol import FileMethod, method_named
from synthbn.model.problems import Log

STORED = DATA / "stored" / "1"
EXAMPLES = {
    "ranked": STORED / "ranked.toml",
    "effects": STORED / "effects.toml",
    "cox": STORED / "cox.toml",
    "learned": STORED / "learned.json",
    "imported": STORED / "imported.json",
}
FROM_FILES = [name for name in METHODS if isinstance(method_named(name), FileMethod)]


@pytest.fixture(scope="module", params=METHODS)
def network(request):
    made = synthbn.load(EXAMPLES[request.param])
    assert made.method == request.param
    return made


def test_each_package_with_a_method_is_listed():
    assert {path.parent.name for path in (ROOT / "synthbn" / "methods").glob("*/method.py")} == set(METHODS)


def test_its_network_is_stored_whole_and_orders_the_standard_cases(network, tmp_path):
    path = tmp_path / "network.json"
    path.write_text(network_text(network), encoding="utf-8")
    assert network_text(read_network(path)) == network_text(network)
    best, middle, worst = synthbn.scenario(path, horizon=_last_time(network)).value
    assert all(0 <= best.risk <= risk <= worst.risk <= 1 for risk in middle.risk_range or [middle.risk])


def _last_time(network):
    return float(network.timeline.times[-1]) if network.timeline else None


def test_it_gives_an_account_of_itself_and_cites_in_order(network):
    cite = Citations()
    account = method_named(network.method).account(network, cite)
    assert account.rests_on and account.limits
    assert all(sentence.endswith(".") for sentence in (*account.rests_on, *account.limits, *account.methods))
    numbers = dict.fromkeys(re.findall(r"\[(\d+)\]", " ".join(account.methods)))
    assert list(map(int, numbers)) == list(range(1, len(cite.references) + 1))


def test_it_learns_from_patients_or_says_what_to_do_instead(network):
    method = method_named(network.method)
    try:
        learner = method.learner(network, _last_time(network) or 0.0, Log())
    except synthbn.InputError as error:
        assert [(problem.code, bool(problem.fix)) for problem in error.problems] == [("cannot-update", True)]
    else:
        assert sum(chance for chance, _ in learner.prior) == pytest.approx(1)
        assert method.account(network, Citations()).update


@pytest.mark.parametrize("name", FROM_FILES)
def test_it_refuses_a_key_that_is_not_its_own(name, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    path = tmp_path / EXAMPLES[name].name
    path.write_text(path.read_text(encoding="utf-8").replace("[outcome]", "[outcome]\nnaem = 1"), encoding="utf-8")
    with pytest.raises(synthbn.InputError, match='did you mean "name"') as caught:
        synthbn.load(path)
    assert [problem.place.key for problem in caught.value.problems] == ["outcome.naem"]


@pytest.mark.parametrize("name", METHODS)
def test_no_other_code_asks_whether_a_network_has_this_method(name):
    asks = re.compile(rf"""\.method (?:[!=]=|in|not in) [^:\n]*["']{name}["']""")
    paths = [*(ROOT / "synthbn").rglob("*.py"), *(ROOT / "templates").rglob("*.html")]
    # The workbench edits a model file, and so has a panel for each method's own keys.
    paths = [path for path in paths if "workbench" not in path.relative_to(ROOT).parts]
    assert not [path.name for path in paths if asks.search(path.read_text(encoding="utf-8"))]
