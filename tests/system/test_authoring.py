"""`jaxcourse sync` in a copy of the checkout, and the steps of `docs/authoring.md`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from coursework import ROOT, command, exercise_count
from jaxcourse.authoring.sources import Checkout
from jaxcourse.authoring.sync import sync
from jaxcourse.errors import UsageError

GUIDE = (ROOT / "docs/authoring.md").read_text("utf-8")
SPEC, ANSWERS = "autograder/jaxcourse/content/ch02_at/spec.py", "tests/answers/ch02_at.py"
ENGLISH, KOREAN = "solutions/en/02_at.md", "solutions/ko/02_at.md"


def test_generated_files_are_in_step():
    done = command("sync", "--check", cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def checkout(tmp_path):
    for folder in ("book", "solutions", "chapters", "exercises", "autograder", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_code_is_edited_once(checkout):
    edit(checkout / "book/en/02_at.md", "add(50.0)", "add(51.0)")
    assert command("sync", "02_at", "--check", cwd=checkout).returncode == 1
    assert "add(51.0)" not in (checkout / "book/ko/02_at.md").read_text("utf-8")
    assert command("sync", "02_at", cwd=checkout).returncode == 0
    assert "add(51.0)" in (checkout / "chapters/ko/02_at.ipynb").read_text("utf-8")


def test_korean_prose_is_stale_until_it_is_rewritten(checkout):
    edit(checkout / "book/en/02_at.md", "Neither is wrong.", "Both are right.")
    for _ in range(2):
        done = command("sync", "02_at", cwd=checkout)
        assert done.returncode == 1 and "book/ko/02_at.md#chains" in done.stdout
    edit(checkout / "book/ko/02_at.md", "어느 쪽도 틀리지 않았습니다.", "둘 다 맞습니다.")
    assert command("sync", "02_at", cwd=checkout).returncode == 0
    assert command("sync", "02_at", "--check", cwd=checkout).returncode == 0


def test_the_guide_can_be_followed_to_the_letter(checkout):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    steps = re.findall(r"end of `(\S+)`.*?\n(`{3,4})\w+\n(.*?)\n\2\n", GUIDE, re.DOTALL)
    assert [path for path, _, _ in steps] == [ENGLISH, KOREAN, SPEC, ANSWERS]
    for path, _, addition in steps:
        with (checkout / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{addition}\n")
    assert "make chapter CHAPTER=02_at" in GUIDE
    done = subprocess.run(
        ["make", "chapter", "CHAPTER=02_at", f"BIN={Path(sys.executable).parent}", "READY="],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout / "autograder")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    notebook = (checkout / "exercises/ko/02_at.ipynb").read_text("utf-8")
    assert notebook.count("jaxcourse.check(") == exercise_count("02_at") + 1


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        (SPEC, "def swap(", "def exchange(", f"{SPEC}: needs a spec for the exercise swap"),
        (SPEC, "def swap(", "def exchange(", f"{ENGLISH}: the spec has exchange"),
        (SPEC, "def swap(x", "def swap(v", f"{ENGLISH}: swap needs its signature"),
        (SPEC, '"chains"', '"chain"', f"{SPEC}: the lesson of swap must be a label"),
        (SPEC, "out[i] = 1", "out[n] = 1", f"{SPEC}: the cases or reference of unit_vector fail"),
        (SPEC, '"same-index"', '"equal"', f"{KOREAN}: needs a block `:::{{trap}} equal`"),
        (SPEC, '"same-index"', '"equal"', f"{ENGLISH}: has words for the trap same-index"),
        (ENGLISH, "when: `i` equals `j`\n", "", f"{SPEC}: the trap same-index has a case"),
        (KOREAN, "\nwhen: ", "\nif: ", f"{KOREAN}: needs a block `:::{{trap}} same-index`"),
        (KOREAN, ":::{hint}", ":::{tip}", f"{KOREAN}: swap needs 3 :::{{hint}} blocks"),
        (ENGLISH, ">>> swap", "swap", f"{ENGLISH}: swap needs an example"),
        (SPEC, "def swap(", "def histogram(", "03_scatter_gather already has an exercise named"),
        (ANSWERS, "(x, i, j):", "(x, i, j)", f"{ANSWERS}: line "),
        (ANSWERS, '@right("swap")', "", f"{ANSWERS}: swap needs a right answer"),
    ],
)
def test_what_is_missing_is_named_with_its_file(checkout, path, old, new, complaint):
    edit(checkout / path, old, new)
    assert complaint in "\n".join(
        sync(Checkout(checkout), ["02_at"], write=False, accept=False).gaps
    )


@pytest.mark.parametrize(
    ("content", "complaint"), [(None, f"{SPEC} is missing"), ("1\nx", f"{SPEC}, line 2: NameError")]
)
def test_a_chapter_with_no_working_spec_fails_the_check(checkout, content, complaint):
    (checkout / SPEC).write_text(content) if content else (checkout / SPEC).unlink()
    done = command("sync", "02_at", "--check", cwd=checkout)
    assert done.returncode and complaint in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        (ENGLISH, "[solution]", "[soluton]", f"{ENGLISH}: unit_vector has the tag soluton"),
        (ENGLISH, "(swap)=\n", "", f"{ENGLISH} lacks the section (swap)="),
        (KOREAN, "(swap)=\n", "", f"{KOREAN} lacks the section (swap)="),
        (ENGLISH, "\nwhy: ", "\n", f"{ENGLISH}, trap same-index: write each sentence"),
    ],
)
def test_a_page_that_cannot_be_read_is_named(checkout, path, old, new, complaint):
    edit(checkout / path, old, new)
    with pytest.raises(UsageError, match=re.escape(complaint)):
        sync(Checkout(checkout), ["02_at"], write=False, accept=False)


@pytest.mark.parametrize("tool", ["seeds", "mutate"])
def test_a_tool_refuses_a_mistyped_chapter(tool):
    line = [sys.executable, ROOT / f"tools/{tool}.py", "02_ta"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "no chapter '02_ta'" in done.stderr
