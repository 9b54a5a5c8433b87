import logging
import tempfile

import numpy as np
import pandas as pd
import pytest
from simulated_networks import simulate, skeleton_f1, with_gaps
from support import DATA, ROOT, write

import synthbn
from synthbn.cli.cohorts import progress_lines
from synthbn.files.network_file import network_text
from synthbn.methods.learned import from_cohort
from synthbn.methods.learned.structure.runs import Search

PBC = ROOT / "literature" / "pbc"


def frame_of(codes):
    return pd.DataFrame({f"v{k}": np.where(row < 0, "", row.astype(str)) for k, row in enumerate(codes)})


def firm_arcs(network):
    return [(int(a.parent[1:]), int(a.child[1:])) for a in network.learned.arcs if a.frequency >= 0.5]


def said(result):
    return "\n".join(map(str, result.notes))


@pytest.fixture
def simulated():
    rng = np.random.default_rng(0)
    age = rng.normal(60, 10, 300).round(1)
    died = rng.random(300) < 1 / (1 + np.exp((60 - age) / 4))
    relapse = np.where(rng.random(300) < 0.9, died, ~died)
    columns = {"age": age, "sex": rng.choice(["F", "M"], 300), "relapse": relapse * 1, "died": died * 1}
    return pd.DataFrame(columns)


@pytest.fixture
def learn(tmp_path):
    def learn(cohort, plan="", **options):
        return synthbn.learn(
            cohort, plan=write(tmp_path / "plan.toml", "bootstrap = 4\nstarts = 3\n" + plan), **options
        )

    return learn


@pytest.fixture
def arcs_only(monkeypatch):
    """Cross-validation learns five more networks, which say nothing of the arcs."""
    monkeypatch.setattr(from_cohort, "held_out_performance", lambda *_: ())


@pytest.mark.usefixtures("no_drawings")
def test_the_command_recovers_a_known_network_within_its_layers(run, tmp_path, arcs_only):
    codes, _, true, layers = simulate(20, 5000, np.random.default_rng(1))
    frame_of(codes).to_csv("simulated.csv", index=False)
    lines = [f"L{n} = {[f'v{k}' for k in range(20) if layers[k] == n]}" for n in range(4)]
    plan = write(tmp_path / "plan.toml", "\n".join(["[layers]", *lines]))
    run("learn", "simulated.csv", "--plan", plan, "--bootstrap", 6, "-o", "out")
    seen = pd.read_csv("out/arcs.csv")
    assert list(seen) == ["from", "to", "frequency"]
    arcs = [(int(a[1:]), int(b[1:]), share) for a, b, share in seen.to_numpy()]
    assert skeleton_f1([(a, b) for a, b, share in arcs if share >= 0.5], true) >= 0.9
    assert all(layers[a] <= layers[b] for a, b, _ in arcs)
    assert (tmp_path / "out" / "report.html").exists()


def test_em_recovers_it_with_a_fifth_missing_where_complete_rows_do_not(learn, arcs_only):
    rng = np.random.default_rng(1)
    codes, _, true, _ = simulate(20, 5000, rng)
    codes = with_gaps(codes, rng)
    em, complete = (learn(frame_of(each)).value for each in (codes, codes[:, (codes >= 0).all(axis=0)]))
    assert (em.learned.method, em.learned.left_out) == ("em", {})
    assert skeleton_f1(firm_arcs(em), true) >= 0.9 > skeleton_f1(firm_arcs(complete), true)


def test_columns_that_cannot_predict_are_left_out_and_named(learn, simulated):
    n = range(300)
    extra = {"Patient ID": [f"A{k}" for k in n], "n": n, "seen": [f"2020-01-{k % 28 + 1:02}" for k in n]}
    extra |= {"notes": [f"text {k}" for k in n], "site": "A", "fu_months": np.arange(300) % 40}
    result = learn(simulated.assign(**extra))
    assert result.value.learned.left_out.keys() == extra.keys()
    assert all(f'"{name}"' in said(result) for name in extra)
    assert "text 1" not in network_text(result.value)
    assert (result.value.outcome.name, {v.name for v in result.value.factors}) == ("died", {"age", "sex"})


def test_the_scale_that_defines_an_outcome_does_not_predict_it(learn):
    network = learn(DATA / "asah.csv").value  # a poor outcome is a Glasgow Outcome Scale of 1 to 3
    assert network["gos6"].role == "group"
    assert network.learned.performance[0].auc < 0.9


def test_a_table_is_the_counts_with_one_added_and_drop_out_is_never_imputed(learn):
    cohort = pd.DataFrame({"x": ["a"] * 22 + ["b"] * 10, "y": ["1"] * 12 + ["0"] * 5 + [""] * 5 + ["0"] * 10})
    plan = 'method = "layered"\nrequired = ["x -> y"]\n[outcomes.y]\n'
    node = learn(cohort, plan + 'dropout = "Left"').value["y"]
    assert node.states == ("0", "Left", "1")
    assert node.table == pytest.approx(np.array([[6, 6, 13], [11, 1, 1]]) / [[25], [13]])
    without = learn(cohort, plan + "event = 0")
    assert without.value["y"].table[0] == pytest.approx(np.array([13, 6]) / 19)
    assert "5 patients with a blank outcome" in said(without)


def test_no_outcome_is_evidence_and_other_commands_take_the_network(run, learn, simulated, tmp_path):
    simulated.to_csv("cohort.csv", index=False)
    network = learn("cohort.csv", 'required = ["died -> relapse"]', outcomes=["relapse", "died"]).value
    assert network.outcome.name == "relapse"
    write(tmp_path / "network.json", network_text(network))
    simulated.drop(columns=["relapse", "died"]).to_csv("blind.csv", index=False)
    for name in ("cohort", "blind"):
        run("predict", "network.json", f"{name}.csv", "--target", "died", "-o", f"{name}_risks.csv")
    assert pd.read_csv("cohort_risks.csv").risk.equals(pd.read_csv("blind_risks.csv").risk)
    judged = run("validate", "network.json", "cohort.csv", "--outcome", "died")
    assert "learned from these same patients" in judged.stderr
    assert (
        judged.stdout == run("validate", "network.json", "cohort.csv", "--outcome", "died", "--target", "died").stdout
    )
    assert "synthbn learn" in run("update", "network.json", "cohort.csv", "--outcome", "died", "-o", "u", code=1).stderr
    run("explain", "network.json")
    run("export", "network.json", "-o", "network.xdsl")


def test_cross_validation_finds_no_skill_in_noise_and_bins_each_fold_anew(learn, monkeypatch):
    rng, states, impute = np.random.default_rng(2), set(), from_cohort.imputed_by_draws
    monkeypatch.setattr(
        from_cohort, "imputed_by_draws", lambda it, *rest: states.add(it.variables[0].states) or impute(it, *rest)
    )
    noise = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc")).assign(y=rng.integers(2, size=400))
    (found,) = learn(noise, 'required = ["a -> y", "b -> y", "c -> y"]').value.learned.performance
    assert found.auc == pytest.approx(0.5, abs=0.09)
    assert found.brier > found.brier_rate_only
    assert len(states) == 6


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('required = ["died -> age"]\n[layers]\na = ["age"]\nb = ["died"]', "line 3, required: The required arc"),
        ('required = ["age -> sex"]\nforbidden = [["Age", "sex"]]', "is also forbidden"),
        ('required = ["age -> sex", "sex -> age"]', "closes a cycle"),
        ('required = ["age -> died", "sex -> died"]\nmax_parents = 1', "max_parents = 1"),
        ('required = ["age", "sex"]', '["from", "to"]'),
        ('[layers]\na = ["age"]\nb = ["age", "died"]', 'line 5, layers.b: "age" is in both'),
        ('columns = ["agee", "died"]', 'did you mean "age"?'),
        ('columns = ["age", "died"]\nleave_out = "age"', "also in leave_out"),
        ('method = "em"\nscore = "k2"', "climbs on BIC"),
        ('method = "em"\nimputation = "mode"', "fills its own gaps"),
        ("[variables.age]\nbins = 3\ncuts = [50]", "keep one"),
        ("[variables.age]\ncut = [50]", 'did you mean "cuts"?'),
        ('[sweep]\nvariable = "age"\ngivn = {}', 'did you mean "given"?'),
        ('[outcomes.died]\nevent = "Dead"', 'line 4, outcomes.died.event: "Dead" is not a state'),
        ('variables.sex.labels = { F = "Female", X = "Other" }', '"M" is in no state'),
    ],
)
def test_a_plan_that_cannot_be_followed_is_refused_with_its_place(learn, simulated, plan, message):
    with pytest.raises(synthbn.InputError) as refused:
        learn(simulated, plan)
    assert message in str(refused.value)


@pytest.mark.parametrize(("cell", "message"), [("999", "code for a missing value"), ("6o", '"6o"')])
def test_a_slip_among_numbers_is_refused(learn, simulated, cell, message):
    with pytest.raises(synthbn.InputError, match=message):
        learn(simulated.assign(age=[cell, *simulated.age[1:]]))


def test_the_literature_lends_its_states(learn, tmp_path):
    breast = ROOT / "literature" / "breast"
    literature = synthbn.load(breast / "effects.toml")
    write(tmp_path / "prior.json", network_text(literature))
    network = learn(breast / "gbsg.csv", 'literature = "prior.json"', outcomes="status").value
    assert network["size"].states == next(v for v in literature.factors if "size" in v.name).states
    assert network.outcome.source.literature_prior
    assert network.learned.analyses.literature
    assert not [arc for arc in network.learned.arcs if arc.parent == "status" and arc.child in ("nodes", "size")]
    assert "nodes" in network.outcome.parents


def test_intervals_for_patients_wait_to_be_asked_for_and_those_of_performance_do_not(learn, simulated):
    plain, asked = (learn(simulated, plan, bootstrap=40) for plan in ("", 'sweep.variable = "age"'))
    assert [it.value.learned.analyses.bootstraps for it in (plain, asked)] == [0, 40]
    (row,) = plain.details["Cross-validated performance"]
    assert all(row[f"{key}_lower"] < row[key] < row[f"{key}_upper"] for key in ("auc", "brier"))


def test_failed_runs_are_counted_and_left_out_of_the_frequencies(learn, simulated, monkeypatch):
    bootstrap = Search.bootstrap
    monkeypatch.setattr(Search, "bootstrap", lambda self, k: bootstrap(self, k) if k else 1 / 0)
    result = learn(simulated, 'required = ["age -> died"]')
    assert (result.value.learned.failed_runs, result.value.learned.arcs[0].frequency) == (1, 1)
    assert "1 of 4 bootstraps failed" in said(result)


@pytest.mark.parametrize("method", ["layered", "em"])
@pytest.mark.usefixtures("no_drawings")
def test_a_seed_gives_the_same_network_whatever_the_jobs_or_the_order_of_columns(learn, method):
    cohort, plan = (
        pd.read_csv(PBC / "pbc.csv")[["status", "age", "bili", "hepato", "stage", "copper"]],
        f'method = "{method}"',
    )
    first = learn(cohort, plan, outcomes="status=2").value
    turned = learn(cohort.iloc[:, ::-1], plan, outcomes="status=2", jobs=2).value
    assert network_text(first) == network_text(turned).replace(turned.learned.rows_hash, first.learned.rows_hash)


def test_a_dask_cluster_gives_the_same_network_and_stores_no_patients(learn, simulated, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(distributed.Client, "scatter", lambda *_, **__: pytest.fail("scattered"))
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    local |= {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, processes=False, local_directory=tmp_path, **local) as cluster:
        found = learn(simulated, dask=cluster.scheduler_address).value
        assert cluster.workers[0].state.executed_count >= 1
    assert network_text(found) == network_text(learn(simulated).value)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, RuntimeError])
@pytest.mark.usefixtures("no_drawings")
def test_no_temporary_file_is_made_for_a_large_cohort_even_when_stopped(learn, tmp_path, monkeypatch, stop):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("JOBLIB_TEMP_FOLDER", str(scratch))
    codes = np.random.default_rng(0).integers(2, size=(9, 60_000))  # over the megabyte from which joblib maps to a file
    during = []

    def progress(*_):
        during.append([path for path in scratch.rglob("*") if path.is_file()])
        raise stop

    with pytest.raises(stop):
        learn(frame_of(codes), jobs=2, progress=progress)
    assert during == [[]]
    assert not [path for path in scratch.rglob("*") if path.is_file()]


@pytest.mark.parametrize("plan", ["layered.toml", "em.toml"])
def test_the_bundled_plans_find_that_bilirubin_goes_with_death(learn, plan, arcs_only):
    """Bilirubin is the strongest term of the Mayo model (Dickson et al., 1989)."""
    network = learn(PBC / "pbc.csv", (PBC / plan).read_text()).value
    low, high = (synthbn.scenario(network, given={"bili": level}).rows[0]["risk"] for level in (0.5, 10))
    assert high > 2 * low


def test_progress_is_printed_only_once_a_run_is_long(monkeypatch, capsys):
    monkeypatch.setattr("synthbn.cli.cohorts.monotonic", iter([0, 1, 60, 60]).__next__)
    tell = progress_lines()
    tell("Bootstraps", 1, 200)
    tell("Bootstraps", 2, 200)
    assert capsys.readouterr() == ("", "Bootstraps: 2 of 200\n")


def test_a_remark_on_a_cell_reaches_the_user_and_not_the_network():
    frame = pd.read_csv(DATA / "rossi.csv", dtype=str)[["fin", "age", "arrest"]]
    frame.loc[3, "age"] = "n/a"
    result = synthbn.learn(frame, outcomes="arrest", bootstrap=2)
    assert "read-as-unknown" in {note.code for note in result.notes}
    assert "read-as-unknown" not in {note.code for note in result.value.notes}


def test_a_value_that_the_plan_lacks_is_not_answered_with_a_model_files_line(tmp_path):
    plan = write(tmp_path / "plan.toml", '[variables.fin]\nlabels = { "0" = "None", "2" = "Aid" }')
    with pytest.raises(synthbn.InputError) as raised:
        synthbn.learn(DATA / "rossi.csv", plan=plan)
    (problem,) = (problem for problem in raised.value.problems if problem.level == "error")
    assert (problem.code, problem.answers) == ("bad-cell", ())


def test_a_plan_names_a_column_and_gives_its_unit_and_the_period(learn):
    plan = 'period = "a year"\ncolumns = ["fin", "age"]\noutcomes.arrest = {}\n'
    plan += 'variables.age = { name = "%s", unit = "years" }'
    network = learn(DATA / "rossi.csv", plan % "age at release").value
    assert (network["age at release"].variable.unit, network.period) == ("years", "a year")
    assert (
        synthbn.scenario(network, given={"age": "240 months"}).value
        == synthbn.scenario(network, given={"age at release": 20}).value
    )
    assert len(synthbn.predict(network, DATA / "rossi.csv").value) == 432
    with pytest.raises(synthbn.InputError, match="already the name of another column"):
        learn(DATA / "rossi.csv", plan % "prio")
