"""Nothing wrong or stale goes to the LMS."""

import csv
import io
import shutil

import pytest
from classes import graded, read_rows, report, results_of, sheet, type_into, write
from jaxcourse.classroom.folder import ResultsFolder
from jaxcourse.errors import UsageError

CANVAS = [
    ["Student", "ID", "SIS User ID", "Section", "Quiz (7)", "HW (8)"],
    ["    Points Possible", "", "", "", "5.00", "8.00"],
    ["김, 민수", "11", "2027001", "A", "5", "{}"],
    ["김, 민수", "12", "2027002", "A", "3", "7"],
]
MOODLE = [
    ["식별자", "전체 이름", "상태", "성적", "최고 성적", "최종 수정 (성적)"],
    ["참가자11", "김민수", "제출", "{}", "8.00", "-"],
    ["참가자12", "김민수", "", "7", "8.00", "-"],
]
WORKSHEET = "Identifier,Full name,Status,Grade,{}\nParticipant 7,Kim,{},,{}\n"
KIM = graded("kim_7_901_hw.ipynb", 3)


@pytest.mark.parametrize(
    ("rows", "name"),
    [(CANVAS, "김민수_{}_901_hw.ipynb"), (MOODLE, "김민수_{}_assignsubmission_file/hw.ipynb")],
    ids=["canvas", "moodle"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_only_the_students_cell_changes(tmp_path, rows, name, encoding, delimiter):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    (tmp_path / "own.csv").write_bytes(output.getvalue().format("").encode(encoding))
    files = graded(name.format(11), 3), graded(name.format(12), status="error")
    write(tmp_path, *files, gradebook=tmp_path / "own.csv")
    assert (tmp_path / "gradebook.csv").read_bytes() == output.getvalue().format(6).encode(encoding)


def filled(tmp_path, content, *files, **more):
    """The last row of the gradebook."""
    write(tmp_path / "out", *files or [KIM], gradebook=sheet(tmp_path, content, "own.csv"), **more)
    return ",".join(read_rows(tmp_path / "out/gradebook.csv")[-1].values())


@pytest.mark.parametrize(
    ("columns", "cells", "column", "expected"),
    [
        ("hw (1),Final exam (2)", "1,", None, "3,"),
        ("Essay (1),Final exam (2)", "1,", "Final exam", "1,3"),
        ("Essay (1)", "", None, "3"),
        ("HW (1)", "EX", None, "EX"),
        ("Essay (1),Final exam (2)", "1,", None, None),
        ("HW (1),HW (2)", ",", None, None),
        ("Quiz (1)", "9", None, None),
    ],
)
def test_a_column_is_filled_only_if_it_is_surely_the_one(
    tmp_path, columns, cells, column, expected
):
    content = f"Student,ID,{columns}\nKim,7,{cells}\n"
    if expected is None:
        with pytest.raises(UsageError, match="--column"):
            filled(tmp_path, content)
    else:
        assert filled(tmp_path, content, column=column) == f"Kim,7,{expected}"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (WORKSHEET.format("Scale", "", "Pass"), "scale"),
        (WORKSHEET.format("Maximum Grade", "", ""), "maximum ''"),
        ("Student,ID,HW (1)\nKim,7,complete\n", "scale"),
        ("Student,ID,HW (1)\nPoints Possible,,(read only)\nKim,7,\n", "maximum"),
        ('Student,ID,HW (1)\nPoints Possible,,"1,000"\nKim,7,\n', "maximum"),
    ],
)
def test_a_column_that_is_not_in_points_is_refused(tmp_path, content, complaint):
    with pytest.raises(UsageError, match=complaint):
        ResultsFolder(tmp_path, gradebook=sheet(tmp_path, content)).verify(results_of())


def test_a_worksheet_in_a_language_that_we_do_not_know(tmp_path):
    content = "ID;Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
    content += "Teilnehmer/in7;Kim;;;5,00;-\n"
    file = graded("Kim_7_assignsubmission_file/hw.ipynb", 3)
    write(tmp_path / "out", file, gradebook=sheet(tmp_path, content))
    assert "in7;Kim;;3,75;5,00" in (tmp_path / "out/gradebook.csv").read_text("utf-8")


def test_a_student_can_be_excused(tmp_path):
    content = "Student,ID,HW (1)\n,,Manual Posting\nPoints Possible,,40\nKim,7,\n"
    assert filled(tmp_path, content) == "Kim,7,30"
    type_into(tmp_path / "out/grades.csv", "7", override="ex")
    assert [filled(tmp_path, content) for _ in range(2)] == ["Kim,7,EX"] * 2
    assert "excused" in (tmp_path / "out/feedback/7.html").read_text("utf-8")


def test_moodles_worksheet_says_who_was_late_until_it_is_corrected(tmp_path):
    file = graded("Kim_7_assignsubmission_file/hw.ipynb")
    for status, flags in (("Submitted - 2 hours late", "late"), ("Submitted", "")):
        book = sheet(tmp_path, WORKSHEET.format("Maximum Grade", status, 4))
        assert write(tmp_path / "out", file, gradebook=book)["7"]["flags"] == flags


def test_a_run_remembers_its_gradebook_and_column_even_when_moved(tmp_path):
    filled(tmp_path, "Student,ID,A (1),B (2)\nKim,7,,\n", column="B")
    moved = shutil.copytree(tmp_path / "out", tmp_path / "elsewhere/out")
    for out in (tmp_path / "out", moved, moved):
        type_into(out / "grades.csv", "7", override="2")
        assert "Used the last run's gradebook" in report(out, results_of(KIM)).remarks[0]
        assert read_rows(out / "gradebook.csv") == [
            {"Student": "Kim", "ID": "7", "A (1)": "", "B (2)": "2"}
        ]


def test_a_column_that_was_found_by_its_title_is_found_again(tmp_path):
    filled(tmp_path, "Student,ID,HW (1),HW 2 (2)\nKim,7,,\n")
    report(tmp_path / "out", results_of(graded(KIM.source, 3, "HW 2"), title="HW 2"))
    assert list(read_rows(tmp_path / "out/gradebook.csv")[0].values()) == ["Kim", "7", "", "3"]


def test_a_mark_that_stays_in_the_gradebook_with_no_score_behind_it_is_told(tmp_path):
    book = sheet(tmp_path, "Student,ID,HW (1)\nKim,7,\nLee,8,3\n")
    assert "keeps 3: 8 Lee" in "".join(report(tmp_path, results_of(KIM), gradebook=book).remarks)


def test_another_assignment_leaves_no_old_gradebook_or_page_behind(tmp_path):
    filled(tmp_path, "Student,ID,HW (1)\nKim,7,\n")
    own = sheet(tmp_path / "out/feedback", "<p>Mine</p>", "letter.html")
    report(tmp_path / "out", results_of(graded("lee.py", chapter="B"), title="B", assignment="b"))
    assert not (tmp_path / "out/gradebook.csv").exists()
    assert set(tmp_path.glob("out/feedback/*")) == {own, own.with_name("lee.html")}
