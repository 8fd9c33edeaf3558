"""Finding submissions in folders and zips, and reading them."""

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


def test_files_of_one_name_given_one_by_one_are_different_students(tmp_path):
    paths = [tmp_path / student / "hw.py" for student in ("kim", "lee")]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(CODE)
    assert [u.label for u in find_uploads(paths).uploads] == ["kim/hw", "lee/hw"]


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "cp949"), ("NFD", "utf-8"), ("NFD", None)])
def test_korean_names(tmp_path, form, encoding):
    # In CP949, the first name alone is also valid UTF-8.
    names = ["치킨.py", "홍길동.py", "__MACOSX/._홍길동.py"]
    files = {unicodedata.normalize(form, name): CODE for name in names}
    assert [u.label for u in uploads(tmp_path, files, encoding)] == ["치킨", "홍길동"]


def test_a_students_own_zip_and_an_entry_that_climbs_out(tmp_path):
    files = {"kim_5_900_work.zip": zip_of({"a/hw.py": CODE}), "../../lee.py": CODE}
    found = uploads(tmp_path, files)
    assert [(u.label, u.file.read()) for u in found] == [("5", CODE), ("lee", CODE)]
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


@pytest.mark.parametrize("limit", ["ARCHIVE_ENTRIES", "ARCHIVE_SCRIPTS", "UNPACKED_BYTES"])
@pytest.mark.parametrize("alone", [True, False])
def test_one_students_oversized_zip_costs_only_them(tmp_path, monkeypatch, limit, alone):
    monkeypatch.setattr(limits, limit, 40)
    full, over = ({f"{n}.py": b"x" for n in range(count)} for count in (40, 41))
    files = {
        "full.zip": zip_of(full),
        "over.zip": zip_of({"in.zip": zip_of(over)}),
        "lee.py": CODE * 9,
    }
    (tmp_path / "class.zip").write_bytes(zip_of(files))
    found = find_uploads([tmp_path / "class.zip" if alone else tmp_path]).uploads
    assert [u.source for u in found if u.file.problem] == ["class.zip/over.zip"]
    assert len(found) == 42


@pytest.mark.parametrize(
    ("cell", "typed"),
    [('"2026-10001"  # mine', "2026-10001"), ("0011", "0011"), ("' 김 '", "김"), ('""', "")],
)
def test_the_typed_id_is_read_without_running_anything(cell, typed):
    assert submission.read("a.py", f"student_id = {cell}".encode()).typed_id == typed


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
