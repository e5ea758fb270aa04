"""What `make.py` asks a release, and the tests ask again. Every release can answer these."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB

import corrk


def simulated(seed=0):
    """36 samples of 18 patients, in three classes. Another seed gives other patients."""
    y = np.arange(36) % 3
    centres = 0.6 * np.random.default_rng(9).normal(size=(3, 40))
    values = centres[y] + np.random.default_rng(seed).normal(size=(36, 40))
    samples = [f"s{seed}-{i}" for i in range(36)]
    X = pd.DataFrame(values.round(2), samples).add_prefix("g")
    patients = [f"p{seed}-{i % 18}" for i in range(36)]
    return corrk.Cohort(X, np.array(list("abc"))[y], "simulated", patients)


def methods():
    recommended = corrk.METHODS["recommended"]
    return [
        *("pc", "uc-1", "cb", "dcb", "dcb-transductive", "rbf", "knn-5", "tree", "recommended"),
        corrk.tuned("uc", [1, 10], [0.5, 2], 3),
        corrk.tuned("dcb-transductive", [1, 10]),
        corrk.Method("flipped", "cb", 1.0, "flip"),
        corrk.Method("diffused", kernel="cb", repair="diffusion", transductive=True),
        corrk.Method("bayes", estimator=GaussianNB()),
        replace(recommended, name="plain", recipe=replace(recommended.recipe, ranks=False)),
    ]


def evaluation(cohort, chosen):
    return corrk.evaluate(cohort, chosen, 3, 2, True, "fold", 1, 2.0, {"a": 2}, None, 1, False)


def permuted(cohort):
    return corrk.permutation_test(cohort, "recommended", 5, 3, 2, "none", 1, True)


def tables(result):
    parts = [result.folds, result.predictions, result.summary(), result.compare("pc")]
    parts += [result.sample_errors(), result.tuning]
    return [part.to_dict("list") for part in parts]


def scores(estimator, X):
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return estimator.predict_proba(X)


def calls(model, new):
    anchors = dict(new.y[:6])
    ways = ({}, {"align": "cohort"}, {"anchors": anchors, "min_probability": 0.8})
    return [model.classify(new, **way).table.to_dict("list") for way in ways]
