"""How few genes would do: the score of small panels, each chosen inside the training fold."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from tqdm import tqdm

from corrk.data.cohort import Cohort
from corrk.errors import InputError, check_integer
from corrk.evaluation.results import Evaluation
from corrk.models.methods import Method
from corrk_lab.report.trial import Protocol
from corrk_lab.study.findings import Finding, Weight
from corrk_lab.trained.panel import PanelSVC, markers
from corrk_lab.trained.training import SMALLEST_PANEL


@dataclass(frozen=True, eq=False)
class Panels:
    """What `panels` returns.

    Attributes
    ----------
    scores : DataFrame
        A row for each number of `genes`, with its balanced accuracy and AUC and their intervals.
    genes : DataFrame
        A row for each size of `panel` and each `gene` that was ever in it. `chosen` is the share
        of the training folds that took it.
    """

    scores: pd.DataFrame
    genes: pd.DataFrame


def checked_sizes(sizes: Iterable[int], cohort: Cohort) -> tuple[list[int], list[Finding]]:
    """The sizes that `train` would accept, in order, and a note if there are others."""
    sizes = sorted({check_integer("A panel's size", size, 2) for size in sizes})
    if sizes and sizes[-1] > (genes := cohort.X.shape[1]):
        raise InputError(f"--panel-sizes asks for {sizes[-1]:,} genes, but there are {genes:,}.")
    kept = [size for size in sizes if size >= SMALLEST_PANEL]
    text = f"Panels of under {SMALLEST_PANEL} genes were not tried, as corrk train cannot make one."
    return kept, [Finding("Panel sizes", Weight.NOTE, text)] * (kept != sizes)


def panels(cohort: Cohort, sizes: list[int], like: Evaluation, protocol: Protocol) -> Panels:
    """Cross-validate the first method of an earlier evaluation on each size, on the same folds."""
    X, y, name = cohort.expression(), like.y, next(iter(like.scores))
    scores = {str(size): np.zeros_like(like.scores[name]) for size in sizes}
    predicted = {str(size): np.zeros_like(like.fold_of) for size in sizes}
    splits = [(r, row == fold) for r, row in enumerate(like.fold_of) for fold in np.unique(row)]
    chosen = []
    for repeat, test in tqdm(splits, desc="panels", delay=2, leave=False):
        order = markers(X[~test].to_numpy(float), y[~test])  # one order serves all, as panels nest
        for size in sizes:
            own = Method(name, estimator=PanelSVC(size), raw=True)  # it allows a constant sample
            panel = replace(cohort, X=X.iloc[:, order[:size]], counts=False)
            split = np.flatnonzero(~test), np.flatnonzero(test)
            fold = protocol.evaluate(panel, [own if name == "recommended" else name], [split])
            scores[str(size)][repeat, test] = fold.scores[name][0, test]
            predicted[str(size)][repeat, test] = fold.predicted[name][0, test]
            chosen += [(size, gene) for gene in panel.X]
    summary = replace(like, scores=scores, predicted=predicted).summary().filter(regex="^(bal|auc)")
    summary.insert(0, "genes", sizes)
    times = pd.DataFrame(chosen, columns=["panel", "gene"]).groupby("panel")["gene"].value_counts()
    return Panels(summary, (times / len(splits)).reset_index(name="chosen"))
