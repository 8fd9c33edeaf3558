"""Commands for those who teach with the course."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jaxcourse.cli import common
from jaxcourse.errors import UsageError
from jaxcourse.files import write_new, write_whole

if TYPE_CHECKING:
    from jaxcourse.classroom.folder import ResultsFolder
    from jaxcourse.classroom.results import Results


def _file_option(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


AssignmentFile = Annotated[Path, typer.Argument(help="The assignment's TOML file.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the results.")]
Roster = Annotated[Path | None, _file_option("A CSV with an id column: shows who sent nothing.")]
Gradebook = Annotated[Path | None, _file_option("Your Canvas or Moodle sheet, to fill in.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The gradebook's column.")]
Overrides = Annotated[Path | None, _file_option("A CSV with student and override columns.")]
Lang = Annotated[
    common.Language | None, typer.Option(help="The class report's. Default: the assignment's.")
]
Seed = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", envvar="JAXCOURSE_SEED", help="Chooses the hidden inputs."),
]


def _say(line: str) -> None:
    """A file's name must not drive the terminal, or pass for a CI command."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f]|##\[", "?", line))


def _shard(option: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", option)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(f"--shard must be K/N with K from 1 to N, such as 2/4, not {option!r}")
    return int(found[1]), int(found[2])


def _list(results: "Results") -> None:
    for file in results.submissions:
        if file.score is None:
            _say(f"Unreadable: {file.source}: {file.message}")
        else:
            _say(f"{file.score:g}/{file.possible:g}  {file.source}")
    for source in results.ignored:
        _say(f"Not a submission: {source}")


def _report(folder: "ResultsFolder", results: "Results", lang: str | None) -> None:
    for remark in folder.write(results, lang or results.lang):
        _say(remark)
    print(f"Wrote {folder.out}: see report.html and grades.csv")


def assign(
    assignment: AssignmentFile,
    out: Annotated[
        Path | None, _file_option("Default: the assignment's name, with .ipynb.")
    ] = None,
) -> None:
    """Write the notebook that students get. It works on Colab with nothing installed."""
    from jaxcourse.classroom.assignment import load
    from jaxcourse.classroom.handout import handout

    target = out or assignment.with_suffix(".ipynb")
    write_new(target, handout(load(assignment)))
    print(f"Wrote {target}")


def notebooks(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them.")],
    lang: Annotated[common.Language | None, typer.Option(help="Default: both.")] = None,
) -> None:
    """Write every chapter and exercise notebook in a form that works when uploaded to Colab."""
    from jaxcourse.display import links
    from jaxcourse.shipping.downloads import standalone_notebooks

    languages = [each.value for each in ([lang] if lang else common.Language)]
    files = dict(standalone_notebooks(("chapters", "exercises"), languages, links.site()))
    for name, content in files.items():
        write_new(out / name, content)
    print(f"Wrote {len(files)} notebooks in {out}")


def grade(
    paths: Annotated[list[Path], typer.Argument(help="Notebooks, folders or zips.")],
    out: Out,
    assignment: Annotated[Path | None, _file_option("Default: the course's chapters.")] = None,
    roster: Roster = None,
    gradebook: Gradebook = None,
    column: Column = None,
    overrides: Overrides = None,
    lang: Lang = None,
    shard: Annotated[
        str | None, typer.Option(metavar="K/N", help="Grade one part of N, to merge later.")
    ] = None,
    jobs: common.Jobs = common.DEFAULT_JOBS,
    timeout: common.Timeout = common.DEFAULT_TIMEOUT,
    seed: Seed = None,
) -> None:
    """Grade students' notebooks. Exits with 0 whatever the scores."""
    common.require_grader()
    from jaxcourse.classroom import batch
    from jaxcourse.classroom.assignment import load
    from jaxcourse.classroom.folder import ResultsFolder
    from jaxcourse.execution.lanes import Settings
    from jaxcourse.sandbox import confinement

    chosen = load(assignment) if assignment else None
    folder = ResultsFolder(out, roster, gradebook, column, overrides)
    folder.verify(chosen.title if chosen else "")
    due = batch.Batch(paths, chosen, folder.files, _shard(shard or "1/1"))
    if seed is None:
        seed = (chosen.seed if chosen else None) or 0
    if not confinement.available():
        print("Students' code is not confined here: that needs Linux with Landlock.")
    watch = partial(common.with_progress_bar, description="Grading")
    results = batch.grade(due, Settings(jobs, seed, timeout), watch)
    _list(results)
    if shard:
        folder.write_shard(results)
        print(f"Wrote {out / 'results.json'}: merge it with the other shards")
    else:
        _report(folder, results, lang)


def merge(
    shards: Annotated[list[Path], typer.Argument(help="The results folder of each shard.")],
    out: Out,
    roster: Roster = None,
    gradebook: Gradebook = None,
    column: Column = None,
    overrides: Overrides = None,
    lang: Lang = None,
) -> None:
    """Join shards, or write one run's reports again after an override. Runs no student code."""
    common.require_grader()
    from jaxcourse.classroom import results
    from jaxcourse.classroom.folder import ResultsFolder

    merged = results.merge(list(map(results.read, shards)))
    folder = ResultsFolder(out, roster, gradebook, column, overrides)
    folder.verify(merged.title)
    _report(folder, merged, lang)


def gradescope(
    assignment: AssignmentFile,
    out: Annotated[Path, _file_option("The zip to write.")] = Path("autograder.zip"),
    seed: Seed = None,
) -> None:
    """Write a Gradescope autograder for an assignment."""
    from jaxcourse.classroom.assignment import load
    from jaxcourse.classroom.gradescope import autograder_zip

    if out.suffix != ".zip":
        raise UsageError(f"--out must end in .zip, not {out}")
    chosen = load(assignment)
    write_whole(out, autograder_zip(chosen, (chosen.seed or 0) if seed is None else seed))
    print(f"Wrote {out}")


COMMANDS = [notebooks, assign, grade, merge, gradescope]
