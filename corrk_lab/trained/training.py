"""Train a model, and cross-validate it for its score, its probabilities and its flag."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from corrk import __version__
from corrk.data.cohort import Cohort, patients_of
from corrk.errors import InputError, check_choice, check_integer, count, listing
from corrk.evaluation.folds import assign_folds
from corrk.limits import check_size
from corrk.models.portable import PortableClassifier
from corrk.models.recommended import RecommendedSVC
from corrk.models.svc import check_classes, check_profiles, pair_coefficients
from corrk.models.tuning import possible_folds
from corrk_lab.readers.genes import gene_positions, merged
from corrk_lab.study.checks import about_patients
from corrk_lab.study.design import labels_of
from corrk_lab.study.findings import Finding, Weight, at_least
from corrk_lab.trained import intervals
from corrk_lab.trained.calibration import calibrate
from corrk_lab.trained.model import Model
from corrk_lab.trained.model_file import GENE_SHARES, TRAINABLE, Score
from corrk_lab.trained.panel import PanelSVC, markers
from corrk_lab.trained.profiles import FEWEST_PATIENTS, Profiles, without_rare
from corrk_lab.trained.rules import LinearRule, NearestRule, rank_scores, winners
from corrk_lab.trained.unlike import Usual

FOLDS = 5
SMALLEST_PANEL = 4
MAX_WEIGHTS = 50_000_000


def train(
    cohort: Cohort,
    panel: int | None = None,
    genes: Iterable[str] | None = None,
    method: str = "recommended",
    seed: int = 0,
) -> Model:
    """Fit a classifier to labelled samples, as a model that can be saved and used later.

    The whole fit, with any choice of genes, is also cross-validated. The held-out samples give the
    model its score, calibrate its probabilities, and show how similar a typical sample is.

    Parameters
    ----------
    cohort : Cohort
        With labels. If it has `groups`, a patient's samples are held out together.
    panel : int, optional
        Keep only this many marker genes, so that no others need be measured.
    genes : iterable of str, optional
        Keep only the genes named. With `panel`, the markers are chosen among these. If you picked
        them by looking at this cohort's classes, the score and the probabilities will flatter.
    method : {"recommended", "portable"}
        The book's SVM, or the nearest class mean by weighted correlation. The second was designed
        for other laboratories, but is not reliably better there, and is a little worse in a study.
    seed : int
        Seeds the folds. The weights do not depend on it.

    Examples
    --------
    >>> import corrk
    >>> model = corrk.train(corrk.load_cohort("golub-1999"), panel=30)
    >>> model.classes, len(model.genes)
    (('ALL', 'AML'), 30)
    >>> model.cross_validation.balanced_accuracy > 0.9
    True
    """
    check_choice("method", method, TRAINABLE)
    check_integer("seed", seed, 0, 2**32 - 1)
    labels = labels_of(cohort).to_numpy(dtype=str)
    check_size(len(labels))
    classes = check_classes(labels)
    y, patients = np.searchsorted(classes, labels), pd.factorize(patients_of(cohort))[0]
    if (names := cohort.X.columns.map(str)).has_duplicates:
        raise InputError(f"The genes {listing(names[names.duplicated()].unique())} appear twice.")
    genes = None if genes is None else [genes] if isinstance(genes, str) else list(genes)
    names = (cohort := merged(cohort, genes or ())).X.columns.map(str)
    offered = np.arange(len(names)) if genes is None else _named(genes, list(names), cohort.name)
    if panel is not None:
        check_integer("panel", panel, SMALLEST_PANEL, max(len(offered), SMALLEST_PANEL))
    if len(classes) * (len(classes) - 1) * (panel or len(offered)) > MAX_WEIGHTS:
        raise InputError(
            f"A model of {len(classes):,} classes and {panel or len(offered):,} genes would need "
            f"over {MAX_WEIGHTS:,} weights. Check the labels, or keep fewer genes with a panel."
        )
    X = cohort.expression().iloc[:, offered].to_numpy(dtype=float)
    check_profiles(X, cohort.X)

    rule, columns = _fit(X, y, patients, method, panel)
    if not rule.weights.size:
        raise InputError(
            f"The panel's {len(columns)} genes have the same order in every sample, so their ranks "
            "say nothing. Choose a larger panel."
        )
    sizes = pd.Series(patients).groupby(y).nunique().to_numpy()
    scores = rank_scores(X[:, columns])
    profiles = Profiles.of(scores, y, patients)
    tested = _cross_validate(X, scores, y, patients, method, panel, seed)
    if tested is None:  # each sample is part of its own profile, so allow a wide margin
        own = profiles.likeness(scores)
    score, (slopes, offsets), likeness = tested or (None, (None, None), np.vstack([own, own / 2]))
    stored = cohort.X.iloc[:, offered[columns]].to_numpy(dtype=float)
    findings = tuple(_doubts(cohort, classes, sizes, score, genes is not None))
    return Model(
        method=method,
        classes=tuple(classes.tolist()),
        genes=tuple(names[offered[columns]]),
        patients=tuple(sizes.tolist()),
        cross_validation=score,
        slopes=slopes,
        rule=rule,
        profiles=profiles,
        usual=Usual.of(likeness, len(set(patients)), stored, bool(cohort.counts)),
        trained_on=cohort.name,
        version=__version__,
        warnings=tuple(finding.text for finding in findings),
        offsets=offsets,
        findings=findings,
    )


def _named(genes: Iterable[str], names: list[str], cohort: str) -> np.ndarray:
    """The columns of the genes named."""
    wanted = list(dict.fromkeys(map(str, genes)))
    positions = gene_positions(wanted, names)
    if absent := [gene for gene, j in zip(wanted, positions, strict=True) if j < 0]:
        raise InputError(
            f"{cohort} lacks {count(len(absent), 'gene')} of the {len(wanted):,} named: "
            f"{listing(absent)}. Its genes have names such as {listing(names[:2])}."
        )
    if len(wanted) < 2:
        raise InputError("Name at least two genes, because the model compares their ranks.")
    return positions


def _fit(
    X: np.ndarray, y: np.ndarray, patients: np.ndarray, method: str, panel: int | None
) -> tuple[LinearRule | NearestRule, np.ndarray]:
    """The fitted rule, and the columns of `X` that it reads."""
    X = without_rare(X, y, patients)
    if method == "portable":
        columns = np.arange(X.shape[1]) if panel is None else markers(X, y)[:panel]
        portable = PortableClassifier().fit(X[:, columns], y)
        return NearestRule(portable.means_, portable.feature_importances_), columns
    if panel is None:
        return _linear(RecommendedSVC().fit(X, y)), np.arange(X.shape[1])
    fitted = PanelSVC(panel).fit(X, y)
    return _linear(fitted), fitted.genes_


def _linear(fitted: RecommendedSVC | PanelSVC) -> LinearRule:
    """Sum a fitted SVM's support vectors into weights."""
    svc, signature = fitted.svc_, fitted.signature_
    betas = np.array([beta for _, _, beta in pair_coefficients(svc)])
    intercepts = svc.intercept_ * (-1 if len(betas) == 1 else 1)  # a lone pair is reversed
    layout = signature.genes, signature.mean, signature.scale, np.array(signature.sizes)
    return LinearRule(*layout, betas @ fitted.features_, intercepts)


def _cross_validate(
    X: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    patients: np.ndarray,
    method: str,
    panel: int | None,
    seed: int,
) -> tuple[Score, tuple[np.ndarray, np.ndarray], np.ndarray] | None:
    """The score, the calibration and the held-out likeness, if any sample can be held out."""
    groups = None if len(set(patients)) == len(y) else patients
    folds = possible_folds(FOLDS, y, groups, True)
    if folds < 2:
        return None
    repeats = min(math.ceil(200 / len(y)), 5)  # enough held-out scores for a steady calibration
    rng, classes = np.random.default_rng(seed), y.max() + 1
    rows, margins, likeness, thinned = [], [], [], []
    for fold_of in assign_folds(y, groups, folds, repeats, True, seed):
        # A class's only patient can be learnt from, but not tested.
        for c in range(classes):
            if len(set(fold_of[y == c])) == 1:
                fold_of[np.isin(patients, patients[y == c])] = -1
        for fold in np.unique(fold_of[fold_of >= 0]):
            held = fold_of == fold
            try:
                rule, columns = _fit(X[~held], y[~held], patients[~held], method, panel)
            except InputError:  # the few samples left have the same ranks
                return None
            if panel is not None:  # each fold has its own panel to rank within
                scores = rank_scores(X[:, columns])
            profiles, new = Profiles.of(scores[~held], y[~held], patients[~held]), scores[held]
            rows.append(np.flatnonzero(held))
            margins.append(rule.margins(new, profiles.coverage))
            likeness.append(profiles.likeness(new))
            luck = rng.random(new.shape[1])
            kept = luck <= np.quantile(luck, GENE_SHARES)[:, None]
            fewer = (rank_scores(np.where(genes, new, np.nan)) for genes in kept)
            thinned.append([winners(rule.margins(part, profiles.coverage)) for part in fewer])
    if not rows or len(set(y[tested := np.concatenate(rows)])) < 2:
        return None

    truth, who, held_out = y[tested], patients[tested], np.concatenate(margins)
    fewer_genes = [intervals.balanced_accuracy(truth, p, who)[0] for p in np.hstack(thinned)]
    accuracy = intervals.balanced_accuracy(truth, winners(held_out), who)
    score = Score(*accuracy, folds, repeats, int(seed), fewer_genes)
    return score, calibrate(held_out, truth, len(set(who))), np.concatenate(likeness)


def _doubts(
    cohort: Cohort, classes: np.ndarray, patients: np.ndarray, score: Score | None, named: bool
) -> Iterator[Finding]:
    weight, flatters = Weight.RESERVATION, "its score and its probabilities are too optimistic"
    if small := listing(classes[patients < FEWEST_PATIENTS]):
        brief = f"{small} had under {FEWEST_PATIENTS} patients"
        text = "which is too few to recognise a class. A class of one patient is not in its score"
        yield Finding("small classes", weight, f"In the model's training, {brief}, {text}.", brief)
    if score is None:
        brief = "the training cohort is too small to cross-validate"
        yield Finding("no score", weight, f"There is no score or probability: {brief}.", brief)
        return
    if score.low <= 1 / max((patients > 1).sum(), 2):
        brief = "that is not clearly better than guessing"
        text = f"The model's cross-validated balanced accuracy is {score.balanced_accuracy:.0%}"
        yield Finding("no evidence", weight, f"{text}, and {brief}.", brief)
    if named:
        text = f"If the model's genes were picked by looking at its training classes, {flatters}."
        yield Finding("named genes", weight, text, "the genes were chosen outside the folds")
    for found in at_least(weight, about_patients(cohort)):
        logging.getLogger("corrk").warning(found.text)  # it names samples, so is not stored
        yield replace(found, text=f"In the model's training, {found.brief}. If so, {flatters}.")
