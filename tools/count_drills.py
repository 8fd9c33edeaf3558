"""Counts the drills that differ, and how often one student's answer would do for another."""

from collections import Counter
from statistics import median, quantiles

from coursework import ROOT
from drilling import interchangeable, structure
from jaxcourse.classroom import settings
from jaxcourse.drills import drawing, library

NUMBERS, STUDENTS = range(1, 2001), [str(20260001 + n) for n in range(200)]
PAIRS = len(STUDENTS) * (len(STUDENTS) - 1)


def lines(source: str) -> int:
    return sum(map(bool, source.splitlines()))


def variety(topic: str) -> str:
    version = library.newest_version()
    programs = [drawing.for_practice(topic, 2, number, version) for number in NUMBERS]
    steps = {tuple(part.step for part in each.parts) for each in programs}
    lengths = [
        median(lines(drawing.for_practice(topic, level, n, version).source) for n in NUMBERS[:100])
        for level in drawing.LEVELS
    ]
    count = len(set(map(structure, programs)))
    return f"{topic}: {count} programs from {len(steps)} pairs of steps; median lines {lengths}"


def main() -> None:
    print(*map(variety, drawing.topics()), sep="\n", flush=True)
    for path in sorted(ROOT.glob("examples/term/en/*.toml")):
        slots, shared = settings.read(path).drills.values(), Counter[tuple[int, int]]()
        for slot in slots:
            pairs = interchangeable([slot.program(student) for student in STUDENTS])
            shared.update(pairs)
            print(f"  {slot.name}: {len(pairs)} of {PAIRS} ordered pairs", flush=True)
        to_write = [sum(lines(s.program(each).solution("f")) for s in slots) for each in STUDENTS]
        low, *_, high = quantiles(to_write, n=20)
        print(f"{path.name}: pairs by the answers that they share: {Counter(shared.values())}")
        print(f"  lines in the solutions, less the twentieth at each end: {low:g} to {high:g}")


if __name__ == "__main__":
    main()
