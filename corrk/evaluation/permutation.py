"""The label-permutation test: would labels that mean nothing score as well?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln
from sklearn.model_selection import PredefinedSplit

from corrk.data.cohort import Cohort
from corrk.errors import InputError, check_choice, check_integer
from corrk.evaluation import _shortcuts, parallel
from corrk.evaluation.fitting import CannotFit, Fold
from corrk.evaluation.folds import Splits, assign_folds, permute_patients
from corrk.evaluation.metrics import METRICS, HeldOut
from corrk.evaluation.study import Study, prepare
from corrk.limits import MAX_PERMUTATIONS
from corrk.models.methods import MethodLike
from corrk.models.svc import ClassWeight


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """What `permutation_test` returns.

    Attributes
    ----------
    score : float
        The cross-validated score with the true labels.
    null : ndarray of shape (permutations,)
        The same score with each permutation of the labels.
    p_value : float
        The share of all these scores, the true one included, that are at least `score`.
    notes : tuple of str
    """

    score: float
    null: np.ndarray
    p_value: float
    notes: tuple[str, ...]


def permutation_test(
    cohort: Cohort | str,
    method: MethodLike,
    permutations: int = 999,
    folds: int = 5,
    repeats: int = 10,
    preprocess: str = "none",
    seed: int = 0,
    stratified: bool = True,
    C: float = 1.0,
    class_weight: ClassWeight = None,
    groups: ArrayLike | bool | None = None,
    scoring: str = "accuracy",
    n_jobs: int | None = None,
    progress: bool = True,
    cv: Any = None,
) -> PermutationTest:
    """Test whether a method's score could be luck, by scoring it again with shuffled labels.

    Every step that looks at labels is repeated for each permutation: choosing genes, weighting
    classes and tuning. Stratified folds stay stratified, and a splitter `cv` splits afresh. With
    `groups`, labels are shuffled within a patient who has more than one class, and between the
    other patients as wholes.

    `scoring` is "accuracy", "balanced_accuracy" or "auc", and there may be up to a million
    `permutations`. The other arguments are those of `evaluate`.

    >>> import corrk
    >>> corrk.permutation_test("west-2001", "pc", 99, repeats=1, preprocess="all").p_value
    0.01
    """
    rounds = 1 + check_integer("permutations", permutations, 1, MAX_PERMUTATIONS)
    check_choice("scoring", scoring, METRICS)
    study = prepare(cohort, [method], preprocess, seed, C, class_weight, groups)
    splitter = study.splitter(cv)
    listed = isinstance(cv, Iterable | PredefinedSplit)
    splits, notes = study.split(folds, repeats, stratified, seed, splitter)
    if cv is None:
        drawn = _labellings(study, splits.fold_of, stratified, seed)
        scores = _scores(study, drawn, rounds, len(splits.fold_of), scoring, n_jobs, progress)
    else:
        tasks = (
            (study, *pair, scoring) for pair in _resplit(study, splits, splitter, listed, seed)
        )
        scores = np.array(_run(study, _own_splits, islice(tasks, rounds), rounds, n_jobs, progress))
        if listed and study.groups is not None:
            notes.append("The splits were held fixed. If the labels chose them, p is too small.")
    p_value = float(np.mean(~(scores < scores[0] - 1e-12)))
    return PermutationTest(float(scores[0]), scores[1:], p_value, tuple(notes))


def null_scores(
    cohort: Cohort,
    method: MethodLike,
    labellings: np.ndarray,
    fold_of: np.ndarray,
    scoring: str = "balanced_accuracy",
    preprocess: str = "fold",
    class_weight: ClassWeight = "balanced",
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> np.ndarray:
    """The cross-validated score of each labelling, of shape (labellings,).

    `labellings` has shape (labellings, n), and numbers the sorted classes from 0. `fold_of` has
    shape (repeats, n), or (repeats, labellings, n) if each labelling has folds of its own.
    """
    study = prepare(cohort, [method], preprocess, seed, 1.0, class_weight, None)
    # With folds of its own, a labelling's repeats go side by side, where they can share fits.
    own = fold_of.ndim == 3
    each = np.concatenate(fold_of.swapaxes(0, 1))[:, None] if own else [fold_of] * len(labellings)
    drawn = zip(np.repeat(labellings, len(each) // len(labellings), axis=0), each, strict=True)
    scores = _scores(study, drawn, len(each), len(each[0]), scoring, n_jobs, progress)
    return scores.reshape(len(labellings), -1).mean(axis=1)


def _labellings(
    study: Study, fold_of: np.ndarray, stratified: bool, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The true labels and then shuffled ones without end, each with its folds."""
    rng, y, groups = np.random.default_rng(seed), study.y, study.groups
    yield y, fold_of
    # Shuffling within stratified folds is as exact as moving the folds with the labels, and faster
    # since the folds stay put. It needs a single repeat, and a study with shuffles to spare.
    within = stratified and groups is None and len(fold_of) == 1
    if within:
        cells = np.array(
            [np.bincount(y[fold_of[0] == f], minlength=y.max() + 1) for f in set(fold_of[0])]
        )
        within = gammaln(cells.sum(axis=1) + 1).sum() - gammaln(cells + 1).sum() > np.log(1e12)
    while True:
        if within:
            yield permute_patients(y, fold_of[0], rng), fold_of
        elif groups is None:
            order = rng.permutation(len(y))
            yield y[order], fold_of[:, order] if stratified else fold_of
        else:
            labels, shape = permute_patients(y, groups, rng), (fold_of.max() + 1, len(fold_of))
            yield (
                labels,
                assign_folds(labels, groups, *shape, True, seed) if stratified else fold_of,
            )


def _resplit(
    study: Study, splits: Splits, cv: Any, listed: bool, seed: int
) -> Iterator[tuple[np.ndarray, Splits]]:
    """As `_labellings`, for a splitter. A list of splits may be stratified, so it moves too."""
    rng, y, groups = np.random.default_rng(seed), study.y, study.groups
    yield y, splits
    while True:
        order = rng.permutation(len(y))
        labels = y[order] if groups is None else permute_patients(y, groups, rng)
        if listed and groups is None:
            moved = {key: np.argsort(order)[rows] for key, rows in splits.train.items()}
            yield labels, Splits(splits.fold_of[:, order], moved)
        else:
            yield labels, study.split_by(cv, labels)


def _scores(
    study: Study,
    drawn: Iterator[tuple[np.ndarray, np.ndarray]],
    rounds: int,
    repeats: int,
    scoring: str,
    n_jobs: int | None,
    progress: bool,
) -> np.ndarray:
    """The score of the first `rounds` labellings that are `drawn`, averaged over the repeats."""
    # Large batches pay where they share work; elsewhere small ones show progress.
    size = 10
    if (parts := _shortcuts.parts_of(study.models[0])) and parts.search is None:
        size = 250 if parts.one_kernel else max(100, 350_000 // len(study.y) ** 2)
    size = max(min(size, 2**22 // (len(study.y) * len(study.classes))), 1)
    starts = range(0, rounds, size)

    def tasks() -> Iterator[tuple[Any, ...]]:
        for start in starts:
            labels, folds = map(
                np.array, zip(*islice(drawn, min(size, rounds - start)), strict=True)
            )
            yield from ((study, labels, folds[:, r], scoring) for r in range(repeats))

    results = _run(study, _one_repeat, tasks(), len(starts) * repeats, n_jobs, progress)
    return np.mean([np.concatenate(results[r::repeats]) for r in range(repeats)], axis=0)


def _run(
    study: Study, work: Any, tasks: Iterator[Any], count: int, n_jobs: int | None, progress: bool
) -> list[Any]:
    try:
        return parallel.run(work, tasks, count, n_jobs, "permutations", progress)
    except CannotFit as failure:
        raise InputError(f"{study.models[0].name} cannot be fitted: {failure}.") from None


def _one_repeat(study: Study, labels: np.ndarray, fold_of: np.ndarray, scoring: str) -> np.ndarray:
    """One repeat's score for each labelling. A fit that recurs, as in a small study, is shared."""
    testing: dict[bytes, list[int]] = {}
    scores, predicted = np.zeros((*labels.shape, len(study.classes))), np.zeros_like(labels)
    for number in range(fold_of.max() + 1):
        tests = fold_of == number
        if (together := _shortcuts.all_at_once(study, labels, tests)) is not None:
            scores += together
            predicted += together.argmax(axis=2)  # both are 0 outside the test rows
            continue
        for row in np.flatnonzero(tests.any(axis=1)).tolist():
            testing.setdefault(tests[row].tobytes(), []).append(row)
    for mask, rows in testing.items():
        test = np.frombuffer(mask, dtype=bool)
        fold = Fold(study, np.flatnonzero(~test), np.flatnonzero(test))
        fits = {labels[row, fold.train].tobytes(): row for row in rows}
        found = _shortcuts.outcomes(fold, study.models[0], labels[list(fits.values())], batch=True)
        outcome = dict(zip(fits, found, strict=True))
        for row in rows:
            scores[row, test], predicted[row, test], _ = outcome[labels[row, ~test].tobytes()]
    return METRICS[scoring](HeldOut(labels, predicted, scores, fold_of))


def _own_splits(study: Study, y: np.ndarray, splits: Splits, scoring: str) -> float:
    """One labelling's score on the splits that were made for it."""
    labels = np.broadcast_to(y, splits.fold_of.shape)
    scores, predicted = np.zeros((*labels.shape, len(study.classes))), np.zeros_like(labels)
    for repeat, train, test in splits:
        (outcome,) = _shortcuts.outcomes(Fold(study, train, test), study.models[0], y[None], True)
        scores[repeat, test], predicted[repeat, test], _ = outcome
    return float(np.nanmean(METRICS[scoring](HeldOut(labels, predicted, scores, splits.fold_of))))
