"""`corrk.e1071` against R's own outputs.

The iris and Golub references come from R 4.2.2 with e1071 1.7.13. `e1071-options.csv` comes from
R 4.5.3 with e1071 1.7.17: ``svm(iris[rows, -5], factor(iris$Species[rows]), ...)`` for each entry
of `OPTIONS`, applied to every tenth flower. The case "constant" adds a column of ones.
`e1071-arguments.csv` comes from the script beside it, run in R 4.2.2 with e1071 1.7.13.
"""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from corrk import load_cohort
from corrk.e1071 import svm
from corrk.errors import InputError
from tests import ROOT

REFERENCE = ROOT / "tests/reference"
IRIS = load_iris(as_frame=True)
X, Y = IRIS.data, IRIS.target_names[IRIS.target]
ROWS = np.arange(150)
OPTIONS = {
    "shuffled": ((ROWS * 37 + 120) % 150, {}),
    "reversed": (ROWS[::-1], {}),
    "two-reversed": (ROWS[:49:-1], {}),
    "linear": (ROWS, {"kernel": "linear", "cost": 10}),
    "polynomial": (ROWS, {"kernel": "polynomial", "degree": 2, "coef0": 1}),
    "sigmoid": (ROWS, {"kernel": "sigmoid", "gamma": 0.05}),
    "unscaled": (ROWS, {"scale": False}),
    "weighted": (ROWS[::-1], {"class_weights": {"versicolor": 5}}),
}
UNEQUAL = np.r_[100:140, 0:10, 50:75]
FACTOR = pd.Categorical(Y, ["virginica", "unused", "setosa", "versicolor"])
INVERSE = {"cost": 10, "class_weights": "inverse"}
ARGUMENTS = {
    "some-scaled": (X, Y, {"scale": [True, False, True, False]}),
    "constant-unscaled": (X.assign(one=1.0), Y, {"scale": [True] * 4 + [False]}),
    "inverse": (X.iloc[UNEQUAL], Y[UNEQUAL], INVERSE),
    "levels": (X, FACTOR, {}),
    "levels-two": (X[50:], pd.Categorical(Y[50:], ["virginica", "versicolor"]), {}),
    "levels-inverse": (X.iloc[UNEQUAL], FACTOR[UNEQUAL].remove_unused_categories(), INVERSE),
}


def assert_matches_r(model, samples, expected):
    values = model.decision_values(samples)
    pairs = [column for column in expected if "/" in column]
    assert list(values.columns) == pairs
    np.testing.assert_allclose(values, expected[pairs], rtol=0, atol=0.002)
    assert list(model.predict(samples)) == list(expected["predicted"])


def assert_matches_case(model, samples, case, file="e1071-options.csv"):
    rows = pd.read_csv(REFERENCE / file).query("case == @case")
    expected = rows.pivot(index=["sample", "predicted"], columns="pair", values="value")
    assert_matches_r(model, samples[::10], expected[rows["pair"].unique()].reset_index())
    assert " ".join(map(str, model.n_sv)) == rows["n_sv"].iloc[0]
    if "levels" in rows:
        assert model.summary().endswith(f"Levels:\n {rows['levels'].iloc[0]}")


@pytest.mark.parametrize(
    ("name", "rows", "counts"),
    [("iris", ROWS, [8, 22, 21]), ("iris-split", ROWS[ROWS % 50 < 25], [7, 14, 15])],
)
def test_iris_matches_r(name, rows, counts):
    expected = pd.read_csv(REFERENCE / f"e1071-{name}.csv")
    model = svm(X.iloc[rows], Y[rows])
    assert list(expected["truth"]) == list(Y)
    assert list(model.n_sv) == counts
    assert_matches_r(model, X, expected)


def test_golub_matches_r(downloaded):
    expected = pd.read_csv(REFERENCE / "e1071-golub.csv")
    cohort = load_cohort("golub-raw")
    genes = cohort.X.iloc[:, :3000]
    model = svm(genes[:38], cohort.y[:38])
    assert list(expected["truth"]) == list(cohort.y)
    assert model.n_sv.to_dict() == {"ALL": 26, "AML": 11}
    assert_matches_r(model, genes, expected)


@pytest.mark.parametrize("case", OPTIONS)
def test_other_row_orders_and_options_match_r(case):
    rows, options = OPTIONS[case]
    assert_matches_case(svm(X.iloc[rows], Y[rows], **options), X, case)


def test_a_constant_column_warns_and_scales_none():
    padded = X.assign(one=1.0)
    with pytest.warns(UserWarning, match="constant: 'one'"):
        model = svm(padded, Y)
    assert_matches_case(model, padded, "constant")


@pytest.mark.parametrize("case", ARGUMENTS)
def test_scaling_by_column_inverse_weights_and_levels_match_r(case):
    samples, labels, options = ARGUMENTS[case]
    model = svm(samples, labels, **options)
    assert_matches_case(model, X.assign(one=1.0)[samples.columns], case, "e1071-arguments.csv")


def test_a_constant_column_among_those_to_scale_stops_all_scaling():
    padded = X.assign(one=1.0)
    with pytest.warns(UserWarning, match="constant: 'one'"):
        model = svm(padded, Y, scale=[True, False, False, False, True])
    assert_matches_case(model, padded, "constant-scaled", "e1071-arguments.csv")


@pytest.mark.parametrize("labels", [FACTOR, pd.Series(FACTOR)], ids=["categorical", "series"])
def test_predictions_keep_a_factors_levels(labels):
    predicted = svm(X, labels).predict(X)
    assert list(predicted.categories) == list(FACTOR.categories)
    assert list(pd.crosstab(predicted, Y).index) == ["virginica", "setosa", "versicolor"]


def test_labels_beside_an_array_go_by_position():
    order = np.random.default_rng(0).permutation(150)
    model = svm(X.to_numpy()[order], pd.Series(Y).iloc[order])
    assert (model.predict(X.to_numpy()) == Y).sum() == 146


def test_support_vector_rows_match_r():
    in_r = (
        "9 14 16 21 23 24 26 42 51 53 54 55 57 58 60 61 64 67 69 71 73 77 78 79 84 85 86 87 88 99 "
        "107 109 111 117 119 120 122 124 126 127 128 130 132 134 135 138 139 143 147 149 150"
    )
    assert " ".join(map(str, svm(X, Y).index + 1)) == in_r


@pytest.mark.parametrize("seed", range(6))
def test_shuffling_rows_changes_only_names_and_signs(seed):
    order = np.random.default_rng(seed).permutation(150)
    expected = pd.read_csv(REFERENCE / "e1071-iris.csv")
    model = svm(X.iloc[order], Y[order])
    assert list(model.classes) == list(dict.fromkeys(Y[order]))
    for pair, values in model.decision_values(X).items():
        a, b = pair.split("/")
        in_r = expected[pair] if pair in expected else -expected[f"{b}/{a}"]
        np.testing.assert_allclose(values, in_r, rtol=0, atol=0.002)


def test_summary_has_the_slides_figures():
    assert " ".join(svm(X, Y).summary().split()) == (
        "Parameters: SVM-Type: C-classification SVM-Kernel: radial cost: 1 gamma: 0.25 "
        "Number of Support Vectors: 51 ( 8 22 21 ) Number of Classes: 3 "
        "Levels: setosa versicolor virginica"
    )


def test_summary_shows_only_the_parameters_of_its_kernel():
    assert "gamma" not in svm(X, Y, kernel="linear").summary()
    assert "degree:  2" in svm(X, Y, kernel="polynomial", degree=2).summary()


def test_numbers_are_classes_and_keep_their_type():
    model = svm(X.to_numpy()[:100], [1] * 50 + [-1] * 50)
    assert model.predict(X.to_numpy()[[0, 99]]).tolist() == [1, -1]
    assert model.decision_values(X[:1])["1/-1"].item() > 0


def test_named_labels_are_joined_to_named_samples():
    named = X.rename(index="flower {}".format)
    model = svm(named, pd.Series(Y, index=named.index)[::-1])
    assert list(model.predict(named)) == list(svm(X, Y).predict(X))
    assert model.decision_values(named).index.equals(named.index)


def test_a_model_pickles_and_treats_each_sample_alone():
    model = svm(X, Y)
    alone = pickle.loads(pickle.dumps(model)).decision_values(X[70:71])
    pd.testing.assert_frame_equal(alone, model.decision_values(X)[70:71])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_values_that_are_not_finite_are_refused(value):
    spoilt = X.copy()
    spoilt.iloc[7, 2] = value
    with pytest.raises(InputError, match="NaN or infinity in row 7, column 2"):
        svm(spoilt, Y)
    with pytest.raises(InputError, match="NaN or infinity in row 7, column 2"):
        svm(X, Y).predict(spoilt)


@pytest.mark.parametrize(
    ("samples", "labels", "options", "message"),
    [
        (X[:50], Y[:50], {}, "only one class, 'setosa'"),
        (X, Y[:149], {}, "150 samples"),
        (X, [None, *Y[1:]], {}, "'0' have no label"),
        (X.assign(species=Y), Y, {}, "numbers alone"),
        (X.iloc[:, 0], Y, {}, "a sample in each row"),
        (X, Y, {"kernel": "radail"}, "Did you mean 'radial'"),
        (X, Y, {"scale": [True, False]}, "or 4 of them"),
        (X, Y, {"scale": "no"}, "scale must be"),
        (X, Y, {"class_weights": "invers"}, "Did you mean 'inverse'"),
        (X, Y, {"cost": 0}, "cost must be"),
        (X, Y, {"gamma": -1}, "gamma must be"),
        (X, Y, {"class_weights": {"setsoa": 2}}, "Did you mean 'setosa'"),
    ],
)
def test_bad_training_input_is_named(samples, labels, options, message):
    with pytest.raises(InputError, match=message):
        svm(samples, labels, **options)


@pytest.mark.parametrize("method", ["predict", "decision_values"])
@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (X.iloc[:, :3], "fitted to 4 genes, but X has 3"),
        (X.to_numpy()[:, :1], "fitted to 4 genes, but X has 1"),
        (X.rename(columns={"petal width (cm)": "other"}), "lacks the fitted genes 'petal width"),
        (X.iloc[:, ::-1], "another order"),
    ],
)
def test_genes_must_match_the_fitted_ones(method, samples, message):
    with pytest.raises(InputError, match=message):
        getattr(svm(X, Y), method)(samples)
