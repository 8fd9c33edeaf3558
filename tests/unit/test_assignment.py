"""The assignment file."""

import pytest
from jaxcourse.classroom.assignment import load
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
        ('due = "Friday"\n[exercises]\nswap = 1', "due must be a date"),
        ("late = {percent = 0.1}\n[exercises]\nswap = 1", "write 10 for a tenth"),
        ("late = {per_day = 5}\n[exercises]\nswap = 1", "no setting 'late.per_day'"),
        ("partial_credit = {values = 0}\n[exercises]\nswap = 1", "more than 0"),
        ("[exercises]\nswap = 1\n[extensions]\nkim = 2", "extensions.kim must be a date"),
        ("[exercises]\nswap = 1\n[questions.why]\npoints = 1", "and a prompt"),
        ("[exercises]\nswap = 1\n[questions.score]\npoints = 1\nprompt = ''", "cannot name"),
        ("[drills]\ntopic = '08_loops'", "as in .drills.loops., and topic is not"),
        ("[drills.my-loops]\ntopic = '08_loops'", "named by one word"),
        ("[drills.a]\nlevel = 2", "drills.a.topic must be one of 02_at, "),
        ("[drills.a]\ntopic = 'mixed'\nlevel = 2.0", "level must be one of 1, 2, 3"),
        ("[drills.a]\ntopic = 'mixed'\ncount = 0", "count must be one of 1, …, 20"),
        ("[drills.a]\ntopic = 'mixed'\nversion = 99", "version must be one of 1"),
        ("[drills.a]\ntopic = 'mixed'\npoints = -1", "points for drills.a"),
        ("[drills.a]\ntopic = 'mixed'\nlevels = 2", "no setting 'drills.a.levels'"),
        ("[drills.a]\ntopic = 'mixed'\nseed = 2", "seed must stand above"),
        ("[exercises]\na_1 = 1\n[drills.a]\ntopic = 'mixed'", "would be called a_1"),
        ("[drills.a]\ntopic = 'mixed'\n[questions.a_1]\npoints = 1\nprompt = ''", "cannot name"),
    ],
)
def test_a_faulty_assignment_says_why(tmp_path, content, complaint):
    (tmp_path / "hw.toml").write_text(content)
    with pytest.raises(UsageError, match=complaint):
        load(tmp_path / "hw.toml")
