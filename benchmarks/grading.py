"""`jaxcourse grade` against plain nbval with xdist, on the same class, in one run."""

import argparse
import inspect
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import psutil
from answers import RIGHT, WRONG
from coursework import cells, solution, write_notebook
from jaxcourse.content import registry
from jaxcourse.exercise_texts import stored
from jaxcourse.specs.exercise import Exercise

CHAPTER = "02_at"
SHARE_RIGHT = 0.7


@dataclass(frozen=True)
class Run:
    seconds: float
    largest_process: int
    all_processes: int


def an_answer(exercise: Exercise, rng: random.Random) -> str:
    right = [solution(exercise), *RIGHT[exercise.name]]
    wrong = [known.answer for known in WRONG[exercise.name]]
    function = rng.choice(right if rng.random() < SHARE_RIGHT else wrong)
    source = re.sub(r"^@(right|wrong)\(.*\n", "", inspect.getsource(function), flags=re.MULTILINE)
    source = source.replace(f"def {function.__name__}(", f"def {exercise.name}(")
    return re.sub(r"\bx\b", rng.choice(["x", "xs", "vector", "values_in", "arr"]), source)


def write_class(folder: Path, size: int) -> None:
    rng = random.Random(0)
    starters = {e.starter: registry.named(e.name) for e in stored(CHAPTER, "en").exercises}
    for student in range(size):
        first, *rest = cells("exercises", CHAPTER)
        answers = [an_answer(starters[cell], rng) if cell in starters else cell for cell in rest]
        own = f"import jax\nimport numpy as np\nfrom jax import lax\nstudent_number = {student}"
        write_notebook(folder / f"s{student:03}.ipynb", first, own, *answers)


def measure(*arguments: Any, **environment: str) -> Run:
    start, largest, together = time.perf_counter(), 0, 0
    line = [sys.executable, "-m", *map(str, arguments)]
    with psutil.Popen(line, env=os.environ | environment, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.NoSuchProcess):
                sizes = [each.memory_info().rss for each in [process, *process.children(True)]]
                largest, together = max(largest, *sizes), max(together, sum(sizes))
            with suppress(psutil.TimeoutExpired):
                process.wait(1)
                return Run(time.perf_counter() - start, largest // 2**20, together // 2**20)


def ours(folder: Path) -> tuple[Run, dict[str, set[str]]]:
    out = folder.with_suffix(".out")
    run = measure("jaxcourse", "grade", folder, "--out", out, "--jobs", 2)
    entries = json.loads((out / "results.json").read_text("utf-8"))["submissions"]
    return run, {
        e["student"]: {x["name"] for x in e["exercises"] if not x["passed"]} for e in entries
    }


def peer(folder: Path, **environment: str) -> tuple[Run, dict[str, set[str]]]:
    report = folder.with_suffix(".xml")
    options = ["--nbval-lax", "--nbval-current-env", "-n", 2, "--dist", "loadscope"]
    run = measure(
        "pytest",
        folder,
        *options,
        "--rootdir",
        folder,
        "-c",
        os.devnull,
        "--junitxml",
        report,
        **environment,
    )
    failed: dict[str, set[str]] = {path.stem: set() for path in folder.glob("*.ipynb")}
    for case in ElementTree.parse(report).iter("testcase"):
        if names := re.search(r"Still to do: ([\w, ]+)", "".join(case.itertext())):
            failed[case.attrib["classname"].split(".")[0]] = set(names[1].split(", "))
    return run, failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument(
        "--tenfold", action="store_true", help="also grade a class ten times as large"
    )
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "class")
        write_class(folder, options.students)
        own, marks = ours(folder)
        print(f"jaxcourse grade: {own}", flush=True)
        cache = {
            "JAX_COMPILATION_CACHE_DIR": f"{name}/cache",
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        }
        for label, environment in (("plain", {}), ("cache filling", cache), ("cache warm", cache)):
            run, same = peer(folder, **environment)
            if same != marks:
                sys.exit(f"nbval ({label}) gave other marks")
            print(
                f"nbval, {label}: {run.seconds / own.seconds:.2f} times as long, same marks. {run}",
                flush=True,
            )
        if options.tenfold:
            write_class(Path(name, "large"), 10 * options.students)
            large = ours(Path(name, "large"))[0]
            print(f"Ten times the class: {large.seconds / own.seconds:.2f} times as long. {large}")


if __name__ == "__main__":
    main()
