"""Call a user's own kernel or repair, and check what it returns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from corrk.errors import broken

Function = Callable[..., Any]  # a caller's own kernel(X, Y) or repair(eigenvalues)


def call_checked(what: str, f: Function, shape: tuple[int, ...], *arrays: np.ndarray) -> np.ndarray:
    """What a caller's function makes of copies of the arrays, which must be finite numbers."""
    try:
        values = np.asarray(f(*map(np.copy, arrays)))
        if values.dtype != np.float32:  # which stays, so that its rounding is judged fairly
            values = values.astype(float, copy=False)
    except Exception as error:  # their code may raise anything
        raise broken(what, f, f"raised {type(error).__name__}: {error}") from error
    if values.shape != shape:
        raise broken(what, f, f"returned the shape {values.shape}, where {shape} is needed")
    if not np.isfinite(values).all():
        raise broken(what, f, "returned NaN or infinity")
    return values
