"""`%load_ext jaxcourse`, in a real kernel."""

import nbclient
import pytest
from coursework import cells
from nbformat import v4

CELLS = {
    "load": "%load_ext jaxcourse\n%reload_ext jaxcourse\nimport jax.numpy as jnp",
    "jax": "x = jnp.zeros(2)\nx[0] = 1",
    "python": "(1, 2)[0] = 1",
    "other-error": "%%fails TypeError\n1 / 0",
    "chapter": "import jax, jaxcourse\njaxcourse.setup(chapter='07_cond')\nlax, quiet = jax.lax, x",
    "helper": "despike = abs",
    "prediction": next(c for c in cells("chapters", "07_cond") if "def correction" in c),
    "unsolved": "%%when_solved swap\nprint('ran')",
    "answer": "def swap(x, i, j): return x.at[i].set(x[j]).at[j].set(x[i])",
    "solved": "%%when_solved swap\nprint('ran')",
    "installed": "%%when_installed jax\nprint('ran')",
    "not-installed": "%%when_installed jax no_such_package\nprint('ran')",
    "too-late": "jaxcourse.setup(chapter='20_devices')",
}
pytestmark = pytest.mark.xdist_group("extension")


@pytest.fixture(scope="module")
def outputs():
    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, CELLS.values())))
    nbclient.NotebookClient(notebook, allow_errors=True).execute()
    return {
        name: [output for output in cell.outputs if output.get("name") != "stderr"]
        for name, cell in zip(CELLS, notebook.cells, strict=True)
    }


def test_a_jax_error_keeps_its_traceback_and_gains_one_explanation(outputs):
    error, explanation = outputs["jax"]
    assert error.ename == "TypeError" and error.traceback
    assert "x[0] = 1" in explanation.data["text/html"] and "Line 2" in explanation.data["text/html"]


def test_other_errors_are_left_alone(outputs):
    assert [output.ename for output in outputs["python"]] == ["TypeError"]
    assert [output.ename for output in outputs["other-error"]] == ["ZeroDivisionError"]


def test_a_cell_waits_for_its_answers(outputs):
    assert "once these pass: swap" in outputs["unsolved"][0].text
    assert outputs["solved"][0].text == "ran\n"


def test_a_cell_waits_for_its_packages(outputs):
    assert outputs["installed"][0].text == "ran\n"
    assert outputs["not-installed"][0].text.endswith("%pip install no_such_package\n")


def test_a_setting_that_comes_too_late_stops_nothing(outputs):
    assert "restart the kernel" in outputs["too-late"][0].text


def test_a_prediction_that_fails_has_no_mark_and_lets_the_notebook_run_on(outputs):
    error, explanation = outputs["prediction"]
    assert "TypeError" in error.data["text/plain"] and "Line 4:" in explanation.data["text/plain"]
