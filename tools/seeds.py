"""Checks every solution under many seeds. A seed that fails one would cost a student a mark."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from coursework import chapter_name, solution
from jaxcourse.checking.plan import make_plan
from jaxcourse.checking.programs import LocalRunner
from jaxcourse.checking.result import verdict
from jaxcourse.checking.tracing import trace
from jaxcourse.content import registry


def failures(seeds: int, name: str) -> list[str]:
    exercise, request, found = registry.named(name), None, []
    for seed in range(1, seeds + 1):
        plan = make_plan(exercise, seed)
        if plan.request != request:
            request, traced = plan.request, trace(solution(exercise), plan.request)
        if not (result := verdict(plan, traced, LocalRunner(), "en")).passed:
            found.append(f"Seed {seed}: {result}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=chapter_name, default=registry.chapter_names())
    parser.add_argument("--seeds", type=int, default=50)
    options = parser.parse_args()
    names = [each.name for each in registry.exercises() if each.chapter in options.chapters]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        found = [
            each for some in pool.map(partial(failures, options.seeds), names) for each in some
        ]
    print(*found, f"{len(names)} solutions, {options.seeds} seeds: {len(found)} failures", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
