"""The generated notebooks are a grader under plain nbval."""

import subprocess
import sys

from coursework import ROOT, cells
from jaxcourse.content import registry


def nbval(path):
    line = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "-p", "no:cacheprovider", path]
    return subprocess.run(line, capture_output=True, text=True)


def test_a_solution_passes_plain_nbval():
    """The twin of Colab runs all of them."""
    done = nbval(ROOT / "solutions/en/02_at.ipynb")
    assert done.returncode == 0, done.stdout


def test_only_the_last_cell_of_an_unsolved_notebook_fails():
    output = nbval(ROOT / "exercises/ko/02_at.ipynb").stdout
    assert f"1 failed, {len(cells('exercises', '02_at')) - 1} passed" in output
    assert (
        f"남은 문제: {', '.join(e.name for e in registry.chapter('02_at').exercises[:2])}" in output
    )


def test_a_project_runs_to_its_last_cell_unsolved():
    output = nbval(ROOT / "exercises/en/14_sparse_recovery.ipynb").stdout
    assert "1 failed" in output and "Still to do: threshold_step" in output
