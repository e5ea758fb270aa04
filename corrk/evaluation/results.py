"""Every held-out prediction of an evaluation, and the tables that are made from them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from corrk.errors import check_choice
from corrk.evaluation import statistics
from corrk.evaluation.metrics import METRICS, HeldOut, fold_accuracies


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns.

    Attributes
    ----------
    cohort : str
    samples : Index of shape (n,)
    classes : ndarray of shape (classes,)
    y : int array of shape (n,)
        Each sample's position in `classes`.
    patients : int
        The number of independent samples or groups.
    fold_of : int array of shape (repeats, n)
        The fold in which each sample was held out, or -1 if that repeat did not test it.
    scores : dict of arrays of shape (repeats, n, classes)
        Each method's decision values or, if it has none, its probabilities.
    tuning : DataFrame
        The C and gamma that each tuned method chose in each fold.
    notes : tuple of str
        Says if fewer folds were used, or a method was left out.
    predicted : dict of int arrays of shape (repeats, n)
        Each method's predictions, as positions in `classes`. For corrk's own methods, that is the
        class with the highest score.
    """

    cohort: str
    samples: pd.Index
    classes: np.ndarray
    y: np.ndarray
    patients: int
    fold_of: np.ndarray
    scores: dict[str, np.ndarray]
    tuning: pd.DataFrame
    notes: tuple[str, ...]
    predicted: dict[str, np.ndarray]

    @property
    def folds(self) -> pd.DataFrame:
        """A row for each method, repeat and fold.

        `accuracy` is that fold's. `balanced_accuracy` and `auc` are those of its whole repeat,
        because a small fold may lack a class.
        """
        sizes = np.array([np.bincount(row[row >= 0]) for row in self.fold_of])
        repeat, fold = np.indices(sizes.shape).reshape(2, -1)
        return self._stack(
            {
                method: {
                    "repeat": repeat,
                    "fold": fold,
                    "test_samples": sizes.ravel(),
                    "accuracy": fold_accuracies(self._held_out(method)).ravel(),
                    "balanced_accuracy": self._by_repeat(method, "balanced_accuracy")[repeat],
                    "auc": self._by_repeat(method, "auc")[repeat],
                }
                for method in self.scores
            }
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each method, repeat and sample."""
        repeat, sample = np.nonzero(self.fold_of >= 0)
        return self._stack(
            {
                method: {
                    "repeat": repeat,
                    "fold": self.fold_of[repeat, sample],
                    "sample": self.samples[sample],
                    "truth": self.classes[self.y[sample]],
                    "predicted": self.classes[self._held_out(method).predicted[repeat, sample]],
                }
                for method in self.scores
            }
        )

    def summary(self) -> pd.DataFrame:
        """Each method's accuracy, balanced accuracy and AUC, with 95% intervals.

        The intervals are in the columns ``accuracy_low``, ``accuracy_high`` and so on. `baseline`
        is the accuracy of always naming the largest class.
        """
        tested = (self.fold_of >= 0).any(axis=0)
        sizes, patients = (
            np.unique(self.y[tested], return_counts=True)[1],
            min(self.patients, tested.sum()),
        )
        # A mean over classes is only as sure as its smallest classes allow.
        balanced = min(len(sizes) ** 2 / (1 / sizes).sum(), patients)
        rows = []
        for method in self.scores:
            row: dict[str, object] = {"cohort": self.cohort, "method": method}
            for metric in METRICS:
                score, values = self._score(method, metric), self._by_fold(method, metric)
                samples = patients if metric == "accuracy" else balanced
                low, high = statistics.interval(score, values, samples, self._overlap)
                row |= {metric: score, f"{metric}_low": low, f"{metric}_high": high}
            rows.append(row | {"baseline": sizes.max() / sizes.sum()})
        return pd.DataFrame(rows)

    def compare(self, reference: str | None = None, scoring: str = "accuracy") -> pd.DataFrame:
        """Test each method against `reference`, or every pair of methods against each other.

        `difference` is the method's score minus the reference's, and `low` and `high` are its 95%
        interval. `p_value` is from a t-test that is corrected for the overlap of the folds.
        `p_holm` also allows for the number of tests in this table, so it is the one to quote.
        """
        check_choice("scoring", scoring, METRICS)
        pairs = list(combinations(self.scores, 2))
        if reference is not None:
            check_choice("method", reference, self.scores)
            pairs = [(method, reference) for method in self.scores if method != reference]
        means = {method: self._score(method, scoring) for method in self.scores}
        values = {method: self._by_fold(method, scoring) for method in self.scores}
        rows = []
        for a, b in pairs:
            difference = means[a] - means[b]
            test = statistics.corrected_t_test(difference, values[a] - values[b], self._overlap)
            rows.append((self.cohort, a, b, difference, *test))
        columns = ["cohort", "method", "reference", "difference", "low", "high", "p_value"]
        tests = pd.DataFrame(rows, columns=columns)
        return tests.assign(p_holm=statistics.holm(tests["p_value"]))

    def sample_errors(self) -> pd.DataFrame:
        """For each method and sample, the share of repeats in which it was misclassified."""
        tested = pd.DataFrame(self.fold_of >= 0)
        return self._stack(
            {
                method: {
                    "sample": self.samples,
                    "truth": self.classes[self.y],
                    "error_rate": (tested & (self._held_out(method).predicted != self.y)).sum()
                    / tested.sum(),
                }
                for method in self.scores
            }
        )

    @property
    def _overlap(self) -> float:
        """The ratio of test samples to the others, in the average fold."""
        share = (self.fold_of >= 0).mean() / (self.fold_of.max() + 1)
        return float(share / (1 - share))

    def _held_out(self, method: str) -> HeldOut:
        predicted = self.predicted[method]
        truth = np.broadcast_to(self.y, predicted.shape)
        return HeldOut(truth, predicted, self.scores[method], self.fold_of)

    def _by_repeat(self, method: str, metric: str) -> np.ndarray:
        return METRICS[metric](self._held_out(method))

    def _score(self, method: str, metric: str) -> float:
        return float(pd.Series(self._by_repeat(method, metric)).mean())

    def _by_fold(self, method: str, metric: str) -> np.ndarray:
        """Each fold's jackknife pseudo-value, which for accuracy is the fold's own accuracy.

        A repeat that divides the samples as an earlier one did adds nothing, and is left out.
        """
        held, folds = self._held_out(method), self.fold_of.max() + 1
        values = folds * METRICS[metric](held)[:, None].repeat(folds, axis=1)
        for fold in range(folds if folds > 1 else 0):
            without = held._replace(fold_of=np.where(self.fold_of == fold, -1, self.fold_of))
            values[:, fold] -= (folds - 1) * METRICS[metric](without)
        divisions = [np.where(row < 0, -1, pd.factorize(row)[0]) for row in self.fold_of]
        return values[np.sort(np.unique(divisions, axis=0, return_index=True)[1])]

    def _stack(self, columns: dict[str, dict[str, object]]) -> pd.DataFrame:
        frames = [
            pd.DataFrame({"cohort": self.cohort, "method": method} | values)
            for method, values in columns.items()
        ]
        return pd.concat(frames, ignore_index=True)
