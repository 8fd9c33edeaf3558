"""`jaxcourse start` and `jaxcourse check`."""

import os
import re
import shutil

import nbformat
import pytest
from coursework import ROOT, cells, command, exercise_count, write_notebook
from jaxcourse import course
from jaxcourse.content import registry
from jaxcourse.learner.workspace import Workspace


def test_start_adds_what_is_missing_and_never_overwrites(tmp_path):
    assert command("start", tmp_path, "--lang", "ko").returncode == 0
    edited, deleted = (tmp_path / f"exercises/ko/{name}.ipynb" for name in ("02_at", "00_start"))
    edited.write_text("my work")
    deleted.unlink()
    assert "1개" in command("start", tmp_path, "--lang", "ko").stdout
    assert edited.read_text() == "my work" and deleted.exists()


def test_check_fails_until_every_exercise_passes(tmp_path):
    notebook = tmp_path / "mine.ipynb"
    shutil.copy(ROOT / "chapters/en/02_at.ipynb", tmp_path)
    shutil.copy(ROOT / "exercises/en/02_at.ipynb", notebook)
    done = command("check", tmp_path)
    assert done.returncode == 1 and done.stdout.count("not started") == exercise_count("02_at")
    shutil.copy(ROOT / "solutions/en/02_at.ipynb", notebook)
    assert command("check", notebook).returncode == 0


def test_a_file_that_is_no_notebook_is_one_line(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    done = command("check", tmp_path / "notes.txt")
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "not a Jupyter notebook" in done.stderr


def test_a_fresh_copy_keeps_every_earlier_one(tmp_path):
    notebook = tmp_path / "exercises/en/02_at.ipynb"
    for attempt in ("first", "second"):
        command("start", tmp_path, check=True)
        notebook.write_text(attempt)
        command("start", tmp_path, "--fresh", "2", check=True)
    kept = sorted(tmp_path.glob("earlier/en/02_at.exercises-*"))
    assert [path.read_text() for path in kept] == ["first", "second"]
    assert "def swap" in notebook.read_text("utf-8")
    assert "no chapter 99" in command("start", tmp_path, "--fresh", "99").stderr


def test_the_course_at_a_glance_and_no_notebook_run_twice(tmp_path):
    for lang in ("en", "ko"):
        command("start", tmp_path, "--lang", lang, check=True)
    runs, notebook = tmp_path / "runs", tmp_path / "exercises/ko/00_start.ipynb"
    count = f"with open({str(runs)!r}, 'a') as file: file.write('x')"
    solved = cells("solutions", "00_start", "ko")
    write_notebook(notebook, *solved, count)
    first, second = (command("check", tmp_path).stdout for _ in range(2))
    assert first == second and runs.read_text() == "x"
    assert first.startswith("✓" * exercise_count("00_start"))
    assert first.count("\n○") == len(registry.chapter_names()) - 1
    assert f"다음 문제: {registry.chapter('01_immutability').exercises[0].name}" in first
    write_notebook(notebook, *solved, count, "def as_row(x): return x")
    assert "✗ as_row" in command("check", tmp_path).stdout and runs.read_text() == "xx"


def test_start_remembers_the_language(tmp_path):
    for options, lang in [
        (["--lang", "ko"], "ko"),
        ([], "ko"),
        (["--lang", "en"], "en"),
        ([], "en"),
    ]:
        assert f"{lang}{os.sep}00_start-chapter" in command("start", tmp_path, *options).stdout


def test_every_link_in_a_learners_folder_leads_to_a_cell_and_no_two_names_are_alike(tmp_path):
    command("start", tmp_path, "--lang", "ko", check=True)
    notebooks = {path: nbformat.read(path, 4) for path in tmp_path.rglob("*.ipynb")}
    assert len({path.name for path in notebooks}) == 2 * len(registry.chapter_names())
    for path, notebook in notebooks.items():
        nbformat.validate(notebook)
        prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert "solutions/" not in prose
        for target, anchor in re.findall(r"\]\((\.\./[^#)]*)(?:#([^)]*))?\)", prose):
            ids = {
                f"cell-id={cell.id}" for cell in notebooks[(path.parent / target).resolve()].cells
            }
            assert anchor in {"", *ids}, (path, anchor)
    folds = (tmp_path / "exercises/ko/02_at.ipynb").read_text("utf-8").count("jc-solution")
    assert folds == exercise_count("02_at")


def test_a_course_that_keeps_its_solutions_back_gives_none(tmp_path, monkeypatch):
    for name in ("chapters", "exercises", "solutions"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "autograder/jaxcourse").mkdir(parents=True)
    (tmp_path / "_config.yml").write_text("jaxcourse: {solutions: false}")
    monkeypatch.setattr(course, "ROOT", tmp_path)
    Workspace(tmp_path / "mine", "en").add_missing()
    notebook = (tmp_path / "mine/exercises/en/02_at.ipynb").read_text("utf-8")
    assert "Hint 3" in notebook and "olution" not in notebook.replace("drill.solution", "")


def test_copies_count_once_and_strangers_stop_nothing(tmp_path):
    for name, folder in [("02_at-Copy1", "exercises"), ("02_at", "solutions")]:
        shutil.copy(ROOT / folder / "en/02_at.ipynb", tmp_path / f"{name}.ipynb")
    shutil.copy(ROOT / "solutions/en/00_start.ipynb", tmp_path / "00_start-solutions.ipynb")
    write_notebook(tmp_path / "02_at (1).ipynb", "def swap(x, i, j): return x")
    (tmp_path / "Untitled.ipynb").touch()
    (tmp_path / "02_at-Copy2.ipynb").touch()
    (tmp_path / "02_at.ipynb").rename(tmp_path / "02_at-my-solutions.ipynb")
    (tmp_path / "folder.ipynb").mkdir()
    done = command("check", tmp_path)
    assert done.returncode == 0 and "{0} of {0}".format(exercise_count("02_at")) in done.stdout
    assert "Untitled.ipynb (the file is empty)" in done.stdout
    assert re.search(r"Not counted: .*02_at \(1\)", done.stdout)
    (tmp_path / "03_scatter_gather.ipynb").write_text('{"cells": [')
    done = command("check", tmp_path)
    assert done.returncode == 1 and "03_scatter_gather.ipynb (this is not a whole" in done.stdout


def test_a_copy_gains_a_new_exercise_and_keeps_all_that_it_had(tmp_path):
    command("start", tmp_path, check=True)
    path = tmp_path / "exercises/en/02_at.ipynb"
    notebook = nbformat.read(path, 4)
    whole = [cell.source for cell in notebook.cells]
    start = next(n for n, source in enumerate(whole) if source.startswith("## Swap two"))
    del notebook.cells[start : whole.index('jaxcourse.check("swap", swap)') + 1]
    nbformat.write(notebook, path)
    before = path.read_bytes()
    assert ": swap." in command("start", tmp_path).stdout
    assert [cell.source for cell in nbformat.read(path, 4).cells] == whole
    assert (tmp_path / "earlier/en/02_at.exercises-1.ipynb").read_bytes() == before
    path.write_bytes(before)
    assert "Nothing was changed" in command("start", tmp_path).stdout, "deleted on purpose"


@pytest.mark.skipif(os.name != "posix", reason="a link needs rights on Windows")
def test_a_notebook_that_is_a_link_stays_one(tmp_path):
    folder = tmp_path / "course/exercises/en"
    kept = write_notebook(tmp_path / "drive/mine.ipynb", "x = 1")
    folder.mkdir(parents=True)
    (folder / "02_at.ipynb").symlink_to(kept)
    (folder / "00_start.ipynb").symlink_to(tmp_path / "unmounted.ipynb")
    command("start", tmp_path / "course", check=True)
    assert (folder / "02_at.ipynb").is_symlink() and (folder / "00_start.ipynb").is_symlink()
    assert "def swap" in kept.read_text("utf-8")


def test_a_stream_without_hangul_gets_english(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "def swap(x, i, j): return x  # 답")
    done = command("check", tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "x swap: wrong values" in done.stdout and "?" not in done.stdout
