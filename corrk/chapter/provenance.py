"""Which code made a run's files, and which run made each file in a folder.

The build runs this file too, so it imports only the standard library.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

FILE = "provenance.json"
STAMP = "corrk/_commit.txt"  # `git archive` and the build fill it in
_CODE = ("corrk", "corrk_lab", "notebooks")


def commit(root: Path = Path(__file__).parents[2]) -> str | None:
    """The commit of the package in `root`, with "-dirty" if its code or notebooks were changed."""
    if not (stamp := (root / STAMP).read_text("utf-8").strip()).startswith("$"):
        return stamp or None
    if not (root / "notebooks" / "benchmark.ipynb").is_file():  # a copy in someone's own project
        return None
    # Naming the repository stops git from finding another, in an enclosing folder.
    git = ["git", "--git-dir=.git", "--work-tree=.", "--no-optional-locks"]
    try:
        head, changes = (
            subprocess.run([*git, *words], cwd=root, capture_output=True, check=True).stdout
            for words in (["rev-parse", "HEAD"], ["status", "--porcelain", "--", *_CODE])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return head.decode().strip() + "-dirty" * bool(changes)


def read(folder: Path) -> dict[str, Any]:
    """A folder's provenance, which is empty if it has none that can be read."""
    try:
        found = json.loads((folder / FILE).read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def write(folder: Path, run: dict[str, Any]) -> None:
    """Write a folder's provenance."""
    text = json.dumps(run, indent=2, ensure_ascii=False, default=str)
    (folder / FILE).write_text(text + "\n", encoding="utf-8")


def complete(scratch: Path, folder: Path) -> None:
    """Add the commit, the files and the earlier runs to a run that is about to move into `folder`.

    Each file belongs to the last run that wrote it, and a run is kept while it has a file.
    """
    if not (run := read(scratch)):
        return
    files, last, earlier = sorted(file.name for file in scratch.iterdir()), read(folder), []
    others, left = last.pop("earlier", []), {file.name for file in folder.iterdir()} - set(files)
    replaced = "command" in run and run["command"] == last.get("command")  # it clears its own files
    for old in others if replaced or not last else [last, *others]:
        # A provenance that lists no files stands for all the tables in its folder.
        if owned := left & set(old.get("files", [name for name in left if name.endswith(".csv")])):
            earlier.append(old | {"files": sorted(owned)})
            left -= owned
    run |= {"commit": commit(), "files": files}
    write(scratch, run | ({"earlier": earlier} if earlier else {}))
