"""Put results in place, with no harm to the inputs or to any other file."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from corrk.chapter import outputs, provenance
from corrk.errors import InputError
from corrk_lab.output.kinds import Kind

Inputs = Iterable[str | Path | None]
# papermill writes no page. The parameters that it records show which chapter was run.
_PARAMETERS = {"report": {"matrix", "label_column"}, "benchmark": {"cohorts", "methods", "runs"}}
_SCRATCH = ".corrk-run-"


@contextlib.contextmanager
def placing(kind: Kind, folder: Path, inputs: Inputs = ()) -> Iterator[Path]:
    """`check`, and give a scratch folder whose files move into `folder` if the block finishes.

    Do the work inside the block, so that a refusal comes first. If the work fails, no new, empty
    folder is left. If it replaces a run, that run's other files go, such as a report's panels.
    """
    check(kind, folder, inputs)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    before: set[str] = set()
    try:
        with contextlib.ExitStack() as stack:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                _sweep(folder, stack)
                scratch = stack.enter_context(outputs.staged(folder, _SCRATCH))
            except OSError as error:
                raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
            yield scratch
            check(kind._replace(files=[file.name for file in scratch.iterdir()]), folder, inputs)
            before = _listed(folder)
    except BaseException:
        with contextlib.suppress(OSError):
            for path in created:
                path.rmdir()
        raise
    finally:  # Ctrl-C may have come while the files moved
        for stale in before - _listed(folder):
            (folder / stale).unlink(missing_ok=True)


def _sweep(folder: Path, run: contextlib.ExitStack) -> None:
    """Remove the scratch folders of runs that were killed, where the system has locks.

    A live run shares a lock on `folder`, so whoever can lock it alone knows that none is live.
    """
    with contextlib.suppress(ImportError, OSError):
        import fcntl

        run.callback(os.close, lock := os.open(folder, os.O_RDONLY))
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for dead in folder.glob(f"{_SCRATCH}*"):
                shutil.rmtree(dead, ignore_errors=True)
        fcntl.flock(lock, fcntl.LOCK_SH)


def check(kind: Kind, folder: Path, inputs: Inputs = ()) -> None:
    """Refuse to write over an input, or anything but an empty file or a result of the same kind.

    An input may be a folder with a file for each sample, where a new file would be read next time.
    """
    sources = [source for path in inputs if path and (source := Path(path).expanduser()).exists()]
    targets = [folder / name for name in kind.files]
    for target in targets:
        if target.is_dir():
            raise InputError(f"Cannot write the file {target}, because it is a folder.")
        if target.exists() and any(map(target.samefile, sources)):
            raise InputError(f"Writing {target} would overwrite an input. Choose another output.")
        if folder.exists() and any(map(folder.samefile, sources)):
            raise InputError(
                f"{folder} is an input, and each file in it is read as a sample. Write "
                f"{target.name} somewhere else."
            )
    command = _owner(folder)
    owner = f"corrk {command}" if command else "another run"
    if kind.page and command not in (None, kind.command):
        raise InputError(
            f"{folder} holds the results of {owner}, which corrk {kind.command} would overwrite. "
            "Choose another folder."
        )
    listed = _listed(folder)  # a provenance need not list any
    ours = {*(listed or kind.files), provenance.FILE} if command == kind.command else set()
    for target in filter(Path.exists, targets):
        if not kind.page and target.name in listed:
            raise InputError(f"{target} is one of the results of {owner}. Choose another name.")
        same = target.is_file() and (not target.stat().st_size or kind.recognises(target))
        if not same and target.name not in ours:
            raise InputError(f"{target} exists, and is not {kind.noun}. Choose another output.")


def _owner(folder: Path) -> str | None:
    """The command whose results are in a folder. An empty name stands for some other chapter."""
    run = provenance.read(folder)
    found = (name for name, keys in _PARAMETERS.items() if keys <= set(run.get("parameters") or ()))
    return str(run.get("command") or next(found, "")) if run else None


def _listed(folder: Path) -> set[str]:
    """The files in a folder that its provenance gives to the last run or to an earlier one."""
    last = provenance.read(folder)
    names = {name for run in (last, *last.get("earlier", ())) for name in run.get("files") or ()}
    return {file.name for file in folder.glob("*")} & names
