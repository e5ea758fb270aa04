"""Nothing about a held-out sample may reach the model that predicts it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestClassifier

import corrk
from corrk import Cohort, evaluate, permutation_test

LEAK_FREE = [name for name in corrk.METHODS if "transductive" not in name]


def moved_by_changing_a_held_out_sample(methods, preprocess):
    """The methods whose scores for the rest of a test fold change when one sample of it does."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 40)), np.arange(30) % 3
    if preprocess == "fold":
        X[rng.random(X.shape) < 0.05] = np.nan
    options = {"folds": 2, "repeats": 1, "preprocess": preprocess, "class_weight": "balanced"}
    options["stratified"] = False  # so that the changed label does not move the folds
    before = evaluate(Cohort(X, y), methods, **options)
    changed, *others = np.flatnonzero(before.fold_of[0] == 0)
    X, y = X.copy(), y.copy()
    X[changed], y[changed] = 50 * rng.exponential(size=40), (y[changed] + 1) % 3
    after = evaluate(Cohort(X, y), methods, **options)
    return {
        name
        for name in methods
        if not np.allclose(before.scores[name][0, others], after.scores[name][0, others], atol=1e-9)
    }


@pytest.mark.parametrize("preprocess", ["none", "fold"])
def test_changing_a_held_out_sample_changes_no_fitted_model(preprocess):
    assert moved_by_changing_a_held_out_sample(LEAK_FREE, preprocess) == set()


def test_that_check_sees_the_leaks_that_we_know_of():
    assert moved_by_changing_a_held_out_sample(["pc"], "all") == {"pc"}
    assert moved_by_changing_a_held_out_sample(["dcb-transductive"], "none") == {"dcb-transductive"}


def test_every_leak_free_method_is_at_chance_on_noise():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [24, 16])
    small = [corrk.tuned(m, [0.1, 10], [1], 2) if m.endswith("-tuned") else m for m in LEAK_FREE]
    few_trees = RandomForestClassifier(n_estimators=5)
    small[small.index("forest")] = replace(corrk.METHODS["forest"], estimator=few_trees)
    options = {"folds": 2, "repeats": 1, "preprocess": "fold", "class_weight": "balanced"}
    tables = [
        evaluate(Cohort(rng.normal(size=(40, 300)), y), small, stratified=True, **options).folds
        for _ in range(16)
    ]
    means = np.mean([table["balanced_accuracy"] for table in tables], axis=0)
    # One cohort's score has a deviation near 0.09, so this is 3.5 standard errors.
    np.testing.assert_allclose(means, 0.5, atol=0.08)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("pc", {}),
        ("pc", {"stratified": True}),
        ("recommended", {"stratified": True}),
        ("pc", {"stratified": True, "groups": np.arange(20) // 2}),
        ("dcb", {"groups": np.arange(20) % 10}),
    ],
)
def test_permutation_p_values_are_uniform_on_noise(method, options):
    rng, y = np.random.default_rng(1), np.repeat([0, 1], 10)
    p_values = []
    for seed in range(80):
        X = rng.normal(size=(20, 64))
        if "groups" in options:  # a patient's samples are alike, whatever their labels
            X += 2 * rng.normal(size=(10, 64))[options["groups"]]
        test = permutation_test(Cohort(X, y), method, 9, 2, 1, seed=seed, scoring="auc", **options)
        # Ties make the test cautious. Broken at random, they leave p exactly uniform.
        tied = 1 + np.isclose(test.null, test.score).sum()
        p_values.append(test.p_value - rng.random() * tied / 10)
    assert stats.kstest(p_values, "uniform").pvalue > 0.001
