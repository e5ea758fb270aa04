"""A support vector classifier that takes raw samples and a kernel's name."""

import warnings
from collections.abc import Iterator
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from corrk._functions import Function
from corrk.errors import InputError, check_positive, listing
from corrk.kernels import Kernel, check_varying, correlation, get_kernel, is_constant
from corrk.limits import check_size
from corrk.models.genes import validated
from corrk.spectrum import NO_RULE, SpectrumRepair, repair

ClassWeight = str | dict[Any, float] | None


def check_classes(y: np.ndarray) -> np.ndarray:
    """Return the sorted classes, of which there must be two or more."""
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) < 2:
        raise InputError(f"There is only one class, {str(classes[0])!r}. At least two are needed.")
    return classes


def check_profiles(samples: np.ndarray, given: ArrayLike) -> None:
    """Refuse a constant sample, by its name in the DataFrame `given` if there is one.

    Among five features or fewer, all can be equal by chance, as they are in scikit-learn's
    estimator checks. There it is a warning, and the sample correlates with nothing.
    """
    if not 2 <= samples.shape[1] <= 5:
        check_varying(samples, given.index if isinstance(given, pd.DataFrame) else None)
    elif (flat := np.flatnonzero(is_constant(samples))).size:
        message = (
            f"The samples in rows {listing(flat)} are constant. Their correlations count as 0."
        )
        warnings.warn(message, stacklevel=2)


class _OwnIntercept(SVC):
    """An SVC that decides by `intercept_`. LIBSVM itself would not notice a change to that."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        margins = [np.asarray(X) @ beta for _, _, beta in pair_coefficients(self)]
        if len(self.classes_) == 2:
            return self.intercept_[0] - margins[0]
        votes, sums = np.zeros((2, len(margins[0]), len(self.classes_)))
        pairs = combinations(range(len(self.classes_)), 2)
        for (a, b), margin in zip(pairs, margins + self.intercept_[:, None], strict=True):
            votes[:, [a, b]] += np.c_[margin >= 0, margin < 0]
            sums[:, [a, b]] += np.c_[margin, -margin]
        return votes + sums / (3 * (np.abs(sums) + 1))  # as in scikit-learn, margins break ties

    def predict(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


def fit_libsvm(
    K: np.ndarray, y: ArrayLike, C: float, class_weight: ClassWeight, tol: float = 1e-3
) -> SVC:
    """Fit LIBSVM to a kernel matrix, with an intercept that rounding cannot move.

    If every multiplier of a pair of classes is at a bound, a whole range of intercepts is optimal.
    LIBSVM means to take the middle, but takes an end if rounding leaves one multiplier a hair
    inside its bound, as balanced weights often do. Here it is always the middle.
    """
    svc = SVC(kernel="precomputed", C=C, class_weight=class_weight, tol=tol, break_ties=True)
    bounds = C * svc.fit(K, y).class_weight_
    used = np.abs(svc.dual_coef_) / np.repeat(bounds, svc.n_support_)
    if not ((np.abs(used - used.round()) < 1e-10) & (used != used.round())).any():
        return svc
    member, svc = np.searchsorted(svc.classes_, np.asarray(y)), _OwnIntercept(**svc.get_params())
    svc.fit(K, y)
    intercepts = svc.intercept_ * (turn := -1 if len(bounds) == 2 else 1)
    for pair, (a, b, beta) in enumerate(pair_coefficients(svc)):
        rows = np.flatnonzero((member == a) | (member == b))
        used, sign = np.abs(beta[rows]) / bounds[member[rows]], np.where(member[rows] == a, 1, -1)
        if (np.abs(used - used.round()) < 1e-10).all():
            slack, may_rise = sign - K[rows] @ beta, (used < 0.5) == (sign > 0)
            if may_rise.any() and not may_rise.all():
                intercepts[pair] = (slack[may_rise].max() + slack[~may_rise].min()) / 2
    svc.intercept_ = intercepts * turn
    return svc


def pair_coefficients(svc: SVC) -> Iterator[tuple[int, int, np.ndarray]]:
    """For each pair of classes a < b: every training sample's y times alpha, positive in a."""
    classes = len(svc.classes_)
    owner = np.repeat(np.arange(classes), svc.n_support_)
    coef = svc.dual_coef_ * (-1 if classes == 2 else 1)  # scikit-learn reverses a lone pair
    for a, b in combinations(range(classes), 2):
        beta = np.zeros(svc.shape_fit_[0])
        beta[svc.support_] = coef[b - 1] * (owner == a) + coef[a] * (owner == b)
        yield a, b, beta


def total_variance(X: np.ndarray) -> float:
    """Genes times the variance of all values: 1 / gamma in scikit-learn's ``gamma="scale"``."""
    return float(X.shape[1] * X.var()) or 1.0


class KernelSVC(ClassifierMixin, BaseEstimator):
    """What the SVMs share: a fitted `svc_` decides from each sample's row of kernel values."""

    svc_: SVC

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores of shape (m,), positive for ``classes_[1]``, or (m, classes) for many classes."""
        check_is_fitted(self, "svc_")
        return self.svc_.decision_function(self._kernel_rows(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each sample's class."""
        check_is_fitted(self, "svc_")
        return self.svc_.predict(self._kernel_rows(X))

    def _kernel_rows(self, X: ArrayLike) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's checks score on two features, where a correlation is only ever -1 or 1.
        tags.classifier_tags.poor_score = True
        return tags


class CorrelationSVC(KernelSVC):
    """A support vector classifier with a correlation kernel, solved by LIBSVM.

    Parameters
    ----------
    kernel : {"pc", "uc", "cb", "dcb", "dcb-scaled", "linear", "rbf"} or function
        A name in `corrk.kernels.KERNELS`. `dcb` is `cb` with the negative eigenvalues of the
        training matrix set to 0, and `dcb-scaled` is that divided by 1 - 1/e.
        A function kernel(X, Y) returns a row for each sample of X and a column for each of Y.
    C : float
        The cost of a margin violation. A larger C fits the training samples more closely.
    gamma : float
        How fast `uc` and `rbf` fall as two samples grow apart. The other kernels ignore it.
    class_weight : None, "balanced" or dict
        Multiplies C for each class. "balanced" makes a small class count as much as a large one.
    repair : None, "clip", "flip", "shift" or a function of the eigenvalues
        How to repair the training matrix. See `corrk.spectrum.SpectrumRepair`.
    rescale : bool
        Divide the data by one number, so that the training set's total variance is 1. C and gamma
        then mean the same for `linear` and `rbf` on any data. Correlations are unaffected.
    tol : float
        LIBSVM's stopping tolerance.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    svc_ : sklearn.svm.SVC
        The fitted solver, with `support_`, `dual_coef_` and `intercept_`.

    Examples
    --------
    >>> from corrk import CorrelationSVC
    >>> X = [[1, 2, 4], [0, 3, 5], [9, 4, 1], [5, 4, 0]]
    >>> model = CorrelationSVC(kernel="dcb").fit(X, ["up", "up", "down", "down"])
    >>> model.predict([[100, 200, 300]]).tolist()
    ['up']
    """

    def __init__(
        self,
        kernel: str | Function = "pc",
        C: float = 1.0,
        gamma: float = 1.0,
        class_weight: ClassWeight = None,
        repair: str | Function | None = None,
        rescale: bool = False,
        tol: float = 1e-3,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.repair = repair
        self.rescale = rescale
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples of shape (n, genes) and their labels."""
        if self.kernel == "dcb-transductive" or self.repair == "diffusion":
            raise InputError(NO_RULE.format(repr(self.repair or self.kernel)))
        _, how = self.definition()
        samples, y = validated(self, X, y, dtype=float)
        check_size(len(samples))
        self.classes_ = check_classes(np.asarray(y))

        self.scale_ = total_variance(samples) ** 0.5 if self.rescale else 1.0
        self.samples_ = samples / self.scale_
        K = self._kernel(self.samples_, X)
        self.repair_ = SpectrumRepair(how) if how else None
        K = self.repair_.fit_transform(K) if self.repair_ else K
        self.svc_ = fit_libsvm(K, y, self.C, self.class_weight, self.tol)
        return self

    def definition(self) -> tuple[Kernel, str | Function | None]:
        """Check the parameters, and return the kernel and the repair that they name."""
        check_positive("C", self.C)
        check_positive("gamma", self.gamma)
        kernel = get_kernel(self.kernel)
        return kernel, self.repair or kernel.repair

    def _kernel_rows(self, X: ArrayLike) -> np.ndarray:
        samples = validated(self, X, dtype=float, reset=False)
        k = self._kernel(samples / self.scale_, X)
        return self.repair_.transform(k) if self.repair_ else k

    def _kernel(self, samples: np.ndarray, given: ArrayLike) -> np.ndarray:
        """The unrepaired kernel between `samples` and the training samples."""
        kernel, known = get_kernel(self.kernel), self.samples_
        if kernel.compare is correlation:
            check_profiles(samples, given)
            rows, columns = ~is_constant(samples), ~is_constant(known)
            if not (rows.all() and columns.all()):
                r = np.zeros((len(rows), len(columns)))
                if rows.any() and columns.any():
                    r[np.ix_(rows, columns)] = correlation(samples[rows], known[columns])
                return kernel.link(r, self.gamma)
        return kernel.unrepaired(samples, known, self.gamma)


class WholeMatrix(KernelSVC):
    """An SVM whose kernel is repaired on a whole cohort at once, test samples included.

    This is the paper's transductive `dcb`. It cannot take a new sample, so in place of samples it
    takes their row numbers in `samples`, as a column. `model` is a `CorrelationSVC`, or a pipeline
    that ends in one, whose earlier steps learn from the training rows alone.
    """

    def __init__(self, model: BaseEstimator, samples: np.ndarray) -> None:
        self.model = model
        self.samples = samples

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Repair the whole matrix, and fit to the rows that `X` numbers."""
        self.rows_, svm, samples = np.ravel(X), self.model, self.samples
        if isinstance(svm, Pipeline):
            svm, samples = svm[-1], clone(svm[:-1]).fit(samples[self.rows_]).transform(samples)
        kernel, how = svm.definition()
        scale = total_variance(samples[self.rows_]) ** 0.5 if svm.rescale else 1.0
        K = kernel.unrepaired(samples / scale, gamma=svm.gamma)
        self.matrix_ = (repair(K, how) if how else K)[:, self.rows_]
        self.svc_ = fit_libsvm(self.matrix_[self.rows_], y, svm.C, svm.class_weight, svm.tol)
        self.classes_ = self.svc_.classes_
        return self

    def _kernel_rows(self, X: ArrayLike) -> np.ndarray:
        return self.matrix_[np.ravel(X)]
