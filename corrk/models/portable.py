"""The `portable` classifier, which was built for samples from another laboratory or platform.

The chapter on transfer between studies describes it, and shows that its lead did not replicate.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from corrk.models.genes import validated
from corrk.models.preprocessing import AllowsGaps, moments
from corrk.models.recommended import NothingToLearn, Recipe
from corrk.models.rivals import Scorer
from corrk.models.svc import check_classes, check_profiles


def weighted_correlation(scores: np.ndarray, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pearson's correlation between each sample and each class mean, with weighted genes.

    The shapes are (m, genes), (classes, genes) and (genes,), and the result's is (m, classes).
    A sample's missing genes are left out. If what remains is constant, the correlation is 0.
    """
    w = np.where(np.isnan(scores), 0.0, weights)
    w /= np.maximum(w.sum(axis=1, keepdims=True), 1e-300)
    z = np.nan_to_num(scores)
    z -= (w * z).sum(axis=1, keepdims=True)
    variances = (w * z**2).sum(axis=1, keepdims=True) * (w @ means.T**2 - (w @ means.T) ** 2)
    return (w * z) @ means.T / np.sqrt(np.where(variances > 1e-20, variances, np.inf))


class PortableClassifier(Scorer, AllowsGaps):
    """Give a sample the class whose mean ranks it correlates with best, on the marker genes.

    In another laboratory it beat `recommended` only on the studies that it was designed on, and
    within one study it is usually a little less accurate. It takes raw expression, allows missing
    values, treats the classes as equally likely, and has nothing to tune. A class's score is its
    correlation, less the average over the classes.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    means_ : ndarray of shape (classes, genes)
        Each class's mean rank score: the normal score of a gene's rank within its sample.
    feature_importances_ : ndarray of shape (genes,)
        Each gene's weight in the correlation: the variance of its class means, divided by the sum
        of its own and the median gene's variance within classes. The weights sum to 1.

    Examples
    --------
    >>> import corrk
    >>> golub, armstrong = corrk.load_studies("all-vs-aml").values()
    >>> model = corrk.make_model("portable").fit(golub.X, golub.y)
    >>> model.predict(armstrong.X[golub.X.columns].iloc[[0, -1]]).tolist()
    ['ALL', 'AML']
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples of shape (n, genes) and their labels."""
        values, y = validated(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        y = np.asarray(y)
        self.classes_ = check_classes(y)
        check_profiles(values, X)
        scores = Recipe().scores(values)
        members = [scores[y == name] for name in self.classes_]
        self.means_ = np.array([moments(rows)[0] for rows in members])

        # A gene that is never detected has a rank that moves with the number of such genes.
        usable = np.fmax.reduce(values) > np.fmin.reduce(values)
        usable &= np.all([np.isfinite(rows).any(axis=0) for rows in members], axis=0)
        if not (moments(scores)[1][usable] > 1e-10).any():
            raise NothingToLearn("No gene's rank varies between the training samples.")
        between = self.means_.var(axis=0) * usable
        residuals = scores - self.means_[np.searchsorted(self.classes_, y)]
        within = moments(residuals)[1] ** 2
        weights = between / np.maximum(within + np.median(within[usable]), 1e-10)
        self.feature_importances_ = weights / (weights.sum() or 1)
        return self

    def correlations(self, X: ArrayLike) -> np.ndarray:
        """Each sample's weighted correlation with each class's mean, of shape (m, classes)."""
        check_is_fitted(self, "feature_importances_")
        scores = Recipe().scores(self._profiles(X, reset=False))
        return weighted_correlation(scores, self.means_, self.feature_importances_)

    def _class_scores(self, X: ArrayLike) -> np.ndarray:
        r = self.correlations(X)
        return r - r.mean(axis=1, keepdims=True)
