"""Breaks each solution in small ways, and lists the changes that its hidden cases let through.

A change that cannot alter a result that the prompt allows goes in `tools/equivalent/CHAPTER.toml`.
"""

import argparse
import sys
import tempfile
import tomllib
from pathlib import Path

from coursework import ROOT, chapter_name, grade, is_plain_python, write_notebook
from jaxcourse.authoring import exercise_source
from jaxcourse.authoring.sources import Checkout
from jaxcourse.content import registry
from jaxcourse.drills.mutations import breakages, mutants

EQUIVALENT = Path(__file__).parent / "equivalent"


def survivors(chapter: str, only: list[str], folder: Path) -> tuple[int, list[tuple[str, str]]]:
    """One notebook holds a mutant of each exercise, every one with the others' true solutions."""
    written = exercise_source.read(Checkout(ROOT), "en", chapter)
    rounds: dict[int, dict[str, tuple[str, str]]] = {}
    for exercise in written.exercises:
        name = exercise.name
        before = (
            c for p in written.before(exercise) for c in p.cells("en", solved=True, checked=False)
        )
        code = [*(cell.source for cell in before if cell.kind == "code"), *exercise.given]
        earlier = "\n".join(filter(is_plain_python, code))
        for turn, (line, changed) in enumerate(mutants(exercise.solution, breakages).items()):
            whole = f"{earlier}\n{changed}"
            cell = "scope = {'__name__': '__main__'}\n"
            cell += f"exec({whole!r}, scope)\n{name} = scope[{name!r}]"
            if name in only or not only:
                rounds.setdefault(turn, {})[name] = line, cell
    for turn, chosen in rounds.items():
        write_notebook(folder / f"in/{turn}.ipynb", *(cell for _, cell in chosen.values()))
    entries = grade(folder / "in", "--timeout", 20, out=folder / "out") if rounds else {}
    passed = [
        (int(t), e["name"])
        for t, entry in entries.items()
        for e in entry["exercises"]
        if e["passed"]
    ]
    return sum(map(len, rounds.values())), sorted((name, rounds[t][name][0]) for t, name in passed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=chapter_name, default=registry.chapter_names())
    parser.add_argument("--only", nargs="+", default=[], metavar="EXERCISE")
    options = parser.parse_args()
    escaped = 0
    for chapter in options.chapters:
        path = EQUIVALENT / f"{chapter}.toml"
        excused = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
        with tempfile.TemporaryDirectory() as folder:
            count, alive = survivors(chapter, options.only, Path(folder))
        unexcused = [(name, line) for name, line in alive if line not in excused.get(name, {})]
        for name, line in unexcused:
            print(f"  {name}: {line}")
        escaped += len(unexcused)
        harmless = len(alive) - len(unexcused)
        tally = f"{count - len(alive)} rejected, {harmless} equivalent, {len(unexcused)} missed"
        print(f"{chapter}: {count} changes, {tally}", flush=True)
    sys.exit(bool(escaped))


if __name__ == "__main__":
    main()
