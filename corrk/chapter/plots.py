"""The book's plotting style, and plots that several chapters share.

Each function takes and returns an `Axes`.
"""

import tomllib
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.manifold import ClassicalMDS

# Okabe and Ito's colours, then Paul Tol's: both sets are told apart with colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
INDIGO, WINE, OLIVE, GREY = "#332288", "#882255", "#999933", "#777777"
CLASS_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, OLIVE, WINE, GREY)
CLASS_MARKERS = "os^DvP<X>"
_STYLE = tomllib.loads(Path(__file__).with_name("style.toml").read_text("utf-8"))


def use_style() -> None:
    """Set the book's style."""
    colours = list(CLASS_COLOURS)
    sns.set_theme(style="ticks", palette=colours, font="DejaVu Sans", rc=_STYLE["settings"])


def method_style(method: str) -> dict[str, str]:
    """The colour and marker that a method has throughout the book, as arguments for `plot`."""
    own = _STYLE["methods"].get(method.removesuffix("-tuned"), {})
    return {"color": "black", "marker": "o"} | own


def plain(text: object) -> str:
    """A user's text, escaped so that matplotlib neither typesets it nor hides it from a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def classical_mds(squared_distances: ArrayLike) -> np.ndarray:
    """The two leading principal coordinates, as R's ``cmdscale``, of shape (n, 2).

    An axis has no natural sign; here its largest coordinate is positive.
    """
    distances = np.sqrt(np.maximum(squared_distances, 0))
    with np.errstate(invalid="ignore"):  # on a line, the second eigenvalue may round below 0
        points = np.nan_to_num(ClassicalMDS(metric="precomputed").fit_transform(distances))
    return points * np.sign(points[np.abs(points).argmax(axis=0), [0, 1]])


def samples(
    points: ArrayLike,
    y: ArrayLike,
    ringed: ArrayLike | None = None,
    ring_label: str = "support vector",
    ax: Axes | None = None,
) -> Axes:
    """Scatter points of shape (n, 2) by class, with a ring round those that `ringed` indexes.

    The artists are labelled; the caller places the legend.
    """
    ax = ax or plt.gca()
    points, y = np.asarray(points), np.asarray(y)
    for name, colour, marker in zip(np.unique(y), cycle(CLASS_COLOURS), cycle(CLASS_MARKERS)):
        u, v = points[y == name].T
        ax.scatter(u, v, s=22, c=colour, marker=marker, lw=0, label=plain(name), zorder=3)
    if ringed is not None and np.size(ringed):
        u, v = points[np.asarray(ringed)].T
        ax.scatter(u, v, s=95, fc="none", ec="black", lw=0.7, label=ring_label, zorder=4)
    return ax


def boundary(decision: Callable[[np.ndarray], np.ndarray], ax: Axes | None = None) -> Axes:
    """Within the axes' limits, shade each side of f = 0, and dash the margins f = -1 and +1."""
    ax = ax or plt.gca()
    u, v = np.meshgrid(np.linspace(*ax.get_xlim(), 120), np.linspace(*ax.get_ylim(), 120))
    f = decision(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
    far = np.abs(f).max() + 1
    ax.contourf(u, v, f, levels=[-far, 0, far], colors=[BLUE, ORANGE], alpha=0.12)
    ax.contour(u, v, f, [-1, 0, 1], colors="k", linestyles=["--", "-"], linewidths=[0.8, 1.5])
    return ax


def kernel_matrix(
    K: ArrayLike, y: ArrayLike, label: str = "kernel value", ax: Axes | None = None
) -> Axes:
    """A heat map of a kernel matrix, with the samples sorted by class. White is zero."""
    ax = ax or plt.gca()
    K, order = np.asarray(K), np.argsort(np.asarray(y), kind="stable")
    names, sizes = np.unique(np.asarray(y), return_counts=True)
    reach = np.abs(K).max()
    image = ax.imshow(K[np.ix_(order, order)], cmap="RdBu_r", vmin=-reach, vmax=reach)
    for edge in sizes.cumsum()[:-1] - 0.5:
        ax.axhline(edge, color="black", lw=0.6)
        ax.axvline(edge, color="black", lw=0.6)
    middles, texts = sizes.cumsum() - sizes / 2 - 0.5, [plain(name) for name in names]
    ax.set_xticks(middles, texts, rotation=90 if len(names) > 4 else 0)
    ax.set_yticks(middles, texts)
    ax.set(xlabel="sample, by class", ylabel="sample, by class")
    ax.figure.colorbar(image, ax=ax, label=label, shrink=0.8)
    return ax


def scores(summary: pd.DataFrame, score: str = "accuracy", ax: Axes | None = None) -> Axes:
    """Each method's score and interval, from the table of `Evaluation.summary`."""
    ax = ax or plt.gca()
    for row, (_, result) in enumerate(summary.iterrows()):
        style = method_style(result["method"])
        ax.hlines(row, result[f"{score}_low"], result[f"{score}_high"], color=style["color"])
        ax.plot(result[score], row, color=style["color"], marker=style["marker"], markersize=8)
    ax.set_yticks(range(len(summary)), summary["method"])
    name = "ROC AUC" if score == "auc" else score.replace("_", " ")
    ax.set(xlabel=f"{name}, with 95% interval", ylim=(len(summary) - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.4)
    return ax
