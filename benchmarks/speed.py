"""Time corrk against scikit-learn on colon: same folds, same kernel, one thread each.

    python benchmarks/speed.py

scikit-learn is handed its kernel matrix; corrk's time includes computing it and checking the data.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn import model_selection as selection
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import corrk
from corrk.models import tuning
from corrk.models.methods import C_GRID


def timed(function):
    tuning._sorted_folds.cache_clear()  # so that no run gains from the one before
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def race(label, theirs, ours):
    """Print the ratio of the medians of three alternating runs, and both answers."""
    runs = [(timed(theirs), timed(ours)) for _ in range(3)]
    slow, fast = np.median([(a[0], b[0]) for a, b in runs], axis=0)
    (_, expected), (_, found) = runs[0]
    print(
        f"{label:30} scikit-learn {slow:6.2f} s, corrk {fast:6.3f} s: {slow / fast:4.0f} times"
        f"   (scores {expected:.4f} and {found:.4f})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohort", default="colon", help="a standardised cohort")
    parser.add_argument("--permutations", type=int, default=99)
    args = parser.parse_args()
    # scikit-learn's side divides samples, and not patients.
    cohort = replace(corrk.load_cohort(args.cohort), groups=None)
    K, svc = np.corrcoef(cohort.X), SVC(kernel="precomputed")
    y = np.unique(cohort.y, return_inverse=True)[1]
    permute = partial(corrk.permutation_test, cohort, "pc", progress=False)

    print(f"compilation, once for each installation: {timed(lambda: permute(1))[0]:.1f} s")
    for stratified, kind in [
        (False, selection.RepeatedKFold),
        (True, selection.RepeatedStratifiedKFold),
    ]:
        cv = kind(n_splits=5, n_repeats=10, random_state=0)
        race(
            "permutation test" + ", stratified" * stratified,
            lambda cv=cv: selection.permutation_test_score(
                svc, K, y, cv=cv, n_permutations=args.permutations
            )[0],
            lambda stratified=stratified: permute(args.permutations, stratified=stratified).score,
        )

    outer = selection.RepeatedKFold(n_splits=5, n_repeats=10, random_state=0)
    inner = selection.StratifiedKFold(5, shuffle=True, random_state=0)
    search = selection.GridSearchCV(svc, {"C": C_GRID}, cv=inner)
    tune = partial(corrk.cross_validate, cohort, "pc-tuned", stratified=False, progress=False)
    race(
        "nested tuning",
        lambda: selection.cross_val_score(search, K, y, cv=outer).mean(),
        lambda: tune()["accuracy"].mean(),
    )


if __name__ == "__main__":
    # An empty cache makes numba compile afresh.
    with tempfile.TemporaryDirectory() as cache, threadpool_limits(1):
        os.environ["NUMBA_CACHE_DIR"] = cache
        main()
