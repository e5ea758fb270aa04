"""The helper stands without the tool, and each of its names is a real one."""

import subprocess
import sys

import pytest

import corrk
import corrk_lab
from tests import ROOT


def python(program):
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)


def test_the_helper_and_a_theory_chapter_load_nothing_of_the_tool():
    python("""
import sys, corrk
from tests.in_process import run
corrk.evaluate("west-2001", ["pc", "recommended"], repeats=1)
corrk.load_pickle
run("notebooks/margins.ipynb")
assert not [name for name in sys.modules if name.startswith("corrk_lab")]
""")


def test_importing_corrk_does_not_change_how_python_imports():
    python("import sys; before = sys.meta_path[:]; import corrk; assert sys.meta_path == before")


@pytest.mark.parametrize("name", ["read_cohort", "train", "load_model", "validate", "Model"])
def test_a_name_of_the_tool_is_the_tools_own(name):
    assert getattr(corrk, name) is getattr(corrk_lab, name)
    assert name in dir(corrk)


def test_a_star_import_gives_the_manuals_names_and_hides_no_common_variable():
    exec("from corrk import *", names := {})
    assert {"e1071", "preprocessing", "evaluate", "load_pickle", "train"} <= set(names)
    assert not {"data", "models", "errors"} & set(names)
