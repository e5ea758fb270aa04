"""The chapter on generalisation, where the model is so stiff that it never names the rare class."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

import corrk
from tests.in_process import run

NOTEBOOK = "notebooks/generalisation.ipynb"
AWKWARD = {"C": 0.001, "folds": 2, "noise_genes": 20, "simulations": 2}


def saved(cohort, file):
    cohort.X.assign(kind=cohort.y).to_csv(file)
    return {"cohort": str(file), "label_column": "kind"}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    file = tmp_path_factory.mktemp("own") / "mine.csv"
    return run(NOTEBOOK, **AWKWARD, **saved(corrk.load_cohort("laiho-2007"), file))


def test_prose_follows_the_numbers(page):
    assert "Warning" not in page.stderr
    prose = page.stdout + page.text

    # Of the 37 patients, 29 are of the common class, and this model names no other.
    for value in ("0 of the 8", " 0 false alarms", "accuracy is 78%", "score 78%", "is 50%"):
        assert value in prose
    # Twenty genes of twenty are kept, so choosing them cannot leak.
    before = prose.split("reports an accuracy of ")[1].split()[0]
    assert f"fold reports {before}," in prose


def test_the_nested_loop_agrees_with_scikit_learn(page):
    noise, classes, cv, inner = (page.names[name] for name in ("noise", "classes", "cv", "inner"))
    # A list of grids keeps the chapter's order of cells, which settles ties.
    grids = [{"gamma": [gamma / 10], "C": page.names["costs"]} for gamma in page.names["gammas"]]
    best = GridSearchCV(SVC(), grids, cv=cv).fit(noise, classes).best_score_
    nested = cross_val_score(GridSearchCV(SVC(), grids, cv=inner), noise, classes, cv=cv).mean()
    found = page.names["flattered"][-1], page.names["honest"][-1]
    np.testing.assert_allclose(found, [best, nested], atol=1.01 / len(noise))


def test_noise_widens_the_margin_but_the_ball_more(page):
    M, D = (page.names["noisy"][name].to_numpy() for name in ("margin M", "diameter D"))
    assert (np.diff(M) > 0).all()
    assert M[0] / D[0] > 2 * M[-1] / D[-1]
    np.testing.assert_allclose(M[-1] / D[-1], 1 / np.sqrt(40), rtol=0.1)


def test_a_class_too_small_for_nested_folds_is_refused(tmp_path):
    tiny = corrk.Cohort(corrk.load_cohort("laiho-2007").X[:20], ["a"] * 17 + ["b"] * 3)
    with pytest.raises(corrk.InputError, match=r"needs 6 patients.* b 3"):
        run(NOTEBOOK, **AWKWARD, **saved(tiny, tmp_path / "tiny.csv"))
