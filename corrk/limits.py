"""The most that corrk takes on. Each is far more than a study needs, and more is refused."""

from corrk.errors import InputError

MAX_SAMPLES = 5000
MAX_RUNS = 1000
MAX_REPEATS = 10_000
MAX_SPLITS = 100_000  # of a caller's own splitter, or of the irises
MAX_PERMUTATIONS = 1_000_000
MAX_DRAWS = 100_000  # of anchors


def check_size(samples: int) -> None:
    """Refuse more samples than the n x n kernel matrices can reasonably hold."""
    if samples > MAX_SAMPLES:
        raise InputError(
            f"There are {samples:,} samples, and the limit is {MAX_SAMPLES:,}, because a kernel "
            "matrix grows with the square of that number. Use a subset."
        )
