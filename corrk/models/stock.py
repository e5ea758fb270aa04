"""scikit-learn's estimators that meet the raw samples in a named method, with corrk's checks.

Each keeps its parent's name, parameters and answers.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble, impute, neighbors, pipeline, tree

from corrk.limits import check_size
from corrk.models.genes import after, check_genes, note_genes


class DecisionTreeClassifier(tree.DecisionTreeClassifier):
    """A decision tree that checks genes which are named by numbers."""

    fit = after(note_genes, tree.DecisionTreeClassifier.fit)
    predict = after(check_genes, tree.DecisionTreeClassifier.predict)
    predict_proba = after(check_genes, tree.DecisionTreeClassifier.predict_proba)


class RandomForestClassifier(ensemble.RandomForestClassifier):
    """A random forest that checks genes which are named by numbers."""

    fit = after(note_genes, ensemble.RandomForestClassifier.fit)
    predict_proba = after(check_genes, ensemble.RandomForestClassifier.predict_proba)


class KNeighborsClassifier(neighbors.KNeighborsClassifier):
    """Nearest neighbours that check genes which are named by numbers."""

    fit = after(note_genes, neighbors.KNeighborsClassifier.fit)
    predict = after(check_genes, neighbors.KNeighborsClassifier.predict)
    predict_proba = after(check_genes, neighbors.KNeighborsClassifier.predict_proba)


class SimpleImputer(impute.SimpleImputer):
    """An imputer that checks genes which are named by numbers."""

    fit = after(note_genes, impute.SimpleImputer.fit)
    transform = after(check_genes, impute.SimpleImputer.transform)


class KernelPipeline(pipeline.Pipeline):
    """A pipeline that ends in a kernel matrix, so refuses too many samples before it starts."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, **params: Any) -> Self:
        """Fit each step in turn."""
        check_size(np.shape(X)[0])
        return super().fit(X, y, **params)
