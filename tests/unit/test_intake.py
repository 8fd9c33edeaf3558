"""Finding submissions, and telling whose they are."""

import io
import pickle
import unicodedata
import zipfile

import pytest
from jaxcourse.classroom.intake.uploads import find_uploads
from jaxcourse.execution import submission
from jaxcourse.execution.submission import Unreadable
from jaxcourse.sandbox import limits

CODE = b"def swap(x, i, j): return x"


class RawName(zipfile.ZipInfo):
    """A name in any encoding, without the UTF-8 flag, as Windows and macOS write them."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("cp437"), self.flag_bits


def zip_of(files, encoding=None):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            entry = RawName(name.encode(encoding).decode("cp437")) if encoding else name
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def uploads(tmp_path, files, encoding=None):
    (tmp_path / "class.zip").write_bytes(zip_of(files, encoding))
    return find_uploads([tmp_path / "class.zip"], ["02_at", "10_index_recipes"]).uploads


@pytest.mark.parametrize(
    "students",
    [
        {"kim.ipynb": "kim", "kim (1).ipynb": "kim", "lee.py": "lee", "late/park.ipynb": "park"},
        {"a/kim/02_at.ipynb": "kim", "a/lee/Copy of 02_at.ipynb": "lee"},
        {"kim/mine.ipynb": "kim", "lee/final.ipynb": "lee"},
        {"am/kim.py": "am/kim", "am/lee.py": "lee", "pm/kim.py": "pm/kim", "pm/cho.py": "cho"},
        {"kimminsu_11_901_02_at.ipynb": "11", "kimminsu_LATE_12_902_02_at-1.ipynb": "12"},
        {"anon_aB3xZ_901_hw.ipynb": "aB3xZ", "anon_LATE_77_902_hw.ipynb": "77"},
        {
            "김민수_31_assignsubmission_file_/lee_99_assignsubmission_file.py": "31",
            "김민수_32_assignsubmission_file/hw.ipynb": "32",
            "Lee Ann_33_assignsubmission_file_hw_1_2_x.ipynb": "33",
        },
        {"kim_2027_02_at.py": "kim_2027_02_at", "lee_2027_02_at.py": "lee_2027_02_at"},
        {"kim/hw_12_25_final.py": "kim", "lee/hw_12_25_final.py": "lee"},
        {"hw_2024_11_kim.py": "hw_2024_11_kim", "hw_2024_12_lee.py": "hw_2024_12_lee"},
        {"A/1001.py": "1001", "A/1002.py": "1002", "B/1003.py": "1003", "C/1004.py": "1004"},
        {"A/kim.py": "A/kim", "A/lee.py": "A/lee", "B/cho.py": "B", "C/han.py": "C"},
        {"7/a.ipynb": "7", "7/plot.png": "7", "8/b.ipynb": "8", "8/util.py": "8"},
        {"kim_11_901_hw.ipynb": "11", "kim_11_902_hw-1.ipynb": "11"},
        {"kim_2027_10_index_recipes.py": "kim_2027_10_index_recipes"},
        {"kim_2027_1_hw.py": "kim_2027_1_hw", "lee_2027_1_hw.py": "lee_2027_1_hw"},
    ],
)
def test_students(tmp_path, students):
    found = uploads(tmp_path, dict.fromkeys(students, CODE))
    assert {u.source.removeprefix("class.zip/"): u.identity.student for u in found} == students
    assert [u.identity.late for u in found] == ["late" in u.source.lower() for u in found]


def test_files_of_one_name_given_one_by_one_are_different_students(tmp_path):
    paths = [tmp_path / student / "hw.py" for student in ("kim", "lee")]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(CODE)
    assert [u.identity.student for u in find_uploads(paths).uploads] == ["kim", "lee"]


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "cp949"), ("NFD", "utf-8"), ("NFD", None)])
def test_korean_names(tmp_path, form, encoding):
    # In CP949, the first name alone is also valid UTF-8.
    names = ["치킨.py", "홍길동.py", "__MACOSX/._홍길동.py"]
    files = {unicodedata.normalize(form, name): CODE for name in names}
    assert [u.identity.student for u in uploads(tmp_path, files, encoding)] == ["치킨", "홍길동"]


def test_a_students_own_zip_and_an_entry_that_climbs_out(tmp_path):
    files = {"kim_5_9_work.zip": zip_of({"a/hw.py": CODE}), "../../lee.py": CODE}
    found = uploads(tmp_path, files)
    assert [(u.identity.student, u.file.read()) for u in found] == [("5", CODE), ("lee", CODE)]
    assert [path.name for path in tmp_path.rglob("*")] == ["class.zip"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("kim.zip", b"PK not a zip", "damaged"),
        ("kim.zip", zip_of({"a.zip": zip_of({"b.zip": zip_of({"c.py": CODE})})}), "inside zips"),
        ("kim.ipynb", b" " * 2**21, "larger than 1 MB"),
        ("kim.py", b"x = 1\n" * 20_000, "lines of code"),
        ("kim.pdf", b"%PDF-1.7", "not a Jupyter notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_a_reason(tmp_path, monkeypatch, name, content, reason):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    (upload,) = pickle.loads(pickle.dumps(uploads(tmp_path, {name: content})))
    with pytest.raises(Unreadable, match=reason):
        submission.read(upload.source, upload.file.read())


def test_a_link_is_not_followed_and_paperwork_is_named(tmp_path):
    (tmp_path / "kim.py").write_bytes(CODE)
    (tmp_path / "lee.py").symlink_to("kim.py")
    (tmp_path / "README.md").touch()
    batch = find_uploads([tmp_path])
    assert batch.ignored == ["README.md"]
    with pytest.raises(Unreadable, match="link"):
        batch.uploads[1].file.read()


def test_colabs_script_download():
    script = (
        '# -*- coding: utf-8 -*-\n"""과제.ipynb\n\n! is prose here\n"""\n\n!pip install jax\n'
        '# %load_ext jaxcourse\n"""## 문제"""\n\ndef swap(x, i, j):\n    return x\n'
    )
    work = submission.read("a.py", script.encode("utf-8-sig"))
    assert ([s.defines for s in work.statements], work.lang) == ([{"swap"}], "ko")
