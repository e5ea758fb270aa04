"""Hold an estimator to the genes that it was fitted to, whatever the type of their names.

scikit-learn checks a DataFrame's columns only if their names are text. But genes are often named
by numbers, such as Entrez's, and it would match those by position without a word.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from corrk.errors import InputError, listing


def validated(
    estimator: BaseEstimator, X: ArrayLike, *y: ArrayLike, reset: bool = True, **options: Any
) -> Any:
    """scikit-learn's `validate_data`, which here also notes or checks names that are not text."""
    if reset:
        note_genes(estimator, X)
    else:
        check_genes(estimator, X)
    return validate_data(estimator, X, *y, reset=reset, **options)


def fitted_genes(estimator: BaseEstimator) -> ArrayLike | None:
    """The names of the genes that the estimator was fitted to, if they had any."""
    if hasattr(estimator, "gene_names_"):
        return estimator.gene_names_
    return getattr(estimator, "feature_names_in_", None)


def note_genes(estimator: BaseEstimator, X: ArrayLike) -> None:
    """Keep the training genes' names in `gene_names_`, unless scikit-learn will keep them."""
    vars(estimator).pop("gene_names_", None)
    if isinstance(X, pd.DataFrame) and not _are_text(X.columns):
        estimator.gene_names_ = X.columns


def check_genes(estimator: BaseEstimator, X: ArrayLike) -> None:
    """Refuse a DataFrame whose columns are not the training genes, in their order."""
    names = fitted_genes(estimator)
    if names is None or not isinstance(X, pd.DataFrame):
        return
    if hasattr(estimator, "feature_names_in_") and _are_text(X.columns):
        return  # scikit-learn compares these
    if X.columns.equals(names):
        return
    # A number may have been read as text from one file, and not from the other.
    known = pd.Index(names).map(str)
    given = X.columns.map(str)
    if given.equals(known):
        return
    absent = known.difference(given, sort=False)
    if len(absent):
        raise InputError(
            f"X lacks the fitted genes {listing(absent)}. To match its columns by position, "
            "whatever their names, pass an array."
        )
    raise InputError(
        "X must have just the fitted genes, in the same order. Select them, as in X[train.columns]."
    )


def after(step: Callable[[BaseEstimator, ArrayLike], None], method: Callable) -> Callable:
    """A method of one of scikit-learn's own estimators, which first notes or checks the genes."""

    @wraps(method)
    def checked(self: BaseEstimator, X: ArrayLike, *arguments: Any, **options: Any) -> Any:
        step(self, X)
        return method(self, X, *arguments, **options)

    return checked


def _are_text(names: pd.Index) -> bool:
    """Whether scikit-learn takes these as names. It passes over numpy's own type of string."""
    return all(type(name) is str for name in names)
