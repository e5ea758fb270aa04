"""Time and peak memory at 100 and at 1,000 simulated samples of 20,000 genes, on one thread.

    python benchmarks/scaling.py

Each case runs in a process of its own, whose peak includes Python, its libraries and the data.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

import corrk

GENES = 20_000
OPTIONS = {"repeats": 1, "stratified": False, "preprocess": "fold", "progress": False}


def bare(cohort):
    """What five folds of dcb cannot avoid: a kernel matrix and a decomposition for each."""
    X = cohort.X.to_numpy()
    train = len(X) * 4 // 5
    for _ in range(5):
        np.linalg.eigh((X @ X.T)[:train, :train])


CASES = {
    "five bare kernels and decompositions": bare,
    "pc": lambda cohort: corrk.evaluate(cohort, "pc", **OPTIONS),
    "dcb": lambda cohort: corrk.evaluate(cohort, "dcb", **OPTIONS),
    "recommended": lambda cohort: corrk.evaluate(cohort, "recommended", **OPTIONS),
    "dcb, 99 permutations": lambda cohort: corrk.permutation_test(cohort, "dcb", 99, **OPTIONS),
}


def simulated(samples, genes):
    rng, y = np.random.default_rng(0), np.arange(samples) % 2
    X = rng.normal(size=(samples, genes))
    X[:, :50] += y[:, None]
    return corrk.Cohort(X, y)


def measure(case, samples):
    corrk.permutation_test(simulated(20, 100), "pc", 1, **OPTIONS)  # loads the compiled solver
    cohort = simulated(samples, GENES)
    with threadpool_limits(1):
        start = time.process_time()
        CASES[case](cohort)
        seconds = time.process_time() - start
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


if __name__ == "__main__":
    print(f"{'five folds':38} {'100 samples':>18} {'1,000 samples':>18}   ratio of times")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for case in CASES:
            small, large = (pool.submit(measure, case, n).result() for n in (100, 1000))
            cells = " ".join(f"{seconds:7.2f} s {peak:5.2f} GB" for seconds, peak in (small, large))
            print(f"{case:38} {cells}   {large[0] / small[0]:.0f}", flush=True)
