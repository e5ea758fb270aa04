import numpy as np
import pytest
from scipy.linalg import expm, sqrtm
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from corrk import CorrelationSVC, InputError, kernels
from corrk.spectrum import REPAIRS, SpectrumRepair, count_negative, is_psd, repair


def indefinite(seed, n=12):
    A = np.random.default_rng(seed).normal(size=(n, n))
    return (A + A.T) / 4


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_psd_check_scales_with_the_matrix(scale):
    X = np.random.default_rng(0).normal(size=(60, 3))
    assert is_psd(scale * X @ X.T)
    assert not is_psd(scale * (X @ X.T - 1e-8 * np.eye(60)))


@pytest.mark.parametrize("seed", range(5))
def test_repairs_match_their_closed_forms(seed):
    K = indefinite(seed)
    absolute = sqrtm(K @ K)
    expected = {
        "clip": (K + absolute) / 2,
        "flip": absolute,
        "shift": K - np.linalg.eigvalsh(K)[0] * np.eye(len(K)),
        "diffusion": expm(K),
    }
    for method in REPAIRS:
        np.testing.assert_allclose(repair(K, method), expected[method], atol=1e-8)
        np.testing.assert_allclose(
            SpectrumRepair(method).fit_transform(K), expected[method], atol=1e-8
        )
        assert is_psd(repair(K, method))


@pytest.mark.parametrize("method", ["clip", "flip"])
def test_a_training_sample_presented_as_new_gets_its_repaired_row(method):
    K = indefinite(0)
    np.testing.assert_allclose(
        SpectrumRepair(method).fit(K).transform(K[:3]), repair(K, method)[:3]
    )


def test_shift_leaves_new_samples_and_diffusion_refuses_them():
    K = indefinite(0)
    np.testing.assert_array_equal(SpectrumRepair("shift").fit(K).transform(K[:3]), K[:3])
    with pytest.raises(InputError, match="no rule for a new sample"):
        SpectrumRepair("diffusion").fit(K).transform(K[:3])


def test_the_transformer_cross_validates_on_a_precomputed_kernel():
    X, y = np.random.default_rng(0).normal(size=(30, 8)), np.arange(30) % 2
    pipeline = make_pipeline(SpectrumRepair(), SVC(kernel="precomputed"))
    np.testing.assert_array_equal(
        cross_val_predict(pipeline, kernels.correlation_based(X), y),
        cross_val_predict(CorrelationSVC("dcb"), X, y),
    )


@pytest.mark.parametrize(
    ("K", "method", "message"),
    [
        ([[1, 2, 3]], "clip", "square"),
        ([[1, 2], [0, 1]], "clip", "not symmetric"),
        ([[np.nan]], "clip", "NaN"),
        ([[1e4]], "diffusion", "overflows"),
        ([[1]], "clipp", "Did you mean 'clip'"),
    ],
)
def test_bad_matrices_are_refused(K, method, message):
    with pytest.raises(InputError, match=message):
        repair(K, method)


@pytest.mark.parametrize("precision", [np.float32, np.float16])
@pytest.mark.parametrize("seed", range(10))
def test_a_gram_matrix_is_psd_at_its_own_precision(precision, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(seed, 1, size=(rng.integers(10, 200), 6)).astype(precision)
    K = X @ X.T
    assert not is_psd(K.astype(float))
    assert is_psd(K)
    assert count_negative(K) == 0


def test_single_precision_hides_no_real_negative_eigenvalue():
    # Raw samples share a profile, so the largest eigenvalue dwarfs the negative ones.
    X = np.random.default_rng(0).normal(size=(800, 20)) + 3 * np.arange(20) / 20
    K = 1 - np.exp(-np.corrcoef(X))
    clearly_negative = (np.linalg.eigvalsh(K) < -1e-3).sum()
    assert 100 < clearly_negative <= count_negative(K.astype(np.float32)) <= count_negative(K)
    assert not is_psd(np.float32([[1, 1.0001], [1.0001, 1]]))


def test_a_users_kernel_in_single_precision_is_judged_at_that_precision():
    X = np.random.default_rng(0).normal(8, 1, size=(30, 6))
    assert is_psd(kernels.get_kernel(lambda A, B: np.float32(A) @ np.float32(B).T)(X))
