"""The survey's prose must follow its numbers, also with awkward parameters."""

import os
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from tests import ROOT
from tests.in_process import run


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    values = {"cohorts": "nutt-2003", "rivals": "logistic,pc", "repeats": 1, "folds": 2}
    empty, out = (str(tmp_path_factory.mktemp(name)) for name in ("data", "out"))
    with mock.patch.dict(os.environ, CORRK_DATA=empty, CORRK_CSV_ONLY="1"):
        return run("notebooks/survey.ipynb", **values, n_jobs=1, output_dir=out)


def test_one_cohort_and_a_rival_that_wins(page):
    said = " ".join(page.prose)
    ranking = pd.read_csv(f"{page.names['output_dir']}/ranking.csv", index_col="method")
    lead = ranking.loc["logistic", "lead"]
    assert f"{-100 * lead:.1f} points behind `logistic`" in said
    assert "2 rivals" in said
    # One cohort can show neither a significant lead nor a trend.
    assert "none is significant" in said and "more than luck" not in said
    assert page.names["trends"] == [] and "too few" in said
    assert "downloaded cohorts" in said
    assert "no cohort" not in said and "-0.0" not in page.text
    assert "chowdary" not in said and "Tuning chose" not in said


def test_a_lead_that_one_cohort_carries_is_not_called_significant(page):
    scores = pd.DataFrame({"theirs": 0.5, "ours": np.r_[0.95, 0.5 - np.arange(1, 20) / 1000]})
    tests = page.names["league"](scores, "ours")
    assert tests.loc["theirs", "signed_ranks"] == 20 - sum(range(20))
    assert page.names["standing"](tests, "theirs").startswith(
        "1.3 points ahead of `theirs` in the mean, but behind by the signed ranks, which is more"
    )
    assert "ahead" not in page.names["record_of"](tests)


def test_what_the_prose_says_of_the_defaults_is_true_of_the_record():
    summary = pd.read_csv(ROOT / "results/survey/summary.csv")
    scores = summary.pivot_table("balanced_accuracy", "cohort", "method")
    leads = scores.sub(scores["recommended"], axis=0).round(5)
    means = leads.mean().sort_values(ascending=False)
    assert list(means.index[:4]) == ["elastic-net", "recommended", "logistic", "cosine-200"]
    assert means["elastic-net"] < 0.005 and means["cosine-200"] > -0.015
    assert abs(np.sign(leads["elastic-net"]).sum()) <= 1
    assert (leads.loc["nutt-2003", ["logistic", "elastic-net"]] > 0.25).all()
    assert scores.rank(axis=1, ascending=False).mean().idxmin() == "recommended"
