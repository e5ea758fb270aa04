"""Under other parameters, the prose of the benchmark and the audit still fits their numbers."""

import statistics

import numpy as np
import pytest

from tests.in_process import run

SMALL = {"cohorts": "west-2001", "runs": 1, "repeats": 1, "n_jobs": 1}


def test_one_method_is_compared_with_nothing():
    page = run("notebooks/benchmark.ipynb", **SMALL, methods="pc")
    assert "none of the pairs that the paper orders" in page.text
    assert not any(word in page.text for word in ("Highest", "uc-", "lead"))


def test_a_tie_is_no_lead():
    # At this cost every SVM names the largest class.
    page = run("notebooks/benchmark.ipynb", **SMALL, methods="uc-1,pc,dcb", C=1e-6, stratified=True)
    assert page.names["summary"]["accuracy"].nunique() == 1
    assert "Tied for highest: `uc-1`, `pc`, `dcb`." in page.text
    assert "a tie in 1" in page.text
    (counts,) = (table for table in page.tables if "ordering" in table)
    assert counts["west-2001"].tolist() == [0, 0, 0]


def test_a_kernel_that_works_is_not_said_to_guess():
    page = run("notebooks/benchmark.ipynb", **SMALL, methods="uc-0.1", C=100)
    assert page.names["summary"]["accuracy"].item() > 0.7
    assert "largest class" not in page.text


@pytest.fixture(scope="module")
def audit():
    """One cohort of four classes that the paper never saw, at a cost too small to learn."""
    values = {"folds": 2, "permutations": 1, "C_values": 2, "C_readings": 1e-6}
    return run("notebooks/audit.ipynb", **SMALL | {"cohorts": "nutt-2003"}, **values)


def test_the_audit_rules_nothing_out_without_the_papers_cohorts(audit):
    assert "every reading stays open" in audit.text
    assert "The gap on 25 cohorts" in audit.text
    (verdicts,) = (table.set_index("claim") for table in audit.tables if "verdict" in table)
    row = verdicts.loc["pc and dcb beat the tree and k-NN", ["verdict", "open", "all"]]
    assert row.tolist() == ["not reproduced", "0 of 24", "0%"]
    assert not verdicts.index.str.contains("gap|breast").any()


@pytest.mark.parametrize("seed", range(5))
def test_the_audits_rules_for_ties(audit, seed):
    rng = np.random.default_rng(seed)
    X, y, test = rng.normal(size=(40, 3)), rng.integers(3, size=40), np.arange(40) < 15
    voters = y[~test][np.linalg.norm(X[test, None] - X[~test], axis=2).argsort()[:, :4]]
    tied = [statistics.multimode(row) for row in voters]  # the nearest comes first
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    for rule, choose in {"first": min, "last": max, "nearest": lambda c: c[0]}.items():
        # With the expected classes as the truth, one wrong prediction would lower the accuracy.
        y[test] = [choose(classes) for classes in tied]
        assert audit.names["knn_accuracy"](distances, y, [test], 4, rule) == 1
