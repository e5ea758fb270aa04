from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

import corrk
from corrk import Cohort, InputError, cross_validate, evaluate
from corrk.models.tuning import InnerFolds
from tests import ROOT

REFERENCE = pd.read_csv(ROOT / "tests/reference" / "benchmark-seed0.csv")


@pytest.fixture(scope="module")
def cohort():
    whole = corrk.load_cohort("dyrskjot-2003")
    return replace(whole, X=whole.X.iloc[:, :150])


def noise(sizes, genes=30, seed=0):
    y = np.repeat(list("abcdef"[: len(sizes)]), sizes)
    return Cohort(np.random.default_rng(seed).normal(size=(len(y), genes)), y)


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("name", ["colon", "breast", "leukemia"])
def test_the_reference_benchmark(downloaded, name, stratified):
    # Those two rows depend on how the classes' names sort.
    rows = REFERENCE.query(
        "cohort == @name and stratified == @stratified and method not in ['tree', 'knn-10']"
    )
    folds = cross_validate(name, rows["method"], stratified=stratified, groups=False)
    ours = folds.groupby("method")["accuracy"]
    np.testing.assert_allclose(ours.mean()[rows["method"]], rows["accuracy"], atol=0.004)


@pytest.mark.parametrize(("seed", "C", "stratified"), [(3, 10, False), (7, 0.5, True)])
def test_each_fold_matches_plain_scikit_learn(seed, C, stratified):
    west = corrk.load_cohort("west-2001")
    Z = west.X.sub(west.X.mean(axis=1), axis=0).div(west.X.std(axis=1), axis=0)
    R = np.corrcoef((Z - Z.mean()) / Z.std())
    values, U = np.linalg.eigh(1 - np.exp(-R))
    matrices = {"pc": R, "uc-1": np.exp(R - 1), "dcb-transductive": U * values.clip(0) @ U.T}
    kind = RepeatedStratifiedKFold if stratified else RepeatedKFold
    cv = kind(n_splits=4, n_repeats=3, random_state=seed)
    ours = cross_validate(west, matrices, 4, 3, stratified, "all", seed, C)
    for method, K in matrices.items():
        plain = cross_val_score(SVC(kernel="precomputed", C=C), K, west.y, cv=cv)
        np.testing.assert_allclose(ours["accuracy"][ours["method"] == method], plain)


@pytest.mark.parametrize("seed", range(10))
def test_the_inner_folds_are_scikit_learns(seed):
    y = np.random.default_rng(seed).permutation(np.repeat([0, 1, 2], [9, 5, 12]))
    tests = [test for _, test in InnerFolds(4, seed).split(y, y)]
    splitter = RepeatedStratifiedKFold(n_splits=4, n_repeats=1, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(y, y)):
        np.testing.assert_array_equal(tests[fold], test)


@pytest.mark.parametrize("sizes", [(12, 9), (10, 7, 3)])
def test_pooled_scores_match_scikit_learns(sizes):
    result = evaluate(noise(sizes), ["pc", "knn-5"], repeats=2, stratified=True)
    for (method, repeat), rows in result.predictions.groupby(["method", "repeat"]):
        row = result.folds.query("method == @method and repeat == @repeat").iloc[0]
        balanced = metrics.balanced_accuracy_score(rows["truth"], rows["predicted"])
        scores = result.scores[method][repeat]
        auc = np.mean([metrics.roc_auc_score(result.y == c, s) for c, s in enumerate(scores.T)])
        assert (row["balanced_accuracy"], row["auc"]) == pytest.approx((balanced, auc))
    wrong = result.predictions.eval("truth != predicted").to_numpy().reshape(2, 2, -1)
    np.testing.assert_allclose(result.sample_errors()["error_rate"], wrong.mean(axis=1).ravel())
    assert result.summary()["baseline"][0] == sizes[0] / sum(sizes)


@pytest.mark.parametrize("stratified", [False, True])
def test_a_patients_samples_stay_in_one_fold(stratified):
    patients = np.random.default_rng(0).integers(12, size=40).astype(str)
    result = evaluate(noise((22, 18)), "pc", repeats=3, stratified=stratified, groups=patients)
    assert (pd.DataFrame(result.fold_of.T).groupby(patients).nunique() == 1).all(axis=None)
    assert len(np.unique(result.fold_of, axis=0)) > 1


def test_a_small_cohort_gets_fewer_folds_and_loses_a_method_with_notes(caplog):
    table = cross_validate(noise((3, 3)), ["pc", "knn-10", "pc-tuned"], stratified=True)
    assert table["fold"].nunique() == 3
    assert set(table["method"]) == {"pc", "pc-tuned"}
    assert table.notna().all(axis=None)
    assert "so 3 are used" in caplog.text
    assert "knn-10 is left out" in caplog.text


def test_a_class_of_one_is_kept_and_always_missed():
    result = evaluate(
        noise((8, 8, 1)), ["recommended", "tree", "pc-tuned"], repeats=2, stratified=True
    )
    assert (result.sample_errors().query("truth == 'c'")["error_rate"] == 1).all()
    assert result.summary().notna().all(axis=None)


def test_results_depend_on_neither_the_run_nor_n_jobs(cohort):
    arguments = (
        cohort,
        ["dcb", "tree", "recommended", corrk.tuned("pc", [0.1, 10])],
        3,
        2,
        True,
        "fold",
    )
    one, two = evaluate(*arguments), evaluate(*arguments, n_jobs=2)
    for method, scores in one.scores.items():
        np.testing.assert_array_equal(scores, two.scores[method])


def test_it_runs_unchanged_on_a_local_dask_cluster(cohort):
    from dask.distributed import Client, LocalCluster

    def sweep(n_jobs):
        table = cross_validate(cohort, ["dcb", "pc-tuned"], repeats=2, n_jobs=n_jobs)
        return table, corrk.permutation_test(cohort, "pc", 19, repeats=3, n_jobs=n_jobs).null

    cluster = LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        table, null = sweep(-1)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] > 0
    expected = sweep(1)
    pd.testing.assert_frame_equal(table, expected[0])
    np.testing.assert_array_equal(null, expected[1])


def spoiled(value, columns=0):
    cohort = noise((6, 6))
    X = cohort.X.copy()
    X.iloc[4, columns] = value
    return replace(cohort, X=X)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (spoiled(np.nan), {}, "'4' have missing values .* preprocess='fold'"),
        (spoiled(np.inf), {"preprocess": "fold"}, "'4' hold infinity"),
        (spoiled(2.0, slice(None)), {}, "'4' is constant"),
        (noise((9,)), {}, "only one class"),
        (noise((9, 1)), {}, "holds only the class 'a'"),
        (Cohort(np.eye(3)), {}, "no labels"),
        (Cohort(np.eye(3), ["a", None, "b"]), {}, "'1' have no class"),
        (noise((2501, 2500), genes=2), {}, "limit is 5,000"),
        ("colom", {}, "Did you mean 'colon'"),
        (noise((6, 6)), {"methods": ["pcc"]}, "Did you mean 'pc'"),
        (noise((6, 6)), {"methods": ["pc", "pc"]}, "each of them once"),
        (noise((4, 4)), {"methods": ["knn-10"]}, "No method could be fitted"),
        (noise((6, 6)), {"preprocess": "folds"}, "Did you mean 'fold'"),
        (noise((6, 6)), {"folds": 1}, "nearest valid value is 2"),
        (noise((6, 6)), {"C": 0}, "C must"),
        (noise((6, 6)), {"stratified": "false"}, "True or False"),
        (noise((6, 6)), {"class_weight": {"A": 2}}, "Did you mean 'a'"),
        (noise((6, 6)), {"groups": [1, 2]}, "as many groups"),
        (noise((6, 6)), {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_refused_by_name(data, options, message):
    with pytest.raises(InputError, match=message):
        cross_validate(data, **{"methods": ["pc"]} | options)
