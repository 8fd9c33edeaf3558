"""Tries right and wrong ports of many drills: the solution must pass, and its mutants must fail."""

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from drilling import Proof
from jaxcourse.drills import drawing, library
from jaxcourse.drills.program import Program

# Level 1 has few programs, so it gets few turns.
LEVELS = (1, 2, 3, 2, 3, 2, 3)
# The search for cases is random, so it can miss a mutant that is right on nearly every input.
MISSES_ALLOWED = 1 / 2000
# JAX keeps all that it has compiled, so the processes are replaced after this many drills.
BATCH = 200


def program(number: int) -> Program:
    """Each topic in turn. Every other round is drawn for a student."""
    turn, place = divmod(number, len(drawing.topics()))
    topic, level = drawing.topics()[place], LEVELS[turn % len(LEVELS)]
    if turn % 2:
        return next(drawing.for_a_student(topic, level, library.newest_version(), str(turn)))
    return drawing.for_practice(topic, level, turn + 1, library.newest_version())


def prove(number: int) -> tuple[Counter[str], list[str]]:
    proof = Proof(program(number), seed=number).run()
    return proof.tally, [f"Drill {number}: {fault}\n" for fault in proof.faults]


def proofs(numbers: range) -> Iterator[tuple[Counter[str], list[str]]]:
    """In order. It raises if a process dies, where a `multiprocessing.Pool` would wait for ever."""
    for first in range(0, len(numbers), BATCH):
        with ProcessPoolExecutor(2, get_context("spawn"), gc.set_threshold, (50_000,)) as pool:
            yield from pool.map(prove, numbers[first : first + BATCH])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drills", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    numbers, total = range(options.first, options.first + options.drills), Counter[str]()
    for done, (tally, faults) in enumerate(proofs(numbers), 1):
        total += tally
        print(*faults, f"{done} drills done\n" * (done % 100 == 0), sep="", end="", flush=True)
    print(*(f"{number:7}  {kind}" for kind, number in sorted(total.items())), sep="\n")
    too_many = total.pop("not mutant fails", 0) > MISSES_ALLOWED * total["mutant fails"]
    sys.exit(too_many or any(kind.startswith("not ") for kind in total))


if __name__ == "__main__":
    main()
