"""Find a column that threatens a result: in the sample sheet, or among the genes."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import f

from corrk.data.cohort import Cohort, patients_of
from corrk.models.preprocessing import moments, standardise_genes
from corrk_lab.study.design import SIGNIFICANCE, labels_of, shuffler_of

# A heading only spares a column the test of whether its samples look alike.
_PATIENT = re.compile(
    r"(patient|subject|donor|individual|case|participant|person|mouse|animal|pt|pid)"
    r"( ?(id|no|number|code|name|barcode|identifier))?"
)
_BATCH = re.compile(
    r"batch|\b(plate|run|lane|flow ?cell|chip|slide|study|data ?set|series|cohort|site|cent(re|er)"
    r"|hospital|institut\w+|lab|laboratory|platform|instrument|sequencer|scanner|kit|protocol"
    r"|operator|technician|date|source)\b"
)
_ALIKE = 0.002  # strict, because a sheet may have dozens of columns
MOST_COLUMNS = 3


@dataclass(frozen=True)
class Suspect:
    """A column of the sheet that the analysis should perhaps have been told about."""

    column: str
    kind: Literal["patient", "batch"]
    values: int


def suspects_in(cohort: Cohort, K: np.ndarray) -> list[Suspect]:
    """The sheet's columns that look like patients, or like batches that follow the class.

    A column looks like one if its heading says so, or if samples that share a value are more alike
    than others of their class. `K` holds the samples' similarities.
    """
    if cohort.annotations is None:
        return []
    shuffler, found = shuffler_of(cohort), []
    members = np.eye(shuffler.y.max() + 1)[shuffler.y]
    centring = np.eye(len(K)) - members @ (members / members.sum(axis=0)).T
    within = centring @ K @ centring
    patient = pd.factorize(patients_of(cohort))[0]
    for name, column in cohort.annotations.items():
        value = pd.factorize(column.mask(column == ""))[0]  # -1 where there is none
        pairs = np.triu((value[:, None] == value) & (value >= 0) & (patient[:, None] != patient), 1)
        if value.max() < 1 or not pairs.any():
            continue
        heading = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", str(name)).strip().lower()
        named_batch, levels = bool(_BATCH.search(heading)), int(value.max() + 1)
        named_patient = bool(_PATIENT.fullmatch(heading))
        many = levels >= max(5, (value >= 0).sum() / 6)
        if cohort.groups is None and (named_patient or (many and not named_batch)):
            if named_patient or _alike(pairs, within, shuffler.y, np.arange(len(K))):
                found.append(Suspect(str(name), "patient", levels))
            continue
        follows = shuffler.p_value(np.eye(levels + 1)[value]) <= SIGNIFICANCE
        if follows and (named_batch or _alike(pairs, within, shuffler.y, patient)):
            found.append(Suspect(str(name), "batch", levels))
    return found


def lone_markers(cohort: Cohort) -> list[str]:
    """The features that differ between the classes on their own, if there are only a few.

    The test is Bonferroni's, so pure noise has none, and a broad signal has too many.
    """
    statistics, freedom = f_statistics(cohort)
    clear = np.flatnonzero(f.sf(statistics, *freedom) <= SIGNIFICANCE / len(statistics))
    if len(clear) > MOST_COLUMNS or len(statistics) - len(clear) < 3:
        return []
    return list(cohort.X.columns[clear[np.argsort(-statistics[clear])]])


def f_statistics(cohort: Cohort) -> tuple[np.ndarray, tuple[int, int]]:
    """Each feature's F statistic, with one row for each patient and class, and its freedoms."""
    rows = cohort.expression().groupby([labels_of(cohort), patients_of(cohort)]).mean()
    Z = standardise_genes(rows.to_numpy(dtype=float), *moments(rows.to_numpy(dtype=float)))
    members = pd.get_dummies(rows.index.get_level_values(0)).to_numpy(dtype=float).T
    between = ((members @ Z) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    within = np.maximum((Z**2).sum(axis=0) - between, 1e-10)
    freedom = len(members) - 1, len(Z) - len(members)
    return (between / freedom[0]) / (within / freedom[1]), freedom


def _alike(pairs: np.ndarray, K: np.ndarray, y: np.ndarray, patient: np.ndarray) -> bool:
    """Whether these pairs are more similar than when the samples are shuffled within classes."""
    one_each = np.unique(patient, return_index=True)[1]
    i, j = np.nonzero(pairs[np.ix_(one_each, one_each)])
    rng, y, K = np.random.default_rng(0), y[one_each], K[np.ix_(one_each, one_each)]
    i, j = (ends[:: len(ends) // 5000 + 1] for ends in (i, j))  # plenty for the test
    observed, order, by_class = K[i, j].sum(), np.empty(len(y), dtype=int), np.argsort(y)
    as_similar = 1
    for _ in range(1999):
        order[by_class] = np.lexsort((rng.random(len(y)), y))
        as_similar += K[order[i], order[j]].sum() >= observed - 1e-9
        if as_similar > 2000 * _ALIKE:
            return False
    return True
