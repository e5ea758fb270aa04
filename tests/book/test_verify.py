import json
import shutil
from pathlib import Path
from subprocess import CompletedProcess

import nbformat
import numpy as np
import pandas as pd
import pytest

from corrk.data import published
from corrk.evaluation.statistics import significance
from scripts import verify
from scripts.verify import compare

RESULTS = Path(__file__).parents[2] / "results"


@pytest.mark.parametrize(
    ("table", "column", "change", "noticed"),
    [
        ("benchmark/runs.csv", "accuracy", lambda old: old + 1 / 620, False),
        ("benchmark/runs.csv", "accuracy", lambda old: old + 3 / 620, True),
        ("benchmark/runs.csv", "accuracy", lambda old: None, True),
        ("benchmark/runs.csv", "method", lambda old: "pc", True),
        ("benchmark/eigenvalues.csv", "gap", lambda old: old + 0.002, True),
        ("iris/figures.csv", "value", lambda old: old + 1, True),
        ("audit/tests.csv", "p_value", lambda old: old * 2, True),
        ("audit/run_counts.csv", "runs_won", lambda old: old - 1, False),
        ("audit/run_counts.csv", "runs_won", lambda old: old - 2, True),
        ("audit/claims.csv", "open", lambda old: 1 - old, True),
    ],
)
def test_verify_allows_a_prediction_or_two_and_no_more(tmp_path, table, column, change, noticed):
    record = (RESULTS / table).parent
    shutil.copytree(record, tmp_path, dirs_exist_ok=True)
    frame = pd.read_csv(RESULTS / table)
    frame.loc[0, column] = change(frame.loc[0, column])
    frame.to_csv(tmp_path / Path(table).name, index=False)
    assert bool(compare(record, tmp_path)) == noticed


def after(tmp_path, table, change):
    """What verify says of a real record, if `change` is made to one of its tables."""
    record = (RESULTS / table).parent
    shutil.copytree(record, tmp_path, dirs_exist_ok=True)
    frame = pd.read_csv(RESULTS / table)
    change(frame)
    frame.to_csv(tmp_path / Path(table).name, index=False)
    return compare(record, tmp_path)


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("audit/claims.csv", " beat| lead | best "),
        ("audit/leads.csv", " beat"),
        ("survey/gaps.csv", "lead"),
    ],
)
def test_verify_sees_every_reversed_lead_that_the_tolerance_would_hide(tmp_path, table, columns):
    recorded = pd.read_csv(RESULTS / table)
    leads = recorded.filter(regex=columns)
    small = (leads.abs() > 1e-5) & leads.abs().le(recorded["one_prediction"], axis=0)
    lines = after(tmp_path, table, lambda frame: frame.update(-leads[small]))
    assert len(lines) == small.sum(axis=None) > 0


def test_verify_allows_leads_to_move_if_no_verdict_does(tmp_path):
    def change(frame):
        leads = frame.filter(like=" beat")
        frame.update(leads + np.where(leads > 1e-5, 1e-3, -1e-3))

    assert after(tmp_path, "audit/claims.csv", change) == []


def test_verify_sees_a_tie_become_a_claim_that_holds(tmp_path):
    def change(frame):
        claim = "pc and dcb beat uc"
        frame.loc[frame[claim].abs().idxmin(), claim] = 3e-4

    (line,) = after(tmp_path, "audit/claims.csv", change)
    assert "holds" in line


@pytest.mark.parametrize(("p_value", "noticed"), [(0.049, False), (0.039, True), (0.061, True)])
def test_a_borderline_p_value_may_cross_5_percent_but_not_leave_its_band(
    tmp_path, p_value, noticed
):
    def change(frame):
        row = frame["method"] == "ridge"
        assert frame.loc[row, "p_value"].item() == pytest.approx(0.05, abs=5e-4)
        frame.loc[row, "p_value"] = p_value

    assert bool(after(tmp_path, "survey/ranking.csv", change)) == noticed


@pytest.mark.parametrize(
    ("name", "column"), [("benchmark/summary.csv", "accuracy"), ("audit/readings.csv", "pc")]
)
def test_verify_sees_a_quoted_accuracy_cease_to_be_reproduced(name, column):
    edge = published.ACCURACIES["leukemia", "pc"][1]  # the paper gives it as a lower bound
    row = {"cohort": "leukemia", "method": "pc", "samples": 38, "one_prediction": 1 / 350}
    far, inside, outside = (pd.DataFrame([row | {column: edge + d}]) for d in (3e-3, 1e-3, -1e-3))
    assert verify.differences(inside, far, name) == []
    assert len(verify.differences(inside, outside, name)) == 1


def test_the_words_for_a_p_value():
    words = [significance(p) for p in (0.039, 0.04, 0.049, 0.051, 0.06, 0.061)]
    assert words == ["significant", *["borderline"] * 4, "not significant"]


def test_verify_notices_a_missing_table(tmp_path):
    shutil.copytree(RESULTS / "iris", tmp_path, dirs_exist_ok=True)
    (tmp_path / "figures.csv").unlink()
    assert compare(RESULTS / "iris", tmp_path) == ["figures.csv: only one of the two runs has it"]


@pytest.fixture
def book(tmp_path, monkeypatch):
    """A book of two chapters, each with the records `a` and `b`, and no downloaded data."""
    monkeypatch.setattr(verify, "ROOT", tmp_path)
    monkeypatch.setenv("CORRK_DATA", str(tmp_path / "absent"))
    monkeypatch.delenv("CORRK_REQUIRE_DATA", raising=False)
    for name in ("one", "two"):
        write(tmp_path / "results" / name)
    return tmp_path


def write(folder, value=1, **more):
    folder.mkdir(parents=True)
    for name in "ab":
        (folder / f"{name}.csv").write_text(f"value\n{value}\n")
    provenance = {"parameters": {}, "seeds": [], "checksums": {}} | more
    (folder / "provenance.json").write_text(json.dumps(provenance))


@pytest.mark.parametrize(
    ("flags", "fresh", "status", "said"),
    [
        ([], {}, 0, "two: agrees"),
        ([], {"value": 2}, 1, "two: DIFFERS"),
        ([], {"seeds": [1]}, 1, "the seeds differ"),
        ([], {"recorded": ["a", "b"]}, 0, "two: not verified"),
        ([], {"recorded": ["a"]}, 0, "these agree: b"),
        (["--record"], {"recorded": ["a"], "value": 2}, 1, "two: NOT recorded"),
    ],
)
def test_verify_says_what_it_could_check(book, monkeypatch, capsys, flags, fresh, status, said):
    def execute(name, folder, one_process):
        write(folder / "tables", **(fresh if name == "two" else {}))
        return CompletedProcess([], 0)

    monkeypatch.setattr(verify, "execute", execute)
    assert verify.main(flags) == status
    printed = capsys.readouterr().out
    assert printed.startswith("Not on disk: colon")
    assert "one: " in printed
    assert said in printed
    assert (book / "results/two/a.csv").read_text() == "value\n1\n"


def test_verify_fails_at_once_where_the_data_is_required(book, monkeypatch):
    monkeypatch.setenv("CORRK_REQUIRE_DATA", "1")
    with pytest.raises(SystemExit, match="1"):
        verify.main([])


def test_verify_ignores_the_quick_build_and_reports_a_chapter_that_fails(book, monkeypatch, capsys):
    monkeypatch.setenv("CORRK_QUICK", "1")
    cell = nbformat.v4.new_code_cell("import os; raise OSError(os.getenv('CORRK_QUICK', 'unset'))")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    (book / "notebooks").mkdir()
    nbformat.write(notebook, book / "notebooks/one.ipynb")
    assert verify.main(["--only", "one"]) == 1
    printed = capsys.readouterr().out
    assert "one: FAILED to run" in printed
    assert "OSError: unset" in printed


def test_a_column_of_truth_values_must_be_equal():
    recorded = pd.DataFrame({"right": [True, False]})
    assert verify.differences(recorded, recorded) == []
    assert len(verify.differences(recorded, ~recorded)) == 2
