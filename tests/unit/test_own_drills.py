"""Whose drills a file gets, and what the reports make of it."""

import json

import pytest
from classes import graded, read_rows, report, results_of, sheet, type_into, write
from jaxcourse.classroom import gradescope, own_drills, roster
from jaxcourse.classroom.credits import drill_id
from jaxcourse.classroom.decisions import Ownership
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.sheets import read_sheet

ROSTER = "id,name,email\n20260001,Ana Ruiz,ana@x.edu\n20260002,Bo Chen,bo@x.edu\n"
DRILLS = {"swap": "def net_ore(ore): <b>"}


@pytest.mark.parametrize(
    ("has_roster", "source", "typed", "owner", "drawn_for"),
    [
        (True, "20260001.ipynb", "2026-0001", "", "20260001"),
        (True, "20260001.ipynb", "ANA", "", "ana"),
        (True, "20260001.ipynb", "", "", "20260001"),
        (True, "20260001.ipynb", "20260002", "", "20260001"),
        (True, "Ana Ruiz.ipynb", "20269999", "", "20260001"),
        (True, "hw.ipynb", "20260002", "", "20260002"),
        (True, "hw.ipynb", "20269999", "", "20269999"),
        (True, "hw.ipynb", "20260002", "20260001", "20260001"),
        (True, "hw.ipynb", "bo", "20260001 + 20260002", "bo"),
        (False, "ana.ipynb", "20260001", "", "20260001"),
        (False, "ana.ipynb", "", "", "ana"),
        (False, "hw_20260002.ipynb", "20260001", "", "20260002"),
        (False, "ana.ipynb", "20260001", "20260002", "20260002"),
    ],
)
def test_a_file_gets_its_owners_drills(tmp_path, has_roster, source, typed, owner, drawn_for):
    members = roster.members(read_sheet(sheet(tmp_path, ROSTER))) if has_roster else []
    file, decisions = graded(source, typed_id=typed), [Ownership(source, owner)]
    assert drill_id(file, results_of(), Directory(members, ["hw"]), decisions) == drawn_for


def test_a_mistyped_id_shows_both_marks_to_instructor_and_student(tmp_path):
    more = {"drills": DRILLS, "drawn_for": "20260001", "typed_id": "2026001", "as_typed": 4}
    results, out = results_of(graded("20260001.ipynb", 1, **more)), tmp_path / "out"
    remarks = "\n".join(report(out, results, roster=sheet(tmp_path, ROSTER)).remarks)
    assert "has the id 2026001. It scores 1 on this student's drills" in remarks
    row = read_rows(out / "grades.csv")[0]
    assert (row["score"], row["flags"]) == ("1", "other-drills as-typed=4")
    overview = (out / "report.html").read_text("utf-8")
    assert "2026001, the file would score 4" in overview and "wrong-" not in overview
    page = (out / "feedback/20260001.html").read_text("utf-8")
    assert "the file would score 4" in page and "net_ore(ore): &lt;b&gt;" in page
    type_into(out / "grades.csv", "20260001", override="4")
    assert report(out, results).grades[0].score == 4


def test_a_file_with_a_new_owner_has_no_score_until_it_has_their_drills(tmp_path):
    file, out = graded("20260001.ipynb", 3, drills=DRILLS, drawn_for="20260001"), tmp_path / "out"
    assert write(out, file, roster=sheet(tmp_path, ROSTER))["20260001"]["score"] == "3"
    type_into(out / "owners.csv", "20260001.ipynb", owner="20260002")
    made = report(out, results_of(file))
    assert made.has_errors and [grade.score for grade in made.grades] == [None, None]
    assert "--add" in "".join(made.remarks) and "failed" not in "".join(made.remarks)
    assert "That is not a zero" in (out / "feedback/20260002.html").read_text("utf-8")
    type_into(out / "owners.csv", "20260001.ipynb", owner="")
    assert write(out, file)["20260001"]["score"] == "3"


def test_with_no_roster_two_files_with_one_id_are_flagged(tmp_path):
    ids = {"ana": "71", "bo": "71", "cy": "72"}
    files = (graded(f"{n}.ipynb", drills=DRILLS, typed_id=i, drawn_for=i) for n, i in ids.items())
    assert [row["flags"] for row in write(tmp_path, *files).values()] == ["shared-id"] * 2 + [""]


@pytest.mark.parametrize(
    ("sids", "typed", "drawn_for"),
    [(["71"], "72", "71"), (["71", "72"], "72", "72"), (["71"], "k", "k"), ([None], "72", "72")],
)
def test_gradescope_goes_by_the_ids_that_it_has(tmp_path, sids, typed, drawn_for):
    users = {"users": [{"sid": each, "email": "k@x.y"} for each in sids]}
    members = gradescope.submitters(sheet(tmp_path, json.dumps(users), "metadata.json"))
    assert own_drills.among(typed, [key for each in members for key in each.keys]) == drawn_for


def test_gradescope_tells_of_a_wrong_id_at_once():
    file = graded("a.ipynb", 1, drills=DRILLS, drawn_for="71", typed_id="17", as_typed=4)
    converted = gradescope.convert([file], "en")
    assert converted["score"] == 1 and "17, is not the one" in converted["output"]
