"""A trained model, and how it classifies new samples."""

import logging
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from corrk.data.cohort import Cohort
from corrk.errors import InputError, check_choice, count, listing
from corrk_lab.readers.genes import merged, shared_genes, unnumbered
from corrk_lab.trained import model_file
from corrk_lab.trained.calibration import probabilities
from corrk_lab.trained.model_file import GENE_SHARES, Learnt
from corrk_lab.trained.profiles import FEWEST_PATIENTS
from corrk_lab.trained.rules import rank_scores, winners

NO_CALL = "no call"
Anchors = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Predictions:
    """The classes of new samples, with what you should know before you rely on them.

    Attributes
    ----------
    table : DataFrame
        A row for each new sample, with these columns:

        - `sample`, and its class `predicted`.
        - `score`, the margin by which that class beats `runner_up`. Near 0 is a close call. For
          the SVM, 1 or more is as clear as the training samples were meant to be.
        - `similarity`, the correlation of its ranks with the nearest class's mean profile (from
          `corrk_lab.classify`, with the nearest training sample), and `unlike_training`,
          which says whether it is out of place.
        - `probability` of the predicted class, and `call`: that class, or "no call" if the
          probability is under `min_probability`. The prediction weighs the classes equally, so a
          class that was rare in training can be predicted with a low probability.
        - `signed_score`, for two classes only. It is positive for the class that sorts last.
        - `probability_<class>` for each class. They hold for the training platform and its mix
          of classes.
        - `anchor`, if there were anchors: whether this sample is one.
    notes : tuple of str
        How the new samples were read, matched and aligned.
    warnings : tuple of str
        Reasons to distrust the predictions.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Model(Learnt):
    """A trained classifier, from `corrk.train` or `corrk.load_model`.

    Attributes
    ----------
    method : {"recommended", "portable"}
    classes : tuple of str
        In sorted order.
    genes : tuple of str
        The genes that a new sample should have.
    patients : tuple of int
        The number of training patients in each class.
    cross_validation : Score or None
        None if there were too few patients to hold any out.
    slopes, offsets : arrays of shape (classes,), or None
        The calibration of the probabilities.
    trained_on : str
        The training cohort's name.
    version : str
        The version of corrk that trained it.
    warnings : tuple of str
        What is doubtful about the model itself.
    findings : tuple of Finding
        The same doubts, each with its weight. A file of format 1 has only the warnings.
    """

    def __repr__(self) -> str:
        score = self.cross_validation
        tested = f"balanced accuracy {score.balanced_accuracy:.2f}" if score else "not tested"
        return f"<Model of {', '.join(self.classes)}: {count(len(self.genes), 'gene')}, {tested}>"

    def save(self, path: str | Path) -> None:
        """Write the model as one JSON file, which `corrk.load_model` reads."""
        model_file.write(self, Path(path).expanduser())

    def classify(
        self,
        new: Cohort,
        align: str | None = None,
        anchors: Anchors | None = None,
        min_probability: float = 0.0,
    ) -> Predictions:
        """Classify new samples. Without `align` or `anchors`, no sample affects another's row.

        Parameters
        ----------
        new : Cohort
            Its genes are matched to the model's by name, and the others are ignored.
        align : None or "cohort"
            "cohort" shifts each gene's rank score so that its mean over `new` is the training
            mean. That removes a platform's offset, but only if the mix of classes is alike.
        anchors : mapping from sample name to class, optional
            A few samples of `new` whose classes are known. The shift then makes the mean of their
            class means equal to that in training, which assumes nothing about the mix.
        min_probability : float
            Under this probability, the column `call` says "no call".

        Examples
        --------
        >>> import corrk
        >>> golub = corrk.load_cohort("golub-1999")
        >>> model = corrk.train(corrk.Cohort(golub.X[:38], golub.y[:38]))
        >>> model.classify(corrk.Cohort(golub.X[38:40])).table["predicted"].tolist()
        ['ALL', 'ALL']
        """
        return self.examine(new, align, anchors, min_probability)[0]

    def examine(
        self, new: Cohort, align: str | None, anchors: Anchors | None, min_probability: float = 0.0
    ) -> tuple[Predictions, np.ndarray]:
        """What `classify` returns, and the margins between all pairs of classes behind it."""
        check_request(align, anchors, min_probability)
        X, notes, warnings = self._values(new)
        scores, samples = rank_scores(X), new.X.index
        likeness = self.profiles.likeness(scores)
        unlike, more_notes, more_warnings = self.usual.judge(X, likeness, samples)
        notes, warnings = notes + more_notes, [*self.warnings, *warnings, *more_warnings]

        if anchors is not None:
            known = self._anchor_classes(anchors, samples)
            scores += self._anchored_shift(scores, known, notes, warnings)
        elif align is not None:
            scores += self._cohort_shift(scores, warnings)
        margins = self.rule.margins(scores, self.profiles.coverage)
        table = self._table(samples, margins, likeness[:, 0], unlike, min_probability)
        if anchors is not None:
            table["anchor"] = known >= 0
        for note in notes:
            logging.getLogger("corrk").warning(note)
        return Predictions(table, (*new.notes, *notes), tuple(warnings)), margins

    def spelling(self, label: str) -> str:
        """The model's name for a class, if just one differs from `label` only in letter case."""
        alike = [name for name in self.classes if _folded(name) == _folded(label)]
        return alike[0] if len(alike) == 1 else label

    def missing_genes(self, new: Cohort) -> pd.Series:
        """The genes that `new` lacks, with their shares of the model's weight, largest first."""
        weights = pd.Series(self.rule.gene_weights(len(self.genes)), self.genes, name="weight")
        absent = np.isnan(take_genes(new, self.genes)).all(axis=0)
        return weights[absent].rename_axis("gene").sort_values(ascending=False, kind="stable")

    def _values(self, new: Cohort) -> tuple[np.ndarray, list[str], list[str]]:
        """The new samples' values of the model's genes, with notes and warnings on the gaps."""
        X = take_genes(new, self.genes)
        if (flat := ~(np.fmax.reduce(X, axis=1) > np.fmin.reduce(X, axis=1))).any():
            raise InputError(
                f"In {new.name}, {listing(new.X.index[flat])} are constant or empty on the model's "
                "genes, so they have no ranks. Leave them out."
            )
        gaps = np.isnan(X)
        weights, absent = self.rule.gene_weights(len(self.genes)), gaps.all(axis=0)
        notes, warnings = [], []
        if repeats := sorted(set(self.genes) & set(new.X) - set(unnumbered(new.X))):
            warnings.append(
                f"This model tells repeated genes apart by their order ({listing(repeats, 3)}), so "
                "the file must have the training file's order. Train again to remove that need."
            )
        if absent.any():
            names = [self.genes[j] for j in np.argsort(-weights, kind="stable") if absent[j]]
            share = weights[absent].sum()
            text = (
                f"The new samples are missing {len(names):,} of the model's {len(self.genes):,} "
                f"genes ({listing(names, 3)}), which carry {share:.0%} of its weight."
            )
            if (lost := max(share, absent.mean())) < 0.1:
                notes.append(text)
            else:
                warnings.append(f"{text} {self._cost(1 - lost)}")
        if (sparse := (~gaps[:, ~absent]).mean(axis=1) < 0.75 * self.profiles.coverage).any():
            warnings.append(
                f"Many more values are missing than in training in {count(sparse.sum(), 'sample')} "
                f"({listing(new.X.index[sparse], 3)}), whose predictions are less reliable."
            )
        return X, notes, warnings

    def _cost(self, kept: float) -> str:
        advice = (
            "The probabilities do not allow for that. If you have the training files, predict "
            "from them (--train), which refits the model to the shared genes."
        )
        if (score := self.cross_validation) is None:
            return f"Expect more errors. {advice}"
        curve = (1 / len(self.classes), *score.with_fewer_genes, score.balanced_accuracy)
        return (
            f"In cross-validation, losing as much at random took the balanced accuracy from "
            f"{score.balanced_accuracy:.0%} to about "
            f"{np.interp(kept, (0, *GENE_SHARES, 1), curve):.0%}. The loss is greater if the "
            f"missing genes are mostly faint or mostly strong ones, since the others' ranks then "
            f"move. {advice}"
        )

    def _cohort_shift(self, scores: np.ndarray, warnings: list[str]) -> np.ndarray:
        if len(scores) < len(self.classes):
            raise InputError(
                f"Aligning by cohort needs a mix of the {len(self.classes)} classes, which "
                f"{count(len(scores), 'sample')} cannot be. Classify without alignment."
            )
        warnings.append(
            "Aligning by cohort assumes that the new samples have about the training cohort's mix "
            "of classes. If they are mostly of one class, many will be called wrongly."
            + (" With so few samples, the mix is likely to differ." if len(scores) < 20 else "")
        )
        return np.nan_to_num(self.profiles.mean - _mean(scores))

    def _anchor_classes(self, anchors: Anchors, samples: pd.Index) -> np.ndarray:
        """Each sample's class number if it is an anchor, and otherwise -1."""
        known, names = np.full(len(samples), -1), samples.astype(str)
        for sample, name in anchors.items():
            if not (rows := names == str(sample)).any():
                raise InputError(
                    f"The anchor {str(sample)!r} is not among the samples ({listing(names, 3)})."
                )
            what = f"class of the anchor {str(sample)!r}:"
            name = check_choice(what, self.spelling(str(name)), self.classes)
            known[rows] = self.classes.index(name)
        return known

    def _anchored_shift(
        self, scores: np.ndarray, known: np.ndarray, notes: list[str], warnings: list[str]
    ) -> np.ndarray:
        given = np.unique(known[known >= 0])
        used = [c for c in given if self.patients[c] >= FEWEST_PATIENTS]
        if len(used) < len(given):
            problem = (
                f"Anchors of {listing(self.classes[c] for c in given if c not in used)} cannot be "
                f"used: a class of under {FEWEST_PATIENTS} training patients has no mean profile."
            )
            if not used:
                raise InputError(problem)
            warnings.append(problem)
        sizes = [f"{self.classes[c]} {(known == c).sum()}" for c in used]
        notes.append(f"Aligned the new samples by their anchors: {', '.join(sizes)}.")
        if np.isin(known, used).sum() < 4:
            warnings.append("With under four anchors, their own peculiarities shift every sample.")
        ours = self.profiles.classes[self.profiles.row_of[used]]
        theirs = np.array([_mean(scores[known == c]) for c in used])
        return np.nan_to_num(_mean(ours - theirs))

    def _table(
        self,
        samples: pd.Index,
        margins: np.ndarray,
        similarity: np.ndarray,
        unlike: np.ndarray,
        min_probability: float,
    ) -> pd.DataFrame:
        names, rows, predicted = np.array(self.classes), np.arange(len(margins)), winners(margins)
        leads = margins[rows, predicted]
        leads[rows, predicted] = np.inf
        chances = np.full(leads.shape, np.nan)
        if self.slopes is not None:
            chances = probabilities(margins, self.slopes, self.offsets)
        best = chances[rows, predicted]
        called = (best >= min_probability) | (min_probability == 0)
        return pd.DataFrame(
            {
                "sample": samples,
                "predicted": names[predicted],
                "score": leads.min(axis=1),
                "runner_up": names[leads.argmin(axis=1)],
                "similarity": similarity,
                "unlike_training": unlike,
                "probability": best,
                "call": np.where(called, names[predicted], NO_CALL),
                **({"signed_score": margins[:, 1, 0]} if len(names) == 2 else {}),
                **{f"probability_{name}": chances[:, c] for c, name in enumerate(self.classes)},
            }
        )


def load_model(path: str | Path) -> Model:
    """Read a model that `Model.save` or ``corrk train`` wrote. Nothing in the file is executed.

    Raises
    ------
    InputError
        If the file is not a model, is damaged, or needs a newer version of corrk.

    Examples
    --------
    >>> import corrk, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     corrk.train(corrk.load_cohort("golub-1999"), panel=30).save(f"{folder}/model.json")
    ...     corrk.load_model(f"{folder}/model.json").classes
    ('ALL', 'AML')
    """
    return Model(**vars(model_file.read(Path(path).expanduser())))


def check_request(align: str | None, anchors: Anchors | None, min_probability: float) -> None:
    """Refuse options of `Model.classify` that make no sense, before any work is done."""
    if align is not None:
        check_choice("align", align, ["cohort"])
        if anchors is not None:
            raise InputError("Align either by cohort or by anchors, not both.")
    if anchors is not None and not (isinstance(anchors, Mapping | pd.Series) and len(anchors)):
        raise InputError("anchors must give some samples' classes, as in {'S1': 'tumour'}.")
    if not isinstance(min_probability, int | float) or not 0 <= min_probability <= 1:
        raise InputError(f"min_probability must be from 0 to 1, not {min_probability!r}.")


def take_genes(cohort: Cohort, genes: tuple[str, ...]) -> np.ndarray:
    """A cohort's values of the named genes, with NaN for a gene that it lacks."""
    if not len(cohort.X):
        raise InputError(f"{cohort.name} has no samples.")
    cohort = merged(cohort, genes)
    positions = shared_genes(cohort.name, genes, [str(gene) for gene in cohort.X.columns])
    try:
        X = np.array(cohort.X.iloc[:, positions[positions >= 0]], dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{cohort.name} has values that are not numbers: {error}.") from None
    if (infinite := np.isinf(X).any(axis=1)).any():
        raise InputError(f"The samples {listing(cohort.X.index[infinite])} have infinite values.")
    values = np.full((len(X), len(genes)), np.nan)
    values[:, positions >= 0] = X
    return values


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().casefold()


def _mean(values: np.ndarray) -> np.ndarray:
    """Each column's mean over its observed values, or NaN if it has none."""
    return pd.DataFrame(values).mean().to_numpy()
