"""What a reader brings to a chapter: code, named as ``module:name``, and cohorts in files."""

import hashlib
import importlib.util
import inspect
import logging
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib.externals.loky import get_reusable_executor

from corrk.chapter.parameters import Parser, one_of, optional
from corrk.data.catalogue import COHORTS, load_cohort
from corrk.data.cohort import Cohort
from corrk.errors import InputError, check_choice, count
from corrk.models.methods import Method, get_method

VALUES = ("raw", "standardised")
# papermill turns a column called 2024 into a number.
as_text = optional(lambda name, value: value if isinstance(value, list | dict) else str(value))
READING = {"labels": as_text, "label_column": as_text}
_LOADED: dict[str, tuple[str, str]] = {}  # each module's file and checksum, as it was imported


def name_or_import(choices: Iterable[str]) -> Parser:
    """A parser of one of some names, or of ``module:name``."""
    return one_of(choices, "For your own, write module:name.", lambda text: ":" in text)


def name_or_path(choices: Iterable[str]) -> Parser:
    """A parser of one of some names, or of a file's path."""
    advice = "For your own, give a file's path."
    return one_of(choices, advice, lambda text: set(text) & set("./\\") or Path(text).exists())


def method(text: str, values: str = "standardised") -> str | Method:
    """One of corrk's names as it is, or what ``module:name`` stands for, as a `Method` so called.

    That is a classifier, a `Method`, a kernel(X, Y) for an SVM, or a class or function that makes
    one. With `values` "raw", it is spared the standardisation that the chapter gives to others.
    """
    if ":" not in text:
        return text
    found = _load(text)
    found = get_method(Method(text, kernel=found) if callable(found) else found)
    raw = check_choice("outside_values value", values, VALUES) == "raw"
    return replace(found, name=text, raw=found.raw or raw)


def function(text: str) -> Callable[..., Any]:
    """The kernel or the repair that ``module:name`` stands for."""
    if not callable(found := _load(text)):
        raise InputError(f"{text!r} is of type {type(found).__name__}, not a function.")
    return found


def cohort(
    text: str,
    settings: Mapping[str, Any],
    read: Callable[..., Cohort],
    reading: Iterable[str] = READING,
) -> Cohort:
    """A cohort by its name, or from a file that is read with the parameters named in `reading`.

    Reading files is the tool's job, so a chapter passes ``corrk.read_cohort`` as `read`.
    A file is prepared as a whole, before any folds are drawn: missing values get their gene's mean.
    """
    options = {name: settings[name] for name in reading if settings.get(name) is not None}
    try:
        if text in COHORTS:
            return load_cohort(text)
        found = read(text, **options, require_labels=True)
    except FileNotFoundError as error:  # IPython then shows the message alone, as for InputError
        vars(error)["_render_traceback_"] = [f"FileNotFoundError: {error}"].copy
        raise
    if absent := int(found.X.isna().sum().sum()):
        note = f"Here, instead, the gene's mean over all samples fills {count(absent, 'value')}."
        logging.getLogger("corrk").warning(note)  # as the reader does with its own notes
        X = found.X.fillna(found.X.mean()).dropna(axis=1)
        found = replace(found, X=X, notes=(*found.notes, note))
    # A file called colon.csv must not be mistaken for the paper's cohort.
    return replace(found, name=text) if found.name in COHORTS else found


def checksums(parameters: Mapping[str, Any]) -> dict[str, str]:
    """The SHA-256 of the file of each imported module that the parameters name."""
    return dict(file for module, file in _LOADED.items() if f"'{module}:" in repr(parameters))


def _load(text: str) -> Any:
    """The object called ``module:name``, or what it makes if it can be called without arguments."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # last, so that it hides no installed package
    try:
        _import(text.partition(":")[0])
        found = pkgutil.resolve_name(text)
        return found() if isinstance(found, type) or _needs_nothing(found) else found
    except Exception as error:  # the user's own code may raise anything
        raise InputError(
            f"Cannot load {text!r}: {type(error).__name__}: {error}. Write module:name, where "
            "module.py is in the current folder, under a name of its own, or is installed."
        ) from error


def _import(name: str) -> None:
    """Import a module as its file now stands, here and in any processes that share the work."""
    importlib.invalidate_caches()
    module = importlib.import_module(name)
    file = Path(inspect.getfile(module))
    depth = len(name.split(".")) + (file.stem == "__init__")
    now = "/".join(file.parts[-depth:]), hashlib.sha256(file.read_bytes()).hexdigest()
    if _LOADED.get(name) != now:
        if name in _LOADED:  # Python would trust its bytecode after a quick edit of the same size
            Path(importlib.util.cache_from_source(file)).unlink(missing_ok=True)
            importlib.reload(module)
        get_reusable_executor(reuse=True).shutdown()  # idle workers know the old path and code
    _LOADED[name] = now


def _needs_nothing(found: Any) -> bool:
    try:
        inspect.signature(found).bind()
    except (TypeError, ValueError):
        return False
    return not hasattr(found, "fit")
