"""The report's answer, as plain text."""

from collections.abc import Iterable
from dataclasses import replace
from shlex import quote

import pandas as pd

from corrk.errors import count, listing
from corrk.models.methods import METHODS
from corrk_lab.report.tested import Results
from corrk_lab.report.trial import ShuffleTest
from corrk_lab.report.verdict import Analysis
from corrk_lab.study.artefacts import BATCHES, DEPTH
from corrk_lab.study.checks import SHORT_LIST
from corrk_lab.study.design import SIGNIFICANCE
from corrk_lab.study.findings import Finding, Weight, at_least, qualified

CONTROLS = ("Thinning", "Second test", "New batches")  # the findings that say what else was run
_KINDS = {
    "recommended": "SVM on gene ranks",
    "pc": "correlation SVM",
    "uc": "usual correlation SVM",
    "cb": "correlation-based SVM",
    "dcb": "denoised correlation SVM",
    "linear": "linear SVM",
    "rbf": "radial SVM",
    "cosine": "SVM on the best genes",
    "ridge": "ridge regression",
    "logistic": "logistic regression",
    "centroids": "shrunken centroids",
    "tsp": "top-scoring pairs",
    "knn": "nearest neighbours",
    "tree": "decision tree",
    "forest": "random forest",
    "majority": "always the largest class",
    "portable": "nearest class mean, by weighted correlation of ranks",
    "partial": "kernel ridge regression on partial correlations of ranks",
    "kendall": "SVM with Kendall's kernel on the best genes",
    "spearman": "nearest class mean, by Spearman's correlation on the best genes",
    "pair": "naive Bayes on the order within pairs of genes",
    "elastic": "logistic regression with an elastic-net penalty",
}


def describe(method: str) -> str:
    """A method's kind, for a reader who has not met its name."""
    unlisted = "SVM" if METHODS[method].kernel else "classifier"
    return _KINDS.get(method.split("-")[0], unlisted)


def percent(share: float) -> str:
    """A whole percentage, unless rounding would hide that there were mistakes.

    >>> from corrk_lab.report.prose import percent
    >>> percent(0.874), percent(0.9998), percent(1)
    ('87%', '99.9%', '100%')
    """
    return f"{min(share, 0.999):.1%}" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def score(row: pd.Series) -> str:
    """A balanced accuracy and its interval, from a row of a summary."""
    value, low, high = (row[f"balanced_accuracy{end}"] for end in ("", "_low", "_high"))
    return f"{percent(value)} (95% interval {low:.0%} to {high:.0%})"


def p_value(test: ShuffleTest) -> str:
    """A test's p-value, with a further digit if rounding would take it to the threshold."""
    digits = 3 if SIGNIFICANCE < test.p_value < SIGNIFICANCE + 0.0005 else 2
    return f"p = {test.p_value:.{digits}g}"


def joined(names: Iterable[str]) -> str:
    """Names in a sentence: "a, b and c"."""
    *first, last = list(names) or [""]
    return " and ".join(filter(None, [", ".join(first), last]))


def weighed(analysis: Analysis) -> Analysis:
    """The analysis with its `findings` and its `answer`, from which every output is written.

    The checks say what could flatter a score. So they are reservations where a score is put
    forward and only notes elsewhere, and it takes a control to overturn one.
    """
    claims = analysis.supported or analysis.better_rival is not None
    most = Weight.RESERVATION if claims else Weight.NOTE
    lost = {"Batches": Weight.OVERTURNS} if BATCHES in analysis.lost_to else {}
    found = [replace(c, weight=lost.get(c.name, min(c.weight, most))) for c in analysis.checks]
    more = (_rival, _lone, _depth, _allowed, _borderline, _new_batches, _short_list)
    found += filter(None, (find(analysis) for find in more))
    return replace(analysis, findings=found, answer=qualified(_verdict(analysis), found))


def grounds(analysis: Analysis) -> list[str]:
    """The paragraphs that support the conclusion. Warnings come first."""
    results, sizes = analysis.results, analysis.design.sizes["samples"]
    named = [f"{name!r} ({count(size, 'sample')})" for name, size in sizes.items()]
    named[12:] = [f"{len(named) - 12} more"] if named[13:] else named[12:]
    warnings = at_least(Weight.RESERVATION, analysis.findings)
    paragraphs = [f"The classes are {joined(named)}.", *(finding.text for finding in warnings)]
    if results and results.test:
        paragraphs += [_score(results), significance(analysis, results.test)]
    elif not analysis.design.inseparable:
        paragraphs += _too_few(analysis)
    notes = [f for f in analysis.findings if f.flagged or f.name in CONTROLS]
    return paragraphs + [note.text for note in notes if note not in warnings]


def comparison(analysis: Analysis, results: Results) -> str:
    """Which method scored highest, and whether any surely differs from the classifier."""
    summary = results.summary
    if len(summary) == 1:
        return "No other method was run."
    if results.test is None:
        return "This design cannot rank the methods, and the intervals are rough."
    scores = summary["balanced_accuracy"].round(10)
    names = summary["method"].map("“{}”".format)
    best, sure = names[scores == scores.max()], summary["p_holm"] <= SIGNIFICANCE
    sentences = [f"The highest score, {percent(scores.max())}, is that of {joined(best)}."]
    if len(better := names[sure & (summary["difference"] > 0)]):
        sentences.append(f"Better than {names[0]} by more than luck explains: {joined(better)}.")
    else:
        sentences.append(f"No method beats {names[0]} by more than luck explains.")
        if analysis.supported and not at_least(Weight.RESERVATION, analysis.findings):
            sentences.append(f"As the method that was tested, {names[0]} has the score to quote.")
    if len(worse := names[sure & (summary["difference"] < 0)]):
        sentences.append(f"Clearly worse than {names[0]}: {joined(worse)}.")
    return " ".join(sentences)


def _verdict(analysis: Analysis) -> str:
    classes = len(analysis.design.sizes) - len(analysis.design.set_aside)
    subject = "the two classes" if classes == 2 else f"at least some of the {classes} classes"
    if analysis.design.inseparable:
        return "Class and batch cannot be separated, so this study cannot show that classes differ"
    causes = joined(analysis.explained_by or analysis.lost_to)
    return {
        "too few samples": "There are too few samples to show anything",
        "confounded": f"The apparent difference between the classes can be explained by {causes}",
        "cannot tell": f"This study cannot tell if the score is due to the classes or to {causes}",
        "no evidence": "There is no evidence that the classes can be told apart",
        "weak evidence": f"There is weak evidence that {subject} can be told apart",
        "evidence": f"{subject.capitalize()} can be told apart",
    }[analysis.verdict]


def _score(results: Results) -> str:
    row = results.headline
    return (
        f"On samples that it had not seen, the classifier had a balanced accuracy of {score(row)}. "
        "That is the share of each class that it got right, averaged over the classes. Always "
        f"naming the largest class would score {row['chance']:.0%}. Of all the samples together, "
        f"the classifier got {percent(row['accuracy'])} right, and that rule would get "
        f"{row['baseline']:.0%}."
    )


def significance(analysis: Analysis, test: ShuffleTest) -> str:
    """What the permutation test tried, and what it found."""
    tried, within = len(test.null), "" if analysis.cohort.batches is None else " within batches"
    as_good = round(test.p_value * (tried + 1)) - 1
    which = f"all {tried:,} other ways to deal" if test.exact else f"{tried:,} random shuffles of"
    text = f"Of {which} the labels{within}, {as_good or 'none'} scored as well as the true labels"
    least = "" if as_good or test.exact else ", the smallest that this many shuffles can give"
    text += f" ({p_value(test)}{least})."
    if (splits := analysis.design.splits) <= 10_000:
        text += f" The smallest p that this design can reach is {1 / splits:.2g}."
    if test.scoring == "auc":
        text = (
            "The batch alone can guess the class, and so earn such a score. The test therefore "
            "asks how well the classifier orders the samples, as measured by the ROC AUC, which "
            f"was {test.score:.2f}. {text} Their AUC was {test.null.mean():.2f} on average."
        )
    if analysis.verdict == "weak evidence":
        text += " But an interval reaches down to chance, so the skill may be slight."
    elif not test.passed:
        cause = "the batches" if BATCHES in analysis.lost_to else "luck"
        text += (
            f" So {cause} could explain the score. That does not prove the classes alike: a "
            "difference may be too small for this many samples to show."
        )
    return text


def _too_few(analysis: Analysis) -> list[str]:
    splits = analysis.design.splits
    unit = "samples" if analysis.cohort.groups is None else "patients"
    if analysis.results is None:
        return [
            f"A class needs at least two {unit}, one to learn from and one to test on, and a "
            "comparison needs two such classes. Nothing was fitted."
        ]
    return [
        f"With these {unit} there are only {splits} different ways to deal the labels. Labels that "
        f"meant nothing would be the best of them one time in {splits}, so even a perfect score "
        f"could not bring the p-value below {1 / splits:.2g}, and the usual threshold is "
        f"{SIGNIFICANCE}.",
        "This does not mean that the classes are alike. The scores further down describe these "
        "samples, but are not evidence about others. The smallest balanced studies that can "
        "reach the threshold have four patients in each of two classes, or six paired ones.",
    ]


def _control(analysis: Analysis, name: str, text: str, lost: bool) -> Finding:
    """What a control showed. If the signal was `lost` to it, that overturns the score."""
    if not lost:
        return Finding(name, Weight.NOTE, text + " The signal survives." * analysis.supported)
    outcome = (
        "The signal does not survive, so the score is not evidence of a biological difference."
        if analysis.explained_by
        else "That does not show the signal to be technical: this control could have lost a real "
        "difference too. It takes more samples, measured alike, to tell."
    )
    return Finding(name, Weight.OVERTURNS, f"{text} {outcome}")


def _depth(analysis: Analysis) -> Finding | None:
    if not (depth := analysis.common_depth):
        return None
    text = f"Counts were thinned binomially to a common depth of {depth:,} reads."
    if len(shallow := analysis.cohort.X.index[analysis.cohort.X.sum(axis=1) < depth / 2]):
        text += f" Libraries with far fewer may have failed, but were kept: {listing(shallow)}."
    if analysis.unthinned is None:
        return Finding("Thinning", Weight.FINE, text)
    raw = percent(analysis.unthinned.headline["balanced_accuracy"])
    text += f" Depth follows the class, and without thinning the classifier scores {raw}."
    return _control(analysis, "Thinning", text, DEPTH in analysis.lost_to)


def _allowed(analysis: Analysis) -> Finding | None:
    if (allowance := analysis.allowance) is None:
        return None
    text = f"To allow for {joined(allowance.causes)}, a second test was set up, {allowance.how}. "
    if (allowed := analysis.allowed) and allowed.test:
        auc = f", and a ROC AUC of {allowed.test.score:.2f}" * (allowed.test.scoring == "auc")
        text += f"It scored {score(allowed.headline)}{auc}, with {p_value(allowed.test)}."
    else:
        text += "That leaves too few labellings to run it."
    return _control(analysis, "Second test", text, bool(analysis.lost_to))


def _borderline(analysis: Analysis) -> Finding | None:
    if analysis.near_threshold:
        exact = analysis.results and analysis.results.test and analysis.results.test.exact
        text = (
            f"The case is borderline: p is so close to {SIGNIFICANCE} that its side depends on how "
            f"the folds{'' if exact else ' and shuffles'} were drawn. Do not try seeds until one "
            "passes. More repeats make p steadier, but only more samples add to the evidence."
        )
        return Finding("Borderline", Weight.RESERVATION, text, "the case is borderline")
    text = (
        "The test passes clearly. But an interval of the score ends so close to chance that other "
        "folds could change the verdict between “evidence” and “weak evidence”."
    )
    return Finding("Borderline", Weight.NOTE, text) if analysis.near_chance else None


def _rival(analysis: Analysis) -> Finding | None:
    if (rival := analysis.better_rival) is None:
        return None
    name = rival["method"]
    how = "is clearly better" if rival["p_holm"] <= SIGNIFICANCE else "scores well above chance"
    text = (
        f"The rival “{name}” {how}, with a balanced accuracy of {score(rival)}. It has no p-value "
        f"here. To test it, with the same checks, run the report again with --classifier "
        f"{quote(name)}, and say in a paper that you chose it after this result."
    )
    weight = Weight.NOTE if analysis.supported else Weight.RESERVATION
    return Finding("Better rival", weight, text, f"the untested rival “{name}” does much better")


def _lone(analysis: Analysis) -> Finding | None:
    if not analysis.lone:
        return None
    names, rest = [str(name) for name in analysis.lone], analysis.without_lone
    falls = f"falls to {percent(rest.headline['balanced_accuracy'])}" if rest else "is gone"
    rival, listed = analysis.better_rival, joined(map(repr, names))
    whose = "the score" if rival is None else f"the score of “{rival['method']}”"
    text = (
        f"Without {listed}, {whose} {falls}. A single gene can be a true marker. But a column "
        "that is not a measurement, such as a survival time or a code for the class, gives the "
        f"answer away. If so, leave it out with --drop-columns {quote(','.join(names))}."
    )
    brief = f"{whose} is earned only by the column{'s' * (len(names) > 1)} {listed}"
    return Finding("Lone feature", Weight.RESERVATION, text, brief)


def _new_batches(analysis: Analysis) -> Finding | None:
    if analysis.cohort.batches is None or analysis.results is None:
        return None
    text = "This design does not allow a batch to be left out and predicted from the others."
    if evaluation := analysis.new_batches:
        tested, n = (evaluation.fold_of >= 0).sum(), len(evaluation.y)
        text = (
            "On batches left out of training altogether, the balanced accuracy was "
            f"{percent(evaluation.summary()['balanced_accuracy'][0])}, which is the better guide "
            "to a new batch."
        ) + f" That was possible for {tested:,} of the {n:,} samples." * int(tested < n)
    return Finding("New batches", Weight.FINE, text)


def _short_list(analysis: Analysis) -> Finding | None:
    genes = analysis.cohort.X.shape[1]
    text = (
        f"There are only {genes} features. If they were chosen because they differ between these "
        "same samples, the score and its p-value mean nothing: give the report the whole matrix, "
        "with --panel-sizes."
    )
    short = genes <= SHORT_LIST and analysis.supported
    return Finding("Few features", Weight.NOTE, text) if short else None
