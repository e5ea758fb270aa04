"""Classify new samples straight from a training cohort, with no saved model."""

from dataclasses import replace

import numpy as np

from corrk.data.cohort import Cohort
from corrk.kernels import correlation
from corrk_lab.readers.genes import match_genes, merged
from corrk_lab.trained.model import Anchors, Model, Predictions, check_request
from corrk_lab.trained.rules import rank_scores
from corrk_lab.trained.training import train as train_model


def classify(
    train: Cohort,
    new: Cohort,
    align: str | None = None,
    anchors: Anchors | None = None,
    min_probability: float = 0.0,
    method: str = "recommended",
) -> Predictions:
    """Fit a model to `train`, on the genes that the two cohorts share, and classify `new`.

    This is `corrk.train` followed by `Model.classify`, which describe the other arguments.
    Refitting to the shared genes is better than using a saved model when `new` lacks many.
    With the training samples at hand, `similarity` is the rank correlation with the nearest of
    them, where a saved model has only each class's mean.

    Examples
    --------
    >>> import corrk, corrk_lab
    >>> golub = corrk.load_cohort("golub-1999")
    >>> train, new = corrk.Cohort(golub.X[:38], golub.y[:38]), corrk.Cohort(golub.X[38:40])
    >>> result = corrk_lab.classify(train, new)
    >>> result.table["predicted"].tolist()
    ['ALL', 'ALL']
    """
    check_request(align, anchors, min_probability)
    model, train, new = train_for(train, new, method)
    result = model.classify(new, align, anchors, min_probability)
    # A missing value takes the middle rank.
    ours, theirs = (np.nan_to_num(rank_scores(c.X.to_numpy(dtype=float))) for c in (train, new))
    nearest = correlation(theirs, ours).max(axis=1)
    return replace(result, table=result.table.assign(similarity=nearest))


def train_for(train: Cohort, new: Cohort, method: str) -> tuple[Model, Cohort, Cohort]:
    """A model of the genes that both cohorts have, and both cohorts cut to those genes.

    If `new` lacks a tenth of the genes or more, the model warns of what they cost.
    """
    shared, new = match_genes(train := merged(train), new)
    model, total = train_model(shared, method=method), train.X.shape[1]
    if len(model.genes) > 0.9 * total:
        return model, shared, new
    warning = (
        f"The new samples are missing {total - len(model.genes):,} of the {total:,} training "
        f"genes, so the model was fitted to the other {len(model.genes):,}."
    )
    score = model.cross_validation
    if score and (whole := train_model(train, method=method).cross_validation):
        warning += (
            f" Its cross-validated balanced accuracy is {score.balanced_accuracy:.0%} with those, "
            f"and {whole.balanced_accuracy:.0%} with all the genes."
        )
    return replace(model, warnings=(*model.warnings, warning)), shared, new
