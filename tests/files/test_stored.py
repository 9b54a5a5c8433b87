"""What earlier releases wrote must still open, whole. The expected risks are those that the release itself gave."""

import json
from math import exp

import pytest
from support import DATA, write

import synthbn
from synthbn.files.network_file import FORMAT_VERSION, network_text
from synthbn.model.evidence import Vote
from synthbn.model.provenance import Described
from synthbn.report.parts.manuscript import input_hashes

STORED = DATA / "stored"
NETWORKS = [
    pytest.param(path.with_name(f"{kind}.json"), cases, id=f"{path.parent.name}-{kind}")
    for path in sorted(STORED.glob("*/risks.json"))
    for kind, cases in json.loads(path.read_text()).items()
]


def lost(stored, now, key=""):
    """The keys of whatever is stored but no longer held."""
    if isinstance(stored, dict) and isinstance(now, dict):
        return [it for name in stored for it in lost(stored[name], now.get(name, ...), f"{key}.{name}")]
    if isinstance(stored, list) and isinstance(now, list) and len(stored) == len(now):
        return [it for pair in zip(stored, now, strict=True) for it in lost(*pair, key)]
    return [] if stored == now else [key]


def with_sentences(network):
    """As stored now, and with the sentences made from its records where format 1 had them."""
    now = json.loads(network_text(network)) | {"inputs": input_hashes(network.inputs)}
    for entry, node in zip(now["nodes"], network.nodes, strict=True):
        assert not isinstance(node.source, Described)
        entry["source"] = str(node.source)
    if evidence := now["evidence"]:
        for entry, row in zip(evidence["left_out"], network.evidence.left_out, strict=True):
            entry["reason"] = row.reason
        for ranking in filter(None, [evidence["ranking"], (evidence["low_risk"] or {}).get("ranking")]):
            for vote in (vote for weight in ranking["weights"] for vote in weight["votes"]):
                vote["not_counted"] = Vote(**vote).not_counted
    return now


def scored(network, case):
    (patient,) = synthbn.scenario(network, given=case["given"], horizon=case["horizon"]).value
    return patient


def test_a_stored_cox_network_that_assumed_even_shares_says_so_and_stays_so(tmp_path):
    saved_again = write(tmp_path / "network.json", network_text(synthbn.load(STORED / "1" / "cox.json")))
    result = synthbn.scenario(saved_again, given={}, horizon=5)
    assert result.value[0].risk == pytest.approx(0.22451508849383722)  # as the release gave
    assert "even-shares" in [note.code for note in result.notes if note.level == "warning"]


def test_each_format_has_examples_of_every_kind():
    for version in range(1, FORMAT_VERSION + 1):
        paths = (STORED / str(version)).glob("*.json")
        kinds = {json.loads(path.read_text(encoding="utf-8")).get("method") for path in paths}
        assert kinds >= {"ranked", "effects", "cox", "learned", "imported"}


@pytest.mark.parametrize(("path", "cases"), NETWORKS)
def test_a_stored_network_opens_whole_and_gives_the_same_risks(path, cases):
    network = synthbn.load(path)
    stored = json.loads(path.read_text(encoding="utf-8"))
    now = with_sentences(network) if stored["format_version"] == 1 else json.loads(network_text(network))
    assert set(lost(stored, now)) <= {".synthbn_version", ".format_version"}
    for case in cases:
        found = scored(network, case)
        assert (found.risk, found.risk_lower) == pytest.approx((case["risk"], case["risk_lower"]), abs=1e-12)


@pytest.mark.parametrize(("path", "cases"), [it for it in NETWORKS if it.values[0].with_suffix(".toml").exists()])
def test_a_stored_model_file_and_its_sheet_still_build(path, cases):
    network = synthbn.load(path.with_suffix(".toml"))
    margin = 0.03 if network.method == "effects" else 1e-9  # the joint fit may improve
    for case in cases:
        patient = scored(network, case)
        if patient.to_enter:  # a Cox model with no prevalences, whose old risk was invented
            assert patient.risk_range[0] < case["risk"] < patient.risk_range[1]
        else:
            assert patient.risk == pytest.approx(case["risk"], abs=margin)


@pytest.mark.parametrize("path", sorted(STORED.glob("*/plan.toml")), ids=lambda path: path.parent.name)
def test_a_stored_plan_still_runs(path):
    network = synthbn.learn(path.with_name("simulated_cohort.csv"), plan=path, bootstrap=2).value
    assert network.outcome.parents == synthbn.load(path.with_name("learned.json")).outcome.parents


def test_format_1_gives_up_its_history_as_records():
    network = synthbn.load(STORED / "1" / "updated_twice.json")
    assert [(each.role, each.name, each.simulated) for each in network.inputs] == [
        ("model", "effects.toml", False),
        ("sheet", "simulated_studies.csv", True),
        ("reference", "simulated_cohort.csv", True),
        ("update", 'north, by "x".csv', False),
        ("update", "the data frame", False),
    ]
    first = network.outcome.source.prior
    assert (first.cohort, first.horizon, first.prior.overall_risk) == ('north, by "x".csv', "5 years", 0.2)
    assert synthbn.load(STORED / "1" / "typed_weights.json").outcome.has_typed_weights


def test_a_stored_export_keeps_its_equation_and_times():
    given = {"age": 74, "sex": "Male", "stage": "I"}
    (patient,) = synthbn.scenario(STORED / "1" / "cox.bif", given=given, horizon=5).value
    assert patient.risk == pytest.approx(1 - 0.85 ** exp(0.3 * 1.4))  # by hand, from cox.toml


@pytest.mark.parametrize("damage", [{"nodes": 3}, {"nodes": [{}]}, {"inputs": []}, {"notes": [1]}, {"evidence": [1]}])
def test_a_damaged_file_of_format_1_is_refused_in_words(tmp_path, damage):
    stored = json.loads((STORED / "1" / "effects.json").read_text(encoding="utf-8"))
    with pytest.raises(synthbn.InputError, match="damaged"):
        synthbn.load(write(tmp_path / "network.json", json.dumps(stored | damage)))
