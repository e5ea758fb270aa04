"""No chapter finds signal in noise by recognising a patient."""

import numpy as np
import pandas as pd
import pytest

from corrk import InputError
from tests.in_process import run

# Divided patients score over 0.9 here. Chance scatters by about 0.1 with 30 patients.
CHANCE = 0.72
QUICK = {"repeats": 1, "n_jobs": 1, "output_dir": "out"}


def write_barcodes(classes, copies):
    """Pure noise, in which only the samples' TCGA barcodes show the patients."""
    rng = np.random.default_rng(0)
    patient = np.arange(len(classes)) // copies
    values = rng.normal(size=(len(classes), 300))[patient]
    values += 8 + 0.2 * rng.normal(size=values.shape)
    names = [f"TCGA-AB-{1000 + p}-01{'AB'[i % copies]}" for i, p in enumerate(patient)]
    frame = pd.DataFrame(values, names).add_prefix("g").assign(subtype=classes)
    frame.to_csv("noise.csv", index_label="sample")


@pytest.fixture(autouse=True)
def noise(no_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CORRK_CSV_ONLY", "1")
    write_barcodes(np.tile(["a", "a", "b", "b"], 15), copies=2)


def chapter(name, **values):
    return run(f"notebooks/{name}.ipynb", solutions=True, label_column="subtype", **values)


def printed(page, label):
    return page.stdout.partition(label)[2].split()[0].rstrip(".")


def test_generalisation():
    page = chapter("generalisation", cohort="noise.csv", simulations=2, noise_genes=50)
    assert float(printed(page, "AUC")) < CHANCE
    for label in ("Best cell:", "Nested:", "Chosen on inner folds:"):
        assert float(printed(page, label).rstrip("%")) < 100 * CHANCE


def test_correlation():
    names = chapter("correlation", cohort="noise.csv").names
    assert names["curves"].max(axis=None) < CHANCE
    for values in names["held_out"].values():
        assert np.mean(np.sign(values) == names["y"]) < CHANCE


def test_denoising():
    page = chapter("denoising", cohort="noise.csv")
    (accuracy,) = (table for table in page.tables if "pc" in table.index)
    assert accuracy.max(axis=None) < CHANCE
    assert not set(page.names["train"] // 2) & set(page.names["test"] // 2)


def test_regularisation():
    page = chapter("regularisation", cohort="noise.csv", training_size=100, longest_word=2)
    assert page.names["path"]["right"].max() / 60 < CHANCE
    assert max(page.names["alike"]) / 60 < CHANCE


def test_the_benchmark():
    chapter("benchmark", cohorts="noise.csv", methods="knn-1,pc", runs=1, **QUICK)
    assert pd.read_csv("out/summary.csv")["accuracy"].max() < CHANCE


def test_the_audit():
    small = {"runs": 1, "permutations": 3, "C_values": 10, "C_readings": 1}
    page = chapter("audit", cohorts="noise.csv", **small, **QUICK)
    for table in ("summary", "permutations"):
        assert pd.read_csv(f"out/{table}.csv")["accuracy"].max() < CHANCE
    assert pd.read_csv("out/readings.csv")[["pc", "knn-1"]].max(axis=None) < CHANCE
    assert page.names["pair"].summary()["accuracy"].max() < CHANCE
    assert "west-2001    true" in page.stdout  # scikit-learn's test would divide the patients


def test_the_survey():
    chapter("survey", cohorts="noise.csv", example="chowdary-2006", rivals="pc", folds=2, **QUICK)
    assert pd.read_csv("out/summary.csv")["accuracy"].max() < CHANCE


def test_golub_refuses_samples_that_share_a_patient():
    write_barcodes(np.repeat(["ALL", "AML"] * 2, [27, 11, 20, 14]), copies=2)
    with pytest.raises(InputError, match="72 different patients"):
        chapter("golub", cohort="noise.csv")
