"""The sample class, from the handout to the grades, by each route that the docs describe."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from coursework import (
    ROOT,
    command,
    failures,
    grade,
    write_notebook,
)

SAMPLE = ROOT / "examples/class"
ASSIGNMENT = ["--assignment", SAMPLE / "homework1.toml"]


def test_the_workflows_shards_equal_one_run(tmp_path):
    repository = shutil.copytree(SAMPLE, tmp_path / "class")
    jobs = yaml.safe_load((SAMPLE / ".github/workflows/grade.yml").read_text())["jobs"]
    scripts = {step.get("name"): step.get("run") for job in jobs.values() for step in job["steps"]}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(step, **variables):
        environment = os.environ | {"PATH": path, "JAXCOURSE_SEED": "41"} | variables
        subprocess.run(["bash", "-ec", scripts[step]], cwd=repository, env=environment, check=True)

    for number in (1, 2):
        run("Grade one shard", SHARD=f"{number}/2")
        shutil.move(repository / "shard", repository / f"shards/{number}")
    alone = command("merge", repository / "shards/1", "--out", tmp_path / "part")
    assert alone.returncode == 2 and "shard 2/2 is missing" in alone.stderr
    run("Merge", GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    assert "Graded: 3. Unreadable: 1. Missing: 1." in (tmp_path / "summary").read_text()

    single = tmp_path / "single"
    options = [*ASSIGNMENT, "--seed", 41, "--roster", SAMPLE / "roster.csv"]
    entries = grade(SAMPLE / "submissions", *options, out=single)
    assert [entry.get("score") for entry in entries.values()] == [10, 2, None, 5]
    assert failures(entries["1002"])["histogram"] == "negative-index-wraps"
    assert "wrong when `k` is 0" in entries["1002"]["exercises"][2]["message"]
    assert "불변" in (single / "feedback/1003.html").read_text("utf-8")
    # That one holds the path to the roster.
    for file in (path for path in single.rglob("*.*") if path.name != "run.json"):
        assert file.read_bytes() == (repository / "results" / file.relative_to(single)).read_bytes()


def test_the_handout_can_be_graded_and_is_never_overwritten(tmp_path):
    notebook = tmp_path / "kim.ipynb"
    assert command("assign", SAMPLE / "homework1.toml", "--out", notebook).returncode == 0
    content = notebook.read_text("utf-8")
    entry = grade(notebook, *ASSIGNMENT, out=tmp_path / "out")["kim"]
    assert set(failures(entry).values()) == {"not-started"} and not entry["notes"]
    assert entry["typed_id"] == "" and 'student_id = \\"\\"' in content
    notebook.write_text(content.replace("raise NotImplementedError", "return x"), "utf-8")
    assert "exists" in command("assign", SAMPLE / "homework1.toml", "--out", notebook).stderr


PRIVATE = """
from jaxcourse.specs import Case, Chapter, Observed
chapter = Chapter("hw")
NAMED = chapter.trap("named", broken="not documented", why="It says {doc}.", shown="documented")
def docstring(answer): return {"doc": answer.__doc__}
@chapter.exercise(lambda rng: [Case(1.0)], rules=[Observed(docstring, lambda f: f["doc"], NAMED)])
def twice(x): return 2 * x
"""


def test_a_private_probe_reaches_a_confined_kernel(tmp_path):
    (tmp_path / "own.py").write_text(PRIVATE)
    (tmp_path / "hw.toml").write_text('private = "own.py"\n[exercises]\ntwice = 1.5')
    write_notebook(tmp_path / "in/a.ipynb", "def twice(x):\n    'Doubles.'\n    return x + x")
    write_notebook(tmp_path / "in/b.ipynb", "def twice(x): return x + x")
    entries = grade(tmp_path / "in", "--assignment", tmp_path / "hw.toml", out=tmp_path / "out")
    assert entries["a"]["score"] == 1.5
    assert "It says None." in entries["b"]["exercises"][0]["message"]


@pytest.mark.slow
def test_gradescopes_scripts(tmp_path):
    command("gradescope", SAMPLE / "homework1.toml", "--out", tmp_path / "a.zip", check=True)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(tmp_path / "source")
    (tmp_path / "submission").mkdir()

    def run(script):
        environment = os.environ | {"AUTOGRADER_ROOT": str(tmp_path)}
        subprocess.run(["bash", tmp_path / "source" / script], env=environment, check=True)

    def results(student):
        shutil.copy(SAMPLE / f"submissions/{student}.ipynb", tmp_path / "submission")
        run("run_autograder")
        return json.loads((tmp_path / "results/results.json").read_text("utf-8"))

    run("setup.sh")
    assert "web page" in results("1004")["output"]
    graded = results("1002")
    *tests, notes = graded["tests"]
    assert graded["score"] == 2 and [test["max_score"] for test in tests] == [2, 3, 5]
    assert "google" in notes["output"]
