"""What any release pickled opens whole, and gives the answers that it gave then."""

import dataclasses
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import corrk
import corrk_lab
from tests.stored import questions

FILES = sorted(Path(__file__).parent.glob("*/objects.*"))
NEW = questions.simulated(1)


def name_of(file):
    return f"{file.parent.name}/{file.name}"


@pytest.fixture(scope="module", params=FILES, ids=name_of)
def stored(request):
    return corrk.load_pickle(request.param)


@pytest.fixture(scope="module", params=FILES[2:], ids=name_of)
def with_models(request):
    """Trained models came after the first release."""
    return corrk.load_pickle(request.param)


def assert_same_tables(found, expected, **tolerance):
    """Every stored column comes out again. Today's table may have more."""
    for new, old in zip(found, expected, strict=True):
        then = pd.DataFrame(old)
        pd.testing.assert_frame_equal(pd.DataFrame(new)[list(then)], then, **tolerance)


def dataclasses_in(thing):
    if dataclasses.is_dataclass(thing):
        yield thing
        thing = vars(thing)
    if isinstance(thing, dict):
        thing = list(thing.values())
    if isinstance(thing, list | tuple):
        for part in thing:
            yield from dataclasses_in(part)


def test_each_object_has_just_todays_attributes(stored):
    found = list(dataclasses_in(stored))
    assert len(found) > 30
    for thing in found:
        assert set(vars(thing)) == {field.name for field in dataclasses.fields(thing)}, type(thing)


def test_a_cohort_has_its_values_classes_and_patients(stored):
    cohort, expected = stored["cohort"], questions.simulated()
    pd.testing.assert_frame_equal(cohort.X, expected.X)
    pd.testing.assert_series_equal(cohort.y, expected.y)
    pd.testing.assert_series_equal(cohort.groups, expected.groups)


def test_estimators_give_their_answers(stored):
    for name, (estimator, answers) in stored["estimators"].items():
        np.testing.assert_allclose(questions.scores(estimator, NEW.X), answers, err_msg=name)
    model, answers, summary = stored["e1071"]
    np.testing.assert_allclose(model.decision_values(NEW.X), answers)
    assert model.summary() == summary
    repair, repaired = stored["repair"]
    K = corrk.kernels.correlation_based(stored["cohort"].X)
    np.testing.assert_allclose(repair.transform(K), repaired)


@pytest.mark.parametrize("name", ["dcb", "recommended", "pc-tuned", "search"])
def test_an_estimator_can_be_fitted_again(stored, name):
    estimator, answers = stored["estimators"][name]
    again = clone(estimator).fit(stored["cohort"].X, stored["cohort"].y)
    np.testing.assert_allclose(questions.scores(again, NEW.X), answers)


def test_an_evaluation_gives_its_tables(stored):
    result, tables = stored["evaluation"]
    assert_same_tables(questions.tables(result), tables)
    assert "warning" not in result.summary()


def test_its_methods_and_its_protocol_give_its_results_again(stored):
    result = questions.evaluation(stored["cohort"], stored["methods"])
    assert_same_tables(questions.tables(result), stored["evaluation"][1])
    again = questions.permuted(stored["cohort"])
    np.testing.assert_allclose(again.null, stored["permutations"].null)


def test_named_methods_build_todays_estimators(stored):
    cohort = stored["cohort"]
    for name, method in stored["named methods"].items():
        if method.transductive or method.C_grid or name == "forest":
            continue
        then, now = (corrk.make_model(m).fit(cohort.X, cohort.y) for m in (method, name))
        np.testing.assert_allclose(questions.scores(then, NEW.X), questions.scores(now, NEW.X))


def test_predictions_keep_their_calls(stored):
    assert isinstance(stored["predictions"], corrk_lab.Predictions)
    today = corrk_lab.classify(stored["cohort"], NEW).table
    assert stored["predictions"].table["predicted"].tolist() == today["predicted"].tolist()


def test_an_evaluation_that_leaked_still_says_so(with_models):
    result, tables = with_models["leaky evaluation"]
    assert_same_tables(questions.tables(result), tables)
    for each in (result, pickle.loads(pickle.dumps(result))):
        assert each.summary()["warning"].str.contains("leaks").all()


def test_models_give_their_calls_and_can_be_saved(with_models, tmp_path):
    for model, calls in with_models["trained"]:
        assert isinstance(model, corrk.Model)
        assert_same_tables(questions.calls(model, NEW), calls)
        model.save(tmp_path / "model.json")
        loaded = corrk.load_model(tmp_path / "model.json")
        assert_same_tables(questions.calls(loaded, NEW), calls, atol=1e-4)


def test_a_model_file_gives_its_calls(with_models, request):
    folder = request.node.callspec.params["with_models"].parent
    model = corrk.load_model(folder / "model.json")
    assert_same_tables(questions.calls(model, NEW), with_models["trained"][0][1], atol=1e-4)


def test_validations_give_their_scores_their_verdicts_and_their_pages(with_models, tmp_path):
    (fair, fair_summary), (unfair, unfair_summary) = with_models["validations"]
    words = ("verdict", "headline")  # these follow today's rules
    scores = {name: values for name, values in fair_summary.items() if name not in words}
    assert_same_tables([fair.summary()], [scores])
    assert fair.summary()["verdict"].item() == "works"
    assert unfair.summary()["balanced_accuracy"].tolist() == unfair_summary["balanced_accuracy"]
    assert unfair.summary()["verdict"].item() == "not independent"
    fair.save(tmp_path)
    assert (tmp_path / "validation.html").is_file()


@pytest.mark.parametrize("compress", [0, 3, ("gzip", 3), ("bz2", 3)])
def test_todays_dumps_open_too(tmp_path, compress):
    model = corrk.make_model("dcb").fit(NEW.X, NEW.y)
    joblib.dump({"model": model}, tmp_path / "dump", compress=compress)
    loaded = corrk.load_pickle(str(tmp_path / "dump"))["model"]
    np.testing.assert_array_equal(loaded.decision_function(NEW.X), model.decision_function(NEW.X))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read as a pickle"),
        (b'{"format": "corrk-model"}', "cannot be read as a pickle"),
        (FILES[0].read_bytes()[:5000], "cannot be read as a pickle"),
        (b"cmy_own_kernels\nsigmoid\n.", "cannot be found: No module named 'my_own_kernels'"),
    ],
    ids=["empty", "JSON", "cut short", "foreign"],
)
def test_a_file_that_cannot_be_opened_is_named(tmp_path, content, message):
    (tmp_path / "mine.pkl").write_bytes(content)
    with pytest.raises(corrk.InputError, match=f"mine.pkl .*{message}"):
        corrk.load_pickle(tmp_path / "mine.pkl")
