"""A file read in many parts gives what it gives as one part, which is the expected value throughout."""

import pickle
import random
import re
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from equations import equation_network, random_equation, random_factors
from networks import network_of, node
from support import write

import synthbn
from synthbn.files import limits
from synthbn.files.network_file import network_text
from synthbn.files.table import parts as table_parts
from synthbn.files.table import text as table_text
from synthbn.files.table.reader import read_table
from synthbn.model.problems import InputError, Log

NETWORK = network_of(
    node("size", [0.5, 0.3, 0.2], states=["<3", "3-5", ">5"]),
    node("smoker", [0.6, 0.4], states=["No", "Yes"]),
    node(
        "y",
        [[[0.9, 0.1], [0.8, 0.2]], [[0.7, 0.3], [0.6, 0.4]], [[0.5, 0.5], [0.4, 0.6]]],
        ["size", "smoker"],
        "outcome",
    ),
)


@pytest.fixture
def in_parts(monkeypatch):
    def shrink(cells=400, rows=130):
        monkeypatch.setattr(table_text, "BLOCK_CELLS", cells)
        monkeypatch.setattr(table_parts, "PART_CELLS", 10 * rows)
        monkeypatch.setattr(table_parts, "HELD_PARTS", 1000 if rows % 2 else 1)  # held, or read again

    return shrink


def outcome(cohort, out):
    try:
        notes = synthbn.predict(NETWORK, cohort, out).notes
    except InputError as error:
        assert list(out.parent.iterdir()) == [cohort]
        return error.problems, None
    written = pq.read_table(out) if out.suffix == ".parquet" else out.read_bytes()
    out.unlink()
    return notes, written


def awkward_file(seed):
    rng = random.Random(seed)
    mark, point = rng.choice([",.", ";,", "\t."])
    notes = ["ok", "", '"two\nlines"', f'"a{mark} ""b""\r\n\r\nc"', '5" nail', "=1+1"]
    rows = [
        [
            f"P{i}",
            f"{rng.uniform(1, 8):.2f}".replace(".", point),
            rng.choice(["Yes", "no", "", "NA"]),
            rng.choice(notes),
        ]
        for i in range(600)
    ]
    header = ["id", "size", "smoker", "remark"]
    fillers = [[], [""] * 4, header, ["---"] * 4, ["p7 ", "2", "Yes", ""], ["R", "", "", "", ""]]
    fillers += [["", f"1{point}234", "No", ""]] if point == "," else []
    wrong = [["S", "999", "No", ""], ["T", "big", "No", ""], ["U", "2", "No", "", "extra"], ["V", "2", "No", '"open']]
    for _ in range(40):
        rows.insert(rng.randrange(len(rows)), rng.choice(fillers))
    for i in range(30 if seed % 4 == 3 else 0):
        rows.insert(
            rng.randrange(len(rows)), rng.choice([*wrong[: seed // 4 + 1], ["Q", "2"], ["", "2", f"perhaps {i}", ""]])
        )
    rows += [["Z", "4", "Yes", "Müller für Größe"], [], ["Note: these are simulated."], []]
    text = rng.choice(["\n", "\r\n"]).join(map(mark.join, [["Simulated cohort"], [], header, *rows]))
    return text.encode(["utf-8", "utf-16", "cp1252"][seed % 3])


@pytest.mark.parametrize("seed", range(16))
def test_an_awkward_file_gives_the_same_rows_notes_and_errors_in_parts(tmp_path, in_parts, seed):
    (cohort := tmp_path / "c.csv").write_bytes(awkward_file(seed))
    out = tmp_path / ("o.parquet" if seed % 4 == 2 else "o.csv")
    whole = outcome(cohort, out)
    assert (whole[1] is None) == (seed % 4 == 3)
    in_parts(cells=[500, 25][seed % 2])
    assert outcome(cohort, out) == whole


def plain(rows=400):
    return "id,size,smoker\n" + "".join(f"{i},{i % 7 + 1}.5,Yes\n" for i in range(rows))


def test_a_bad_cell_on_the_last_row_leaves_the_earlier_output_and_nothing_else(tmp_path, in_parts):
    cohort, out = write(tmp_path / "c.csv", plain() + "400,2,perhaps\n"), write(tmp_path / "o.csv", "earlier")
    in_parts()
    with pytest.raises(InputError, match=r'cell C402: "perhaps" is in no state'):
        synthbn.predict(NETWORK, cohort, out)
    assert set(tmp_path.iterdir()) == {cohort, out} and out.read_text() == "earlier"


def test_late_rows_count_for_the_whole_file(tmp_path, in_parts):
    cohort, told = write(tmp_path / "c.csv", plain() + "3,2,NA\nü,2,Yes\n"), []
    in_parts()
    result = synthbn.predict(NETWORK, cohort, out := tmp_path / "o.csv", progress=lambda *it: told.append(it))
    assert result.value is None and result.rows == [{"patients": 402, "incomplete": 1}]
    assert 'The patient "3" is in rows 5, 402.' in [note.message for note in result.notes]
    lines = out.read_text(encoding="utf-8").splitlines()
    assert (lines[0], lines[1], lines[-1]) == ("\ufeffid,size,smoker,risk", "0,1.5,Yes,0.2", "ü,2,Yes,0.2")
    assert told == sorted(told) and told[0][0] == "Reading"
    assert told[-4:] == [("Scoring", done, 402) for done in (130, 260, 390, 402)]


def test_only_a_terminal_gets_a_progress_bar(run, tmp_path, in_parts, monkeypatch):
    asked = (
        "predict",
        write(tmp_path / "n.json", network_text(NETWORK)),
        write(tmp_path / "c.csv", plain()),
        "-o",
        "o.csv",
    )
    in_parts()
    assert "Scoring" not in run(*asked).stderr
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    assert re.search(r"Scoring +\[#+\] +100%", run(*asked).stderr)


def test_a_missing_code_is_judged_by_the_whole_column(tmp_path, in_parts):
    in_parts()
    text = plain().replace("0,1.5", "0,999", 1)
    with pytest.raises(InputError, match=r"cell B2: .* looks like a code"):
        synthbn.predict(NETWORK, write(tmp_path / "c.csv", text))
    assert len(synthbn.predict(NETWORK, write(tmp_path / "c.csv", text + "x,850,No\n")).value) == 401


def test_only_what_is_streamed_has_the_higher_limits(tmp_path, monkeypatch):
    cohort = write(tmp_path / "c.csv", plain())
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="limit is 10"):
        read_table(cohort, Log())
    assert synthbn.predict(NETWORK, cohort, tmp_path / "o.csv").files
    monkeypatch.setattr(limits, "STREAMED_ROWS", 20)
    with pytest.raises(InputError, match="limit is 20"):
        synthbn.predict(NETWORK, cohort, tmp_path / "o.csv")


def test_parquet_keeps_its_column_types(tmp_path, in_parts):
    table = pa.table(
        {
            "id": pa.array([2**60 + i for i in range(299)] + [2**60], pa.int64()),
            "size": pa.array([2.1, None, 7] * 100, pa.float32()),
            "smoker": pa.array(["Yes", "No", None] * 100).dictionary_encode(),
            "code": ["12"] * 300,
            "visits": pa.array([1] * 299 + [None], pa.int8()),
            "seen": [date(2020, 1, 2)] * 300,
            "cost": [Decimal("1.50")] * 300,
            "doses": [[1, 2]] * 300,
        }
    )
    pq.write_table(table, cohort := tmp_path / "c.parquet", row_group_size=70)
    as_text = outcome(cohort, tmp_path / "o.csv")
    in_parts()
    notes, written = outcome(cohort, tmp_path / "o.parquet")
    kept = written.drop_columns("risk")
    assert kept.schema == pq.read_schema(cohort) and kept.to_pydict() == table.to_pydict()
    assert written["risk"].to_pylist()[:3] == pytest.approx([0.2, 0.5 * 0.1 + 0.3 * 0.3 + 0.2 * 0.5, 0.54])
    assert any("is in rows 1, 300" in note.message for note in notes)
    assert outcome(cohort, tmp_path / "o.csv") == as_text


def test_a_frames_long_ids_survive_parquet(tmp_path):
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "size": 2, "smoker": np.array(["No", None])})
    synthbn.predict(NETWORK, frame.astype({"smoker": object}), tmp_path / "o.parquet")
    pd.testing.assert_series_equal(pd.read_parquet(tmp_path / "o.parquet")["id"], frame["id"])


def effects_cohort():
    factors, rng = random_factors(1, [3] * 5), np.random.default_rng(1)
    network = equation_network(random_equation(1, factors), factors)
    return network, pd.DataFrame({it.name: rng.choice([*it.states, None], 400) for it in factors}).assign(id=range(400))


def test_risks_and_intervals_keep_every_digit(tmp_path, in_parts):
    network, frame = effects_cohort()
    frame.to_csv(cohort := tmp_path / "c.csv", index=False)
    in_parts()
    synthbn.predict(network, cohort, tmp_path / "o.csv")
    written, added = pd.read_csv(tmp_path / "o.csv", dtype=str), ["risk", "risk_lower", "risk_upper"]
    pd.testing.assert_frame_equal(
        written[added].map(float), synthbn.predict(network, frame).value[added], check_exact=True
    )


def test_a_frames_numbers_are_read_as_their_text_would_be():
    def said(frame):
        with pytest.raises(InputError) as caught:
            synthbn.predict(NETWORK, frame)
        return caught.value.problems

    frame = pd.DataFrame({"id": [1, 2, 2, 3, 4], "size": [2.5, 999, np.inf, None, 4], "smoker": [7, 7, 0.5, 1, 1]})
    text = pd.DataFrame({"id": [*"12234"], "size": ["2.5", "999", "inf", "", "4"], "smoker": [*"77", "0.5", *"11"]})
    assert said(frame) == said(text)


def test_dask_partitions_give_the_risks_of_the_whole():
    dask = pytest.importorskip("dask.dataframe")
    network, frame = effects_cohort()
    network = pickle.loads(pickle.dumps(network))

    def score(partition):
        return synthbn.predict(network, partition).value

    patients = dask.from_pandas(frame, npartitions=4)
    patients = patients[patients["id"] >= 100]
    assert len(patients.partitions[0]) == 0
    scored = patients.map_partitions(score, meta=score(patients.head(0))).compute()
    added = ["risk", "risk_lower", "risk_upper"]
    pd.testing.assert_frame_equal(scored[added], score(frame)[added].iloc[100:], rtol=1e-12, atol=0)
