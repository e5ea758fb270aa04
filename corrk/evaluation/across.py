"""Train on one study and test on another, with or without a remedy for the threshold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from corrk.data.cohort import Cohort, required_labels
from corrk.errors import InputError, check_choice, check_integer, count, listing
from corrk.evaluation import metrics, parallel
from corrk.evaluation.fitting import by_class, class_scores, fit_by_patient
from corrk.evaluation.mixture import mixture_threshold
from corrk.evaluation.study import chosen_methods
from corrk.limits import MAX_DRAWS
from corrk.models.methods import METHODS, MethodLike, get_method, make_model
from corrk.models.preprocessing import moments
from corrk.models.recommended import Recipe
from corrk.models.tuning import InnerFolds

REMEDIES = ("cohort", "anchors", "mixture")
FEWEST_GENES = 10


def cross_study(
    studies: Mapping[str, Cohort],
    methods: Iterable[MethodLike] | MethodLike,
    remedy: str | None = None,
    anchors: int = 3,
    draws: int = 20,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Fit each method to each study, and score it on each other one, on the genes that they share.

    Returns a row for each `train`, `test` and `method`, with `balanced_accuracy` and `auc`. Without
    a remedy nothing is learnt from the new study, so a sample gets the same call if it comes alone.

    Parameters
    ----------
    studies : mapping from name to Cohort
        Two or more, with the same class names and at least 10 shared genes. A sample of intensities
        (a value over 40, and under 40% negative) becomes log2(1 + x), and raw counts log CPM.
    methods : list
        As in `evaluate`. A name or a `Method` gets balanced classes and ``preprocess="fold"``. An
        estimator is used as it is, on values that are not standardised, and with each gene's
        training mean in place of a missing value.
    remedy : None, "cohort", "anchors" or "mixture"
        "cohort" shifts each gene's mean rank score to the training mean, which assumes the same mix
        of classes. "anchors" centres the scores on a few labelled samples, which are then left out.
        "mixture" finds the threshold from the scores alone, and is for two classes only.
    anchors, draws : int
        The labelled samples of each class, and the random choices of them that are averaged.
    seed, n_jobs, progress
        As in `evaluate`.

    Examples
    --------
    >>> import corrk
    >>> scores = corrk.cross_study(corrk.load_studies("all-vs-aml"), ["partial"], "mixture")
    >>> len(scores), list(scores.columns)
    (2, ['train', 'test', 'method', 'balanced_accuracy', 'auc'])
    """
    if remedy is not None:
        check_choice("remedy", remedy, REMEDIES)
    anchors = check_integer("anchors", anchors, 1)
    draws = check_integer("draws", draws, 1, MAX_DRAWS)
    options = (remedy, anchors, draws)
    check_integer("seed", seed, 0, 2**32 - 1)
    named = [(m.name, m.estimator if own else m) for m, own in chosen_methods(methods)]
    pairs = pairs_of(studies)
    tasks = ((named, train, new, seed, options) for train, new in pairs)
    rows = parallel.run(_one_pair, tasks, len(pairs), n_jobs, "pairs of studies", progress)
    return pd.DataFrame([row for pair in rows for row in pair])


def pairs_of(studies: Mapping[str, Cohort]) -> list[tuple[Cohort, Cohort]]:
    """Each ordered pair of studies, as logarithms on the genes that both have."""
    given = list(studies.values()) if isinstance(studies, Mapping) else []
    if len(given) < 2 or not all(isinstance(study, Cohort) for study in given):
        raise InputError("Give two studies or more, as a dictionary of names and Cohorts.")
    pairs = []
    for a, b in permutations([_logged(study, name) for name, study in studies.items()], 2):
        first, second = (sorted(set(required_labels(study)), key=str) for study in (a, b))
        if first != second or len(first) < 2:
            raise InputError(
                f"The studies need the same classes, two or more, but {a.name} has "
                f"{listing(first, 12)} and {b.name} has {listing(second, 12)}."
            )
        if len(genes := a.X.columns.intersection(b.X.columns)) < FEWEST_GENES:
            raise InputError(
                f"{a.name} and {b.name} share {count(len(genes), 'gene')}, and {FEWEST_GENES} are "
                f"needed. Theirs are {listing(a.X, 2)}, and {listing(b.X, 2)}. Name them alike."
            )
        pairs.append((replace(a, X=a.X[genes]), replace(b, X=b.X[genes])))
    return pairs


class Transfer:
    """A method that is fitted to one study of a pair from `pairs_of`, and faces the other.

    `y` numbers the new samples' classes, and `scores` has the shape (new samples, classes).
    """

    def __init__(self, method: Any, train: Cohort, new: Cohort, seed: int = 0) -> None:
        own = hasattr(method, "fit")
        weights, preprocess = (None, "none") if own else ("balanced", "fold")
        model = by_class(make_model(method, 1, weights, preprocess, seed))
        self.train, self.seed = train, seed
        self.A, self.B = (study.X if own else study.X.to_numpy() for study in (train, new))
        gaps = any(study.X.isna().any(axis=None) for study in (train, new))
        if gaps and get_method(method).name not in METHODS:  # those have their own rules
            imputer = SimpleImputer(keep_empty_features=True)
            model = make_pipeline(imputer.set_output(transform="pandas" if own else None), model)
        self.labels = np.array(required_labels(train).tolist())
        self.classes = np.unique(self.labels)
        self.patients = None if train.groups is None else train.groups.to_numpy()
        self.model = model
        fit_by_patient(model, self.A, self.labels, self.patients)
        self.y = np.searchsorted(self.classes, required_labels(new).tolist())
        self.scores = self._scores(self.model, self.B)

    @cached_property
    def held_out(self) -> np.ndarray:
        """The training samples' scores in five-fold cross-validation."""
        scores = np.full((len(self.labels), len(self.classes)), np.nan)
        for fit, test in InnerFolds(5, self.seed).split(None, self.labels, self.patients):
            if len(set(self.labels[fit])) == len(self.classes):
                model = clone(self.model)
                patients = None if self.patients is None else self.patients[fit]
                fit_by_patient(model, self.A.take(fit, axis=0), self.labels[fit], patients)
                scores[test] = self._scores(model, self.A.take(test, axis=0))
        if np.isnan(scores).any():
            raise InputError(f"A class of {self.train.name} has too few patients to hold any out.")
        return scores

    def in_batches(self, remedy: str, batches: Sequence[np.ndarray]) -> np.ndarray:
        """The scores of each batch of rows in turn, after "cohort" or "mixture" on it alone."""
        if remedy == "mixture":
            if len(self.classes) > 2:
                raise InputError(f"The mixture is for two classes, not {listing(self.classes)}.")
            known = [np.diff(self.held_out[self.labels == name])[:, 0] for name in self.classes]
            found = (mixture_threshold(np.diff(self.scores[b])[:, 0], *known) for b in batches)
            return np.vstack([self.scores[b] - [0, t] for b, t in zip(batches, found, strict=True)])
        target, Z, levels = self._ranks
        Z = np.vstack([Z[batch] - moments(Z[batch])[0] + target for batch in batches])
        # Back to the training study's scale. The last term keeps the order where its values tie.
        values = np.interp(ndtr(Z), np.linspace(0, 1, len(levels)), levels) + 1e-6 * Z
        named = isinstance(self.B, pd.DataFrame)
        return self._scores(
            self.model, pd.DataFrame(values, None, self.B.columns) if named else values
        )

    def judge(self, scores: np.ndarray, rows: Any = slice(None)) -> dict[str, float]:
        """The balanced accuracy and the AUC of scores for these rows of the new study."""
        y = self.y[rows][None]
        held = metrics.HeldOut(y, scores.argmax(axis=1)[None], scores[None], 0 * y)
        return {name: metrics.METRICS[name](held)[0] for name in ("balanced_accuracy", "auc")}

    def result(self, remedy: str | None, anchors: int = 3, draws: int = 20) -> dict[str, float]:
        """What `cross_study` reports."""
        if remedy is None:
            calls = np.ravel(self.model.predict(self.B))[:, None] == self.classes
            return self.judge(calls) | {"auc": self.judge(self.scores)["auc"]}
        if remedy != "anchors":
            return self.judge(self.in_batches(remedy, [np.arange(len(self.y))]))
        members = [np.flatnonzero(self.y == c) for c in range(len(self.classes))]
        if (fewest := min(map(len, members))) <= anchors:
            raise InputError(f"A class of {fewest} has none left to score after {anchors} anchors.")
        rng, results = np.random.default_rng(self.seed), []
        for _ in range(draws):
            known = np.concatenate([rng.permutation(rows)[:anchors] for rows in members])
            rest = np.delete(np.arange(len(self.y)), known)
            results.append(self.judge(self.scores[rest] - self.scores[known].mean(axis=0), rest))
        return pd.DataFrame(results).mean().to_dict()

    @cached_property
    def _ranks(self) -> tuple[np.ndarray, ...]:
        """The training mean of the rank scores, the new ones, and the training quantiles."""
        A, B = (Recipe().scores(np.asarray(X)) for X in (self.A, self.B))
        return moments(A)[0], B, np.nanquantile(self.A, np.linspace(0, 1, 201))

    def _scores(self, model: Any, X: Any) -> np.ndarray:
        values = class_scores(model, X)
        if values is None or values.shape[1] != len(self.classes):
            values = np.ravel(model.predict(X))[:, None] == self.classes
        return values.astype(float)


def _logged(study: Cohort, name: str) -> Cohort:
    X = study.expression().rename(columns=str)
    if required_labels(study).isna().any() or not X.columns.is_unique:
        raise InputError(f"{name} has a sample with no class, or repeats a gene's name.")
    V = X.to_numpy(dtype=float)
    # Each sample is judged alone. No logarithm of an expression value reaches 40.
    intensities = (np.fmax.reduce(V, axis=1) > 40) & ((V < 0).mean(axis=1) < 0.4)
    V = np.where(intensities[:, None], np.log2(1 + np.maximum(V, 0)), V)
    return replace(study, X=pd.DataFrame(V, X.index, X.columns), name=name, counts=False)


def _one_pair(methods: list, train: Cohort, new: Cohort, seed: int, options: tuple) -> list[dict]:
    rows = []
    for name, method in methods:
        try:
            result = Transfer(method, train, new, seed).result(*options)
        except ValueError as error:
            raise InputError(f"{name}, from {train.name} to {new.name}: {error}") from error
        rows.append({"train": train.name, "test": new.name, "method": name} | result)
    return rows
