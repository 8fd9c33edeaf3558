"""The package as installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from coursework import ROOT, exercise_count


def run(*line, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "jaxcourse/course_files/exercises/ko/02_at.ipynb" in names
    assert not [name for name in names if "solutions" in name]
    return wheel


def from_git(folder):
    for name in ("autograder", "chapters", "exercises", "solutions"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Course"]):
        run(*git, *step)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("route", [from_wheel, from_git])
def test_start_check_and_grade(route, tmp_path):
    target = tmp_path / "site-packages"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        target,
        route(tmp_path / "src"),
    )
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    where = run(sys.executable, "-c", "import jaxcourse.course as c; print(c.ROOT)", **elsewhere)
    assert where.startswith(str(target))
    script = target / "bin/jaxcourse"
    run(script, "start", **elsewhere)
    notebook = tmp_path / "my-course/exercises/en/02_at.ipynb"
    run(script, "grade", notebook, "--out", "out", **elsewhere)
    (entry,) = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["submissions"]
    assert {exercise["cause"] for exercise in entry["exercises"]} == {"not-started"}
    shutil.copy(ROOT / "solutions/en/02_at.ipynb", notebook)
    assert "{0} of {0}".format(exercise_count("02_at")) in run(
        script, "check", notebook, **elsewhere
    )
