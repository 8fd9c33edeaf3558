"""What people stored with a release opens whole, and means what it meant."""

import csv
import json
import re
import shutil

import nbclient
import nbformat
import pytest
from classes import read_rows
from coursework import command, failures, grade, write_notebook
from released import FIRST

SWAP = "def swap(x, i, j):\n    return x.at[i].set(x[j]).at[j].set(x[i])"
EVERY_OPTION = {
    "right": [
        "def twice(x):\n    'Doubles.'\n    return x + x",
        "ascending = jnp.sort",
        "def make_counter(): return lambda key, values, chosen: jnp.where(chosen, values, 0).sum()",
        "compiled_total = jax.jit(jnp.sum)",
    ],
    "wrong": [
        "def twice(x): return -2 * x",
        "def ascending(x): return -jnp.sort(-x)",
        "def make_counter(): return lambda key, values, chosen: values",
        "compiled_total = np.sum",
    ],
}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "stored")


def as_it_was(folder):
    """The released columns of `grades.csv`, for each student. There may be more now."""

    def rows(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    then, now = rows(FIRST / "results/grades.csv"), rows(folder / "grades.csv")
    return [{column: row[column] for column in then[0]} for row in now] == then


def test_a_results_folder_keeps_its_marks_and_its_override(stored):
    results, roster = stored / "results", stored / "class/roster.csv"
    shutil.rmtree(results / "feedback")
    command("merge", results, "--out", results, "--roster", roster, check=True)
    assert as_it_was(results)
    then, now = (
        json.loads((f / "results/results.json").read_text("utf-8")) for f in (FIRST, stored)
    )
    for before, after in zip(then.pop("submissions"), now["submissions"], strict=True):
        assert before.items() <= after.items()
    assert then.items() <= now.items()
    page = (results / "feedback/1002.html").read_text("utf-8")
    assert "6.5 / 10" in page and "부분 점수: nearly right" in page and "swap: passed" in page


def test_a_results_folder_keeps_its_students_with_no_roster(stored):
    command("merge", stored / "results", "--out", stored / "again", check=True)
    rows = read_rows(stored / "again/grades.csv")
    assert [(row["student"], row["name"], row["score"]) for row in rows][1:3] == [
        ("1002", "Sample B", "6.5"),
        ("1003", "예시 C", "5"),
    ]


def test_its_class_graded_again_gets_the_same_marks_and_keeps_the_override(stored):
    own = stored / "class"
    options = ["--assignment", own / "homework1.toml", "--roster", own / "roster.csv"]
    grade(own / "submissions", *options, "--seed", 8301, out=stored / "results")
    assert as_it_was(stored / "results")


def test_a_private_file_may_use_every_option(stored):
    for student, sources in EVERY_OPTION.items():
        write_notebook(stored / f"in/{student}.ipynb", *sources)
    assignment = stored / "class/every_option.toml"
    entries = grade(stored / "in", "--assignment", assignment, out=stored / "out")
    assert failures(entries["right"]) == {} and entries["right"]["score"] == 4.5
    assert failures(entries["wrong"]) == {
        "twice": "wrong-values",
        "ascending": "wrong-values",
        "make_counter": "wrong-shape",
        "compiled_total": "never-compiled",
    }
    assert "The sign is wrong." in entries["wrong"]["exercises"][0]["message"]


def test_a_handout_still_runs_and_is_graded(stored):
    notebook = nbformat.read(stored / "handout.ipynb", 4)
    (starter,) = (cell for cell in notebook.cells if cell.source.startswith("def swap"))
    starter.source = SWAP
    notebook.cells += map(nbformat.v4.new_code_cell, ["%%fails\n1 / 0", "%%when_solved swap\n1"])
    nbclient.NotebookClient(notebook, allow_errors=True).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.evalue for output in outputs if "evalue" in output] == ["Still to do: histogram"]
    nbformat.write(notebook, stored / "kim.ipynb")
    assignment = stored / "class/homework1.toml"
    entry = grade(stored / "kim.ipynb", "--assignment", assignment, out=stored / "out")["kim"]
    assert failures(entry) == {"histogram": "not-started", "clear_tail": "not-started"}


def test_a_learners_folder_keeps_its_work(stored):
    folder, notebook = stored / "learner", "learner/exercises/ko/02_at.ipynb"
    done = command("check", folder)
    assert done.returncode == 1 and "○✓○" in done.stdout and "중 1개 통과" in done.stdout
    command("start", folder, check=True)
    # It gains the three cells of a drill, and the file as it was is kept.
    was, now = (json.loads((each / notebook).read_bytes())["cells"] for each in (FIRST, stored))
    assert [cell for cell in now if cell in was] == was and len(now) == len(was) + 3
    (kept,) = folder.glob("**/earlier/**/*.ipynb")
    assert kept.read_bytes() == (FIRST / notebook).read_bytes()
    for path in re.findall(r"\w+/ko/\w+\.ipynb", (FIRST / notebook).read_text("utf-8")):
        assert (folder / path).exists()
    assert not (folder / "chapters/en").exists()
    assert "중 1개 통과" in command("check", folder).stdout
