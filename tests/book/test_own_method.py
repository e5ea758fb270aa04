"""A reader's own method and files, in the survey and the audit."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import corrk
from corrk.chapter import records
from tests.in_process import run

MODULE = """
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import NearestCentroid
from sklearn.svm import LinearSVC

winner, loser = NearestCentroid(), DummyClassifier()


class Picky(LinearSVC):
    def fit(self, X, y):
        raise ValueError("two classes only")
"""
SMALL = {
    "survey": {"cohorts": "pomeroy-2002,west-2001", "folds": 2, "repeats": 1}
    | {"rivals": "pc,dcb,entry:winner"},
    "audit": {"cohorts": "west-2001", "folds": 2, "repeats": 2, "methods": "entry:winner"}
    | {"runs": 2, "permutations": 3, "C_values": 2, "C_readings": 1},
}


@pytest.fixture(autouse=True)
def own_folder(no_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CORRK_CSV_ONLY", "1")
    (tmp_path / "entry.py").write_text(MODULE)


def brighter(seed, size=20):
    """A file whose classes differ only in brightness, which correlations and ranks discard."""
    y = np.arange(size) % 2
    X = np.random.default_rng(seed).normal(size=(size, 40)) + 3 * y[:, None]
    frame = pd.DataFrame(X).add_prefix("gene").rename(index="s{}".format)
    frame.assign(kind=np.array(["dim", "bright"])[y]).to_csv(f"c{seed}.csv", index_label="sample")
    return f"c{seed}.csv"


def chapter(name, **values):
    return run(f"notebooks/{name}.ipynb", **{"n_jobs": 1, "output_dir": "out"} | values)


def test_the_survey_says_that_one_method_wins_and_another_loses(tmp_path):
    files = ",".join(map(brighter, range(8)))
    values = {"cohorts": files, "label_column": "kind", "rivals": "pc,entry:winner,entry:loser"}
    page = chapter("survey", **values)
    scores = pd.read_csv("out/summary.csv").pivot_table("balanced_accuracy", "cohort", "method")
    tests = pd.read_csv("out/outside.csv", index_col=["method", "reference"])
    assert (scores["entry:winner"] == 1).all() and len(scores) == 8

    lead = scores["entry:winner"] - scores["recommended"]
    won = tests.loc["entry:winner", "recommended"]
    assert (won["wins"], won["losses"]) == (8, 0)
    assert won["p_value"] == pytest.approx(stats.wilcoxon(lead).pvalue, rel=1e-5)
    size = f"{100 * lead.mean():.1f} points"
    assert f"`entry:winner` is {size} ahead of `recommended`, which is more than luck" in page.text
    assert f"`recommended` is {size} behind `entry:winner`" in page.text
    (about_loser,) = (text for text in page.prose if text.startswith("**`entry:loser`"))
    behind = (scores.mean() > scores["entry:loser"].mean() + 1e-9).sum()
    assert behind >= 1 and f"behind {behind} (" in about_loser
    assert "the raw values" in about_loser

    provenance = json.loads((tmp_path / "out/provenance.json").read_text("utf-8"))
    assert {"entry.py", "c0.csv"} <= set(provenance["checksums"])
    assert provenance["reused"] == ["failures"]  # no record is taken for a reader's cohort


def test_standardised_values_hide_the_brightness_from_the_same_method():
    values = {"cohorts": brighter(0, 40), "label_column": "kind", "rivals": "pc,entry:winner"}
    page = chapter("survey", **values, outside_values="standardised")
    assert page.names["scores"]["entry:winner"].item() < 0.8
    assert "given values standardised" in page.text


def test_a_method_that_cannot_be_fitted_stops_the_survey_and_names_the_cohort():
    with pytest.raises(corrk.InputError, match=r"west-2001.*entry:Picky.*two classes only"):
        chapter("survey", cohorts="west-2001", rivals="pc,entry:Picky")


def test_the_audit_tests_a_winner_and_a_loser_as_corrk_compares_them():
    values = SMALL["audit"] | {"cohorts": f"{brighter(0, 40)},west-2001", "label_column": "kind"}
    values |= {"methods": "entry:winner,entry:loser", "outside_values": "raw", "folds": 5}
    page = chapter("audit", **values)
    found = pd.read_csv("out/outside.csv", index_col=["cohort", "method", "reference"]).sort_index()
    won, lost = found.loc["c0", "entry:winner"], found.loc["west-2001", "entry:loser"]
    assert (won["difference"] > 0).all() and (won["open_holding"] == won["open"]).all()
    assert (lost["difference"] < 0).all() and (lost["open_holding"] == 0).all()
    for method, rows in found.groupby("method"):
        (said,) = (text for text in page.prose if f"`{method}` is" in text)
        for side, n in {"ahead": rows["difference"] > 0, "behind": rows["difference"] < 0}.items():
            assert (f"{side} in {n.sum()} (" in said) == n.any()

    guest = page.names["guests"]["entry:winner"]
    both = corrk.evaluate("west-2001", ["pc", guest], 5, 2, False, "all").compare("pc")
    columns = ["difference", "low", "high", "p_value"]
    ours = found.loc[("west-2001", "entry:winner", "pc"), columns]
    np.testing.assert_allclose(ours, both.loc[0, columns].astype(float), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "slow"),
    [
        ("survey", "summary ablation failures gaps shortest_list"),
        (
            "audit",
            "readings runs gaps summary tests scaled_tests correct permutations shuffles leak "
            "errors coordinates",
        ),
    ],
)
def test_reusing_the_records_equals_recomputing(name, slow, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "FOLDER", tmp_path / "results")
    record = tmp_path / "results" / name
    computed = chapter(name, **SMALL[name], output_dir=str(record))
    expected = {file.name: pd.read_csv(file) for file in record.glob("*.csv")}
    # The book's own records have neither the reader's scores nor the reader's parameter.
    summary, provenance = expected["summary.csv"], (record / "provenance.json").read_text("utf-8")
    (record / "provenance.json").write_text(provenance.replace("entry:winner", "other"), "utf-8")
    summary[summary["method"] != "entry:winner"].to_csv(record / "summary.csv", index=False)

    reused = chapter(name, **SMALL[name])
    assert computed.names["records"].reused == set()
    assert reused.names["records"].reused == set(slow.split())
    assert any("their recorded scores" in caption for caption in reused.captions)
    assert reused.prose == computed.prose
    for file, table in expected.items():
        pd.testing.assert_frame_equal(pd.read_csv(f"out/{file}"), table, atol=1e-5)
