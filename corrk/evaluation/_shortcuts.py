"""Quicker ways to the answer of `fitting.refit`, for the estimators that allow them.

A kernel or a distance between two samples involves no third, so one matrix can serve many models,
folds and labellings. Where thousands of SVMs share it, the compiled solver fits them in a batch.
A subclass may behave otherwise than its parent, so only the exact types below qualify, and
anything unusual goes to `refit`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from corrk.errors import InputError, check_positive
from corrk.evaluation._lists import list_kernels
from corrk.evaluation.fitting import Fold, Outcome, refit
from corrk.evaluation.study import Entrant, Samples, Study
from corrk.kernels import squared_distance
from corrk.models import stock
from corrk.models.preprocessing import Standardiser, moments, standardise_genes, standardise_samples
from corrk.models.recommended import Recipe, RecommendedSVC
from corrk.models.svc import CorrelationSVC, WholeMatrix, fit_libsvm, total_variance
from corrk.models.tuning import Search, first_best
from corrk.spectrum import SpectrumRepair, repair

ENABLED = True  # the tests turn this off, and compare


@dataclass(frozen=True, eq=False)
class Parts:
    """An estimator taken apart: the classifier at its core, and what is wrapped around that."""

    core: Any
    samples: Samples
    classes: list[Any]
    standardised: bool
    whole: bool
    search: Search | None

    @property
    def convex(self) -> bool:
        """Whether an SVM's dual has no local optimum, so that any solver will do."""
        if type(self.core) is RecommendedSVC:
            return True
        kernel, how = self.core.definition()
        return kernel.psd or how is not None

    @property
    def one_kernel(self) -> bool:
        """Whether an SVM's kernel matrix depends on neither the fold nor the labels."""
        svm = self.core
        if type(svm) is not CorrelationSVC or self.standardised or svm.rescale:
            return False
        return self.whole or svm.definition()[1] is None


def parts_of(model: Entrant) -> Parts | None:
    """The model's parts, if there is a shortcut for them."""
    core = model.estimator
    search = core if type(core) is Search and core.is_plain() else None
    core = core if search is None else core.estimator
    core = core.model if (whole := type(core) is WholeMatrix) else core
    standardised = type(core) is Pipeline and [type(step) for step in core[:-1]] == [Standardiser]
    core = core[-1] if standardised else core
    if type(core) in (KNeighborsClassifier, stock.KNeighborsClassifier):
        known = core.get_params() == KNeighborsClassifier(core.n_neighbors).get_params()
    elif type(core) is CorrelationSVC:  # a caller's function may look at more than two samples
        known = not (callable(core.kernel) or callable(core.repair))
    else:
        known = type(core) is RecommendedSVC and not standardised
    return (
        Parts(core, model.samples, model.classes.tolist(), standardised, whole, search)
        if ENABLED and known
        else None
    )


def outcomes(fold: Fold, model: Entrant, labels: np.ndarray, batch: bool = False) -> list[Outcome]:
    """What `refit` gives for each row of `labels`. With `batch`, SVMs use the compiled solver."""
    parts = model.samples.once(model, lambda: parts_of(model))
    if parts and (np.diff(fold.train) > 0).all():
        with suppress(InputError):  # `refit` says what is wrong, in the estimator's own words
            if parts.search is not None:
                return [_tuned(fold, parts, y) for y in labels]
            if isinstance(parts.core, KNeighborsClassifier):
                scores = _neighbours(fold, parts, labels)
            else:
                scores = _svms([fold], parts, labels, [parts.core.C], None, batch)[:, fold.test]
            return list(map(Outcome, scores, scores.argmax(axis=2)))
    return [refit(fold, model, y) for y in labels]


def all_at_once(study: Study, labels: np.ndarray, tests: np.ndarray) -> np.ndarray | None:
    """The scores of labellings with different test rows, if one kernel matrix serves them all."""
    (model,) = study.models
    parts = model.samples.once(model, lambda: parts_of(model))
    with suppress(InputError):
        if parts and parts.one_kernel and parts.convex and parts.search is None:
            K = _kernel(Fold(study, np.arange(0), np.arange(0)), parts, parts.core.gamma)
            return _solve(study, parts, K, labels, ~tests, tests, np.array([parts.core.C]), True)
    return None


def _tuned(fold: Fold, parts: Parts, y: np.ndarray) -> Outcome:
    """A grid search in which every value of C shares a kernel matrix."""
    assert parts.search is not None
    study, train, cv = fold.study, fold.train, parts.search.cv
    grid = {key.split("__")[-1]: values for key, values in parts.search.param_grid.items()}
    costs, gammas = grid["C"], grid.get("gamma", [None])
    if fold.shared.get("inner", [None])[0] != (key := (cv, y.tobytes())):
        splits = cv.split(None, y[train], None if study.groups is None else study.groups[train])
        fold.shared["inner"] = key, [Fold(study, train[a], train[b]) for a, b in splits]
    if not (inner := fold.shared["inner"][1]):
        raise InputError("There are no inner folds.")

    worth = np.zeros((len(inner), len(y)))  # what each sample adds to each inner fold's score
    for row, part in zip(worth, inner, strict=True):
        truth = y[part.test]
        row[part.test] = 1 if parts.search.scoring == "accuracy" else 1 / np.bincount(truth)[truth]
    worth /= worth.sum(axis=1, keepdims=True)
    merit = np.empty((len(costs), len(gammas)))
    for column, gamma in enumerate(gammas):
        right = _svms(inner, parts, y[None], costs, gamma, True).argmax(axis=2) == y
        merit[:, column] = np.einsum("fcn,fn->c", right.reshape(len(inner), len(costs), -1), worth)
    best_C, best_gamma = divmod(first_best(merit.ravel()), len(gammas))
    C, gamma = costs[best_C], gammas[best_gamma]
    scores = _svms([fold], parts, y[None], [C], gamma, True)[0, fold.test]
    return Outcome(scores, scores.argmax(axis=1), {"C": C, "gamma": gamma})


def _svms(
    folds: list[Fold], parts: Parts, labels: np.ndarray, C: Any, gamma: float | None, batch: bool
) -> np.ndarray:
    """Scores of shape (folds x labellings x values of C, n, classes), set on the test rows."""
    study, costs = folds[0].study, np.array([check_positive("C", value) for value in C])
    train, test = np.zeros((2, len(folds), len(study.y)), dtype=bool)
    for row, fold in enumerate(folds):
        train[row, fold.train] = test[row, fold.test] = True

    def problems() -> Iterator[tuple[np.ndarray, ...]]:
        if parts.one_kernel and len(labels) == 1:
            yield _kernel(folds[0], parts, gamma), labels, train, test
            return
        for row, fold in enumerate(folds):
            masks = train[[row]], test[[row]]
            if type(parts.core) is CorrelationSVC:
                yield _kernel(fold, parts, gamma), labels, *masks
                continue
            # Single precision is twice as fast, and LIBSVM keeps a kernel in it anyway.
            precision = np.float32 if batch and parts.search is None else np.float64
            recipe = parts.core.recipe or Recipe()
            matrices = list_kernels(parts.samples, recipe, labels, train[row], precision)
            yield from ((K, y[None], *masks) for K, y in zip(matrices, labels, strict=True))

    return np.concatenate(
        [_solve(study, parts, K, y, a, b, costs, batch) for K, y, a, b in problems()]
    )


def _solve(
    study: Study,
    parts: Parts,
    K: np.ndarray,
    labels: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    C: np.ndarray,
    batch: bool,
) -> np.ndarray:
    """One SVM for each row of the labels and masks, and within that for each C."""
    labels, train, test = (
        np.repeat(a, len(C), 0) for a in np.broadcast_arrays(labels, train, test)
    )
    weights, tol = parts.core.class_weight, getattr(parts.core, "tol", 1e-3)
    if weights == "balanced":
        sizes = np.array([((labels == c) & train).sum(axis=1) for c in range(len(study.classes))])
        weights = (sizes.sum(axis=0) / ((sizes > 0).sum(axis=0) * np.maximum(sizes, 1))).T
    elif isinstance(weights, str) or not set(weights or ()) <= set(parts.classes):
        raise InputError("The class weights do not fit the classes.")
    else:
        row = [(weights or {}).get(name, 1.0) for name in parts.classes]
        weights = np.tile(row, (len(labels), 1))
    C = np.resize(C, len(labels))
    if batch and parts.convex:
        from corrk.solver import solve_batch  # here, so that importing corrk does not load numba

        return solve_batch(K, labels, train, test, C[:, None] * weights, tol)

    scores = np.full((*labels.shape, len(study.classes)), -np.inf)
    for job, (y, a, b) in enumerate(zip(labels, train, test, strict=True)):
        present, values = np.unique(y[a]), np.zeros((1, 1))
        if len(present) > 1:
            with config_context(skip_parameter_validation=True):
                weight = {c: weights[job][c] for c in present}
                svc = fit_libsvm(K[np.ix_(a, a)], y[a], C[job], weight, tol)
                values = svc.decision_function(K[np.ix_(b, a)])
        scores[job][np.ix_(b, present)] = np.c_[-values, values] if values.ndim == 1 else values
    return scores


def _neighbours(fold: Fold, parts: Parts, labels: np.ndarray) -> np.ndarray:
    if not 0 < (k := parts.core.n_neighbors) <= len(fold.train):
        raise InputError("There are too few neighbours.")
    distances = _compared(fold, parts, squared_distance, False)[np.ix_(fold.test, fold.train)]
    order = np.argsort(distances, axis=1)
    last = np.take_along_axis(distances, order[:, k - 1 : k + 1], axis=1)
    if np.isclose(last[:, :1], last[:, 1:], rtol=1e-9, atol=1e-12 * distances.max()).any():
        raise InputError("Neighbours tie for the last place, and scikit-learn must choose.")
    member = labels[:, fold.train, None] == np.arange(len(parts.classes))
    return np.where(member.any(axis=1)[:, None], member[:, order[:, :k]].mean(axis=2), -np.inf)


def _kernel(fold: Fold, parts: Parts, gamma: float | None) -> np.ndarray:
    """The kernel matrix of all the samples. Whatever it learns comes from the training rows."""
    (kernel, how), rescale, train = parts.core.definition(), parts.core.rescale, fold.train
    gamma = gamma or parts.core.gamma

    def compute() -> np.ndarray:
        K = kernel.link(_compared(fold, parts, kernel.compare, rescale), gamma)
        if how is None or parts.whole:
            return repair(K, how) if how else K
        rule, repaired = SpectrumRepair(how).fit(K[np.ix_(train, train)]), np.zeros_like(K)
        repaired[:, train] = rule.transform(K[:, train])
        repaired[np.ix_(train, train)] = rule.repaired()
        return repaired

    if how is None:
        return compute()
    key = (parts.core.kernel, how, gamma, rescale, parts.standardised, parts.whole)
    return _once(fold, parts, key, parts.one_kernel, compute)


def _compared(fold: Fold, parts: Parts, compare: Callable[..., Any], rescale: bool) -> np.ndarray:
    """Correlations, dot products or distances between all the prepared samples."""

    def standardised() -> np.ndarray:
        Z = parts.samples.once("by sample", lambda: standardise_samples(parts.samples.values))
        return standardise_genes(Z, *moments(Z[fold.train]))

    def compute() -> np.ndarray:
        X = parts.samples.values
        if parts.standardised:  # every inner fold has its own, so large ones are not kept
            X = _once(fold, parts, "X", False, standardised) if X.size < 2**21 else standardised()
        return compare(X / total_variance(X[fold.train]) ** 0.5 if rescale else X)

    key = (compare, rescale, parts.standardised)
    return _once(fold, parts, key, not (rescale or parts.standardised), compute)


def _once(fold: Fold, parts: Parts, key: object, shared: bool, compute: Callable[[], Any]) -> Any:
    if shared:
        return parts.samples.once(key, compute)
    if (parts.samples, key) not in fold.shared:
        fold.shared[parts.samples, key] = compute()
    return fold.shared[parts.samples, key]
