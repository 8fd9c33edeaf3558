"""What is written from results: sheets, overrides and pages."""

import csv
import io
import json
import random
from xml.etree import ElementTree

import pytest
from jaxcourse.classroom.folder import ResultsFolder
from jaxcourse.classroom.reports.feedback import file_names
from jaxcourse.classroom.results import GradedFile, Results, read
from jaxcourse.classroom.sheets import for_excel, unguarded
from jaxcourse.errors import UsageError
from jaxcourse.execution.marks import Mark


def entry(student, score=1, **more):
    """A file with that score out of 4."""
    base = {"student": student, "source": f"{student}.ipynb", "lang": "en"}
    if more.get("status") == "unreadable":
        return GradedFile(**base | {"message": "broken"} | more)
    marks = (
        Mark("swap", True, None, "", score, None, ""),
        Mark("histogram", False, "wrong-values", "", 4 - score, "02_at#at", ""),
    )
    return GradedFile(**base | {"chapter": "HW", "status": "graded", "exercises": marks} | more)


def results_of(*entries):
    return Results("HW", "en", "batch", (1, 1), (), entries)


def write(out, *entries, **sheets):
    ResultsFolder(out, **sheets).write(results_of(*entries), "en")
    rows = csv.DictReader(io.StringIO((out / "grades.csv").read_text("utf-8-sig")))
    return {row["student"]: row for row in rows}


def test_best_file_counts_and_nothing_unread_gets_a_zero(tmp_path):
    (tmp_path / "r.csv").write_bytes("학번;이름\n0011;김\n0012;김\n0013;이\n".encode("cp949"))
    files = [entry("0011_김", 3), entry("11", 1), entry("0012", status="unreadable"), entry("x")]
    rows = write(tmp_path, *files, roster=tmp_path / "r.csv")
    assert {s: (r["status"], r["score"], r["flags"]) for s, r in rows.items()} == {
        "0011": ("graded", "3", "repeated"),
        "0012": ("unreadable", "", ""),
        "0013": ("missing", "", ""),
        "x": ("graded", "1", "not-on-roster"),
    }
    assert json.loads((tmp_path / "results.json").read_text("utf-8"))["missing"] == ["0013"]
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize("column", ["override", "score"])
def test_an_override_survives_regrading(tmp_path, column):
    rows = write(tmp_path, entry("007"), entry("김"))
    # As Korean Excel saves it: CP949, and the id without its zeros.
    rows["007"] |= {column: "2.5", "student": "7", "comment": "부분 점수"}
    with (tmp_path / "grades.csv").open("w", encoding="cp949", newline="") as file:
        csv.writer(file).writerows([rows["007"].keys(), *(row.values() for row in rows.values())])
    assert write(tmp_path, entry("007", 0), entry("김"))["007"]["score"] == "2.5"
    assert "007" in write(tmp_path, entry("김"))
    again = write(tmp_path, entry("007", 0), entry("김", 4))
    assert [(row["score"], row["automatic"]) for row in again.values()] == [
        ("2.5", "0"),
        ("4", "4"),
    ]
    assert "부분 점수" in (tmp_path / "feedback/007.html").read_text("utf-8")


def test_an_override_that_is_no_number_stops_everything(tmp_path):
    (tmp_path / "grades.csv").write_text("student,override\nkim,full\n")
    with pytest.raises(UsageError, match="line 2"):
        ResultsFolder(tmp_path).verify("HW")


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


@pytest.mark.parametrize("rows", [CANVAS, MOODLE], ids=["canvas", "moodle"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_only_the_students_cell_of_a_gradebook_changes(tmp_path, rows, encoding, delimiter):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    (tmp_path / "own.csv").write_bytes(output.getvalue().format("").encode(encoding))
    files = [entry("11", 3, from_lms=True), entry("12", status="unreadable", from_lms=True)]
    write(tmp_path, *files, gradebook=tmp_path / "own.csv")
    assert (tmp_path / "gradebook.csv").read_bytes() == output.getvalue().format(6).encode(encoding)


def test_students_text_stays_text(tmp_path):
    name = "=HYPERLINK(<script>x</script>)\x00"
    rows = write(
        tmp_path, entry(name, 0, notes=[name]), entry("b", status="unreadable", message=name)
    )
    assert f"'{name}" in rows
    for page in tmp_path.rglob("*.html"):
        assert "<script>" not in page.read_text("utf-8") and "&lt;script" in page.read_text("utf-8")
    assert "HYPERLINK" not in (tmp_path / "summary.md").read_text("utf-8")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "1"


def test_no_cell_is_a_formula_and_every_page_has_its_own_file():
    rng = random.Random(0)
    texts = {"".join(rng.choices("=+-@;' aA/.김", k=rng.randint(1, 4))) for _ in range(2000)}
    for delimiter in ",;":
        for row in csv.reader(
            io.StringIO(for_excel(zip(texts)).decode("utf-8-sig")), delimiter=delimiter
        ):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)
    for text in texts:
        assert unguarded(for_excel([[text]]).decode("utf-8-sig")[:-2]) == text
    names = [name.casefold() for name in file_names(texts).values()]
    assert len(set(names)) == len(texts) and all(name.count("/") == 1 for name in names)


def test_a_score_typed_over_an_override_replaces_it(tmp_path):
    (tmp_path / "grades.csv").write_text("student,override\nkim,2\n")
    write(tmp_path, entry("kim"))
    sheet = (tmp_path / "grades.csv").read_text("utf-8")
    (tmp_path / "grades.csv").write_text(sheet.replace("graded,2,", "graded,9,"), "utf-8")
    row = write(tmp_path, entry("kim"))["kim"]
    assert (row["score"], row["flags"]) == ("9", "overridden=9 out-of-range")


def test_an_overrides_file_can_be_changed_and_a_comment_erases_nothing(tmp_path):
    own = tmp_path / "own.csv"
    (tmp_path / "grades.csv").write_text("student,override\nkim,2\n")

    def scores(lines):
        own.write_text(f"student,override,comment\n{lines}")
        rows = write(tmp_path, entry("kim"), entry("lee"), overrides=own)
        return [row["score"] for row in rows.values()]

    assert scores("kim,,good\nlee,3,") == ["2", "3"]
    assert scores("lee,,") == ["2", "1"]


def test_an_unknown_number_is_not_credited_to_a_login(tmp_path):
    (tmp_path / "r.csv").write_text("Student,ID,SIS User ID,SIS Login ID\nKim,7,20240001,kim\n")
    rows = write(tmp_path, entry("20249999_kim"), roster=tmp_path / "r.csv")
    assert rows["7"]["status"] == "missing" and rows["20249999_kim"]["flags"] == "not-on-roster"


def test_another_assignments_marks_are_not_replaced_on_a_guess(tmp_path):
    (tmp_path / "own.csv").write_text("Student,ID,Quiz (5)\nKim,7,9\n")
    with pytest.raises(UsageError, match="--column"):
        write(tmp_path, entry("7"), gradebook=tmp_path / "own.csv")


def test_a_partial_run_says_what_it_left_out(tmp_path):
    write(tmp_path, entry("kim"), entry("lee"))
    results = results_of(entry("late"))
    assert "2 files of the last run" in "".join(ResultsFolder(tmp_path).write(results, "en"))
    assert "kim" in (tmp_path / "results.previous.json").read_text()


def test_results_are_read_back_as_they_were_written(tmp_path):
    files = entry("김", 2.5, notes=("x",), late=True), entry("lee", status="unreadable")
    write(tmp_path, *files)
    assert read(tmp_path) == results_of(*files)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"points": 1', '"points": "1"', r"submissions\[0\].exercises\[0\].points"),
        ('"status": "graded"', '"status": "unreadable"', "has exercises if it was graded"),
        ('"lang": "en"', '"lang": "fr"', "not 'fr'"),
        ('"format": 1', '"format": 2', "format 1"),
        ('"title"', '"name"', "title"),
        ("{", "", "results file"),
    ],
)
def test_damaged_results_are_refused_with_the_place(tmp_path, old, new, complaint):
    write(tmp_path, entry("kim"))
    path = tmp_path / "results.json"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(UsageError, match=complaint):
        read(path)


def test_moodles_worksheet_says_who_was_late(tmp_path):
    (tmp_path / "own.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade\n"
        "Participant 1,A,Submitted for grading - 2 hours late,,4\n"
        "Participant 2,B,Submitted for grading,,4\n"
    )
    rows = write(tmp_path, entry("1"), entry("2"), gradebook=tmp_path / "own.csv")
    assert [row["flags"] for row in rows.values()] == ["late", ""]
