"""The `recommended` kernel: correlations of ranks, averaged over nested lists of marker genes.

The chapter on the survey explains each ingredient, and proves that the kernel is PSD.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.utils.validation import check_is_fitted

from corrk.errors import InputError, check_positive
from corrk.limits import check_size
from corrk.models.genes import fitted_genes, validated
from corrk.models.preprocessing import AllowsGaps, moments, standardise_genes, standardise_samples
from corrk.models.svc import (
    ClassWeight,
    KernelSVC,
    check_classes,
    check_profiles,
    fit_libsvm,
    pair_coefficients,
)

SHORTEST_LIST = 16
GENES_PER_CLASS = 4  # a list with fewer leaves some classes without a marker


class NothingToLearn(InputError):
    """All the training samples look the same. In cross-validation, every class then ties."""


@dataclass(frozen=True)
class Signature:
    """What the kernel learns from a training set.

    Attributes
    ----------
    genes : int array
        The usable genes' columns, best marker first.
    mean, scale : arrays
        For those genes, in that order.
    sizes : tuple of int
        The lengths of the nested lists.
    """

    genes: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    sizes: tuple[int, ...]

    def features(self, scores: np.ndarray) -> np.ndarray:
        """The kernel's feature map: a unit vector for each list, end to end."""
        Z = standardise_genes(scores.take(self.genes, axis=1), self.mean, self.scale)
        features = np.empty((len(Z), sum(self.sizes)))
        blocks = np.split(features, np.cumsum(self.sizes)[:-1], axis=1)
        for size, block in zip(self.sizes, blocks, strict=True):
            length = np.sqrt(len(self.sizes) * np.einsum("ij,ij->i", Z[:, :size], Z[:, :size]))
            np.divide(Z[:, :size], np.where(length > 0, length, np.inf)[:, None], out=block)
        return features


@dataclass(frozen=True)
class Recipe:
    """The kernel's ingredients. Switch one off to see what it adds.

    Attributes
    ----------
    ranks : bool
        Replace each value by the normal score of its rank in its sample. If not, standardise it.
    moderate : bool
        Add the median gene's variance to each gene's, so that near-constant genes count for little.
    lists : bool
        Average over the best half of the genes, the best quarter and so on, as well as all.
    per_class : bool
        Let the classes take turns to name their best marker. If not, order the genes by F.
    """

    ranks: bool = True
    moderate: bool = True
    lists: bool = True
    per_class: bool = True

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Transform each sample on its own. Missing values stay missing."""
        if not self.ranks:
            return standardise_samples(X)
        scores = np.full(X.shape, np.nan)
        for x, row, seen in zip(X, scores, ~np.isnan(X), strict=True):
            # Equal values share their mean rank. This is twice as fast as scipy's rankdata.
            _, level, ties = np.unique(x[seen], return_inverse=True, return_counts=True)
            row[seen] = ndtri((np.cumsum(ties) - ties / 2) / max(seen.sum(), 1))[level]
        return scores

    def learn(self, X: np.ndarray, scores: np.ndarray, y: np.ndarray) -> Signature:
        """Order and scale the genes, from the training samples' values, scores and labels."""
        mean, deviation = moments(scores)
        # A gene that is never detected has a rank that moves with the number of such genes.
        usable = np.flatnonzero((np.fmax.reduce(X) > np.fmin.reduce(X)) & (deviation > 1e-10))
        if not usable.size:
            return Signature(usable, mean[usable], deviation[usable], (0,))
        mean, variance = mean[usable], deviation[usable] ** 2
        centred = standardise_genes(scores.take(usable, axis=1), mean, np.ones(1))
        members = (np.unique(y)[:, None] == y).astype(float)
        sizes = members.sum(axis=1)
        squares = np.einsum("ij,ij->j", centred, centred)
        order = self.order(members @ centred / sizes[:, None], sizes, squares)
        lengths = self.lengths(len(usable), len(sizes))
        return Signature(usable[order], mean[order], self.scale(variance)[order], lengths)

    def order(self, centres: np.ndarray, sizes: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """Sort centred genes, best first, from their class means and their sums of squares."""
        between = sizes @ centres**2
        within = np.maximum(squares - between, 1e-10)
        within += np.median(within) if self.moderate else 0
        # Genes that are alike in training tie, and the last bits must not decide between them.
        # So those bits hold the gene's position: one sort of integers is then a stable argsort.
        last = 2 ** len(between).bit_length() - 1
        key = ~((between / within).round(12).view(np.int64) | last) + np.arange(len(between))
        order = np.sort(key) & last
        if self.per_class and len(sizes) > 2:  # two classes have the same markers
            strength = np.abs(centres - centres.mean(axis=0))[:, order] / np.sqrt(within[order])
            turn = rankdata(-strength.round(12), axis=1, method="ordinal").min(axis=0)
            order = order[np.argsort(turn, kind="stable")]
        return order

    def scale(self, variance: np.ndarray) -> np.ndarray:
        """What each centred gene is divided by."""
        return np.sqrt(variance + (np.median(variance) if self.moderate else 0))

    def lengths(self, genes: int, classes: int) -> tuple[int, ...]:
        """The lengths of the nested lists, longest first."""
        lengths = [genes]
        while self.lists and lengths[-1] // 2 >= max(SHORTEST_LIST, GENES_PER_CLASS * classes):
            lengths.append(lengths[-1] // 2)
        return tuple(lengths)


class RecommendedSVC(KernelSVC, AllowsGaps):
    """An SVM with the `recommended` kernel. It takes raw expression, and needs no tuning.

    The kernel replaces each value by its rank within its sample, sorts the genes by how well they
    mark a class, and averages the correlations on all the genes, the best half, the best quarter
    and so on. Missing values are allowed, and are imputed by the training mean.

    Parameters
    ----------
    C : float
        The cost of a margin violation.
    class_weight : "balanced", None or dict
        Multiplies C for each class. By default a small class counts as much as a large one.
    recipe : Recipe or None
        Switches ingredients of the kernel off, to measure what each adds. By default all are on.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    feature_importances_ : ndarray of shape (genes,)
        How much the classifier leans on each gene, as shares that sum to 1. A decision function is
        a sum with one term for each gene, and a gene's importance is the standard deviation of its
        term over the training samples, added over the pairs of classes.

    Examples
    --------
    >>> from corrk import RecommendedSVC, load_cohort
    >>> golub = load_cohort("golub-1999")
    >>> model = RecommendedSVC().fit(golub.X[:38], golub.y[:38])
    >>> model.predict(golub.X[38:40]).tolist()
    ['ALL', 'ALL']
    >>> list(model.leading_genes(3).columns)
    ['gene', 'importance', 'highest_in']
    """

    def __init__(
        self, C: float = 1.0, class_weight: ClassWeight = "balanced", recipe: Recipe | None = None
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.recipe = recipe

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples of shape (n, genes) and their labels."""
        check_positive("C", self.C)
        values, y = validated(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        y = np.asarray(y)
        check_size(len(values))
        self.classes_ = check_classes(y)
        check_profiles(values, X)
        recipe = self.recipe or Recipe()
        scores = recipe.scores(values)
        self.signature_ = recipe.learn(values, scores, y)
        if not self.signature_.genes.size:
            raise NothingToLearn(
                "No gene's rank varies between the training samples: the genes are in the same "
                "order in all of them. Use a method that keeps their levels, such as 'logistic'."
            )
        self.features_ = self.signature_.features(scores)
        self.svc_ = fit_libsvm(self.features_ @ self.features_.T, y, self.C, self.class_weight)
        self.feature_importances_ = self._importances()
        self.highest_in_ = self.classes_[
            np.argmax([moments(scores[y == name])[0] for name in self.classes_], axis=0)
        ]
        return self

    def kernel(self, X: ArrayLike) -> np.ndarray:
        """The kernel between samples of shape (m, genes) and the training samples."""
        check_is_fitted(self, "svc_")
        scores = (self.recipe or Recipe()).scores(self._profiles(X, reset=False))
        return self.signature_.features(scores) @ self.features_.T

    def _kernel_rows(self, X: ArrayLike) -> np.ndarray:
        return self.kernel(X)

    def leading_genes(self, count: int = 20) -> pd.DataFrame:
        """The genes of greatest importance, and the class in which each ranks highest."""
        check_is_fitted(self, "svc_")
        names = fitted_genes(self)
        if names is None:
            names = np.arange(self.n_features_in_)
        genes = pd.DataFrame(
            {
                "gene": names,
                "importance": self.feature_importances_,
                "highest_in": self.highest_in_,
            }
        )
        return genes.nlargest(count, "importance").reset_index(drop=True)

    def _importances(self) -> np.ndarray:
        signature = self.signature_
        blocks = np.split(self.features_, np.cumsum(signature.sizes)[:-1], axis=1)
        importances = np.zeros(self.n_features_in_)
        for _, _, beta in pair_coefficients(self.svc_):
            terms = np.zeros_like(blocks[0])
            for block in blocks:
                terms[:, : block.shape[1]] += block * (beta @ block)
            importances[signature.genes] += terms.std(axis=0)
        return importances / (importances.sum() or 1)
