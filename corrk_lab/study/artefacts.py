"""Find the technical differences that reach the ranks, and take them out of a cohort.

Ranks ignore a sample's overall level, but not its gaps. A shallow library has more zeros, which
tie at the bottom and shift the ranks above them, and so does a missing value.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.stats import chi2, rankdata

from corrk.data.cohort import Cohort, patients_of
from corrk.kernels import is_constant
from corrk_lab.study.design import (
    SIGNIFICANCE,
    distinct_splits,
    labels_of,
    shuffler_of,
)

DEPTH, DETECTED, GAPS = "sequencing depth", "the number of detected genes", "the missing values"
COPIES, BATCHES = "near-duplicate samples", "the batches"
EQUAL_DEPTHS = 1.02  # depths within this ratio are left alone
PROFILE = 50  # with fewer features, a zero is more likely a value than a failure to detect
CLEAR = 0.01  # the p-value at which an artefact may be blamed for a score
FEWEST_GENES = 10
STRATUM = 6  # patients


@dataclass(frozen=True)
class Artefact:
    """A technical quantity, and whether it follows the class.

    Attributes
    ----------
    name : str
    p_value : float
        From shuffles that respect the patients and batches.
    follows : bool
        Whether there is sign enough to warn of it, and allow for it.
    clear : bool
        Whether there is sign enough to blame it for a score.
    contrast : str
        The quantity's median in the two most different classes, in words.
    """

    name: str
    p_value: float
    follows: bool
    clear: bool
    contrast: str


@dataclass(frozen=True, eq=False)
class Allowance:
    """A cohort in which some artefacts can no longer reveal the class, and what was done."""

    cohort: Cohort
    causes: list[str]
    how: str


def thinned(cohort: Cohort) -> tuple[Cohort, int | None]:
    """Counts sampled down to a common depth, and that depth; or the cohort as it is, and None.

    Keeping each read with a fixed probability gives the counts of a shallower run of the same
    library. The common depth is the smallest, apart from failed libraries (those under half the
    tenth centile), which would cost all the others most of their reads.
    """
    if not cohort.counts:
        return cohort, None
    counts = np.rint(cohort.X.fillna(0).to_numpy()).astype(np.int64)
    depths = counts.sum(axis=1)
    common = depths[depths >= np.quantile(depths, 0.1, method="higher") / 2].min()
    if depths.max() <= EQUAL_DEPTHS * common:
        return cohort, None
    # A fixed generator, so that a report's seed changes the folds and not the data.
    kept = np.random.default_rng(0).binomial(counts, common / np.maximum(depths, common)[:, None])
    kept = np.where(is_constant(kept)[:, None], counts, kept)  # a handful of reads may all go
    X = pd.DataFrame(kept, cohort.X.index, cohort.X.columns, dtype=float)
    return replace(cohort, X=X.mask(cohort.X.isna())), int(common)


def depth(cohort: Cohort) -> Artefact:
    """Whether the total count follows the class."""
    return _per_sample(DEPTH, cohort, cohort.X.sum(axis=1).to_numpy(), EQUAL_DEPTHS - 1)


def detected(cohort: Cohort) -> Artefact | None:
    """Whether the number of genes above a sample's floor follows the class, if there are floors."""
    values = cohort.X.to_numpy(dtype=float)
    floor = _at_floor(values)
    if values.shape[1] < PROFILE or not floor.any():
        return None
    return _per_sample(DETECTED, cohort, (~floor).sum(axis=1), 0.01)


def gaps(cohort: Cohort) -> Artefact | None:
    """Whether the number or the pattern of missing values follows the class, if there are any."""
    missing = _missing(cohort.X.to_numpy(dtype=float))
    if not missing.any():
        return None
    number = _per_sample(GAPS, cohort, missing.sum(axis=1), 0)
    where = missing[:, missing.any(axis=0)].astype(float)
    pattern = _tested(GAPS, cohort, where, "the classes lack different genes")
    return number if number.p_value < pattern.p_value else pattern


def control(cohort: Cohort, copies: np.ndarray, causes: list[str]) -> Allowance | None:
    """Make one patient of any linked by `copies`, of shape (n, n), then `allow_for` the causes."""
    if not copies.any():
        return allow_for(cohort, causes) if causes else None
    patient, how = patients_of(cohort).to_numpy(), "counting copies as one patient"
    merged = replace(cohort, groups=connected_components(copies | (patient[:, None] == patient))[1])
    if not causes:
        return Allowance(merged, [COPIES], how)
    rest = allow_for(merged, causes)
    return Allowance(rest.cohort, [COPIES, *causes], f"{how} and {rest.how}")


def allow_for(cohort: Cohort, causes: list[str]) -> Allowance:
    """Close the ways by which `DETECTED` or `GAPS` could reveal the class.

    Genes that the classes lack unequally are left out. A limit of detection touches every weak
    gene, so it is better met by shuffling labels only among samples that detect about as many.
    If the classes overlap too little for that, only genes well above the limit are kept, and the
    samples are made equally noisy.
    """
    values = cohort.X.to_numpy(dtype=float)
    missing, level = _missing(values), _level(values)
    absent = _at_floor(values)
    keep, genes = np.ones(len(level), dtype=bool), ""
    censored = GAPS in causes and _in_weak_genes(missing, level) and len(level) >= PROFILE
    if GAPS in causes and not censored:
        # A generous threshold: a lost gene costs a little power, and a kept one could mislead.
        keep, genes = _p_by_gene(missing, cohort) > 0.25, "whose gaps show no link to the class"
        if not _enough(values, keep):
            keep, genes, censored = keep | True, "", True
    allowed = thinned(replace(cohort, X=cohort.X.loc[:, keep]))[0] if genes else cohort
    how = [f"using only the {keep.sum():,} genes {genes}"] if genes else []
    if DETECTED not in causes and not censored:
        return Allowance(allowed, causes, how[0])

    absent |= missing & censored
    number = absent[:, keep].sum(axis=1)
    strata, overlap = _strata(cohort, number)
    clear = keep & (absent.mean(axis=0) <= 0.05)
    # Genes just above the limit are measured far worse in a shallow sample, so they go too.
    clear &= level >= (np.nanmedian(level[clear]) if clear.any() else 0)
    if overlap or not _enough(values, clear):
        how.append("shuffling the labels only among samples that detect about as many genes")
        return Allowance(replace(allowed, batches=strata), causes, " and ".join(how))
    X = _equally_noisy(cohort.expression().loc[:, clear], number)
    return Allowance(
        replace(cohort, X=X, counts=False),
        causes,
        f"using only the {clear.sum():,} genes that are well above the limit of detection, with "
        "noise added to make every sample as noisy as the shallowest",
    )


def _equally_noisy(X: pd.DataFrame, undetected: np.ndarray) -> pd.DataFrame:
    """What thinning would do, for values that are no longer counts.

    Even well-detected genes are noisier in a shallow sample, and thousands of them together give
    that away. So among genes of a like level, each sample's bias and variance are fitted as linear
    in its number of `undetected` genes. The bias is removed, and noise makes up the variance.
    """
    design = np.column_stack([np.ones(len(X)), undetected])
    fitted, rng = design @ np.linalg.pinv(design), np.random.default_rng(0)
    values, residuals = X.to_numpy(dtype=float, copy=True), (X - X.mean()).fillna(0).to_numpy()
    for genes in np.array_split(np.argsort(X.mean().to_numpy()), np.clip(X.shape[1] // 20, 1, 20)):
        bias = fitted @ residuals[:, genes].mean(axis=1, keepdims=True)
        rest = residuals[:, genes] - bias
        spread = np.maximum(rest.std(axis=0), 1e-12)
        variance = fitted @ ((rest / spread) ** 2).mean(axis=1, keepdims=True)
        noise = np.sqrt(variance.max() - variance) * spread * rng.normal(size=rest.shape)
        values[:, genes] += noise - bias
    return pd.DataFrame(values, X.index, X.columns)


def _enough(values: np.ndarray, keep: np.ndarray) -> bool:
    """Whether these genes can be analysed on their own."""
    least = min(FEWEST_GENES, max(len(keep) // 2, 3))
    return keep.sum() >= least and not is_constant(values[:, keep]).any()


def _strata(cohort: Cohort, number: np.ndarray) -> tuple[pd.Series, bool]:
    """Batches divided into samples with a like `number`, and whether most hold several classes."""
    y, patients, value = labels_of(cohort), patients_of(cohort), pd.Series(number, cohort.X.index)
    batch = pd.Series("" if cohort.batches is None else cohort.batches, y.index).astype(str)
    size = STRATUM
    if (y.groupby(patients).nunique() == 1).all():  # labels move with whole patients
        value = value.groupby(patients).transform("mean")
        size = round(STRATUM * len(y) / patients.nunique())
    strata = batch + "/" + ((value.groupby(batch).rank() - 1) // size).astype(str)
    mixed = (y.groupby(strata).transform("nunique") > 1).mean()
    return strata, mixed >= 0.5 and distinct_splits(y, patients, strata) >= 1000


def _at_floor(values: np.ndarray) -> np.ndarray:
    """Values that tie at the bottom of their sample, as zeros do after any transformation."""
    lowest = values == np.fmin.reduce(values, axis=1)[:, None]
    return lowest & (lowest.sum(axis=1, keepdims=True) > 1)


def _missing(values: np.ndarray) -> np.ndarray:
    """NaN; and the zeros that weak expression does not explain, as in tables joined by padding."""
    floor = _at_floor(values)
    if values.shape[1] < PROFILE or not floor.any():
        return np.isnan(values)
    # Weak expression leaves zeros here and there. Padding leaves many strong genes the same ones.
    level, pattern = _level(values), pd.Series(map(bytes, np.packbits(floor.T, axis=1)))
    strong = (level > np.nanmedian(level)) & (floor.sum(axis=0) > 1)
    shared = pattern.map(pattern[strong].value_counts()).to_numpy()
    return np.isnan(values) | (floor & (shared >= max(0.01 * len(level), 5)))


def _level(values: np.ndarray) -> np.ndarray:
    """Each gene's mean over the samples in which it is detected, or NaN if there are none."""
    return pd.DataFrame(values).mask(_at_floor(values)).mean().to_numpy()


def _in_weak_genes(absent: np.ndarray, level: np.ndarray) -> bool:
    """Whether gaps are mostly in weak genes, and so stand for values too low to be detected."""
    middle = np.nanmedian(level)
    return bool(absent[:, ~(level >= middle)].sum() > 3 * absent[:, level >= middle].sum())


def _per_sample(name: str, cohort: Cohort, values: np.ndarray, negligible: float) -> Artefact:
    """Test one number a sample. Medians that differ by a `negligible` share do not count."""
    medians = pd.Series(values).groupby(labels_of(cohort).to_numpy()).median().sort_values()
    (lowest, low), (highest, high) = medians.iloc[[0, -1]].items()
    contrast = f"the median is {high:,.0f} in {highest!r} and {low:,.0f} in {lowest!r}"
    found = _tested(name, cohort, rankdata(values)[:, None], contrast)
    return found if high - low >= negligible * high else replace(found, follows=False, clear=False)


def _tested(name: str, cohort: Cohort, features: np.ndarray, contrast: str) -> Artefact:
    shuffler = shuffler_of(cohort)
    p_value = shuffler.p_value(features)
    # A small study can never reach the threshold, so the most extreme of its splits counts too.
    clear = p_value <= max(CLEAR, min(1.001 / min(shuffler.splits, 1000), 0.11))
    return Artefact(name, p_value, clear or p_value <= SIGNIFICANCE, clear, contrast)


def _p_by_gene(missing: np.ndarray, cohort: Cohort) -> np.ndarray:
    """For each gene, a chi-squared test of whether its gaps follow the class."""
    members = pd.get_dummies(labels_of(cohort)).to_numpy(dtype=float).T
    sizes, share = members.sum(axis=1, keepdims=True), missing.mean(axis=0)
    spread = ((members @ missing / sizes - share) ** 2 * sizes).sum(axis=0)
    return chi2.sf(spread / np.maximum(share * (1 - share), 1e-12), len(members) - 1)
