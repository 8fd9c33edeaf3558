"""`jaxcourse start` and `jaxcourse check`."""

import shutil

from coursework import ROOT, cells, command, exercise_count, write_notebook
from jaxcourse.content import registry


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
