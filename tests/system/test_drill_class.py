"""A class that is set drills: one handout, and each student's own exercises."""

import json
import subprocess
import sys

import pytest
from classes import read_rows, sheet, type_into
from coursework import command, failures, grade
from jaxcourse.classroom import settings
from jaxcourse.shipping.portable import source

ASSIGNMENT = """
title = "Loops"
partial_credit = true
[exercises]
swap = 1
[drills.loop]
topic = "08_loops"
level = 2
count = 2
points = 3
"""
SWAP = "def swap(x, i, j): return x.at[i].set(x[j]).at[j].set(x[i])"


@pytest.fixture
def hand_in(tmp_path):
    """Saves the handout with that id typed in, and with its drills solved."""
    assignment = sheet(tmp_path, ASSIGNMENT, "hw.toml")
    assert "drawn for each student" in command("assign", assignment, check=True).stdout
    slots = settings.read(assignment).drills

    def save(name, typed):
        notebook = json.loads((tmp_path / "hw.ipynb").read_bytes())
        answers = {f"def {n}(": slot.program(typed).solution(n) for n, slot in slots.items()}
        answers |= {"student_id": f'student_id = "{typed}"', "def swap(": SWAP}
        for cell, start in ((c, s) for c in notebook["cells"] for s in answers):
            if source(cell).startswith(start):
                cell["source"] = answers[start]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return sheet(tmp_path, json.dumps(notebook), name)

    return save


def test_a_copy_earns_nothing_and_a_corrected_owner_is_graded_again(tmp_path, hand_in):
    for name, typed in {"1001": "1001", "1002": "1001", "1003": "1030", "1004": "1005"}.items():
        hand_in(f"in/{name}.ipynb", typed)
    roster = sheet(tmp_path, "id\n1001\n1002\n1003\n1004\n1005\n")
    options = [tmp_path / "in", "--assignment", tmp_path / "hw.toml", "--seed", 41]
    out = tmp_path / "out"

    def marks():
        return [(row["score"], row["flags"]) for row in read_rows(out / "grades.csv")]

    entries = grade(*options, "--roster", roster, out=out)
    assert not entries["1001"]["notes"] and list(failures(entries["1002"])) == ["loop_1", "loop_2"]
    copied = ("1", "id-differs other-drills as-typed=7")
    assert marks()[:2] == [("7", ""), copied]
    assert marks()[2][0] == "1" and marks()[2][1].endswith("other-drills as-typed=7")

    type_into(out / "owners.csv", "1004.ipynb", owner="1005")
    merged = command("merge", out, "--out", out)
    assert merged.returncode == 1 and "--add" in merged.stdout
    assert marks()[4] == ("", "by-instructor grade-again")
    again = command("grade", *options, "--out", out, "--add", check=True)
    assert "7/7  1004.ipynb" in again.stdout and "7/7  1001" not in again.stdout
    assert marks()[:2] == [("7", ""), copied] and marks()[4] == ("7", "by-instructor")


def test_a_handout_checks_its_drills_and_a_changed_draw_costs_no_marks(tmp_path, hand_in):
    notebook = hand_in("in/1001.ipynb", "1001")
    line = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "-p", "no:cacheprovider", notebook]
    assert (done := subprocess.run(line, capture_output=True, text=True)).returncode == 0, (
        done.stdout
    )
    assert "3 of 3 exercises pass" in command("check", notebook).stdout
    changed = sheet(tmp_path, ASSIGNMENT.replace("Loops", "Homework 3"), "hw.toml")
    entry = grade(notebook, "--assignment", changed, out=tmp_path / "out")["1001"]
    assert "score" not in entry and "had draw = 'Loops'" in entry["message"]
