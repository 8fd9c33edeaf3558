"""Which program a number stands for, and which a student gets. Neither changes in a version."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import prod

from jaxcourse.drills import library, trials
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.library import Step
from jaxcourse.drills.program import Program, can_be_joined

MIXED = "mixed"
LEVELS = (1, 2, 3)
# With fewer, students who drew the same steps would too often have the same numbers in them.
_FEWEST_VARIANTS = 4
_TRIES_FOR_UNUSED_STEPS = 400


def topics() -> list[str]:
    return [*library.chapters(), MIXED]


def complaint(topic: object, level: object, version: object) -> str | None:
    """What is wrong with these, if anything."""
    if topic not in topics():
        return f"there are no drills of {topic!r}; the topics are {', '.join(topics())}"
    if type(level) is not int or level not in LEVELS:
        return f"level must be 1, 2 or 3, not {level!r}"
    if type(version) is not int or version < 1:
        return f"version must be a whole number from 1, not {version!r}"
    if version > library.newest_version():
        return f"drills of version {version} need a later release: update jaxcourse"
    return None


@cache
def _steps(topic: str, version: int) -> tuple[Step, ...]:
    return tuple(s for s in library.steps() if topic in (s.topic, MIXED) and s.since <= version)


def _some_steps(topic: str, level: int, version: int, dice: Dice) -> list[Step]:
    offered = _steps(topic, version)
    while True:
        steps = sorted((dice.pick(offered) for _ in range(level)), key=offered.index)
        apart = {step.topic if topic == MIXED else step for step in steps}
        if len(apart) == level and can_be_joined(steps):
            return steps


def _with_choices(steps: Sequence[Step], dice: Dice) -> Program:
    scene = dice.pick(list(library.story()["scenes"]))
    chosen = [{name: dice.below(len(each)) for name, each in s.choose.items()} for s in steps]
    return Program.of(scene, zip(steps, chosen, strict=True))


def is_for_classes(program: Program) -> bool:
    """Half the choices of its numbers are kept back, so no practice drill is an assigned one."""
    numbers = [(part, name) for part in program.parts for name in part.numbers]
    variants = prod(len(part.step.choose[name]) for part, name in numbers)
    return variants >= _FEWEST_VARIANTS and sum(p.chosen[name] for p, name in numbers) % 2 == 1


def _is_sound(program: Program) -> bool:
    return program.has_clear_names and trials.is_alive(program)


def _next_in_the_deck(topic: str, number: int, version: int) -> Step:
    """Counting up from 1 brings every idea once before any comes again."""
    deck = [step for step in _steps(topic, version) if can_be_joined([step])]
    turn, place = divmod(number - 1, len(deck))
    return Dice(version, topic, turn).shuffled(deck)[place]


@lru_cache(maxsize=256)
def for_practice(topic: str, level: int, number: int, version: int) -> Program:
    dice = Dice(version, topic, level, number)
    alone = [_next_in_the_deck(topic, number, version)] if level == 1 else None
    while True:
        program = _with_choices(alone or _some_steps(topic, level, version, dice), dice)
        if not is_for_classes(program) and _is_sound(program):
            return program


def for_a_student(topic: str, level: int, version: int, *key: str) -> Iterator[Program]:
    """Without end. All take the same effort, and no step comes twice while there are others."""
    dice, used, tries = Dice(version, topic, level, *key), set[Step](), 0
    while True:
        steps, tries = _some_steps(topic, level, version, dice), tries + 1
        if tries > _TRIES_FOR_UNUSED_STEPS:
            used.clear()
        if sum(step.effort for step in steps) != 2 * level or used.intersection(steps):
            continue
        program = _with_choices(steps, dice)
        if is_for_classes(program) and _is_sound(program):
            used, tries = used | {*steps}, 0
            yield program
