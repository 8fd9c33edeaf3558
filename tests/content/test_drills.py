"""Drills differ, are real tests, and say all that they have to in both languages."""

import re
from itertools import count, islice, product

import numpy as np
import pytest
from coursework import ROOT
from drilling import Proof, defined, interchangeable, program_of, structure, with_every_step
from jaxcourse import course
from jaxcourse.classroom import settings
from jaxcourse.drills import arguments, drawing, library, sheet, trials
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.exercise import as_exercise
from jaxcourse.drills.library import Step
from jaxcourse.drills.program import Part, can_be_joined
from jaxcourse.messages import LANGUAGES

VERSION = library.newest_version()
every_chapter = pytest.mark.parametrize("topic", library.chapters())
every_topic = pytest.mark.parametrize("topic", drawing.topics())


@every_topic
def test_two_hundred_programs_differ_in_more_than_names_and_numbers(topic):
    seen = set()
    for number in range(1, 1000):
        seen.add(structure(drawing.for_practice(topic, 2, number, VERSION)))
        if len(seen) == 200:
            break
    assert len(seen) == 200


@every_chapter
def test_no_habit_and_no_slip_gets_through_or_gets_the_wrong_words(topic):
    for program in with_every_step(topic):
        assert Proof(program).run("swap", "habits", "slips").faults == []


@every_topic
def test_mutants_fail(topic):
    proof = Proof(next(drawing.for_a_student(topic, 3, VERSION, "mutants")), seed=5).run("mutants")
    assert proof.faults == [] and proof.tally["mutant fails"] > 5


def test_a_python_loop_with_right_values_is_rejected():
    proof = Proof(program_of("crew-scales"))
    looping = """def answer(ore, scale_factors, crew):
    for day in range(len(ore)):
        ore = ore.at[day].multiply(scale_factors[crew[day]])
    return ore"""
    assert proof.check(defined(looping)).cause == "unrolled-loop"


@every_topic
def test_rounding_decides_nothing(topic):
    """What a step passes on is a short binary fraction, so float32 sums it exactly in any order."""
    for number in range(1, 16):
        program = drawing.for_practice(topic, 3, number, VERSION)
        blocks = program.blocks()
        for (position, name), days in product(program.passed_on(), [8, 13, 128] * 3):
            case = arguments.draw(program.parameters, Dice(number, position, days), 0, days)
            wide = [a.astype(float) if a.dtype.kind == "f" else a for a in case.args]
            cut_short = trials.as_function(program.function("f", blocks[: position + 1], [name]))
            passed = cut_short(*wide, **case.static)
            assert (passed * 2**10 % 1 == 0).all() and np.abs(passed).sum() < 2**14, program.source


def step(numpy, stage="adjust", **more):
    return Step("made", "02_at", stage, "", numpy, "", {}, {}, ["days"], **more)


@pytest.mark.parametrize(
    ("steps", "is_alive"),
    [
        (["{x}[0] += 1", "{x}[1] = 0"], True),
        (["{x}[0] += 1", "{x}[0] = 0"], False),
        (["{x}[{x} > 4] = 4", "{x}[{x} > 6] = 0"], False),
        (["{x}[:2] += 1", "{x}[2:] = 0"], False),
        (["{x} = np.minimum({x}, 99)"], False),
        (["{x}[0] = 0", "{x}[{x}.argmax()] += 1"], True),
        (["{x}[0] = 0", "{x}[{x}.argmin()] += 1"], False),
        (["{x}[0] += {x}[-1]\n{x}[-1] -= {x}[-1]", "{x} = {x}.sum()"], False),
    ],
)
def test_a_step_that_is_dead_or_undone_is_noticed(steps, is_alive):
    assert trials.is_alive(program_of(*map(step, steps))) == is_alive


def test_goods_are_not_moved_once_their_figures_are_only_for_the_books():
    named = {each.name: each for each in library.steps()}
    assert {each.concerns for each in named.values()} == {"", "books", "goods"}
    assert not can_be_joined([named["over-quota"], named["containers"]])
    assert can_be_joined([named["wet-weight"], named["over-quota"], named["pay-tiers"]])


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_form_of_every_step_has_its_words(lang):
    assert len({each.name for each in library.steps()}) == len(library.steps())
    for each in library.steps():
        assert course.section(each.lesson, lang) and library.story()["ideas"][each.lesson][lang]
        for choices in product(*(range(len(options)) for options in each.choose.values())):
            part = Part(each, dict(zip(each.choose, choices, strict=True)), "ore")
            said = part.words(each.does, lang) + part.words(each.hint, lang)
            assert "{" not in said and bool(re.search("[가-힣]", said)) == (lang == "ko")
        for slip in map(library.story()["slips"].__getitem__, each.slips):
            lesson = slip.get("lesson", each.lesson)
            assert course.section(lesson, lang) and lesson[:2] <= each.topic[:2]


def test_no_step_uses_what_a_later_chapter_teaches():
    taught = {
        "07": r"lax\.(cond|switch)",
        "08": r"lax\.(scan|fori_loop|while_loop)",
        "09": r"dynamic_\w*slice|size=",
        "06": r"jnp\.select",
        "03": r"segment_|mode=",
    }
    for each, (chapter, pattern) in product(library.steps(), taught.items()):
        assert each.topic[:2] >= chapter or not re.search(pattern, each.jax + str(each.choose))


@every_topic
def test_the_example_can_be_pasted_and_is_true(topic):
    for number in range(1, 6):
        program = drawing.for_practice(topic, 3, number, VERSION)
        *given, call = sheet.example(program, as_exercise(program, "f")).split("\n\n")
        scope, (call, said) = {"np": np}, call.split("\n", 1)
        exec("\n".join([program.source, *given]), scope)
        results = eval(call, scope)
        stated = re.split(r"^# \w+: ", said, flags=re.MULTILINE)[1:]
        for result, text in zip(results if stated[1:] else [results], stated, strict=True):
            np.testing.assert_allclose(eval(text.replace("#", "")), result, rtol=1e-3)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_step_after_a_report_names_the_array_that_it_reads(lang):
    drawn = (drawing.for_practice("02_at", 2, n, VERSION) for n in count(1))
    program = next(each for each in drawn if each.parts[0].step.stage == "report")
    task = sheet.task(program, as_exercise(program, "f"), lang)
    assert re.search(rf"^2\. .*`{program.scene}`", task, re.MULTILINE)


@every_chapter
def test_counting_up_at_level_one_brings_each_idea_before_any_again(topic):
    steps = (drawing.for_practice(topic, 1, n, VERSION).parts[0].step for n in count(1))
    assert len(set(islice(steps, 12))) == 12


@every_topic
@pytest.mark.parametrize("level", drawing.LEVELS)
def test_students_get_like_effort_and_nothing_that_practice_gives(topic, level):
    for student in "abc":
        programs = list(islice(drawing.for_a_student(topic, level, VERSION, student), 3))
        steps = [part.step for each in programs for part in each.parts]
        assert len(set(steps)) == len(steps) == 3 * level
        assert {sum(part.step.effort for part in each.parts) for each in programs} == {2 * level}
        assert all(map(drawing.is_for_classes, programs))
    practice = (drawing.for_practice(topic, level, n, VERSION) for n in range(1, 10))
    assert not any(map(drawing.is_for_classes, practice))


def test_a_classmates_answer_seldom_fits():
    slot = settings.read(ROOT / "examples/term/en/week09.toml").drills["loop_1"]
    programs = [slot.program(str(1000 + n)) for n in range(30)]
    pairs = interchangeable([*programs, programs[0]])
    assert {(0, 30), (30, 0)} <= pairs and len(pairs) < 0.01 * 30 * 31


def test_the_term_is_the_same_in_both_languages_and_each_week_has_ten_points():
    folders = (sorted(ROOT.glob(f"examples/term/{lang}/*.toml")) for lang in LANGUAGES)
    weeks = [tuple(map(settings.read, pair)) for pair in zip(*folders, strict=True)]
    assert len(weeks) == 4
    for english, korean in weeks:
        assert (english.drills, english.points) == (korean.drills, korean.points)
        assert sum(english.points.values()) == 10 and korean.lang == "ko"


@pytest.mark.parametrize(
    ("steps", "old", "new"),
    [
        (["ordinary-days", "mean-of-them"], ">= 2", ">= 1"),
        (["wrong-day", "truck-sizes"], "jnp.where(ore <", "jnp.where(given <"),
        (["scale-changed", "days-listed"], "< change_day", "<= change_day"),
    ],
)
def test_cases_lie_on_both_sides_of_a_bound_and_show_a_stale_loop_variable(steps, old, new):
    program = program_of(*steps)
    solution = program.solution("answer").replace(":\n", ":\n    given = ore\n", 1)
    assert old in solution
    for seed in range(3):
        assert not Proof(program, seed).check(defined(solution.replace(old, new))).passed
