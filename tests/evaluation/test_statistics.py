import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import RepeatedKFold, cross_val_score

import corrk
from corrk import Cohort, InputError, evaluate, permutation_test
from corrk.evaluation.folds import permute_patients
from corrk.evaluation.statistics import holm, interval


def signal(seed, shift=0.4, n=40):
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    return Cohort(rng.normal(size=(n, 30)) + shift * np.outer(y - 0.5, np.arange(30) % 3 - 1), y)


def test_the_corrected_test_is_the_paired_test_with_a_wider_error():
    result = evaluate(signal(0), ["pc", "knn-1"], folds=4, repeats=3)
    pc, knn = result.folds["accuracy"].to_numpy().reshape(2, 12)
    t = stats.ttest_rel(knn, pc).statistic * np.sqrt((1 / 12) / (1 / 12 + 10 / 30))
    row = result.compare("pc").iloc[0]
    assert row["difference"] == pytest.approx((knn - pc).mean())
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 11))
    assert (row["low"] < 0 < row["high"]) == (row["p_value"] > 0.05)


def test_identical_methods_do_not_differ():
    assert evaluate(signal(0), ["uc", "uc-1"]).compare(scoring="auc")["p_holm"].tolist() == [1]


def test_holm_on_a_worked_example():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005, 0.9]), [0.04, 0.09, 0.09, 0.025, 0.9])


def test_a_perfect_score_has_wilsons_interval():
    wilson = stats.binomtest(20, 20).proportion_ci(method="wilson")
    assert interval(1.0, np.ones((1000, 5)), 20) == pytest.approx((wilson.low, 1), abs=1e-3)


def test_intervals_cover_chance_on_noise():
    rows = [evaluate(signal(s, 0), "pc", repeats=2, stratified=True).summary() for s in range(100)]
    for score in ("accuracy", "balanced_accuracy", "auc"):
        covered = [row[f"{score}_low"][0] <= 0.5 <= row[f"{score}_high"][0] for row in rows]
        assert np.mean(covered) >= 0.88  # three standard errors below 0.95


@pytest.mark.parametrize("method", ["pc", "dcb", "cb", "knn-5", "tree", "recommended"])
def test_each_permutation_is_a_full_refit(method):
    cohort, rng = signal(0), np.random.default_rng(5)
    test = permutation_test(cohort, method, 3, 4, 2, "fold", 5, False, class_weight="balanced")
    model = corrk.make_model(method, class_weight="balanced", preprocess="fold", seed=5)
    cv = RepeatedKFold(n_splits=4, n_repeats=2, random_state=5)
    labels = [cohort.y] + [cohort.y.to_numpy()[rng.permutation(40)] for _ in range(3)]
    plain = np.array([cross_val_score(model, cohort.X, y, cv=cv).mean() for y in labels])
    np.testing.assert_allclose([test.score, *test.null], plain, atol=1.01 / 80)  # one prediction
    assert test.p_value == (1 + (test.null >= test.score).sum()) / 4


@pytest.mark.parametrize("method", ["pc", "dcb", "pc-tuned"])
@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "auc"])
def test_a_strong_signal_gets_the_smallest_p_value(method, scoring):
    options = {"folds": 3, "repeats": 2, "stratified": True}
    test = permutation_test(signal(0, 1.5), method, 19, scoring=scoring, **options)
    assert test.p_value == 1 / 20
    expected = evaluate(signal(0, 1.5), method, **options).summary()[scoring][0]
    assert test.score == pytest.approx(expected, abs=0.005)


def test_labels_move_within_mixed_patients_and_between_whole_ones():
    y = np.array([0, 1, 0, 0, 1, 0, 0, 0, 1, 1, 1])
    patients = np.array([0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4])
    rng = np.random.default_rng(0)
    drawn = np.unique([permute_patients(y, patients, rng) for _ in range(300)], axis=0)
    assert len(drawn) == 2 * 3 * 3
    assert (drawn[:, :2].sum(axis=1) == 1).all() and (drawn[:, 2:5].sum(axis=1) == 1).all()
    assert (drawn[:, 5:8] == drawn[:, [5]]).all() and (drawn[:, 8] == drawn[:, 9]).all()


def test_a_method_that_cannot_be_fitted_is_an_error():
    with pytest.raises(InputError, match="knn-10 cannot be fitted"):
        permutation_test(signal(0, n=8), "knn-10", 9, stratified=True)
