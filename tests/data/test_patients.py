"""The named cohorts that have several samples of a patient."""

import numpy as np
import pandas as pd

import corrk
from corrk.preprocessing import Logarithm, Standardiser


def test_each_normal_tissue_of_colon_is_from_a_patient_with_a_tumour(downloaded):
    colon = corrk.load_cohort("colon")
    tissues = pd.crosstab(colon.groups, colon.y)
    assert tissues["tumour"].tolist() == [1] * 40
    assert tissues["normal"].value_counts().to_dict() == {1: 22, 0: 18}

    # The matrix did not choose these numbers, and yet a patient's two tissues are alike.
    r = np.corrcoef(colon.X)
    patient = colon.groups.to_numpy()
    tissue = colon.y.to_numpy()
    same_patient = patient[:, None] == patient
    other_tissue = tissue[:, None] != tissue
    assert r[same_patient & other_tissue].mean() > 0.2
    assert r[~same_patient & other_tissue].mean() < 0


def test_the_pairs_of_chowdary_are_its_mutual_nearest_neighbours():
    cohort = corrk.load_cohort("chowdary-2006")
    assert cohort.groups.value_counts().tolist() == [2] * 52
    assert cohort.y.groupby(cohort.groups).nunique().max() == 1

    r = np.corrcoef(Standardiser().fit_transform(Logarithm().fit_transform(cohort.X)))
    np.fill_diagonal(r, -1)
    nearest = r.argmax(axis=1)
    mutual = nearest[nearest] == np.arange(len(r))
    patient = cohort.groups.to_numpy()
    same_patient = patient[nearest] == patient
    assert (mutual.sum(), (mutual & same_patient).sum()) == (2 * 39, 2 * 36)


def test_evaluating_a_cohort_by_name_keeps_its_patients_whole():
    fold_of = corrk.evaluate("chowdary-2006", "pc", repeats=3).fold_of
    np.testing.assert_array_equal(fold_of[:, ::2], fold_of[:, 1::2])
