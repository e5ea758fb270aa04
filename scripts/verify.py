"""Compute the tables in results/ again, and fail if any differs from its record.

Each folder there is named after the notebook that wrote it, at its default parameters. Some tables
need the downloaded cohorts (`make data`). Without those, the rest are verified and the others are
listed as not verified, unless CORRK_REQUIRE_DATA is set, which makes missing data a failure.

Another machine's rounding may change a prediction that lies on the boundary, so:

- a score may differ by two predictions, whose worth is in its table's column `one_prediction`;
- a p-value may differ by a quarter of itself plus 0.001;
- a count of the runs in which a claim holds may differ by one;
- any other number may differ by 0.001, so the counts of the R examples must be exact.

However small the difference, a verdict may not change: whether a claim of the audit holds, which of
two methods leads, whether one of the paper's accuracies is reproduced, or whether a p-value is
significant, borderline (0.04 to 0.06) or not significant.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from corrk.data import published
from corrk.data.catalogue import DOWNLOADED, is_available
from corrk.data.studies import DOWNLOADED_TASKS, can_load
from corrk.evaluation.statistics import significance

ROOT = Path(__file__).resolve().parents[1]
TOO_LONG_TO_RECORD = {"folds.csv"}
NOT_SCORES = {"one_prediction", "samples", "gap", "open"}
TIE = 1e-5  # as in the audit, a smaller lead is none
CLAIMS = {"audit/claims.csv", "audit/leads.csv"}  # a column for each claim, which holds above TIE
NOT_CLAIMS = {"C", "misses", "open", "one_prediction"}
LEADS = {"lead", "lead_scaled", "difference"}


def tolerance(recorded: pd.DataFrame, column: str) -> pd.Series | float:
    if column.startswith("p_"):
        return recorded[column] / 4 + 1e-3
    if column == "runs_won":
        return 1
    if "one_prediction" in recorded and column not in NOT_SCORES:
        return 2 * recorded["one_prediction"] + 1e-6
    return 1e-3


def verdicts(table: pd.DataFrame, column: str, name: str) -> pd.Series:
    """What the book concludes from each number in a column of the table `name`, if anything."""
    values = table[column]
    if column.startswith("p_"):
        return values.map(significance)
    if name in CLAIMS and column not in NOT_CLAIMS:
        return (values > TIE).map({True: "holds", False: "fails"})
    if column in LEADS:  # a tie has no sign to change
        return np.sign(values.where(values.abs() > TIE)).map({1: "ahead", -1: "behind"})
    found = pd.Series(None, table.index, dtype=object)
    if name in ("benchmark/summary.csv", "audit/readings.csv"):
        for cohort, method in published.ACCURACIES:
            if column == "accuracy":
                rows = (table["cohort"] == cohort) & (table["method"] == method)
            else:
                rows = (table["cohort"] == cohort) & (
                    column == method.removesuffix("-transductive")
                )
            for row in table.index[rows]:
                found[row] = published.verdict(cohort, method, values[row], table["samples"][row])
    return found


def differences(recorded: pd.DataFrame, fresh: pd.DataFrame, name: str = "") -> list[str]:
    """A line for each cell that differs by more than its tolerance, or changes a verdict."""
    if list(recorded) != list(fresh) or len(recorded) != len(fresh):
        return ["the rows or columns differ"]
    lines = []
    for column in recorded:
        old, new = recorded[column], fresh[column]
        same = (old == new) | (old.isna() & new.isna())
        turned = {}
        if old.dtype.kind in "if" and new.dtype.kind in "if":
            same |= (old - new).abs() <= tolerance(recorded, column)
            was, now = verdicts(recorded, column, name), verdicts(fresh, column, name)
            changed = was.notna() & now.notna() & (was != now)
            turned = {row: f", so '{was[row]}' is now '{now[row]}'" for row in was.index[changed]}
            same &= ~changed
        lines += [
            f"line {row + 2}, {column}: recorded {old[row]}, now {new[row]}{turned.get(row, '')}"
            for row in np.flatnonzero(~same)
        ]
    return lines


def compare(record: Path, fresh: Path) -> list[str]:
    """The differences between two folders of tables, and between their runs' settings."""
    names = {path.name for folder in (record, fresh) for path in folder.glob("*.csv")}
    lines = []
    for name in sorted(names - TOO_LONG_TO_RECORD):
        if not ((record / name).is_file() and (fresh / name).is_file()):
            lines.append(f"{name}: only one of the two runs has it")
            continue
        tables = pd.read_csv(record / name), pd.read_csv(fresh / name)
        found = differences(*tables, f"{record.name}/{name}")
        lines += [f"{name}: {line}" for line in found]
    old, new = provenance(record), provenance(fresh)
    for run in (old, new):
        run["parameters"].pop("n_jobs", None)  # it changes no result
    keys = ("parameters", "seeds", "checksums")
    return lines + [f"provenance.json: the {key} differ" for key in keys if old[key] != new[key]]


def provenance(folder: Path) -> dict:
    return json.loads((folder / "provenance.json").read_bytes())


def chapters() -> list[str]:
    """The chapters that have a record."""
    return sorted(path.parent.name for path in ROOT.glob("results/*/provenance.json"))


def execute(name: str, folder: Path, one_process: bool) -> subprocess.CompletedProcess:
    """Run a chapter so that it computes all that it can, and writes its tables in `folder`."""
    notebook = ROOT / "notebooks" / f"{name}.ipynb"
    command = [sys.executable, "-m", "papermill", notebook, folder / "run.ipynb"]
    command += ["--no-progress-bar", "--no-request-save-on-cell-execute"]
    command += ["-r", "output_dir", folder / "tables"]
    if one_process and "n_jobs" in provenance(ROOT / "results" / name)["parameters"]:
        command += ["-p", "n_jobs", "1"]
    environment = {key: value for key, value in os.environ.items() if key != "CORRK_QUICK"}
    environment["CORRK_CSV_ONLY"] = "1"  # a record holds no LaTeX and no figures
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def verify(name: str, replace: bool, one_process: bool) -> tuple[bool, list[str]]:
    """Whether a chapter passes, and the lines that say why."""
    record = ROOT / "results" / name
    with tempfile.TemporaryDirectory() as scratch:
        done, fresh = execute(name, Path(scratch), one_process), Path(scratch, "tables")
        if done.returncode:
            return False, [f"{name}: FAILED to run", *done.stderr.splitlines()[-20:]]
        # A table that the chapter read from its record agrees with it, and proves nothing.
        copied = provenance(fresh).get("recorded", [])
        if replace and copied:
            return False, [f"{name}: NOT recorded, for want of the downloaded cohorts"]
        if replace:
            shutil.rmtree(record)
            shutil.copytree(fresh, record, ignore=lambda *_: TOO_LONG_TO_RECORD)
            return True, [f"{name}: recorded"]
        if lines := compare(record, fresh):
            return False, [f"{name}: DIFFERS from its record", *lines]
    computed = sorted({path.stem for path in record.glob("*.csv")} - set(copied))
    if not copied:
        return True, [f"{name}: agrees with its record"]
    if not computed:
        return True, [f"{name}: not verified, for want of the downloaded cohorts"]
    return True, [
        f"{name}: verified in part",
        f"these agree: {', '.join(computed)}",
        f"these need the downloaded cohorts: {', '.join(copied)}",
    ]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    slow_first = sorted(chapters(), key=lambda name: name not in ("survey", "transfer"))
    parser.add_argument("--only", choices=chapters(), nargs="+", default=slow_first)
    parser.add_argument("--record", action="store_true", help="replace the records instead")
    parser.add_argument("--jobs", type=int, default=2, help="chapters at a time (default: 2)")
    args = parser.parse_args(arguments)
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    missing = [name for name in DOWNLOADED if not is_available(name)]
    if missing := missing + [task for task in DOWNLOADED_TASKS if not can_load(task)]:
        problem = f"Not on disk: {', '.join(missing)}. Run `make data`, or set CORRK_DATA."
        if os.environ.get("CORRK_REQUIRE_DATA"):
            parser.exit(1, f"{problem}\n")
        print(f"{problem}\nOnly the tables that need none of these are computed.", flush=True)

    side_by_side = min(args.jobs, len(args.only)) > 1
    job = partial(verify, replace=args.record, one_process=side_by_side)
    failed = False
    with ThreadPoolExecutor(args.jobs) as pool:
        for passed, lines in pool.map(job, args.only):
            print(*lines, sep="\n  ", flush=True)
            failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
