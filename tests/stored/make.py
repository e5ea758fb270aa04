"""Write what a release stores, beside the answers that it gives, in a folder of the release's name.

Run this once for each release, with a checkout of its commit on PYTHONPATH:

    PYTHONPATH=CHECKOUT python tests/stored/make.py 1.2

Never write a release's folder again. 1.0 is commit 53ed99b, 1.1 is 6b3a3fe and 1.2 is 15a9c8c.
"""

import lzma
import pickle
import subprocess
import sys
import tarfile
import tempfile
from importlib import import_module
from pathlib import Path

import joblib
import numpy as np
import questions
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import corrk
from corrk.e1071 import svm
from corrk.solver import smo
from corrk.spectrum import SpectrumRepair

RELEASE = sys.argv[1]


def estimators(cohort):
    """Every named method that can take a new sample, and a user's search over two estimators."""
    names = [name for name, method in corrk.METHODS.items() if not method.transductive]
    names.remove("forest")  # it is large, and holds nothing of corrk's
    found = {name: corrk.make_model(name, preprocess="fold") for name in names}
    choice = {"classify": [corrk.CorrelationSVC(), corrk.RecommendedSVC()]}
    found["search"] = GridSearchCV(Pipeline([("classify", corrk.CorrelationSVC())]), choice, cv=2)
    return {name: estimator.fit(cohort.X, cohort.y) for name, estimator in found.items()}


def of_the_helper(cohort, new):
    result = questions.evaluation(cohort, questions.methods())
    r_model = svm(cohort.X, cohort.y)
    K = corrk.kernels.correlation_based(cohort.X)
    repair = SpectrumRepair().fit(K)
    return {
        "cohort": cohort,
        "methods": questions.methods(),
        "named methods": dict(corrk.METHODS),
        "estimators": {
            name: (estimator, questions.scores(estimator, new.X))
            for name, estimator in estimators(cohort).items()
        },
        "e1071": (r_model, r_model.decision_values(new.X).to_numpy(), r_model.summary()),
        "evaluation": (result, questions.tables(result)),
        "permutations": questions.permuted(cohort),
        "repair": (repair, repair.transform(K)),
        "solution": smo(corrk.kernels.correlation(cohort.X), np.where(cohort.y == "a", 1, -1)),
    }


def of_the_tool(cohort, new):
    if RELEASE == "1.0":
        return {"predictions": import_module("corrk.predict").classify(cohort, new)}
    trained = [corrk.train(cohort, method=method) for method in ("recommended", "portable")]
    trained.append(corrk.train(cohort, panel=12))
    trained.append(corrk.train(cohort, genes=cohort.X.columns[:20]))  # this one has a warning
    validations = [corrk.validate(trained[0], new), corrk.validate(cohort, cohort)]
    return {
        "predictions": trained[0].classify(new),
        "trained": [(model, questions.calls(model, new)) for model in trained],
        "validations": [(found, found.summary().to_dict("list")) for found in validations],
    }


def write_folders(cohort, archive):
    """The output folders of a chapter and of the report, without their pages and figures."""
    notebook = Path(corrk.__file__).parents[1] / "notebooks" / "benchmark.ipynb"
    chapter = ["papermill", notebook, "run.ipynb", "-p", "output_dir", "benchmark"]
    chapter += ["-p", "cohorts", "west-2001", "-p", "runs", "1", "-p", "repeats", "1"]
    report = ["corrk", "report", "expr.csv", "--label-column", "subtype", "--out", "report"]
    report += ["--repeats", "1", "--permutations", "19", "--methods", "pc"]
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive, "w:xz") as tar:
        cohort.X.assign(subtype=cohort.y).rename_axis("sample").to_csv(f"{scratch}/expr.csv")
        for command in (chapter, report):
            subprocess.run([sys.executable, "-m", *command], cwd=scratch, check=True)
        for file in sorted(Path(scratch).glob("*/*")):
            if file.suffix in (".csv", ".json", ".tex"):
                tar.add(file, file.relative_to(scratch))


def main():
    folder = Path(__file__).with_name(RELEASE)
    folder.mkdir()
    cohort = questions.simulated()
    new = questions.simulated(1)
    stored = of_the_helper(cohort, new) | of_the_tool(cohort, new)
    if RELEASE in ("1.1", "1.2"):  # in these, a number of folds divides the patients
        leaky = corrk.evaluate(cohort, ["pc", "knn-1"], cv=5)
        stored["leaky evaluation"] = leaky, questions.tables(leaky)
    (folder / "objects.pickle.xz").write_bytes(lzma.compress(pickle.dumps(stored)))
    joblib.dump(stored, folder / "objects.joblib", compress=("xz", 9))
    if "trained" in stored:
        stored["trained"][0][0].save(folder / "model.json")
    write_folders(cohort, folder / "folders.tar.xz")


if __name__ == "__main__":
    main()
