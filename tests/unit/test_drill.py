"""`jaxcourse.drill`, for practice and in a handout."""

import json
import re

import jaxcourse
import numpy as np
import pytest
from coursework import ROOT
from drilling import Proof, defined, program_of
from jaxcourse.classroom.assignment import load
from jaxcourse.classroom.handing_out.handout import handout
from jaxcourse.drills.sets import plain_id
from jaxcourse.execution import submission
from jaxcourse.execution.marks import Mark, Marks
from jaxcourse.learner import assigned
from jaxcourse.learner.additions import add_new_exercises
from jaxcourse.learner.notebooks import own_notebooks
from jaxcourse.learner.overview import overview
from jaxcourse.shipping.portable import new_cell, source
from jaxcourse.specs import recorded

WEEK = load(ROOT / "examples/term/en/week09.toml")


def test_a_fresh_drill_says_how_to_get_it_again():
    fresh = [jaxcourse.drill("08_loops", level=2) for _ in range(4)]
    assert len({each.number for each in fresh}) > 1
    (call,) = re.findall(r"`(jaxcourse\.drill\(.*\))`", str(fresh[0]))
    assert "version=1" in call and str(eval(call)) == str(fresh[0])


def test_the_starter_is_not_started_and_the_solution_passes():
    drill = jaxcourse.drill("07_cond", np.int64(7), 2)
    numpy, _, starter = re.findall(r"```python\n(.*?)\n```", drill._repr_markdown_(), re.DOTALL)
    assert numpy == drill.source
    assert drill.check(defined(starter)).cause == "not-started"
    assert drill.check(defined(drill.solution())).passed
    assert drill.check(3).cause == "not-a-function"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("sum() > licence", "sum() >= licence", "with `ore.sum() >= licence` in place of"),
        ("cond(ore.sum()", "cond(given.sum()", "> licence:` read `ore` as it was before step 1"),
        (
            "ore.sum() > licence",
            "ore.sum() > -licence",
            "if `ore.sum() > licence` were always True",
        ),
    ],
)
def test_an_answer_that_matches_a_near_miss_is_told_which(old, new, said):
    proof = Proof(program_of("empty-days", "over-licence"))
    answer = proof.program.solution("answer").replace(":\n", ":\n    given = ore\n", 1)
    assert said in str(proof.check(defined(answer.replace(old, new))))


def test_a_failure_that_nothing_explains_blames_no_step():
    result = Proof(program_of("empty-days", "seasons")).check(lambda ore, season, wet: ore * ore)
    assert result.cause == "wrong-values" and result.report.lesson is None


def test_a_nan_is_traced_to_the_input_or_to_the_argument_by_its_name():
    proof = Proof(program_of("forecast-error"))
    leaking = proof.check(lambda ore, forecast: ((ore - forecast) ** 2).sum() / 4)
    assert "and so does this input" in str(leaking)
    masked_late = "def answer(ore, forecast):\n    return jnp.nansum((ore - forecast) ** 2) / 4"
    said = str(proof.check(defined(masked_late)))
    assert "The gradient in `ore` is NaN" in said and said.count("harmless input") == 1


def test_hints_add_up_and_end_by_pointing_to_the_solution():
    drill = jaxcourse.drill("08_loops", 7, 2, lang="ko")
    first, second, third, fourth = (drill.hint() for _ in range(4))
    assert [each.count("#### 힌트") for each in (first, second, third, fourth)] == [1, 2, 3, 3]
    assert "08_loops-chapter.ipynb" in first and ".solution()" not in second
    assert ".solution()" in third and "드릴 7번" in str(drill)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"topic": "04_tracing"}, "the topics are 02_at, .*, mixed"),
        ({"topic": ["02_at"]}, "the topics are"),
        ({"level": 4}, "level must be 1, 2 or 3"),
        ({"level": True}, "level must be"),
        ({"number": -1}, "number must be a whole number"),
        ({"number": "7"}, "number must be a whole number"),
        ({"version": 99}, "update jaxcourse"),
    ],
)
def test_a_wrong_argument_is_named(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        jaxcourse.drill(**{"topic": "02_at"} | arguments)


@pytest.fixture
def in_a_handout():
    """Evaluates a cell in a notebook with that `student_id`."""
    assigned.open_handout(submission.read("a.ipynb", handout(WEEK).encode()).assignment)
    yield lambda code, student: eval(code, {"jaxcourse": jaxcourse, "student_id": student})
    assigned.open_handout(recorded.pack("", [], []))


def test_a_handout_shows_each_student_the_drill_that_the_grader_draws(in_a_handout):
    def shown(student):
        return in_a_handout("jaxcourse.drill('loop_2')", student)

    own = WEEK.drills["loop_2"].program("20260042")
    for typed in ("20260042", 20260042, " 2026-0042", "２０２６００４２"):
        assert shown(typed).source == own.source
    assert shown("20260043").source != own.source
    drill = shown("20260042")
    said = "\n".join([str(drill), drill.solution(), *(drill.hint() for _ in range(5))])
    assert "def loop_2(" in said and "not shown" in said
    assert not any(part.code("jax").splitlines()[-1] in said for part in own.parts)
    assert drill.check(defined(own.solution("answer"))).passed


@pytest.mark.parametrize("student", ["", " ", None])
def test_a_handout_asks_for_the_id_first(in_a_handout, student):
    for cell in ("jaxcourse.drill('loop_1')", "jaxcourse.progress(['loop_1'])"):
        with pytest.raises(ValueError, match="Write it in the cell with `student_id`"):
            in_a_handout(cell, student)
    assert "needs your student id" in str(in_a_handout("jaxcourse.check('loop_1', abs)", student))


def test_an_id_is_the_same_however_it_is_written():
    assert {plain_id(each) for each in ("001234", 1234, "12-34", 1234.0)} == {"1234"}
    assert plain_id("Kim.M") == plain_id("kimm") != plain_id("kim") and plain_id("000") == "0"


def older_copy(*own_cells):
    fresh = json.loads((ROOT / "exercises/en/08_loops.ipynb").read_bytes())
    kept = [cell for cell in fresh["cells"] if "drill" not in source(cell)]
    mine = [new_cell("code", "mine", code) for code in own_cells]
    return fresh | {"cells": [*mine, *kept]}, fresh


def test_an_older_copy_gains_the_drill_cells_where_a_fresh_one_has_them():
    merged, names = add_new_exercises(*older_copy(), "08_loops")
    assert names == ['drill("08_loops")']
    assert list(map(source, merged["cells"])) == list(map(source, older_copy()[1]["cells"]))
    assert add_new_exercises(*older_copy(), "08_loops", names)[1] == []
    assert add_new_exercises(*older_copy("def answer(x): pass"), "08_loops")[1] == []


def test_the_suggested_topic_is_that_of_most_mistakes_even_once_they_are_mended(tmp_path):
    (tmp_path / "mine.ipynb").write_bytes((ROOT / "exercises/en/08_loops.ipynb").read_bytes())
    (notebook,), _ = own_notebooks([tmp_path])

    def advice(*lessons):
        marks = (
            Mark(f"e{n}", not lesson, lesson and "wrong-values", "", 1, lesson, "")
            for n, lesson in enumerate(lessons)
        )
        notebook.remember(marks := Marks("en", tuple(marks)))
        return [line for line in overview([(notebook, marks)], []) if "drill" in line]

    # Tracing has no drills, and static shapes are yet to come.
    assert advice(None, "04_tracing#static", "09_static_shapes#masks") == []
    (line,) = advice("08_loops#scan", "02_at#at", "02_at#chains")
    assert "(e1, e2)" in line and line.endswith('jaxcourse.drill("02_at")')
    assert advice(None, None, None) == [line]
