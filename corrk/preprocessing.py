"""The short name of `corrk.models.preprocessing`: logarithms, and standardising."""

from corrk.models.preprocessing import (
    AllowsGaps,
    Logarithm,
    Standardiser,
    moments,
    standardise_genes,
    standardise_samples,
)

__all__ = [
    "AllowsGaps",
    "Logarithm",
    "Standardiser",
    "moments",
    "standardise_genes",
    "standardise_samples",
]
