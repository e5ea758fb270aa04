"""The benchmark and the audit show the paper's results, whether computed or recorded."""

import numpy as np
import pandas as pd
import pytest

from corrk.chapter import records
from corrk.data import published
from tests import ROOT
from tests.in_process import run

SMALL = {
    "benchmark": {"runs": 2, "repeats": 1, "folds": 3},
    "audit": {"runs": 1, "repeats": 1, "folds": 3, "permutations": 9}
    | {"C_values": 10, "C_readings": "1,10"},
}


@pytest.fixture(autouse=True)
def not_quick(monkeypatch):
    monkeypatch.delenv("CORRK_QUICK", raising=False)


def record(name):
    return pd.read_csv(ROOT / "results" / f"{name}.csv")


@pytest.mark.parametrize("chapter", SMALL)
def test_both_routes_give_the_same_page(chapter, downloaded, monkeypatch, tmp_path):
    """Record a small run from the data, then take the data away and run it again."""
    monkeypatch.setattr(records, "FOLDER", tmp_path)
    notebook, values = f"notebooks/{chapter}.ipynb", SMALL[chapter] | {"n_jobs": 1}
    computed = run(notebook, **values, output_dir=str(tmp_path / chapter))
    monkeypatch.setenv("CORRK_DATA", str(tmp_path / "absent"))
    recorded = run(notebook, **values)

    assert (computed.notices, recorded.notices) == ([], ["recorded"])
    assert all(caption.endswith("Computed in this run.") for caption in computed.captions)
    remarked = [c.replace("Computed in this run.", "Recorded result.") for c in computed.captions]
    assert recorded.captions == remarked
    assert [text for text in recorded.prose if "laiho-2007" not in text] == computed.prose
    for ours, theirs in zip(computed.tables, recorded.tables, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=2e-4)
    for ours, theirs in zip(computed.points, recorded.points, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_without_data_the_benchmark_shows_the_papers_tables_and_figures(no_data):
    page = run("notebooks/benchmark.ipynb")
    assert page.notices == ["recorded"]
    for title in [*(f"Table {i}" for i in "1234"), *(f"Figure {i}" for i in "123")]:
        (caption,) = (c for c in page.captions if c.startswith(f"The paper's {title},"))
        assert caption.endswith("Recorded result.")
    assert "3 of 3 gaps" in page.text
    assert "laiho-2007 in place of colon" in page.text


def test_without_data_the_audit_gives_its_verdicts(no_data):
    page = run("notebooks/audit.ipynb")
    assert page.notices == ["recorded"]
    assert "28 cohorts" in page.text
    # "What to remember" says these in words.
    assert "$C = 1$ and unstratified" in page.text
    (verdicts,) = (t.set_index("claim")["verdict"] for t in page.tables if "claim" in t)
    assert set(verdicts.filter(like="pc and dcb beat")) == {"reproduced"}
    assert verdicts["dcb beats pc, or is comparable on breast"] == "depends on the scale"


def test_changed_parameters_without_data_use_stand_ins_and_quote_nothing(no_data):
    page = run("notebooks/benchmark.ipynb", methods="pc", runs=1, repeats=1, n_jobs=1)
    assert page.notices == ["stand-in"]
    assert "paper's" not in page.text
    assert "Recorded" not in page.text


def test_a_cohort_asked_for_by_name_is_never_replaced(no_data):
    with pytest.raises(FileNotFoundError, match="corrk fetch"):
        run("notebooks/benchmark.ipynb", cohorts="colon,breast,leukemia")


@pytest.mark.parametrize(
    ("scale", "clip", "method"),
    [
        ("unscaled", "all", "dcb-transductive"),
        ("unscaled", "training", "dcb"),
        ("scaled", "all", "dcb-scaled-transductive"),
        ("scaled", "training", "dcb-scaled"),
    ],
)
def test_the_audits_own_fits_agree_with_the_benchmarks(scale, clip, method):
    """The audit's readings use numpy and SMO; the benchmark uses the estimators."""
    reading = "C == 1 and folds == 'unstratified' and ties == 'first'"
    rows = record("audit/readings").query(f"{reading} and scale == @scale and clip == @clip")
    rows = rows.rename(columns={"dcb": method}).set_index("cohort")
    benchmark = record("benchmark/summary").pivot_table("accuracy", "cohort", "method")
    shared = rows.columns.intersection(benchmark.columns)
    assert (len(rows), len(shared)) == (3, 9)
    difference = (rows[shared] - benchmark[shared]).abs().max(axis=1)
    assert (difference[rows.index] <= rows["one_prediction"]).all()


def test_a_choice_is_named_only_if_it_can_change_the_outcome():
    readings = pd.MultiIndex.from_product([[0, 1]] * 3, names=["a", "b", "c"])
    a, b, _ = (readings.get_level_values(name) for name in "abc")
    assert published.turns_on(pd.Series(a * b, index=readings)) == ["a", "b"]
    assert published.turns_on(pd.Series(True, index=readings)) == []
