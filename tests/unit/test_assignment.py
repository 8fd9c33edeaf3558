"""The assignment file, and what its handout gives away."""

import base64
import inspect
import io
import lzma
import re
import zipfile

import pytest
from coursework import (
    ROOT,
    solution,
)
from jaxcourse.classroom.assignment import load
from jaxcourse.classroom.handout import handout
from jaxcourse.content import registry
from jaxcourse.errors import UsageError


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[exercises]\nswop = 1", "did you mean swap"),
        ("[exercises]\nswap = -1", "points for swap"),
        ('[exercises]\nswap = 1\nlang = "ko"', "must stand above"),
        ("format = 2\n[exercises]\nswap = 1", "has format 2"),
        ('language = "ko"', "no setting 'language'"),
        ("title = Homework", "not valid TOML"),
        ('title = "HW"', "has no exercises"),
    ],
)
def test_a_faulty_assignment_says_why(tmp_path, content, complaint):
    (tmp_path / "hw.toml").write_text(content)
    with pytest.raises(UsageError, match=complaint):
        load(tmp_path / "hw.toml")


def everything_in(notebook):
    """Its text, and that of each file packed in its first cell."""
    packed = re.search(r'packed = \\"([^"]+)\\"', notebook)[1]
    with zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed)))) as archive:
        return notebook + "".join(archive.read(name).decode() for name in archive.namelist())


def test_a_handout_carries_nothing_private_and_no_solution():
    carried = everything_in(handout(load(ROOT / "examples/class/homework1.toml")))
    assert "def clear_tail(x, *, k)" in carried and "def swap_cases" in carried
    private = (ROOT / "examples/class/private.py").read_text("utf-8")
    for secret in ("x[len(x) - k :] = 0", "clear_tail_cases", "nothing-to-clear", "200, 0, 12"):
        assert secret in private and secret not in carried
    assert (
        inspect.getsource(solution(registry.named("swap"))).splitlines()[-1].strip() not in carried
    )
