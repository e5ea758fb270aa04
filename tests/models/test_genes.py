"""An estimator holds a DataFrame to its training genes, even if they are named by numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import corrk
from corrk import InputError

NAMES = [n for n, method in corrk.METHODS.items() if not method.transductive and n != "majority"]
Y = np.arange(24) % 2


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(24, 20))
    values[:, 3] += 6 * Y - 3
    return pd.DataFrame(values, columns=1000 + 7 * np.arange(20))


@pytest.mark.parametrize("name", NAMES)
def test_genes_in_another_order_or_other_genes_are_refused(X, name):
    method = corrk.tuned(name, [1], [1], 2) if name.endswith("-tuned") else name
    model = corrk.make_model(method).fit(X, Y)
    np.testing.assert_array_equal(model.predict(X), model.predict(X.to_numpy()))
    asks = ["predict", "predict_proba", "decision_function"]
    for ask in (getattr(model, name) for name in asks if hasattr(model, name)):
        with pytest.raises(InputError, match="same order"):
            ask(X.iloc[:, ::-1])
        with pytest.raises(InputError, match="lacks the fitted genes '1007'"):
            ask(X.rename(columns={1007: 5}))


def test_a_standardised_pipeline_refuses_them_too(X):
    model = corrk.make_model("pc", preprocess="fold").fit(X, Y)
    with pytest.raises(InputError, match="same order"):
        model.predict(X.iloc[:, ::-1])


@pytest.mark.filterwarnings("ignore:X (has|does not have).* feature names")
@pytest.mark.parametrize(("fitted", "given"), [(int, str), (str, int)])
def test_a_number_matches_itself_as_text(X, fitted, given):
    model = corrk.RecommendedSVC().fit(X.rename(columns=fitted), Y)
    new = X.rename(columns=given)
    np.testing.assert_array_equal(model.predict(new), Y)
    with pytest.raises(InputError, match="same order"):
        model.predict(new.iloc[:, ::-1])


@pytest.mark.parametrize("name", ["recommended", "tree", "tsp"])
def test_numpys_own_strings_are_names_too(X, name):
    named = pd.DataFrame(X.to_numpy(), columns=list(X.columns.to_numpy().astype(str)))
    model = corrk.make_model(name).fit(named, Y)
    np.testing.assert_array_equal(model.predict(named), model.predict(X.to_numpy()))
    with pytest.raises(ValueError, match="same order"):
        model.predict(named.iloc[:, ::-1])


def test_the_leading_genes_have_their_names(X):
    model = corrk.RecommendedSVC()
    assert clone(model).fit(X, Y).leading_genes(1)["gene"].tolist() == [1021]
    assert clone(model).fit(X.to_numpy(), Y).leading_genes(1)["gene"].tolist() == [3]


def test_a_new_fit_forgets_the_old_genes(X):
    model = corrk.RecommendedSVC().fit(X, Y).fit(X.add_prefix("g"), Y)
    assert model.leading_genes(1)["gene"].tolist() == ["g1021"]
    np.testing.assert_array_equal(model.predict(X.add_prefix("g")), Y)
