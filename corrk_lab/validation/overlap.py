"""Notice that a model is being tested on samples that it was trained on."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from corrk.data.cohort import Cohort, patients_of
from corrk.errors import count, listing
from corrk.kernels import correlation
from corrk_lab.study.findings import Finding, Weight
from corrk_lab.trained.model import Model, take_genes
from corrk_lab.trained.rules import rank_scores

Overlap = tuple[tuple[str, ...], list[Finding]]  # the samples known to be in both, and the findings


def seen(which: str, evidence: str) -> Finding:
    """The finding that the model has seen some of the samples."""
    text = f"{evidence}. Leave out all training samples: the model has seen the answers."
    return Finding("not independent", Weight.OVERTURNS, text, f"it seems to have learnt {which}")


def by_means(model: Model, new: Cohort, truth: np.ndarray, scored: np.ndarray) -> Overlap:
    """Whether the classes' mean profiles are nearer a saved model's than sampling error allows.

    Between independent cohorts, their squared distance is about a multiple of a chi-squared
    variable, whose mean and freedom follow from the spread within the classes (Satterthwaite).
    """
    X, stored = take_genes(new, model.genes)[scored], model.profiles
    has = np.isfinite(X).any(axis=0)
    scores = np.where(np.isnan(X), stored.mean, rank_scores(X))[:, has]
    rows = stored.row_of[pd.Index(model.classes).get_indexer(truth[scored])]
    distance = expected = variance = 0.0
    for row in np.unique(rows):
        own = scores[rows == row]
        if len(own) > 1 and (spread := own.var(axis=0, ddof=1).sum()) > 1e-12:
            learnt = np.array(model.patients)[stored.row_of == row].sum()
            error = spread / len(own) + min(spread, (stored.deviation[has] ** 2).sum()) / learnt
            some = (own - own.mean(axis=0))[:500]
            distance += ((own.mean(axis=0) - stored.classes[row, has]) ** 2).sum()
            expected += error
            # One over the freedom. Few samples overstate it, so a capped part of that is taken off.
            share = ((some @ some.T) ** 2).sum() / (some**2).sum() ** 2
            variance += error**2 * max(share - 1 / (len(some) - 1), share / 4)
    least = expected and chi2.ppf(0.001, expected**2 / variance, scale=variance / expected)
    least = min(least, expected / 2)
    evidence = "The classes' mean profiles are too near those in training to be other patients'"
    return (), [seen("many of these samples", evidence)] if distance < least else []


def by_samples(old: Cohort, new: Cohort, genes: tuple[str, ...], scored: np.ndarray) -> Overlap:
    """The new samples whose values are a training sample's, and findings of any overlap.

    A copy may have been normalised again, so it counts if it is over four times closer to a
    training sample, in 1 - r, than close neighbours in training are to each other.
    """
    values = take_genes(old, genes), take_genes(new, genes)[scored]
    ours, theirs = (np.nan_to_num(rank_scores(X)) for X in values)
    patients, samples = patients_of(old).to_numpy(), new.X.index[scored]
    apart = np.where(patients[:, None] == patients, 2, 1 - correlation(ours)).min(axis=1)
    close = np.quantile(apart[apart > 1e-9], 0.25) / 4 if (apart > 1e-9).any() else 0
    distance = 1 - correlation(theirs, ours)
    rows = {row.tobytes() for row in values[0]}
    copies = np.array([row.tobytes() in rows for row in values[1]])
    if len(genes) >= 20:  # with fewer, two patients can have nearly the same ranks
        copies |= distance.min(axis=1) < close

    found, nearest = [], old.X.index[distance.argmin(axis=1)]
    if copies.any():
        first = copies.argmax()
        evidence = (
            f"The training cohort seems to hold {listing(samples[copies], 3)} too: "
            f"{str(samples[first])!r} has the profile of {str(nearest[first])!r}"
        )
        found.append(seen(f"{copies.sum():,} of these samples", evidence))
    named = samples.isin(old.X.index) & (not isinstance(new.X.index, pd.RangeIndex))
    likely = 2 * (samples == nearest).sum() >= named.sum()  # any two studies may both have an S1
    if old.groups is not None and new.groups is not None:
        same = new.groups[scored].isin(old.groups).to_numpy()
        named, likely = named | same, likely or same.any()
    elif old.groups is not None and new.annotations is not None:
        for column in new.annotations[scored].to_numpy().T:  # one may name the same patients
            same, resemble = np.isin(column, patients), column == patients[distance.argmin(axis=1)]
            if 2 * resemble.sum() >= same.sum() > 0:
                named, likely = named | same, True
    if (named := named & ~copies).any():
        which = f"name or patient of {count(named.sum(), 'sample')} ({listing(samples[named], 3)})"
        brief = f"the {which} is also in the training cohort"
        text = f"The {brief[4:]}. The values differ, but the same patients would flatter the score."
        weight = Weight.RESERVATION if likely else Weight.NOTE
        found.append(Finding("shared names", weight, text, brief))
    return tuple(samples[copies].astype(str)), found
