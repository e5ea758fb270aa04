"""What a study can show, judged from its labels, patients and batches before any gene is seen."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import factorial, prod

import numpy as np
import pandas as pd

from corrk.data.cohort import Cohort, patients_of, required_labels
from corrk.errors import InputError, listing
from corrk.limits import check_size

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Design:
    """What `design_of` returns.

    Attributes
    ----------
    sizes : DataFrame
        The numbers of `samples` and `patients`, with a row for each class.
    set_aside : list of str
        The classes with one patient, who cannot be both learnt from and tested.
    tested : Cohort or None
        The other classes' samples, if there are at least two such classes.
    splits : int
        The number of ways to deal those samples' labels, as `distinct_splits` counts them.
    inseparable : bool
        Whether there would be enough ways for a test, were it not for the batches.
    """

    sizes: pd.DataFrame
    set_aside: list[str]
    tested: Cohort | None
    splits: int
    inseparable: bool = False


class Shuffler:
    """The labellings that would have been as likely as the true one, if the classes were alike.

    A patient who has several classes keeps them, and they move among that patient's samples. The
    other patients exchange classes as wholes. With `batches`, no label leaves its batch.

    Attributes
    ----------
    y : int array of shape (n,)
        The true labelling, with the sorted classes numbered from 0.
    splits : int
        The number of labellings, the true one included. Two that differ only in the names of the
        classes score alike, so they count once.
    """

    def __init__(self, y: pd.Series, patients: pd.Series, batches: pd.Series | None = None) -> None:
        self.y = np.unique(np.array(y.tolist()), return_inverse=True)[1]
        patient = pd.factorize(patients)[0]
        batch = np.zeros_like(patient) if batches is None else pd.factorize(batches)[0]
        # A unit carries one label: it is a sample or a whole patient. Labels move within a pool.
        units, pools = np.arange(len(y)), np.empty(len(y), dtype=object)
        for number, rows in pd.Series(patient).groupby(patient).indices.items():
            if np.ptp(self.y[rows]):
                pools[rows] = [f"patient {number} in {b}" for b in batch[rows]]
            else:
                units[rows], pools[rows] = rows[0], str(sorted(set(batch[rows])))
        first, self._unit = np.unique(units, return_inverse=True)
        self._labels, self._pool = self.y[first], pd.factorize(pools[first])[0]

        counts = pd.crosstab(self._pool, self._labels).to_numpy()
        ways = prod(factorial(sum(row)) // prod(map(factorial, row)) for row in counts.tolist())
        alike = Counter(map(tuple, counts.T.tolist()))
        self.splits: int = ways // prod(map(factorial, alike.values()))

    def others(self, seed: int) -> Iterator[np.ndarray]:
        """Every labelling but the true one, once each, in random order."""
        rng, seen = np.random.default_rng(seed), {unnamed(self.y)}
        while True:
            for labels in self._draw(rng, 100):
                if len(seen) == self.splits:
                    return
                if (split := unnamed(labels)) not in seen:
                    seen.add(split)
                    yield labels

    def p_value(self, features: np.ndarray) -> float:
        """A permutation test of whether the classes differ in `features`, of shape (n, columns).

        The statistic is the sum of squares between the classes. The shuffles are always the same,
        so the result does not depend on a report's seed.
        """
        centred = features - features.mean(axis=0)
        gram = centred @ centred.T
        few = self.splits <= 1000
        others = self.others(0) if few else self._draw(np.random.default_rng(0), 999)
        labellings = np.array([self.y, *others])
        between = np.zeros(len(labellings))
        for number in range(self.y.max() + 1):
            members = (labellings == number).astype(gram.dtype)
            between += ((members @ gram) * members).sum(axis=1) / members.sum(axis=1)
        return float(np.mean(between >= between[0] * (1 - 1e-6)))

    def _draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Random labellings, of shape (count, n), which may recur."""
        labels = np.empty((count, len(self._labels)), dtype=int)
        shuffled = np.argsort(self._pool + rng.random(labels.shape), axis=1)
        labels[:, np.argsort(self._pool, kind="stable")] = self._labels[shuffled]
        return labels[:, self._unit]


def shuffler_of(cohort: Cohort) -> Shuffler:
    """The shuffles that respect a cohort's patients and batches."""
    return Shuffler(labels_of(cohort), patients_of(cohort), cohort.batches)


def batch_alone(cohort: Cohort) -> float:
    """The best balanced accuracy of a rule that knows only the batch; without batches, chance."""
    batch = np.zeros(len(cohort.X)) if cohort.batches is None else cohort.batches.to_numpy()
    shares = pd.crosstab(batch, labels_of(cohort).to_numpy(), normalize="columns")
    return float(shares.max(axis=1).sum() / shares.shape[1])


def design_of(cohort: Cohort) -> Design:
    """Count a labelled cohort's classes and patients, and set aside what cannot be tested."""
    check_size(len(cohort.X))
    y, patients = labels_of(cohort), patients_of(cohort)
    sizes = patients.groupby(y).agg(samples="size", patients="nunique").rename_axis("class")
    if sizes["samples"].max() < 2:
        raise InputError(
            f"Each class has only one sample ({listing(sizes.index, 3)}), which is too few to show "
            "anything. Check that the labels are classes, and not the samples' names."
        )
    set_aside = list(sizes.index[sizes["patients"] < 2])
    if len(sizes) - len(set_aside) < 2:
        return Design(sizes, set_aside, None, 1)
    kept = ~y.isin(set_aside).to_numpy()
    fields = {"X": cohort.X, "y": y} | {
        name: getattr(cohort, name) for name in ("groups", "batches", "annotations")
    }
    tested = replace(cohort, **{name: v[kept] for name, v in fields.items() if v is not None})
    splits = shuffler_of(tested).splits
    inseparable = splits < 1 / SIGNIFICANCE <= distinct_splits(y[kept], patients[kept])
    return Design(sizes, set_aside, tested, splits, inseparable)


def distinct_splits(y: pd.Series, patients: pd.Series, batches: pd.Series | None = None) -> int:
    """The number of labellings that the permutation test can draw, apart from renamings.

    No p-value can be below one over this number. Three samples against three allow only ten:

    >>> import pandas as pd
    >>> from corrk_lab.study.design import distinct_splits
    >>> distinct_splits(pd.Series(list("AAABBB")), patients=pd.Series(range(6)))
    10
    """
    return Shuffler(y, patients, batches).splits


def unnamed(parts: np.ndarray) -> bytes:
    """A key that is equal for two arrays if they divide the samples in the same way."""
    return pd.factorize(parts)[0].tobytes()


def labels_of(cohort: Cohort) -> pd.Series:
    """Each sample's class, as text."""
    return required_labels(cohort).astype(str)
