"""Every mark reaches the right student, or nobody."""

import json
import random
import re

import pytest
from classes import graded, lay_out, read_rows, report, results_of, sheet, type_into, write, zip_of
from jaxcourse.classroom.intake.uploads import find_uploads
from jaxcourse.errors import UsageError

PLAIN = """학번,이름,login,email
20260001,가나다,lee,ga@uni.example
20260002,가나다,bo-lee,na@uni.example
20260003,라마바,blee7,ra.ma@uni.example
20260004,Ann Park,apark,
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,HW (8)
    Points Possible,,,,,4
"Kim, Minsu",12,1001,mkim,A,
"Lee, Ann",1001,1002,alee,A,
"Lee, Ann",5003,1003,alee2,A,
"""
MOODLE = """Identifier,Full name,ID number,Status,Grade,Maximum Grade
Participant 31,Minsu Kim,1001,,,4
Participant 32,Sean O'Neil,1002,,,4
"""
GROUPS = """Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 7,Minsu Kim,,Team_B,,4
Participant 8,Ann Lee,,Team A,,4
Participant 9,Bo Cho,,Team A,,4
"""
BLIND = "Identifier,Status,Grade,Maximum Grade\nParticipant 31,,,4\nParticipant 32,,,4\n"
GITHUB = "identifier,github_username,github_id,name\ns1001,c9park,7001,A\ns1002,akim,7002,B\n"
SMALL = "id,name\n1,A\n2,B\n12,C\n101,D\n"


def owners(tmp_path, roster, *files):
    report(tmp_path / "out", results_of(*files), roster=roster and sheet(tmp_path, roster))
    stored = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["submissions"]
    return {entry["source"]: " ".join(entry["students"]) for entry in stored}


@pytest.mark.parametrize(
    ("roster", "source", "owner"),
    [
        (PLAIN, "hw1-bo-lee/hw.ipynb", "20260002"),
        (PLAIN, "hw1-lee/hw.ipynb", "20260001"),
        (PLAIN, "blee.ipynb", ""),
        (PLAIN, "lee2.ipynb", ""),
        (PLAIN, "가나다(20260002).ipynb", "20260002"),
        (PLAIN, "과제1_20260002가나다.ipynb", "20260002"),
        (PLAIN, "park20260004 (1).ipynb", "20260004"),
        (PLAIN, "가나다_과제.ipynb", ""),
        (PLAIN, "가나다/20260002.ipynb", "20260002"),
        (PLAIN, "라마바_과제.ipynb", "20260003"),
        (PLAIN, "가나다_20260003.ipynb", ""),
        (PLAIN, "20260001_20260003.ipynb", ""),
        (PLAIN, "20269999_lee.ipynb", ""),
        (PLAIN, "ra.ma@uni.example.ipynb", "20260003"),
        (PLAIN, "hw - PARK, Ann.ipynb", "20260004"),
        (PLAIN, "parkann_LATE_20260001_901_hw.ipynb", "20260004"),
        (PLAIN, "someone_20260001_901_hw.ipynb", ""),
        (PLAIN, "Park, Ann(apark)/Submission attachment(s)/from_blee7.ipynb", "20260004"),
        (PLAIN, "HW1_apark_attempt_2026-03-02-10-11-12_blee7.ipynb", "20260004"),
        (PLAIN, "417-902 - Ann Park - Mar 2, 2026 1011 AM - lee.ipynb", "20260004"),
        (PLAIN, "Dan Lee_44_assignsubmission_file_/hw.ipynb", ""),
        (PLAIN, "prof lee/20260003.ipynb", ""),
        (PLAIN, "lee/apark/hw.ipynb", ""),
        (PLAIN, "20260001.zip/20260003.ipynb", ""),
        (PLAIN, "20260001.zip/hw1/hw.ipynb", "20260001"),
        (
            "학번,이름\n2026-10001,가\n2026-10002,나\n",
            "2026-10001_aB3xQ.zip/src/hw.ipynb",
            "2026-10001",
        ),
        ("학번,이름\n2026-10001,가\n2026-10002,나\n", "202610002.ipynb", "2026-10002"),
        ("Last Name,First Name,Username\nKim,Minsu,mk\n", "Minsu Kim.ipynb", "mk"),
        (CANVAS, "kimminsu_12_901_1002.ipynb", "12"),
        (CANVAS, "leeann_1001_902_hw.ipynb", "1001"),
        (CANVAS, "leeann_LATE_5003_903_hw.zip/mkim.ipynb", "5003"),
        (CANVAS, "1001.ipynb", "12"),
        (CANVAS, "1002_lee_12_25_final.ipynb", "1001"),
        (CANVAS, "hw_12_25_final.ipynb", ""),
        (CANVAS, "kimminsu_12_25_final.ipynb", "12"),
        (CANVAS, "gone_7777_904_1001.ipynb", ""),
        (CANVAS, "kimminsu_5003_905_hw.ipynb", ""),
        (CANVAS, "LATE_anon_aB3xZ_906_hw.ipynb", ""),
        (CANVAS, "alee/kimminsu_12_901_hw.ipynb", ""),
        (MOODLE, "CS-HW-31.zip/Sean ONeil_32_assignsubmission_file_/1001.ipynb", "32"),
        (MOODLE, "Minsu Kim_31_assignsubmission_file_Sean ONeil_32_assignsubmission_file.py", "31"),
        (MOODLE, "Team A_31_assignsubmission_file/hw.ipynb", ""),
        (MOODLE, "31.ipynb", ""),
        (GROUPS, "Team A_7_assignsubmission_file/hw.ipynb", "8 9"),
        (GROUPS, "Team B_8_assignsubmission_file/hw.ipynb", "7"),
        (BLIND, "Participant_32_assignsubmission_file/hw.ipynb", "32"),
        ("Group,id,name,email\nTeam 1,7,Kim,\nTeam 2,8,Lee,\n", "Lee.ipynb", "8"),
        ("학번,이름,영문명\n1001,가나다,Nada Ga\n", "Ga_Nada_HW1.ipynb", "1001"),
        ("id,name\n1001.0,Kim\n", "hw_1001.ipynb", "1001"),
        (GITHUB, "hw1-c9park/hw.ipynb", "s1001"),
        (GITHUB, "7002/hw.ipynb", ""),
        (SMALL, "12.ipynb", "12"),
        (SMALL, "hw_2.ipynb", ""),
        (SMALL, "02_at (1).ipynb", ""),
        (SMALL, "A/2.ipynb", "2"),
        (SMALL, "CS 101/2.ipynb", ""),
    ],
    ids=lambda value: "roster" if "\n" in value else value,
)
def test_whose_file(tmp_path, roster, source, owner):
    assert owners(tmp_path, roster, graded(source)) == {source: owner}


@pytest.mark.parametrize(
    ("source", "typed", "owner", "flags"),
    [
        ("hw.ipynb", "20260003", "20260003", "by-typed-id"),
        ("가나다.ipynb", "20260002", "20260002", "by-typed-id"),
        ("가나다.ipynb", "20260003", "", "namesakes"),
        ("lee_apark.ipynb", "20260001", "", "several-students"),
        ("apark.ipynb", "20260003", "20260004", "id-differs"),
        ("apark.ipynb", "20269999", "20260004", "id-differs"),
        ("apark.ipynb", "20260004", "20260004", ""),
        ("Dan Lee.ipynb", "", "20260001", "by-one-word"),
        ("apark/blee7.ipynb", "", "20260004", "names-another"),
    ],
)
def test_a_typed_id_settles_only_what_the_path_leaves_open(tmp_path, source, typed, owner, flags):
    owners(tmp_path, PLAIN, graded(source, typed_id=typed))
    (row,) = read_rows(tmp_path / "out/owners.csv")
    assert (row["credited_to"], row["flags"]) == (owner, flags)


def test_the_instructor_names_the_owner_and_nothing_is_graded_again(tmp_path):
    roster, out = sheet(tmp_path, PLAIN), tmp_path / "out"
    files = graded("가나다.ipynb", 3), graded("pair.ipynb", 2), graded("lee.ipynb", 4)
    said = "\n".join(report(out, results_of(*files), roster=roster).remarks)
    assert "Credited to nobody: 가나다.ipynb" in said and "owners.csv" in said
    assert read_rows(out / "owners.csv")[0]["candidates"] == "20260001 or 20260002"
    assert [page.name for page in out.glob("feedback/*")] == ["20260001.html"]
    type_into(out / "owners.csv", "가나다.ipynb", owner="가나다")
    with pytest.raises(UsageError, match="line 2: 가나다 fits several students"):
        write(out, *files)
    type_into(out / "owners.csv", "가나다.ipynb", owner="20260002", why="asked by mail")
    type_into(out / "owners.csv", "pair.ipynb", owner="blee7 + Ann Park")
    type_into(out / "owners.csv", "lee.ipynb", owner="nobody")
    for _ in range(2):
        assert [row["score"] for row in write(out, *files).values()] == ["", "3", "2", "2"]
    assert "asked by mail" in (out / "owners.csv").read_text("utf-8")
    assert not (out / "feedback/20260001.html").exists()
    # Another file under the same name is another question.
    assert write(out, graded("가나다.ipynb", 3, digest="1b"))["20260002"]["score"] == ""
    assert write(out, *files)["20260002"]["score"] == "3"


def test_a_corrected_roster_corrects_the_marks_and_takes_the_override_along(tmp_path):
    roster, out = sheet(tmp_path, "id,name\n1001,Ann Lee\n1002,Bo Cho\n"), tmp_path / "out"
    files = graded("Ann Lee.ipynb", 4), graded("Bo Cho.ipynb", 1)
    write(out, *files, roster=roster)
    type_into(out / "grades.csv", "1002", override="2")
    write(out, *files)
    sheet(tmp_path, "id,name\n1002,Ann Lee\n1001,Bo Cho\n")
    rows = write(out, *files)
    assert {s: (r["name"], r["score"]) for s, r in rows.items()} == {
        "1001": ("Bo Cho", "2"),
        "1002": ("Ann Lee", "4"),
    }


def test_an_override_does_not_stay_on_a_student_who_lost_its_file(tmp_path):
    roster, out = sheet(tmp_path, "id,name,login\n1,Ann,aa\n2,Bob,bb\n"), tmp_path / "out"
    files = graded("aa.ipynb", 4), graded("bb.ipynb", 1)
    write(out, *files, roster=roster)
    type_into(out / "grades.csv", "2", override="2")
    sheet(tmp_path, "id,name,login\n1,Ann,bb\n2,Bob,aa\n")
    for _ in range(2):
        write(out, *files)
        rows = [(r["student"], r["score"], r["override"]) for r in read_rows(out / "grades.csv")]
        assert rows == [("1", "1", ""), ("2", "4", ""), ("2", "", "2")]


@pytest.mark.parametrize(
    ("option", "later", "cy"),
    [
        ("roster", "id,name\n1003,Bob Kim\n1002,Cy Park\n", "1002"),
        (
            "gradebook",
            'Student,ID,SIS User ID,HW (1)\n"Kim, Bob",1003,1002,\n"Park, Cy",9,1003,\n',
            "9",
        ),
    ],
)
def test_an_override_for_a_missing_student_follows_them_to_a_new_id(tmp_path, option, later, cy):
    write(
        tmp_path, graded("x.ipynb"), roster=sheet(tmp_path, "id,name\n1002,Bob Kim\n1003,Cy Park\n")
    )
    type_into(tmp_path / "grades.csv", "1003", override="0")
    rows = write(tmp_path, graded("x.ipynb"), **{option: sheet(tmp_path, later, "later.csv")})
    assert [student for student, row in rows.items() if row["override"]] == [cy]


def test_an_override_does_not_go_with_a_file_to_its_new_owner(tmp_path):
    files = graded("kim.ipynb"), graded("lee.ipynb", 4)
    write(tmp_path, *files)
    type_into(tmp_path / "grades.csv", "kim", override="0", comment="copied")
    type_into(tmp_path / "owners.csv", "kim.ipynb", owner="lee")
    rows = write(tmp_path, *files)
    assert (rows["lee"]["score"], rows["kim"]["comment"]) == ("4", "copied")
    type_into(tmp_path / "owners.csv", "lee.ipynb", credited_to="kim")
    with pytest.raises(UsageError, match="credited_to is written anew"):
        write(tmp_path, *files)


def test_decisions_survive_a_run_that_begins_one_folder_higher(tmp_path):
    names = {"lee.ipynb": "0a", "apark.ipynb": "1b"}
    write(tmp_path, *(graded(n, digest=d) for n, d in names.items()), roster=sheet(tmp_path, PLAIN))
    type_into(tmp_path / "owners.csv", "lee.ipynb", owner="nobody")
    type_into(tmp_path / "grades.csv", "20260004", override="3")
    made = report(tmp_path, results_of(*(graded(f"in/{n}", digest=d) for n, d in names.items())))
    assert [row["score"] for row in read_rows(tmp_path / "grades.csv")] == ["", "", "", "3"]
    assert "last run are not" not in "".join(made.remarks)


def test_with_no_roster_two_typed_ids_are_two_students(tmp_path):
    files = [graded("kim.ipynb", typed_id="1001"), graded("late/kim.ipynb", typed_id="1002")]
    files += [graded(f"hw ({n}).ipynb", typed_id="none") for n in (1, 2)]
    report(tmp_path, results_of(*files))
    assert len(read_rows(tmp_path / "grades.csv")) == len(list(tmp_path.glob("feedback/*"))) == 4


def test_a_roster_adds_what_it_knows_to_the_gradebook(tmp_path):
    roster = sheet(tmp_path, "학번,github\n1001,octo\n1002,cat\n")
    book = sheet(tmp_path, CANVAS, "book.csv")
    rows = write(tmp_path / "out", graded("hw-octo/hw.ipynb", 3), roster=roster, gradebook=book)
    assert {s: row["score"] for s, row in rows.items()} == {"1001": "", "12": "3", "5003": ""}


def test_an_id_of_two_kinds_is_not_guessed_at(tmp_path):
    own, book = (
        sheet(tmp_path, "student,override\n1001,3\n1003,2\n"),
        sheet(tmp_path, CANVAS, "b.csv"),
    )
    write(tmp_path / "out", graded("x.ipynb"), gradebook=book, overrides=own)
    assert [row["HW (8)"] for row in read_rows(tmp_path / "out/gradebook.csv")[1:]] == ["", "", "2"]


def test_what_lies_beside_the_work_is_no_student_and_no_repeat(tmp_path):
    code = "def swap(): pass"
    files = {
        "HW_apark_attempt_2026-03-02-10-11-12.txt": "a receipt",
        "HW_apark_attempt_2026-03-02-10-11-12_hw.ipynb": code,
        "HW_apark_attempt_2026-03-02-10-11-12_report.pdf": "%PDF",
        "lee/timestamp.txt": "2026",
        "lee/README.md": "Hello",
        "index.html": "<html>",
        "라마바_12_link.html": "<html>",
    }
    found = find_uploads([lay_out(tmp_path / "in", files)])
    assert len(found.ignored) == 4
    statuses = ("graded" if u.source.endswith("ipynb") else "unreadable" for u in found.uploads)
    marks = [graded(u.source, status=s) for u, s in zip(found.uploads, statuses, strict=True)]
    rows = write(tmp_path / "out", *marks, roster=sheet(tmp_path, PLAIN))
    assert [(row["status"], row["flags"]) for row in rows.values()] == [
        *[("missing", "")] * 2,
        ("unreadable", ""),
        ("graded", ""),
    ]


@pytest.mark.parametrize(
    "labels",
    [
        {"kim.ipynb": "kim", "hw (1).ipynb": "hw (1)", "lee.py": "lee", "late/park.ipynb": "park"},
        {"kim/02_at.ipynb": "kim", "lee/Copy of 02_at.ipynb": "lee/Copy of 02_at"},
        {"A/1001.py": "A/1001", "A/1002.py": "A/1002", "B/1001.py": "B/1001"},
        {
            "가나다(20260001).ipynb": "가나다(20260001)",
            "가나다(20260008).ipynb": "가나다(20260008)",
        },
        {"kim_11_901_02_at.ipynb": "11", "kim_LATE_12_902_02_at-1.ipynb": "12"},
        {"anon_aB3xZ_901_hw.ipynb": "aB3xZ", "LATE_anon_x7Kq2_902_hw.ipynb": "x7Kq2"},
        {"김민수_31_assignsubmission_file_/lee_99_assignsubmission_file.py": "31"},
        {"hw_2024_1101_kim.py": "hw_2024_1101_kim", "kim_12_25_final.py": "kim_12_25_final"},
    ],
)
def test_with_no_roster_a_path_is_its_own_student(tmp_path, labels):
    (tmp_path / "class.zip").write_bytes(zip_of(dict.fromkeys(labels, "x")))
    found = find_uploads([tmp_path / "class.zip"], ["02_at"]).uploads
    assert {u.source.removeprefix("class.zip/"): u.label for u in found} == labels
    assert [u.late for u in found] == ["late" in u.source.lower() for u in found]


def test_with_no_roster_nothing_is_merged_on_a_guess(tmp_path):
    one = zip_of({"hw1/hw.ipynb": "x", "hw1/util.py": "x"})
    files = {"1002.zip": one, "1003.zip": one, "A.zip": zip_of({"a.ipynb": "x", "b.ipynb": "x"})}
    found = find_uploads([lay_out(tmp_path / "in", files | {"notes.txt": "x"})]).uploads
    assert [u.label for u in found] == ["1002", "1002", "1003", "1003", "A/a", "A/b"]
    files = graded("a_101_901_x.py"), graded("b_101_902_x.py"), graded("hw (2).py", typed_id="77")
    report(tmp_path / "out", results_of(*files))
    assert [row["student"] for row in read_rows(tmp_path / "out/grades.csv")] == [
        "101",
        "101",
        "77",
    ]
    assert len(list(tmp_path.glob("out/feedback/*"))) == 3


def random_paths(rng, count):
    words = [
        "20260001",
        "20260003",
        "가나다",
        "라마바",
        "lee",
        "bo-lee",
        "apark",
        "hw",
        "12",
        "late",
        "A",
    ]
    forms = ["{}", "{}_{}", "{}({})", "{}_12_901_{}", "{}_31_assignsubmission_file_{}"]

    def name():
        return rng.choice(forms).format(*rng.choices(words, k=2))

    ends = rng.choices([".ipynb", ".ipynb", ".py", ".pdf", ".txt"], k=count)
    return sorted({"/".join(name() for _ in range(rng.randint(1, 3))) + end for end in ends})


@pytest.mark.parametrize("roster", [PLAIN, CANVAS, MOODLE, None], ids=lambda r: str(r)[:5])
@pytest.mark.parametrize("seed", range(4))
def test_no_file_changes_anothers_owner_and_no_page_shows_anothers_work(tmp_path, roster, seed):
    rng = random.Random(seed)

    def run(names, folder):
        found = find_uploads([lay_out(folder / "in", dict.fromkeys(names, "x"))], ["hw"]).uploads
        return owners(folder, roster, *(graded(u.source, label=u.label) for u in found))

    names = random_paths(rng, 40)
    everyone, some = run(names, tmp_path / "all"), run(rng.sample(names, 12), tmp_path / "some")
    assert some.items() <= everyone.items()
    pages = list(tmp_path.glob("all/out/feedback/*.html"))
    assert bool(pages) == any(everyone.values())
    for page in (each.read_text("utf-8") for each in pages):
        (shown,) = re.findall(r"work of \[(\w+)\]", page)
        others = re.findall(r"<p>(.*) was graded too", page)
        students = {everyone[source] for source in (bytes.fromhex(shown).decode(), *others)}
        assert len(students) == 1 and students.pop() in re.search("<h1>.*</h1>", page)[0]
