"""Choose a model's parameters on inner folds of its training set."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_array, column_or_1d

from corrk.errors import InputError
from corrk.limits import check_size
from corrk.models.svc import check_classes


def possible_folds(folds: int, y: np.ndarray, groups: np.ndarray | None, stratified: bool) -> int:
    """`folds`, or fewer if there are too few samples or patients to fill them."""
    sizes = np.unique(y, return_counts=True)[1]
    # Permuting whole patients changes the classes' sizes, but the largest stays above the mean.
    largest = sizes.max() if groups is None else np.ceil(sizes.mean())
    if stratified and largest < folds:
        folds = max(sizes.min(), 2) if largest > 1 else 1
    return int(min(folds, len(y) if groups is None else len(np.unique(groups))))


def fold_numbers(splitter: Any, y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The fold in which a scikit-learn splitter holds each sample out."""
    fold_of = np.empty(len(y), dtype=int)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # an evaluation notes it
        for fold, (_, test) in enumerate(splitter.split(y, y, groups)):
            fold_of[test] = fold
    return fold_of


@dataclass(frozen=True)
class InnerFolds:
    """scikit-learn's shuffled, stratified folds, which also keep any patients' samples together.

    A small training set gets fewer folds, and a fold that would leave one class is skipped.
    """

    n_splits: int
    random_state: int

    def split(
        self, X: object, y: ArrayLike, groups: ArrayLike | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the training and the test rows of each fold."""
        _, first, y, sizes = np.unique(y, True, True, True)
        groups = None if groups is None else np.asarray(groups)
        if (folds := possible_folds(self.n_splits, y, groups, stratified=True)) < 2:
            raise InputError("A training fold is too small to be split for tuning.")
        if groups is None:
            fold_of = np.empty(len(y), dtype=int)
            by_class, sizes = np.argsort(first[y], kind="stable"), sizes[np.argsort(first)]
            fold_of[by_class] = _sorted_folds(tuple(sizes), folds, self.random_state)
        else:
            splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=self.random_state)
            fold_of = fold_numbers(splitter, y, groups)
        for test in fold_of == np.arange(folds)[:, None]:
            if test.any() and np.count_nonzero(np.bincount(y[~test])) > 1:
                yield np.flatnonzero(~test), np.flatnonzero(test)

    def get_n_splits(
        self, X: object = None, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> int:
        """The number of folds that `split` yields."""
        return self.n_splits if y is None else len(list(self.split(X, y, groups)))

    def get_metadata_routing(self) -> MetadataRequest:
        """With scikit-learn's metadata routing on, ask for the patients, as `GroupKFold` does."""
        request = MetadataRequest(owner=self)
        request.split.add_request(param="groups", alias=True)
        return request


@lru_cache(maxsize=256)
def _sorted_folds(sizes: tuple[int, ...], folds: int, seed: int) -> np.ndarray:
    """Stratified folds depend only on the classes' sizes, which recur from one fit to the next."""
    y = np.repeat(range(len(sizes)), sizes)
    return fold_numbers(StratifiedKFold(folds, shuffle=True, random_state=seed), y, None)


def first_best(scores: np.ndarray) -> int:
    """The position of the first score that equals the best, up to rounding."""
    return int(np.argmax(scores > np.nanmax(scores) - 1e-9))


class Search(GridSearchCV):
    """scikit-learn's grid search, in which rounding cannot break a tie."""

    def fit(self, X: ArrayLike, y: ArrayLike, **params: Any) -> Self:
        """Score every candidate on the inner folds, and fit the first of the best to all of `X`."""
        labels = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None)
        check_size(len(labels))
        check_classes(labels)
        given: Any = self.refit
        if given is True:  # for this fit only, since a parameter must stay as it was set
            self.refit: Any = lambda results: first_best(results["mean_test_score"])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "y_pred contains classes|A single label was")
                super().fit(X, labels, **params)
        finally:
            self.refit = given
        if given is True:
            self.best_score_ = self.cv_results_["mean_test_score"][self.best_index_]
        return self

    def is_plain(self) -> bool:
        """Whether it still searches as `tuned` set it to: over C and gamma, on `InnerFolds`."""
        keys = self.param_grid if isinstance(self.param_grid, dict) else ()
        usual = type(self.cv) is InnerFolds and self.scoring in ("accuracy", "balanced_accuracy")
        searched = {key.split("__")[-1] for key in keys}
        return usual and self.refit is True and searched in ({"C"}, {"C", "gamma"})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        first_step = self.estimator
        if isinstance(first_step, Pipeline):
            first_step = first_step[0]
        tags.input_tags.allow_nan = get_tags(first_step).input_tags.allow_nan
        return tags
